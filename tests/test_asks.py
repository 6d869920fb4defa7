"""What a waiting agent asks: all of it, or a plain mark that something is missing."""

import msgspec
import pytest

from guardian.model.asks import MAX_BYTES, Draft, Option, Question, ask_of

TOKEN = "ghp_" + "a1B2c3D4e5" * 4


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Bash", {"command": "cd  app\n\tmake deploy", "description": "Ship it", "timeout": 5}),
        ("exec_command", {"cmd": "cd  app\n\tmake deploy", "justification": "Ship it"}),
        ("shell", {"command": ["bash", "-lc", "cd  app\n\tmake deploy"], "reason": "Ship it"}),
    ],
)
def test_a_command_is_shown_as_it_will_run(tool, given):
    ask = ask_of(tool, given)
    assert (ask.command, ask.reason, ask.arguments, ask.whole) == ("cd  app\n\tmake deploy", "Ship it", "", True)


def test_nothing_that_changes_a_call_goes_unshown():
    ask = ask_of("Bash", {"command": "make", "dangerouslyDisableSandbox": True})
    assert ask.arguments == '{"dangerouslyDisableSandbox": true}'
    assert ask_of("mcp__db__query", {"sql": "DROP TABLE t"}).gist == 'mcp__db__query {"sql": "DROP TABLE t"}'
    assert not ask_of("Bash", None).whole


@pytest.mark.parametrize("words", [50, 5000, 500_000])
def test_a_long_command_keeps_its_head_and_tail(words):
    ask = ask_of("Bash", {"command": f'git commit -m "{"größer " * words}" && git push --force'})
    for text in (ask.command, ask.gist):
        assert (text[:10], text[-16:]) == ("git commit", "git push --force")
    assert ask.whole == ("cut" not in ask.command) == (words == 50)
    assert len(ask.command.encode()) < MAX_BYTES + 20


@pytest.mark.parametrize("hidden", ["\r", "\x1b[8m", "\u202e", "\u200b", "\U000e0041", "\ud800", "\u2028"])
def test_what_cannot_be_seen_is_not_whole(hidden):
    ask = ask_of("Bash", {"command": f"ls{hidden} -l"})
    assert (ask.command, ask.whole) == ("ls -l", False)


@pytest.mark.parametrize(
    "given",
    [
        {"command": f"gh auth login --with-token {TOKEN}"},
        {"file_path": ".env", "content": f"A=1\nGITHUB_TOKEN={TOKEN}\n"},
        {"selector": "#password", "text": "a1B2c3D4e5"},
        {"question": "Which?", "choices": [TOKEN]},
    ],
)
def test_a_secret_is_not_shown(given):
    ask = ask_of("tool", given)
    assert not ask.whole
    assert b"a1B2c3D4e5" not in msgspec.json.encode(ask)


@pytest.mark.parametrize(
    ("given", "diff"),
    [
        ({"file_path": "a.py", "old_string": "a\nb\nc\nd", "new_string": "a\nb\nc\ne"}, " c\n-d\n+e"),
        ({"filePath": "a.py", "content": "a\nb"}, "+a\n+b"),
        ({"path": "a.py", "edits": [{"oldText": "a", "newText": "b"}] * 2}, "-a\n+b\n…\n-a\n+b"),
        ({"command": "*** Begin Patch\n*** Add File: a.py\n+a"}, "*** Begin Patch\n*** Add File: a.py\n+a"),
    ],
)
def test_an_edit_is_a_diff(given, diff):
    ask = ask_of("edit", given)
    assert (ask.file, ask.diff, ask.command, ask.arguments, ask.whole) == ("a.py", diff, "", "", True)


def test_every_question_comes_with_its_options():
    first = {"question": "Which rounding?", "options": [{"label": "Half even", "description": "Banks"}]}
    ask = ask_of("AskUserQuestion", {"questions": [first, {"question": "Where?", "multiSelect": True}]})
    assert ask.questions == (Question("Which rounding?", (Option("Half even", "Banks"),)), Question("Where?", (), True))
    assert (ask.gist, ask.whole) == ("Which rounding?", True)


def test_a_draft_is_the_same_after_storing():
    draft = Draft("ExitPlanMode", {"plan": "Round to cents.\n"})
    assert Draft.restored(str(draft)).ask() == draft.ask() == ask_of("ExitPlanMode", {"plan": "Round to cents.\n"})
    assert Draft.restored("").ask() is None


def test_a_long_plan_is_whole_where_there_is_room():
    given = {"plan": "1. Round each line.\n" * 700}
    assert not ask_of("ExitPlanMode", given).whole
    ask = ask_of("ExitPlanMode", given, max_bytes=16_000)
    assert (ask.plan, ask.whole) == (given["plan"], True)
