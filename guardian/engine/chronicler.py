"""Tells one session turn by turn: the daemon's policy, run on the transcript's own clock.

The daemon and the commands tell with this same code, so a stored record is what a cold read would give.
"""

from collections.abc import Iterable

from msgspec.structs import replace

from guardian.alerts import policy
from guardian.engine.family import Family
from guardian.engine.spans import note_event
from guardian.events import Details, Exit, Note, Prompt, Quota, Reply, Spent, ToolCall, ToolResult, Usage, Wakeup
from guardian.follow.cursor import Entry
from guardian.meaning.checking.ledger import CheckRun
from guardian.model.kinds import Kind
from guardian.model.reports import Alert
from guardian.model.scores import STATES
from guardian.model.settings import Source
from guardian.session.assessment import Assessment, assess
from guardian.session.profiles import profile_of
from guardian.session.session import Session
from guardian.states.context import Context, Disk
from guardian.states.tracker import View
from guardian.store.records import CheckResult, Chronicle, Course, Point, RecordedRemark, TurnRecord, Verdict

_MAX_POINTS, _MAX_ALERTS = 120, 100
_MODELS_EVENTS = frozenset([Usage, Spent, Reply, ToolCall, Details])
_WORK = frozenset([Reply, ToolCall, ToolResult])
_REQUESTS = frozenset([Prompt, Note])
_MOMENT_SECONDS = 10
"""While nothing is urgent, what the model says or calls is judged together with the work that follows so soon.

That spares many reviews, and moves an alert by seconds."""

_QUIET_NEWS = (Wakeup, Exit, Quota, Spent)
"""No activity of the session, and yet they may change a verdict."""


class Chronicler:
    """Trackers listen in `context`. The past is judged with no process, and with only the relatives in `family`."""

    def __init__(
        self, session: Session, chronicle: Chronicle, source: Source, context: Context, family: Family, disk: Disk
    ) -> None:
        self.session, self.chronicle = session, chronicle
        self._source, self._context, self._family = source, context, family
        self._past = Context(context.settings, family, disk)
        alerts = context.settings.alerts
        self._moment = min(_MOMENT_SECONDS, alerts.waiting_after, alerts.blocked_after, alerts.stalled_after)
        self.family_edition = family.edition
        """It has known all along of the relatives up to this one."""
        self.alerts: list[Alert] = []
        self.records: list[TurnRecord] = []
        """Of the turns that a later one has followed."""

    def take(self, entry: Entry) -> None:
        session, chronicle = self.session, self.chronicle
        kinds = {*map(type, entry.events)}
        if entry.at < session.last_at + self._moment and not _WORK.isdisjoint(kinds):
            chronicle.review_is_pending = False
        self._run_clock(entry.at)
        was_working = session.turn.open
        self._feed(entry, may_open_a_turn=not _REQUESTS.isdisjoint(kinds))
        if session.started and session.last_line == entry.line:
            if session.parent or session.turn.changed_at == entry.at:  # nobody asks about the rest
                self._family.note(profile_of(session))
            note_event(chronicle.course.spans, entry.at, was_working)
            chronicle.review_is_pending = True
            if not kinds <= _MODELS_EVENTS or self._has_urgent_incident():
                self._review_if_pending()
        elif session.started and isinstance(entry.events[-1], _QUIET_NEWS):
            self._review(max(entry.at, chronicle.clock))

    def finish(self, until: float) -> Assessment:
        self._run_clock(until)
        return self._review(max(until, self.chronicle.clock, self.session.last_at))

    def record(self) -> TurnRecord:
        """Of the present turn, so far."""
        session, work = self.session, self.session.recap.work
        view = View(session, self._source, self._past, max(self.chronicle.clock, session.last_at))
        ending = session.outcome.ended(view)
        record = TurnRecord(
            replace(work, task=replace(work.task)),  # later turns go on with the task
            self.chronicle.course,
            verdict_of(session, view),
            ending.outcome if ending else None,
            session.last_at,
            session.tokens_used,
        )
        self.chronicle.asked |= self._family.take_lookups()
        return record

    def _feed(self, entry: Entry, may_open_a_turn: bool) -> None:
        session = self.session
        view = View(session, self._source, self._context, entry.at, entry.line)
        if not may_open_a_turn:
            session.feed(entry.events, view)
            return
        for event in entry.events:
            record = self.record() if type(event) in _REQUESTS else None
            session.feed([event], view)
            if record and record.work.number != session.recap.work.number:
                self.records.append(record)
                self.chronicle.course = Course()

    def _has_urgent_incident(self) -> bool:
        return any(incident.alert.urgent for incident in self.chronicle.incidents.values())

    def _review_if_pending(self) -> None:
        if self.chronicle.review_is_pending:
            self.chronicle.review_is_pending = False
            self._plot(self._review(self.session.last_at))

    def _run_clock(self, until: float) -> None:
        """Let the clock run, stopping wherever silence or a relative may change a verdict."""
        self._review_if_pending()
        while (due := self.chronicle.due) and due <= until:
            self._review(due)

    def _review(self, now: float) -> Assessment:
        chronicle, assessment = self.chronicle, assess(self.session, self._source, self._past, now)
        if alerts := policy.review(chronicle.incidents, assessment):
            self.alerts += alerts
            _note_alerts(chronicle.course, alerts)
        chronicle.clock, chronicle.due = now, policy.next_review(chronicle.incidents, assessment)
        if asked := self._family.take_lookups():
            chronicle.asked |= asked
            chronicle.due = min(filter(None, (chronicle.due, self._family.next_news(asked, now))), default=None)
        return assessment

    def _plot(self, assessment: Assessment) -> None:
        session, course, scores = self.session, self.chronicle.course, dict.fromkeys(STATES, 0)
        for finding in assessment.findings.values():
            if finding.score.value and finding.condition in STATES:
                scores[finding.condition] = max(scores[finding.condition], finding.score.value)
        values = tuple(scores.values())
        point = Point(assessment.now, values, session.context_tokens, session.compactions, session.tokens_used)
        course.trend.append(point)
        if len(course.trend) > _MAX_POINTS:
            course.trend = thinned(course.trend)


def verdict_of(session: Session, view: View) -> Verdict:
    standing = session.proof.standing(view)
    old_failures = [run for run in reversed(session.recap.failures) if run.moment < session.ledger.since]
    seen = {(one.flag, one.moment): one for one in (*session.proof.remarks, *standing.remarks)}
    remarks = tuple(RecordedRemark(Kind.of_flag(one.flag), one.at, one.signal, one.clues) for one in seen.values())
    return Verdict(standing.proof, standing.changed_at, _checks(standing.runs), _checks(old_failures), remarks)


def _checks(runs: Iterable[CheckRun]) -> tuple[CheckResult, ...]:
    return tuple(CheckResult(run.kind, run.passed, run.at, run.command.text, run.result.text) for run in runs)


def thinned(trend: list[Point]) -> list[Point]:
    """Half the points. Of two neighbours the worse stays, so that no peak is lost."""
    pairs = zip(trend[1:-1:2], trend[2:-1:2], strict=False)
    return [trend[0], *(max(pair, key=lambda point: (sum(point.scores), point.tokens)) for pair in pairs), trend[-1]]


def _note_alerts(course: Course, alerts: Iterable[Alert]) -> None:
    """That a turn has finished is news, and no trouble. Where there is no room, the oldest mild incident goes."""
    course.alerts += (alert for alert in alerts if alert.state != "finished")
    while len(course.alerts) > _MAX_ALERTS:
        urgent = {alert.incident for alert in course.alerts if alert.urgent}
        mild = (alert.incident for alert in course.alerts if alert.incident not in urgent)
        least = next(mild, course.alerts[0].incident)
        course.alerts = [alert for alert in course.alerts if alert.incident != least]
        course.dropped += 1
