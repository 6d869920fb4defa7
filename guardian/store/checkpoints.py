"""The daemon's checkpoints, as commands borrow them: read-only, and only where a cold read would give the same."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache

from guardian.errors import UserError
from guardian.follow.cursor import Cursor
from guardian.follow.discovery import Transcript
from guardian.follow.namesakes import is_made_from
from guardian.model.paths import state_folder
from guardian.model.settings import Settings
from guardian.session.session import Session
from guardian.store.cases import Cases, restored
from guardian.store.database import NAME, Store

_CLOCK_SKEW_SECONDS = 300
# One statement, so that all of it is of one moment.
_SELECT = (
    "SELECT modified, cursor, part, checkpoint FROM streams JOIN sessions USING (path)"
    " WHERE path = ? AND recipe = ? LIMIT 2"
)


class Checkpoints:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._recipe = cache(Cases(store, settings.privacy.excerpts, settings.rules_everywhere).recipe)

    def find(self, transcript: Transcript) -> tuple[Cursor, Session] | None:
        """A store that is busy, damaged or of another release only costs the short cut."""
        with suppress(UserError), self._store.errors():
            match self._store.sql(_SELECT, transcript.path, self._recipe(transcript.source)):
                case [(modified, stored, "", bytes(checkpoint))]:  # of several sessions, the daemon drops the old
                    cursor, session = self._store.decode(stored, Cursor), restored(checkpoint)
                    return (cursor, session) if _is_as_if_cold(transcript, cursor, session, modified) else None
        return None


def _is_as_if_cold(transcript: Transcript, cursor: Cursor, session: Session, modified: float) -> bool:
    if cursor.layout != "lines" or cursor.format == "text":  # the daemon leaves out the old part of a plain log
        return False
    if session.id != transcript.name and is_made_from(session.id, session.path):
        return False  # it has gained or lost a namesake
    # The daemon dates by its own clock the records that have no time, or one in the future.
    return 0 < session.last_at <= cursor.at <= modified + _CLOCK_SKEW_SECONDS


@contextmanager
def borrowed(settings: Settings) -> Iterator[Checkpoints | None]:
    folder, checkpoints = state_folder(settings), None
    with ExitStack() as stack:
        with suppress(UserError, OSError):
            if (folder / NAME).exists():
                checkpoints = Checkpoints(stack.enter_context(Store(folder)), settings)
        yield checkpoints
