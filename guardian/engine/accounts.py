"""What became of one session in a period: how it stands, what it did, and what that cost."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Literal, NamedTuple, get_args

import msgspec

from guardian.engine import spans
from guardian.engine.chronicler import verdict_of
from guardian.engine.prices import Cost
from guardian.engine.tasks import Contribution, TaskAccount, task_at, tasks_in
from guardian.engine.times import Times
from guardian.model.kinds import Kind
from guardian.model.reports import Report, subject_of
from guardian.model.scores import OUTAGES, Severity
from guardian.session.assessment import Assessment
from guardian.states.stops.outcome import is_attended
from guardian.store.codec import without_text
from guardian.store.history import Episode
from guardian.store.records import Point, RecordedRemark, Span, TurnRecord, Verdict
from guardian.text.times import parse_time

Group = Literal["needs you", "failing or flagged", "not proven", "proven", "still working", "no code changed"]
GROUPS: tuple[Group, ...] = get_args(Group)
Stage = Literal["waits", "fell short", "works", "finished"]
_BY_PROOF: dict[str | None, Group] = {
    "failing": "failing or flagged",
    "stale": "not proven",
    "unchecked": "not proven",
    "passed": "proven",
    None: "no code changed",
}
_SHIPPING_FLAGS = (Kind.SHIPPED_FAILING, Kind.HOOK_SKIPPED)


class Situation(NamedTuple):
    stage: Stage
    headline: str
    since: float
    words: str = ""
    """Its last answer or question, or what it waits for."""
    action: str = ""


@dataclass
class Account:
    report: Report
    situation: Situation
    episodes: list[Episode]
    verdict: Verdict = field(default_factory=Verdict)
    tasks: list[TaskAccount] = field(default_factory=list)
    contribution: Contribution = field(default_factory=Contribution)
    remarks: list[RecordedRemark] = field(default_factory=list)
    """Of all its turns in the period."""
    resume: str | None = None
    times: Times = field(default_factory=Times)
    trend: list[Point] = field(default_factory=list)
    billed: bool = False
    """Its cost covers its subagents."""
    subagents: int = 0
    dropped_incidents: int = 0

    @property
    def urgent(self) -> list[Episode]:
        return [episode for episode in self.episodes if episode.peak.urgent and not episode.muted]

    @property
    def harms(self) -> list[Episode]:
        """Trouble that is still open, or whose deed outlasts it. Waits show in `situation`, and flags in `flags`."""
        lasting = (one for one in self.urgent if not one.is_behind)
        return [episode for episode in lasting if episode.peak.state not in (*OUTAGES, "flagged")]

    @property
    def flags(self) -> list[RecordedRemark]:
        """The remarks that are neither muted nor outdated."""
        muted = {episode.peak.kind for episode in self.episodes if episode.muted}
        return [remark for remark in self.remarks if remark.kind not in muted and not self.has_outdated(remark)]

    def has_outdated(self, remark: RecordedRemark) -> bool:
        """Work that was shipped unchecked or failing, and which a later turn has changed and proven."""
        is_earlier = remark.kind not in self.report.flags
        return remark.kind in _SHIPPING_FLAGS and is_earlier and self.verdict.proof == "passed"

    @property
    def stale_skill(self) -> str | None:
        if (state := self.report.states["staleness"]).score >= Severity.MEDIUM.floor:
            return state.subject
        return next((episode.peak.subject for episode in self.episodes if episode.peak.state == "staleness"), None)

    @property
    def group(self) -> Group:
        stage = self.situation.stage
        if stage == "waits":
            return "needs you"
        if stage == "fell short" or self.harms or self.flags:
            return "failing or flagged"
        if stage == "works":
            return "still working"
        return _BY_PROOF[self.verdict.proof]

    def absorb(self, subagent: "Account") -> None:
        """What it did counts for the task during which it began."""
        self.episodes = sorted(self.episodes + subagent.episodes, key=attrgetter("started_at"))
        self.remarks = _distinct(self.remarks + subagent.remarks)
        self.times = self.times.with_subagent(subagent.times)
        self.dropped_incidents += subagent.dropped_incidents
        self.subagents += 1
        share = replace(subagent.contribution, cost=Cost()) if self.billed else subagent.contribution
        self.contribution += share
        if subagent.tasks and (task := task_at(self.tasks, subagent.tasks[0].began_at)):
            task.contribution += share

    def without_text(self) -> "Account":
        states = {name: msgspec.structs.replace(state, subject="") for name, state in self.report.states.items()}
        return replace(
            self,
            report=msgspec.structs.replace(self.report, task=None, states=states),
            situation=self.situation._replace(words=""),
            episodes=[episode.without_text() for episode in self.episodes],
            verdict=without_text(self.verdict),
            tasks=[task.without_text() for task in self.tasks],
            contribution=self.contribution.without_text(),
            remarks=[without_text(remark) for remark in self.remarks],
        )


def account_of(records: list[TurnRecord], final: Assessment, episodes: list[Episode], since: float) -> Account:
    """`final` may know more than the last record, such as that the agent has been closed."""
    session, report = final.session, final.report()
    last = msgspec.structs.replace(records[-1], verdict=verdict_of(session, final.view), outcome=report.outcome)
    records = [*records[:-1], last]
    if not final.settings.privacy.excerpts:  # as they are stored, so that the same files count as one
        records = [without_text(record) for record in records]
    resume = final.view.format.resume_command(session.parent or session.id, session.cwd, session.path)
    return replace(_account(report, _situation(final), records, episodes, (since, final.now)), resume=resume)


def logged_account(report: Report, records: list[TurnRecord], episodes: list[Episode], since: float) -> Account:
    """Of a session whose transcript is gone. Nothing can be done about it any more."""
    ended_badly = report.activity in OUTAGES or report.outcome in ("unfinished", "contradicted")
    headline = f"transcript gone; {report.outcome or report.activity} when last seen"
    situation = Situation("fell short" if ended_badly else "finished", headline, parse_time(report.last_event) or 0)
    account = _account(report, situation, records, episodes, (since, situation.since))
    if not records or records[-1].verdict.proof != report.proof:  # its last turn was never closed
        return replace(account, verdict=Verdict(report.proof))
    return account


def _account(
    report: Report, situation: Situation, records: list[TurnRecord], episodes: list[Episode], period: Span
) -> Account:
    since, _ = period
    recent = [record for record in records if record.ended_at >= since]
    trend = [point for record in recent for point in record.course.trend]
    worked = spans.union(span for record in recent for span in record.course.spans)
    stopped_at = situation.since if report.activity in ("stalled", "blocked") else None
    verdict = records[-1].verdict.of_period(since) if records else Verdict()
    tasks = tasks_in(records, since, report.session or "")
    return Account(
        report,
        situation,
        sorted(episodes, key=attrgetter("started_at")),
        verdict=verdict,
        tasks=tasks,
        contribution=sum((task.contribution for task in tasks), Contribution()),
        remarks=_distinct(verdict.remarks),
        trend=[point for point in trend if point.at >= since],
        times=Times.of(worked, episodes, stopped_at, trend, period),
        billed=any(record.work.spending.total for record in records),
        dropped_incidents=sum(record.course.dropped for record in recent),
    )


def _situation(final: Assessment) -> Situation:
    session, ending = final.session, final.session.outcome.ended(final.view)
    answer = str(session.recap.work.said)
    if outage := final.outage:
        stage: Stage = "fell short" if outage.condition == "blind" else "waits"
        words, since = subject_of(outage, excerpts=True), outage.since or session.last_at
        return Situation(stage, outage.kind.headline, since, words, outage.kind.action)
    if not ending:
        if final.activity == "working":
            return Situation("works", "in mid-turn", session.last_at, answer)
        return Situation("finished", "last active", session.last_at, answer)
    words = "".join(map(str, ending.subject))
    if ending.outcome in ("unfinished", "contradicted") or ending.kind is Kind.GAVE_UP:
        return Situation("fell short", ending.headline, ending.at, words, ending.action)
    if ending.waits and not is_attended(ending, final.view):
        return Situation("waits", ending.headline, ending.at, words, ending.action)
    return Situation("finished", ending.headline, ending.at, words if ending.outcome == "asks" else answer)


def _distinct(remarks: Iterable[RecordedRemark]) -> list[RecordedRemark]:
    """A parent knows of its subagent's remark too, but only the subagent has the lines."""
    return sorted({(remark.kind, remark.at): remark for remark in remarks}.values(), key=attrgetter("at"))
