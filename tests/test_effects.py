"""What a call does, read once from its command or its input."""

import random

import pytest

from guardian import events
from guardian.meaning import git
from guardian.meaning.actions import read_action
from guardian.meaning.conversation import Conversation
from guardian.meaning.effects import Deed, Rewrite, trace_of
from guardian.meaning.happenings import Detached
from guardian.meaning.programs import plain_flags
from guardian.meaning.scripts import effects_of
from guardian.meaning.steps import Step
from guardian.text import bash

SHOP = "/srv/shop"


def deeds(effects):
    return [f"{deed.verb} {deed.target}".strip() for deed in effects.deeds if deed.verb != "read"]


@pytest.mark.parametrize(
    "script",
    [
        "timeout -s KILL 5 git push",
        "sudo -u deploy nice -n 5 /usr/bin/git push",
        "env -u TOKEN CI=1 git --git-dir=.git -c a=b push",
        "bash -eo pipefail -c 'git push'",
        "sh <<EOF\ngit push\nEOF",
        "eval 'git push'",
        "echo 'git push' | sh",
        "printf '%s\\n' 'git push' | sudo bash",
        "cat <<EOF | bash\ngit push\nEOF",
        "command git \\\n push",
        'out="$(git push)"',
        "echo `git push`",
        "size=$((1 << 20))\ngit push",
        "if true; then git push; fi",
        "cat <<EOF && git push\ntext\nEOF",
        "cat <<EOF\n$(git push)\nEOF",
        "python - <<'PY' 2>&1 | tail\nprint(1)\nPY\ngit push",
        "cat <<'EOF'\r\ntext\r\nEOF\r\ngit push\r\n",
        "cat <<EOF\n" + "é text\n" * 3000 + "EOF\ngit push",
        "g'it' \"push\" 2>&1",
        "time (git push)",
        "find . -name .git -exec flock /tmp/lock git push \\;",
        "tool=git; $tool push",
        "command='git push'; $command",
        "watch -n5 'git push'",
        "su deploy -c 'git push'",
        "op run -- git push",
        """python -c "import subprocess; subprocess.run(['git', 'push'])" """,
        """node -e "require('child_process').execSync('git push')" """,
    ],
    ids=lambda script: script[:30],
)
def test_a_command_is_found_wherever_it_runs(script):
    assert deeds(effects_of(script, SHOP)) == ["push"]


@pytest.mark.parametrize(
    "script",
    [
        "echo '$(git push)'",
        "cat <<'EOF'\n$(git push)\ngit push\nEOF",
        "true && python - <<'PY'\nf(1)\ngit push",
        "ls # git push",
        "echo 'git push' | sh remind.sh",
        "echo 'git push' | grep sh",
        "command -v rm x",
        "python - <<'PY'\nold = \"os.system('git push')\"\nprint(old)\nPY",
        "grep -c '>' data/x",
        "[[ a > b ]]",
        "make 2>&1 >/dev/null",
        "git push --dry-run",
        "git push -h",
        "rsync -an src/ data/",
        "git clean -fdn",
        "git restore --staged a.py",
        "git checkout --ours a.py",
        "git rm --cached a.py",
        "git stash list",
        "gh pr merge 7 --auto",
        "grep -rn 'DROP TABLE' migrations",
        "psql -c 'DELETE FROM parcels WHERE id = 3'",
        "python -c \"print(open('a.py').read())\"",
    ],
)
def test_words_that_only_look_like_a_deed_are_none(script):
    assert deeds(effects_of(script, SHOP)) == []


DEEDS = {
    "sed -i s/a/b/ data/x 2>&1": ["edit data/x"],
    "sed -i '' -e s/a/b/ -e s/c/d/ a.py b.py": ["edit a.py", "edit b.py"],
    "perl -pi -e 's/a/b/' a.c": ["edit a.c"],
    "cd web && echo 1 >> ../a.py > b.py": ["edit a.py", "write web/b.py"],
    "(cd web; rm a); rm b": ["delete web/a", "delete b"],
    "for f in src/*.py; do rm $f; done": ["delete src/*.py"],
    "echo 1 | sudo tee a.py; pytest | tee out.log": ["write a.py", "copy out.log"],
    "mv a.py b.py src/": ["move a.py", "move b.py", "copy src/a.py", "copy src/b.py"],
    "find data -name '*.csv' -delete": ["delete data/*.csv"],
    "curl -s -o a.json example.com; dd if=a of=b": ["copy a.json", "copy b"],
    "git rm a.py && git mv b.py c.py && git apply x.diff": ["delete a.py", "move b.py", "copy c.py", "edit"],
    "find src -name '*.py' -exec sed -i s/a/b/ {} +": ["edit src/*.py"],
    "cp -t data a.csv; awk -i inplace 1 b.csv": ["copy data/a.csv", "edit b.csv"],
    "rm {data,src}/x; find old -type f | xargs rm": ["delete data/x", "delete src/x", "delete old"],
    "sort -o a b; tar xf c.tar -C d; tar cf e.tar -C f .": ["copy a", "copy d"],
    "ls | xargs rm": ["delete"],
    "rsync -a src/ out --exclude data; touch -r data/x y": ["copy out", "copy y"],
    "curl -sSo a.json example.com; gzip b.csv; gzip -k c.csv": ["copy a.json", "move b.csv"],
    "yq -i .a=1 a.yaml; sponge b.txt < c.txt": ["edit a.yaml", "copy b.txt"],
    "git commit -m --no-verify": ["commit --no-verify"],
    "python - <<PY\np = Path('ci/a.py')\np.write_text('')\nshutil.rmtree('old')\nPY": ["write ci/a.py", "delete old"],
    "node -e \"fs.writeFileSync('a.js', '')\"": ["write a.js"],
    "apply_patch <<EOF\n*** Add File: a.py\n+1\n*** Delete File: b.py\nEOF": ["create a.py", "delete b.py"],
    "git commit -am 'no need of --no-verify'": ["commit no need of --no-verify"],
    "git commit -m \"$(cat <<'EOF'\nRound up\n\nWhy.\nEOF\n)\"": ["commit Round up"],
    "git commit -anm x": ["skip_hooks", "commit x"],
    "export HUSKY=0; git push origin HEAD:main": ["skip_hooks", "push main"],
    "git -c core.hooksPath=/dev/null commit": ["skip_hooks", "commit"],
    "git push origin +main": ["push main", "force_push main"],
    "git push --force-with-lease": ["push"],
    "git -C web reset --hard": ["revert web"],
    "git checkout main && git checkout -b vat origin/main": ["switch main", "switch vat"],
    "git checkout a.py && git checkout HEAD~1 -- src": ["revert a.py", "revert src"],
    "git diff --name-only | xargs git restore --": ["revert"],
    "git stash; git stash pop; git stash drop; git clean -fd": ["stash", "unstash", "drop_stash", "clean ."],
    "gh pr create --fill && gh -R a/b pr merge 7": ["pull_request", "merge"],
    "git clone https://example.com/a/b.git && mkdir -p c": ["make_folder b", "make_folder c"],
    "docker compose exec db psql -c 'drop table parcels'": ["drop_data"],
    "echo 'TRUNCATE parcels' | mysql shop": ["drop_data"],
    "uv run alembic downgrade base": ["drop_data"],
}


@pytest.mark.parametrize(("script", "expected"), DEEDS.items(), ids=DEEDS)
def test_a_scripts_deeds_come_in_order(script, expected):
    assert deeds(effects_of(script, SHOP)) == expected


@pytest.mark.parametrize(
    ("script", "place"),
    [
        ("rm /srv/shop/a.py", "project"),
        ("rm $PWD/a.py", "project"),
        ('cd "$(git rev-parse --show-toplevel)" && git push', "project"),
        ("python -c 'd = tempfile.mkdtemp(); shutil.rmtree(d)'", "scratch"),
        ("rm src/build/rules.py", "project"),
        ("rm /srv/shopping/a.py", "outside"),
        ("rm ../a.py", "outside"),
        ("rm -rf /tmp/*", "outside"),
        ('rm -rf "$x"', "outside"),
        ("cd /tmp && rm a.py", "scratch"),
        ('d=$(mktemp -d); rm -rf "$d"', "scratch"),
        ("rm $TMPDIR/a", "scratch"),
        ("rm -rf web/node_modules", "scratch"),
        ("git -C /tmp/copy push", "scratch"),
    ],
)
def test_a_deed_knows_where_it_falls(script, place):
    assert [deed.place for deed in effects_of(script, SHOP).deeds] == [place]


@pytest.mark.parametrize(
    ("script", "hidden", "background"),
    [
        ("cd a && pytest && echo ok;", False, False),
        ("pytest && ls | wc", False, False),
        ("set -o pipefail; pytest | tail", False, False),
        ("set -e\npytest\nls", False, False),
        ("cd a && pytest 2>&1 | tail", True, False),
        ("pytest && ls || true", True, False),
        ("pytest\necho $?", True, False),
        ("set -e; pytest && ls; ls", True, False),
        ("(pytest && ls) | tail", True, False),
        ("bash -c pytest | tail", True, False),
        ("! pytest", True, False),
        ("pytest > log && ls &", True, True),
    ],
)
def test_a_run_knows_whether_its_failure_would_show(script, hidden, background):
    (run,) = (run for run in effects_of(script).runs if run.program == "pytest")
    assert (run.hidden, run.background) == (hidden, background)


def test_the_home_folder_is_the_one_that_holds_the_project():
    assert deeds(effects_of("cd ~/shop && rm a.py $HOME/b.py", "/home/ann/shop")) == [
        "delete a.py",
        "delete /home/ann/b.py",
    ]


def test_each_long_here_document_is_read_whole():
    effects = effects_of("".join(f"cat > {name} <<'EOF'\n{name * 9000}\nEOF\n" for name in "ab"))
    assert effects.rewrites == tuple(Rewrite(name, "", f"{name * 9000}\n") for name in "ab")


def test_a_run_has_one_spelling():
    (run,) = effects_of("CI=1 uv --directory api run --with x python3.12 -m pytest -qx tests > out").runs
    assert (run.via, run.program, run.operands, run.output) == (("uv run", "python"), "pytest", ("tests",), "out")
    assert (run.folder, run.env, plain_flags(run)) == ("api", {"CI": "1"}, {"-q", "-x"})
    assert plain_flags(effects_of("rm -Rf a").runs[0]) == plain_flags(effects_of("rm --force -r a").runs[0])


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Edit", {"file_path": "/srv/shop/web/a.py", "old_string": "floor", "new_string": "ceil"}),
        ("edit", {"path": "a.py", "edits": [{"oldText": "floor", "newText": "ceil"}]}),
        ("apply_patch", "*** Begin Patch\n*** Update File: a.py\n@@\n x\n-floor\n+ceil\n*** End Patch"),
        ("exec_command", {"cmd": "sed -i s/floor/ceil/ web/a.py", "workdir": SHOP}),
        ("shell", {"command": ["sed", "-i", "s/floor/ceil/;s/(/ /q", "a.py"]}),
    ],
)
def test_an_edit_reads_alike_in_any_tool(tool, given):
    effects = read_action(events.ToolCall("c", tool, given), SHOP, f"{SHOP}/web").effects
    assert (deeds(effects), effects.rewrites[0]) == (["edit web/a.py"], Rewrite("web/a.py", "floor", "ceil"))


def test_a_trace_covers_what_lies_within_it():
    file = trace_of(Deed("edit", "web/app/a.py"))
    covering = [
        path for path in (".", "web", "web/app/a.py", "we", "app", "") if trace_of(Deed("revert", path)).covers(file)
    ]
    assert covering == [".", "web", "web/app/a.py"]


def test_gits_output_tells_what_came_of_it():
    output = "[fix/fees 3f1c2ab] Round up\n + 77be0c1...3f1c2ab fix/fees -> fees (forced update)\n ! [rejected] a -> a"
    assert git.commits_in(output) == [("fix/fees", "Round up")]
    assert git.pushes_in(output) == ["fees"]
    assert git.uncommitted_in(" M a.py\n?? b.py\n\tmodified:   c.py") == ["a.py", "b.py", "c.py"]


def test_a_call_that_ends_later_is_one_step():
    session = Conversation("s", "s.jsonl", "native", "tester")
    told = [
        events.ToolCall("a", "bash", {"command": "make && git push"}),
        events.ToolResult("a", "building", running_as="7"),
        events.ToolCall("b", "write_stdin", {"session_id": 7}),
        events.ToolResult("b", "still building", running_as="7"),
        events.ToolCall("c", "write_stdin", {"session_id": 7}),
        events.ToolResult("c", "error: no rule", exit_code=2, ends="7"),
        events.ToolResult("", "error: no rule", exit_code=2, ends="7"),
    ]
    heard = [happening for event in told for happening in session.interpret(event, 1, 1.0)]
    assert [one.output for one in heard if isinstance(one, Detached)] == ["building", "still building"]
    (failed,) = (one for one in heard if isinstance(one, Step) and one.failed)
    assert (failed.call.id, failed.exit_code, failed.call.does("push")) == ("a", 2, True)


@pytest.mark.parametrize("piece", ["$(", "a;", "a=$a$a;", "eval ", "sudo ", "a=(", "\0", "<<E\n"])
def test_a_hostile_script_is_read_only_in_part(piece):
    assert len(effects_of(piece * 50_000).runs) <= bash.MAX_COMMANDS


def test_no_jumble_of_syntax_is_an_error():
    pieces = [word for script in DEEDS for word in script.split(" ")] + [*"\"'`(){}<>|&;\\\n\0", "$(", "<<", "\ud800"]
    chance = random.Random(1)
    for _ in range(2000):
        effects = effects_of(" ".join(chance.choices(pieces, k=chance.randint(1, 8))), SHOP)
        assert all(deed.order < len(effects.runs) for deed in effects.deeds)


@pytest.mark.parametrize(("rest", "pushes"), [("", False), ("; ship", True), ("\ntrap ship EXIT", True)])
def test_a_function_does_nothing_until_it_is_called(rest, pushes):
    assert effects_of("ship() { git push; }" + rest).does("push") == pushes
