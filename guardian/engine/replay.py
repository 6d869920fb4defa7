"""Whole transcripts as stories, for commands. Nothing is stored, and no process is probed."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from guardian.engine.chronicler import Chronicler
from guardian.engine.disk import StillDisk
from guardian.engine.family import Family
from guardian.engine.fold import walk
from guardian.engine.survey import OnError
from guardian.follow.discovery import Transcript, subagents_of
from guardian.follow.reading import UNREADABLE
from guardian.model.reports import Alert, Report
from guardian.model.settings import Settings
from guardian.session.assessment import Assessment
from guardian.session.profiles import profile_of
from guardian.session.session import Session
from guardian.states.context import Context, Disk
from guardian.store.checkpoints import Checkpoints, borrowed
from guardian.store.records import Chronicle, Lookup, Record


@dataclass
class Story:
    records: list[Record]
    """The last is of the present turn."""
    alerts: list[Alert]
    """Those that this reading raised; after a checkpoint, the earlier ones are only in the records."""
    assessment: Assessment
    """At its end."""

    @cached_property
    def report(self) -> Report:
        return self.assessment.report()


def replay(
    transcripts: Iterable[Transcript], settings: Settings, on_error: OnError, until: float = 0, since: float = 0
) -> Iterator[Story]:
    """From their start, and without the disk, which shows only the present."""
    return _Player(settings, Disk(), None, until, since).stories(transcripts, on_error)


def recount(
    transcripts: Iterable[Transcript], settings: Settings, on_error: OnError, until: float = 0, since: float = 0
) -> Iterator[Story]:
    """As the daemon records them. What it has recorded already is not read again."""
    with borrowed(settings) as checkpoints:
        yield from _Player(settings, StillDisk(), checkpoints, until, since).stories(transcripts, on_error)


class _Played(NamedTuple):
    story: Story
    asked: set[Lookup]
    edition: int
    """Of the family that answered."""


class _Player:
    """A session that asked about relatives is played again, from its start, if it did not know them all."""

    def __init__(
        self, settings: Settings, disk: Disk, checkpoints: Checkpoints | None, until: float, since: float
    ) -> None:
        self._family = Family()
        self._context = Context(settings, self._family, disk)
        self._checkpoints, self._until, self._since = checkpoints, until, since
        self._met: set[str] = set()
        self._early: dict[Transcript, list[_Played]] = {}
        self._resumed: dict[str, Transcript] = {}
        """By session. Of these the family knows only the end."""

    def stories(self, transcripts: Iterable[Transcript], on_error: OnError) -> Iterator[Story]:
        waiting: list[tuple[Transcript, list[_Played]]] = []
        for transcript in transcripts:
            try:
                played = self._first_play(transcript)
            except UNREADABLE as error:
                on_error(transcript, error)
                continue
            if any(one.asked for one in played):
                waiting.append((transcript, played))
            else:
                yield from (one.story for one in played)
        for transcript, played in waiting:
            with suppress(*UNREADABLE):
                played = self._with_relatives(transcript, played)
            yield from (one.story for one in played)

    def _first_play(self, transcript: Transcript) -> list[_Played]:
        """Its subagents go first, even if the command did not name them, which mostly spares it a second play."""
        for subagent in subagents_of(transcript):
            if subagent.path not in self._met:
                with suppress(*UNREADABLE):
                    self._early[subagent] = self._play(subagent, resuming=True)
        return self._early.pop(transcript, None) or self._play(transcript, resuming=True)

    def _with_relatives(self, transcript: Transcript, played: list[_Played]) -> list[_Played]:
        while unknown := {relative for one in played for relative in self._unknown_to(one)}:
            for relative in unknown & self._resumed.keys():
                self._play(self._resumed.pop(relative))
            played = self._play(transcript)
        return played

    def _unknown_to(self, played: _Played) -> set[str]:
        kin = self._family.members(played.asked)
        kin.pop(played.story.assessment.session.id, None)
        return {session for session, edition in kin.items() if edition > played.edition or session in self._resumed}

    def _play(self, transcript: Transcript, resuming: bool = False) -> list[_Played]:
        self._met.add(transcript.path)
        played = []
        for teller, edition in list(self._told(transcript, resuming)):
            if teller.session.last_at >= self._since:
                last = teller.finish(self._until)
                story = Story([*teller.records, teller.record()], teller.alerts, last)
                played.append(_Played(story, teller.chronicle.asked, edition))
        return played

    def _told(self, transcript: Transcript, resuming: bool) -> Iterator[tuple[Chronicler, int]]:
        """Each session, played to its last event."""
        tellers: dict[int, tuple[Chronicler, int]] = {}  # by identity, since a session may learn its id late
        kept = self._checkpoints.history(transcript, self._since) if self._checkpoints and resuming else None
        if kept:
            teller = self._teller(transcript, kept.session, kept.chronicle)
            teller.records = kept.records
            tellers[id(kept.session)] = teller, 0  # the daemon tells of each session as if it were alone
        for session, entry in walk(transcript, self._since, (kept.cursor, kept.session) if kept else None):
            if id(session) not in tellers:
                tellers[id(session)] = self._teller(transcript, session, Chronicle()), self._family.edition
            if entry:
                tellers[id(session)][0].take(entry)
            else:
                self._family.note(profile_of(session))
                self._resumed.pop(session.id, None)
                if kept and session is kept.session:
                    self._resumed[session.id] = transcript
                yield tellers.pop(id(session))

    def _teller(self, transcript: Transcript, session: Session, chronicle: Chronicle) -> Chronicler:
        return Chronicler(session, chronicle, transcript.source, self._context, self._family, self._context.disk)
