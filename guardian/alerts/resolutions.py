"""Why an incident is over. Only trouble that has really gone, and not by the user's own hand, is an all-clear."""

from guardian.model.kinds import Kind
from guardian.model.reports import Alert, Ending
from guardian.model.scores import STATES
from guardian.session.assessment import Assessment
from guardian.states.stops.whereabouts import closed_at, presence_of

_STOPS = ("stalled", "blocked")
_WAYS_OF_WORKING = ("fatigue", "drift", "erosion", "fragmentation")
_ENDED_BY_HAND = (Kind.APPROVAL, Kind.PROBABLE_APPROVAL, Kind.QUESTION, Kind.BRAKED)


def went_with_its_terminal(kind: Kind, assessment: Assessment) -> bool:
    """Trouble with how an agent works ends when its user closes it. What it has done, such as a breach, stays."""
    is_closed = presence_of(assessment.view).status == "closed" and not assessment.session.headless
    return is_closed and kind.state in _WAYS_OF_WORKING and kind is not Kind.RESTART_LOOP


def ending_of(last: Alert, told_at: float, assessment: Assessment) -> Ending | None:
    """For an incident whose finding is gone. None if only the sign of it is gone, as after a reboot."""
    session, presence, outage = assessment.session, presence_of(assessment.view), assessment.outage
    if last.state in STATES and last.kind.follows_score and last.state not in assessment.settings.states.enabled:
        return "expired"
    if last.state in _STOPS and presence.status == "died":
        return "replaced"
    if last.state in _STOPS and (closed_at(assessment.view) or presence.alive is False):
        return "closed"
    is_unseen = presence.alive is None and not presence.status
    if last.kind in (Kind.APPROVAL, Kind.DIED) and is_unseen and session.last_at <= told_at:
        return None
    if last.kind in _ENDED_BY_HAND or max(session.typed_at, session.turn.interrupted_at) >= told_at:
        return "user"
    return "replaced" if last.state in _STOPS and outage and outage.condition in _STOPS else "cleared"
