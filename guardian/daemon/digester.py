"""Scheduled digests. Each is written by a process of its own, since a replay is too slow and large for the daemon."""

import os
import pickle
import subprocess
import sys
import time
from contextlib import redirect_stdout, suppress
from typing import NamedTuple

import msgspec
import structlog

from guardian.daemon.schedules import local_zone
from guardian.errors import reason
from guardian.follow import discovery
from guardian.follow.recent import written_since
from guardian.model.settings import DigestJob, Settings
from guardian.store import outbox
from guardian.store.database import Store
from guardian.text.times import DAY, MINUTE

_PATIENCE = 15 * MINUTE
_MAX_LATENESS = 7 * DAY
"""A late digest reaches back as far as it would have on time, within this limit."""
log = structlog.get_logger()


class Written(NamedTuple):
    title: str
    text: str
    text_without_excerpts: str


class _Writer(NamedTuple):
    process: subprocess.Popen[bytes]
    started_at: float


class _Mark(NamedTuple):
    """Since when a digest has been owed nothing. It is stored, so that no time spent off or asleep loses one."""

    schedule: str
    at: float


class Digester:
    def __init__(self, settings: Settings, store: Store, now: float) -> None:
        self._settings, self._store, self._zone = settings, store, local_zone()
        self._writers: dict[DigestJob, _Writer] = {}
        self._due_at: dict[DigestJob, float] = {}
        for job in settings.digests:
            mark = store.note(_note_of(job), _Mark)
            if not (job.enabled and settings.enabled):
                store.drop_note(_note_of(job))
            elif mark and mark.schedule == str(job.schedule) and mark.at < now + DAY:  # or the clock was wrong
                self._due_at[job] = job.schedule.next_after(mark.at, self._zone)
            else:
                self._mark(job, now)

    def step(self, now: float) -> None:
        for job, due_at in list(self._due_at.items()):
            if writer := self._writers.get(job):
                if writer.process.poll() is not None or now >= writer.started_at + _PATIENCE:
                    self._queue(job, self._collect(job), writer.started_at, now)
            elif now >= due_at:
                self._start(job, max(due_at, now - _MAX_LATENESS) - job.since, now)

    def drain(self) -> None:
        """Write all that are due, for a run that then ends."""
        self.step(time.time())
        for job, writer in list(self._writers.items()):
            with suppress(subprocess.TimeoutExpired):
                writer.process.wait(_PATIENCE)
            self._queue(job, self._collect(job), writer.started_at, time.time())

    def stop(self) -> None:
        """Those under way stay due."""
        while self._writers:
            with self._writers.popitem()[1].process as process:
                process.kill()

    def _start(self, job: DigestJob, since: float, now: float) -> None:
        command = [sys.executable, "-P", "-m", __name__]
        try:
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except OSError as error:
            self._queue(job, _failure(job, reason(error)), now, now)
            return
        self._writers[job] = _Writer(process, now)
        assert process.stdin
        with suppress(BrokenPipeError), process.stdin:
            pickle.dump((job, self._settings, since, now), process.stdin)

    def _queue(self, job: DigestJob, written: Written, until: float, now: float) -> None:
        with self._store.transaction():
            queue_digest(written, job, self._settings, self._store, now)
            self._mark(job, until)

    def _mark(self, job: DigestJob, at: float) -> None:
        self._store.set_note(_note_of(job), _Mark(str(job.schedule), at))
        self._due_at[job] = job.schedule.next_after(at, self._zone)

    def _collect(self, job: DigestJob) -> Written:
        with self._writers.pop(job).process as process:
            process.kill()
            assert process.stdout
            output = process.stdout.read()  # a digest is far smaller than a pipe's buffer, so it never blocks
        if process.returncode == 0:
            return msgspec.json.decode(output, type=Written)
        return _failure(job, f"its writer ended with status {process.returncode}")


def _note_of(job: DigestJob) -> str:
    return f"digest {job.name}"


def _failure(job: DigestJob, why: str) -> Written:
    log.warning("digest_failed", digest=job.name, why=why)
    text = "Run `guardian report` to see the period, or why it cannot be read."
    return Written(f"Guardian, {job.name}: the digest could not be written", text, text)


def queue_digest(written: Written, job: DigestJob, settings: Settings, store: Store, now: float) -> None:
    for channel in settings.alerts.channels:
        if channel.enabled and (channel.name in job.channels if job.channels else channel.type != "alertmanager"):
            bare = written.title, written.text_without_excerpts
            full = (written.title, written.text) if settings.privacy.excerpts else bare
            outbox.add_digest(store, channel.name, full, bare, now)


def write_digest(job: DigestJob, settings: Settings, since: float, now: float) -> Written:
    from guardian.engine.digest import digest_of_period  # the daemon itself never needs these
    from guardian.render.digest import message

    found = written_since(discovery.transcripts(discovery.search_paths(settings)), since)
    digest = digest_of_period(found, settings, lambda transcript, error: None, since, now)  # the daemon tells of those
    return Written(*message(job.name, digest), message(job.name, digest.without_text())[1])


if __name__ == "__main__":
    os.nice(10)
    with redirect_stdout(sys.stderr):  # where a reader's warnings belong
        result = write_digest(*pickle.load(sys.stdin.buffer))
    sys.stdout.buffer.write(msgspec.json.encode(result))
