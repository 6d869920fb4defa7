"""The daemon's policy run over whole transcripts, on their own clock. Nothing is stored or probed."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from guardian.alerts import policy
from guardian.engine.family import Family, Question
from guardian.engine.fold import feed, walk
from guardian.engine.spans import Span, note_event
from guardian.engine.survey import OnError
from guardian.events import Exit, Wakeup
from guardian.follow.cursor import Entry
from guardian.follow.discovery import Transcript, subagents_of
from guardian.follow.reading import UNREADABLE
from guardian.model.reports import Alert, Report
from guardian.model.scores import STATES
from guardian.model.settings import Settings, Source
from guardian.session.assessment import Assessment, assess
from guardian.session.profiles import profile_of
from guardian.session.session import Session
from guardian.states.context import Context

_MAX_POINTS = 400


class Point(NamedTuple):
    at: float
    scores: tuple[int, ...]
    """In the order of STATES."""
    tokens: int
    compactions: int
    tokens_used: int


@dataclass
class Story:
    """One session from start to end: its last report, its alerts and how its scores moved."""

    report: Report
    alerts: list[Alert]
    trend: list[Point]
    work: list[Span]
    assessment: Assessment
    """At its end."""


@dataclass
class _Run:
    """One session on its way through the replay."""

    session: Session
    source: Source
    context: Context
    family: Family
    incidents: policy.Incidents = field(default_factory=dict)
    alerts: list[Alert] = field(default_factory=list)
    trend: list[Point] = field(default_factory=list)
    work: list[Span] = field(default_factory=list)
    asked: dict[Question, int] = field(default_factory=dict)
    clock: float = 0
    due: float | None = None

    def take(self, entry: Entry) -> None:
        session = self.session
        self._wait(entry.at)
        was_working = session.turn.open
        feed(session, entry, self.source, self.context)
        if session.started and session.last_line == entry.line:
            if session.parent or session.turn.changed_at == entry.at:  # nobody asks about the rest
                self.family.note(profile_of(session))
            note_event(self.work, entry.at, was_working)
            self._plot(self._review(entry.at))
        elif session.started and isinstance(entry.events[-1], Wakeup | Exit):  # no activity, yet they bear on a stall
            self._review(max(entry.at, self.clock))

    def finish(self, until: float) -> Story:
        self._wait(until)
        last = self._review(max(until, self.clock, self.session.last_at))
        report = last.report()
        self.asked = self.family.take_questions() | self.asked
        return Story(report, self.alerts, self.trend, self.work, last)

    def _review(self, now: float) -> Assessment:
        assessment = assess(self.session, self.source, self.context, now)
        self.alerts += policy.review(self.incidents, assessment)
        self.clock, self.due = now, policy.next_review(self.incidents, assessment)
        if asked := self.family.take_questions():
            self.asked = asked | self.asked
            self.due = min(filter(None, (self.due, self.family.next_news(asked, now))), default=None)
        return assessment

    def _wait(self, until: float) -> None:
        """Let the clock run, stopping wherever silence or a relative may change a verdict."""
        while self.due and self.due <= until:
            self._review(self.due)

    def _plot(self, assessment: Assessment) -> None:
        worst = (assessment.worst(state) for state in STATES)
        scores = tuple(finding.score.value if finding else 0 for finding in worst)
        session = self.session
        self.trend.append(
            Point(
                assessment.now,
                scores,
                session.context_tokens,
                session.compactions,
                session.tokens_used,
            )
        )
        if len(self.trend) > _MAX_POINTS:
            self.trend = _thinned(self.trend)


def replay(
    transcripts: Iterable[Transcript], settings: Settings, on_error: OnError, until: float = 0, since: float = 0
) -> Iterator[Story]:
    """A transcript that asked about relatives is replayed a second time if more of them come to light."""
    family = Family()
    context = Context(settings, family)
    waiting: list[tuple[Transcript, list[Story], dict[Question, int]]] = []
    read: set[str] = set()

    def play(transcript: Transcript) -> tuple[list[Story], dict[Question, int]]:
        read.add(transcript.path)
        runs = list(_runs(transcript, context, family, since))
        stories = [run.finish(until) for run in runs if run.session.last_at >= since]
        return stories, {question: count for run in reversed(runs) for question, count in run.asked.items()}

    for transcript in transcripts:
        try:
            stories, asked = play(transcript)
        except UNREADABLE as error:
            on_error(transcript, error)
            continue
        if asked:
            waiting.append((transcript, stories, asked))
        else:
            yield from stories
    for transcript, stories, asked in waiting:
        with suppress(*UNREADABLE):
            for subagent in subagents_of(transcript):
                if subagent.path not in read:
                    play(subagent)
            if family.knows_more(asked):
                stories, _ = play(transcript)
        yield from stories


def _runs(transcript: Transcript, context: Context, family: Family, since: float) -> Iterator[_Run]:
    """Each session, played to its last event."""
    runs: dict[int, _Run] = {}  # by identity, since a session may learn its id late
    for session, entry in walk(transcript, since):
        if id(session) not in runs:
            runs[id(session)] = _Run(session, transcript.source, context, family)
        if entry:
            runs[id(session)].take(entry)
        else:
            family.note(profile_of(session))
            yield runs.pop(id(session))


def _thinned(trend: list[Point]) -> list[Point]:
    """Half the points. Of two neighbours the worse stays, so that no peak is lost."""
    pairs = zip(trend[1:-1:2], trend[2:-1:2], strict=False)
    return [trend[0], *(max(pair, key=lambda point: (sum(point.scores), point.tokens)) for pair in pairs), trend[-1]]
