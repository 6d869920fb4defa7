"""How far a transcript has been read, and what reading on gives."""

import errno
import os
from collections.abc import Generator, Iterator
from contextlib import suppress
from functools import cache
from glob import glob
from pathlib import PurePath
from stat import S_ISREG
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from guardian.events import Event
from guardian.follow.discovery import Transcript
from guardian.formats import FORMATS
from guardian.formats.base import Parser, Place

_MAX_SIDE_FILE_BYTES = 6 << 20
_MAX_RELATIVE_BYTES = 256 << 20
_COMPANIONS = dict(pair for format in FORMATS.values() for pair in format.companions)
P = TypeVar("P", bound=Parser)


class Signature(NamedTuple):
    """What `stat` says. A database's commits show only in its write-ahead log, so that is added in."""

    modified: float
    size: int

    @classmethod
    def of(cls, path: str) -> "Signature":
        stat = os.stat(path)
        if not S_ISREG(stat.st_mode):  # opening a FIFO would wait for ever
            raise OSError(errno.EINVAL, "it is not a regular file")
        modified, size = stat.st_mtime, stat.st_size
        if path.endswith((".jsonl", ".json", ".log")):
            return cls(modified, size)
        if os.path.exists(path + "-wal"):
            log = os.stat(path + "-wal")
            modified, size = max(modified, log.st_mtime if log.st_size else 0), size + log.st_size
        folder, name = os.path.split(path)
        if companion := _COMPANIONS.get(name):
            with suppress(OSError):
                size += os.path.getsize(os.path.join(folder, companion))
        return cls(modified, size)


class Entry(Struct, frozen=True):
    """The events of one record. `history` marks one that was written before Guardian was looking."""

    part: str
    line: int
    at: float
    events: list[Event]
    history: bool


class Restart(NamedTuple):
    """What was read of one session, or of all, no longer stands, and follows again from its start."""

    part: str | None = None


class Pause:
    """Here the cursor is right, so the reading may be dropped and taken up again later."""


Reading = Generator[Entry | Restart | Pause, None, None]


class Cursor(Struct):
    format: str = ""
    layout: str = ""
    parsers: dict[str, Any] = {}
    """By session in a database; a file has one, under the empty name."""
    line: int = 0
    at: float = 0
    history: Signature = Signature(0, 0)

    offset: int = 0
    fingerprint: int = 0
    in_long_line: bool = False
    undone: list[tuple[int, int]] = []
    """The rewound lines that were known when this reading started from the top."""
    told: int = 0
    """The offset up to which events were given, also by a reading before that."""

    mark: int | None = None
    queue: list[str] = []

    def parser(self, part: str, kind: type[P]) -> P | None:
        if isinstance(stored := self.parsers.get(part), dict):
            self.parsers[part] = msgspec.convert(stored, kind)
        return self.parsers.get(part)

    def time_of(self, parser: Parser, written: float, history: bool) -> float:
        """A record with no time of its own is as old as the one before it, or as the last write."""
        self.at = parser.at or self.at
        return parser.at or (history and self.at) or written


def place_of(transcript: Transcript) -> Place:
    folder = os.path.dirname(transcript.path)

    def readable(name: str) -> str | None:
        path = os.path.normpath(os.path.join(folder, name))
        return path if os.path.isfile(path) and os.access(path, os.R_OK) else None

    @cache
    def beside(name: str) -> bytes:
        if not (path := readable(name)):
            return b""
        with open(path, "rb") as file:
            file.seek(max(0, os.path.getsize(path) - _MAX_SIDE_FILE_BYTES))
            return file.read(_MAX_SIDE_FILE_BYTES)

    def find(pattern: str) -> list[str]:
        return sorted(glob(pattern, root_dir=folder))

    def lines(name: str) -> Iterator[bytes]:
        if path := readable(name):
            with open(path, "rb") as file:
                while file.tell() < _MAX_RELATIVE_BYTES and (line := file.readline(_MAX_SIDE_FILE_BYTES)):
                    yield line

    return Place(PurePath(transcript.path), beside, transcript.source.patterns, find, lines)
