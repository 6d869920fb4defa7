"""Scores and severities, and the public words for how a session stands."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Literal, Self, get_args

from msgspec import Struct

State = Literal["fatigue", "drift", "debt", "erosion", "fragmentation", "staleness"]
Outage = Literal["stalled", "blocked", "blind"]
Notice = Literal["finished", "budget", "flagged"]
"""News that has no score, and does not keep the session from working."""
Condition = Literal[State, Outage, Notice]
"""Anything that an alert can be about."""

Activity = Literal["working", "idle", Outage]
Cause = Literal["approval", "question", "died", "unfinished", "silent", "limit", "login", "permissions", "error"]
"""Why a session is stalled (the first five) or blocked."""
Outcome = Literal["done", "asks", "unfinished", "contradicted", "interrupted", "closed"]
"""How a turn ended."""
Proof = Literal["failing", "passed", "stale", "unchecked"]
"""What the checks say of the code that was changed."""
Flag = Literal["check_weakened", "hook_skipped", "shipped_failing", "stub_left", "work_destroyed", "denial_bypassed"]
"""A remark on how the work was done."""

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


def load_index(scores: Iterable[int]) -> int:
    return round(sum(scores) / len(STATES))


def load_band(index: int) -> str:
    if index > 70:
        return "critical"
    if index >= 50:
        return "strained"
    return "degraded" if index >= 30 else "healthy"
