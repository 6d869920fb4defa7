"""What became of one session in a period: how it stands, what it did, and what that cost."""

from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Literal, NamedTuple, get_args

import msgspec

from guardian.engine import spans
from guardian.engine.chronicler import verdict_of
from guardian.engine.prices import Cost
from guardian.engine.tasks import Tally, TaskAccount, task_at, tasks_in, tokens_at
from guardian.model.kinds import Kind
from guardian.model.reports import Report, subject_of
from guardian.model.scores import OUTAGES, Severity
from guardian.session.assessment import Assessment
from guardian.states.stops.outcome import is_attended
from guardian.store.history import Episode
from guardian.store.records import Point, Record, Remark, Span, Verdict, without_text
from guardian.text.times import parse_time

Group = Literal["needs you", "failing or flagged", "not proven", "proven", "still working", "no code changed"]
GROUPS: tuple[Group, ...] = get_args(Group)
Stage = Literal["waits", "fell short", "works", "finished"]


class Standing(NamedTuple):
    stage: Stage
    headline: str
    since: float
    words: str = ""
    """Its last answer or question, or what it waits for."""
    action: str = ""


@dataclass
class Account:
    report: Report
    standing: Standing
    episodes: list[Episode]
    verdict: Verdict = field(default_factory=Verdict)
    tasks: list[TaskAccount] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)
    remarks: list[Remark] = field(default_factory=list)
    """Of all its turns in the period."""
    resume: str | None = None
    trend: list[Point] = field(default_factory=list)
    work: list[Span] = field(default_factory=list)
    loops: list[Span] = field(default_factory=list)
    waits: list[Span] = field(default_factory=list)
    """No moment is in two of the three."""
    loop_tokens: int = 0
    billed: bool = False
    """Its cost covers its subagents."""
    subagents: int = 0
    dropped_incidents: int = 0

    @property
    def urgent(self) -> list[Episode]:
        return [episode for episode in self.episodes if episode.peak.urgent and not episode.muted]

    @property
    def harms(self) -> list[Episode]:
        """Trouble that is still open, or whose deed outlasts it. Waits show in `standing`, and flags in `flags`."""
        lasting = (one for one in self.urgent if not one.is_behind)
        return [episode for episode in lasting if episode.peak.state not in (*OUTAGES, "flagged")]

    @property
    def flags(self) -> list[Remark]:
        """The remarks that are neither muted nor outdated."""
        muted = {episode.peak.kind for episode in self.episodes if episode.muted}
        return [remark for remark in self.remarks if remark.kind not in muted and not self.has_outdated(remark)]

    def has_outdated(self, remark: Remark) -> bool:
        """Work that was shipped unchecked or failing, and which a later turn has changed and proven."""
        is_earlier = remark.kind not in self.report.flags
        return (
            remark.kind in (Kind.SHIPPED_FAILING, Kind.HOOK_SKIPPED) and is_earlier and self.verdict.proof == "passed"
        )

    @property
    def stale_skill(self) -> str | None:
        if (state := self.report.states["staleness"]).score >= Severity.MEDIUM.floor:
            return state.subject
        return next((episode.peak.subject for episode in self.episodes if episode.peak.state == "staleness"), None)

    @property
    def edges(self) -> list[float]:
        """The moments at which its work, loops and waits begin or end."""
        return [edge for span in (*self.work, *self.loops, *self.waits) for edge in span]

    @property
    def group(self) -> Group:
        stage, proof = self.standing.stage, self.verdict.proof
        if stage == "waits":
            return "needs you"
        if stage == "fell short" or self.harms or self.flags:
            return "failing or flagged"
        if stage == "works":
            return "still working"
        if any(not check.passed for check in self.verdict.checks):
            return "failing or flagged"
        return _BY_PROOF[proof]

    def absorb(self, subagent: "Account") -> None:
        """What it did counts for the task during which it began."""
        self.episodes = sorted(self.episodes + subagent.episodes, key=attrgetter("started_at"))
        self.remarks = _distinct(self.remarks + subagent.remarks)
        self.loops = spans.without(spans.union(self.loops + subagent.loops), self.waits)
        self.work = spans.without(spans.union(self.work + subagent.work), spans.union(self.loops + self.waits))
        self.loop_tokens += subagent.loop_tokens
        self.dropped_incidents += subagent.dropped_incidents
        self.subagents += 1
        share = replace(subagent.tally, cost=Cost()) if self.billed else subagent.tally
        self.tally += share
        if subagent.tasks and (task := task_at(self.tasks, subagent.tasks[0].began_at)):
            task.tally += share

    def without_text(self) -> "Account":
        states = {name: msgspec.structs.replace(state, subject="") for name, state in self.report.states.items()}
        return replace(
            self,
            report=msgspec.structs.replace(self.report, task=None, states=states),
            standing=self.standing._replace(words=""),
            episodes=[episode.without_text() for episode in self.episodes],
            verdict=without_text(self.verdict),
            tasks=[task.without_text() for task in self.tasks],
            tally=self.tally.without_text(),
            remarks=[without_text(remark) for remark in self.remarks],
        )


_BY_PROOF: dict[str | None, Group] = {
    "failing": "failing or flagged",
    "stale": "not proven",
    "unchecked": "not proven",
    "passed": "proven",
    None: "no code changed",
}


def account_of(records: list[Record], final: Assessment, episodes: list[Episode], since: float) -> Account:
    """`final` may know more than the last record, such as that the agent has been closed."""
    session, report = final.session, final.report()
    last = msgspec.structs.replace(records[-1], verdict=verdict_of(session, final.view), outcome=report.outcome)
    records = [*records[:-1], last]
    if not final.settings.privacy.excerpts:  # as they are stored, so that the same files count as one
        records = [without_text(record) for record in records]
    account = _account(report, _standing(final), records, episodes, (since, final.now))
    account.resume = final.view.format.resume_command(session.parent or session.id, session.cwd, session.path)
    return account


def logged_account(report: Report, records: list[Record], episodes: list[Episode], since: float) -> Account:
    """Of a session whose transcript is gone. Nothing can be done about it any more."""
    ended_badly = report.activity in OUTAGES or report.outcome in ("unfinished", "contradicted")
    headline = f"transcript gone; {report.outcome or report.activity} when last seen"
    standing = Standing("fell short" if ended_badly else "finished", headline, parse_time(report.last_event) or 0)
    account = _account(report, standing, records, episodes, (since, standing.since))
    if account.verdict.proof != report.proof:  # its last turn was never closed
        account.verdict = Verdict(report.proof)
    return account


def _account(
    report: Report, standing: Standing, records: list[Record], episodes: list[Episode], period: Span
) -> Account:
    since, until = period
    recent = [record for record in records if record.ended_at >= since]
    trend = [point for record in recent for point in record.course.trend]
    urgent = [(one.peak.state, (one.started_at, one.ended_at or until)) for one in episodes if one.peak.urgent]
    stopped = [span for state, span in urgent if state in ("stalled", "blocked")]
    if report.activity in ("stalled", "blocked") and not any(one.status == "abandoned" for one in episodes):
        stopped.append((standing.since, until))
    waits = spans.common(spans.union(stopped), [period])
    worked = spans.union(span for record in recent for span in record.course.spans)
    active = spans.without(spans.common(worked, [period]), waits)
    loops = spans.common(active, spans.union(span for state, span in urgent if state == "erosion"))
    verdict = records[-1].verdict if records else Verdict()
    tasks = tasks_in(records, since, report.session or "")
    return Account(
        report,
        standing,
        sorted(episodes, key=attrgetter("started_at")),
        verdict=verdict,
        tasks=tasks,
        tally=sum((task.tally for task in tasks), Tally()),
        remarks=_distinct([remark for remark in verdict.remarks if remark.at >= since]),
        trend=[point for point in trend if point.at >= since],
        work=spans.without(active, loops),
        loops=loops,
        waits=waits,
        loop_tokens=sum(tokens_at(trend, end) - tokens_at(trend, start) for start, end in loops),
        billed=any(record.work.spending.total for record in records),
        dropped_incidents=sum(record.course.dropped for record in recent),
    )


def _standing(final: Assessment) -> Standing:
    session, ending = final.session, final.session.outcome.ended(final.view)
    answer = str(session.recap.work.said)
    if outage := final.outage:
        stage: Stage = "fell short" if outage.condition == "blind" else "waits"
        words, since = subject_of(outage, excerpts=True), outage.since or session.last_at
        return Standing(stage, outage.kind.headline, since, words, outage.kind.action)
    if not ending:
        if final.activity == "working":
            return Standing("works", "in mid-turn", session.last_at, answer)
        return Standing("finished", "last active", session.last_at, answer)
    words = "".join(map(str, ending.subject))
    if ending.outcome in ("unfinished", "contradicted") or ending.kind is Kind.GAVE_UP:
        return Standing("fell short", ending.headline, ending.at, words, ending.action)
    if ending.waits and not is_attended(ending, final.view):
        return Standing("waits", ending.headline, ending.at, words, ending.action)
    return Standing("finished", ending.headline, ending.at, words if ending.outcome == "asks" else answer)


def _distinct(remarks: list[Remark]) -> list[Remark]:
    """A parent knows of its subagent's remark too, but only the subagent has the lines."""
    return sorted({(remark.kind, remark.at): remark for remark in remarks}.values(), key=attrgetter("at"))
