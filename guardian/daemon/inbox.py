"""How other threads and signals reach the worker. They only leave marks, so a burst cannot pile up."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from threading import Event, Lock


@dataclass
class Pulse:
    """What only the worker knows, for other threads to read."""

    stepped_at: float = 0
    in_outage: bool = False
    alerts: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By kind and event."""


class Inbox:
    def __init__(self) -> None:
        self._bell: SimpleQueue[None] = SimpleQueue()  # unlike an Event, safe in a signal handler
        self._lock = Lock()
        self.hurried = Event()
        self._paths: set[str] = set()
        self.rescan = self.reload = self.stop = False

    def ring(self) -> None:
        if self._bell.empty():
            self._bell.put(None)

    def hurry(self) -> None:
        """An agent waits for the worker, so it must not wait for the rest of a burst."""
        self.hurried.set()
        self.ring()

    def wait(self, seconds: float) -> None:
        with suppress(Empty):
            self._bell.get(timeout=max(0, seconds))

    def mark(self, path: str) -> None:
        with self._lock:
            self._paths.add(path)
        self.ring()

    def take(self) -> set[str]:
        with self._lock:
            taken, self._paths = self._paths, set()
        return taken
