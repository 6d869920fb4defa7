"""Which findings become alerts: one incident for each trouble, told when it starts, worsens and ends."""

import math
from hashlib import blake2b

from msgspec import Struct
from msgspec.structs import replace

from guardian.alerts.content import alert_of
from guardian.alerts.resolutions import ending_of, went_with_its_terminal
from guardian.model.findings import Finding
from guardian.model.reports import Alert, Change, Ending
from guardian.model.scores import CONDITIONS, STATES, Condition, Severity
from guardian.model.settings import Alerts
from guardian.session.assessment import Assessment, Slot
from guardian.states.stops.whereabouts import closed_at, closed_by_user, presence_of
from guardian.text.times import DAY, stamp

HYSTERESIS = 15
"""Points below the threshold to which a score must fall before its incident ends."""
EXPIRY = DAY
_GROWTH = 10
_CLOCK_SLACK = 300
_TYPING_PAUSE_SECONDS = 5, 30
"""The bounds of the pause after which somebody has stopped typing. Between them it is `waiting_after`."""
_ENDINGS: dict[Ending, str] = {
    "cleared": "cleared",
    "user": "cleared",
    "closed": "closed",
    "replaced": "overtaken by other trouble",
    "expired": "left unresolved",
}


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
    for slot in [slot for slot in incidents if slot[0] in conditions]:
        if alert := _follow(incidents, _hand_on(incidents, slot, assessment), assessment):
            alerts.append(alert)
    threshold = max(1, assessment.settings.alerts.min_severity.floor)
    for slot, finding in assessment.findings.items():
        is_new = slot not in incidents and finding.condition in conditions
        if is_new and _is_worth_telling(finding, threshold) and _opens(finding, assessment):
            session = assessment.session
            name = incident_id(session.path, session.id, *slot, session.last_line, assessment.now)
            alerts.append(alert_of("firing", finding, assessment, name, 1))
            incidents[slot] = Incident(alerts[-1], assessment.now, worse_at_size=_GROWTH * finding.size)
    return alerts


def next_review(incidents: Incidents, assessment: Assessment) -> float | None:
    """When the clock alone may next change a verdict."""
    rules, now, moments = assessment.settings.alerts, assessment.now, assessment.changes()
    for incident in incidents.values():
        moments += [incident.reminder_at(rules), assessment.session.last_at + max(EXPIRY, rules.live_for)]
    for slot, finding in assessment.findings.items():
        to_be_told_at = incidents[slot].reminder_at(rules) if slot in incidents else finding.due
        if to_be_told_at and now >= to_be_told_at:
            moments.append(_held_until(finding, assessment))
    return min((moment for moment in moments if now < moment < math.inf), default=None)


def resolution(incident: Incident, now: float, finding: Finding | None = None, ending: Ending = "cleared") -> Alert:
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
        signal=f"{_ENDINGS[ending]}; earlier, {last.signal}",
        evidence=(),
        ask=None,
        ending=ending,
        expired=ending == "expired",
    )


def incident_id(*origin: object) -> str:
    return blake2b(ascii(origin).encode(), digest_size=8).hexdigest()


def _hand_on(incidents: Incidents, slot: Slot, assessment: Assessment) -> Slot:
    """An incident goes on under another key where its trouble is now known by that, as after an upgrade."""
    if slot in assessment.findings or slot[0] == "finished":
        return slot
    incident = incidents[slot]
    for other, finding in assessment.findings.items():
        if other[0] == slot[0] and other not in incidents and _continues(finding, incident):
            incident.alert = replace(incident.alert, key=finding.key)
            incidents[other] = incidents.pop(slot)
            return other
    return slot


def _continues(finding: Finding, incident: Incident) -> bool:
    last = incident.alert
    if finding.condition == "stalled":  # two prompts that each have a key are two
        return not (finding.key and last.key) and not _is_another_stop(finding, incident)
    lines = {item.line for item in last.evidence}
    return finding.kind is last.kind and any(clue.line in lines for clue in finding.clues)


def _follow(incidents: Incidents, slot: Slot, assessment: Assessment) -> Alert | None:
    incident, finding = incidents[slot], assessment.findings.get(slot)
    ending = _ending(incident, finding, assessment)
    if ending:
        del incidents[slot]
    if incident.alert.state == "finished":  # it is news once, and has no end to tell of
        return None
    if ending:
        return resolution(incident, assessment.now, None if ending == "expired" else finding, ending)
    if not (finding and (change := _news(incident, finding, assessment))):
        return None
    if finding.urgent and not incident.alert.urgent:
        incident.worse_at_size = _GROWTH * finding.size
    elif finding.size >= incident.worse_at_size:
        incident.worse_at_size = 0
    incident.count += 1
    incident.alert = alert_of(change, finding, assessment, incident.alert.incident, incident.count)
    incident.told_at = assessment.now
    if change == "reminder":
        incident.reminders += 1
    return incident.alert


def _ending(incident: Incident, finding: Finding | None, assessment: Assessment) -> Ending | None:
    last, rules = incident.alert, assessment.settings.alerts
    is_old = assessment.silence >= max(EXPIRY, rules.live_for)
    if finding is None or not _stands(finding, rules) or _is_another_stop(finding, incident):
        if ending := ending_of(last, incident.told_at, assessment):
            return ending
        if finding:
            return "replaced"
        return "expired" if is_old else None
    if went_with_its_terminal(finding.kind, assessment) and closed_by_user(assessment.view, after=incident.told_at):
        return "closed"
    if (is_old and not _is_seen_to_last(finding, assessment)) or _is_switched_off(assessment):
        return "expired"
    if (finding.kind, finding.trouble) != (last.kind, last.trouble) and assessment.view.context.is_muted(last):
        return "replaced"  # or the mute of one error would hide the next
    return None


def _opens(finding: Finding, assessment: Assessment) -> bool:
    now = assessment.now
    if now < (finding.due or 0) or _is_switched_off(assessment) or went_with_its_terminal(finding.kind, assessment):
        return False
    if _restates_a_block(finding, assessment):
        return False
    if finding.condition == "finished" and assessment.session.last_at < assessment.view.context.finished_since:
        return False
    # What comes of silence may fall due after the session has stopped being live.
    is_recent = assessment.silence < EXPIRY and (_is_live(assessment) or now <= (finding.due or 0) + _CLOCK_SLACK)
    return (is_recent or _is_seen_to_last(finding, assessment)) and now >= _held_until(finding, assessment)


def _restates_a_block(finding: Finding, assessment: Assessment) -> bool:
    """An agent that is blocked often says so as it ends its turn, which is no second trouble."""
    block = assessment.worst("blocked") if finding.cause == "question" and not assessment.session.turn.open else None
    return block is not None and block.urgent


def _is_seen_to_last(finding: Finding, assessment: Assessment) -> bool:
    """An agent whose process runs on needs its user however long ago it stopped."""
    has_stopped = finding.condition in ("stalled", "blocked") and finding.urgent
    return has_stopped and bool(presence_of(assessment.view).alive)


def _held_until(finding: Finding, assessment: Assessment) -> float:
    """Whoever types in the agent's pane has its question before their eyes."""
    terminal = presence_of(assessment.view).terminal if finding.kind.awaits_answer else None
    if not (terminal and terminal.pane):
        return 0
    least, most = _TYPING_PAUSE_SECONDS
    pause = min(max(least, assessment.settings.alerts.waiting_after), most)
    return assessment.view.context.agents.keyed_at(terminal) + pause


def _is_switched_off(assessment: Assessment) -> bool:
    return assessment.view.context.settings.is_off_for(assessment.session.cwd)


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
    if incident.alert.state in STATES and not _is_live(assessment):
        return None
    if assessment.now >= (finding.due or 0) and _is_worse(incident, finding):
        return "worse"
    return "reminder" if _wants_reminder(incident, finding, assessment) else None


def _is_live(assessment: Assessment) -> bool:
    return assessment.silence <= assessment.settings.alerts.live_for


def _is_worse(incident: Incident, finding: Finding) -> bool:
    last = incident.alert
    grown = 0 < incident.worse_at_size <= finding.size
    died = finding.cause == "died" and last.cause != "died"
    return grown or died or finding.urgent > last.urgent or finding.severity.floor > last.severity.floor


def _wants_reminder(incident: Incident, finding: Finding, assessment: Assessment) -> bool:
    last = incident.alert
    if assessment.now < incident.reminder_at(assessment.settings.alerts):
        return False
    if last.urgent > finding.urgent or finding.severity.floor < last.severity.floor:
        return False  # it has eased, and keeps the rank at which it was told
    if incident.reminders and not (_is_live(assessment) or _is_seen_to_last(finding, assessment)):
        return False  # a session that may be dead is worth one
    if last.state in STATES and closed_at(assessment.view):
        return False
    return assessment.now >= _held_until(finding, assessment)
