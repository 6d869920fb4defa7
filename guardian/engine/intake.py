"""One slice of one transcript, from its stored cursor to its stored sessions."""

import time
from contextlib import closing

from msgspec.structs import replace

from guardian.engine.chronicler import Chronicler
from guardian.engine.disk import StillDisk
from guardian.engine.family import Family
from guardian.engine.fold import new_session
from guardian.engine.review import Reviewer
from guardian.events import Note, TurnEnd
from guardian.follow.cursor import Entry, Restart, Signature
from guardian.follow.listing import Pending
from guardian.follow.reading import read
from guardian.store.cases import Case, Cases
from guardian.store.checkpoints import CLOCK_SKEW_SECONDS
from guardian.store.records import MIXED, terms_of
from guardian.text.times import DAY


class Intake:
    """To be made and run inside one transaction."""

    def __init__(self, pending: Pending, cases: Cases, reviewer: Reviewer, now: float, live_for: float) -> None:
        self._transcript, self._cases, self._reviewer = pending.transcript, cases, reviewer
        self._now, self._live_since = now, now - live_for
        self._signature = Signature.of(pending.transcript.path)
        self._touched: dict[str, tuple[Case, Chronicler]] = {}
        self._disk = StillDisk()
        self.cursor = cases.cursor(pending.transcript.path)
        self.cursor.history = pending.history or self.cursor.history

    def run(self, deadline: float) -> bool:
        """Returns whether it reached the end before the deadline, which is on the monotonic clock."""
        path, source = self._transcript.path, self._transcript.source
        finished = self._read(deadline)
        for case, chronicler in self._touched.values():
            self._save_records(case, chronicler)
            if finished:
                self._reviewer.conclude(case, source, self._now)
            else:
                self._cases.save(case)
        self._cases.save_cursor(path, source, self.cursor, self._signature if finished else Signature(self._now, -1))
        return finished

    def _read(self, deadline: float) -> bool:
        with closing(read(self._transcript, self.cursor, since=self._now - DAY)) as reading:
            for item in reading:
                if isinstance(item, Entry):
                    self._take(item)
                elif isinstance(item, Restart):
                    self._cases.restart(self._transcript.path, item.part)
                    self._touched = {part: one for part, one in self._touched.items() if item.part not in (None, part)}
                elif time.monotonic() > deadline:
                    return False
        return True

    def _take(self, entry: Entry) -> None:
        if not entry.events:
            return
        if entry.part not in self._touched:
            self._touched[entry.part] = self._open(entry.part)
        case, chronicler = self._touched[entry.part]
        chronicler.take(entry if entry.at < self._now + CLOCK_SKEW_SECONDS else replace(entry, at=self._now))
        if not (entry.part and entry.history):  # among many sessions, the file's time says nothing of an old one
            case.written_at = self._signature.modified
        is_news = not entry.history and entry.at >= self._live_since
        if is_news and not all(isinstance(event, Note | TurnEnd) for event in entry.events):
            self._reviewer.review_event(case, self._transcript.source, self._now)

    def _open(self, part: str) -> tuple[Case, Chronicler]:
        """Its past is judged as if it had no relatives, since the store knows only how they stand now."""
        source, context = self._transcript.source, self._reviewer.context
        case = self._cases.open(new_session(self._transcript, self.cursor, part), part)
        terms = terms_of(context.settings, source)
        case.chronicle.terms = terms if case.chronicle.terms in (0, terms) else MIXED
        return case, Chronicler(case.session, case.chronicle, source, context, Family(), self._disk)

    def _save_records(self, case: Case, chronicler: Chronicler) -> None:
        session, oldest = case.session, self._now - self._reviewer.context.settings.retention.max_age
        closed = chronicler.records if session.turn.open else [*chronicler.records, chronicler.record()]
        self._cases.turns.save(session.path, case.part, session.id, [one for one in closed if one.ended_at >= oldest])
