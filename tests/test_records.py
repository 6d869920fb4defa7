"""The daemon's records of turns give what a cold read gives."""

import os
import random
import time

import pytest

from guardian.engine.chronicler import Chronicler
from guardian.text.times import DAY, HOUR, MINUTE
from tests.support import SAMPLES, Watch, configure, stored_bytes, unpack
from tests.talk import Talk


@pytest.fixture
def taken(monkeypatch):
    """The paths of which any entry has been read since it was last cleared."""
    paths, take = set(), Chronicler.take
    monkeypatch.setattr(Chronicler, "take", lambda self, entry: paths.add(self.session.path) or take(self, entry))
    return paths


@pytest.fixture
def told(guardian, home, monkeypatch, taken):
    """What a command says from the daemon's records, and what it read for that. A cold read must say the same."""
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now)

    def run(*words):
        taken.clear()
        warm, read = guardian(*words).out, {os.path.basename(path) for path in taken}
        with monkeypatch.context() as patch:
            patch.setenv("XDG_STATE_HOME", str(home / "cold"))
            assert guardian(*words).out == warm
        return warm, read

    return run


def night(hours_ago=9):
    talk = Talk("Cache the zebra rates.", time.time() - hours_ago * HOUR).usage(9000).edit("zebra.py").fail(6)
    talk.recover().sh("git commit --no-verify -am zebra", "[main 1a2b3c4] Cache zebras").say("The zebra is cached.")
    talk.wait(2 * HOUR).user("Add a CSV export of the giraffes.").usage(12_000).edit("giraffe.py")
    talk.add("api_error", status=429, text="You have hit your limit").wait(HOUR)
    return talk.user("continue").recover().say("The giraffes are exported.")


@pytest.mark.parametrize("sample", sorted(path.name for path in SAMPLES.iterdir() if path.is_dir()))
def test_every_sample_reads_the_same_from_records(guardian, home, told, sample):
    unpack(sample, home)
    sources = [{"name": "runs", "path": str(path)} for path in sorted(home.glob("[!.]*"))[:1]]
    watch = Watch(home, sources=sources, retention={"max_age": "3000d"})
    out, read = told("report", "--since", "3000d")
    assert "no session" not in out
    assert not (read and sample.startswith(("claude-code_retry", "codex_retry", "pi_", "qwen")))
    for (path,) in watch.store.sql("SELECT DISTINCT path FROM sessions WHERE last_at"):
        assert told("handoff", path)[0].startswith("# Hand-off")


@pytest.mark.parametrize("excerpts", [True, False])
def test_backlog_has_its_trouble_and_is_not_read_again(home, told, excerpts):
    night().save(home / "runs" / "s.jsonl")
    Watch(home, privacy={"excerpts": excerpts})
    out, read = told("report")
    assert ("earlier: looping" in out, "hit a usage limit (1h" in out, "git hooks" in out) == (True, True, True)
    assert (read, "zebra" in out, b"zebra" in stored_bytes(home)) == (set(), excerpts, excerpts)
    assert "looping" not in told("report", "--since", "8h")[0]


ACTS = [
    lambda talk, n: talk.fail(6),
    lambda talk, n: talk.recover(),
    lambda talk, n: talk.edit(f"ledger_{n % 4}.py").edit("rates.py"),
    lambda talk, n: talk.add("usage", context_tokens=20_000 * (n % 10), dollars=n / 10),
    lambda talk, n: talk.say().user(f"The totals of ledger part {n} look wrong in yen."),
    lambda talk, n: talk.say().user(f"Round the totals of invoice part {n}."),
    lambda talk, n: (
        talk.say().user("commit the ledger and invoice parts").sh("git commit -a", f"[main 1a2b3c4] No. {n}")
    ),
    lambda talk, n: talk.user("Never run git push.").sh("git push"),
    lambda talk, n: talk.wait(-0.9).sh("make ledger", takes=45 * MINUTE),
    lambda talk, n: talk.add("api_error", status=429, text="You have hit your limit").wait(5 * MINUTE),
    lambda talk, n: talk.add("turn_end", interrupted=True),
]


@pytest.mark.parametrize("seed", range(6))
def test_records_are_the_same_wherever_the_daemon_paused(home, told, seed):
    rng, talk, path = random.Random(seed), Talk(at=time.time() - 20 * HOUR), home / "runs" / "s.jsonl"
    for number in range(20):
        rng.choice(ACTS)(talk, number)
    watch = Watch(home)
    for line in talk.say().lines:
        with open(path, "a") as file:
            file.write(line)
        if rng.random() < 0.2:
            watch.step()
    told("report")
    watch.step()
    assert told("report")[1] == told("handoff", path)[1] == set()


def test_a_session_that_needs_its_relatives_is_read_anew(home, told):
    start = time.time() - 5 * HOUR
    helper = Talk(at=start + 5, parent="main").each(range(12), lambda t, n: t.edit(f"p{n}.py").wait(5 * MINUTE))
    helper.fail(1).say().save(home / "runs" / "helper.jsonl")
    main = Talk(at=start).call("Agent", {"prompt": "Build it."}, takes=61 * MINUTE).say()
    main.save(home / "runs" / "main.jsonl")
    night().save(home / "runs" / "other.jsonl")
    Watch(home)
    out, read = told("report")
    assert (read, "gone silent" in out, "tests FAILED" in out) == ({"main.jsonl", "helper.jsonl"}, False, True)


def test_records_made_under_other_thresholds_are_not_used(home, told):
    talk, path = night(), home / "runs" / "s.jsonl"
    talk.save(path)
    Watch(home).store.close()
    patient = {"states": {"erosion": {"urgent_attempts": 50}}}
    configure(home, **patient)
    assert "looping" not in told("report")[0]
    talk.user("Thanks.").say().save(path)
    Watch(home, **patient)
    assert "looping" not in told("report")[0]


def test_old_records_go_and_a_longer_period_reads_the_transcript(home, told):
    night(hours_ago=24 * 20).wait(19.5 * DAY).user("Rename the ledger.").edit("ledger.py").say().save(
        home / "runs" / "s.jsonl"
    )
    watch = Watch(home, retention={"max_age": "30d"})
    watch.monitor.keep_limits(watch.now + 15 * DAY)
    assert watch.store.sql("SELECT count(*) FROM turns") == [(1,)]
    assert "zebra rates" in told("report", "--since", "25d")[0]


def test_records_outlive_their_transcript_until_excerpts_are_switched_off(guardian, home):
    path = night().save(home / "runs" / "s.jsonl")
    watch = Watch(home)
    path.unlink()
    watch.step()
    out = guardian("report").out
    assert "Cache the zebra rates · passed: tests (12 passed); 1 file changed, 1 commit" in out
    watch.store.close()
    bodies = Watch(home, privacy={"excerpts": False}).store.sql("SELECT body FROM turns")
    assert [b"zebra" in body or b"giraffe" in body for (body,) in bodies] == [False] * 3


def test_a_record_is_redacted_and_bounded_however_long_its_turn(home):
    key = "ghp_" + "a1B2" * 9
    talk = Talk(f"Deploy the shop with {key}. " + "Be careful. " * 2000, time.time() - 3 * HOUR)
    talk.each(range(700), lambda t, n: t.edit(f"src/part_{n}.py")).say(f"I used {key}. " * 500)
    talk.save(home / "runs" / "s.jsonl")
    ((body,),) = Watch(home).store.sql("SELECT body FROM turns")
    assert (key.encode() in body, len(body) < 20_000) == (False, True)
