"""Reports and alerts, in the shapes that the logs, the channels and `--format json` publish."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from guardian.model.advice import ADVICE
from guardian.model.asks import Ask
from guardian.model.findings import Finding
from guardian.model.kinds import Kind
from guardian.model.scores import (
    Activity,
    Cause,
    Condition,
    Flag,
    Outcome,
    Proof,
    Severity,
    State,
    Term,
    load_band,
    load_index,
)

SCHEMA = 1
Change = Literal["firing", "worse", "reminder", "resolved"]
Ending = Literal["cleared", "user", "closed", "replaced", "expired"]
"""What ended an incident. Only `cleared` is an all-clear."""
NudgeEvent = Literal["queued", "delivered", "dropped", "cleared", "persisted", "braked", "released", "held", "refused"]
_UNSTATED: Any = None
"""A field that the stored alerts of earlier releases lack. It is worked out from the others."""


class Evidence(Struct, frozen=True):
    line: int
    text: str


class StateReport(Struct, omit_defaults=True):
    score: int
    severity: Severity
    signal: str
    impact: str
    action: str
    terms: tuple[Term, ...]
    evidence: tuple[Evidence, ...] = ()
    urgent: bool = False
    unobserved: bool = False
    disabled: bool = False
    self_reported: bool = False
    subject: str = ""

    @classmethod
    def of(cls, finding: Finding, excerpts: bool = True) -> "StateReport":
        score, advice = finding.score, ADVICE[finding.condition]
        return cls(
            score.value,
            Severity.of(score.value),
            signal_of(finding, excerpts),
            advice.impact,
            advice.recovery if finding.kind is Kind.usual(finding.condition) else finding.kind.action,
            score.terms,
            evidence_of(finding, excerpts) if score.value else (),
            finding.urgent,
            self_reported=finding.self_reported,
            subject=subject_of(finding, excerpts),
        )

    @classmethod
    def unscored(cls, disabled: bool) -> "StateReport":
        signal = "switched off" if disabled else "this transcript cannot show it"
        return cls(0, Severity.NONE, signal, "", "", (), unobserved=True, disabled=disabled)


class Observed(Struct):
    context_tokens: int
    context_estimated: bool
    window: int
    window_source: str
    tool_calls: int = 0
    failed_tool_calls: int = 0
    human_messages: int = 0
    compactions: int = 0
    skipped_records: int = 0
    tokens_used: int = 0
    faults: int = 0
    """How often Guardian's own code failed on this session."""


class Report(Struct, kw_only=True):
    schema: int = SCHEMA
    ts: str
    check: str | None = None
    session: str | None = None
    parent: str | None = None
    agent: str | None = None
    source: str | None = None
    path: str | None = None
    project: str | None = None
    model: str | None = None
    task: str | None = None
    branch: str | None = None
    terminal: str | None = None
    activity: Activity = "idle"
    cause: Cause | None = None
    headline: str | None = None
    signal: str | None = None
    """With `headline`, while it is stalled, blocked or blind: what its alert says, or will."""
    outcome: Outcome | None = None
    proof: Proof | None = None
    flags: tuple[Flag, ...] = ()
    activity_since: str | None = None
    last_event: str | None = None
    severity: Severity = Severity.NONE
    load_index: int = 0
    load_band: str = ""
    observed: Observed
    states: dict[State, StateReport]

    def __post_init__(self) -> None:
        scores = [state.score for state in self.states.values()]
        self.severity = Severity.of(max(scores, default=0))
        self.load_index = load_index(scores)
        self.load_band = load_band(self.load_index)

    def to_dict(self) -> dict[str, Any]:
        return msgspec.json.decode(msgspec.json.encode(self), type=dict[str, Any])


class Alert(Struct, kw_only=True):
    schema: int = SCHEMA
    id: str
    incident: str = ""
    """Shared by all the alerts about one incident, from firing to resolved."""
    ts: str
    event: Change
    since: str | None = None
    """For `stalled` and `blocked`: when the work stopped."""
    kind: Kind = _UNSTATED
    state: Condition
    cause: Cause | None = None
    key: str = ""
    """Tells apart the incidents of one state in one session."""
    trouble: str = ""
    """Which rule or error, if the kind does not say all. It is equal across sessions, and what a mute goes by."""
    severity: Severity
    score: int | None
    urgent: bool
    muted: bool = False
    """A mute kept it from the channels."""
    session: str
    parent: str | None = None
    agent: str
    source: str | None = None
    path: str
    project: str | None = None
    task: str | None = None
    branch: str | None = None
    terminal: str | None = None
    headline: str | None = None
    """As it was logged. `kind` has today's words."""
    signal: str
    subject: str = _UNSTATED
    """The transcript text with which `signal` ends."""
    impact: str
    action: str
    evidence: tuple[Evidence, ...] = ()
    ask: Ask | None = None
    proof: Proof | None = None
    flags: tuple[Flag, ...] = ()
    """With `proof`, for `finished`."""
    resume: str | None = None
    self_reported: bool = False
    expired: bool = False
    """Its `ending` is `expired`: the trouble did not clear, but the session is no longer watched."""
    ending: Ending | None = None

    def __post_init__(self) -> None:
        if self.kind is _UNSTATED:
            self.kind = Kind.worded(self.state, self.cause, self.headline)
        if self.subject is _UNSTATED:
            self.subject = self.signal.partition(": ")[2]

    def without_text(self) -> "Alert":
        """With nothing from the transcript but names and line numbers."""
        signal = self.signal.removesuffix(f": {self.subject}")
        evidence = tuple(Evidence(item.line, "") for item in self.evidence)
        return msgspec.structs.replace(self, signal=signal, subject="", task=None, evidence=evidence, ask=None)


class Nudge(Struct, kw_only=True):
    schema: int = SCHEMA
    ts: str
    event: NudgeEvent
    state: State | Literal["compaction", "brake"]
    session: str
    agent: str
    project: str | None = None
    incident: str | None = None
    text: str = ""


def subject_of(finding: Finding, excerpts: bool) -> str:
    return "".join(map(str, finding.subject)) if excerpts else ""


def signal_of(finding: Finding, excerpts: bool) -> str:
    subject = subject_of(finding, excerpts)
    return f"{finding.signal}: {subject}" if subject else finding.signal


def evidence_of(finding: Finding, excerpts: bool) -> tuple[Evidence, ...]:
    return tuple(Evidence(clue.line, str(clue.text) if excerpts else "") for clue in finding.clues if clue.line)
