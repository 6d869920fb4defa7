"""The one evaluator: a session in its context, at one moment."""

from msgspec import Struct
from msgspec.structs import replace

from guardian.model.findings import Finding
from guardian.model.kinds import Kind
from guardian.model.reports import Observed, Report, StateReport, signal_of
from guardian.model.scores import OUTAGES, STATES, Activity, Condition, Severity, State
from guardian.model.settings import Settings, Source
from guardian.session.counters import CALM
from guardian.session.session import Session
from guardian.states.context import Context
from guardian.states.stops.stalls import is_working
from guardian.states.stops.whereabouts import branch_of, terminal_of
from guardian.states.tracker import View
from guardian.states.window import window_in
from guardian.text import plural
from guardian.text.times import stamp

Slot = tuple[Condition, str]
"""A condition and a finding's key. Each has at most one finding, and one incident."""


def assess(session: Session, source: Source, context: Context, now: float) -> "Assessment":
    view = View(session, source, context, now)
    findings: dict[Slot, Finding] = {}
    for finding in _findings(session, view):
        slot = finding.condition, finding.key
        counts = not finding.kind.follows_score or _is_scored(finding.condition, view)
        if counts and (slot not in findings or finding.rank > findings[slot].rank):
            findings[slot] = _completed(finding, session, view) if finding.urgent else finding
    return Assessment(session, view, findings)


class Assessment(Struct):
    session: Session
    view: View
    findings: dict[Slot, Finding]

    @property
    def now(self) -> float:
        return self.view.now

    @property
    def settings(self) -> Settings:
        return self.view.settings

    @property
    def silence(self) -> float:
        return self.view.now - self.session.last_at

    @property
    def outage(self) -> Finding | None:
        """What keeps the session from working, or Guardian from seeing it."""
        worst = (self.worst(condition) for condition in reversed(OUTAGES))
        return next((finding for finding in worst if finding and finding.urgent), None)

    @property
    def activity(self) -> Activity:
        if (outage := self.outage) and outage.condition in OUTAGES:
            return outage.condition
        return "working" if is_working(self.view) else "idle"

    @property
    def task(self) -> str | None:
        return self.session.recap.task(self.view) or None if self.settings.privacy.excerpts else None

    def worst(self, condition: Condition) -> Finding | None:
        found = (finding for finding in self.findings.values() if finding.condition == condition)
        return max(found, key=lambda finding: finding.rank, default=None)

    def changes(self) -> list[float]:
        """The moments at which silence alone may change a verdict."""
        moments = [finding.due for finding in self.findings.values() if finding.due]
        for tracker in self.session.timed_trackers:
            try:
                if moment := tracker.next_change(self.view):
                    moments.append(moment)
            except Exception as error:  # noqa: BLE001 (one tracker must not silence the others)
                self.session.note_fault(error)
        return moments

    def report(self, check: str | None = None, states: tuple[State, ...] = ()) -> Report:
        session, outage, window = self.session, self.outage, window_in(self.view)
        since = outage.since if outage else session.turn.changed_at
        ending, standing = session.outcome.ended(self.view), session.proof.standing(self.view)
        return Report(
            ts=stamp(self.now),
            check=check,
            session=session.id,
            parent=session.parent,
            agent=session.agent,
            source=session.source,
            path=session.path,
            project=session.cwd,
            model=session.model,
            task=self.task,
            branch=branch_of(self.view),
            terminal=terminal_of(self.view),
            activity=self.activity,
            cause=outage.cause if outage else None,
            headline=outage.kind.headline if outage else None,
            signal=signal_of(outage, self.settings.privacy.excerpts) if outage else None,
            outcome=ending.outcome if ending else None,
            proof=standing.proof,
            flags=standing.flags,
            activity_since=stamp(since) if since else None,
            last_event=stamp(session.last_at) if session.last_at else None,
            observed=Observed(
                context_tokens=session.context_tokens,
                context_estimated=session.measured_tokens is None,
                window=window.tokens,
                window_source=window.source,
                tool_calls=session.tool_calls,
                failed_tool_calls=session.failed_tool_calls,
                human_messages=session.human_messages,
                compactions=session.compactions,
                skipped_records=session.skipped_records,
                tokens_used=session.tokens_used,
                faults=sum(session.faults.values()),
            ),
            states={state: self._state_report(state, states or STATES) for state in STATES},
        )

    def _state_report(self, state: State, wanted: tuple[State, ...]) -> StateReport:
        if state in wanted and _is_scored(state, self.view):
            return StateReport.of(self.worst(state) or CALM[state], self.settings.privacy.excerpts)
        return StateReport.unscored(disabled=state not in wanted or state not in self.settings.states.enabled)


def _findings(session: Session, view: View) -> list[Finding]:
    found: list[Finding] = []
    for tracker in session.trackers:
        try:
            found += tracker.findings(view)
        except Exception as error:  # noqa: BLE001 (one tracker must not silence the others)
            session.note_fault(error)
    if session.faults:
        signal = f"Guardian's own code failed {plural(sum(session.faults.values()), 'time')} here"
        found.append(Finding(Kind.OWN_FAULT, f"{signal} ({', '.join(session.faults)})", key="fault"))
    return found


def _is_scored(condition: Condition, view: View) -> bool:
    if condition not in STATES:
        return True
    observed = condition in view.session.shown or condition not in view.format.hides
    return observed and condition in view.settings.states.enabled


def _completed(urgent: Finding, session: Session, view: View) -> Finding:
    """With what is not its tracker's to know."""
    if urgent.condition in STATES:
        return replace(urgent, score=urgent.score.at_least(Severity.HIGH, "urgent evidence counts as high"))
    if urgent.condition == "finished":
        standing = session.proof.standing(view)
        return replace(urgent, proof=standing.proof, flags=standing.flags)
    return urgent
