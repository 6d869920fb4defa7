"""The worker on real files and a real store, with the clock in the test's hands."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guardian.engine.fold import fold
from guardian.follow.discovery import Transcript
from guardian.model.settings import Source
from guardian.session.assessment import assess
from guardian.store.cases import Cases
from guardian.store.logs import Log
from guardian.text.times import DAY, HOUR, MINUTE, parse_time
from tests.support import Watch, bare_context, logged, stored_bytes, story_of, unpack
from tests.talk import Talk

LOOP = [("erosion", "firing"), ("erosion", "worse")]


@pytest.fixture
def path(home):
    return home / "runs" / "s.jsonl"


def test_an_incident_is_told_once_from_start_to_end(home, path):
    watch, talk = Watch(home), Talk()
    for _ in range(12):
        talk.fail(1).save(path)
        watch.step()
        watch.restart()
    talk.recover().save(path)
    assert watch.step() == [*LOOP, ("erosion", "resolved")]
    assert len({alert["incident"] for alert in logged(home)}) == 1
    assert len({alert["id"] for alert in logged(home)}) == 3


def test_a_burst_gives_the_alerts_of_a_replay(home, path, guardian):
    watch = Watch(home)
    Talk().fail().recover().usage(150_000).say().save(path)
    assert watch.step() == story_of(guardian("replay", path, "--format", "json").rows) != []


def test_history_raises_only_its_end(home, path):
    Talk().fail().recover().usage(150_000).say().save(path)
    assert Watch(home).step() == [("fatigue", "firing")]


def test_old_sessions_raise_nothing_and_old_files_are_not_read(home, path):
    Talk(at=time.time() - 3 * HOUR).fail().save(path)
    talk = Talk(at=time.time() - 9 * DAY).fail().recover().say()
    os.utime(old := talk.save(path.with_stem("old")), (talk.at, talk.at))
    watch = Watch(home)
    assert (watch.step(), [report["session"] for report in logged(home, "checks")]) == ([], ["s"])
    talk.wait(9 * DAY - 60).user("Hello again").say().save(old)
    assert (watch.step(), logged(home, "checks")[-1]["observed"]["tool_calls"]) == ([], 6)


def test_a_score_that_wavers_at_the_threshold_is_one_incident(home, path):
    watch = Watch(home)
    Talk().each([122, 116, 124, 100, 126, 88], lambda talk, size: talk.usage(size * 1000)).say().save(path)
    assert watch.step() == [("fatigue", "firing"), ("fatigue", "resolved")]


def test_a_stall_needs_no_file_event_and_gets_one_reminder_before_it_expires(home, path):
    watch = Watch(home)
    Talk(at=watch.now).save(path)
    assert watch.step(9 * MINUTE) == []
    assert watch.monitor.next_due(watch.now) == pytest.approx(watch.now + MINUTE + 1)
    told = [len(watch.step(2 * MINUTE)), *(len(watch.step(HOUR)) for _ in range(30))]
    assert [told.index(count) for count in (1, 2, 3)] == [0, 4, 24]
    assert [alert["expired"] for alert in logged(home)] == [False, False, True]


def test_reminders_of_a_lasting_loop_back_off(home, path, guardian):
    talk = Talk(at=1.8e9).each(range(30 * 60), lambda t, n: t.fail(1).wait(58))
    alerts = guardian("replay", talk.save(path), "--format", "json").rows
    hours = [round((parse_time(alert["ts"]) - 1.8e9) / HOUR) for alert in alerts if alert["event"] == "reminder"]
    assert hours == [5, 13, 29]  # counted from the `worse` at its fiftieth attempt


def test_a_suspend_is_no_stall(home, path):
    watch = Watch(home)
    Talk(at=watch.now).save(path)
    watch.step()
    watch.now += 8 * HOUR
    assert watch.restart(awake_at=watch.now) == []
    assert watch.step(11 * MINUTE) == [("stalled", "firing")]


def test_a_busy_subagent_keeps_its_parent_alive(home, path, guardian):
    watch = Watch(home, now=time.time() - 61 * MINUTE)
    Talk(at=watch.now).call("agent", "Survey the ledger", None).save(path)
    subagent = Talk(at=watch.now, parent="s")
    for n in range(12):
        subagent.wait(5 * MINUTE - 2).read(f"ledger{n}.py").save(path.with_stem("sub"))
        assert watch.step(5 * MINUTE) == []
    assert guardian("replay", path.parent, "--until", "now", "--format", "json").rows == []
    assert {row["activity"] for row in guardian("check", "--format", "json").rows} == {"working"}


def test_escape_in_the_parent_ends_its_subagents_too(home, path):
    watch = Watch(home)
    Talk(at=watch.now, parent="s").sh("make", None).save(path.with_stem("sub"))
    Talk(at=watch.now).call("agent", "Build", None).wait(5).add("turn_end", interrupted=True).save(path)
    watch.step(10)
    assert watch.step(40 * MINUTE) == []


def test_a_deleted_transcript_ends_its_incident(home, path):
    watch = Watch(home)
    Talk().fail().save(path)
    watch.step()
    path.unlink()
    assert watch.step() == [*LOOP, ("erosion", "resolved")]


def test_a_rewritten_document_repeats_no_alert_and_a_half_written_one_changes_nothing(home, path):
    watch, talk, document = Watch(home), Talk(), path.with_suffix(".json")
    for _ in range(7):
        text = json.dumps([json.loads(line) for line in talk.fail(1).lines], indent=1)
        for content in (text[:-40], text):
            document.write_text(content)
            story = watch.step(5)
    assert story == LOOP


def test_a_source_that_is_not_understood_is_blind_until_it_is(home, path):
    watch = Watch(home)
    path.write_text('{"novelty": 1}\n' * 25)
    assert watch.step() == [("blind", "firing")]
    Talk().say().save(path)
    assert watch.step() == [("blind", "firing"), ("blind", "resolved")]


def test_a_source_that_never_wrote_is_missed(home, path):
    watch = Watch(home, sources=[{"name": "nightly", "path": "~/runs", "expect_activity": "26h"}])
    assert watch.step(25 * HOUR) == watch.restart() == []
    assert watch.step(2 * HOUR) == watch.restart() == [("stalled", "firing")]
    os.utime(Talk(at=watch.now).say().save(path), (watch.now, watch.now))
    assert watch.step() == [("stalled", "firing"), ("stalled", "resolved")]


@pytest.mark.parametrize(
    "settings",
    [{"states": {"erosion": {"enabled": False}}}, {"sources": [{"name": "runs", "path": "~/runs", "enabled": False}]}],
)
def test_what_is_switched_off_raises_nothing(home, path, settings):
    watch = Watch(home, **settings)
    Talk().fail().save(path)
    assert watch.step() == []


def test_a_check_reports_its_own_sources_and_states(home, path):
    sources = [{"name": "runs", "path": "~/runs"}, {"name": "other", "path": "~/other"}]
    check = {"name": "loops", "schedule": "@hourly", "sources": ["runs"], "states": ["erosion"]}
    for folder in ("runs", "other"):
        Talk().usage(100_000).fail(1).save(home / folder / "s.jsonl")
    watch = Watch(home, sources=sources, checks=[check])
    watch.monitor.request(watch.settings.checks[0], watch.now)
    watch.step()
    (report,) = [report for report in logged(home, "checks") if report["check"] == "loops"]
    assert (report["source"], report["states"]["erosion"]["score"], report["states"]["fatigue"]["score"]) == (
        "runs",
        22,
        0,
    )


def test_without_watching_only_the_checks_sources_are_read(home, path):
    Talk().fail().save(path)
    check = {"name": "codex", "schedule": "@hourly", "sources": ["codex"]}
    assert Watch(home, watch={"enabled": False}, checks=[check]).step() == []


def test_odd_files_stop_nothing(home, path, tmp_path):
    watch, runs = Watch(home), path.parent
    os.mkfifo(runs / "pipe.jsonl")
    for name, target in {
        "loop": runs,
        "again": runs,
        "self.jsonl": runs / "self.jsonl",
        "out": tmp_path / "out",
    }.items():
        (runs / name).symlink_to(target)
    (runs / "broken.db").write_bytes(b"SQLite format 3\0" + b"x" * 200)
    (runs / os.fsdecode(b"caf\xe9.jsonl")).write_text("{}\n")
    Talk().fail().save(tmp_path / "out" / "s.jsonl")
    watch.monitor.listing.notice(str(runs / "pipe.jsonl"), watch.now)
    assert watch.step() == LOOP
    assert len(watch.monitor.listing.faults()) == 2
    assert watch.step(2 * MINUTE) == [*LOOP, ("blind", "firing")]


def test_a_locked_database_is_read_once_it_is_free(home):
    unpack("hermes_retry-loop", home)
    with closing(sqlite3.connect(home / ".hermes" / "state.db", isolation_level=None)) as writer:
        writer.executescript("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE")
        watch = Watch(home, now=1_798_190_000)
        assert [fault.why for fault in watch.monitor.listing.faults()] == ["SQLITE_BUSY"]
    assert watch.step(5) == [("erosion", "firing")]


def test_a_backlog_does_not_hold_up_a_live_session(home, path, monkeypatch):
    watch, ticks = Watch(home), count()
    monkeypatch.setattr(time, "monotonic", lambda: next(ticks) * 0.015)  # so a slice is a few batches on any machine
    huge = Talk(at=watch.now - DAY).each(range(120), lambda talk, n: talk.add("system", text="x" * 100_000))
    huge.save(path.with_stem("huge"))
    watch.monitor.listing.scan(watch.now)
    watch.monitor.step(watch.now)
    watch.monitor.listing.notice(str(Talk().fail().save(path)), watch.now)
    assert watch.monitor.step(watch.now), "the backlog is still being read"
    assert story_of(logged(home)) == LOOP


def test_a_checkpoint_does_not_grow_with_its_session(home, path):
    watch, talk, sizes = Watch(home), Talk(at=time.time() - 5 * DAY), []
    for _ in range(3):
        for n in range(len(talk.lines), len(talk.lines) + 500):
            word = "".join(chr(97 + int(digit)) for digit in f"{n * 7919:06}"[::-1])
            talk.user(f"I prefer {word} things. Never run {word} now.").edit(f"{word}.py").sh(word, f"error {word}", 1)
        talk.save(path)
        watch.step()
        sizes.append(watch.store.sql("SELECT length(checkpoint) FROM sessions")[0][0])
    assert max(sizes) < 60_000
    assert sizes[2] - sizes[1] < 500 * 8, "less than one number for each turn"


def test_secrets_reach_neither_logs_nor_store_and_both_are_private(home, path):
    watch, key = Watch(home), "ghp_" + "a1B2c3D4" * 5
    talk = Talk(f"Deploy with the token {key}. My password is hunter22.")
    talk.each(range(5), lambda t, n: t.sh(f"curl -H 'Authorization: Bearer {key}' -{n}", f"error: bad {key}", 1))
    talk.say(f"Shall I retry with {key}?").save(path)
    assert watch.step() == LOOP
    assert key.encode() not in stored_bytes(home)
    assert b"hunter22" not in stored_bytes(home)
    assert all(file.stat().st_mode & 0o077 == 0 for file in (home / ".local/state").rglob("*"))


def test_without_excerpts_no_transcript_text_is_kept(home, path):
    watch, talk = Watch(home, privacy={"excerpts": False}), Talk("Never run git push. Mind the zebra.")
    for _ in range(5):
        talk.sh("./zebra", "error: zebra", 1).save(path)
        watch.restart()
    talk.sh("git push zebra").save(path)
    assert [alert["state"] for alert in watch.step() and logged(home) if alert["urgent"]] == ["erosion", "debt"]
    assert b"zebra" not in stored_bytes(home)


def test_retention_bounds_the_logs_by_size_and_loses_no_line_in_between(home, path):
    watch, talk = Watch(home, retention={"max_size": "40kB"}), Talk()
    for n in range(80):
        talk.usage(1000 + n).save(path)
        watch.step()
        assert sum(file.stat().st_size for file in home.glob(".local/state/guardian/checks.jsonl*")) <= 40_000
    sizes = [report["observed"]["context_tokens"] for report in logged(home, "checks")]
    assert sizes == list(range(1080 - len(sizes), 1080))
    assert len(sizes) > 8


def test_retention_by_age_covers_logs_and_store(home, path):
    watch = Watch(home, retention={"max_age": "3d"})
    for name in ("first", "second"):
        os.utime(Talk(at=watch.now).fail().recover().say().save(path.with_stem(name)), (watch.now, watch.now))
        watch.step(60)
        watch.step(2 * DAY)
    watch.monitor.keep_limits(watch.now)
    assert {row["session"] for name in ("alerts", "checks") for row in logged(home, name)} == {"second"}
    assert watch.store.sql("SELECT id FROM sessions") == [("second",)]


def test_a_store_over_its_size_forgets_the_oldest_sessions_first(home, path):
    watch = Watch(home, retention={"max_size": "300kB"})
    for n in range(120):
        talk = Talk(at=watch.now - (n + 1) * 10 * MINUTE).begin().fail(2).say()
        os.utime(talk.save(path.with_stem(str(n))), (talk.at, talk.at))
    watch.step()
    watch.monitor.keep_limits(watch.now)
    kept = sorted(int(session) for (session,) in watch.store.sql("SELECT id FROM sessions"))
    assert (kept, 5 < len(kept) < 120) == (list(range(len(kept))), True)
    assert watch.store.path.stat().st_size <= 300_000


def test_switching_excerpts_off_clears_the_store_and_what_waits_to_be_sent(home, path):
    alerts = {"channels": [{"type": "command", "command": ["false"]}]}
    watch = Watch(home, alerts=alerts)
    Talk().fail(5, "error: zebra").save(path)
    watch.step()
    watch.store.close()
    watch = Watch(home, alerts=alerts, privacy={"excerpts": False})
    watch.monitor.keep_limits(watch.now)
    assert watch.step() == LOOP
    assert b"zebra" not in b"".join(file.read_bytes() for file in watch.store.path.parent.glob("store.*"))


def test_a_crash_between_append_and_unstaging_neither_repeats_nor_loses_a_line(home, path):
    watch = Watch(home)
    Talk().fail().save(path)
    watch.step()
    log = Log(home / ".local/state/guardian", "alerts")
    lines = log.path.read_bytes().splitlines()
    for line in lines:
        body, _, seq = line.rpartition(b',"seq":')
        watch.store.sql("INSERT INTO staged VALUES (?, 'alerts', ?)", int(seq[:-1]), body + b"}")
    log.path.write_bytes(lines[0] + b"\n" + lines[1][:50])
    watch.restart()
    assert log.path.read_bytes().splitlines() == lines


def test_a_log_that_is_read_while_it_grows_gives_only_whole_lines(home):
    log, line = Log(home, "alerts"), b'{"signal": "%s"}\n' % (b"x" * 1500)
    read = set()
    in_pieces = "import os, sys\nfor byte in sys.argv[1].encode() * 200: os.write(1, bytes([byte]))"
    with open(log.path, "wb") as file, subprocess.Popen([sys.executable, "-c", in_pieces, line], stdout=file) as writer:
        while writer.poll() is None:
            read.update(log.tail(2, follow=False))
    assert read | set(log.tail(2, follow=False)) == {line}


STEPS = st.lists(
    st.one_of(
        st.tuples(st.just("append"), st.integers(1, 900)),
        st.tuples(st.sampled_from(["truncate", "rotate", "replace", "delete", "restart", "look", "look"]), st.just(0)),
    ),
    max_size=25,
)


@given(STEPS)
def test_whatever_happens_to_a_file_the_report_is_that_of_its_whole_lines(home, steps):
    """The model is a fresh reading of the file, without its unfinished last line."""
    shutil.rmtree(home / ".local", ignore_errors=True)
    shutil.rmtree(home / "runs", ignore_errors=True)
    watch, path, generation = Watch(home), home / "runs" / "s.jsonl", 0

    def script():
        talk = Talk(at=watch.now - 200 + generation).each(range(9), lambda t, n: t.fail(n % 6).recover().usage(n + 1))
        return "".join(talk.lines).encode()

    for action, size in [*steps, ("append", 400), ("look", 0)]:
        if action == "append":
            with open(path, "ab") as file:
                file.write(script()[file.tell() : file.tell() + size])
        elif action in ("restart", "look"):
            watch.monitor.listing.notice(str(path), watch.now)
            watch.restart() if action == "restart" else watch.step()
        elif path.exists():
            generation, length = generation + 1, path.stat().st_size
            if action in ("rotate", "delete"):
                path.rename(path.with_suffix(".old")) if action == "rotate" else path.unlink()
            else:
                path.write_bytes(script()[: length * (action == "replace")])

    whole = home / "whole" / "s.jsonl"
    whole.parent.mkdir(exist_ok=True)
    whole.write_bytes(path.read_bytes().rpartition(b"\n")[0] + b"\n")
    (session,) = fold(Transcript(str(whole), Source("")), bare_context())
    expected = assess(session, Source(""), bare_context(watch.settings), watch.now).report()
    (stored,) = Cases(watch.store, True).live_reports(0)
    assert (stored.observed, stored.states) == (expected.observed, expected.states)
    ids = [alert["id"] for alert in logged(home)]
    assert len(ids) == len(set(ids))
    watch.store.close()
