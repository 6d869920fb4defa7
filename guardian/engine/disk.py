"""The machine's disk, as trackers may see it. It only lists, stats and reads."""

import os
from functools import cache, lru_cache

from guardian.errors import reason
from guardian.follow.globs import Scan
from guardian.meaning.rules.instructions import MAX_CHARS, readable
from guardian.states.context import Disk
from guardian.text.wildcards import has_wildcard


class LocalDisk(Disk):
    def find(self, pattern: str) -> list[str]:
        path = os.path.expanduser(pattern)
        if not has_wildcard(path):
            return [path] if os.path.lexists(path) else []
        names = os.path.abspath(path).split("/")
        first = next(n for n, name in enumerate(names) if has_wildcard(name))
        return sorted(Scan().files("/".join(names[:first]) or "/", names[first:]))

    def modified(self, path: str) -> float | None:
        try:
            return os.path.getmtime(os.path.expanduser(path))
        except (OSError, ValueError):
            return None

    def text(self, path: str) -> str:
        return self._read(path)[0]

    def fault(self, path: str) -> str:
        return self._read(path)[1]

    def _read(self, path: str) -> tuple[str, str]:
        try:
            return _text_and_fault(os.path.expanduser(path), self.modified(path))
        except (OSError, ValueError) as error:
            return "", f"it cannot be read: {reason(error)}"


class StillDisk(LocalDisk):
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
def _text_and_fault(path: str, modified: float | None) -> tuple[str, str]:
    if not os.path.isfile(path):  # opening a FIFO would wait for ever
        return "", "it is no regular file, or a link to nothing"
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return readable(file.read(MAX_CHARS + 1))
