"""Reading a file of lines from where the last reading stopped, or a JSON document anew."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from io import BytesIO
from typing import BinaryIO
from zlib import crc32

from msgspec.structs import replace

from guardian.events import Event
from guardian.follow.cursor import Cursor, Entry, Pause, Reading, Restart, place_of
from guardian.follow.decoding import BAD_RECORD, MAX_RECORD_BYTES, decode, document_records, parse
from guardian.follow.discovery import Transcript
from guardian.formats.base import Parser, Record
from guardian.formats.history import Branching, rewound

_FINGERPRINT_BYTES = 1024
_NOISE_BYTES = 400
BATCH_BYTES = 1 << 20
"""Decoding, parsing and scoring each take a batch in turn, which is a fifth quicker than line by line."""


def was_replaced(path: str, cursor: Cursor) -> bool:
    """An inode proves nothing, since file systems reuse them. The bytes already read do."""
    with open(path, "rb", buffering=0) as file:
        return _fingerprint(file, cursor.offset) != cursor.fingerprint


def read_lines(transcript: Transcript, cursor: Cursor, kind: type[Parser], final: bool) -> Reading:
    """A last line without its newline waits for it, unless this reading is `final`."""
    yield from _read_on(transcript, cursor, kind, final)
    while undone := _newly_undone(cursor.parser("", kind), cursor):
        cursor.parsers, cursor.undone = {}, undone
        cursor.offset, cursor.line, cursor.at, cursor.fingerprint, cursor.in_long_line = 0, 0, 0, 0, False
        yield Restart()
        yield from _read_on(transcript, cursor, kind, final)


def _read_on(transcript: Transcript, cursor: Cursor, kind: type[Parser], final: bool) -> Reading:
    """After a rewind it gives no more events, but looks for further rewinds, so that one new start serves all."""
    with open(transcript.path, "rb") as file:
        written = os.fstat(file.fileno()).st_mtime
        if (parser := cursor.parser("", kind)) is None:
            parser = cursor.parsers[""] = kind()
            events = _begin(parser, transcript)
            yield Entry("", 0, parser.at or written, events, history=True)
        while True:
            start, history_left = cursor.offset, max(cursor.history.size, cursor.told) - cursor.offset
            lines = _next_lines(file, cursor, parser, history_left, final)
            if cursor.offset == start:
                return
            ancient = cursor.history.size - cursor.offset > parser.history_bytes
            entries = [] if ancient else _entries(lines, cursor, parser, written, history=history_left > 0)
            cursor.line, cursor.fingerprint = cursor.line + len(lines), _fingerprint(file, cursor.offset)
            if not isinstance(parser, Branching):
                yield from entries
            elif not _newly_undone(parser, cursor):
                cursor.told = max(cursor.told, cursor.offset)
                yield from _less_undone(entries, cursor.undone) if cursor.undone else entries
            yield Pause()


def _entries(lines: list[bytes | None], cursor: Cursor, parser: Parser, written: float, history: bool) -> list[Entry]:
    numbered = enumerate(lines, start=cursor.line + 1)
    entries = []
    for number, record in [(number, record) for number, line in numbered for record in _records(parser, line)]:
        parser.line = number
        if events := parse(parser, record):
            entries.append(Entry(parser.part, number, cursor.time_of(parser, written, history), events, history))
    return entries


def _newly_undone(parser: Parser | None, cursor: Cursor) -> list[tuple[int, int]]:
    """All the rewound lines, if the parser has found more than this reading passes over."""
    return parser.undone if isinstance(parser, Branching) and len(parser.undone) > len(cursor.undone) else []


def _less_undone(entries: list[Entry], undone: list[tuple[int, int]]) -> Iterator[Entry]:
    for entry in entries:
        is_undone = any(first <= entry.line <= last for first, last in undone)
        yield replace(entry, events=list(rewound(entry.events))) if is_undone else entry


def read_document(transcript: Transcript, cursor: Cursor, kind: type[Parser]) -> Reading:
    """Any entry of a document may change, so all are read again."""
    written, records = os.path.getmtime(transcript.path), document_records(transcript.path)
    known = cursor.line if written > cursor.history.modified and cursor.line else len(records)
    parser, cursor.line, cursor.at = kind(), len(records), 0
    yield Restart()
    yield Entry("", 0, written, _begin(parser, transcript), history=True)
    for number, record in enumerate(records, start=1):
        with suppress(*BAD_RECORD):
            for piece in parser.split(record):
                events = parse(parser, piece)
                at = cursor.time_of(parser, written, history=True)
                yield Entry(parser.part, number, at, events, history=number <= known)


def _next_lines(file: BinaryIO, cursor: Cursor, parser: Parser, history_left: int, final: bool) -> list[bytes | None]:
    """Moves the cursor over a batch that is all history or all news. None stands for a line too long."""
    file.seek(cursor.offset)
    chunk = file.read(history_left if 0 < history_left < BATCH_BYTES else BATCH_BYTES)
    whole = BytesIO(chunk).readlines()  # five times as quick as bytes.split
    rest = b""
    if whole and not chunk.endswith(b"\n"):
        whole[-1] += file.readline(MAX_RECORD_BYTES)
        rest = b"" if whole[-1].endswith(b"\n") else whole.pop()
    lines: list[bytes | None] = [None, *whole[1:]] if cursor.in_long_line and whole else [*whole]
    cursor.in_long_line = len(rest) >= MAX_RECORD_BYTES or (cursor.in_long_line and not whole)
    if final and rest and not cursor.in_long_line and None not in _records(parser, rest):
        lines, rest = [*lines, rest], b""
    cursor.offset = file.tell() - (0 if cursor.in_long_line else len(rest))
    return lines


def _records(parser: Parser, line: bytes | None) -> Sequence[Record | None]:
    if line is None:
        return [None]
    if line.isspace() or line.find(parser.noise, 0, _NOISE_BYTES) >= 0:
        return ()
    try:
        return parser.split(decode(line, parser.shape))
    except BAD_RECORD:
        return [None]


def _begin(parser: Parser, transcript: Transcript) -> list[Event]:
    try:
        return list(parser.begin(place_of(transcript)))
    except BAD_RECORD:
        return []


def _fingerprint(file: BinaryIO, offset: int) -> int:
    length = min(offset, _FINGERPRINT_BYTES)
    return crc32(os.pread(file.fileno(), length, 0) + os.pread(file.fileno(), length, offset - length))
