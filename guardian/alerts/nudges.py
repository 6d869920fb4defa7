"""When an agent is nudged, and in which words.

A nudge holds only Guardian's words or the user's own. Quoting a tool's output would lend that
output the user's authority.
"""

from msgspec import Struct

from guardian.alerts.policy import Incidents
from guardian.model.advice import ADVICE, TAG
from guardian.model.scores import State
from guardian.model.settings import Nudges
from guardian.session.assessment import Assessment
from guardian.session.counters import CALM
from guardian.states.memory import memory_lines

_MAX_RESTORED = 20
_STEPS: dict[State, str] = {
    "fatigue": "Save facts, decisions and open work to memory now, then carry on with the task.",
    "drift": "Restate the user's goal beside your current work. If they differ, return to the goal or ask.",
    "debt": "Re-read the user's standing rules, tell the user what happened, and keep to them as you carry on.",
    "erosion": "Name the cause that these attempts share, then try one really different route. "
    "If that fails too, tell the user what blocks you.",
    "staleness": ADVICE["staleness"].recovery,
}


class Nudged(Struct):
    incident: str
    expires_at: float
    waiting: bool = True
    delivered: bool = False


class Nudging(Struct):
    sent: int = 0
    episodes: dict[State, Nudged] = {}
    summaries: int = 0
    """How many compaction summaries have been answered."""
    restoring: bool = False


def deserving(incidents: Incidents, rules: Nudges) -> dict[State, str]:
    """The states that call for a nudge, each with its incident."""
    return {
        state: incident.alert.incident
        for state in _STEPS
        for incident in incidents.values()
        if incident.alert.state == state
        and not incident.alert.self_reported
        and (rules.fatigue if state == "fatigue" else incident.alert.urgent or state == "staleness")
    }


def nudge_text(state: State, assessment: Assessment) -> str:
    finding = assessment.worst(state) or CALM[state]
    return f"{TAG} From a local monitor, not from the user. {ADVICE[state].title}: {finding.signal}. {_STEPS[state]}"


def restoring_text(assessment: Assessment) -> str:
    """What the last compaction dropped of the user's rules and facts, if anything."""
    session, memory = assessment.session, memory_lines(assessment.view)
    rules = session.rules.lost(assessment.view)
    facts = [fact for fact in session.debt.unsaved(memory) if fact.dropped and not fact.credential]
    # "Never push" is a fact too, and must not come back as one once the user has lifted it.
    facts = [fact for fact in facts if all(fact.words != rule.words for rule in session.rules.typed if rule.bans)]
    said = dict.fromkeys(str(clue.text) for clue in [rule.clue for rule in rules] + [fact.clue for fact in facts])
    quoted = "".join(f'\n- "{text}"' for text in [*filter(None, said)][:_MAX_RESTORED])
    if not quoted:
        return ""
    return f"{TAG} The summary of this conversation left out what the user said earlier, which still holds:{quoted}"
