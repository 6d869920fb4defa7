"""Scoring transcripts as they stand, for commands. Nothing is stored."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from guardian.engine import agent_files
from guardian.engine.fold import fold
from guardian.follow.discovery import Transcript, subagents_of
from guardian.follow.reading import UNREADABLE
from guardian.model.settings import Settings
from guardian.session.assessment import Assessment, Surroundings
from guardian.session.family import Family
from guardian.session.session import Session

OnError = Callable[[Transcript, Exception], None]
_MAX_DOUBTFUL = 100


def survey(
    transcripts: Iterable[Transcript], settings: Settings, now: float, on_error: OnError, since: float = 0
) -> Iterator[Assessment]:
    """Each session that has had an event since then. One that looks stalled waits for its relatives."""
    family = Family()
    doubtful: list[tuple[Transcript, Session]] = []

    def assess(transcript: Transcript, session: Session) -> Assessment:
        around = Surroundings(
            transcript.source.window,
            family.alive_at(session.id, now),
            family.is_abandoned(session, now),
            agent_files.memory_lines(session),
            agent_files.skill_files(session),
        )
        return Assessment(session, settings, now, around)

    for transcript in transcripts:
        try:
            for session in fold(transcript, since):
                family.note(session)
                if session.activity.last_at < since:
                    continue
                assessment = assess(transcript, session)
                if assessment.activity == "stalled" and len(doubtful) < _MAX_DOUBTFUL:
                    doubtful.append((transcript, session))
                else:
                    yield assessment
        except UNREADABLE as error:
            on_error(transcript, error)
    for transcript, session in doubtful:
        if not family.alive_at(session.id, now):
            for subagent in subagents_of(transcript):
                with suppress(*UNREADABLE):
                    for child in fold(subagent):
                        family.note(child)
        yield assess(transcript, session)
