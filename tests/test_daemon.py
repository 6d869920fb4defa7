"""The installed daemon as a process."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time

import pytest

from tests.support import SCRIPTS, configure, logged, program, require, story_of, unpack, until
from tests.talk import Talk

LOOP = [("erosion", "firing"), ("erosion", "worse")]


def told(home, count):
    until(lambda: len(logged(home)) >= count)
    return story_of(logged(home))


def test_watch_schedule_alert_rotate_disable_resume_and_restart(home, daemon, receiver, guardian):
    settings = {
        "checks": [{"name": "often", "schedule": "every 1s"}],
        "retention": {"max_size": "30kB"},
        "alerts": {"group_wait": "0s", "channels": [{"type": "webhook", "url": receiver.url}]},
    }
    configure(home, **settings)
    daemon.start()
    talk, path = Talk(), home / "runs" / "deep" / "s.jsonl"

    talk.fail().save(path)
    assert told(home, 2) == LOOP
    assert [alert["event"] for alert in until(lambda: receiver.alerts)] == ["worse"]
    until(lambda: any(report["check"] == "often" for report in logged(home, "checks")))
    until(lambda: list(home.glob(".local/state/guardian/checks.jsonl.*")))
    assert "The daemon is running" in guardian("status").out
    assert guardian("run", "--once").status == guardian("purge").status == 1

    configure(home, **settings, enabled=False)  # no signal: the edit alone must do it
    until(lambda: "disabled" in daemon.output)
    talk.recover().say().save(path)
    until(lambda: "The daemon is disabled" in guardian("status").out)
    assert told(home, 2) == LOOP

    daemon.reconfigure(**settings)
    assert told(home, 3)[2:] == [("erosion", "resolved")]
    until(lambda: len(receiver.alerts) == 2)

    assert daemon.stop() == 0
    talk.user("Once more").fail().save(path)
    daemon.start()
    assert told(home, 4)[3:] == [("erosion", "firing")]
    until(lambda: "URGENT firing" in daemon.output)
    assert guardian("tail", "--format", "json").rows == logged(home)


def test_a_bad_edit_keeps_the_old_settings_and_says_so(home, daemon, guardian):
    configure(home)
    daemon.start()
    (home / ".config/guardian/guardian.yaml").write_text("enabld: false")
    until(lambda: "did you mean `enabled`" in daemon.output)
    Talk().fail().save(home / "runs" / "s.jsonl")
    assert told(home, 2) == LOOP
    assert "enabld" in guardian("status").err


def test_an_agent_installed_later_is_found(home, daemon):
    daemon.start()
    assert ".claude/projects" in daemon.output
    unpack("claude-code_retry-loop", home)
    unpack("codex_retry-loop", home)
    until(lambda: {"claude-code", "codex"} == {report["agent"] for report in logged(home, "checks")})


def test_a_root_that_is_deleted_and_made_again_is_heard(home, daemon):
    configure(home)
    daemon.start()
    for round in range(2):
        shutil.rmtree(home / "runs")
        talk, path = Talk().say(), home / "runs" / f"s{round}.jsonl"
        talk.save(path)
        until(lambda path=path: any(report["session"] == path.stem for report in logged(home, "checks")))
        talk.fail().save(path)
        until(lambda path=path: any(alert["session"] == path.stem and alert["urgent"] for alert in logged(home)))


def test_an_overflow_of_file_events_loses_nothing(home, daemon):
    configure(home)
    daemon.start()
    daemon.process.send_signal(signal.SIGSTOP)
    with open(home / "runs" / "a.tmp", "wb", 0) as one, open(home / "runs" / "b.tmp", "wb", 0) as other:
        for _ in range(10_000):
            one.write(b"."), other.write(b".")
    Talk().fail().save(home / "runs" / "s.jsonl")
    daemon.process.send_signal(signal.SIGCONT)
    assert told(home, 2) == LOOP


@pytest.mark.parametrize("limit", [0, 2])
@pytest.mark.system
def test_with_no_watch_to_spare_it_scans_and_says_so(home, daemon, guardian, limit):
    """The limit is lowered only inside a user namespace of the daemon's own."""
    script = f'echo {limit} > /proc/sys/user/max_inotify_watches && exec "$@"'
    starved = [program("unshare"), "-Ur", "sh", "-c", script, "-"]
    require(subprocess.run([*starved, "true"]).returncode == 0, "user namespaces")
    configure(home)
    daemon.start(command=[*starved, SCRIPTS / "guardian", "run"])
    Talk().fail().save(home / "runs" / "new" / "deep" / "s.jsonl")
    until(lambda: "cannot be watched" in guardian("status").out)
    assert told(home, 2) == LOOP


@pytest.mark.system
def test_an_unreadable_file_is_named_and_stops_no_other(home, daemon, guardian):
    humble = [program("setpriv"), "--bounding-set=-dac_override,-dac_read_search"] if os.getuid() == 0 else []
    configure(home)
    (secret := Talk().fail().save(home / "runs" / "secret.jsonl")).chmod(0)
    Talk().fail().save(home / "runs" / "s.jsonl")
    daemon.start(command=[*humble, SCRIPTS / "guardian", "run"])
    until(lambda: "secret.jsonl: Permission denied" in guardian("doctor").out)
    assert [alert["session"] for alert in logged(home)] == ["s"]
    secret.chmod(0o600)
    told(home, 2)


def test_a_file_behind_a_link_is_followed(home, daemon, tmp_path):
    configure(home)
    talk = Talk()
    (home / "runs" / "s.jsonl").symlink_to(talk.save(tmp_path / "real.jsonl"))
    daemon.start()
    talk.fail().save(tmp_path / "real.jsonl")
    assert told(home, 2) == LOOP


@pytest.mark.parametrize("jump", [8 * 3600, -3600])
def test_after_the_clock_jumps_checks_go_on_and_nothing_looks_stalled(home, daemon, jump):
    script = (
        "import os, time; real = time.time; from guardian.cli import main;"
        f"time.time = lambda: real() + {jump} * os.path.exists('jumped'); main(['run'])"
    )
    configure(home, checks=[{"name": "often", "schedule": "every 1s"}], alerts={"live_for": "12h"})
    Talk().save(home / "runs" / "s.jsonl")
    daemon.start(command=[sys.executable, "-c", script])
    (home / "jumped").touch()
    until(lambda: "clock_jumped" in daemon.output)
    count = len(logged(home, "checks"))
    until(lambda: len(logged(home, "checks")) > count + 1)
    assert logged(home) == []


def test_without_watching_the_schedule_does_the_reading(home, daemon, monkeypatch):
    monkeypatch.setenv("TZ", "UTC0")  # a zone that the scheduler cannot look up by name
    configure(home, watch={"enabled": False}, checks=[{"name": "often", "schedule": "every 1s"}])
    Talk().fail().save(home / "runs" / "s.jsonl")
    daemon.start("started")
    assert told(home, 1) == [("erosion", "firing")]


def test_a_hang_is_noticed_with_no_file_event(home, daemon):
    configure(home, alerts={"stalled_after": "1s"})
    daemon.start()
    Talk(at=time.time() - 1).save(home / "runs" / "s.jsonl")
    assert told(home, 1) == [("stalled", "firing")]


def test_kills_at_random_moments_lose_and_repeat_nothing(home, daemon):
    configure(home)
    chance = random.Random(1)
    for round in range(8):
        daemon.start()
        for session in range(12):
            Talk().fail().save(home / "runs" / f"s{round}-{session}.jsonl")
        time.sleep(chance.uniform(0.02, 0.15))
        daemon.kill()
    subprocess.run([SCRIPTS / "guardian", "run", "--once"], check=True, capture_output=True)
    assert sorted(alert["session"] for alert in logged(home) if alert["urgent"]) == sorted(
        p.stem for p in home.glob("runs/*")
    )
    for name in ("alerts", "checks"):
        numbers = [
            json.loads(line)["seq"] for line in (home / f".local/state/guardian/{name}.jsonl").read_text().splitlines()
        ]
        assert numbers == sorted(set(numbers))


@pytest.mark.parametrize("offset", [0, 4096])
def test_a_damaged_store_is_set_aside_and_rebuilt_without_telling_anything_twice(home, daemon, offset):
    configure(home)
    talk, path, store = Talk().fail(), home / "runs" / "s.jsonl", home / ".local/state/guardian/store.sqlite"
    talk.save(path)
    daemon.start()
    told(home, 1)
    daemon.stop()
    store.write_bytes(store.read_bytes()[:offset] + b"\xa5" * (store.stat().st_size - offset))
    daemon.start()
    assert "store_damaged" in daemon.output
    assert store.with_suffix(".sqlite.damaged").exists()
    talk.recover().save(path)
    assert told(home, 2) == [("erosion", "firing"), ("erosion", "resolved")]
    assert logged(home)[0]["incident"] == logged(home)[1]["incident"]


def test_a_deleted_state_folder_is_made_again(home, daemon):
    configure(home)
    daemon.start()
    shutil.rmtree(home / ".local/state", ignore_errors=True)
    until(lambda: daemon.output.count("No agent") == 2)
    Talk().fail().save(home / "runs" / "s.jsonl")
    assert told(home, 2) == LOOP


@pytest.mark.parametrize(
    "follower", [["tail", "-F", "-s", "0.02", "-n", "+1", "checks.jsonl"], None], ids=["tail -F", "guardian tail"]
)
def test_a_follower_sees_every_line_once_across_rotations(home, daemon, tmp_path, follower):
    configure(home, retention={"max_size": "100kB"})
    daemon.start()
    talk, seen = Talk(), tmp_path / "seen"
    command = follower or [SCRIPTS / "guardian", "tail", "-f", "--checks", "--format", "json"]
    with open(seen, "w") as out, subprocess.Popen(command, stdout=out, cwd=home / ".local/state/guardian") as process:
        try:
            for size in range(1, 26):
                talk.usage(size).save(home / "runs" / "s.jsonl")
                until(lambda size=size: seen.read_text().count("\n") >= size)
        finally:
            process.terminate()
    assert [json.loads(line)["observed"]["context_tokens"] for line in seen.read_text().splitlines()] == [*range(1, 26)]
    assert len(list(home.glob(".local/state/guardian/checks.jsonl.*"))) >= 2


def test_once_scores_alerts_delivers_and_purge_forgets(home, receiver, guardian):
    configure(home, alerts={"channels": [{"type": "webhook", "url": receiver.url}]}, heartbeat={"url": receiver.url})
    Talk().fail().save(home / "runs" / "s.jsonl")
    for _ in range(2):
        subprocess.run([SCRIPTS / "guardian", "run", "--once"], check=True, capture_output=True)
    assert [request.command for request in receiver.taken] == ["POST", "GET", "GET"]
    assert [report["check"] for report in logged(home, "checks")] == [None, "routine", "routine"]
    assert guardian("purge").status == 0
    assert os.listdir(home / ".local/state") == []
