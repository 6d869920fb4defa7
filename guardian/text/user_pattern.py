"""A regular expression from the configuration, which may backtrack without end on an ordinary line."""

import time
from typing import TYPE_CHECKING

from guardian.errors import UserError

if TYPE_CHECKING:
    from regex import Match

_LINE_SECONDS = 0.05
_USUAL_SECONDS = 0.001
_MAX_OVERRUN_SECONDS = 0.5


class UserPattern:
    """One slow line costs only itself. A pattern that is slow line after line stops its file, and is named."""

    def __init__(self, name: str, pattern: str) -> None:
        import regex  # unlike `re`, it has a time limit

        self._name, self._compiled = name, regex.compile(pattern)
        self._overrun = 0.0

    def search(self, line: str) -> "Match[str] | None":
        """Raises ValueError for a line that takes too long, and UserError when too many have."""
        started = time.thread_time()
        try:
            return self._compiled.search(line, timeout=_LINE_SECONDS)
        except TimeoutError:
            raise ValueError("the line took too long") from None
        finally:
            self._charge(time.thread_time() - started)

    def _charge(self, seconds: float) -> None:
        self._overrun = max(0, self._overrun + seconds - _USUAL_SECONDS)
        if self._overrun > _MAX_OVERRUN_SECONDS:
            self._overrun = 0
            raise UserError(f"`patterns.{self._name}` is too slow on its lines; avoid nested repeats such as (a+)+")
