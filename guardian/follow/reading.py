"""Reading on in a transcript of any layout."""

import sqlite3

from guardian.errors import UserError
from guardian.follow.cursor import Cursor, Reading, Restart, Signature
from guardian.follow.database import read_tables
from guardian.follow.detection import UnknownFormatError, detect
from guardian.follow.discovery import Transcript
from guardian.follow.files import read_document, read_lines, was_replaced
from guardian.follow.logs import read_log
from guardian.follow.parents import with_parents_told_apart
from guardian.formats import FORMATS, UNKNOWN

UNREADABLE = (OSError, sqlite3.Error, UserError)


def read(transcript: Transcript, cursor: Cursor, since: float = 0, final: bool = False) -> Reading:
    """Raises one of UNREADABLE. A `final` reading is the only one: it cannot wait for more."""
    reading = _read(transcript, cursor, since, final)
    return with_parents_told_apart(reading, dict(transcript.neighbours)) if transcript.neighbours else reading


def _read(transcript: Transcript, cursor: Cursor, since: float, final: bool) -> Reading:
    if transcript.path != transcript.path.encode(errors="replace").decode():
        raise UserError("its name is not UTF-8; rename it")
    if cursor.layout == "lines" and cursor.format != "text" and was_replaced(transcript.path, cursor):
        _rewind(cursor, Signature.of(transcript.path))
        yield Restart()
    if cursor.format in ("", UNKNOWN.name):
        if not (detected := detect(transcript.path, transcript.source.format)):
            return
        if final and detected[0] is UNKNOWN:
            raise UnknownFormatError
        if cursor.format and detected[0] is not UNKNOWN:
            _rewind(cursor, cursor.history)
            yield Restart()
        cursor.format, cursor.layout = detected[0].name, detected[1]
    format = FORMATS[cursor.format]
    if cursor.layout == "database" and format.table_parser:
        yield from read_tables(transcript, cursor, format.table_parser, since)
    elif cursor.format == "text":
        yield from read_log(transcript, cursor, final)
    elif cursor.layout == "lines" and format.parser:
        yield from read_lines(transcript, cursor, format.parser, final)
    elif format.parser and format is not UNKNOWN:  # a stray package.json is no sign of blindness
        yield from read_document(transcript, cursor, format.parser)


def _rewind(cursor: Cursor, history: Signature) -> None:
    fresh = Cursor(history=history)
    for name in Cursor.__struct_fields__:
        setattr(cursor, name, getattr(fresh, name))
