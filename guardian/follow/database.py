"""Reading another program's SQLite database while it writes: read-only, and a page of rows at a time."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from guardian.errors import UserError
from guardian.events import Unread
from guardian.follow.cursor import Cursor, Entry, Pause, Reading, Restart, Signature, place_of
from guardian.follow.decoding import BAD_RECORD, parse
from guardian.follow.discovery import Transcript
from guardian.formats.base import Place, Query, Rewritten, TableParser

_LOCK_WAIT_SECONDS = 0.2
_QUERY_SECONDS = 15
_DAMAGED = "the database is damaged"
_MAX_PARSERS = 200
"""A session whose parser has been dropped is read from its start when it changes again."""


@contextmanager
def opened(path: str) -> Iterator[Query]:
    uri = f"{Path(path).absolute().as_uri()}?mode=ro"
    with closing(sqlite3.connect(uri, uri=True, timeout=_LOCK_WAIT_SECONDS)) as database:
        database.row_factory = sqlite3.Row
        database.text_factory = lambda data: data.decode(errors="replace")

        def query(sql: str, *parameters: object) -> list[dict[str, Any]]:
            deadline = time.monotonic() + _QUERY_SECONDS
            database.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)
            try:
                return [dict(row) for row in database.execute(sql, parameters).fetchall()]
            except (UnicodeDecodeError, MemoryError):  # a bad byte in a name, or in a length
                raise UserError(_DAMAGED) from None

        yield query


def read_tables(transcript: Transcript, cursor: Cursor, kind: type[TableParser], since: float) -> Reading:
    """`since` leaves out the sessions that were already old when the database was first read."""
    place, written = place_of(transcript), Signature.of(transcript.path).modified
    with opened(transcript.path) as query:
        try:
            changed, mark = kind.changed(query, cursor.mark, since)
            cursor.mark = None if mark is None else int(mark)  # any cell may hold any type
        except BAD_RECORD:
            raise UserError(_DAMAGED) from None
        known = filter(None, (cursor.parser(part, kind) for part in list(cursor.parsers)))
        unsettled = [parser.part for parser in known if parser.unsettled() and (parser.at or 0) >= since]
        cursor.queue = list(
            dict.fromkeys([*cursor.queue, *(part for part in changed if isinstance(part, str)), *unsettled])
        )
        while cursor.queue:
            part = cursor.queue[0]
            try:
                yield from _session(query, place, cursor, kind, part, written)
            except Rewritten:
                del cursor.parsers[part]
                yield Pause()
                continue
            except BAD_RECORD:  # a row that cannot even be placed costs this reading of its session, and no other
                yield Entry(part, 0, written, [Unread(damaged=True)], history=True)
            del cursor.queue[0]


def _session(query: Query, place: Place, cursor: Cursor, kind: type[TableParser], part: str, written: float) -> Reading:
    known = cursor.parser(part, kind)
    cursor.parsers.pop(part, None)
    parser = cursor.parsers[part] = known or kind(part=part)
    if len(cursor.parsers) > _MAX_PARSERS:
        del cursor.parsers[next(iter(cursor.parsers))]
    if not known:
        yield Restart(part)
    at = parser.at
    for line, record in parser.pull(query, place):
        events = parse(parser, record)
        at = parser.at = parser.at or at
        yield Entry(part, line, at or written, events, history=(at or written) <= cursor.history.modified)
        yield Pause()
