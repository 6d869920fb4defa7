"""What the running daemon costs, and how soon it speaks."""

import os
import random
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median, quantiles

from benchmarks.reading import install
from guardian.text.times import DAY
from tests.clients import Claude
from tests.support import SCRIPTS, Daemon, configure
from tests.talk import Talk

IDLE_SECONDS = 600


@contextmanager
def running(home, command=(SCRIPTS / "guardian", "run"), **settings):
    configure(home, **settings)
    daemon = Daemon(home)
    daemon.start(command=command)
    try:
        yield Path(f"/proc/{daemon.process.pid}")
    finally:
        daemon.kill()


def cpu_seconds(process):
    return sum(map(int, (process / "stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")


def mebibytes(process):
    return int((process / "statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def idle(home, corpus):
    """Beside 10,000 old transcripts, alone and with 20 waiting agents; ten minutes, with a check and its scan."""
    homes = {0: home / "alone", 20: home / "crowded"}
    with ExitStack() as stack:
        daemons = {}
        for count, own in homes.items():
            for n in range(10_000):
                path = own / ".claude" / "projects" / f"project-{n % 100}" / f"{n}.jsonl"
                os.utime(Talk().save(path), (time.time() - 9 * DAY,) * 2)
            for _ in range(count):
                agent = Claude(own)
                stack.callback(agent.kill)
                agent.begin().says("waiting", "permission prompt")
            daemons[count] = stack.enter_context(running(own))
        time.sleep(10)
        before = {count: cpu_seconds(process) for count, process in daemons.items()}
        time.sleep(IDLE_SECONDS)
        for count, process in daemons.items():
            share = (cpu_seconds(process) - before[count]) / IDLE_SECONDS
            print(f"  {count:2} agents: {share:.3%} of a core, {mebibytes(process):.0f} MiB")


def latency(home, corpus):
    """From the write of a third failure to its line in alerts.jsonl, 100 times."""
    with running(home):
        _measure("alone", home, 100)

        stop = threading.Event()
        crowd = [(Talk(at=time.time()), home / "runs" / f"busy-{n}.jsonl") for n in range(200)]

        def keep_busy():
            while not stop.wait(0.01):  # each session makes a step every two seconds
                talk, path = random.choice(crowd)
                talk.at = time.time() - 2
                talk.sh(f"./ledger import {talk.calls}", f"{talk.calls} rows").save(path)

        threading.Thread(target=keep_busy).start()
        time.sleep(5)
        _measure("200 live sessions", home, 100)
        stop.set()

        install([], home)
        with open(draft := home / "backlog", "wb") as file:
            file.writelines(path.read_bytes() for path in corpus * 10)
        backlog = draft.rename(home / ".claude/projects/project/backlog.jsonl")
        time.sleep(3)
        _measure(f"reading {backlog.stat().st_size / 1e9:.0f} GB", home, 100)
        assert str(backlog) not in (home / ".local/state/guardian/checks.jsonl").read_text(), "the backlog ended early"
        backlog.unlink()


def _measure(what, home, count):
    waits = []
    with open(home / ".local/state/guardian/alerts.jsonl") as log:
        for n in range(count):
            talk, path = Talk(at=time.time() - 10).fail(2), home / "runs" / f"{what}-{n}.jsonl"
            talk.save(path)
            time.sleep(random.uniform(0.02, 0.1))
            talk.fail(1).save(path)
            started = time.monotonic()
            while path.name not in log.read():
                time.sleep(0.001)
            waits.append(1000 * (time.monotonic() - started))
    print(f"  {what:18} median {median(waits):.0f} ms, 95th percentile {quantiles(waits, n=20)[-1]:.0f} ms")
