"""The record of a turn, and where the telling of a session stands."""

from dataclasses import replace
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from guardian.alerts.policy import Incident
from guardian.model.findings import Clue
from guardian.model.kinds import Kind
from guardian.model.reports import Alert
from guardian.model.scores import Condition, Outcome, Proof
from guardian.model.settings import Settings, Source
from guardian.states.recap import Work
from guardian.text.excerpt import Excerpt
from guardian.text.words import checksum

MIXED = -1
Span = tuple[float, float]


class Lookup(NamedTuple):
    """A question about relatives."""

    by: Literal["parent", "interrupted", "errand", "errand and time"]
    value: str | int | None
    slot: int = 0
    """The minutes in question."""


class Point(Struct, frozen=True, gc=False, array_like=True):
    at: float
    scores: tuple[int, ...]
    """In the order of STATES."""
    tokens: int
    compactions: int
    tokens_used: int


class CheckResult(Struct, frozen=True):
    kind: str
    passed: bool
    at: float
    command: Excerpt
    result: Excerpt


class RecordedRemark(Struct, frozen=True):
    kind: Kind
    at: float
    signal: str
    clues: tuple[Clue, ...]


class Verdict(Struct, frozen=True):
    """What the checks say of the last change, which may be an earlier turn's."""

    proof: Proof | None = None
    changed_at: float = 0
    checks: tuple[CheckResult, ...] = ()
    """The failures and then the rest, each with the latest first."""
    old_failures: tuple[CheckResult, ...] = ()
    """Those of still earlier turns that no run has made good."""
    remarks: tuple[RecordedRemark, ...] = ()
    """All of the session's so far, since a later turn may take one back."""

    def of_period(self, since: float) -> "Verdict":
        """One task's pass does not make good another's failure, and older work is not up for review."""
        remarks = tuple(remark for remark in self.remarks if remark.at >= since)
        checks = (*self.checks, *self.old_failures)
        if failures := tuple(check for check in checks if not check.passed and check.at >= since):
            others = (check for check in self.checks if check not in failures)
            return Verdict("failing", self.changed_at, (*failures, *others), remarks=remarks)
        if max([self.changed_at, *(check.at for check in self.checks)]) < since:
            return Verdict(remarks=remarks)
        return Verdict(self.proof, self.changed_at, self.checks, remarks=remarks)


class Course(Struct):
    """How a turn went, on its transcript's own clock."""

    spans: list[Span] = []
    """When it worked."""
    trend: list[Point] = []
    alerts: list[Alert] = []
    dropped: int = 0
    """The incidents for which there was no room."""


class TurnRecord(Struct):
    """It is not sealed, so it holds no checksum of transcript text."""

    work: Work
    course: Course
    verdict: Verdict
    outcome: Outcome | None
    ended_at: float
    tokens_after: int


class Chronicle(Struct):
    """Where the telling of a session stands. It is kept with the checkpoint."""

    terms: int = 0
    """The settings under which it was judged, or MIXED."""
    course: Course = msgspec.field(default_factory=Course)
    incidents: dict[tuple[Condition, str], Incident] = {}
    clock: float = 0
    review_is_pending: bool = False
    due: float | None = None
    asked: set[Lookup] = set()


def terms_of(settings: Settings, source: Source) -> int:
    """Stands for the settings that decide what counts as trouble."""
    alerts = replace(settings.alerts, channels=(), quiet_hours=None, finished_after=None)
    return checksum(repr((settings.states, alerts, settings.budget, settings.brake, settings.projects, source)))
