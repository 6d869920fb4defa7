"""Which findings become alerts: one incident for each trouble, told when it starts, worsens and ends."""

import math
from hashlib import blake2b

from msgspec import Struct
from msgspec.structs import replace

from guardian.model.advice import ADVICE
from guardian.model.findings import Finding
from guardian.model.reports import Alert, Change, evidence_of, signal_of, subject_of
from guardian.model.scores import CONDITIONS, STATES, Condition, Severity
from guardian.model.settings import Alerts
from guardian.session.assessment import Assessment, Slot
from guardian.states.stops.whereabouts import branch_of, terminal_of
from guardian.text.times import DAY, stamp

HYSTERESIS = 15
"""Points below the threshold to which a score must fall before its incident ends."""
EXPIRY = DAY
_GROWTH = 10
_CLOCK_SLACK = 300


class Incident(Struct):
    """`alert` is the last one raised, at `told_at`."""

    alert: Alert
    told_at: float
    count: int = 1
    reminders: int = 0
    worse_at_size: int = 0
    """The size at which it is told once more; 0 once that has happened."""

    def reminder_at(self, rules: Alerts) -> float:
        return self.told_at + rules.repeat_after * 2.0 ** min(self.reminders, 10)


Incidents = dict[Slot, Incident]


def review(incidents: Incidents, assessment: Assessment, conditions: tuple[Condition, ...] = CONDITIONS) -> list[Alert]:
    """Bring a session's open incidents up to date, and return the alerts that say how they changed."""
    alerts = []
    for slot, incident in list(incidents.items()):
        if slot[0] in conditions and (alert := _follow(incidents, slot, incident, assessment)):
            alerts.append(alert)
    threshold = max(1, assessment.settings.alerts.min_severity.floor)
    for slot, finding in assessment.findings.items():
        is_new = slot not in incidents and finding.condition in conditions
        if is_new and _is_worth_telling(finding, threshold) and _opens(finding, assessment):
            alerts.append(_alert("firing", finding, assessment, None))
            incidents[slot] = Incident(alerts[-1], assessment.now, worse_at_size=_GROWTH * finding.size)
    return alerts


def next_review(incidents: Incidents, assessment: Assessment) -> float | None:
    """When the clock alone may next change a verdict."""
    rules, moments = assessment.settings.alerts, assessment.changes()
    for incident in incidents.values():
        moments += [incident.reminder_at(rules), assessment.session.last_at + max(EXPIRY, rules.live_for)]
    return min((moment for moment in moments if assessment.now < moment < math.inf), default=None)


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
        score=score if last.state in STATES else None,
        signal=f"{'left unresolved' if expired else 'cleared'}; earlier, {last.signal}",
        evidence=(),
        expired=expired,
    )


def incident_id(*origin: object) -> str:
    return blake2b(ascii(origin).encode(), digest_size=8).hexdigest()


def _follow(incidents: Incidents, slot: Slot, incident: Incident, assessment: Assessment) -> Alert | None:
    finding, rules = assessment.findings.get(slot), assessment.settings.alerts
    stands = finding is not None and _stands(finding, rules) and not _is_another_stop(finding, incident)
    over = not stands or _is_muted(assessment) or assessment.silence >= max(EXPIRY, rules.live_for)
    if over:
        del incidents[slot]
    if incident.alert.state == "finished":  # it is news once, and has no end to tell of
        return None
    if over or not finding:
        return resolution(incident, assessment.now, None if stands else finding, expired=stands)
    if not (change := _news(incident, finding, assessment)):
        return None
    if finding.urgent and not incident.alert.urgent:
        incident.worse_at_size = _GROWTH * finding.size
    elif finding.size >= incident.worse_at_size:
        incident.worse_at_size = 0
    incident.alert, incident.told_at = _alert(change, finding, assessment, incident), assessment.now
    incident.count += 1
    if change == "reminder":
        incident.reminders += 1
    return incident.alert


def _opens(finding: Finding, assessment: Assessment) -> bool:
    rules, silence, now = assessment.settings.alerts, assessment.silence, assessment.now
    if silence >= EXPIRY or _is_muted(assessment):
        return False
    if finding.due is None:
        return silence <= rules.live_for
    # What comes of silence may fall due after the session has stopped being live.
    return now >= finding.due and (silence <= rules.live_for or now <= finding.due + _CLOCK_SLACK)


def _is_muted(assessment: Assessment) -> bool:
    return assessment.view.context.settings.mutes(assessment.session.cwd)


def _stands(finding: Finding, rules: Alerts) -> bool:
    if finding.self_reported:
        return finding.score.value >= rules.min_severity.floor
    return _is_worth_telling(finding, max(0, rules.min_severity.floor - HYSTERESIS) + 1)


def _is_another_stop(finding: Finding, incident: Incident) -> bool:
    """The prompt that was told of has been answered, and the next one came before Guardian looked again."""
    return finding.condition == "stalled" and finding.cause != "died" and (finding.since or 0) > incident.told_at


def _is_worth_telling(finding: Finding, threshold: int) -> bool:
    points = finding.score.value if finding.condition in STATES else finding.severity.floor
    return finding.urgent or points >= threshold


def _news(incident: Incident, finding: Finding, assessment: Assessment) -> Change | None:
    last, rules = incident.alert, assessment.settings.alerts
    live = assessment.silence <= rules.live_for
    if not live and last.state in STATES:
        return None
    if assessment.now >= (finding.due or 0):
        grown = 0 < incident.worse_at_size <= finding.size
        died = finding.cause == "died" and last.cause != "died"
        if grown or died or finding.urgent > last.urgent or finding.severity.floor > last.severity.floor:
            return "worse"
    # An incident that has eased is not worth a reminder, and keeps the rank at which it was told.
    eased = last.urgent > finding.urgent or finding.severity.floor < last.severity.floor
    given_up = incident.reminders and not live  # a dead session is worth one reminder
    return "reminder" if assessment.now >= incident.reminder_at(rules) and not (eased or given_up) else None


def _alert(change: Change, finding: Finding, assessment: Assessment, of: Incident | None) -> Alert:
    session, excerpts, state = assessment.session, assessment.settings.privacy.excerpts, finding.condition
    origin = (session.path, session.id, state, finding.key, session.last_line, assessment.now)
    incident = of.alert.incident if of else incident_id(*origin)
    return Alert(
        id=f"{incident}-{of.count + 1 if of else 1}",
        incident=incident,
        ts=stamp(assessment.now),
        event=change,
        since=stamp(finding.since) if finding.since and state in ("stalled", "blocked") else None,
        kind=finding.kind,
        state=state,
        cause=finding.cause,
        key=finding.key,
        trouble=finding.trouble,
        severity=finding.severity,
        score=finding.score.value if state in STATES else None,
        urgent=finding.urgent,
        session=session.id,
        parent=session.parent,
        agent=session.agent,
        source=session.source,
        path=session.path,
        project=session.cwd,
        task=assessment.task,
        branch=branch_of(assessment.view),
        terminal=terminal_of(assessment.view),
        headline=finding.kind.headline,
        signal=signal_of(finding, excerpts),
        subject=subject_of(finding, excerpts),
        impact=ADVICE[state].impact,
        action=finding.kind.action,
        evidence=evidence_of(finding, excerpts),
        proof=finding.proof,
        flags=finding.flags,
        resume=assessment.view.format.resume_command(session.parent or session.id, session.cwd, session.path),
        self_reported=finding.self_reported,
    )
