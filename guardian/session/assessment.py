"""A session under the user's thresholds, at one moment: its findings, and the report of them."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from guardian.formats import FORMATS
from guardian.model.reports import Observed, Report, StateReport
from guardian.model.scores import STATES, Activity, Condition, Finding, Score, Severity, State, Term
from guardian.model.settings import Settings
from guardian.session.session import Session
from guardian.states.staleness import SkillFiles
from guardian.states.window import Window, usable_window, window_of
from guardian.text.times import DAY, stamp
from guardian.text.words import Words


@dataclass(frozen=True, slots=True)
class Surroundings:
    """What bears on a session but is not in its transcript."""

    window: int | None = None
    alive_at: float = 0
    """The last event of a subagent, or the moment when the machine woke."""
    abandoned: bool = False
    """A subagent whose parent was interrupted, and which nobody waits for."""
    memory: list[Words] = field(default_factory=list)
    skills: dict[str, SkillFiles] = field(default_factory=dict)


class Assessment:
    def __init__(self, session: Session, settings: Settings, now: float, around: Surroundings) -> None:
        self.session, self.settings, self.now, self.around = session, settings, now, around
        self.format = FORMATS[session.format]
        self.window = self._window()
        self.findings: dict[Condition, Finding] = {
            state: self._finding(state)
            for state in settings.states.enabled
            if state in session.shown or state not in self.format.hides
        }
        if outage := session.activity.outage(now, settings.alerts, around.alive_at):
            if outage[0] == self.activity:
                self.findings[outage[0]] = outage[1]

    @property
    def activity(self) -> Activity:
        activity = self.session.activity.activity(self.now, self.settings.alerts, self.around.alive_at)
        return "idle" if self.around.abandoned and activity in ("working", "stalled") else activity

    @property
    def silence(self) -> float:
        return self.now - self.session.activity.last_at

    def report(self, check: str | None = None, states: tuple[State, ...] = ()) -> Report:
        session, tracker = self.session, self.session.activity
        since = tracker.last_at if self.activity in ("stalled", "blind") else tracker.changed_at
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
            activity=self.activity,
            activity_since=stamp(since) if since else None,
            last_event=stamp(tracker.last_at) if tracker.last_at else None,
            observed=Observed(
                session.fatigue.tokens,
                session.fatigue.measured is None,
                self.window.tokens,
                self.window.source,
                session.tool_calls,
                session.failed_tool_calls,
                session.human_messages,
                session.compactions,
                session.skipped_records,
            ),
            states={state: self._state_report(state, states or STATES) for state in STATES},
        )

    def _state_report(self, state: State, wanted: tuple[State, ...]) -> StateReport:
        if state in wanted and state in self.findings:
            return StateReport.of(state, self.findings[state], self.settings.privacy.excerpts)
        return StateReport.unscored(disabled=state not in wanted or state not in self.settings.states.enabled)

    def _window(self) -> Window:
        session = self.session
        configured = self.around.window or window_of(session.model, self.settings.states.fatigue.windows)
        return usable_window(configured, session.window, session.model, session.fatigue.peak)

    def _finding(self, state: State) -> Finding:
        finding = self._measured(state)
        if finding.urgent:
            return replace(finding, score=finding.score.at_least(Severity.HIGH, "urgent evidence counts as high"))
        claim = self.session.claims.get(state)
        current = claim and self.session.activity.last_at - claim.at <= self.settings.alerts.live_for
        if claim and current and claim.severity.floor > finding.score.value:
            score = Score.of(Term("the agent's own report", claim.severity.floor))
            signal = f"the agent reported {claim.severity} {state} itself"
            return Finding(score, signal, (claim.clue.text,), (claim.clue,), self_reported=True)
        return finding

    def _measured(self, state: State) -> Finding:
        session, rules = self.session, self.settings.states
        match state:
            case "fatigue":
                first, last = session.activity.first_at, session.activity.last_at
                spans_days = first is not None and last - first >= DAY
                compacts = FORMATS.get(session.agent, self.format).compacts
                return session.fatigue.finding(self.window, compacts, spans_days, rules.fatigue)
            case "drift":
                return session.drift.finding(rules.drift)
            case "debt":
                return session.debt.finding(self.now, self.around.memory)
            case "erosion":
                return session.erosion.finding(rules.erosion)
            case "fragmentation":
                return session.fragmentation.finding(self.now)
            case "staleness":
                return session.staleness.finding(self.now, self.around.skills)
