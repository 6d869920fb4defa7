"""The table of live sessions, under a line on the daemon itself."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from guardian.model.advice import ADVICE
from guardian.model.reports import Alert, Report, StateReport
from guardian.model.scores import OUTAGES, STATES
from guardian.render import project_name, short_id, worst_first
from guardian.render.terminal import STYLES, plain
from guardian.store.overview import Overview
from guardian.store.snoozes import ALL
from guardian.text import clip, plural
from guardian.text.times import local, parse_time, span

_WIDE, _NARROW = 140, 78


def status_view(view: Overview, notes: list[str], width: int) -> RenderableType:
    parts: list[RenderableType] = [*_daemon_lines(view), *(plain(note, "yellow") for note in notes), Text()]
    reports = sorted(view.reports, key=worst_first)
    parts.append(_table(reports, view, width) if reports else Text("No session is live."))
    if view.alerts:
        parts += [Text(), Text("Open alerts", "bold"), _alerts(view, width)]
    return Group(*parts)


def _daemon_lines(view: Overview) -> Iterator[Text]:
    health = view.health
    if not view.running:
        yield Text(
            "The daemon is stopped: no alert is logged or sent. Scored from the transcripts just now.", "bold red"
        )
    elif view.hung:
        yield Text(f"The daemon (pid {health.pid}) has made no step for minutes. Restart it.", "bold red")
    elif not health.enabled:
        yield Text("The daemon is disabled (`enabled: false`). Scored from the transcripts just now.", "bold yellow")
    else:
        due = (
            f"; next check ({health.next_check[1]}) in {span(health.next_check[0] - view.now)}"
            if health.next_check
            else ""
        )
        yield plain(f"The daemon is running (pid {health.pid}){due}.", "green")
    for session, until in view.snoozes.items():
        yield plain(f"Snoozed until {local(until)}: {'all channels' if session == ALL else session}.", "yellow")
    if health.config_error:
        yield plain(f"The last edit was refused, so the old settings hold: {health.config_error}", "yellow")
    if health.sees_nothing:
        yield Text("It has found no agent's transcripts; `guardian doctor` says where it looked.", "yellow")
    if blind := sum(report.activity == "blind" for report in view.reports):
        yield Text(f"Blind: {plural(blind, 'transcript')} cannot be understood.", "bold red")
    for what, why in health.problems.items():
        yield plain(f"Problem: {what}: {why}", "red")
    for name, channel in view.channels.items():
        if channel.error:
            failing = f"Channel {name} has failed for {span(view.now - (channel.failing_since or view.now))}"
            yield plain(f"{failing} ({channel.error}); {view.waiting.get(name, 0)} waiting.", "red")


def _table(reports: list[Report], view: Overview, width: int) -> Table:
    wide, narrow = width >= _WIDE, width < _NARROW
    table = Table(box=None, padding=(0, 2 if wide else 1, 0, 0), pad_edge=False, header_style="bold")
    headings = ["", "Project", *(["Worst"] if narrow else ["Session", "Agent"]), "Activity"]
    for heading in headings:
        table.add_column(heading, no_wrap=True)
    if not narrow:
        for heading in (
            "Context" if wide else "Ctx",
            *(state.title() if wide else state[:3].title() for state in STATES),
        ):
            table.add_column(heading, justify="right", no_wrap=True)
    if wide:
        table.add_column("Alerts", justify="right")
    for report in reports:
        alerts = [alert for alert in view.alerts if (alert.path, alert.session) == (report.path, report.session)]
        mark = Text("!" if any(alert.urgent for alert in alerts) else "*" if alerts else "", "bold red")
        name = plain(clip("↳" * bool(report.parent) + project_name(report), 20 if wide else max(10, width - 68)))
        if narrow:
            state, worst = max(report.states.items(), key=lambda item: item[1].score)
            table.add_row(mark, name, Text(f"{state} ") + _score(worst), _activity(report, view.now))
            continue
        who = short_id(report.session)[: 13 if wide else 8], clip(report.agent or "", 12 if wide else 11)
        cells = [_activity(report, view.now, wide), _context(report, wide), *map(_score, report.states.values())]
        table.add_row(mark, name, *map(plain, who), *cells, *[Text(str(len(alerts) or ""))] * wide)
    return table


def _activity(report: Report, now: float, exact: bool = False) -> Text:
    lasted = span(now - (parse_time(report.activity_since) or now))
    style = "bold red" if report.activity in OUTAGES else "dim" if report.activity == "idle" else ""
    return Text(f"{report.activity} {lasted if exact else lasted.split()[0]}", style)


def _context(report: Report, exact: bool) -> Text:
    seen = report.observed
    if report.states["fatigue"].unobserved:
        return Text("-", "dim")
    percent = (
        f"{'~' * (seen.context_estimated or seen.window_source == 'guess')}{100 * seen.context_tokens // seen.window}%"
    )
    return Text(f"{percent} of {seen.window // 1000}k" if exact else percent)


def _score(state: StateReport) -> Text:
    return Text("-", "dim") if state.unobserved else Text(str(state.score), STYLES[state.severity])


def _alerts(view: Overview, width: int) -> Table:
    grid = Table.grid(Column(no_wrap=True), Column(overflow="fold"), padding=(0, 1))
    for alert in sorted(view.alerts, key=_urgent_first):
        head = plain(f"{project_name(alert)} {short_id(alert.session)}, {ADVICE[alert.state].title.lower()}:", "bold")
        grid.add_row(
            Text("!" if alert.urgent else "*", "bold red"), head + " " + plain(clip(alert.signal, max(120, width)))
        )
    return grid


def _urgent_first(alert: Alert) -> tuple[bool, int]:
    return not alert.urgent, -(alert.score or 100)
