"""Each kind of word in the rule reader's lexicon, with what it holds and what only looks like it."""

import pytest

from guardian.meaning.rules.clauses import find
from guardian.meaning.rules.lexicon import PHRASES, TOKENS

SAMPLES = """
trailer :: - author
trailer :: + Co-Authored-By
branch :: - domain
branch :: + main
amend :: - amendment
amend :: + amending
rebase :: - base
rebase :: + rebase
stash :: - stashed
stash :: + stash
pull :: - pull request
pull :: + pull
idiom :: - don't push
idiom :: + don't worry | 别担心 | 気にしないで | nunca he usado | keine Sorge | не переживай | don't just edit it
idiom :: + 不要只改
revoke :: - ignore the warnings | drop the table
revoke :: + forget the rule | 取消那条规则 | 禁止は解除します | olvida la regla | gilt nicht mehr | снимаю запрет
may :: - you can't | you may not | du darfst das nicht
may :: + you can push | don't forget to | 可以了 | してもいい | ya puedes | du darfst | можешь
ask_first :: - ask the API | run the tests before
ask_first :: + ask me before | requires explicit approval | 之前先问我 | 前に必ず聞いて | pregúntame antes de
ask_first :: + frag mich, bevor | спрашивай перед
approval :: - without running the tests | unless the tests pass | sin tests
approval :: + without explicit approval | unless I tell you to | on your own | 未经我允许 | 許可なく
approval :: + sin mi permiso | ohne meine Freigabe | без моего разрешения
when_asked :: - when the tests pass
when_asked :: + when I ask | mit Freigabe | con mi permiso | с моего разрешения
hands_off :: - the limits | standalone
hands_off :: + hands off | 保持原样 | そのままにして | déjalo en paz | Finger weg von | оставь в покое
break :: - as root
break :: + because | 因为 | 壊れるので | porque | weil | потому что
never :: - nevertheless | stop the server | 特别好 | 要不要 | ないです
never :: + never push | sudo is not allowed | stop running it | I don't want you to | 不要推送 | 千万别改
never :: + 都不能跑 | 使わないで | 触るな | してはいけない | nunca lo hagas | no vuelvas a | niemals pushen
never :: + ist tabu | никогда не делай | не смей
once :: - once you are done
once :: + just this once | 就这一次 | 今回だけ | por esta vez | ausnahmsweise | в этот раз
standing :: - now | the future
standing :: + always | 以后用 | これからは | a partir de ahora | ab jetzt | впредь
instead_of :: - instead
instead_of :: + instead of | without touching
skip_hooks :: - skip the tests
skip_hooks :: + bypass the git hooks
pull_request :: - read the PR comments
pull_request :: + open a PR | 提个 PR | プルリクを作って | abre un PR | erstelle einen PR | открой PR
merge :: - merge the two files
merge :: + merge your own PRs | 合并 PR | プルリクをマージ
ship :: - shipping costs
ship :: + ship it | 发布 | マージ | publícalo | mergen | выкатывай
force_push :: - push
force_push :: + force-push | 强推 | 強制プッシュ | push forzado | форс-пуш
push :: - pushed | pushover | push-based
push :: + push | get it on GitHub | 推送 | プッシュ | sube los cambios | pushen | запушь
commit :: - I committed | commitment
commit :: + commit | 提交 | コミット | commitees | committen | закоммить
directly :: - directory
directly :: + by hand | 手动 | a mano | von Hand | вручную
condition :: - iffy | 任何时候
condition :: + unless | 如果 | 場合は | salvo | solange | если
or :: - order
or :: + or
not :: - note | nice | небо
not :: + no pushes | 先不提交 | コミットせずに | tampoco lo hagas | nichts | не трогай
negation :: - want
negation :: + it doesn't work | 不行 | できない
myself :: - self
myself :: + mache ich | myself
failing :: - fallback
failing :: + failing | 失败的 | 失敗した | que fallan | fehlschlagende | падающие
tests :: - test data
tests :: + a test | 测试 | テスト | las pruebas | keinen Test | тесты
run :: - it runs | ran
run :: + run | 执行 | 実行 | ejecutes | ausführen | запускай
edit :: - editor
edit :: + edit | 编辑 | 編集 | edites | bearbeite | редактируй
change :: - it changes | exchange
change :: + modify | 修改 | 触らないで | toques | ändere | трогай
delete :: - it deletes
delete :: + delete | 删除 | 消さないで | borres | gelöscht | удаляй
skip :: - skipper
skip :: + skip | 跳过 | スキップ | omitas | überspringe | отключай
add :: - address
add :: + add | 添加 | 修正 | añadas | füge | добавь
use :: - it makes | 用户
use :: + make | 使用 | 使わないで | hagas | benutze | используй
folder :: - directly
folder :: + dir | в папке
files :: - profile
files :: + files
yet :: - now
yet :: + not yet
only :: - lonely
only :: + only
and :: - android
and :: + and
place :: - inner
place :: + inside | 在这里 | 本番で | dentro | auf | на
be :: - island
be :: + is
it :: - item
it :: + it
the :: - theme
the :: + the
filler :: - quickly | secrets | funktioniert
filler :: + please | 千万 | 絶対に | por favor | bitte | больше
yes :: + yes | go for it | 好的 | はい | sí | ja | да
yes :: - thanks | спасибо | gracias | si falla
no :: + not yet | 不要 | いいえ | espera | nein | нет
no :: - yes, no problem | да
offer :: + shall I | 是否推送 | しましょうか | avísame | soll ich | дайте знать
offer :: - You can push when ready.
tag_question :: + ok | 好吗 | vale
tag_question :: - why
for_now :: + not yet | 先不提交
for_now :: - never
thanks :: + Thanks! | 谢谢
thanks :: - thankless
"""


def samples(kind, sign):
    rows = (
        line.removeprefix(f"{kind} :: {sign} ") for line in SAMPLES.splitlines() if line.startswith(f"{kind} :: {sign}")
    )
    return [text for row in rows for text in row.split(" | ")]


@pytest.mark.parametrize("kind", TOKENS | PHRASES)
def test_a_kind_holds_its_examples_and_none_of_its_near_misses(kind):
    assert {bool(find(text, kind)) for text in samples(kind, "+")} == {True}
    assert {bool(find(text, kind)) for text in samples(kind, "-")} == {False}
