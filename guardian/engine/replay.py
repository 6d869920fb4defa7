"""The daemon's policy run over whole transcripts, on their own clock. Nothing is stored or probed."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from guardian.alerts import policy
from guardian.engine.fold import feed, walk
from guardian.engine.survey import OnError
from guardian.follow.discovery import Transcript, subagents_of
from guardian.follow.reading import UNREADABLE
from guardian.model.reports import Alert, Report
from guardian.model.scores import STATES
from guardian.model.settings import Settings
from guardian.session.assessment import Assessment, Surroundings
from guardian.session.family import Family
from guardian.session.session import Session

_MAX_POINTS = 400


class Point(NamedTuple):
    at: float
    scores: tuple[int, ...]
    """In the order of STATES."""
    tokens: int
    compactions: int


@dataclass
class Story:
    """One session from start to end: its last report, its alerts and how its scores moved."""

    report: Report
    alerts: list[Alert]
    trend: list[Point]


@dataclass
class _Run:
    settings: Settings
    window: int | None
    family: Family
    incidents: policy.Incidents = field(default_factory=dict)
    alerts: list[Alert] = field(default_factory=list)
    trend: list[Point] = field(default_factory=list)
    clock: float = 0

    def review(self, session: Session, now: float) -> Assessment:
        self.clock, family = now, self.family
        around = Surroundings(self.window, family.alive_at(session.id, now), family.is_abandoned(session, now))
        assessment = Assessment(session, self.settings, now, around)
        self.alerts += policy.review(self.incidents, assessment)
        return assessment

    def wait(self, session: Session, until: float) -> None:
        """Let the clock run, stopping wherever silence alone changes a verdict."""
        while session.started:
            alive_at = self.family.alive_at(session.id, self.clock)
            due = policy.next_review(self.incidents, session, self.settings.alerts, alive_at, self.clock)
            if due is None or due > until:
                return
            self.review(session, due)

    def plot(self, assessment: Assessment) -> None:
        scores = tuple(
            assessment.findings[state].score.value if state in assessment.findings else 0 for state in STATES
        )
        self.trend.append(
            Point(assessment.now, scores, assessment.session.fatigue.tokens, assessment.session.compactions)
        )
        if len(self.trend) > _MAX_POINTS:
            self.trend = _thinned(self.trend)


def replay(
    transcripts: Iterable[Transcript], settings: Settings, on_error: OnError, until: float = 0, since: float = 0
) -> Iterator[Story]:
    """A transcript with a stall is replayed a second time, once all its relatives are known."""
    family = Family()
    doubtful = []
    for transcript in transcripts:
        try:
            stories = list(_stories(transcript, settings, family, until, since))
        except UNREADABLE as error:
            on_error(transcript, error)
            continue
        if any(alert.state == "stalled" for story in stories for alert in story.alerts):
            doubtful.append(transcript)
        else:
            yield from stories
    for transcript in doubtful:
        with suppress(*UNREADABLE):
            _meet_subagents(transcript, family)
            yield from _stories(transcript, settings, family, until, since)


def _stories(transcript: Transcript, settings: Settings, family: Family, until: float, since: float) -> Iterator[Story]:
    runs: dict[int, _Run] = {}
    for session, entry in walk(transcript, since):
        if id(session) not in runs:
            runs[id(session)] = _Run(settings, transcript.source.window, family)
        run = runs[id(session)]
        if entry is None:
            run.wait(session, until)
            report = run.review(session, max(until, run.clock)).report()
            del runs[id(session)]
            if session.activity.last_at >= since:
                yield Story(report, run.alerts, run.trend)
            continue
        run.wait(session, entry.at)
        feed(session, entry)
        family.note(session)
        if session.activity.last_line == entry.line and session.started:
            run.plot(run.review(session, entry.at))


def _meet_subagents(transcript: Transcript, family: Family) -> None:
    for subagent in subagents_of(transcript):
        for session, entry in walk(subagent):
            if entry:
                feed(session, entry)
                family.note(session)


def _thinned(trend: list[Point]) -> list[Point]:
    """Half the points. Of two neighbours the worse stays, so that no peak is lost."""
    pairs = zip(trend[1:-1:2], trend[2:-1:2], strict=False)
    return [trend[0], *(max(pair, key=lambda point: (sum(point.scores), point.tokens)) for pair in pairs), trend[-1]]
