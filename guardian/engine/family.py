"""Relatives held in memory, for commands, which meet transcripts in any order."""

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter

from guardian.states.relatives import Profile
from guardian.text.times import MINUTE

Lookup = tuple[str, object]
"""What sessions are sought by, such as their parent, and the value that is sought."""
_SLOT_SECONDS = 3 * MINUTE
_LAST_AT = attrgetter("last_at")


class Family:
    """It keeps every profile that it was told, so it can answer for any moment of a replay."""

    def __init__(self) -> None:
        self._histories: defaultdict[str, list[Profile]] = defaultdict(list)
        self._members: defaultdict[Lookup, set[str]] = defaultdict(set)
        self._starts: defaultdict[int, list[tuple[float, str]]] = defaultdict(list)
        self._asked: dict[Lookup, int] = {}

    def note(self, profile: Profile) -> None:
        if profile.id not in self._members["errand", profile.errand]:
            insort(self._starts[profile.errand], (profile.first_at, profile.id))
        insort(self._histories[profile.id], profile, key=_LAST_AT)
        lookups = [("id", profile.id), ("parent", profile.parent), ("errand", profile.errand)]
        for lookup in (*lookups, _near(profile.errand, profile.last_at)):
            self._members[lookup].add(profile.id)

    def profile(self, session: str, now: float) -> Profile | None:
        return next(iter(self._answer(("id", session), now)), None)

    def children(self, session: str, now: float) -> list[Profile]:
        return self._answer(("parent", session), now)

    def on_errand(self, errand: int, now: float) -> list[Profile]:
        return self._answer(("errand", errand), now)

    def any_on_errand(self, errand: int, since: float, until: float) -> bool:
        """It asks only about those minutes, so that a rerun on another day costs nobody a second play."""
        near = {one.id for at in (since, until) for one in self._answer(_near(errand, at), until)}
        return any(since <= self._histories[session][-1].last_at <= until for session in near)

    def before_on_errand(self, errand: int, at: float, limit: int) -> list[Profile]:
        starts = self._starts[errand]
        self._asked.setdefault(("errand", errand), len(starts))
        end = bisect_left(starts, (at, ""))
        latest = (self._histories[session][-1] for _, session in starts[max(0, end - limit) : end])
        return [profile for profile in latest if profile.last_at <= at]

    def next_news(self, asked: Iterable[Lookup], after: float) -> float | None:
        """When a parent or subagent that was asked about next changes, at which the daemon would look again."""
        kin = (member for lookup in asked if lookup[0] in ("id", "parent") for member in self._members[lookup])
        histories = (self._histories[member] for member in kin)
        places = ((history, bisect_right(history, after, key=_LAST_AT)) for history in histories)
        return min((history[place].last_at for history, place in places if place < len(history)), default=None)

    def take_lookups(self) -> dict[Lookup, int]:
        """What has been asked since the last call, each with the number of sessions that it then covered."""
        asked, self._asked = self._asked, {}
        return asked

    def knows_more(self, asked: dict[Lookup, int]) -> bool:
        return any(len(self._members[lookup]) > count for lookup, count in asked.items())

    def _answer(self, lookup: Lookup, now: float) -> list[Profile]:
        members = self._members[lookup]
        self._asked.setdefault(lookup, len(members))
        histories = (self._histories[member] for member in sorted(members))
        return [history[place - 1] for history in histories if (place := bisect_right(history, now, key=_LAST_AT))]


def _near(errand: int, at: float) -> Lookup:
    return "errand and time", (errand, at // _SLOT_SECONDS)
