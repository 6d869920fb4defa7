import os
import subprocess
import time

import pytest

from guardian.cli import COMMANDS
from guardian.text.times import HOUR
from tests.support import SCRIPTS, Watch, configure, until
from tests.talk import GOAL, Talk

HOSTILE = "error: [bold red]list[int] [/tmp/x] \x1b]0;title\x07\x1b[2J :smile: \u202e"


@pytest.fixture
def sessions(home):
    configure(home)
    Talk(cwd="/srv/calm").begin().say().save(home / "runs" / "calm.jsonl")
    Talk(cwd="/srv/[red]\x1b[31mstuck").usage(50_000).fail(5, HOSTILE).save(home / "runs" / "stuck.jsonl")
    Talk(at=time.time() - 5 * HOUR, cwd="/srv/night").wait(HOUR).say().save(home / "runs" / "night.jsonl")


@pytest.mark.parametrize("width", [45, 80, 160])
def test_status_puts_the_worst_first_and_fits_the_terminal(guardian, sessions, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    out = guardian("status").out
    assert out.startswith("The daemon is stopped")
    assert out.index("Needs you") < out.index("\n! ") < out.index("calm") < out.index("Scores") < out.index("Load")
    assert "night" not in out
    assert max(map(len, out.splitlines())) <= width


def test_status_gives_the_same_sessions_with_and_without_the_daemon(guardian, sessions, daemon):
    def seen():
        return [(row["session"], row["states"], row["observed"]) for row in guardian("status", "--format", "json").rows]

    stopped = seen()
    daemon.start()
    until(lambda: seen() == stopped)
    assert "next check (routine) in 9m" in until(lambda: "next check" in (out := guardian("status").out) and out)


@pytest.mark.parametrize(
    "words", ["status", "check", "replay runs", "explain stuck", "report", "tail", "handoff stuck"]
)
def test_transcript_text_is_neither_markup_nor_escape(guardian, sessions, home, monkeypatch, words):
    monkeypatch.setenv("COLUMNS", "200")
    Watch(home)
    out = guardian(*words.split()).out
    assert "[bold red]list[int] [/tmp/x] :smile:" in out
    assert not {"\x1b", "\x07", "\u202e"} & set(out)


def test_colour_follows_the_terminal_and_no_color(guardian, sessions, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "31m" in guardian("status").out
    monkeypatch.setenv("NO_COLOR", "1")
    assert "31m" not in guardian("status").out


@pytest.mark.parametrize("words", ["status", "status --watch", "check --format json", "replay runs", "config show"])
def test_a_closed_pipe_is_no_error(sessions, words):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([SCRIPTS / "guardian", *words.split()], stdout=writer, stderr=subprocess.PIPE, timeout=30)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_explain_gives_terms_evidence_trend_and_urgency(guardian, sessions):
    out = guardian("explain", "stu").out
    for part in ("+100 attempts without progress", "line 12: pytest", "Trend: ▁", "Urgent: looping"):
        assert part in out
    assert "erosion worse 100, urgent" in out


def test_a_session_must_be_named_without_doubt(guardian, sessions, home):
    Talk().save(home / "runs" / "stutter.jsonl")
    assert "fits 2 sessions" in guardian("explain", "stu").err
    assert guardian("explain", "nobody").status == 2


def test_the_report_tells_how_incidents_ended_and_what_they_cost(guardian, sessions, home):
    for name in "ab":
        talk = Talk().add("skill", name="release", text="Run `releasectl publish`.")
        talk.sh("releasectl publish", "releasectl: command not found", 127).say().save(home / "runs" / f"{name}.jsonl")
    out = guardian("report", "--since", "12h").out
    for part in ("5 sessions, 4 incidents (2 urgent)", "1h to waits", "release (2)"):
        assert part in out
    assert "night" not in guardian("report", "--since", "2h").out


def test_replay_ends_with_a_summary_and_changes_nothing(guardian, sessions, home):
    assert "Replayed 3 sessions, 2 incidents (2 urgent)" in guardian("replay", "runs").out
    assert not (home / ".local").exists()


def test_a_handoff_holds_what_a_fresh_session_needs_and_no_credential(guardian, home):
    talk = Talk(f"{GOAL} Never run git push. I prefer tabs. My API key is abc123xyz.").begin()
    todos = [{"content": "Round the taxes", "status": "pending"}, {"content": "Read it", "status": "completed"}]
    out = guardian("handoff", talk.call("TodoWrite", {"todos": todos}).fail(2).save(home / "s.jsonl")).out
    sections = dict(section.split("\n\n", 1) for section in out.split("\n## ")[1:])
    assert GOAL in sections["Current task"]
    assert {
        name: sections[name].strip() for name in ("Standing rules", "Unsaved facts", "Open to-dos", "Files changed")
    } == {
        "Standing rules": "- `Never run git push.`",
        "Unsaved facts": "- `I prefer tabs.`",
        "Open to-dos": "- `Round the taxes`",
        "Files changed": "- `ledger.py`",
    }
    assert sections["Tried and failed"].count("gave `ImportError") == 1
    assert "abc123xyz" not in out


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_with_an_example(guardian, command):
    assert f"example:\n  guardian {command}" in guardian(command, "--help").out


def test_a_hung_session_is_never_called_healthy(guardian, home):
    outcome = guardian("check", Talk(at=time.time() - HOUR).save(home / "s.jsonl"), "--quiet", "--fail-on", "high")
    assert (outcome.status, "STALLED" in outcome.out, "healthy" in outcome.out) == (1, True, False)


def test_a_high_state_is_never_called_healthy(guardian):
    assert "worst state erosion, high; load index 17\n" in guardian("check", "--failures", "5").out
    assert "load index 4 (healthy)" in guardian("check", "--failures", "1").out
