"""Scores, severities and findings: the vocabulary that all six states share."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Literal, Self, get_args

from msgspec import Struct

from guardian.text.excerpt import Excerpt

State = Literal["fatigue", "drift", "debt", "erosion", "fragmentation", "staleness"]
Outage = Literal["stalled", "blocked", "blind"]
Notice = Literal["finished", "budget"]
"""What is told only to those who asked for it."""
Condition = Literal[State, Outage, Notice]
"""Anything that an alert can be about."""

Activity = Literal["working", "idle", Outage]
Cause = Literal["approval", "question", "died", "unfinished", "silent", "limit", "login", "permissions", "error"]
"""Why a session is stalled (the first five) or blocked."""
Outcome = Literal["done", "asks", "unfinished", "contradicted", "interrupted", "closed"]
"""How a turn ended."""

STATES: tuple[State, ...] = get_args(State)
OUTAGES: tuple[Outage, ...] = get_args(Outage)
CONDITIONS: tuple[Condition, ...] = get_args(Condition)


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

    condition: Condition
    signal: str
    score: Score = Score()
    """Only the six states have one."""
    subject: tuple[str | Excerpt, ...] = ()
    clues: tuple[Clue, ...] = ()
    urgent: bool = False
    self_reported: bool = False
    headline: str | None = None
    """What happened, in the two or three words that a phone shows first."""
    action: str | None = None
    """What to do, where the condition's usual recovery would miss the point."""
    key: str = ""
    """Findings of one condition are one incident, unless their keys differ. It holds no transcript text."""
    cause: Cause | None = None
    since: float | None = None
    """When the work stopped."""
    due: float | None = None
    """For trouble that comes of silence: reports show it at once, but its alert waits until then."""
    size: int = 0
    """How big the trouble is, such as its attempts. An incident is told again when this has grown tenfold."""

    @property
    def rank(self) -> tuple[bool, int]:
        return self.urgent, self.score.value

    @property
    def severity(self) -> Severity:
        if self.condition in STATES:
            return Severity.of(self.score.value)
        return Severity.HIGH if self.urgent else Severity.MEDIUM


def load_index(scores: Iterable[int]) -> int:
    return round(sum(scores) / len(STATES))


def load_band(index: int) -> str:
    if index > 70:
        return "critical"
    if index >= 50:
        return "strained"
    return "degraded" if index >= 30 else "healthy"
