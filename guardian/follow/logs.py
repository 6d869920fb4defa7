"""Reading on in a plain log, across its rotations."""

import os
import re
from contextlib import suppress
from pathlib import Path

from guardian.follow.cursor import Cursor, Reading, Signature
from guardian.follow.decoding import BAD_RECORD
from guardian.follow.discovery import Transcript
from guardian.follow.files import read_lines, was_replaced
from guardian.formats.text_log import TextLog

_TAIL_BYTES = 8192


def read_log(transcript: Transcript, cursor: Cursor, final: bool) -> Reading:
    """A rotated log goes on where the old one ended, so the cursor may stand in any of its files."""
    parser = cursor.parsers[""] = cursor.parser("", TextLog) or TextLog(patterns=transcript.source.patterns)
    if was_replaced(transcript.path, cursor):
        cursor.history = Signature(0, 0)
        for number, path in enumerate(_unfinished(Path(transcript.path), cursor, parser.written)):
            if number:
                _start_over(cursor)
            yield from _read_file(transcript._replace(path=path), cursor, parser, final=True)
        if not os.path.getsize(transcript.path):  # its writer may not have let go of the old file yet
            return
        _start_over(cursor)
    yield from _read_file(transcript, cursor, parser, final)


def _read_file(transcript: Transcript, cursor: Cursor, parser: TextLog, final: bool) -> Reading:
    with open(transcript.path, "rb") as file:
        stat = os.fstat(file.fileno())
        tail = os.pread(file.fileno(), _TAIL_BYTES, max(0, stat.st_size - _TAIL_BYTES))
    with suppress(*BAD_RECORD):
        parser.set_clock(reversed(tail.decode("utf-8-sig", "replace").splitlines()), stat.st_mtime)
    yield from read_lines(transcript, cursor, TextLog, final)


def _unfinished(log: Path, cursor: Cursor, since: float) -> list[str]:
    """The rotated file in which the cursor stands, and those rotated after it: `a.log.1`, `a-2027-01-15.log`."""
    stem, suffix = re.escape(log.stem), re.escape(log.suffix)
    is_rotated = re.compile(rf"{stem}(?:{suffix}[-._](?:\d[\dT._-]*|old)|[-._]\d{{4}}[\dT._-]+{suffix})").fullmatch
    rotated = [path for path in log.parent.iterdir() if is_rotated(path.name) and path.is_file()]
    times = {str(path): path.stat().st_mtime for path in rotated if os.access(path, os.R_OK)}
    recent = sorted((path for path in times if times[path] >= since), key=times.__getitem__)
    return next((recent[number:] for number, path in enumerate(recent) if not was_replaced(path, cursor)), [])


def _start_over(cursor: Cursor) -> None:
    cursor.offset, cursor.line, cursor.fingerprint = 0, 0, 0
