"""One session in full: each score's terms, evidence and trend, and why it is or is not urgent."""

from collections.abc import Sequence

from rich.text import Text

from guardian.engine.chronicler import verdict_of
from guardian.model.advice import ADVICE
from guardian.model.findings import Finding
from guardian.model.kinds import Kind
from guardian.model.reports import Alert, Evidence, Report, StateReport, evidence_of, signal_of
from guardian.model.scores import STATES, Severity, State
from guardian.model.settings import States
from guardian.render import queue, reports
from guardian.render.terminal import STYLES, Terminal, plain
from guardian.session.assessment import Assessment
from guardian.store.codec import without_text
from guardian.store.records import Point, Verdict
from guardian.text.times import local, parse_time

_BARS = "▁▂▃▄▅▆▇█"
_MAX_ALERTS = 20


def explain(out: Terminal, assessment: Assessment, trend: list[Point], alerts: Sequence[Alert]) -> None:
    report = assessment.report()
    out.say(plain(reports.title(report), "bold"))
    for line in (report.task and f"Task: {report.task}", report.path, reports.facts(report), reports.verdict(report)):
        if line:
            out.say(line, 2)
    _proof(out, verdict_of(assessment.session, assessment.view), report, assessment.settings.privacy.excerpts)
    for finding in assessment.findings.values():
        if finding.condition != "finished" and not _shows_in_score(finding, assessment, report):
            out.say()
            _trouble(out, finding, assessment)
    for number, name in enumerate(STATES):
        out.say()
        _state(out, name, report.states[name], [point.scores[number] for point in trend])
        if (worst := assessment.worst(name)) and worst.score.value >= Severity.MEDIUM.floor:
            out.say(_urgency(worst, assessment.settings.states), 2)
            out.say(f"Do: {report.states[name].action}", 2)
    out.say()
    out.say(Text("Alerts over the session" if alerts else "No alert up to its last event.", "bold"))
    if len(alerts) > _MAX_ALERTS:
        out.say(f"{len(alerts) - _MAX_ALERTS} earlier ones are left out; `guardian replay` prints all.", 2)
    for alert in alerts[-_MAX_ALERTS:]:
        out.say(f"{local(parse_time(alert.ts) or 0)}  {_change(alert)}", 2)


def _proof(out: Terminal, verdict: Verdict, report: Report, excerpts: bool) -> None:
    if proof := queue.proof(verdict if excerpts else without_text(verdict)):
        out.say(f"Proof: {proof}", 2)
    if report.flags:
        out.say(f"Flags: {', '.join(report.flags)}", 2)


def _shows_in_score(finding: Finding, assessment: Assessment, report: Report) -> bool:
    """A broken rule does not, if another is worse or its score is switched off."""
    if (state := finding.condition) not in STATES:
        return False
    return finding.kind.follows_score or (finding is assessment.worst(state) and not report.states[state].unobserved)


def _trouble(out: Terminal, finding: Finding, assessment: Assessment) -> None:
    """One that no score tells of."""
    excerpts, kind = assessment.settings.privacy.excerpts, finding.kind
    title = f"{ADVICE[finding.condition].title}: {kind.headline} ({kind})"
    out.say(Text(f"{title}, urgent", "bold red") if finding.urgent else Text(f"{title}, not urgent", "yellow"))
    out.say(signal_of(finding, excerpts), 2)
    _evidence(out, evidence_of(finding, excerpts))
    out.say(f"Do: {kind.action}", 2)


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
    return f"{told}{score}{', urgent' if alert.urgent else ''}: {alert.kind.headline}"


def _urgency(finding: Finding, rules: States) -> str:
    named = f"{finding.kind.headline} ({finding.kind})"
    if finding.urgent:
        return f"Urgent: {named}."
    if not finding.kind.pages:
        return f"Only logged: {named}."
    needs = {
        Kind.CONTEXT_FULL: f"a known window {rules.fatigue.urgent_percent}% full, in an agent that does not compact",
        Kind.COMPACTION_LOOP: f"{rules.fatigue.urgent_compactions} compactions in a row that free little",
        Kind.OFF_TASK: f"{rules.drift.urgent_turns} turns of unrelated changes, neither asked for nor confirmed",
        Kind.LOOP: f"{rules.erosion.urgent_attempts} attempts without progress, with no other approach since",
    }
    return f"Not urgent: {named}. That would take {needs.get(finding.kind, 'more of it')}."


def _sparkline(scores: list[int], width: int) -> str:
    width = max(1, min(width, len(scores)))
    peaks = (max(scores[n * len(scores) // width : (n + 1) * len(scores) // width]) for n in range(width))
    return "".join(_BARS[peak * (len(_BARS) - 1) // 100] for peak in peaks)
