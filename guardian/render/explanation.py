"""One session in full: each score's terms, evidence and trend, and why it is or is not urgent."""

from collections.abc import Sequence

from rich.text import Text

from guardian.model.advice import ADVICE
from guardian.model.findings import Finding
from guardian.model.reports import Alert, Evidence, StateReport, evidence_of, signal_of
from guardian.model.scores import STATES, Severity, State
from guardian.model.settings import States
from guardian.render import reports
from guardian.render.terminal import STYLES, Terminal, plain
from guardian.session.assessment import Assessment
from guardian.store.records import Point
from guardian.text.times import local, parse_time

_BARS = "▁▂▃▄▅▆▇█"
_MAX_ALERTS = 20


def explain(out: Terminal, assessment: Assessment, trend: list[Point], alerts: Sequence[Alert]) -> None:
    report = assessment.report()
    out.say(plain(reports.title(report), "bold"))
    for line in (report.task and f"Task: {report.task}", report.path, reports.facts(report), reports.verdict(report)):
        if line:
            out.say(line, 2)
    for finding in assessment.findings.values():
        if finding.condition not in (*STATES, "finished"):
            out.say()
            _trouble(out, finding, assessment)
    for number, name in enumerate(STATES):
        out.say()
        _state(out, name, report.states[name], [point.scores[number] for point in trend])
        if (worst := assessment.worst(name)) and worst.score.value >= Severity.MEDIUM.floor:
            rule = _urgency(name, assessment.settings.states)
            out.say(f"Urgent: {worst.kind.headline}." if worst.urgent else f"Not urgent; that would take {rule}.", 2)
            out.say(f"Do: {report.states[name].action}", 2)
    out.say()
    out.say(Text("Alerts over the session" if alerts else "No alert up to its last event.", "bold"))
    if len(alerts) > _MAX_ALERTS:
        out.say(f"{len(alerts) - _MAX_ALERTS} earlier ones are left out; `guardian replay` prints all.", 2)
    for alert in alerts[-_MAX_ALERTS:]:
        out.say(f"{local(parse_time(alert.ts) or 0)}  {_change(alert)}", 2)


def _trouble(out: Terminal, finding: Finding, assessment: Assessment) -> None:
    """One that has no score."""
    excerpts, words = assessment.settings.privacy.excerpts, finding.kind
    title = f"{ADVICE[finding.condition].title}: {words.headline}"
    out.say(Text(f"{title}, urgent", "bold red") if finding.urgent else Text(f"{title}, not urgent", "yellow"))
    out.say(signal_of(finding, excerpts), 2)
    _evidence(out, evidence_of(finding, excerpts))
    out.say(f"Do: {words.action}", 2)


def _state(out: Terminal, name: State, state: StateReport, scores: list[int]) -> None:
    title = Text(f"{ADVICE[name].title}: ", "bold")
    if state.unobserved:
        out.say(title + Text(f"{reports.unscored(state)} ({state.signal})", "dim"))
        return
    out.say(title + Text(reports.rating(state), STYLES[state.severity]))
    out.say(state.signal, 2)
    for term in state.terms:
        out.say(Text(f"{term.points:+4} {term.reason}"), 2)
    _evidence(out, state.evidence)
    if any(scores):
        out.say(f"Trend: {_sparkline(scores, min(48, out.width - 20))} peak {max(scores)}", 2)


def _evidence(out: Terminal, evidence: Sequence[Evidence]) -> None:
    for item in evidence:
        out.say(plain(f"line {item.line}: {item.text}".rstrip(": "), "dim"), 4)


def _change(alert: Alert) -> str:
    told = f"{alert.state} {alert.event}"
    if alert.event == "resolved":
        return told
    score = f" {alert.score}" if alert.score else ""
    return f"{told}{score}{', urgent' if alert.urgent else ''}: {reports.headline_of(alert)}"


def _urgency(name: State, rules: States) -> str:
    rule: dict[State, str] = {
        "fatigue": f"{rules.fatigue.urgent_compactions} compactions in a row that free little or are followed only by"
        f" work done before, or a known window {rules.fatigue.urgent_percent}% full in an agent that does not compact",
        "drift": f"{rules.drift.urgent_turns} turns of unrelated work that changes files where the task had not been,"
        " neither asked for nor confirmed",
        "debt": "a call that breaks one of the user's standing rules",
        "erosion": f"{rules.erosion.urgent_attempts} attempts without progress, with no other approach since",
        "fragmentation": "a storm of subagents that start subagents of their own",
    }
    return rule.get(name, "more than this state alone, which never wakes anyone")


def _sparkline(scores: list[int], width: int) -> str:
    width = max(1, min(width, len(scores)))
    peaks = (max(scores[n * len(scores) // width : (n + 1) * len(scores) // width]) for n in range(width))
    return "".join(_BARS[peak * (len(_BARS) - 1) // 100] for peak in peaks)
