"""Relatives held in memory, for commands, which meet transcripts in any order."""

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter

from guardian.states.relatives import Profile
from guardian.store.records import Lookup
from guardian.text.times import MINUTE

_SLOT_SECONDS = 3 * MINUTE
_KIN = ("parent", "interrupted")
_LAST_AT = attrgetter("last_at")


class Family:
    """It keeps every profile that it was told, so it can answer for any moment of a replay."""

    def __init__(self) -> None:
        self.edition = 0
        """It rises with each profile."""
        self._histories: defaultdict[str, list[Profile]] = defaultdict(list)
        self._members: defaultdict[Lookup, dict[str, int]] = defaultdict(dict)
        self._starts: defaultdict[int, list[tuple[float, str]]] = defaultdict(list)
        self._asked: set[Lookup] = set()

    def note(self, profile: Profile) -> None:
        self.edition += 1
        if profile.id not in self._members[Lookup("errand", profile.errand)]:
            insort(self._starts[profile.errand], (profile.first_at, profile.id))
        insort(self._histories[profile.id], profile, key=_LAST_AT)
        lookups = [Lookup("parent", profile.parent), Lookup("errand", profile.errand)]
        if profile.interrupted_at:
            lookups.append(Lookup("interrupted", profile.id))
        for lookup in (*lookups, _near(profile.errand, profile.last_at)):
            self._members[lookup].setdefault(profile.id, self.edition)

    def interrupted_at(self, session: str, now: float) -> float:
        return max((one.interrupted_at for one in self._answer(Lookup("interrupted", session), now)), default=0)

    def children(self, session: str, now: float) -> list[Profile]:
        return self._answer(Lookup("parent", session), now)

    def on_errand(self, errand: int, now: float) -> list[Profile]:
        return self._answer(Lookup("errand", errand), now)

    def any_on_errand(self, errand: int, since: float, until: float) -> bool:
        """It asks only about those minutes, so that a rerun on another day costs nobody a second play."""
        near = {one.id for at in (since, until) for one in self._answer(_near(errand, at), until)}
        return any(since <= self._histories[session][-1].last_at <= until for session in near)

    def before_on_errand(self, errand: int, at: float, limit: int) -> list[Profile]:
        starts = self._starts[errand]
        self._asked.add(Lookup("errand", errand))
        end = bisect_left(starts, (at, ""))
        latest = (self._histories[session][-1] for _, session in starts[max(0, end - limit) : end])
        return [profile for profile in latest if profile.last_at <= at]

    def next_news(self, asked: Iterable[Lookup], after: float) -> float | None:
        """When a parent or subagent that was asked about next changes, at which the daemon would look again."""
        kin = (member for lookup in asked if lookup.by in _KIN for member in self._members[lookup])
        histories = (self._histories[member] for member in kin)
        places = ((history, bisect_right(history, after, key=_LAST_AT)) for history in histories)
        return min((history[place].last_at for history, place in places if place < len(history)), default=None)

    def take_lookups(self) -> set[Lookup]:
        """What has been asked since the last call."""
        asked, self._asked = self._asked, set()
        return asked

    def members(self, asked: Iterable[Lookup]) -> dict[str, int]:
        """The sessions that these questions cover, each with the edition from which all of them did."""
        found: dict[str, int] = {}
        for lookup in asked:
            for session, edition in self._members[lookup].items():
                found[session] = max(edition, found.get(session, 0))
        return found

    def _answer(self, lookup: Lookup, now: float) -> list[Profile]:
        self._asked.add(lookup)
        histories = (self._histories[member] for member in sorted(self._members[lookup]))
        return [history[place - 1] for history in histories if (place := bisect_right(history, now, key=_LAST_AT))]


def _near(errand: int, at: float) -> Lookup:
    return Lookup("errand and time", errand, int(at // _SLOT_SECONDS))
