"""For the worker's own chores, which a change of the wall clock must not disturb."""

import time


class Timer:
    """It is first due at once."""

    def __init__(self) -> None:
        self._last = -float("inf")

    def is_due(self, seconds: float) -> bool:
        if due := time.monotonic() - self._last >= seconds:
            self._last = time.monotonic()
        return due
