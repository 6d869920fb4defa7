"""The daemon's standard output and error, whose reader may go away or stop reading at any time."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from queue import SimpleQueue
from threading import Thread
from typing import TextIO

import structlog

_MAX_WAITING = 5000


class _Outlet(io.StringIO):
    """Writing never waits and never fails. What no reader takes is dropped; the logs have every alert."""

    def __init__(self, stream: TextIO | None) -> None:
        super().__init__()
        self._descriptor = stream.fileno() if stream else os.open(os.devnull, os.O_WRONLY)
        self._waiting: SimpleQueue[str] = SimpleQueue()
        self._writer = Thread(target=self._write_out, daemon=True)
        self._writer.start()

    def write(self, text: str) -> int:
        if text and self._waiting.qsize() < _MAX_WAITING:
            self._waiting.put(text)
        return len(text)

    def fileno(self) -> int:
        return self._descriptor

    def isatty(self) -> bool:
        return os.isatty(self._descriptor)

    def finish(self, patience: float | None) -> None:
        self._waiting.put("")
        self._writer.join(patience)

    def _write_out(self) -> None:
        while data := self._waiting.get().encode(errors="replace"):
            with suppress(OSError):
                while data:
                    data = data[os.write(self._descriptor, data) :]


@contextmanager
def patient_output(patience: float | None) -> Iterator[None]:
    """`patience` is how many seconds a reader gets, at the end, to take the rest."""
    _configure_log()
    out, err = _Outlet(sys.stdout), _Outlet(sys.stderr)
    try:
        with redirect_stdout(out), redirect_stderr(err):
            yield
    finally:
        out.finish(patience)
        err.finish(patience)


def _configure_log() -> None:
    """Plain lines on standard error. Tracebacks show no variables, which may hold transcript text."""
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper("%Y-%m-%d %H:%M:%S", utc=False),
            structlog.dev.ConsoleRenderer(
                colors=False, pad_event_to=0, exception_formatter=structlog.dev.plain_traceback
            ),
        ],
        logger_factory=lambda *_: structlog.WriteLogger(sys.stderr),
    )
