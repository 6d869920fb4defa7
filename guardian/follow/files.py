"""Reading a file of lines from where the last reading stopped, or a JSON document anew."""

import os
from contextlib import suppress
from typing import BinaryIO
from zlib import crc32

from guardian.errors import UserError
from guardian.events import Event, Unread
from guardian.follow.cursor import Cursor, Entry, Reading, Restart, Signature, place_of
from guardian.follow.decoding import (
    BAD_RECORD,
    MAX_DOCUMENT_BYTES,
    MAX_RECORD_BYTES,
    decode,
    parse,
    records_of,
)
from guardian.follow.discovery import Transcript
from guardian.formats.base import Parser

_FINGERPRINT_BYTES = 1024
_BUFFER_BYTES = 1 << 18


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
                    cursor.line += whole
                    skipped: list[Event] = [Unread(damaged=True)] if whole else []
                    yield Entry(parser.part, cursor.line, (history and cursor.at) or written, skipped, history)
                    continue
                cursor.line += 1
                if not line.isspace():
                    yield from _entries(parser, line, cursor, written, history)
        finally:
            cursor.fingerprint = _fingerprint(file, cursor.offset)


def read_document(transcript: Transcript, cursor: Cursor, kind: type[Parser], final: bool) -> Reading:
    """Any entry of a document may change, so all are read again. A half-written one changes nothing."""
    written, size = Signature.of(transcript.path)
    if size > MAX_DOCUMENT_BYTES:
        raise UserError(f"it is one JSON document of over {MAX_DOCUMENT_BYTES >> 20} MiB; write JSON Lines instead")
    try:
        with open(transcript.path, "rb") as file:
            records = records_of(decode(file.read()))
    except BAD_RECORD:
        if final:
            raise UserError("it is not whole, valid JSON") from None
        return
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


def _entries(parser: Parser, line: bytes, cursor: Cursor, written: float, history: bool) -> Reading:
    try:
        records = parser.split(decode(line, parser.shape))
    except BAD_RECORD:
        yield Entry(parser.part, cursor.line, (history and cursor.at) or written, [Unread(damaged=True)], history)
        return
    for record in records:
        events = parse(parser, record)
        at = cursor.time_of(parser, written, history)
        yield Entry(parser.part, cursor.line, at, events, history, resumable=record is records[-1])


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
