"""Whatever waits for an agent or a service has a thread of its own, so that none is in another's way."""

import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread
from typing import ParamSpec, TypeVar

import structlog

from guardian.errors import reason

P = ParamSpec("P")
T = TypeVar("T")
log = structlog.get_logger()


def attempt(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T | None:
    try:
        return work(*args, **kwargs)
    except Exception as error:  # noqa: BLE001 (one agent or service must not stop the others)
        log.warning("answering_failed", reason=reason(error))
        return None


class Background:
    """Not a pool, whose threads would hold up the daemon's exit while a server hangs."""

    def __init__(self) -> None:
        self._under_way: set[Future[object]] = set()

    def run(self, work: Callable[P, None], *args: P.args, **kwargs: P.kwargs) -> None:
        done: Future[object] = Future()
        self._under_way.add(done)
        done.add_done_callback(self._under_way.discard)
        Thread(target=lambda: done.set_result(attempt(work, *args, **kwargs)), daemon=True).start()

    def settle(self, patience_seconds: float) -> None:
        deadline = time.monotonic() + patience_seconds
        while self._under_way and time.monotonic() < deadline:
            wait(self._under_way.copy(), deadline - time.monotonic())
