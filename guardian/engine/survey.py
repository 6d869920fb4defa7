"""Assessing transcripts as they stand, for commands. Nothing is stored."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from guardian.engine.disk import StillDisk
from guardian.engine.family import Family
from guardian.engine.fold import fold
from guardian.follow.discovery import Transcript, subagents_of
from guardian.follow.reading import UNREADABLE
from guardian.live.agents import LocalAgents
from guardian.model.paths import state_folder
from guardian.model.settings import Settings
from guardian.session.assessment import Assessment, assess
from guardian.session.profiles import profile_of
from guardian.session.session import Session
from guardian.states.context import Context
from guardian.store.checkpoints import Checkpoints, borrowed
from guardian.store.records import Lookup
from guardian.store.restraints import Restraints

OnError = Callable[[Transcript, Exception], None]


def survey(
    transcripts: Iterable[Transcript], settings: Settings, now: float, on_error: OnError, since: float = 0
) -> Iterator[Assessment]:
    """Each session that has had an event since then. One that asks about its relatives waits until all are known."""
    with borrowed(settings) as checkpoints:
        reader = _Reader(settings, checkpoints)
        waiting: list[tuple[Transcript, Assessment, set[Lookup]]] = []
        for transcript in transcripts:
            try:
                for session in reader.sessions_in(transcript, since):
                    reader.agents.look(session, now)
                    reader.family.take_lookups()  # those of the last session's report
                    assessment = assess(session, transcript.source, reader.context, now)
                    asked = reader.family.take_lookups()
                    if asked or session.ledger.delegated:  # its report will ask for its subagents' proof
                        waiting.append((transcript, assessment, asked))
                    else:
                        yield assessment
            except UNREADABLE as error:
                on_error(transcript, error)
        for transcript, assessment, asked in waiting:
            reader.meet_subagents(transcript)
            is_alone = reader.family.members(asked).keys() <= {assessment.session.id}
            yield assessment if is_alone else assess(assessment.session, transcript.source, reader.context, now)


class _Reader:
    def __init__(self, settings: Settings, checkpoints: Checkpoints | None) -> None:
        self.family = Family()
        self.agents = LocalAgents(state_folder(settings))
        self.context = Context(
            settings, self.family, StillDisk(), agents=self.agents, restraint=Restraints(settings).load
        )
        self._checkpoints = checkpoints
        self._read: set[str] = set()

    def sessions_in(self, transcript: Transcript, since: float = 0) -> Iterator[Session]:
        self._read.add(transcript.path)
        checkpoint = self._checkpoints.find(transcript) if self._checkpoints else None
        for session in fold(transcript, self.context, since, checkpoint):
            self.family.note(profile_of(session, quoting=self.context.settings.privacy.excerpts))
            if session.last_at >= since:
                yield session

    def meet_subagents(self, transcript: Transcript) -> None:
        """They count even if the command did not name them."""
        for subagent in subagents_of(transcript):
            if subagent.path not in self._read:
                with suppress(*UNREADABLE):
                    list(self.sessions_in(subagent))
