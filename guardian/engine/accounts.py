"""What became of one session in a period: how it stands, what it did, and what that cost."""

from bisect import bisect_right
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Literal, NamedTuple, get_args

import msgspec

from guardian.engine import spans
from guardian.engine.prices import Cost, cost_of
from guardian.engine.replay import Point, Story
from guardian.engine.spans import Span
from guardian.model.reports import Report, subject_of
from guardian.model.scores import OUTAGES, Severity
from guardian.session.assessment import Assessment
from guardian.states.stops.outcome import MEANINGS, is_attended
from guardian.store.history import Episode
from guardian.text.times import parse_time

Group = Literal["needs you", "went wrong", "still working", "done"]
GROUPS: tuple[Group, ...] = get_args(Group)


class Standing(NamedTuple):
    group: Group
    headline: str
    since: float
    words: str = ""
    """Its last answer or question, or what it waits for."""
    action: str = ""


class LastCheck(NamedTuple):
    kind: str
    passed: bool
    outdated: bool
    """Files have changed since."""
    result: str


@dataclass
class Account:
    report: Report
    standing: Standing
    episodes: list[Episode]
    answer: str = ""
    check: LastCheck | None = None
    files: list[str] = field(default_factory=list)
    trend: list[Point] = field(default_factory=list)
    work: list[Span] = field(default_factory=list)
    loops: list[Span] = field(default_factory=list)
    waits: list[Span] = field(default_factory=list)
    """No moment is in two of the three."""
    tokens: int = 0
    loop_tokens: int = 0
    cost: Cost = field(default_factory=Cost)
    billed: bool = False
    """Its cost covers its subagents."""
    subagents: int = 0
    stale_skill: str | None = None

    @property
    def urgent(self) -> list[Episode]:
        return [episode for episode in self.episodes if episode.peak.urgent]

    @property
    def harms(self) -> list[Episode]:
        """A wait that was answered is over, but a loop or a broken rule leaves something to look at."""
        return [episode for episode in self.urgent if episode.peak.state not in OUTAGES]

    @property
    def edges(self) -> list[float]:
        """The moments at which its work, loops and waits begin or end."""
        return [edge for span in (*self.work, *self.loops, *self.waits) for edge in span]

    @property
    def group(self) -> Group:
        return "went wrong" if self.harms and self.standing.group != "needs you" else self.standing.group

    def absorb(self, subagent: "Account") -> None:
        self.episodes = sorted(self.episodes + subagent.episodes, key=attrgetter("started_at"))
        self.files = list(dict.fromkeys(self.files + subagent.files))
        self.loops = spans.without(spans.union(self.loops + subagent.loops), self.waits)
        self.work = spans.without(spans.union(self.work + subagent.work), spans.union(self.loops + self.waits))
        self.tokens += subagent.tokens
        self.loop_tokens += subagent.loop_tokens
        self.subagents += 1
        if not self.billed:
            self.cost += subagent.cost

    def without_text(self) -> "Account":
        return replace(
            self,
            report=msgspec.structs.replace(self.report, task=None),
            standing=self.standing._replace(words=""),
            episodes=[episode.without_text() for episode in self.episodes],
            answer="",
            check=self.check._replace(result="") if self.check else None,
            files=[""] * len(self.files),
            stale_skill="" if self.stale_skill else self.stale_skill,
        )


def account_of(story: Story, final: Assessment, episodes: list[Episode], since: float) -> Account:
    """`final` may know more than the story's own end, such as that the agent has been closed."""
    session, report, period = final.session, final.report(), [(since, final.now)]
    urgent = [(e.peak.state, (e.started_at, e.ended_at or final.now)) for e in episodes if e.peak.urgent]
    standing = _standing(final)
    stopped = [span for state, span in urgent if state in ("stalled", "blocked")]
    if report.activity in ("stalled", "blocked"):
        stopped.append((standing.since, final.now))
    waits = spans.common(spans.union(stopped), period)
    active = spans.without(spans.common(story.work, period), waits)
    loops = spans.common(active, spans.union(span for state, span in urgent if state == "erosion"))
    tokens = session.tokens_used - _tokens_at(story.trend, since - 1)
    checks, spending = session.outcome.checks, session.recap.spending
    last = checks.last
    account = Account(
        report,
        standing,
        sorted(episodes, key=attrgetter("started_at")),
        answer=str(session.recap.answer),
        check=LastCheck(last.kind, last.passed, checks.edited_at > last.at, str(last.result.text)) if last else None,
        files=session.recap.files_changed(session.cwd, since),
        trend=[point for point in story.trend if point.at >= since],
        work=spans.without(active, loops),
        loops=loops,
        waits=waits,
        tokens=tokens,
        loop_tokens=sum(_tokens_at(story.trend, end) - _tokens_at(story.trend, start) for start, end in loops),
        cost=cost_of(spending).share(tokens / session.tokens_used if session.tokens_used else 1),
        billed=spending.billed,
        stale_skill=_stale_skill(report, episodes),
    )
    return account if final.settings.privacy.excerpts else account.without_text()


def logged_account(report: Report, episodes: list[Episode]) -> Account:
    """Of a session whose transcript is gone. Nothing can be done about it any more."""
    ended_badly = report.activity in OUTAGES or report.outcome in ("unfinished", "contradicted")
    headline = f"{report.outcome or report.activity} when last seen; its transcript is gone"
    standing = Standing("went wrong" if ended_badly else "done", headline, parse_time(report.last_event) or 0)
    return Account(report, standing, episodes, stale_skill=_stale_skill(report, episodes))


def _standing(final: Assessment) -> Standing:
    session = final.session
    answer = str(session.recap.answer)
    if outage := final.outage:
        headline, action = outage.kind.headline, outage.kind.action
        group: Group = "needs you" if outage.condition != "blind" else "went wrong"
        words, since = subject_of(outage, excerpts=True), outage.since or session.last_at
        return Standing(group, headline, since, words, action)
    if not (ending := session.outcome.ended(final.view)):
        if final.activity == "working":
            return Standing("still working", "in mid-turn", session.last_at, answer)
        return Standing("done", "last active", session.last_at, answer)
    meaning, words = MEANINGS[ending.form], "".join(map(str, ending.subject))
    if meaning.outcome == "asks":
        group = "done" if is_attended(ending, final.view) else "needs you"
        return Standing(group, meaning.headline, ending.at, words)
    if meaning.outcome in ("unfinished", "contradicted"):
        return Standing("went wrong", meaning.headline, ending.at, words, meaning.alert.action if meaning.alert else "")
    return Standing("done", meaning.headline, ending.at, answer)


def _stale_skill(report: Report, episodes: list[Episode]) -> str | None:
    if report.states["staleness"].score >= Severity.MEDIUM.floor:
        return report.states["staleness"].subject
    return next((episode.peak.subject for episode in episodes if episode.peak.state == "staleness"), None)


def _tokens_at(trend: list[Point], moment: float) -> int:
    place = bisect_right(trend, moment, key=attrgetter("at"))
    return trend[place - 1].tokens_used if place else 0
