"""Work that other threads need the worker for, since only it may touch the store."""

from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

import structlog

from guardian.errors import reason
from guardian.store.database import StoreError

T = TypeVar("T")
log = structlog.get_logger()


class Errands:
    def __init__(self, ring: Callable[[], None]) -> None:
        self.ring = ring
        self._waiting: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()

    def ask(self, work: Callable[[], T], patience_seconds: float) -> T:
        """Raises what the work raises, or TimeoutError. Work that has not begun by then is never done."""
        result: Future[T] = Future()
        self._waiting.put((work, result))
        self.ring()
        try:
            return result.result(patience_seconds)
        finally:
            result.cancel()

    def run(self) -> None:
        for _ in range(self._waiting.qsize()):
            work, result = self._waiting.get()
            if not result.set_running_or_notify_cancel():
                continue
            try:
                result.set_result(work())
            except Exception as error:
                result.set_exception(error)
                if isinstance(error, StoreError):
                    raise
                log.error("errand_failed", reason=reason(error))
