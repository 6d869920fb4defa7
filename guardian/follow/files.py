"""Reading a file of lines from where the last reading stopped, or a JSON document anew."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import BinaryIO
from zlib import crc32

from guardian.events import Event
from guardian.follow.cursor import Cursor, Entry, Reading, Restart, place_of
from guardian.follow.decoding import (
    BAD_RECORD,
    MAX_RECORD_BYTES,
    decode,
    document_records,
    parse,
)
from guardian.follow.discovery import Transcript
from guardian.formats.base import Parser, Record

_FINGERPRINT_BYTES = 1024
_NOISE_BYTES = 400
_BUFFER_BYTES = 1 << 18
_LINES_BETWEEN_PAUSES = 100
"""Lines without events are not handed over, but a long run of them must let the reader pause."""


def was_replaced(path: str, cursor: Cursor) -> bool:
    """An inode proves nothing, since file systems reuse them. The bytes already read do."""
    with open(path, "rb", buffering=0) as file:
        return _fingerprint(file, cursor.offset) != cursor.fingerprint


def read_lines(transcript: Transcript, cursor: Cursor, kind: type[Parser], final: bool) -> Reading:
    """A last line without its newline waits for it, unless this reading is `final`."""
    with open(transcript.path, "rb", buffering=_BUFFER_BYTES) as file:
        written = os.fstat(file.fileno()).st_mtime
        opening: list[Event] = []
        if (parser := cursor.parser("", kind)) is None:
            parser = cursor.parsers[""] = kind()
            opening = _begin(parser, transcript)
        file.seek(cursor.offset)
        try:
            if opening:
                yield Entry("", 0, written, opening, history=True)
            while line := file.readline(MAX_RECORD_BYTES):
                whole = line[-1] == 10
                if not whole and len(line) < MAX_RECORD_BYTES and not (final and _is_whole(line, parser)):
                    return
                cursor.offset += len(line)
                history = cursor.offset <= cursor.history.size
                if cursor.in_long_line or (not whole and len(line) == MAX_RECORD_BYTES):
                    cursor.in_long_line = not whole
                    if cursor.in_long_line:
                        continue
                    records: Sequence[Record | None] = [None]
                elif line.find(parser.noise, 0, _NOISE_BYTES) >= 0:
                    records = ()
                else:
                    records = _records(parser, line)
                cursor.line += 1
                for record in records:
                    if (events := parse(parser, record)) or not cursor.line % _LINES_BETWEEN_PAUSES:
                        at = cursor.time_of(parser, written, history)
                        yield Entry(parser.part, cursor.line, at, events, history, record is records[-1])
        finally:
            cursor.fingerprint = _fingerprint(file, cursor.offset)


def read_document(transcript: Transcript, cursor: Cursor, kind: type[Parser]) -> Reading:
    """Any entry of a document may change, so all are read again."""
    written, records = os.path.getmtime(transcript.path), document_records(transcript.path)
    known = cursor.line if written > cursor.history.modified and cursor.line else len(records)
    parser, cursor.line, cursor.at = kind(), len(records), 0
    yield Restart()
    yield Entry("", 0, written, _begin(parser, transcript), history=True, resumable=False)
    for number, record in enumerate(records, start=1):
        with suppress(*BAD_RECORD):
            for piece in parser.split(record):
                events = parse(parser, piece)
                at = cursor.time_of(parser, written, history=True)
                yield Entry(parser.part, number, at, events, history=number <= known, resumable=False)


def _records(parser: Parser, line: bytes) -> Sequence[Record | None]:
    try:
        return [] if line.isspace() else parser.split(decode(line, parser.shape))
    except BAD_RECORD:
        return [None]


def _begin(parser: Parser, transcript: Transcript) -> list[Event]:
    try:
        return list(parser.begin(place_of(transcript)))
    except BAD_RECORD:
        return []


def _is_whole(line: bytes, parser: Parser) -> bool:
    try:
        decode(line, parser.shape)
    except BAD_RECORD:
        return False
    return True


def _fingerprint(file: BinaryIO, offset: int) -> int:
    length = min(offset, _FINGERPRINT_BYTES)
    return crc32(os.pread(file.fileno(), length, 0) + os.pread(file.fileno(), length, offset - length))
