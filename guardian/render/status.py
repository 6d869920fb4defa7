"""How things stand, in people's words: who needs you, who works on what, and how far to trust it. Scores come last."""

from collections import Counter
from collections.abc import Iterable, Iterator

from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from guardian.model.advice import PROOF_WORDS
from guardian.model.kinds import Kind
from guardian.model.reports import Alert, Report
from guardian.render import short_id, work_name, worst_first
from guardian.render.faults import Fault
from guardian.render.needs import Need, alerts_of, is_snoozed
from guardian.render.score_table import score_table
from guardian.render.terminal import plain
from guardian.store.overview import Overview
from guardian.text import clip, plural
from guardian.text.times import parse_time, span

_SIGNAL_CHARS, _LEAST_NAME_CHARS = 240, 28
_OUTCOMES = {"asks": "asked a question", "unfinished": "stopped short", "contradicted": "claimed success"}
_PROOF_STYLES = {"failing": "red", "passed": "green", "stale": "yellow", "unchecked": "yellow"}
Line = tuple[str, Text]
"""A mark in the margin, and the text beside it."""


class StatusView:
    def __init__(self, view: Overview, needs: list[Need], faults: list[Fault], width: int) -> None:
        self._view, self._needs, self._faults, self._width = view, needs, faults, width
        self._ids = _telling_ids({report.session for report in view.reports} | {alert.session for alert in view.alerts})
        self._subagents = Counter(report.parent for report in view.reports if report.activity == "working")

    def __rich__(self) -> RenderableType:
        view, reports = self._view, sorted(self._view.reports, key=worst_first)
        rest = [one for one in reports if not one.parent and all(one is not need.report for need in self._needs)]
        alerts = sorted(filter(self._is_unshown, view.alerts), key=lambda alert: (not alert.urgent, alert.ts))
        blocks = [
            _faults(fault for fault in self._faults if fault.grave),
            _section("Needs you", map(self._need, self._needs)),
            None if self._needs else Text("No agent needs you." if reports else "No session is live.", "bold"),
            _section("Working", (self._session(one) for one in rest if one.activity == "working")),
            _section("Not working", (self._session(one) for one in rest if one.activity != "working")),
            _section("Other open alerts" if self._needs else "Open alerts", map(self._alert, alerts)),
            Group(Text("Scores", "bold"), score_table(reports, self._ids, self._width)) if reports else None,
            _faults((fault for fault in self._faults if not fault.grave), *self._daemon_line()),
        ]
        first, *others = filter(None, blocks)
        return Group(first, *(Group(Text(), block) for block in others))

    def _is_unshown(self, alert: Alert) -> bool:
        return alert.state != "finished" and all(alert is not need.alert for need in self._needs)

    def _daemon_line(self) -> Iterator[Text]:
        view, health = self._view, self._view.health
        if view.is_watching and not view.outdated:
            due = health.next_check
            next_check = f"; next check ({due[1]}) in {span(due[0] - view.now)}" if due else ""
            yield plain(f"The daemon is running (pid {health.pid}){next_check}.", "dim")

    def _need(self, need: Need) -> Iterator[Line]:
        report = need.report
        yield _mark(need.alert), self._heading(report, f"{need.kind.headline} {span(self._view.now - need.since)}")
        if need.signal:
            yield "", plain(clip(need.signal, max(_SIGNAL_CHARS, self._width)))
        if report.cause == "died" and need.alert and need.alert.resume:
            yield "", plain(need.alert.resume, "dim")
        yield from self._work(report)

    def _session(self, report: Report) -> Iterator[Line]:
        lasted = span(self._view.now - (parse_time(report.activity_since) or self._view.now))
        if any(alert.kind is Kind.BRAKED for alert in alerts_of(report, self._view)):
            words = Kind.BRAKED.headline
        elif report.activity == "working":
            helpers = self._subagents[report.session]
            words = f"working {lasted}" + (f" with {plural(helpers, 'subagent')}" if helpers else "")
        elif report.headline:
            words = f"{report.headline} {lasted}"
        else:
            words = f"{_OUTCOMES.get(report.outcome or '', report.outcome or 'idle')} {lasted} ago"
        snoozed = "snoozed" if is_snoozed(report, self._view) else ""
        yield "*" if alerts_of(report, self._view) else "", self._heading(report, words, snoozed)
        yield from self._work(report)

    def _work(self, report: Report) -> Iterator[Line]:
        if report.task:
            yield "", plain(clip(f"Task: {report.task}", self._width - 2), "dim")
        remarks = [Text(Kind.of_flag(flag).headline, "yellow") for flag in report.flags]
        if report.proof:
            remarks.insert(0, Text(PROOF_WORDS[report.proof].label, _PROOF_STYLES[report.proof]))
        if remarks:
            yield "", Text(" · ").join(remarks)

    def _alert(self, alert: Alert) -> Iterator[Line]:
        snoozed = "snoozed" if is_snoozed(alert, self._view) else ""
        set_aside = "muted" if alert.muted else snoozed
        yield "*" if set_aside else _mark(alert), self._heading(alert, alert.kind.headline, set_aside)
        yield "", plain(clip(alert.signal, max(_SIGNAL_CHARS, self._width)))

    def _heading(self, about: Report | Alert, words: str, *details: str) -> Text:
        """The name takes the room that the rest of the line leaves."""
        rest = " ".join(f"· {detail}" for detail in (*details, about.terminal or self._ids[about.session]) if detail)
        name = work_name(about, max(_LEAST_NAME_CHARS, self._width - len(f"! : {words} {rest}")))
        return Text.assemble(plain(f"{name}: {words}", "bold"), " ", plain(rest))


def _telling_ids(sessions: set[str | None]) -> dict[str | None, str]:
    """The short form of each, and more of it where that is also the start of another."""
    ids: dict[str | None, str] = {None: ""}
    for session in filter(None, sessions):
        others, size = {other or "" for other in sessions - {session}}, len(short_id(session))
        while size < len(session) and any(other.startswith(session[:size]) for other in others):
            size += 1
        ids[session] = session[:size]
    return ids


def _faults(faults: Iterable[Fault], *more: Text) -> Group | None:
    lines = [*(plain(fault.text, "bold red" if fault.grave else "yellow") for fault in faults), *more]
    return Group(*lines) if lines else None


def _section(title: str, entries: Iterable[Iterable[Line]]) -> Group | None:
    grid = Table.grid(Column(no_wrap=True, min_width=1, style="bold red"), Column(overflow="fold"), padding=(0, 1))
    for entry in entries:
        for line in entry:
            grid.add_row(*line)
    return Group(Text(title, "bold"), grid) if grid.rows else None


def _mark(alert: Alert | None) -> str:
    if alert is None:
        return ""
    return "!" if alert.urgent else "*"
