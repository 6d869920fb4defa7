"""What the daemon keeps through a thousand kills, and what it grows to in a year."""

import json
import mmap
import multiprocessing
import os
import random
import struct
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from benchmarks.daemon import mebibytes, running
from guardian import cli
from guardian.store.logs import NAMES, whole_lines
from guardian.text.times import DAY
from tests.support import SCRIPTS, Receiver, configure, until
from tests.talk import Talk

KILLS, DAYS, SESSIONS_A_DAY = 1000, 365, 10
PRELOADED = [__name__, "guardian.cli.run", "guardian.config.reader", "guardian.channels.webhook"]
WITH_MOVABLE_CLOCKS = """
import mmap, struct, sys, time
from guardian.cli import main
with open(sys.argv[1], "r+b") as file:
    shared = mmap.mmap(file.fileno(), 8)
wall, steady = time.time, time.monotonic
time.time = lambda: wall() + struct.unpack("d", shared)[0]
time.monotonic = lambda: steady() + struct.unpack("d", shared)[0]
main(["run"])
"""


def kills(home, corpus):
    """SIGKILL at seeded moments: while it starts, while it reads and commits, and while it logs and sends."""
    chance, state = random.Random(1), home / ".local/state/guardian"
    forks = multiprocessing.get_context("forkserver")  # a fresh Python would take most of the time
    forks.set_forkserver_preload(PRELOADED)
    with Receiver() as receiver:
        configure(home, alerts=_alerts_to(receiver), retention={"max_size": "1GB"})
        subprocess.run([SCRIPTS / "guardian", "run", "--once"], check=True, capture_output=True)
        log = Follower(state / "alerts.jsonl")
        for number in range(KILLS):
            daemon = forks.Process(target=_run_quietly, args=[str(home)], daemon=True)
            daemon.start()
            path = Talk(cwd=f"/srv/{number}").fail().save(home / "runs" / f"{number}.jsonl")
            if chance.random() < 0.6:
                time.sleep(chance.uniform(0, 0.1))
            else:
                until(lambda path=path: path in log.told(), pause=0.001)
                time.sleep(chance.uniform(0, 0.04))
            assert daemon.is_alive(), "the daemon ended by itself"
            daemon.kill()
            daemon.join()
            for old in log.told().intersection(home.glob("runs/*")):
                if int(old.stem) < number - 5:
                    old.unlink()  # which ends its incident, and keeps the starts short
        subprocess.run([SCRIPTS / "guardian", "run", "--once"], check=True, capture_output=True)
        _audit(state, Counter(alert["id"] for alert in receiver.alerts))


def _run_quietly(home):
    os.environ["HOME"] = home
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    cli.main(["run"])


class Follower:
    """The transcripts of which the alert log has an urgent alert."""

    def __init__(self, log):
        self._log, self._offset, self._told = log, 0, set()

    def told(self):
        with open(self._log, "rb") as file:
            file.seek(self._offset)
            lines = list(whole_lines(file))
        self._offset += sum(map(len, lines))
        self._told.update(Path(alert["path"]) for alert in map(json.loads, lines) if alert["urgent"])
        return self._told


def _audit(state, delivered):
    lines = {name: [json.loads(line) for line in (state / f"{name}.jsonl").read_bytes().splitlines()] for name in NAMES}
    numbers = Counter(line["seq"] for log in lines.values() for line in log)
    urgent = [alert for alert in lines["alerts"] if alert["urgent"]]
    told = Counter(alert["session"] for alert in urgent if alert["event"] != "resolved")
    faults = {
        "lines lost": max(numbers) - len(numbers),
        "lines doubled": numbers.total() - len(numbers),
        "loops untold": KILLS - len(told),
        "loops told twice": told.total() - len(told),
        "alerts undelivered": sum(alert["id"] not in delivered for alert in urgent),
    }
    print(f"  {KILLS} kills, {numbers.total()} log lines, {len(urgent)} urgent alerts")
    print(f"  {', '.join(f'{count} {what}' for what, count in faults.items())}")
    print(f"  {delivered.total() - len(delivered)} alerts were sent again, since the kill came before the receipt")
    assert not any(faults.values())


def year(home, corpus):
    """One process whose clocks leap a day at a time. Each day ten sessions loop and recover; files last 30 days."""
    (clock := home / "clock").write_bytes(bytes(8))
    command = [sys.executable, "-c", WITH_MOVABLE_CLOCKS, clock]
    with open(clock, "r+b") as file:
        offset = mmap.mmap(file.fileno(), 8)
    with Receiver() as receiver, running(home, command, alerts=_alerts_to(receiver)) as process:
        delivered = set()
        for day in range(1, DAYS + 1):
            offset[:] = struct.pack("d", day * DAY)
            for number in range(SESSIONS_A_DAY):
                _live_a_session(home, f"{day}-{number}", time.time() + day * DAY)
                (home / "runs" / f"{day - 30}-{number}.jsonl").unlink(missing_ok=True)
            until(lambda day=day: _take(receiver, delivered) >= 2 * SESSIONS_A_DAY * day)
            if day in (DAYS // 6, DAYS // 3, DAYS // 2, DAYS):
                size = sum(file.stat().st_size for file in home.glob(".local/state/guardian/**/*"))
                descriptors, threads = (len(os.listdir(process / name)) for name in ("fd", "task"))
                print(
                    f"  day {day}: {mebibytes(process):.1f} MiB, {descriptors} descriptors,"
                    f" {threads} threads, {size / 1e6:.1f} MB of state"
                )


def _live_a_session(home, name, now):
    draft = Talk(at=now - 60, cwd=f"/srv/{name}").fail().recover().say().save(home / "draft")
    os.utime(draft, (now, now))
    draft.rename(home / "runs" / f"{name}.jsonl")


def _take(receiver, delivered):
    while receiver.taken:
        delivered.update(alert["id"] for alert in json.loads(receiver.taken.pop().body)["alerts"])
    return len(delivered)


def _alerts_to(receiver):
    return {"group_wait": "0s", "channels": [{"type": "webhook", "url": receiver.url, "max_per_hour": 100_000}]}
