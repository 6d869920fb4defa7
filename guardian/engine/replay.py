"""The daemon's policy run over whole transcripts, on their own clock. Nothing is stored or probed."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec import Struct

from guardian.alerts import policy
from guardian.engine.family import Family, Lookup
from guardian.engine.fold import feed, walk
from guardian.engine.spans import Span, note_event
from guardian.engine.survey import OnError
from guardian.events import Exit, Quota, Spent, Wakeup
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
_QUIET_NEWS = (Wakeup, Exit, Quota, Spent)
"""No activity of the session, and yet they may change a verdict."""


class Point(Struct, frozen=True, gc=False):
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
    asked: dict[Lookup, int] = field(default_factory=dict)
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
        elif session.started and isinstance(entry.events[-1], _QUIET_NEWS):
            self._review(max(entry.at, self.clock))

    def finish(self, until: float) -> Story:
        self._wait(until)
        last = self._review(max(until, self.clock, self.session.last_at))
        report = last.report()
        self.asked = self.family.take_lookups() | self.asked
        return Story(report, self.alerts, self.trend, self.work, last)

    def _review(self, now: float) -> Assessment:
        assessment = assess(self.session, self.source, self.context, now)
        self.alerts += policy.review(self.incidents, assessment)
        self.clock, self.due = now, policy.next_review(self.incidents, assessment)
        if asked := self.family.take_lookups():
            self.asked = asked | self.asked
            self.due = min(filter(None, (self.due, self.family.next_news(asked, now))), default=None)
        return assessment

    def _wait(self, until: float) -> None:
        """Let the clock run, stopping wherever silence or a relative may change a verdict."""
        while self.due and self.due <= until:
            self._review(self.due)

    def _plot(self, assessment: Assessment) -> None:
        session, scores = self.session, dict.fromkeys(STATES, 0)
        for finding in assessment.findings.values():
            if finding.condition in STATES and finding.score.value > scores[finding.condition]:
                scores[finding.condition] = finding.score.value
        tokens = session.context_tokens
        self.trend.append(Point(assessment.now, (*scores.values(),), tokens, session.compactions, session.tokens_used))
        if len(self.trend) > _MAX_POINTS:
            self.trend = _thinned(self.trend)


def replay(
    transcripts: Iterable[Transcript], settings: Settings, on_error: OnError, until: float = 0, since: float = 0
) -> Iterator[Story]:
    """A transcript that asked about relatives is replayed a second time if more of them come to light."""
    player = _Player(settings, until, since)
    waiting: list[tuple[Transcript, _Played]] = []
    for transcript in transcripts:
        try:
            played = player.first_play(transcript)
        except UNREADABLE as error:
            on_error(transcript, error)
            continue
        if played.asked:
            waiting.append((transcript, played))
        else:
            yield from played.stories
    for transcript, played in waiting:
        if player.family.knows_more(played.asked):
            with suppress(*UNREADABLE):
                played = player.play(transcript)
        yield from played.stories


class _Played(NamedTuple):
    stories: list[Story]
    asked: dict[Lookup, int]


class _Player:
    def __init__(self, settings: Settings, until: float, since: float) -> None:
        self.family = Family()
        self._context, self._until, self._since = Context(settings, self.family), until, since
        self._met: set[str] = set()
        self._early: dict[Transcript, _Played] = {}

    def first_play(self, transcript: Transcript) -> _Played:
        """Its subagents go first, even if the command did not name them, which mostly spares it a second play."""
        for subagent in subagents_of(transcript):
            if subagent.path not in self._met:
                with suppress(*UNREADABLE):
                    self._early[subagent] = self.play(subagent)
        return self._early.pop(transcript, None) or self.play(transcript)

    def play(self, transcript: Transcript) -> _Played:
        self._met.add(transcript.path)
        runs = list(_runs(transcript, self._context, self.family, self._since))
        stories = [run.finish(self._until) for run in runs if run.session.last_at >= self._since]
        return _Played(stories, {lookup: count for run in reversed(runs) for lookup, count in run.asked.items()})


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
