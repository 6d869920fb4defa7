"""Assessing transcripts as they stand, for commands. Nothing is stored."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from guardian.engine.disk import LocalDisk
from guardian.engine.family import Family
from guardian.engine.fold import fold
from guardian.follow.discovery import Transcript, subagents_of
from guardian.follow.reading import UNREADABLE
from guardian.model.settings import Settings
from guardian.session.assessment import Assessment, assess
from guardian.session.profiles import profile_of
from guardian.session.session import Session
from guardian.states.context import Context

OnError = Callable[[Transcript, Exception], None]


def survey(
    transcripts: Iterable[Transcript], settings: Settings, now: float, on_error: OnError, since: float = 0
) -> Iterator[Assessment]:
    """Each session that has had an event since then. One that asks about its relatives waits until all are known."""
    family = Family()
    context = Context(settings, family, LocalDisk())
    waiting: list[tuple[Transcript, Session]] = []
    read: set[str] = set()

    def sessions_in(transcript: Transcript) -> Iterator[Session]:
        read.add(transcript.path)
        for session in fold(transcript, context, since):
            family.note(profile_of(session))
            yield session

    for transcript in transcripts:
        try:
            for session in sessions_in(transcript):
                if session.last_at < since:
                    continue
                assessment = assess(session, transcript.source, context, now)
                if family.take_questions() or (session.parent and session.turn.open):
                    waiting.append((transcript, session))
                else:
                    yield assessment
        except UNREADABLE as error:
            on_error(transcript, error)
    for transcript, session in waiting:
        for subagent in subagents_of(transcript):
            if subagent.path not in read:
                with suppress(*UNREADABLE):
                    list(sessions_in(subagent))
        yield assess(session, transcript.source, context, now)
