"""Work in a row that got nowhere, at any scale, and what it has cost."""

from typing import Self

from msgspec import Struct, field
from msgspec.structs import replace

from guardian.meaning.progress import Tally
from guardian.model.scores import Clue
from guardian.states.tracker import View
from guardian.text.recent import keep_last
from guardian.text.times import MINUTE, span

CALM_SECONDS = 2 * MINUTE
"""Work that rests this long before it starts again is on a schedule, and no runaway."""

_CLUES_KEPT = 3


class Mark(Struct, frozen=True):
    """Where a stretch of work began."""

    at: float = 0
    tokens: int = 0
    tally: Tally = field(default_factory=Tally)

    @classmethod
    def here(cls, view: View) -> Self:
        return cls(view.now, view.session.tokens_used, replace(view.session.progress.tally))

    def work_since(self, view: View) -> Tally:
        return view.session.progress.tally.since(self.tally)


class Streak(Struct):
    """It counts all of its rounds, however few are remembered. `weight` discounts those that gained a little."""

    since: float
    tokens_before: int
    count: int = 0
    weight: float = 0
    until: float = 0
    tokens: int = 0
    clues: list[Clue] = []

    def extend(self, clue: Clue, view: View, weight: float = 1) -> None:
        self.count += 1
        self.weight += weight
        self.until, self.tokens = view.now, view.session.tokens_used - self.tokens_before
        keep_last(self.clues, clue, _CLUES_KEPT)

    @property
    def cost(self) -> str:
        return cost(self.until - self.since, self.tokens)


def cost(seconds: float, tokens: int) -> str:
    """Such as " (12m, 340,000 tokens)", to follow a signal; empty while there is nothing worth telling."""
    parts = []
    if seconds >= MINUTE:
        parts.append(span(seconds))
    if tokens:
        parts.append(f"{tokens:,} tokens")
    return f" ({', '.join(parts)})" if parts else ""
