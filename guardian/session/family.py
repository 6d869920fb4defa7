"""What sessions mean for each other: a busy subagent keeps its parent alive, and Escape ends both."""

from bisect import bisect_right, insort
from collections import defaultdict

from guardian.session.session import Session

_GRAIN_SECONDS = 20
ESCAPE_SLACK_SECONDS = 5
"""A subagent may write its last line a moment after its parent was interrupted."""


class Family:
    """For commands, which read whole transcripts. The daemon asks its store the same questions."""

    def __init__(self) -> None:
        self._signs: defaultdict[str, list[float]] = defaultdict(list)
        self._interruptions: defaultdict[str, set[float]] = defaultdict(set)

    def note(self, session: Session) -> None:
        at = session.activity.last_at
        if session.parent and at - self.alive_at(session.parent, at) > _GRAIN_SECONDS:
            insort(self._signs[session.parent], at)
        if session.activity.interrupted:
            self._interruptions[session.id].add(session.activity.changed_at)

    def alive_at(self, parent: str, now: float) -> float:
        signs = self._signs.get(parent, [])
        return signs[place - 1] if (place := bisect_right(signs, now)) else 0

    def is_abandoned(self, session: Session, now: float) -> bool:
        interruptions = self._interruptions.get(session.parent or "", ())
        return any(session.activity.last_at - ESCAPE_SLACK_SECONDS <= at <= now for at in interruptions)
