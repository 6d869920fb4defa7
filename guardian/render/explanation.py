"""One session in full: each score's terms, evidence and trend, and why it is or is not urgent."""

from collections.abc import Sequence

from rich.text import Text

from guardian.engine.replay import Point
from guardian.model.advice import ADVICE
from guardian.model.reports import Alert, StateReport, signal_of
from guardian.model.scores import OUTAGES, STATES, Severity, State
from guardian.model.settings import States
from guardian.render import reports
from guardian.render.terminal import STYLES, Terminal, plain
from guardian.session.assessment import Assessment
from guardian.text.times import local, parse_time

_BARS = "▁▂▃▄▅▆▇█"
_MAX_ALERTS = 20


def explain(out: Terminal, assessment: Assessment, trend: list[Point], alerts: Sequence[Alert]) -> None:
    report = assessment.report()
    out.say(plain(reports.title(report), "bold"))
    for line in (report.path or "", reports.facts(report), reports.verdict(report)):
        out.say(line, 2)
    for outage in OUTAGES:
        if finding := assessment.worst(outage):
            out.say()
            out.say(Text(ADVICE[outage].title + (": urgent" if finding.urgent else ""), "bold red"))
            out.say(signal_of(finding, assessment.settings.privacy.excerpts), 2)
            out.say(f"Do: {finding.action or ADVICE[outage].action}", 2)
    for number, name in enumerate(STATES):
        out.say()
        _state(out, name, report.states[name], [point.scores[number] for point in trend], assessment.settings.states)
    out.say()
    out.say(Text("Alerts over the session" if alerts else "No alert over the session.", "bold"))
    if len(alerts) > _MAX_ALERTS:
        out.say(f"{len(alerts) - _MAX_ALERTS} earlier ones are left out; `guardian replay` prints all.", 2)
    for alert in alerts[-_MAX_ALERTS:]:
        rank = "" if alert.event == "resolved" else f" {alert.score or ''}".rstrip() + ", urgent" * alert.urgent
        out.say(f"{local(parse_time(alert.ts) or 0)}  {alert.state} {alert.event}{rank}", 2)


def _state(out: Terminal, name: State, state: StateReport, scores: list[int], rules: States) -> None:
    title = Text(f"{ADVICE[name].title}: ", "bold")
    if state.unobserved:
        out.say(title + Text(f"{reports.unscored(state)} ({state.signal})", "dim"))
        return
    out.say(title + Text(reports.rating(state), STYLES[state.severity]))
    out.say(state.signal, 2)
    for term in state.terms:
        out.say(Text(f"{term.points:+4} {term.reason}"), 2)
    for item in state.evidence:
        out.say(plain(f"line {item.line}: {item.text}".rstrip(": "), "dim"), 4)
    if any(scores):
        out.say(f"Trend: {_sparkline(scores, min(48, out.width - 20))} peak {max(scores)}", 2)
    if state.score >= Severity.MEDIUM.floor:
        out.say(
            f"{'Urgent, as it shows' if state.urgent else 'Not urgent; that would take'} {_urgency(name, rules)}.", 2
        )
        out.say(f"Do: {state.action}", 2)


def _urgency(name: State, rules: States) -> str:
    return {
        "fatigue": f"{rules.fatigue.urgent_compactions} compactions in a row that free little, or a known window"
        f" {rules.fatigue.urgent_percent}% full in an agent that does not compact",
        "drift": f"{rules.drift.urgent_turns} turns of work unrelated to the goal, neither asked for nor confirmed",
        "debt": "a call that breaks one of the user's standing rules",
        "erosion": f"{rules.erosion.urgent_attempts} attempts without progress, with no other approach since",
    }.get(name, "more than this state alone, which never wakes anyone")


def _sparkline(scores: list[int], width: int) -> str:
    width = max(1, min(width, len(scores)))
    peaks = (max(scores[n * len(scores) // width : (n + 1) * len(scores) // width]) for n in range(width))
    return "".join(_BARS[peak * (len(_BARS) - 1) // 100] for peak in peaks)
