"""Scheduled digests. Each is written by a process of its own, since a replay is too slow and large for the daemon."""

import os
import pickle
import subprocess
import sys
from contextlib import redirect_stdout, suppress
from typing import NamedTuple

import msgspec
import structlog

from guardian.follow import discovery
from guardian.follow.recent import written_since
from guardian.model.settings import DigestJob, Settings
from guardian.store import outbox
from guardian.store.database import Store
from guardian.text.times import MINUTE

_PATIENCE = 15 * MINUTE
log = structlog.get_logger()


class Written(NamedTuple):
    title: str
    text: str
    text_without_excerpts: str


class _Writer(NamedTuple):
    process: subprocess.Popen[bytes]
    deadline: float


class Digester:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings, self._store = settings, store
        self._writers: dict[DigestJob, _Writer] = {}

    def start(self, job: DigestJob, now: float) -> None:
        if job in self._writers:
            return
        command = [sys.executable, "-P", "-m", __name__]
        try:
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except OSError as error:
            log.warning("digest_failed", digest=job.name, why=error.strerror)
            return
        self._writers[job] = _Writer(process, now + _PATIENCE)
        assert process.stdin
        with suppress(BrokenPipeError), process.stdin:
            pickle.dump((job, self._settings, now), process.stdin)

    def queue_finished(self, now: float) -> None:
        for job, (process, deadline) in list(self._writers.items()):
            if process.poll() is None and now < deadline:
                continue
            queue_digest(self._collect(job), job, self._settings, self._store, now)

    def stop(self) -> None:
        while self._writers:
            with self._writers.popitem()[1].process as process:
                process.kill()

    def _collect(self, job: DigestJob) -> Written:
        with self._writers.pop(job).process as process:
            process.kill()
            assert process.stdout
            output = process.stdout.read()  # a digest is far smaller than a pipe's buffer, so it never blocks
        if process.returncode == 0:
            return msgspec.json.decode(output, type=Written)
        log.warning("digest_failed", digest=job.name, status=process.returncode)
        text = "Run `guardian report` to see the period, or why it cannot be read."
        return Written(f"Guardian, {job.name}: the digest could not be written", text, text)


def queue_digest(written: Written, job: DigestJob, settings: Settings, store: Store, now: float) -> None:
    for channel in settings.alerts.channels:
        if channel.enabled and (channel.name in job.channels if job.channels else channel.type != "alertmanager"):
            excerpts = settings.privacy.excerpts and channel.excerpts is not False
            text = written.text if excerpts else written.text_without_excerpts
            outbox.add(store, channel.name, outbox.Item(digest=(written.title, text), excerpts=excerpts), now)


def write_digest(job: DigestJob, settings: Settings, now: float) -> Written:
    from guardian.engine.digest import digest_of_period  # the daemon itself never needs these
    from guardian.render.digest import message

    since = now - job.since
    found = written_since(discovery.transcripts(discovery.search_paths(settings)), since)
    digest = digest_of_period(found, settings, lambda transcript, error: None, since, now)  # the daemon tells of those
    return Written(*message(job.name, digest), message(job.name, digest.without_text())[1])


if __name__ == "__main__":
    os.nice(10)
    with redirect_stdout(sys.stderr):  # where a reader's warnings belong
        result = write_digest(*pickle.load(sys.stdin.buffer))
    sys.stdout.buffer.write(msgspec.json.encode(result))
