"""The machine's disk, as trackers may see it. It only lists, stats and reads."""

import os
from functools import cache, lru_cache
from glob import glob, has_magic

from guardian.states.context import Disk

_MAX_CHARS = 100_000


class LocalDisk(Disk):
    def find(self, pattern: str) -> list[str]:
        path = os.path.expanduser(pattern)
        if has_magic(path):
            return sorted(glob(path))
        return [path] if os.path.lexists(path) else []

    def modified(self, path: str) -> float | None:
        try:
            return os.path.getmtime(os.path.expanduser(path))
        except (OSError, ValueError):
            return None

    def text(self, path: str) -> str:
        try:
            return _text(os.path.expanduser(path), self.modified(path))
        except (OSError, ValueError):
            return ""


class StillDisk(Disk):
    """For a command, which sees the disk at one moment, and meets the same files in session after session."""

    def __init__(self) -> None:
        disk = LocalDisk()
        self._find, self._modified, self._text = cache(disk.find), cache(disk.modified), lru_cache(256)(disk.text)

    def find(self, pattern: str) -> list[str]:
        return self._find(pattern)

    def modified(self, path: str) -> float | None:
        return self._modified(path)

    def text(self, path: str) -> str:
        return self._text(path)


@lru_cache(maxsize=64)
def _text(path: str, modified: float | None) -> str:
    if not os.path.isfile(path):  # opening a FIFO would wait for ever
        return ""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read(_MAX_CHARS)
