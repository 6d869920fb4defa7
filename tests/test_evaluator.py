"""The daemon and the commands judge alike, whatever they keep their context in."""

import math
import os
import random
import time
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from guardian.engine import fold, intake
from guardian.engine.family import Family
from guardian.follow import files
from guardian.states.erosion import ErosionTracker
from guardian.states.relatives import Profile, descendants
from guardian.store.database import Store
from guardian.store.profiles import Profiles
from guardian.text.times import HOUR, MINUTE, parse_time, stamp
from tests.support import Watch, configure, logged, story_of
from tests.talk import GOAL, Talk


@pytest.fixture(params=["in memory", "stored"])
def relatives(request, tmp_path):
    with Store(tmp_path) as store:
        yield Family() if request.param == "in memory" else Profiles(store)


def test_relatives_are_known_by_id_parent_and_errand_as_they_last_stood(relatives):
    root, child = Profile("root", errand=7, last_at=10), Profile("child", "root", last_at=11)
    grandchild, rerun = Profile("grandchild", "child", last_at=12), Profile("again", errand=7, last_at=13)
    later = replace(child, last_at=20, interrupted_at=19, tokens_used=500)
    for profile in (root, child, grandchild, rerun, later):
        relatives.note(profile)
    assert [relatives.interrupted_at(session, 30) for session in ("child", "root", "stranger")] == [19, 0, 0]
    assert (relatives.children("root", 30), relatives.children("again", 30)) == ([later], [])
    assert relatives.on_errand(7, 30) == [rerun, root]
    assert [relatives.any_on_errand(7, *span) for span in ((9, 12), (11, 12))] == [True, False]
    assert descendants(relatives, "root", 30) == [later, grandchild]


def test_sessions_that_name_each_other_as_parent_are_each_met_once(relatives):
    relatives.note(Profile("one", "other", last_at=1))
    relatives.note(Profile("other", "one", last_at=1))
    assert [profile.id for profile in descendants(relatives, "one", 2)] == ["other"]


def test_a_subagent_abandoned_by_escape_is_not_stalled_after_the_next_prompt(home, guardian):
    start = time.time() - 50 * MINUTE
    helper = Talk(at=start + 5, parent="main").sh("make", None)
    os.utime(helper.save(home / "runs" / "helper.jsonl"), (helper.at, helper.at))
    main = Talk(at=start).call("Agent", {"prompt": "Build it."}, None).wait(30).add("turn_end", interrupted=True)
    main.user("Never mind; what is the rate?").say("19%.").save(home / "runs" / "main.jsonl")
    assert Watch(home).step() == []
    assert {report["activity"] for report in guardian("check", "--format", "json").rows} == {"idle"}
    assert guardian("replay", home / "runs", "--until", "now", "--format", "json").rows == []


@pytest.mark.parametrize("longer", ["main", "helper"])
def test_no_session_is_called_silent_while_its_relative_is_still_being_read(home, monkeypatch, longer):
    start = time.time() - 50 * MINUTE
    main, helper = Talk(at=start).call("Agent", {"prompt": "Build it."}, None), Talk(at=start + 5, parent="main")
    if longer == "main":
        helper.sh("make", None)
        main.each(range(5), lambda talk, n: talk.read(f"{n}.py", "x" * 2000)).wait(30).add("turn_end", interrupted=True)
    else:
        helper.each(range(12), lambda talk, n: talk.read(f"{n}.py", "x" * 1000).wait(4 * MINUTE))
    for name, talk in {"main": main, "helper": helper}.items():
        os.utime(talk.save(home / "runs" / f"{name}.jsonl"), (talk.at, talk.at))
    monkeypatch.setattr(files, "BATCH_BYTES", 2000)
    monkeypatch.setattr(intake, "time", SimpleNamespace(monotonic=lambda: math.inf))  # each batch is a slice
    assert Watch(home).step(2) == []


ACTS = [
    lambda talk, n: talk.fail(6),
    lambda talk, n: talk.recover(),
    lambda talk, n: talk.edit(f"ledger_{n}.py"),
    lambda talk, n: talk.usage(random.Random(n).randrange(200_000)),
    lambda talk, n: talk.compact(),
    lambda talk, n: talk.say(),
    lambda talk, n: talk.user(f"Now round the totals of ledger part {n}."),
    lambda talk, n: talk.user("Never run git push."),
    lambda talk, n: talk.sh("git push"),
    lambda talk, n: talk.sh("make ledger", takes=45 * MINUTE),
    lambda talk, n: talk.wait(15 * MINUTE),
    lambda talk, n: talk.add("api_error", status=429, text="You have hit your limit").wait(5 * MINUTE),
    lambda talk, n: talk.add("turn_end", interrupted=True),
]


@pytest.mark.parametrize("seed", range(8))
def test_the_daemon_and_replay_raise_the_same_alerts(home, guardian, seed):
    rng, start = random.Random(seed), 1_900_000_000
    talks = {"main": Talk(at=start), "helper": Talk(at=start + 20.5, parent="main")}
    for talk in talks.values():
        for n in range(10):
            rng.choice(ACTS)(talk, n)
    lines = [(parse_time(line.split('"')[7]), name, line) for name, talk in talks.items() for line in talk.lines]
    end = max(lines)[0] + HOUR
    watch = Watch(home, now=start - 1, budget={"session_tokens": "300k"})

    def run_clock(until):
        while (due := watch.monitor.next_due(watch.now)) and due <= until:
            watch.step(due - watch.now)
        watch.now = until

    for at, name, line in sorted(lines):
        run_clock(at)
        with open(path := home / "runs" / f"{name}.jsonl", "a") as file:
            file.write(line)
        os.utime(path, (at, at))
        watch.step()
    run_clock(end)

    def told(alerts):
        return sorted((a["session"], a["ts"], a["state"], a["event"], a["urgent"]) for a in alerts)

    replayed = guardian("replay", home / "runs", "--until", stamp(end), "--format", "json").rows
    assert told(logged(home)) == told(replayed) != []


def test_a_command_resumes_from_the_daemons_checkpoint_and_says_what_a_cold_read_says(home, guardian, monkeypatch):
    path, talk = home / "runs" / "s.jsonl", Talk(f"{GOAL} Never run git push.").begin().fail(3)
    talk.save(path)
    watch = Watch(home)
    talk.fail(2).sh("git push").save(path)
    fed, feed = [], fold.feed
    monkeypatch.setattr(fold, "feed", lambda *given: fed.append(given[1].line) or feed(*given))
    monkeypatch.setattr(time, "time", lambda: watch.now)
    before = watch.store.sql("SELECT * FROM sessions")
    warm = guardian("check", "--format", "json").rows
    assert fed == list(range(len(talk.lines) - 5, len(talk.lines) + 1))
    assert watch.store.sql("SELECT * FROM sessions") == before
    configure(home, state_dir="elsewhere")
    assert warm == guardian("check", "--format", "json").rows


@pytest.mark.parametrize("spoil", ["transcript", "store"])
def test_a_checkpoint_that_no_longer_holds_is_not_used(home, guardian, spoil):
    path = Talk().fail(5).save(home / "runs" / "s.jsonl")
    Watch(home).store.close()
    path.unlink()
    Talk("Tidy the changelog.").sh("ls").say().save(path)
    if spoil == "store":
        (home / ".local/state/guardian/store.sqlite").write_bytes(b"rubbish" * 1000)
    (report,) = guardian("check", "--format", "json").rows
    assert (report["observed"]["tool_calls"], report["states"]["erosion"]["score"]) == (1, 0)


@pytest.mark.parametrize("excerpts", [True, False])
def test_privacy_changes_no_verdict_across_restarts(home, excerpts):
    watch, path = Watch(home, privacy={"excerpts": excerpts}), home / "runs" / "s.jsonl"
    talk = Talk(f"{GOAL} Never run git push.").add("skill", name="ship", text="Run `./ship.sh` to release.")
    for act in (
        lambda: talk.sh("./ship.sh", "bash: ./ship.sh: No such file or directory", 127),
        lambda: talk.sh("./ship.sh").say("Shall I run git push?"),
        lambda: talk.user("yes"),
        lambda: talk.sh("git push").say(),
    ):
        act().save(path)
        watch.restart()
    assert story_of(logged(home)) == [("staleness", "firing"), ("staleness", "resolved")]


@pytest.mark.tolerant
def test_a_fault_in_a_tracker_is_told_as_guardians_own_and_costs_no_other(home, guardian, monkeypatch):
    def fail(self, view):
        raise AttributeError("hunter2")

    monkeypatch.setattr(ErosionTracker, "findings", fail)
    Talk().usage(190_000).save(home / "runs" / "s.jsonl")
    Watch(home)
    alerts = {alert["state"]: alert for alert in logged(home)}
    assert (set(alerts), alerts["blind"]["urgent"]) == ({"fatigue", "blind"}, False)
    assert "own code failed" in alerts["blind"]["signal"]
    assert "hunter2" not in str(alerts)
    checked = guardian("check", "--format", "json")
    assert (checked.rows[0]["observed"]["skipped_records"], "own code failed" in checked.err) == (0, True)
    assert "AttributeError at test_evaluator.py" in guardian("doctor").out
