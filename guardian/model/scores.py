"""Scores, severities and findings: the vocabulary that all six states share."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Literal, Self, get_args

from msgspec import Struct

from guardian.text.excerpt import Excerpt

State = Literal["fatigue", "drift", "debt", "erosion", "fragmentation", "staleness"]
Outage = Literal["stalled", "blocked", "blind"]
Activity = Literal["working", "idle", Outage]
Condition = Literal[State, Outage]
"""Anything that an alert can be about."""

STATES: tuple[State, ...] = get_args(State)
OUTAGES: tuple[Outage, ...] = get_args(Outage)
CONDITIONS: tuple[Condition, ...] = STATES + OUTAGES


class Severity(StrEnum):
    NONE = "none"
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"

    @property
    def floor(self) -> int:
        """The lowest score of this severity. Compare severities by it, never as strings."""
        return _FLOORS[self]

    @classmethod
    def of(cls, score: int) -> "Severity":
        return next(severity for severity, floor in _FLOORS.items() if score >= floor)


_FLOORS = {Severity.HIGH: 80, Severity.MEDIUM: 60, Severity.LOW: 30, Severity.NONE: 0}


class Term(Struct, frozen=True):
    reason: str
    points: int


class Score(Struct, frozen=True):
    """A whole number from 0 to 100, and the terms that explain it."""

    value: int = 0
    terms: tuple[Term, ...] = ()

    @classmethod
    def of(cls, *terms: Term) -> Self:
        counted = tuple(term for term in terms if term.points)
        return cls(max(0, min(100, sum(term.points for term in counted))), counted)

    def at_least(self, severity: Severity, reason: str) -> "Score":
        if self.value >= severity.floor:
            return self
        missing = severity.floor - sum(term.points for term in self.terms)
        return Score.of(*self.terms, Term(reason, missing))


class Clue(Struct, frozen=True):
    """A place in the transcript, and what stands there."""

    line: int
    text: Excerpt


class Finding(Struct, frozen=True):
    """What a tracker concludes.

    `signal` is in Guardian's words alone, so it is safe to hand to an agent or to show with
    excerpts switched off. Transcript text goes in `subject`, which completes it, and in `clues`.
    """

    score: Score
    signal: str
    subject: tuple[str | Excerpt, ...] = ()
    clues: tuple[Clue, ...] = ()
    urgent: bool = False
    self_reported: bool = False
    action: str | None = None
    """What to do, where the state's usual recovery would miss the point."""


def load_index(scores: Iterable[int]) -> int:
    return round(sum(scores) / len(STATES))


def load_band(index: int) -> str:
    if index > 70:
        return "critical"
    if index >= 50:
        return "strained"
    return "degraded" if index >= 30 else "healthy"
