"""What a person is told of one trouble: who, what, enough to decide on, and what to do."""

import shlex
import socket
import time
from collections.abc import Iterable, Iterator, Sequence

from guardian.model.advice import PROOF_WORDS
from guardian.model.asks import Ask
from guardian.model.kinds import Kind
from guardian.model.reports import Alert
from guardian.model.restraint import BRAKED_AGENTS
from guardian.model.scores import STATES
from guardian.render import project_name, short_id
from guardian.store.mutes import can_mute, is_wait, short_form
from guardian.text import clip
from guardian.text.times import MINUTE, local, parse_time

_NAME_CHARS = 35
_LATE_SECONDS = 10 * MINUTE
_ENDINGS = {"closed": "closed", "replaced": "over", "user": "dealt with"}

Trouble = Sequence[Alert]
"""One incident's last alert, or those of all the rules that one call broke."""


def troubles_of(alerts: Iterable[Alert]) -> list[Trouble]:
    """What is urgent comes first, and what is over comes last."""
    troubles: dict[object, list[Alert]] = {}
    for alert in {alert.incident: alert for alert in alerts}.values():
        origin = _call_of(alert) if alert.kind is Kind.RULE_BROKEN else alert.incident
        troubles.setdefault(origin, []).append(alert)
    return sorted(troubles.values(), key=lambda trouble: (trouble[0].event == "resolved", not trouble[0].urgent))


def title_of(alert: Alert) -> str:
    """Such as "shop, fix/login: waiting for approval"."""
    where = ", ".join(clip(name, _NAME_CHARS) for name in (project_name(alert), alert.branch) if name)
    return f"{where}: {headline_of(alert)}"


def headline_of(alert: Alert) -> str:
    what = alert.kind.headline if alert.path else alert.headline or alert.kind.headline
    if alert.event == "resolved":
        return f"{_ending_of(alert)} (was: {what})"
    if alert.kind is Kind.FINISHED and alert.proof:
        return f"{what}, {PROOF_WORDS[alert.proof].label}{', flagged' if alert.flags else ''}"
    return f"{what} (reminder)" if alert.event == "reminder" else what


def facts(trouble: Trouble) -> list[str]:
    """What must be read before deciding."""
    alert = trouble[0]
    if alert.ask and alert.event != "resolved":
        return [alert.signal.removesuffix(f": {alert.subject}"), *_asked(alert.ask)]
    lines = [f"Rule{number}: {one.signal}" if number else one.signal for number, one in _numbered(trouble)]
    if alert.proof:
        lines.append(f"Proof: {alert.proof}; {PROOF_WORDS[alert.proof].meaning}")
    return lines + [f"Flag: {flag}; {Kind.of_flag(flag).headline}" for flag in alert.flags]


def evidence(trouble: Trouble) -> list[str]:
    """Its line numbers are of no use on a phone, and stay in the log."""
    texts = (item.text for alert in trouble if not alert.ask for item in alert.evidence)
    return [f"  {text}" for text in dict.fromkeys(texts) if not any(text in alert.signal for alert in trouble)]


def whereabouts(alert: Alert) -> list[str]:
    terminal = f" in {alert.terminal}" if alert.terminal else ""
    lines = [f"Where: {alert.agent}{terminal} on {socket.gethostname()}"]
    if (raised_at := parse_time(alert.ts)) and time.time() - raised_at > _LATE_SECONDS:
        lines.append(f"When: {local(raised_at)}")
    return lines


def mute_commands(trouble: Trouble) -> list[str]:
    if trouble[0].event == "resolved" or trouble[0].state == "finished" or not can_mute(trouble[0]):
        return []
    return [f"Mute{number}: guardian mute {short_form(alert.id)}" for number, alert in _numbered(trouble)]


def commands(trouble: Trouble) -> list[str]:
    """To be pasted. The one that is most likely wanted comes last."""
    alert = trouble[0]
    if alert.event == "resolved":
        return []
    if not alert.path:
        return ["Check: guardian doctor"]
    session = shlex.quote(short_id(alert.parent or alert.session))
    is_in_tmux = "%" in (alert.terminal or "")  # as in "main:2.0 %7"
    jump = [f"Go there: guardian jump {session}"] if is_in_tmux else []
    if is_wait(alert):
        return [f"Snooze: guardian snooze {session} --for 1h", *jump]
    if alert.state == "finished":
        return ["Review: guardian report"]
    if alert.cause == "died":  # beside a live agent, resuming would start a second one
        return [*([f"Resume: {alert.resume}"] if alert.resume else []), *mute_commands(trouble)]
    if alert.state == "fatigue":
        return [*mute_commands(trouble), f"Hand off: guardian handoff {session}"]
    if alert.urgent and alert.state in (*STATES, "budget") and alert.agent in BRAKED_AGENTS:
        return [*mute_commands(trouble), f"Stop: guardian stop {session}"]
    return [*mute_commands(trouble), *jump]


def _call_of(breach: Alert) -> tuple[object, ...]:
    """Its last evidence is the call. Endings have none, and belong together if they come together."""
    return breach.path, breach.session, breach.evidence[-1].line if breach.evidence else breach.ts


def _numbered(trouble: Trouble) -> Iterator[tuple[str, Alert]]:
    """So that each of several rules can be told from the others in the command that mutes it."""
    for number, alert in enumerate(trouble, 1):
        yield f" {number}" if len(trouble) > 1 else "", alert


def _ending_of(alert: Alert) -> str:
    if alert.expired:
        return "session over"
    if alert.ending == "user" and is_wait(alert):
        return "answered"
    return _ENDINGS.get(alert.ending or "", "all clear")


def _asked(ask: Ask) -> Iterator[str]:
    """The call comes last, so that a cut in the middle leaves its end."""
    if ask.breaks:
        yield f"Warning: this would break your rule: {ask.breaks}"
    if ask.reason:
        yield f"Its reason: {ask.reason}"
    if ask.file or not (ask.command or ask.plan or ask.questions):
        yield f"{ask.tool} {ask.file}".strip()
    for question in ask.questions:
        yield _quoted(question.text) + (" (several may be chosen)" if question.multiple else "")
        for number, option in enumerate(question.options, 1):
            yield _quoted(f"{number}. {option.label}{f': {option.description}' if option.description else ''}")
    yield from (_quoted(text) for text in (ask.arguments, ask.plan, ask.diff.removesuffix("\n+"), ask.command) if text)


def _quoted(text: str) -> str:
    """Indented, so that none of its lines can pass for one of Guardian's."""
    return "\n".join(f"  {line}" for line in text.removesuffix("\n").split("\n"))
