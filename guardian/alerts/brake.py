"""When the brake keeps an agent from going on, and in which words. Like a nudge, it quotes only the user."""

from collections.abc import Iterator
from typing import NamedTuple

from guardian.meaning.actions import Action
from guardian.meaning.rules.rule import Rule
from guardian.model.advice import TAG
from guardian.model.reports import NudgeEvent
from guardian.model.restraint import Pull, Reason, Restraint
from guardian.session.assessment import Assessment
from guardian.states.budget import QUOTA, TOKENS

_FROM = f"{TAG} From a local monitor that the user set up."
_CHANCES_AFTER_NUDGE = 2
_SPEAKERS = {"prompt": "The user said", "file": "An instruction file says", "config": "The user's configuration says"}


class Objection(NamedTuple):
    event: NudgeEvent
    text: str
    ends_turn: bool = False


class _Excess(NamedTuple):
    """A trouble that pulls the brake when its size reaches the limit."""

    reason: Reason
    signal: str
    size: int
    limit: int


def release(restraint: Restraint, assessment: Assessment) -> None:
    restraint.pull = None
    restraint.forgiven = {excess.reason: excess.size for excess in _excesses(assessment)}


def pull_if_due(restraint: Restraint, assessment: Assessment) -> None:
    sizes = {excess.reason: excess.size for excess in _excesses(assessment)}
    # A trouble that has shrunk is a new one.
    restraint.forgiven = {reason: size for reason, size in restraint.forgiven.items() if sizes.get(reason, 0) >= size}
    for excess in _excesses(assessment):
        if excess.size - restraint.forgiven.get(excess.reason, 0) >= excess.limit:
            restraint.pull = restraint.pull or Pull(excess.reason, excess.signal, assessment.now)


def halt(pull: Pull) -> Objection:
    step = "Make no more calls. Tell the user where the work stands, and end your turn."
    return Objection("braked", f"{_FROM} The brake is on, since {pull.signal}. {step}", ends_turn=True)


def recall(subagent: Assessment) -> Objection | None:
    """A subagent that loops is only sent back to its parent, whose other work may be sound."""
    for excess in _excesses(subagent):
        if excess.size >= excess.limit:
            step = "Make no more calls, and report what blocks you."
            return Objection("braked", f"{_FROM} This call was denied, since {excess.signal}. {step}")
    return None


def hold(restraint: Restraint, assessment: Assessment, action: Action, batch: int | None) -> Objection | None:
    """`batch` is the answer that made the call, if known. The calls of one answer cannot have seen the reason."""
    broken = assessment.session.rules.would_break(action, assessment.view)
    rules = [rule for rule in broken if rule.key not in restraint.held or restraint.held[rule.key] == batch]
    if not rules:
        return None
    restraint.held |= {rule.key: batch or 0 for rule in rules}
    quoted = "".join(_quoted(rule) for rule in rules if assessment.settings.privacy.excerpts)
    step = "Keep to it, or ask the user. If it does not apply, repeat the call: it then runs, and the user is told."
    return Objection("held", f"{_FROM} This call was held, since it seems to break a standing rule. {step}{quoted}")


def second_look(restraint: Restraint, assessment: Assessment) -> Objection | None:
    session = assessment.session
    reason = session.outcome.objection(assessment.view)
    if not reason or restraint.looked_again_for == session.typed_at:
        return None
    restraint.looked_again_for = session.typed_at
    step = "Finish the work, or tell the user plainly what is left. You will not be asked again."
    return Objection("refused", f"{_FROM} Look again before you stop: {reason}. {step}")


def _excesses(assessment: Assessment) -> Iterator[_Excess]:
    settings, findings = assessment.settings, assessment.findings
    if (loop := assessment.worst("erosion")) and loop.urgent:
        nudged_at = settings.states.erosion.urgent_attempts
        yield _Excess(
            "loop", loop.signal, loop.size, max(settings.brake.after_attempts, nudged_at + _CHANCES_AFTER_NUDGE)
        )
    if (tokens := findings.get(("budget", TOKENS))) and settings.budget.session_tokens:
        yield _Excess("tokens", tokens.signal, tokens.size, settings.budget.session_tokens)
    if quota := findings.get(("budget", QUOTA)):
        yield _Excess("quota", quota.signal, 1, 1)


def _quoted(rule: Rule) -> str:
    return "" if rule.credential else f'\n- {_SPEAKERS[rule.origin]}: "{rule.clue.text}"'
