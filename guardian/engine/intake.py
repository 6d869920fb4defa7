"""One slice of one transcript, from its stored cursor to its stored sessions."""

import time
from contextlib import closing

from msgspec.structs import replace

from guardian.engine.fold import feed, new_session
from guardian.engine.review import Reviewer
from guardian.events import Note, TurnEnd
from guardian.follow.cursor import Entry, Restart, Signature
from guardian.follow.listing import Pending
from guardian.follow.reading import read
from guardian.store.cases import Case, Cases
from guardian.text.times import DAY, MINUTE

_CLOCK_SKEW_SECONDS = 5 * MINUTE
"""A time further ahead than this is wrong, and would put off a stall for as long."""


class Intake:
    """To be made and run inside one transaction."""

    def __init__(self, pending: Pending, cases: Cases, reviewer: Reviewer, now: float, live_for: float) -> None:
        self._transcript, self._cases, self._reviewer = pending.transcript, cases, reviewer
        self._now, self._live_since = now, now - live_for
        self._signature = Signature.of(pending.transcript.path)
        self._touched: dict[str, Case] = {}
        self.cursor = cases.cursor(pending.transcript.path)
        self.cursor.history = pending.history or self.cursor.history

    def run(self, deadline: float) -> bool:
        """Returns whether it reached the end before the deadline, which is on the monotonic clock."""
        path, source = self._transcript.path, self._transcript.source
        finished = self._read(deadline)
        for case in self._touched.values():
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
                    self._touched = {
                        part: case for part, case in self._touched.items() if item.part not in (None, part)
                    }
                elif time.monotonic() > deadline:
                    return False
        return True

    def _take(self, entry: Entry) -> None:
        if not entry.events:
            return
        if entry.part not in self._touched:
            blank = new_session(self._transcript, self.cursor, entry.part)
            self._touched[entry.part] = self._cases.open(blank, entry.part)
        case = self._touched[entry.part]
        timely = entry if entry.at < self._now + _CLOCK_SKEW_SECONDS else replace(entry, at=self._now)
        feed(case.session, timely, self._transcript.source, self._reviewer.context)
        if not (entry.part and entry.history):  # among many sessions, the file's time says nothing of an old one
            case.written_at = self._signature.modified
        is_news = not entry.history and entry.at >= self._live_since
        if is_news and not all(isinstance(event, Note | TurnEnd) for event in entry.events):
            self._reviewer.review_event(case, self._transcript.source, self._now)
