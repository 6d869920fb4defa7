"""Which format a file has, and how it is laid out."""

import codecs
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import BinaryIO, Literal

from guardian.errors import UserError
from guardian.follow.database import opened
from guardian.follow.decoding import BAD_RECORD, MAX_DOCUMENT_BYTES, MAX_RECORD_BYTES, decode, document_records
from guardian.formats import FORMATS, KNOWN, UNKNOWN
from guardian.formats.base import Format
from guardian.formats.log_lines import plain, read_line

Layout = Literal["lines", "document", "database"]

_SQLITE = b"SQLite format 3\0"
_SAMPLE_RECORDS = 50
_LEVELLED_LINES = 3
_TEXT = FORMATS["text"]
_DOCUMENT_START = re.compile(rb"\s*(?:\[\s*(?:\{|\]|$)|\{[ \t\r]*\n)")
_TEXT_NAME = re.compile(r"\.(?:log|txt|out)(?:\.\d+)?$", re.IGNORECASE)


class UnknownFormatError(UserError):
    def __init__(self) -> None:
        super().__init__(
            f"its format is not one that Guardian recognises ({', '.join(format.name for format in KNOWN)}). "
            "Name one with --input-format, or with `format` under its source"
        )


def detect(path: str, wanted: str) -> tuple[Format, Layout] | None:
    """None while the file holds too little to tell. `wanted` is a format's name, or `auto`."""
    with open(path, "rb") as file:
        head = file.read(4096).removeprefix(codecs.BOM_UTF8)
        if head.startswith(_SQLITE):
            return _database_format(path, wanted)
        if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise UserError("it is encoded as UTF-16; save it as UTF-8")
        if not head.strip() and len(head) < 4096:
            return None
        file.seek(0)
        named = FORMATS.get(wanted)
        if named and not named.parser:
            raise UserError(f"it is not a SQLite database, as the format {wanted} requires")
        if not named and _TEXT_NAME.search(path):
            return _format_of_log(path, head, file)
        if named is not _TEXT and _is_document(path, head, file):
            return named or _format_of_document(path) or UNKNOWN, "document"
        if named:
            return named, "lines"
        format = _first_to_recognise(_line_sample(file)) or (_TEXT if _has_levels(_line_sample(file)) else None)
        if not format and b"}\r{" in os.pread(file.fileno(), MAX_RECORD_BYTES, 0):
            raise UserError("its lines end in CR alone; save it with LF or CRLF")
        return None if not format and _is_half_written(head) else (format or UNKNOWN, "lines")


def _format_of_document(path: str) -> Format | None:
    format = _first_to_recognise(document_records(path)[:_SAMPLE_RECORDS])
    return None if format is _TEXT else format


def _format_of_log(path: str, head: bytes, file: BinaryIO) -> tuple[Format, Layout] | None:
    """A file named like a log is one, whatever JSON it prints, unless most of it is a transcript."""
    if _DOCUMENT_START.match(head):
        with suppress(UserError):
            if format := _format_of_document(path):
                return format, "document"
    sample = list(_line_sample(file))
    records = [record for record in sample if isinstance(record, dict) and not _TEXT.recognises(record)]
    format = _first_to_recognise(records) if 2 * len(records) > len(sample) else None
    return None if not format and _is_half_written(head) else (format or _TEXT, "lines")


def _is_half_written(head: bytes) -> bool:
    return head.startswith(b"{") and b"\n" not in head and not head.rstrip().endswith(b"}")


def _has_levels(sample: Iterable[object]) -> bool:
    """Then it is a plain log, whatever its name."""
    return sum(isinstance(line, str) and read_line(plain(line)).level is not None for line in sample) >= _LEVELLED_LINES


def _database_format(path: str, wanted: str) -> tuple[Format, Layout] | None:
    with opened(path) as query:
        tables = {row["name"] for row in query("SELECT name FROM sqlite_master WHERE type = 'table'")}
    for format in KNOWN:
        if format.table_parser and format.tables <= tables and wanted in ("auto", format.name):
            return format, "database"
    if tables and wanted != "auto":
        raise UserError(f"it is a database, but without the tables of the format {wanted}")
    return (UNKNOWN, "database") if tables else None


def _is_document(path: str, head: bytes, file: BinaryIO) -> bool:
    if _DOCUMENT_START.match(head):
        return True
    if not (path.lower().endswith(".json") and head.lstrip().startswith(b"{")):
        return False
    first = file.readline(MAX_DOCUMENT_BYTES)
    return not (first.rstrip().endswith(b"}") and (file.read(4096).strip() or b'"messages"' not in first))


def _line_sample(file: BinaryIO) -> Iterator[object]:
    file.seek(0)
    lines = islice(iter(lambda: file.readline(MAX_RECORD_BYTES), b""), _SAMPLE_RECORDS)
    return (_record_or_text(line) for line in lines if not line.isspace())


def _record_or_text(line: bytes) -> object:
    try:
        return decode(line)
    except BAD_RECORD:
        return None if line.lstrip().startswith(b"{") else line.decode(errors="replace")


def _first_to_recognise(sample: Iterable[object]) -> Format | None:
    records = (record for record in sample if isinstance(record, dict))
    log = None
    for format in (format for record in records for format in KNOWN if format.recognises(record)):
        if format is not _TEXT:  # transcripts hold log records too
            return format
        log = format
    return log
