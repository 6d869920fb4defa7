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
from guardian.store.checkpoints import Checkpoints, Kept, borrowed
from guardian.store.records import Chronicle, Lookup, TurnRecord


@dataclass
class Story:
    records: list[TurnRecord]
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
    return _Reader(settings, Disk(), None, until, since).stories(transcripts, on_error)


def recount(
    transcripts: Iterable[Transcript], settings: Settings, on_error: OnError, until: float = 0, since: float = 0
) -> Iterator[Story]:
    """As the daemon records them. What it has recorded already is not read again."""
    with borrowed(settings) as checkpoints:
        yield from _Reader(settings, StillDisk(), checkpoints, until, since).stories(transcripts, on_error)


class _Draft(NamedTuple):
    """A story that holds unless its questions have relatives that it did not know."""

    story: Story
    asked: set[Lookup]
    family_edition: int


class _Reader:
    """Reads each transcript once, taking up from the daemon's records where it can.

    One that asked about relatives waits until all are read. If it has any that it did not know, or knew only as they
    ended, those and then itself are read again from their start.
    """

    def __init__(
        self, settings: Settings, disk: Disk, checkpoints: Checkpoints | None, until: float, since: float
    ) -> None:
        self._family = Family()
        self._context = Context(settings, self._family, disk)
        self._checkpoints, self._until, self._since = checkpoints, until, since
        self._met: set[str] = set()
        self._early: dict[Transcript, list[_Draft]] = {}
        self._resumed: dict[str, Transcript] = {}
        """By session. Of these the family knows only the end."""

    def stories(self, transcripts: Iterable[Transcript], on_error: OnError) -> Iterator[Story]:
        waiting: list[tuple[Transcript, list[_Draft]]] = []
        for transcript in transcripts:
            try:
                drafts = self._first_drafts(transcript)
            except UNREADABLE as error:
                on_error(transcript, error)
                continue
            if any(draft.asked for draft in drafts):
                waiting.append((transcript, drafts))
            else:
                yield from (draft.story for draft in drafts)
        for transcript, drafts in waiting:
            with suppress(*UNREADABLE):
                drafts = self._with_relatives(transcript, drafts)
            yield from (draft.story for draft in drafts)

    def _first_drafts(self, transcript: Transcript) -> list[_Draft]:
        """Its subagents go first, even if the command did not name them, which mostly spares it a second reading."""
        for subagent in subagents_of(transcript):
            if subagent.path not in self._met:
                with suppress(*UNREADABLE):
                    self._early[subagent] = self._read(subagent, self._kept(subagent))
        return self._early.pop(transcript, None) or self._read(transcript, self._kept(transcript))

    def _with_relatives(self, transcript: Transcript, drafts: list[_Draft]) -> list[_Draft]:
        while unknown := {relative for draft in drafts for relative in self._unknown_to(draft)}:
            for relative in unknown & self._resumed.keys():
                self._read(self._resumed.pop(relative))
            drafts = self._read(transcript)
        return drafts

    def _unknown_to(self, draft: _Draft) -> set[str]:
        kin = self._family.members(draft.asked)
        kin.pop(draft.story.assessment.session.id, None)
        return {
            session for session, edition in kin.items() if edition > draft.family_edition or session in self._resumed
        }

    def _kept(self, transcript: Transcript) -> Kept | None:
        return self._checkpoints.history(transcript, self._since) if self._checkpoints else None

    def _read(self, transcript: Transcript, kept: Kept | None = None) -> list[_Draft]:
        self._met.add(transcript.path)
        chroniclers = list(self._chronicle(transcript, kept))
        return [self._draft(chronicler) for chronicler in chroniclers if chronicler.session.last_at >= self._since]

    def _chronicle(self, transcript: Transcript, kept: Kept | None) -> Iterator[Chronicler]:
        """Each session, up to its last event."""
        chroniclers: dict[int, Chronicler] = {}  # by identity, since a session may learn its id late
        if kept:
            resumed = chroniclers[id(kept.session)] = self._chronicler(transcript, kept.session, kept.chronicle)
            resumed.records = kept.records
            resumed.family_edition = 0  # the daemon tells of each session as if it were alone
        for session, entry in walk(transcript, self._since, (kept.cursor, kept.session) if kept else None):
            if id(session) not in chroniclers:
                chroniclers[id(session)] = self._chronicler(transcript, session, Chronicle())
            if entry:
                chroniclers[id(session)].take(entry)
                continue
            self._family.note(profile_of(session))
            if kept and session is kept.session:
                self._resumed[session.id] = transcript
            else:
                self._resumed.pop(session.id, None)
            yield chroniclers.pop(id(session))

    def _chronicler(self, transcript: Transcript, session: Session, chronicle: Chronicle) -> Chronicler:
        return Chronicler(session, chronicle, transcript.source, self._context, self._family, self._context.disk)

    def _draft(self, chronicler: Chronicler) -> _Draft:
        last = chronicler.finish(self._until)
        story = Story([*chronicler.records, chronicler.record()], chronicler.alerts, last)
        return _Draft(story, chronicler.chronicle.asked, chronicler.family_edition)
