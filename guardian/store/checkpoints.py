"""The daemon's checkpoints, as commands borrow them: read-only, and only where a cold read would give the same."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from typing import NamedTuple

from guardian.errors import UserError
from guardian.follow.cursor import Cursor
from guardian.follow.discovery import Transcript
from guardian.follow.namesakes import is_made_from
from guardian.model.paths import state_folder
from guardian.model.settings import Settings
from guardian.session.session import Session
from guardian.store.cases import Cases
from guardian.store.database import NAME, UNDECODABLE, Store
from guardian.store.records import Chronicle, TurnRecord, terms_of

CLOCK_SKEW_SECONDS = 300
"""A time further ahead than this is wrong, and would put off a stall for as long."""
# One statement, so that all of it is of one moment.
_SELECT = (
    "SELECT modified, cursor, part, checkpoint FROM streams JOIN sessions USING (path)"
    " WHERE path = ? AND recipe = ? LIMIT 2"
)


class Kept(NamedTuple):
    cursor: Cursor
    session: Session
    chronicle: Chronicle
    records: list[TurnRecord]
    """Of the turns before the present one."""


class Checkpoints:
    """A store that is busy, damaged or of another release only costs the short cut."""

    def __init__(self, store: Store, settings: Settings) -> None:
        cases = Cases(store, settings.privacy.excerpts, settings.rules_everywhere)
        self._store, self._cases = store, cases
        self._recipe, self._terms = cache(cases.recipe), cache(partial(terms_of, settings))

    def find(self, transcript: Transcript) -> tuple[Cursor, Session] | None:
        kept = self._kept(transcript)
        return (kept.cursor, kept.session) if kept else None

    def history(self, transcript: Transcript, since: float) -> Kept | None:
        """Only if it was judged under today's settings, and no record of the period has been pruned."""
        if not (kept := self._kept(transcript)) or kept.chronicle.terms != self._terms(transcript.source):
            return None
        present = kept.session.recap.work
        records = [record for record in self.records(transcript.path) if record.work.number < present.number]
        first = records[0].work if records else present
        is_whole = first.number + len(records) == present.number and (not first.number or first.began_at < since)
        return kept._replace(records=records) if is_whole else None

    def records(self, path: str, session: str | None = None) -> list[TurnRecord]:
        with suppress(UserError):
            return self._cases.turns.of(path, session)
        return []

    def _kept(self, transcript: Transcript) -> Kept | None:
        with suppress(UserError, *UNDECODABLE), self._store.errors():
            match self._store.sql(_SELECT, transcript.path, self._recipe(transcript.source)):
                case [(modified, stored, "", bytes(checkpoint))]:  # of several sessions, the daemon drops the old
                    kept = Kept(self._cases.opened_cursor(stored), *self._cases.opened_checkpoint(checkpoint), [])
                    return kept if _is_as_if_cold(transcript, kept.cursor, kept.session, modified) else None
        return None


def _is_as_if_cold(transcript: Transcript, cursor: Cursor, session: Session, modified: float) -> bool:
    if cursor.layout != "lines" or cursor.format == "text":  # the daemon leaves out the old part of a plain log
        return False
    if session.id != transcript.name and is_made_from(session.id, session.path):
        return False  # it has gained or lost a namesake
    # The daemon dates by its own clock the records that have no time, or one in the future.
    return 0 < session.last_at <= cursor.at <= modified + CLOCK_SKEW_SECONDS


@contextmanager
def borrowed(settings: Settings) -> Iterator[Checkpoints | None]:
    folder, checkpoints = state_folder(settings), None
    with ExitStack() as stack:
        with suppress(UserError, OSError):
            if (folder / NAME).exists():
                checkpoints = Checkpoints(stack.enter_context(Store(folder)), settings)
        yield checkpoints
