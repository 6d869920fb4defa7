"""The daemon under a bad disk, a lost store, a vanishing configuration and a reader that has gone."""

import fcntl
import json
import os
import random
import resource
import shutil
import subprocess
import sys
import time

import pytest

from guardian.errors import UserError
from guardian.model.settings import Retention
from guardian.store.database import Store, StoreError
from guardian.store.retention import limits_in_force
from guardian.text.times import DAY, HOUR
from guardian.text.user_pattern import UserPattern
from tests.support import SCRIPTS, Receiver, Watch, configure, logged, program, story_of, unpack, until
from tests.talk import Talk

STORE = ".local/state/guardian/store.sqlite"
WAITS = [f"_{name}_SECONDS" for name in ("TELL_AFTER", "OVER_AFTER", "RETRY", "POLL", "GRACE", "ROUND")]
SLOW_PATTERN, SLOW_LINE = r"^(\w|[a-z]|\s)+ failed$", "Starting the nightly import of the customer ledger. It failed"


def hasty(*statements):
    """The command of a daemon that waits a tenth as long as the real one, for `Daemon.start`."""
    script = f"""
from guardian.cli import main
from guardian.daemon import outage, process, runtime, signals, watcher
from guardian.engine.monitor import Monitor
for module in (outage, process, runtime, signals, watcher):
    for name in vars(module).keys() & {WAITS}:
        setattr(module, name, getattr(module, name) / 10)
{"; ".join(statements)}
main(["run"])
"""
    return [sys.executable, "-c", script]


@pytest.fixture
def pulse():
    with Receiver() as server:
        yield server


@pytest.fixture
def wired(home, receiver, pulse):
    """Settings with a channel and a quick heartbeat."""
    channels = [{"type": "webhook", "url": receiver.url}]
    return {"alerts": {"group_wait": "0s", "channels": channels}, "heartbeat": {"url": pulse.url, "every": "100ms"}}


def beats_after(pulse, waiting):
    """How many heartbeats arrive while waiting for something, but for one that was on its way."""
    before = len(pulse.taken)
    until(waiting)
    return max(0, len(pulse.taken) - before - 1)


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux's prlimit")
def test_a_full_disk_is_loud_and_loses_no_alert(home, daemon, guardian, receiver, pulse, wired):
    configure(home, **wired)
    daemon.start(command=hasty())
    until(lambda: pulse.taken)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (4000, resource.RLIM_INFINITY))
    Talk().fail().save(home / "runs" / "s.jsonl")
    until(lambda: "cannot_keep_state" in daemon.output)
    assert beats_after(pulse, lambda: receiver.alerts) == 0
    assert story_of(receiver.alerts) == [("blind", "firing")]
    assert "is the disk full" in guardian("status").out
    assert "FAIL state: " in guardian("doctor").out

    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    beats = len(pulse.taken)
    until(lambda: len(receiver.alerts) == 3 and len(pulse.taken) > beats, 60)
    assert sorted(story_of(receiver.alerts)) == [("blind", "firing"), ("blind", "resolved"), ("erosion", "firing")]
    assert "FAIL state: " not in guardian("doctor").out


def test_a_single_run_on_a_full_disk_tells_the_channels(home, receiver, pulse, wired):
    configure(home, **wired)
    Talk().fail().save(home / "runs" / "s.jsonl")
    run = subprocess.run(["sh", "-c", f"ulimit -f 1; exec {SCRIPTS / 'guardian'} run --once"], capture_output=True)
    assert (run.returncode, story_of(receiver.alerts), pulse.taken) == (2, [("blind", "firing")], [])


@pytest.mark.parametrize("fate", ["deleted", "damaged"])
def test_a_store_lost_under_the_daemon_is_rebuilt_and_everyone_is_told(home, daemon, guardian, receiver, wired, fate):
    configure(home, **wired)
    daemon.start(command=hasty())
    Talk().fail().save(home / "runs" / "first.jsonl")
    until(lambda: receiver.alerts)
    if fate == "deleted":
        for file in home.glob(f"{STORE}*"):
            file.unlink()
    else:
        (home / STORE).write_bytes(b"\xa5" * 8192)
    until(lambda: any(f"store was {fate}".encode() in request.body for request in receiver.taken), 60)
    assert f"store was {fate}" in guardian("doctor").out
    assert f"store was {fate}" in " ".join(guardian("status").out.split())
    Talk("Mend the export.").fail().save(home / "runs" / "second.jsonl")
    until(lambda: any(alert["session"] == "second" for alert in receiver.alerts))
    assert [alert["session"] for alert in logged(home) if alert["urgent"]] == ["first", "second"]


def test_no_changed_bit_in_the_stores_schema_stops_guardian_for_good(home, guardian):
    configure(home)
    guardian("run", "--once")
    sound, chance = (home / STORE).read_bytes(), random.Random(1)
    places = [sound.index(b"channel TEXT"), 18, 44, 47, 60, *(chance.randrange(100, 4096) for _ in range(8))]
    for number, place in enumerate(places):
        for file in home.glob(f"{STORE}*"):
            file.unlink()
        (home / STORE).write_bytes(sound[:place] + bytes([sound[place] ^ 1 << number % 8]) + sound[place + 1 :])
        path = Talk().fail().save(home / "runs" / f"s{number}.jsonl")
        assert guardian("run", "--once").status == 0, place
        assert path.stem in [alert["session"] for alert in logged(home)]
        path.unlink()


def test_a_cell_of_the_wrong_type_counts_as_damage(tmp_path):
    with Store(tmp_path) as store, pytest.raises(StoreError) as refusal:
        store.decode(7, int)
    assert refusal.value.damaged


def test_a_fault_of_its_own_does_not_end_the_daemon_in_silence(home, daemon, receiver, wired):
    configure(home, **wired)
    daemon.start(command=hasty("del Monitor.step"))
    assert "AttributeError at runtime.py" in until(lambda: receiver.alerts)[0]["signal"]


@pytest.mark.system
def test_an_unreadable_folder_is_named_stops_the_heartbeat_and_ends_no_incident(home, daemon, guardian, pulse, wired):
    humble = [program("setpriv"), "--bounding-set=-dac_override,-dac_read_search"] if os.getuid() == 0 else []
    configure(home, **wired, checks=[{"name": "often", "schedule": "every 1s"}])
    talk, path = Talk().fail(), home / "runs" / "closed" / "s.jsonl"
    talk.save(path)
    Talk("Say hello.").say().save(home / "runs" / "open.jsonl")
    for _ in range(2):  # also across a restart
        daemon.kill()
        daemon.start(command=[*humble, *hasty()])
        until(lambda: logged(home) and pulse.taken)
        path.parent.chmod(0)
        until(lambda: "why='Permission denied'" in daemon.output.rpartition("started")[2])
        checks = len(logged(home, "checks"))
        assert beats_after(pulse, lambda checks=checks: len(logged(home, "checks")) > checks + 1) == 0
    assert "Permission denied" in " ".join(guardian("status").out.split())
    doctor = subprocess.run([*humble, SCRIPTS / "guardian", "doctor"], capture_output=True, text=True)
    assert f"FAIL source runs: {path.parent} cannot be read" in doctor.stdout
    assert [story for story in story_of(logged(home)) if story[0] != "blind"] == [("erosion", "firing")]

    path.parent.chmod(0o700)
    beats = len(pulse.taken)
    talk.recover().save(path)
    until(lambda: ("erosion", "resolved") in story_of(logged(home)) and len(pulse.taken) > beats)


def test_a_folder_that_stays_unreadable_makes_its_source_blind(home, monkeypatch):
    watch, closed, scandir = Watch(home), home / "runs" / "closed", os.scandir
    closed.mkdir()

    def refusing(folder):  # root can open any folder
        if folder == str(closed):
            raise PermissionError(13, "Permission denied")
        return scandir(folder)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refusing)
        assert (watch.step(), watch.step(61)) == ([], [("blind", "firing")])
    assert watch.step() == [("blind", "firing"), ("blind", "resolved")]


def test_a_damaged_agent_database_costs_only_its_own_sessions(home, guardian):
    unpack("hermes_retry-loop", home)
    database = home / ".hermes" / "state.db"
    database.write_bytes(database.read_bytes().replace(b"CREATE TABLE", b"CREATE TA\xffLE"))
    outcome = guardian("check", database, Talk().save(home / "s.jsonl"), "--format", "json")
    assert [row["session"] for row in outcome.rows] == ["s"]
    assert "state.db: the database is damaged" in outcome.err


def test_a_configuration_that_says_nothing_leaves_the_settings_alone(home, daemon, receiver, wired):
    configure(home, **wired)
    daemon.start(command=hasty())
    file = home / ".config/guardian/guardian.yaml"
    for refusals, text in enumerate([None, "", "# generated\n---\n"]):
        file.unlink() if text is None else file.write_text(text)
        until(lambda refusals=refusals: daemon.output.count("is empty or missing") > refusals)
    Talk().fail().save(home / "runs" / "s.jsonl")
    assert until(lambda: receiver.alerts)[0]["state"] == "erosion"


def test_a_start_without_the_configuration_deletes_no_log_for_a_day(home):
    watch = Watch(home, now=time.time() - 100 * DAY, retention={"max_age": "365d"})
    talk = Talk(at=watch.now).fail().recover().say()
    os.utime(talk.save(home / "runs" / "s.jsonl"), (talk.at, talk.at))
    watch.step(60)
    watch.monitor.keep_limits(watch.now)
    watch.store.close()
    old, watch = logged(home), Watch(home)
    watch.monitor.keep_limits(watch.now)
    assert logged(home) == old != []
    watch.monitor.keep_limits(watch.now + 25 * HOUR)
    assert logged(home) == []


def test_a_limit_that_is_written_down_applies_at_once(tmp_path):
    with Store(tmp_path) as store:
        for limits in (Retention(365 * DAY, 10**9), Retention(30 * DAY, 10**6), Retention(DAY), Retention()):
            assert limits_in_force(store, limits, now=1) == limits


@pytest.mark.parametrize("reader", ["gone", "asleep"])
def test_whatever_becomes_of_its_output_the_daemon_goes_on_and_can_be_stopped(home, daemon, reader):
    configure(home)
    read_end, write_end = os.pipe()
    if hasattr(fcntl, "F_SETPIPE_SZ"):
        fcntl.fcntl(write_end, fcntl.F_SETPIPE_SZ, 4096)
    daemon.process = subprocess.Popen([SCRIPTS / "guardian", "run"], stdout=write_end, stderr=write_end)
    os.close(write_end)
    with open(read_end, "rb") as output:
        if reader == "gone":
            output.close()
        for number in range(40):
            Talk(cwd=f"/srv/{number}").fail().save(home / "runs" / f"s{number}.jsonl")
        until(lambda: sum(alert["urgent"] for alert in logged(home)) == 40)
        assert daemon.stop() == 0


def test_sigterm_ends_a_worker_that_is_stuck_outside_python(home, daemon):
    endless = "WITH RECURSIVE n AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT count(*) FROM n"
    stuck = f"Monitor.step = lambda *_: (print('stuck'), sqlite3.connect(':memory:').execute({endless!r}))"
    daemon.start("stuck", command=hasty("import sqlite3", stuck))
    assert daemon.stop() == 0


def test_a_slow_line_is_skipped_and_a_slow_pattern_is_named():
    pattern = UserPattern("error", SLOW_PATTERN)
    with pytest.raises(ValueError, match="too long"):
        pattern.search(SLOW_LINE)
    assert pattern.search("The import failed")

    def read_on():
        for _ in range(100):
            with pytest.raises(ValueError, match="too long"):
                pattern.search(SLOW_LINE)

    with pytest.raises(UserError, match=r"`patterns\.error` is too slow"):
        read_on()


def test_a_slow_pattern_costs_only_its_own_log(home):
    slow = {"name": "job", "path": "~/job.log", "patterns": {"error": SLOW_PATTERN}}
    watch = Watch(home, sources=[slow, {"name": "runs", "path": "~/runs"}])
    (home / "job.log").write_text(f"{SLOW_LINE}\n" * 500)
    Talk().fail().save(home / "runs" / "s.jsonl")
    assert ("erosion", "worse") in watch.step()
    assert "`patterns.error` is too slow" in watch.monitor.listing.faults()[0].why


def test_purge_leaves_nothing_that_a_killed_daemon_and_its_hooks_wrote(home, daemon, guardian):
    configure(home, brake=True)
    unpack("claude-code_retry-loop", home)
    daemon.start()
    for event in ("SessionStart", "PermissionRequest", "PostToolUse", "Stop"):
        payload = json.dumps({"session_id": "s", "hook_event_name": event, "cwd": str(home), "tool_name": "Bash"})
        subprocess.run([SCRIPTS / "guardian-hook", (home / STORE).parent], input=payload, text=True, check=True)
    guardian("stop", "16bc3214")
    daemon.kill()
    shutil.copy(home / STORE, home / f"{STORE}.damaged")
    assert guardian("purge").status == 0
    assert list((home / ".local/state").rglob("*")) == []


@pytest.mark.tolerant
def test_a_checkpoint_that_cannot_be_read_costs_one_session_and_not_the_store(home):
    watch, talk, path = Watch(home), Talk(), home / "runs" / "s.jsonl"
    talk.save(path)
    watch.step()
    watch.store.sql("UPDATE sessions SET checkpoint = x'01'")
    talk.fail().save(path)
    assert {("erosion", "worse"), ("blind", "firing")} <= set(watch.step())
