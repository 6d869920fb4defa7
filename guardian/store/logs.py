"""The JSON Lines logs on disk: their parts, reading them, and keeping them within limits.

The live file keeps its name and is rotated by rename, which `tail -F` follows. A rotated part is
named after the number of its last line.
"""

import os
import re
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import BinaryIO, Literal, TypeVar, get_args

import msgspec
from msgspec import Struct

from guardian.hook import own
from guardian.model.settings import Retention
from guardian.text.times import parse_time

LogName = Literal["alerts", "checks", "nudges", "answers"]
NAMES: tuple[LogName, ...] = get_args(LogName)
PARTS = 5
_TAIL_BYTES = 1 << 18
_PART = re.compile(r"\.[0-9]{9}")
"""Not `.1`, a date or a time stamp, with which the user or logrotate names a copy."""
T = TypeVar("T")


class _Stamp(Struct):
    ts: str = ""
    seq: int = 0


class Log:
    def __init__(self, folder: Path, name: LogName) -> None:
        self.path = folder / f"{name}.jsonl"

    def rotated(self) -> list[Path]:
        """Oldest first."""
        parts = (path for path in self.path.parent.glob(f"{self.path.name}.*") if _PART.fullmatch(path.suffix))
        return sorted(parts, key=lambda path: int(path.suffix[1:]))

    def records(self, kind: type[T]) -> Iterator[T]:
        for path in (*self.rotated(), self.path):
            for line in _lines(path):
                if (record := decoded(line, kind)) is not None:
                    yield record

    def tail(self, count: int, follow: bool) -> Iterator[bytes]:
        """The last lines across rotations, then those that arrive."""
        latest: list[bytes] = []
        for path in reversed([*self.rotated(), self.path]):
            if len(latest) <= count:
                latest[:0] = deque(_lines(path), count + 1 - len(latest))
        yield from latest[max(0, len(latest) - count) :]
        if follow:
            yield from self._follow(latest[-1] if latest else b"")

    def last_seq(self) -> int:
        numbers = [int(path.suffix[1:]) for path in self.rotated()[-1:]]
        with suppress(FileNotFoundError), open(self.path, "rb") as file:
            numbers += [_stamp(line).seq for line in _end_of(file).split(b"\n")[-3:-1]]
        return max(numbers, default=0)

    def cut_torn_line(self) -> None:
        with suppress(FileNotFoundError), open(self.path, "r+b") as file:
            if torn := _end_of(file).rpartition(b"\n")[2]:
                file.truncate(file.tell() - len(torn))

    def rotate(self) -> None:
        numbers = [int(path.suffix[1:]) + 1 for path in self.rotated()[-1:]]
        self.path.rename(f"{self.path}.{max([self.last_seq(), *numbers]):09}")
        self.path.touch(0o600)

    def fit(self, max_size: int) -> None:
        """Delete the oldest parts, leaving room for the live file to reach its share."""
        parts = self.rotated()
        size = max(self.path.stat().st_size, max_size // PARTS) + sum(part.stat().st_size for part in parts)
        while parts and size > max_size:
            size -= parts[0].stat().st_size
            parts.pop(0).unlink()

    def retain(self, limits: Retention, now: float) -> None:
        """Only rotated parts are ever rewritten: rewriting the live file would make `tail -F` repeat it."""
        cutoff = now - limits.max_age
        if not self.path.exists():
            self.path.touch(0o600)
        if _starts_before(self.path, cutoff) or self.path.stat().st_size > limits.max_size:
            self.rotate()
        for part in self.rotated():
            if _starts_before(part, cutoff):
                _drop_lines_before(part, cutoff)
        self.fit(limits.max_size)

    def _follow(self, last: bytes) -> Iterator[bytes]:
        seen = None
        while True:
            with suppress(FileNotFoundError):  # as in the middle of a rotation
                parts, changed = self.rotated(), self.path.stat()
                if seen != (state := (parts, changed.st_mtime_ns, changed.st_size)):
                    news = _lines_after(last, [*parts, self.path])
                    if parts == self.rotated():
                        yield from news
                        seen, last = state, news[-1] if news else last
            time.sleep(0.2)


def decoded(line: bytes, kind: type[T]) -> T | None:
    try:
        return msgspec.json.decode(line, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None


def whole_lines(file: BinaryIO) -> Iterator[bytes]:
    """Stops at a line that is still being written. Reading on would give its second half as a line."""
    return takewhile(lambda line: line.endswith(b"\n"), file)


def _stamp(line: bytes) -> _Stamp:
    return decoded(line, _Stamp) or _Stamp()


def _lines(path: Path) -> Iterator[bytes]:
    with suppress(FileNotFoundError), open(path, "rb") as file:
        yield from whole_lines(file)


def _lines_after(last: bytes, paths: list[Path]) -> list[bytes]:
    data = b""
    for path in reversed(paths):
        data = path.read_bytes() + data
        if last and last in data:
            data = data.rpartition(last)[2]
            break
    return [line + b"\n" for line in data.split(b"\n")[:-1]]


def _end_of(file: BinaryIO) -> bytes:
    file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
    return file.read()


def _is_before(line: bytes, cutoff: float) -> bool:
    return (parse_time(_stamp(line).ts) or 0) < cutoff


def _starts_before(path: Path, cutoff: float) -> bool:
    first = next(_lines(path), None)
    return first is not None and _is_before(first, cutoff)


def _drop_lines_before(part: Path, cutoff: float) -> None:
    if kept := b"".join(line for line in _lines(part) if not _is_before(line, cutoff)):
        own.write(str(part), kept)
    else:
        part.unlink()
