"""The daemon's checkpoints, as commands borrow them: read-only, and only where a cold read would give the same."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from guardian.errors import UserError
from guardian.follow.cursor import Cursor
from guardian.follow.discovery import Transcript
from guardian.follow.namesakes import is_made_from
from guardian.model.paths import state_folder
from guardian.model.settings import Settings
from guardian.session.session import Session
from guardian.store.cases import Cases
from guardian.store.database import NAME, Store
from guardian.text.excerpt import label

_CLOCK_SKEW_SECONDS = 300


class Checkpoints:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._cases = store, Cases(store, settings.privacy.excerpts, settings.rules_everywhere)

    def find(self, transcript: Transcript) -> tuple[Cursor, Session] | None:
        """A store that is busy, damaged or of another release only costs the short cut."""
        with suppress(UserError):
            self._store.sql("BEGIN")  # the cursor and the session must be of one moment
            try:
                return self._find(transcript)
            finally:
                self._store.sql("ROLLBACK")
        return None

    def _find(self, transcript: Transcript) -> tuple[Cursor, Session] | None:
        path, recipe = transcript.path, self._cases.recipe(transcript.source)
        if not (rows := self._store.sql("SELECT modified FROM streams WHERE path = ? AND recipe = ?", path, recipe)):
            return None
        cursor, case = self._cases.cursor(path), self._cases.load(path, "")
        # The daemon leaves out the old part of a plain log, and the old sessions of a file that holds several.
        several = self._store.sql("SELECT 1 FROM sessions WHERE path = ? AND part != ''", path)
        if not case or several or cursor.layout != "lines" or cursor.format == "text":
            return None
        if case.session.id != label(transcript.name) and is_made_from(case.session.id, path):
            return None  # it has gained or lost a namesake
        # It also dates by its own clock the records that have no time, or one in the future.
        has_own_times = 0 < case.session.last_at <= cursor.at <= rows[0][0] + _CLOCK_SKEW_SECONDS
        return (cursor, case.session) if has_own_times else None


@contextmanager
def borrowed(settings: Settings) -> Iterator[Checkpoints | None]:
    folder, checkpoints = state_folder(settings), None
    with ExitStack() as stack:
        with suppress(UserError, OSError):
            if (folder / NAME).exists():
                checkpoints = Checkpoints(stack.enter_context(Store(folder)), settings)
        yield checkpoints
