"""What reading costs."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from statistics import median

from guardian.engine.fold import fold
from guardian.follow.discovery import Transcript
from guardian.model.settings import Source
from guardian.session.assessment import assess
from tests.hostile import HOSTILE, everywhere
from tests.support import SAMPLES, SCRIPTS, Daemon, Watch, bare_context, configure, unpack
from tests.talk import Talk

CHECK = [SCRIPTS / "guardian", "check", "--all", "--format", "json"]
REPORT = [SCRIPTS / "guardian", "report", "--since", "8d"]
JSON_LOOP = """
import json, pathlib
for path in (pathlib.Path.home() / ".claude").rglob("*.jsonl"):
    for line in open(path, "rb"):
        json.loads(line)
"""
BARE = [sys.executable, "-c", "pass"]
PEERS = [["ccusage", "claude", "daily", "--offline"], ["claude-monitor", "--once"]]
PEAK = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=-3, stderr=-3); "
PEAK += "used = resource.getrusage(resource.RUSAGE_CHILDREN); print(used.ru_utime + used.ru_stime, used.ru_maxrss)"


def cost(command, given=""):
    """CPU seconds and peak MiB. A small launcher keeps this process's own memory out of the peak."""
    said = subprocess.run([sys.executable, "-S", "-c", PEAK, *command], input=given, capture_output=True, text=True)
    seconds, kibibytes = said.stdout.split()
    return float(seconds), int(kibibytes) / 1024


def made_up(scratch):
    data = b"".join(path.read_bytes() for path in sorted(SAMPLES.glob("claude-code_*/.claude/projects/*/*.jsonl")))
    paths = [scratch / f"{n}.jsonl" for n in range(200_000_000 // len(data))]
    for path in paths:
        path.write_bytes(data)
    return paths


def install(corpus, home, project="project"):
    (folder := home / ".claude" / "projects" / project).mkdir(parents=True)
    for path in corpus:
        shutil.copy(path, folder / path.name)


def throughput(home, corpus):
    """Reading beside a bare json.loads loop, and the peers on PATH; medians of 7 rounds."""
    install(corpus, home)
    seen = ["env", f"XDG_STATE_HOME={home / 'seen'}"]
    subprocess.run([*seen, SCRIPTS / "guardian", "run", "--once"], capture_output=True, check=True)
    commands = {
        "json.loads": [sys.executable, "-c", JSON_LOOP],
        "check, cold": CHECK,
        "check, seen": [*seen, *CHECK],
        "report, cold": REPORT,
        "report, seen": [*seen, *REPORT],
        "replay": [SCRIPTS / "guardian", "replay", home / ".claude", "--format", "json"],
        **{peer[0]: peer for peer in PEERS if shutil.which(peer[0])},
    }
    rounds = [[cost(command) for command in commands.values()] for _ in range(7)]
    print(f"  {len(corpus)} files, {sum(path.stat().st_size for path in corpus) / 1e6:.0f} MB")
    for n, name in enumerate(commands):
        ratios = sorted(round[n][0] / round[0][0] for round in rounds)
        seconds, peak = median(round[n][0] for round in rounds), max(round[n][1] for round in rounds)
        spread = f"{median(ratios):.2f}x ({ratios[0]:.2f} to {ratios[-1]:.2f})"
        print(f"  {name:15} {seconds:5.2f} s  {spread}  {peak:.0f} MiB")


def scaling(home, corpus):
    """The corpus once, ten times, and five times in a single file."""
    size = sum(path.stat().st_size for path in corpus) / 1e6

    def measure(what, times):
        seconds, peak = cost(CHECK)
        print(
            f"  {what:18} {times * size:5.0f} MB  {seconds:5.1f} s  {times * size / seconds:.0f} MB/s  {peak:.0f} MiB"
        )

    for copy in range(10):
        install(corpus, home, f"project-{copy}")
        if copy in (0, 9):
            measure(f"{(copy + 1) * len(corpus)} files", copy + 1)
    shutil.rmtree(home / ".claude")
    install([], home)
    with open(huge := home / ".claude/projects/project/huge.jsonl", "wb") as file:
        file.writelines(path.read_bytes() for path in corpus * 5)
    measure("one file", 5)
    huge.unlink()


def appends(home, corpus):
    """CPU for one more step, after a short history and a long one; medians of 100."""
    unpack("hermes_retry-loop", home)
    watch, talk, path = Watch(home, discover=True), Talk(at=time.time() - 500_000), home / "runs" / "s.jsonl"
    database = home / ".hermes" / "state.db"

    def to_file(count):
        return talk.each(range(count), lambda t, n: t.sh(f"./ledger import {t.calls}", f"{t.calls} rows")).save(path)

    def to_database(count):
        for _ in range(count):
            row = "SELECT session_id, 'assistant', 'Still at it.', timestamp FROM messages WHERE id = 1"
            writer.execute(f"INSERT INTO messages (session_id, role, content, timestamp) {row}")
        writer.commit()
        return database

    with closing(sqlite3.connect(database)) as writer:
        writer.execute("CREATE INDEX by_session ON messages (session_id, timestamp)")  # as Hermes has
        for write in (to_file, to_database):
            for count in (100, 100_000):
                watch.monitor.listing.notice(str(write(count)), watch.now)
                watch.step()
                costs = []
                for _ in range(100):
                    watch.monitor.listing.notice(str(write(1)), watch.now)
                    started = time.process_time()
                    watch.monitor.step(watch.now)
                    costs.append(time.process_time() - started)
                print(f"  {write.__name__.removeprefix('to_'):8} after {count:7,} steps  {1000 * median(costs):.1f} ms")


def hostile(home, corpus):
    """A megabyte of each awkward text, in every field that a pattern reads; the slowest three."""
    costs = {}
    for number, unit in enumerate(HOSTILE):
        talk = everywhere(unit * (1_000_000 // len(unit)))
        transcript, started = Transcript(str(talk.save(home / f"{number}.jsonl")), Source("")), time.process_time()
        for session in fold(transcript, bare_context()):
            assess(session, transcript.source, bare_context(), session.last_at).report()
        costs[unit] = (time.process_time() - started) / len(talk.lines)
        os.unlink(transcript.path)
    for unit in sorted(costs, key=costs.get)[:-4:-1]:
        print(f"  {unit!r:24} {1000 * costs[unit]:.0f} ms a record")


def hook(home, corpus):
    """`guardian-hook` beside `python -c pass`, with a daemon running and the brake on; medians of 40."""
    configure(home, brake={"enabled": True})
    path, daemon = Talk("Never run git push.").begin().save(home / "runs" / "s.jsonl"), Daemon(home)
    daemon.start()
    call = {"session_id": "s", "transcript_path": str(path), "tool_name": "Bash", "tool_input": {"command": "ls"}}
    for event in ("PostToolUse", "PreToolUse"):
        payload, commands = json.dumps({"hook_event_name": event, **call}), [BARE, [SCRIPTS / "guardian-hook"]]
        rounds = [[cost(command, payload)[0] for command in commands] for _ in range(40)]
        bare, ours = (median(round[n] for round in rounds) for n in (0, 1))
        print(f"  {event:12} {1000 * ours:.0f} ms against {1000 * bare:.0f} ms: {ours / bare:.2f}x")
    daemon.stop()
