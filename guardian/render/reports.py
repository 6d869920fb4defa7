"""One report as plain text or Markdown."""

import re

from guardian.model.advice import ADVICE
from guardian.model.kinds import Kind
from guardian.model.reports import Report, StateReport
from guardian.model.scores import OUTAGES, Severity, State
from guardian.render import project_name
from guardian.text import plural
from guardian.text.redaction import printable


def format_report_human(report: Report) -> str:
    """A headline, then signal, severity, impact and action for each active state."""
    lines = [f"{title(report)}: {verdict(report)}"]
    if report.path:
        lines += [f"  {printable(report.path)}", f"  {facts(report)}"]
    if report.activity in OUTAGES:
        advice, words = ADVICE[report.activity], Kind.usual(report.activity, report.cause)
        lines += ["", f"  {advice.title} since {report.activity_since}: {words.headline}"]
        lines += [f"    Impact: {advice.impact}", f"    Action: {words.action}"]
    for name, state in active_states(report):
        lines += ["", f"  {ADVICE[name].title}: {rating(state)}", f"    Signal: {state.signal}"]
        lines += [f"    Impact: {state.impact}", f"    Action: {state.action}"]
    if rest := _other_states(report):
        lines += ["", f"  {rest}"]
    return "\n".join(lines)


def format_report_markdown(report: Report) -> str:
    lines = [f"## {inert(title(report))}", "", f"**{verdict(report)}**", ""]
    if report.path:
        lines += [f"{code(report.path)}: {inert(facts(report))}", ""]
    lines += ["| State | Score | Severity |", "| --- | ---: | --- |"]
    for name, state in report.states.items():
        score, severity = ("", unscored(state)) if state.unobserved else (state.score, state.severity)
        lines.append(f"| {ADVICE[name].title} | {score} | {severity} |")
    for name, state in active_states(report):
        lines += ["", f"### {ADVICE[name].title}", "", f"- Signal: {code(state.signal)}"]
        lines += [f"- Severity: {rating(state)}", f"- Impact: {state.impact}", f"- Action: {state.action}"]
    return "\n".join(lines)


def title(report: Report) -> str:
    if not report.session:
        return "Cognitive state"
    return f"{project_name(report)} ({report.agent} {'subagent' if report.parent else 'session'} {report.session})"


def verdict(report: Report) -> str:
    """One state at 100 averages to 17, so the mean's band is given only where it tells no milder story."""
    name, worst = max(report.states.items(), key=lambda item: (item[1].urgent, item[1].score))
    parts = [f"worst state {name}, {worst.severity}" if worst.severity is not Severity.NONE else "no state active"]
    if report.activity in OUTAGES:
        parts.insert(0, report.activity.upper())
    troubled = report.activity in OUTAGES or report.outcome in ("unfinished", "contradicted")
    understates = report.load_band == "healthy" and (troubled or worst.score >= Severity.MEDIUM.floor)
    parts.append(f"load index {report.load_index}" + ("" if understates else f" ({report.load_band})"))
    return "; ".join(parts)


def facts(report: Report) -> str:
    seen = report.observed
    parts = [
        f"{report.activity} (outcome: {report.outcome})" if report.outcome else report.activity,
        f"{plural(seen.tool_calls, 'tool call')} ({seen.failed_tool_calls:,} failed)",
        plural(seen.human_messages, "human message"),
    ]
    if seen.compactions:
        parts.append(plural(seen.compactions, "compaction"))
    if seen.skipped_records:
        parts.append(f"{plural(seen.skipped_records, 'unreadable record')} skipped")
    return ", ".join(parts)


def rating(state: StateReport) -> str:
    parts = [str(state.score), state.severity]
    if state.urgent:
        parts.append("urgent")
    if state.self_reported:
        parts.append("self-reported")
    return ", ".join(parts)


def unscored(state: StateReport) -> str:
    return "off" if state.disabled else "unobserved"


def active_states(report: Report) -> list[tuple[State, StateReport]]:
    active = (item for item in report.states.items() if item[1].severity is not Severity.NONE)
    return sorted(active, key=lambda item: (not item[1].urgent, -item[1].score))


def code(text: str) -> str:
    """A Markdown code span, in which nothing is markup."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{printable(text)}{padding}{fence}"


def relative(path: str, folder: str | None) -> str:
    return path.removeprefix(f"{folder}/") if folder else path


def inert(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|~&#@])", r"\\\1", text)


def _other_states(report: Report) -> str:
    rest = [(name, state) for name, state in report.states.items() if state.severity is Severity.NONE]
    listed = ", ".join(f"{name} {unscored(state) if state.unobserved else state.score}" for name, state in rest)
    return f"Not active: {listed}" if listed else ""
