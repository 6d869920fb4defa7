"""Reading on in a transcript of any layout, and folding what it gives into sessions."""

import sqlite3
from collections.abc import Iterator
from pathlib import PurePath

from guardian.errors import UserError
from guardian.events import Unread
from guardian.follow.cursor import Cursor, Entry, Reading, Restart, Signature
from guardian.follow.database import read_tables
from guardian.follow.decoding import BAD_RECORD
from guardian.follow.detection import UnknownFormatError, detect
from guardian.follow.discovery import Transcript
from guardian.follow.files import read_document, read_lines, was_replaced
from guardian.formats import FORMATS, UNKNOWN
from guardian.session import Session
from guardian.text.excerpt import label

UNREADABLE = (OSError, sqlite3.Error, UserError)


def read(transcript: Transcript, cursor: Cursor, since: float = 0, final: bool = False) -> Reading:
    """Raises one of UNREADABLE. A `final` reading is the only one: it cannot wait for more."""
    if transcript.path != transcript.path.encode(errors="replace").decode():
        raise UserError("its name is not UTF-8; rename it")
    if cursor.layout == "lines" and was_replaced(transcript.path, cursor):
        if cursor.format == "text":  # a rotated log goes on where the old one ended
            cursor.offset, cursor.line, cursor.fingerprint, cursor.history = 0, 0, 0, Signature(0, 0)
        else:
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
    elif cursor.layout == "lines" and format.parser:
        yield from read_lines(transcript, cursor, format.parser, final)
    elif format.parser and format is not UNKNOWN:  # a stray package.json is no sign of blindness
        yield from read_document(transcript, cursor, format.parser)


def new_session(transcript: Transcript, cursor: Cursor, part: str) -> Session:
    name = label(part or PurePath(transcript.path).stem)
    return Session(name, transcript.path, cursor.format, agent=cursor.format, source=transcript.source.name or None)


def feed(session: Session, entry: Entry) -> None:
    for event in entry.events:
        try:
            session.feed(event, entry.line, entry.at)
        except BAD_RECORD:  # a value of a type that its format let through
            session.feed(Unread(damaged=True), entry.line, entry.at)


def walk(transcript: Transcript, since: float = 0) -> Iterator[tuple[Session, Entry | None]]:
    """All of a transcript, for a command: each entry beside the session that it is yet to be fed to.

    Each session comes once more, with None, when it is complete.
    """
    cursor = Cursor(history=Signature.of(transcript.path))
    sessions: dict[str, Session] = {}
    for entry in read(transcript, cursor, since, final=True):
        if isinstance(entry, Restart):  # a database's next session
            yield from ((session, None) for session in sessions.values() if session.started)
            sessions = {}
        elif isinstance(entry, Entry) and entry.events:
            if entry.part not in sessions:
                sessions[entry.part] = new_session(transcript, cursor, entry.part)
            yield sessions[entry.part], entry
    yield from ((session, None) for session in sessions.values() if session.started)


def fold(transcript: Transcript, since: float = 0) -> Iterator[Session]:
    for session, entry in walk(transcript, since):
        if entry is None:
            yield session
        else:
            feed(session, entry)


def _rewind(cursor: Cursor, history: Signature) -> None:
    fresh = Cursor(history=history)
    for name in Cursor.__struct_fields__:
        setattr(cursor, name, getattr(fresh, name))
