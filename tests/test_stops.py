"""Waits and blocks, from a transcript alone."""

import pytest

from guardian.text.times import HOUR, MINUTE, parse_time, stamp
from tests.support import configure
from tests.talk import Talk

QUESTION = {"questions": [{"question": "Round per line?", "options": [{"label": "Yes"}]}]}
LIMIT = {"status": 429, "text": "You've hit your limit · resets 9pm"}


@pytest.fixture
def told(home, guardian):
    def replay(talk, **alerts):
        configure(home, alerts=alerts)
        rows = guardian("replay", talk.save(home / "a.jsonl"), "--until", stamp(talk.at), "--format", "json").rows
        return [row for row in rows if row["state"] in ("stalled", "blocked")]

    return replay


def story(alerts):
    return [(alert["event"], alert["cause"]) for alert in alerts]


def refuse(talk, path, why="Claude requested permissions to write to {}, but you haven't granted it yet."):
    talk.call("edit", {"path": path}, None)
    return talk.add("tool_result", id=f"c{talk.calls}", output=why.format(path), is_error=True)


def test_an_open_question_is_a_wait_and_is_quoted(told):
    firing, resolved = told(Talk().call("AskUserQuestion", QUESTION, "Yes", takes=10 * MINUTE).say())
    assert (firing["cause"], firing["subject"], resolved["event"]) == ("question", "Round per line?", "resolved")
    assert parse_time(firing["ts"]) - parse_time(firing["since"]) == 2 * MINUTE


@pytest.mark.parametrize(
    ("command", "waits"),
    [
        ("cat ledger.py", True),
        ("cd shop && git checkout -b fix", True),
        ("gh api repos/a/b | python3 -c 'import sys'", True),
        ("git commit -am Fix", False),
        ("gh run watch", False),
        ("git status && make", False),
        ("python3 -c 'import train'", False),
    ],
)
def test_only_a_call_that_should_be_instant_is_taken_for_a_wait(told, command, waits):
    assert story(told(Talk().sh(command, None).wait(20 * MINUTE))) == ([("firing", "approval")] if waits else [])


def test_a_read_behind_a_build_is_no_wait(told):
    assert told(Talk().sh("make", None).read("ledger.py", None).wait(20 * MINUTE)) == []


@pytest.mark.parametrize(("stalled_after", "seconds"), [("10m", 5 * MINUTE), ("2h", HOUR), ("20s", MINUTE)])
def test_a_guessed_wait_follows_stalled_after(told, stalled_after, seconds):
    firing = told(Talk().read("ledger.py", None).wait(2 * HOUR), stalled_after=stalled_after)[0]
    assert parse_time(firing["ts"]) - parse_time(firing["since"]) == seconds


@pytest.mark.parametrize("pause", [20, 10 * MINUTE])
def test_a_block_is_one_incident_until_the_model_answers(told, pause):
    talk = Talk().begin()
    for _ in range(12):
        talk.add("api_error", **LIMIT).wait(pause).user("Go on.")
    assert story(told(talk.say())) == [("firing", "limit"), ("resolved", "limit")]


def test_a_slow_answer_to_a_prompt_retry_is_no_block(told):
    assert told(Talk().add("api_error", **LIMIT).wait(20).user("Go on.").wait(3 * MINUTE).say().wait(HOUR)) == []


def test_every_write_refused_is_a_block_until_one_succeeds(told):
    talk = Talk().each(["a.py", "b.py", "c.py"], refuse).say("I could not write.").wait(5 * MINUTE).edit("a.py").say()
    assert story(told(talk)) == [("firing", "permissions"), ("resolved", "permissions")]


def test_some_writes_refused_are_no_block(told):
    assert told(Talk().begin().each(["a.py", "b.py", "c.py"], refuse).say().wait(5 * MINUTE)) == []


@pytest.mark.parametrize(("finds_a_way", "alerts"), [(False, [("firing", "permissions")]), (True, [])])
def test_the_file_system_blocks_too_unless_a_command_gets_to_write(told, finds_a_way, alerts):
    talk = Talk().each(["a.py", "b.py"], lambda talk, path: refuse(talk, path, "EACCES: permission denied, open {}"))
    if finds_a_way:
        talk.sh("echo x | sudo tee -a a.py", "x")
    assert story(told(talk.say().wait(5 * MINUTE))) == alerts


def test_the_brake_is_no_block(told):
    talk = Talk().each(["a.py", "b.py", "c.py"], lambda talk, path: refuse(talk, path, "[Guardian] Not {}."))
    assert told(talk.say().wait(5 * MINUTE)) == []


def test_a_wait_shows_the_whole_call_and_the_rule_that_it_would_break(told):
    command = f'git commit -m "{"Round each line. " * 30}" && git push --force'
    talk = Talk("Fix the rounding. Never run git push.").sh(command, None).add("approval").wait(3 * MINUTE)
    (alert,) = told(talk)
    assert (alert["ask"]["command"], alert["ask"]["whole"]) == (command, True)
    assert "git push" in alert["ask"]["breaks"]
    assert alert["signal"].endswith("git push --force")
