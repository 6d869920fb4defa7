"""Folding what a transcript gives into sessions."""

from collections.abc import Iterator

from guardian.follow.cursor import Cursor, Entry, Restart, Signature
from guardian.follow.discovery import Transcript
from guardian.follow.reading import read
from guardian.model.settings import Source
from guardian.session.session import Session
from guardian.states.context import Context
from guardian.states.tracker import View
from guardian.text.excerpt import label


def new_session(transcript: Transcript, cursor: Cursor, part: str) -> Session:
    name = label(part or transcript.name)
    return Session(name, transcript.path, cursor.format, agent=cursor.format, source=transcript.source.name or None)


def feed(session: Session, entry: Entry, source: Source, context: Context) -> None:
    session.feed(entry.events, View(session, source, context, entry.at, entry.line))


def walk(
    transcript: Transcript, since: float = 0, checkpoint: tuple[Cursor, Session] | None = None
) -> Iterator[tuple[Session, Entry | None]]:
    """All of a transcript, or all after a checkpoint: each entry beside the session that it is yet to be fed to.

    Each session comes once more, with None, when it is complete.
    """
    cursor, sessions = (checkpoint[0], {"": checkpoint[1]}) if checkpoint else (Cursor(), {})
    cursor.history = Signature.of(transcript.path)
    for entry in read(transcript, cursor, since, final=True):
        if isinstance(entry, Restart):
            if entry.part is not None:  # a database's next session; otherwise what was read is void
                yield from ((session, None) for session in sessions.values() if session.started)
            sessions = {}
        elif isinstance(entry, Entry) and entry.events:
            if entry.part not in sessions:
                sessions[entry.part] = new_session(transcript, cursor, entry.part)
            yield sessions[entry.part], entry
    yield from ((session, None) for session in sessions.values() if session.started)


def fold(
    transcript: Transcript, context: Context, since: float = 0, checkpoint: tuple[Cursor, Session] | None = None
) -> Iterator[Session]:
    for session, entry in walk(transcript, since, checkpoint):
        if entry is None:
            yield session
        else:
            feed(session, entry, transcript.source, context)
