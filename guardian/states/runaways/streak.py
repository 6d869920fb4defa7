"""Work in a row that got nowhere, at any scale, and what it has cost."""

from typing import Self

from msgspec import Struct, field
from msgspec.structs import replace

from guardian.meaning.progress import Headway, Tally
from guardian.model.findings import Clue
from guardian.states.tracker import View
from guardian.text.recent import keep_last
from guardian.text.times import MINUTE, span

CALM_SECONDS = 2 * MINUTE
"""Work that rests this long before it starts again is on a schedule, and no runaway."""

_CLUES_KEPT = 3
_LITTLE_WEIGHT = 0.25
_RECOVERED = 4


class Mark(Struct, frozen=True):
    """Where a stretch of work begins or ends."""

    at: float = 0
    tokens: int = 0
    tally: Tally = field(default_factory=Tally)

    @classmethod
    def here(cls, view: View) -> Self:
        return cls(view.now, view.session.tokens_used, replace(view.session.progress.tally))

    def work_since(self, view: View) -> Tally:
        return view.session.progress.tally.since(self.tally)


class Streak(Struct):
    """Calls, turns, spans or sessions without progress. It counts them all, however few are remembered."""

    since: float
    tokens_before: int
    count: int = 0
    weight: float = 0
    """As evidence of a runaway, in attempts."""
    until: float = 0
    tokens: int = 0
    clues: list[Clue] = []
    recovery: int = 0

    def extend(self, clue: Clue, at: float, tokens_used: int, headway: Headway = Headway.NONE) -> None:
        self.count += 1
        self.weight += _LITTLE_WEIGHT if headway is Headway.LITTLE else 1
        self.until, self.tokens = at, tokens_used - self.tokens_before
        self.recovery = max(0, self.recovery - 1)
        keep_last(self.clues, clue, _CLUES_KEPT)

    def survives(self, progress: Headway, runaway_weight: int) -> bool:
        """Any progress ends a short streak. A runaway takes an edit, or progress twice in a row or every other time."""
        self.recovery += 2
        return progress is not Headway.GOOD and self.weight >= runaway_weight and self.recovery < _RECOVERED

    @property
    def cost(self) -> str:
        return cost(self.until - self.since, self.tokens)


def continued(
    streak: Streak | None, headway: Headway, clue: Clue, start: Mark, end: Mark, runaway_weight: int
) -> Streak | None:
    """The streak after one more stretch of work, if there still is one."""
    if headway in (Headway.GOOD, Headway.SOME):
        return streak if streak and streak.survives(headway, runaway_weight) else None
    streak = streak or Streak(start.at, start.tokens)
    streak.extend(clue, end.at, end.tokens, headway)
    return streak


def cost(seconds: float, tokens: int) -> str:
    """Such as " (12m, 340,000 tokens)", to follow a signal; empty while there is nothing worth telling."""
    parts = []
    if seconds >= MINUTE:
        parts.append(span(seconds))
    if tokens:
        parts.append(f"{tokens:,} tokens")
    return f" ({', '.join(parts)})" if parts else ""
