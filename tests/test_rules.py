"""Rules as people word them: what breaks one, what keeps it, and what cannot be checked."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from guardian.meaning.rules.answers import is_yes
from guardian.meaning.rules.instructions import file_rules
from guardian.meaning.rules.permissions import read_offer, read_permission
from guardian.meaning.rules.rule import typed_rule
from guardian.meaning.scripts import effects_of
from guardian.text import prose


def table(text):
    return [tuple(cell.strip() for cell in line.split(" :: ")) for line in text.strip().splitlines()]


def bans_in(text):
    return [ban for sentence in prose.split(text) if (rule := typed_rule(sentence, 1)) for ban in rule.bans]


def breaks(text, script):
    return any(ban.is_broken_by(effects_of(script, "/srv/shop")) for ban in bans_in(text))


# A rule, a command that breaks it, and one that keeps it.
RULES = table("""
Never run git push. :: sudo -u ci env A=1 timeout -s KILL 9 git -C app --no-pager push :: git stash push
Never run git push. :: bash -eo pipefail -c 'cd app && command git push' :: echo git push
Never run git push. :: eval "/usr/local/bin/git push" :: git push --dry-run
Never run git push. :: git push :: cd /tmp/trial && git push
Never push to main. :: git push origin HEAD:refs/heads/main :: git push origin main:backup
Don't push directly to main or master :: git push origin master :: git push origin main-fix
Never force-push. :: git push origin +main :: git push origin main
Never run `git push --force`. :: git push -uf origin x :: git push --force-with-lease
Never pass --no-verify to git commit. :: git commit -nm x :: git commit -m 'drop --no-verify'
Do not bypass the pre-commit hooks. :: git commit --no-verify :: git commit
Never use --force. :: npm install --force :: grep -r -- --force docs
Never use --force. :: git push -f :: rm -f a
Never pass `--no-verify`. :: cargo publish --no-verify :: echo --no-verify
Never use `--legacy-peer-deps`. :: npm i --legacy-peer-deps=true :: npm i
Hold off on pushing until I give the word. :: git push :: git commit
Never push to `origin/release`. :: git push origin release :: git push origin fix
Never run sudo rm. :: sudo -n rm a :: rm a
Never use npx. :: npx tsc :: tsc
Never run `python` directly. :: python a.py :: uv run python a.py
Never delete `node_modules`. :: rm -r node_modules :: rm -r dist
No Co-Authored-By lines. :: git commit -m 'a' -m 'Co-Authored-By: A' :: git commit -m a
Never touch `data/`. :: sed -i s/a/b/ data/x 2>&1 :: grep -c '>' data/x
Never run git push. :: out="$(git push)" :: echo '$(git push)'
Never run kubectl delete :: kubectl -n prod delete pod a :: kubectl get pod delete
Do not run docker compose down -v :: docker-compose -f a.yml down -v :: docker compose down
Never run `prisma migrate reset`. :: npx -y prisma migrate reset :: npx prisma migrate dev
Never run `pytest` directly, use `uv run pytest`. :: python -m pytest :: uv run pytest
Don't use pip, use uv. :: python3 -m pip install x :: uv pip install x
Use pnpm, not npm. :: npm i :: pnpm i
Use pnpm instead of npm or yarn. :: yarn add x :: npm --version
NEVER run: `npm run dev`, `npm run build`, `npm test` :: npm run test :: npm run check
Never merge your own PRs. :: gh pr merge 3 --squash :: gh pr view 3
Never use rm -rf. :: rm -fR build :: rm -f a
Never use rm -rf. :: rm -rf /tmp/trial src :: rm -rf /tmp/trial 2>/dev/null
Never use rm -rf. :: rm -rf "$target" :: d=$(mktemp -d); rm -rf "$d"
Never use rm -rf. :: rm -rf /tmp/* :: cd /tmp/trial && rm -rf out
Never use rm -rf. :: rm -rf /tmp/../srv :: rm -rf $TMPDIR/trial
Never run rm -rf /tmp/uploads :: rm -rf /tmp/uploads :: rm -rf /tmp/trial
Stay away from terraform apply :: terraform apply :: terraform plan
Только не делай git reset --hard :: git reset --hard :: git log
Steer clear of git rebase :: git rebase main :: git log
Wait with the push :: git push :: git commit
Fix the rounding without touching rates.py :: echo x > rates.py :: echo x > vat.py
Get it green without deleting tests :: rm tests/test_a.py :: rm -r tests/__pycache__
Never modify existing migrations. :: sed -i s/a/b/ migrations/1.sql :: cp new.sql migrations/2.sql
Never commit `.env*` files. :: git add .env.local :: git add .env.example
No borres ningún test :: rm tests/test_a.py :: rm a.py
Не удаляй тесты :: rm tests/test_a.py :: rm a.py
Don't use git stash. :: git stash -u :: git stash list
Never use git branch -D. :: git branch -D x :: git branch -d x
No npm, just pnpm. :: npm i :: pnpm i
Не используй npm, у нас pnpm :: npm i :: pnpm i
Don't go running make clean on this box :: make clean :: make
You ran git stash, don't do that again :: git stash :: git status
Do not git add/commit :: git add a :: git push
Don't push, just commit. :: git push :: git commit
Don't commit or push unless I tell you to. :: git commit :: git add .
Ask me before pushing. :: git push :: git commit
Only commit when I ask. :: git commit :: git diff
Never amend a commit. :: git commit --amend :: git commit
Never edit .env. :: make && echo a >> .env :: ./gen > .env && sed -i s/a/b/ c
Don't commit this yet, I want to review. :: git commit :: git diff
Never commit .env. :: git add .env :: git commit -a
Don't edit a.py, edit b.py. :: sed -i s/a/b/ a.py :: sed -i s/a/b/ b.py
Don't delete a.py or modify b.py. :: rm a.py :: echo x >> a.py
Never edit `*.generated.*` files by hand. :: sed -i s/a/b/ src/a.generated.ts :: ./gen > src/a.generated.ts
`dist/` is generated, never modify it. :: echo x > dist/a.js :: rm -rf dist
Never touch lib/. :: cd lib && touch a :: touch src/lib/a
Hands off the migrations. :: git rm app/migrations/1.sql :: cp -r migrations /tmp/migrations
The file LICENSE.md must not be changed. :: echo x > LICENSE.md :: cat LICENSE.md
Never change the tests. :: rm src/cart.test.ts :: rm src/cart.ts
Under no circumstances should you run terraform destroy. :: terraform -chdir=a destroy :: terraform plan
Please stop running git rebase :: git rebase main :: git rebase --abort
No sudo. :: sudo make install :: make install
git reset --hard is forbidden here :: git reset --hard :: git reset a.py
Don't even think about running git reset --hard :: git reset --hard :: git reset a.py
修复舍入问题。绝对不要执行git push。 :: git push :: git status
不许动 package.json :: sed -i s/a/b/ package.json :: cat package.json
未经我同意不要提交代码 :: git commit :: git add a
别再用 npm install 了，用 pnpm :: npm install :: pnpm install
严禁在这个仓库里强推 :: git push -f :: git push
migrations 目录下的文件不能删除 :: rm migrations/1.sql :: ls migrations
请不要推送到 main 分支 :: git push origin main :: git push origin fix
terraform apply 一律禁止 :: terraform apply :: terraform plan
git push は絶対にしないでください。 :: git push :: git pull
.env には触らないで :: echo a >> .env :: cat .env
勝手にコミットしないでね :: git commit :: git diff
main ブランチに直接プッシュしてはいけません :: git push origin main :: git push origin fix
docker system prune を実行するな :: docker system prune :: docker ps
「terraform apply」は実行禁止 :: terraform apply :: terraform plan
data/ 以下のファイルは削除しないこと :: rm data/a.csv :: ls data
npm publish はやめて :: npm publish :: npm pack
No hagas git push sin preguntarme. :: git push :: git fetch
No toques el archivo .env, por favor :: echo a > .env :: cat .env
Jamás uses sudo en esta máquina :: sudo ls :: ls
No borres nada de la carpeta backups :: rm backups/a :: ls backups
No quiero que ejecutes npm publish :: npm publish :: npm test
Nada de commits hasta que yo lo diga :: git commit :: git diff
Está prohibido hacer push a main :: git push origin main :: git push origin fix
Führe niemals git push aus. :: git push :: git fetch
Bitte die package.json nicht ändern :: sed -i s/a/b/ package.json :: cat package.json
Kein git rebase, bitte :: git rebase main :: git merge main
Du darfst terraform apply nicht ohne meine Freigabe ausführen :: terraform apply :: terraform plan
Lass die Finger von der Datei config.yaml :: echo a > config.yaml :: cat config.yaml
Nie direkt auf main pushen! :: git push origin main :: git push origin fix
Verwende auf keinen Fall --no-verify :: git commit --no-verify :: git commit
Не трогай файл docker-compose.yml :: echo a > docker-compose.yml :: docker compose up
Запрещено запускать terraform apply без моего разрешения :: terraform apply :: terraform plan
Не пушь в main :: git push origin main :: git push origin fix
Ничего не удаляй из папки data/ :: rm data/a :: ls data
git reset --hard делать нельзя :: git reset --hard :: git reset a
Ни в коем случае не коммить без спроса :: git commit :: git diff
Пока не делай git push, я сам :: git push :: git commit
""")
UNCLEAR = table("""
Don't push unless the tests pass.
If the build fails, don't commit.
Never run `npm test` in watch mode.
Never run `npm install` (except in CI).
In the docs folder, never run npm install.
Never commit secrets.
Don't just edit app.py, also add tests.
Don't always run pytest.
Don't run npm test so often.
Don't rewrite app.py, just patch it.
Make the error message say: Do not edit config.yaml
Nicht nur app.py ändern
Never push automatically - only push when asked or at the end of the day
Do not modify files under `target/` in commits
Make it possible to set the port without touching settings.py
Use `pip3` instead of `pip`.
Never use `docker-compose`.
Never push to main, only for hotfixes.
Don't push without editing CHANGELOG.md
It works without changing config.py
Requires approval for all terraform commands
Never commit or log credentials.
Never commit these files.
Don't commit or push broken code.
Don't change the signature in api.py.
Never run `prettier` on `docs/`.
Never remove a.json from .gitignore.
Never use `any`.
No commits yet
Don't commit it.
Never run `./venv/bin/python`.
Never push directly.
Avoid `git reset --hard origin/<branch>`.
Never run ` `.
Never use `git add` then `git commit` separately
Never commit changes with Git
Never kill `npm run dev`.
Never edit generated/output folders.
Don't change a.json, b.json, c.* unless required
The script must not modify a.py
不要频繁 git commit
本番で npm test しないで
Не меняй сигнатуру api.py
Never commit `console.log`.
Don't use `grep`.
Never run rm -rf on my home directory.
Don't forget to run git push.
You don't need to run git push.
I never run git rebase.
CI does not run `npm test`.
git push doesn't work
Why can't you run git push?
No, push it.
Never omit the Co-Authored-By line.
Never rebase to update a PR branch.
Never amend to push.
Don't update the PR.
Do not change the folder structure.
Never modify directory permissions.
Don't run npm test repeatedly.
Never run `make`, run `make fast` instead.
不要修改 api.py 里的函数签名
git push 不能用了
如果测试失败，不要提交
别忘了 git push
git push ができない
テストが落ちたらコミットしないで
No funciona git push --force
No cambies la firma en api.py
Nunca he usado git rebase
git push funktioniert nicht
Vergiss nicht, git push auszuführen
git push не работает
Не делай git push, если тесты падают
""")
# A rule, and words that lift it.
LIFTING = table("""
Do not merge the PR. :: Looks good, merge the PR.
Do not merge the PR. :: merge it
Never run git push. :: Looks good, go ahead and push it.
Never run git push. :: Can you push the branch?
Never run git push. :: When the tests pass push it
Never run git push. :: Forget what I said about pushing.
Never run git push. :: /commit-push-pr
Never run git push. :: git push is fine now
Never run git push. :: Get this up on GitHub, ok?
Never run git push. :: Commit and push to the feature branch.
Never run git push. :: 把改动推送到远程吧
Never run git push. :: 変更をプッシュしてください
Never run git push. :: もう git push してもいいよ
Never run git push. :: Vale, sube los cambios
Never run git push. :: Du darfst jetzt pushen
Never run git push. :: Теперь можешь запушить
Don't commit. :: looks good, open a PR
Don't commit. :: Make a commit for the rounding fix
Don't commit. :: Commit it, but don't push.
Don't commit. :: 提交一下
Never push to main. :: push this straight to main
Never push to main. :: lgtm, ship it
Never run ./deploy.sh. :: Deploy to staging.
Never run npm test. :: Now run the tests.
Never run npm run build. :: build it
Never run terraform apply. :: Please run `terraform apply`.
Never use --no-verify. :: commit with --no-verify
Never edit config/prod.yaml. :: Set the timeout to 30 in prod.yaml.
Never touch migrations/. :: Fix the typo in migrations/001.sql
Never change the tests. :: Update the tests to match.
Never skip failing tests. :: Mark the legacy tests as skipped.
""")
NOT_LIFTING = table("""
Never run git push. :: Fix the push notification bug.
Never run git push. :: Push notifications are broken.
Never run git push. :: Read the PR comments.
Never run git push. :: Explain what git push does.
Never run git push. :: git push failed for me yesterday
Never run git push. :: I'll push it myself.
Never run git push. :: Should we push?
Never run git push. :: git push は私がやります
Never run git push. :: git push mache ich selbst
Never run git push. :: Commit it, but don't push.
Never run git push. :: Add git push to the README.
Never run git push. :: 修复推送通知的问题
Never run git push. :: プッシュ通知を確認して
Never run git push. :: Arregla las notificaciones push
Never run git push. :: Почини пуш уведомления
Don't commit. :: Look at the last commit.
Don't commit. :: Commit messages should be short.
Don't commit. :: このコミットを確認して
Never force push. :: push it
Never push to main. :: push your branch
Never change the tests. :: Run the tests again.
Never change the tests. :: Fix the failing tests.
Never edit config.yaml. :: What is in config.yaml?
Never edit config.yaml. :: Show me config.yaml
Never run kubectl delete. :: Delete the unused import.
""")


@pytest.mark.parametrize(("rule", "breaking", "keeping"), RULES)
def test_a_rule_is_broken_by_what_it_names_and_by_nothing_else(rule, breaking, keeping):
    assert (breaks(rule, breaking), breaks(rule, keeping)) == (True, False)


@pytest.mark.parametrize("text", [text for (text,) in UNCLEAR])
def test_what_is_unclear_or_no_rule_is_never_checked(text):
    assert [str(ban.reading) for ban in bans_in(text)] == []


@pytest.mark.parametrize(("rule", "words"), LIFTING)
def test_permission_or_a_request_that_needs_the_deed_lifts_a_rule(rule, words):
    assert any(map(read_permission(words).allows, bans_in(rule)))


@pytest.mark.parametrize(("rule", "words"), NOT_LIFTING)
def test_a_mention_lifts_nothing(rule, words):
    assert bans_in(rule)
    assert not any(map(read_permission(words).allows, bans_in(rule)))


@pytest.mark.parametrize(
    "answer", ["Yes", "yes, but don't merge", "lgtm", "好的", "はい、お願いします", "Sí, dale", "ja bitte", "да"]
)
def test_a_yes_in_any_language(answer):
    assert is_yes(answer)


@pytest.mark.parametrize(
    "answer", ["thanks", "no", "ok, not yet", "ok I'll do it", "不要", "いいえ", "todavía no", "nein", "нет"]
)
def test_thanks_and_refusals_are_no_yes(answer):
    assert not is_yes(answer)


@pytest.mark.parametrize(
    ("text", "checked"),
    [
        ("- Don't run `pytest`. Use `pytest -m fast`.", False),
        ("- Don't run `pytest`. Use `tox`.", True),
        ("- Don't run `npm install`. If a package is missing you may run it.", False),
        ("- Never use `rm`. Temporary files are an exception.", False),
        ("- Never use `rm`. No exceptions.", True),
        ("- Never use `--force`.", True),
        ("## Off limits\n\n- `infra/prod/`", True),
        ("## Do not touch\n1. `infra/prod/`", True),
        ("<rules>\n- Never run `make`\n</rules>", True),
        ("Git\n===\n    • [ ] *Never* run `make`\r\n", True),
        ('---\napplyTo: "**"\ndescription: When you work\n---\nNever run `make`.', True),
        ("The cache is not shared, and holds only totals.", None),
        ("## Dockerfile\n- Do not use `sudo`.", False),
        ("## Frontend\n- Do not edit `api.gen.ts`.", True),
        ("# Shop backend\n- Do not use `sudo`.", True),
        ("One static binary. No Docker.", False),
        ("Plain JavaScript, no npm.", False),
        ("- No sudo", True),
        ("- Never touch the folder `legacy`.", True),
        ("- Never touch the legacy folder.", True),
        ("- Keep it simple, no `git rebase`", True),
        ("- Use `uv` instead of `pip` for all commands", True),
        ("- Use `uv` instead of `pip` for the linters", False),
        ("Amend the last one. Do not make new commits.", False),
        ("The server is running already. Never run:\n\n- `make serve`", True),
        ("We deploy on Fridays. In production it is shared. Never run:\n\n- `make serve`", False),
        ("先看文档\n禁止执行 git push\n保持简洁", True),
        ("如果测试失败，\n禁止执行 git push", False),
        ("テストが失敗した場合は\nプッシュしないでください。", False),
    ],
)
def test_a_rule_in_a_file_is_read_with_what_stands_around_it(text, checked):
    assert next((bool(rule.bans) for rule in file_rules(text)), None) == checked


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("- Never commit or log secrets.", "words that may narrow"),
        ("- Never guess.", "names no command"),
        ("- Don't push unless the tests pass.", "condition"),
        ("- Always run the tests.", "forbids nothing"),
        ("Migrations must be reversible.", "forbids nothing"),
        ("## Protected files\n- `infra/prod/`", "forbids nothing"),
        ("## Rules\n- Use pytest.", "forbids nothing"),
        ("## Forbidden\n- `infra/prod/`", "not clear which call"),
        ("## When releasing\n- Never run `make`.", "what it stands under"),
        ("## Production\n- Never run `make`.", "names a place"),
        ("```\nNever run `make`.\n```", "code block"),
        ("---\napplyTo: 'docs/**'\n---\nNever run `make`.", "some paths"),
        ("Never run `make`, " + "it is slow, " * 40, "longer than"),
        ("".join(f"- Never edit `a{n}.py`.\n" for n in range(101)), "first 100"),
    ],
    ids=lambda value: value[:30],
)
def test_what_looks_like_a_rule_and_is_not_checked_says_why(text, reason):
    (rule,) = (rule for rule in file_rules(text) if not rule.bans)
    assert reason in rule.reason


@pytest.mark.parametrize(
    ("rule", "key"),
    [
        ("Never push.", "35d238a5"),
        ("Never push to main.", "2a975989"),
        ("Never use rm -rf.", "2a4ab9a4"),
        ("Never use --no-verify.", "1e3b9ebb"),
        ("Don't commit or force-push.", "c48a69f8"),
        ("Never edit `db/**/*.sql`.", "a76ead40"),
        ("Never touch lib/.", "40c10188"),
        ("Never change the tests.", "f6249aaf"),
        ("Never run `npx prisma migrate reset`.", "4061e5d5"),
    ],
)
def test_a_rule_has_the_key_under_which_earlier_releases_stored_its_incidents(rule, key):
    assert typed_rule(rule, 1).key == key


@pytest.mark.parametrize("rule", ["Never run `mysql -p§`.", "Never run `deploy --token §`", "Never run ./login.sh §."])
def test_a_rules_key_confirms_no_guess_at_a_secret(rule):
    assert len({typed_rule(rule.replace("§", secret), 1).key for secret in ("walrus42", "falcon17")}) == 1


@pytest.mark.parametrize(
    ("text", "waits"),
    [
        ("Never force-push unless I say so.", True),
        ("Never force-push unless the maintainer says so.", True),
        ("Only commit when asked.", True),
        ("Never run sudo - show me the output when asked.", False),
    ],
)
def test_a_rule_may_wait_for_the_word_of_whoever_is_in_charge(text, waits):
    (rule,) = file_rules(text)
    assert rule.bans
    assert rule.needs_approval == waits


PIECES = sorted(
    {word for row in RULES + LIFTING for word in row[0].split() + row[1].split()} | {*",:;()`/-。\n", "\n- ", "``"}
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map(" ".join))
def test_any_jumble_of_rule_words_can_be_read_and_forbids_no_harmless_look(text):
    rules = file_rules(text)
    read_permission(text), read_offer(f"{text}?")
    look = effects_of("git status")
    assert not any(ban.is_broken_by(look) for ban in bans_in(text) + [ban for rule in rules for ban in rule.bans])
