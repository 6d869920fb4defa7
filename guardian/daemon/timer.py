"""For the worker's own chores, which a change of the wall clock must not disturb."""

import time


class Timer:
    def __init__(self, due: bool = True) -> None:
        self._last = -float("inf") if due else time.monotonic()

    def is_due(self, seconds: float) -> bool:
        if due := time.monotonic() - self._last >= seconds:
            self._last = time.monotonic()
        return due
