"""A runaway is work that repeats with nothing new. This counts it, whether in calls, turns, compactions or sessions.

`meaning.progress` says what each round came to. Nothing here knows a threshold: those apply when a streak is assessed.
"""

from typing import Self

from msgspec import Struct, field
from msgspec.structs import replace

from guardian.meaning.progress import Headway, Tally
from guardian.model.findings import Clue, Finding
from guardian.model.kinds import Kind
from guardian.model.scores import Score
from guardian.states.tracker import View
from guardian.text.recent import keep_last
from guardian.text.times import MINUTE, span

CALM_SECONDS = 2 * MINUTE
"""Work that rests this long before it starts again is on a schedule, and no runaway."""

_CLUES_KEPT = 3
_LITTLE_WEIGHT = 0.25
_ENTRENCHED = 5
_RECOVERED = 4  # progress earns two points, and an idle round costs one


class Boundary(Struct, frozen=True):
    """Where a round begins or ends."""

    at: float = 0
    tokens: int = 0
    tally: Tally = field(default_factory=Tally)

    @classmethod
    def here(cls, view: View) -> Self:
        return cls(view.now, view.session.tokens_used, replace(view.session.progress.tally))


class Streak(Struct):
    """Rounds without progress. It counts them all, however few are remembered."""

    since: float
    tokens_before: int
    count: int = 0
    weight: float = 0
    """As evidence of a runaway, in attempts."""
    until: float = 0
    tokens: int = 0
    clues: list[Clue] = []
    recovery: int = 0
    trouble: str = ""
    """What repeats, as a mute knows it."""

    def extend(self, clue: Clue, at: float, tokens_used: int, headway: Headway = Headway.NONE) -> None:
        self.count += 1
        self.weight += _LITTLE_WEIGHT if headway is Headway.LITTLE else 1
        self.until, self.tokens = at, tokens_used - self.tokens_before
        self.recovery = max(0, self.recovery - 1)
        keep_last(self.clues, clue, _CLUES_KEPT)

    def survives(self, progress: Headway) -> bool:
        """Any progress ends a short streak. A long one takes an edit, or progress at least every other time."""
        self.recovery += 2
        return progress is not Headway.GOOD and self.is_entrenched and self.recovery < _RECOVERED

    @property
    def is_entrenched(self) -> bool:
        return self.weight >= _ENTRENCHED

    @property
    def cost(self) -> str:
        return cost(self.until - self.since, self.tokens)

    def finding(self, kind: Kind, signal: str, score: Score, grave: bool = True, quoted: bool = True) -> Finding:
        """If `quoted`, its last clue completes the signal."""
        return Finding(
            kind,
            signal,
            score,
            subject=(self.clues[-1].text,) if quoted else (),
            clues=tuple(self.clues),
            grave=grave,
            trouble=self.trouble,
            since=self.since,
            size=self.count,
        )


class Rounds(Struct):
    """Stretches of work, one after another, and the streak of idle ones at their end."""

    start: Boundary = field(default_factory=Boundary)
    idle: Streak | None = None

    def work(self, view: View) -> Tally:
        """In the round that is under way."""
        return view.session.progress.tally.since(self.start.tally)

    def judge(self, headway: Headway, clue: Clue, end: Boundary) -> None:
        if headway in (Headway.LITTLE, Headway.NONE):
            self.idle = self.idle or Streak(self.start.at, self.start.tokens)
            self.idle.extend(clue, end.at, end.tokens, headway)
        elif self.idle and not self.idle.survives(headway):
            self.idle = None

    def standing(self, view: View) -> Streak | None:
        """An edit ends it at once, before its round is over."""
        return self.idle if self.idle and self.work(view).headway is not Headway.GOOD else None


def extended(streak: Streak | None, clue: Clue, view: View, since: float | None = None) -> Streak:
    """For rounds that are plainly idle, and end at this event."""
    streak = streak or Streak(since or view.now, view.session.tokens_used)
    streak.extend(clue, view.now, view.session.tokens_used)
    return streak


def cost(seconds: float, tokens: int) -> str:
    """Such as " (12m, 340,000 tokens)", to follow a signal; empty while there is nothing worth telling."""
    parts = []
    if seconds >= MINUTE:
        parts.append(span(seconds))
    if tokens:
        parts.append(f"{tokens:,} tokens")
    return f" ({', '.join(parts)})" if parts else ""
