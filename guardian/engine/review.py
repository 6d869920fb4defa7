"""From a session's state to its consequences: alerts, reports, nudges and the time to look again."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from guardian.alerts import policy
from guardian.engine.disk import LocalDisk
from guardian.engine.nudger import Nudger
from guardian.live.vigil import Vigil
from guardian.model.paths import state_folder
from guardian.model.reports import Alert, Report
from guardian.model.scores import CONDITIONS, STATES, Condition
from guardian.model.settings import Check, Settings, Source
from guardian.session.assessment import Assessment, assess
from guardian.session.profiles import profile_of
from guardian.session.session import Session
from guardian.states.context import Context
from guardian.store import outbox
from guardian.store.cases import Case, Cases
from guardian.store.database import Store
from guardian.store.journal import Journal
from guardian.store.mutes import Mutes
from guardian.store.profiles import Profiles
from guardian.store.restraints import Restraints
from guardian.text.times import MINUTE

_RETRY_SECONDS = 1
SOURCE_PATH = ""
"""Where the incidents of a whole source are filed, since they belong to no transcript."""


class Reviewer:
    def __init__(
        self, settings: Settings, store: Store, cases: Cases, journal: Journal, nudger: Nudger, awake_at: float
    ) -> None:
        self._settings, self._store, self._cases, self._journal = settings, store, cases, journal
        self._nudger, self._profiles = nudger, Profiles(store)
        self.vigil = Vigil(state_folder(settings))
        self.context = Context(
            settings,
            self._profiles,
            LocalDisk(),
            awake_at,
            restraint=Restraints(settings).load,
            agents=self.vigil.agents,
            is_muted=Mutes(state_folder(settings)).covers,
        )
        self._uncommitted: list[Alert] = []
        self.alerts: list[Alert] = []
        """Committed, and yet to be announced."""

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Cursor, checkpoint, incidents, log lines and outbox rows change at one moment, or not at all."""
        self._uncommitted = []
        with self._store.transaction():
            yield
        self.alerts += self._uncommitted

    def review_event(self, case: Case, source: Source, now: float) -> None:
        """After each live event, so that a burst gives the alerts that its events would one by one."""
        if case.session.started:
            self._review(case, source, now, STATES)

    def conclude(self, case: Case, source: Source, now: float, check: Check | None = None) -> None:
        """When a session has been read to its end, falls due, or is asked for by a check."""
        session, case.due_at = case.session, None
        if session.turn.open and self._cases.is_reading_relative(session, now - MINUTE):
            # Its silence may be excused by a line of that transcript which is yet to be read.
            self._profiles.note(profile_of(session, quoting=self._settings.privacy.excerpts))
            case.due_at = now + _RETRY_SECONDS
        elif session.started:
            self._look_at_agent(session, now)
            assessment, incidents = self._review(case, source, now, CONDITIONS)
            report = assessment.report()
            if check:
                self._journal.stage(assessment.report(check.name, check.states))
            elif not case.report or _substance(case.report) != _substance(report):
                self._journal.stage(report)
            case.report = report
            for nudge in self._nudger.review(case.nudging, incidents, assessment) if source.nudges else ():
                self._journal.stage(nudge)
            case.due_at = policy.next_review(incidents, assessment)
            if self._profiles.note(profile_of(session, quoting=self._settings.privacy.excerpts)):
                self._cases.hasten_relatives(session)
        self._cases.save(case)

    def close(self, path: str, session: str, now: float) -> None:
        """End the incidents of a session that is gone."""
        for incident in self._cases.incidents(path, session).values():
            self.record(policy.resolution(incident, now, ending="expired"), now)
        self._cases.save_incidents(path, session, {})

    def record(self, alert: Alert, now: float) -> None:
        posted = outbox.post(self._store, self._settings.alerts.channels, alert, now)
        self._journal.stage(posted)
        self._uncommitted.append(posted)

    def _look_at_agent(self, session: Session, now: float) -> None:
        """Its subagents share its process."""
        before = self.vigil.agents.presence(session.id).status
        self.vigil.follow(session, now)
        if self.vigil.agents.presence(session.id).status != before:
            for child in self._profiles.children(session.id, now):
                if child.working:
                    self._cases.make_due(child.id)

    def _review(
        self, case: Case, source: Source, now: float, conditions: tuple[Condition, ...]
    ) -> tuple[Assessment, policy.Incidents]:
        session = case.session
        incidents = self._cases.incidents(session.path, session.id)
        context = self.context
        if any(state == "stalled" for state, _ in incidents):  # sleep excuses no stall that was told before it
            context = replace(context, awake_at=0)
        assessment = assess(session, source, context, now)
        slots = set(incidents)
        alerts = policy.review(incidents, assessment, conditions)
        if alerts or slots != set(incidents):
            self._cases.save_incidents(session.path, session.id, incidents)
        for alert in alerts:
            self.record(alert, now)
        return assessment, incidents


def _substance(report: Report) -> object:
    scores = [state.score for state in report.states.values()]
    return report.session, report.activity, report.cause, report.outcome, report.observed, scores
