"""Which findings become alerts: one incident for each trouble, told when it starts, worsens and ends."""

from collections.abc import Iterator
from hashlib import blake2b

from msgspec import Struct
from msgspec.structs import replace

from guardian.model.advice import ADVICE
from guardian.model.reports import Alert, Change, evidence_of, signal_of
from guardian.model.scores import CONDITIONS, OUTAGES, Condition, Finding, Severity
from guardian.model.settings import Alerts
from guardian.session.assessment import Assessment
from guardian.session.session import Session
from guardian.text.times import DAY, stamp

HYSTERESIS = 15
"""Points below the threshold to which a score must fall before its incident ends."""
EXPIRY = DAY
_CLOCK_SLACK = 300


class Incident(Struct):
    """`alert` is the last one raised, at `told_at`."""

    alert: Alert
    told_at: float
    count: int = 1
    reminders: int = 0

    def reminder_at(self, rules: Alerts) -> float:
        return self.told_at + rules.repeat_after * 2.0 ** min(self.reminders, 10)


Incidents = dict[Condition, Incident]


def review(incidents: Incidents, assessment: Assessment, conditions: tuple[Condition, ...] = CONDITIONS) -> list[Alert]:
    """Bring a session's open incidents up to date, and return the alerts that say how they changed."""
    alerts = []
    for condition in conditions:
        finding, incident = assessment.findings.get(condition), incidents.get(condition)
        if incident is None:
            if finding and _opens(condition, finding, assessment):
                incidents[condition] = Incident(_alert("firing", condition, finding, assessment, None), assessment.now)
                alerts.append(incidents[condition].alert)
        elif not (finding and _stands(finding, assessment.settings.alerts)):
            alerts.append(resolution(incidents.pop(condition), assessment.now, finding))
        elif assessment.silence >= max(EXPIRY, assessment.settings.alerts.live_for):
            alerts.append(resolution(incidents.pop(condition), assessment.now, expired=True))
        elif change := _news(incident, finding, assessment):
            incident.alert, incident.told_at = _alert(change, condition, finding, assessment, incident), assessment.now
            incident.count += 1
            incident.reminders += change == "reminder"
            alerts.append(incident.alert)
    return alerts


def next_review(incidents: Incidents, session: Session, rules: Alerts, alive_at: float, now: float) -> float | None:
    """When the clock alone may next change a verdict."""

    def moments() -> Iterator[float]:
        yield session.activity.deadline(rules, alive_at) or 0
        for incident in incidents.values():
            yield incident.reminder_at(rules)
            yield session.activity.last_at + max(EXPIRY, rules.live_for)

    return min((moment for moment in moments() if moment > now), default=None)


def resolution(incident: Incident, now: float, finding: Finding | None = None, expired: bool = False) -> Alert:
    """It keeps the incident's urgency, so that whoever heard of the trouble hears of its end."""
    last = incident.alert
    score = finding.score.value if finding else 0
    return replace(
        last,
        id=f"{last.incident}-{incident.count + 1}",
        ts=stamp(now),
        event="resolved",
        severity=Severity.of(score),
        score=None if last.state in OUTAGES else score,
        signal=f"{'left unresolved' if expired else 'cleared'}; earlier, {last.signal}",
        evidence=(),
        expired=expired,
    )


def incident_id(*origin: object) -> str:
    return blake2b(ascii(origin).encode(), digest_size=8).hexdigest()


def _opens(condition: Condition, finding: Finding, assessment: Assessment) -> bool:
    rules = assessment.settings.alerts
    if condition in ("stalled", "blocked"):
        # These come of silence, so they may fall due after the session has stopped being live.
        due = assessment.session.activity.deadline(rules, assessment.around.alive_at) or 0
        return assessment.silence < EXPIRY and (
            assessment.silence <= rules.live_for or assessment.now <= due + _CLOCK_SLACK
        )
    threshold = max(1, rules.min_severity.floor)
    return assessment.silence <= min(rules.live_for, EXPIRY - 1) and (
        finding.urgent or finding.score.value >= threshold
    )


def _stands(finding: Finding, rules: Alerts) -> bool:
    if finding.self_reported:
        return finding.score.value >= rules.min_severity.floor
    return finding.urgent or finding.score.value > max(0, rules.min_severity.floor - HYSTERESIS)


def _news(incident: Incident, finding: Finding, assessment: Assessment) -> Change | None:
    last, rules = incident.alert, assessment.settings.alerts
    if last.state not in OUTAGES:
        if assessment.silence > rules.live_for:
            return None
        if finding.urgent > last.urgent or Severity.of(finding.score.value).floor > last.severity.floor:
            return "worse"
    # An incident that has eased is not worth a reminder, and keeps the rank at which it was told.
    eased = last.urgent > finding.urgent or (last.score is not None and finding.score.value < last.severity.floor)
    given_up = incident.reminders and assessment.silence > rules.live_for  # a dead session is worth one reminder
    return "reminder" if assessment.now >= incident.reminder_at(rules) and not (eased or given_up) else None


def _alert(change: Change, state: Condition, finding: Finding, assessment: Assessment, of: Incident | None) -> Alert:
    session, excerpts = assessment.session, assessment.settings.privacy.excerpts
    origin = (session.path, session.id, state, session.activity.last_line, assessment.now)
    incident = of.alert.incident if of else incident_id(*origin)
    score = None if state in OUTAGES else finding.score.value
    return Alert(
        id=f"{incident}-{of.count + 1 if of else 1}",
        incident=incident,
        ts=stamp(assessment.now),
        event=change,
        since=stamp(session.activity.last_at) if state in ("stalled", "blocked") else None,
        state=state,
        severity=Severity.HIGH if score is None else Severity.of(score),
        score=score,
        urgent=finding.urgent,
        session=session.id,
        parent=session.parent,
        agent=session.agent,
        source=session.source,
        path=session.path,
        project=session.cwd,
        signal=signal_of(finding, excerpts),
        impact=ADVICE[state].impact,
        action=finding.action or ADVICE[state].action,
        evidence=evidence_of(finding, excerpts),
        resume=assessment.format.resume_command(session.parent or session.id),
        self_reported=finding.self_reported,
    )
