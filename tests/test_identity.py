"""Two transcripts with one file name are two sessions, and one transcript under two paths is one."""

import os
from functools import partial
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guardian.daemon.inbox import Inbox
from guardian.daemon.watcher import Watcher
from guardian.follow.namesakes import is_made_from, told_apart
from guardian.store import snoozes
from tests.support import Watch, logged, until
from tests.talk import Talk

UUID = "50e4f4db-075d-4362-af46-e850328128ac"
FOLDERS = ["".join(names) for depth in range(4) for names in product(["/a", "/b"], repeat=depth)]
NAMESAKES = [f"{folder}/x{suffix}" for folder in FOLDERS for suffix in (".log", ".json", "")]


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["/r/a/x.jsonl", "/r/a/y.jsonl"], []),
        (["/r/a/x.jsonl", "/r/b/x.log", "/r/b/y.log"], ["a/x", "b/x"]),
        (["/r/a/logs/x.log", "/r/b/logs/x.log", "/r/x.log"], ["a/logs/x", "b/logs/x", "r/x"]),
        (["/r/x.jsonl", "/r/x.log"], ["x.jsonl", "x.log"]),
        ([f"/a/{UUID}.jsonl", f"/b/{UUID}.jsonl"], []),
    ],
)
def test_only_namesakes_get_longer_ids(paths, names):
    assert sorted(told_apart(paths).values()) == names


@given(st.sets(st.sampled_from(NAMESAKES), min_size=2))
def test_namesakes_all_differ(paths):
    names = told_apart(paths)
    assert len(set(names.values())) == len(paths)
    assert all(is_made_from(name, path) for path, name in names.items())


def test_the_daemon_and_every_command_agree_on_ids(home, guardian):
    paths = [Talk().fail().save(home / "runs" / name) for name in ("a/events.jsonl", "b/events.jsonl", "b/own.jsonl")]
    Watch(home).store.close()
    ids = ["a/events", "b/events", "own"]
    assert sorted({alert["session"] for alert in logged(home)}) == ids
    assert sorted(row["session"] for row in guardian("check", "--format", "json").rows) == ids
    assert [guardian("check", path, "--format", "json").rows[0]["session"] for path in paths] == ids
    assert "a/events is snoozed" in guardian("snooze", paths[0], "--for", "1h").out


def test_an_incident_and_a_snooze_outlive_a_namesakes_coming_and_going(home):
    watch, talk, path = Watch(home), Talk().fail(), home / "runs" / "a" / "events.jsonl"
    talk.save(path)
    told = watch.step()
    snoozes.snooze(watch.store, "events", watch.now + 60)
    namesake = Talk("Say hello.").say().save(home / "runs" / "b" / "events.jsonl")
    assert watch.step() == told
    assert "a/events" in snoozes.in_force(watch.store, watch.now)
    namesake.unlink()
    assert watch.restart() == told
    talk.recover().save(path)
    assert watch.step() == [*told, ("erosion", "resolved")]
    assert {(alert["session"], alert["incident"]) for alert in logged(home)} == {
        ("events", logged(home)[0]["incident"])
    }


def test_a_subagent_finds_its_parent_among_namesakes(home, guardian):
    watch = Watch(home)
    for run in "ab":
        Talk().call("agent", "Build", None).save(home / "runs" / run / "main.jsonl")
        Talk(parent="main").sh("make").save(home / "runs" / run / f"helper-{run}.jsonl")
        watch.step()
    expected = {"a/main": None, "b/main": None, "helper-a": "a/main", "helper-b": "b/main"}
    assert dict(watch.store.sql("SELECT id, parent FROM profiles")) == expected
    watch.store.path.unlink()
    assert {row["session"]: row["parent"] for row in guardian("check", "--format", "json").rows} == expected


@pytest.mark.parametrize("pattern", ["~/runs", "~/runs/*/*.jsonl"])
def test_links_to_a_transcript_add_no_session(home, guardian, pattern):
    watch = Watch(home, sources=[{"name": "runs", "path": pattern}])
    path = Talk().fail().save(home / "runs" / "run-1" / "s.jsonl")
    (home / "runs" / "latest").symlink_to("run-1")
    (path.parent / "link.jsonl").symlink_to(path)
    os.link(path, path.parent / "twin.jsonl")
    for event in (path, home / "runs/latest/s.jsonl", path.parent / "link.jsonl", path.parent / "twin.jsonl"):
        watch.monitor.listing.notice(str(event), watch.now)
        watch.monitor.step(watch.now)
    assert watch.step() == watch.restart() == [("erosion", "firing"), ("erosion", "worse")]
    assert [row["path"] for row in guardian("check", home / "runs", "--format", "json").rows] == [str(path)]


def test_links_that_loop_hang_nothing_and_those_that_lead_out_are_heard(home, tmp_path):
    for name in ("real/a", "real/b", "outside"):
        (tmp_path / name).mkdir(parents=True)
    for link, target in {
        "real/a/up": "..",
        "real/b/up": "..",
        "real/out": "../outside",
        "outside/in": "../real",
    }.items():
        (tmp_path / link).symlink_to(target)
    (home / "runs").symlink_to(tmp_path / "real")
    watch, inbox = Watch(home), Inbox()
    watcher = Watcher(watch.monitor.listing, inbox, round_seconds=0)

    def has_heard_of(name):
        watcher.look(inbox.take(), watch.now)
        watch.monitor.step(watch.now)
        return any(name.endswith(alert["session"]) for alert in logged(home))

    for name in ("real/a/first", "outside/second", "real/b/third", "outside/fourth"):
        Talk(f"Mend {name}.").fail().save(tmp_path / f"{name}.jsonl")
        until(partial(has_heard_of, name))
    watcher.events.stop()
    assert len({alert["path"] for alert in logged(home)}) == 4
