"""Who needs the user, and the table of live sessions, under a line on the daemon itself."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from guardian.model.reports import Alert, Report, StateReport
from guardian.model.scores import OUTAGES, STATES
from guardian.render import short_id, work_name, worst_first
from guardian.render.needs import Need, alerts_of
from guardian.render.reports import headline_of
from guardian.render.terminal import STYLES, plain
from guardian.store.overview import Overview
from guardian.store.snoozes import ALL
from guardian.text import clip, plural
from guardian.text.times import local, parse_time, span

_WIDE, _NARROW = 160, 78
_SIGNAL_CHARS, _LEAST_NAME_CHARS = 150, 28
_LEFT = ("", "Project", "Worst", "Session", "Agent", "Terminal", "Activity")


def status_view(view: Overview, needs: list[Need], notes: list[str], width: int) -> RenderableType:
    parts: list[RenderableType] = [*_daemon_lines(view), *(plain(note, "yellow") for note in notes), Text()]
    if needs:
        parts += [Text("Needs you", "bold"), _needs(needs, view.now, width), Text()]
    reports = sorted(view.reports, key=worst_first)
    parts.append(_table(reports, view, width) if reports else Text("No session is live."))
    if others := [alert for alert in view.alerts if all(alert is not need.alert for need in needs)]:
        parts += [Text(), Text("Other open alerts" if needs else "Open alerts", "bold"), _alerts(others, width)]
    return Group(*parts)


def _daemon_lines(view: Overview) -> Iterator[Text]:
    health = view.health
    if not view.running:
        yield Text(
            "The daemon is stopped: no alert is logged or sent. Scored from the transcripts just now.", "bold red"
        )
    elif view.fault:
        yield Text(
            "The daemon cannot work, so no session is watched. Scored from the transcripts just now.", "bold red"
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
    if view.fault:
        yield plain(f"Problem: {view.fault}", "red")
    if view.rebuilding:
        yield plain(f"{local(view.rebuilding.at)}: {view.rebuilding}", "yellow")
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


def _needs(needs: list[Need], now: float, width: int) -> Table:
    grid = _marked_lines()
    for need in needs:
        report = need.report
        where = report.terminal or f"{report.agent} {short_id(report.session)}"
        grid.add_row(
            _mark([need.alert] if need.alert else []),
            _heading(report, need.headline, [span(now - need.since), where], width),
        )
        grid.add_row("", plain(clip(need.signal, max(_SIGNAL_CHARS, width))))
        if report.cause == "died" and need.alert and need.alert.resume:
            grid.add_row("", plain(need.alert.resume, "dim"))
        elif report.task:
            grid.add_row("", plain(clip(f"Task: {report.task}", width - 2), "dim"))
    return grid


def _table(reports: list[Report], view: Overview, width: int) -> Table:
    """The project's column takes the width that the others leave."""
    gap = 2 if width >= _WIDE else 1
    rows = [_cells(report, view.now, width) for report in reports]
    taken = sum(max(len(heading), *(row[heading].cell_len for row in rows)) + gap for heading in rows[0])
    name_chars = max(10, width - taken - 1 - gap)
    table = Table(box=None, padding=(0, gap, 0, 0), pad_edge=False, header_style="bold")
    for heading in ("", "Project", *rows[0]):
        table.add_column(heading, no_wrap=True, justify="left" if heading in _LEFT else "right")
    for report, row in zip(reports, rows, strict=True):
        table.add_row(_mark(alerts_of(report, view)), plain(work_name(report, name_chars)), *row.values())
    return table


def _cells(report: Report, now: float, width: int) -> dict[str, Text]:
    """By heading."""
    if width < _NARROW:
        state, worst = max(report.states.items(), key=lambda item: item[1].score)
        return {"Worst": Text(f"{state} ") + _score(worst), "Activity": _activity(report, now)}
    session, agent = short_id(report.session), report.agent or ""
    if width < _WIDE:
        return {
            "Session": plain(session[:8]),
            "Agent": plain(clip(agent.removesuffix("-code").removesuffix("-cli"), 8)),
            "Activity": _activity(report, now),
            "Ctx": _context(report, exact=False),
            **{state[:3].title(): _score(report.states[state]) for state in STATES},
        }
    return {
        "Session": plain(session[:13]),
        "Agent": plain(clip(agent, 12)),
        "Terminal": plain(clip(report.terminal or "", 16)),
        "Activity": _activity(report, now),
        "Context": _context(report, exact=True),
        **{state.title(): _score(report.states[state]) for state in STATES},
    }


def _activity(report: Report, now: float) -> Text:
    """In the most telling word that there is for it."""
    lasted = span(now - (parse_time(report.activity_since) or now)).split()[0]
    if report.activity in OUTAGES:
        return Text(f"{report.cause or report.activity} {lasted}", "bold red")
    if report.activity == "working":
        return Text(f"working {lasted}")
    style = "yellow" if report.outcome in ("asks", "unfinished", "contradicted") else "dim"
    return Text(f"{report.outcome or 'idle'} {lasted}", style)


def _context(report: Report, exact: bool) -> Text:
    seen = report.observed
    if report.states["fatigue"].unobserved:
        return Text("-", "dim")
    about = "~" if seen.context_estimated or seen.window_source == "guess" else ""
    percent = f"{about}{min(100, 100 * seen.context_tokens // seen.window)}%"
    return Text(f"{percent} of {seen.window // 1000}k" if exact else percent)


def _score(state: StateReport) -> Text:
    return Text("-", "dim") if state.unobserved else Text(str(state.score), STYLES[state.severity])


def _alerts(alerts: list[Alert], width: int) -> Table:
    grid = _marked_lines()
    for alert in sorted(alerts, key=_urgent_first):
        grid.add_row(_mark([alert]), _heading(alert, headline_of(alert), [short_id(alert.session)], width))
        grid.add_row("", plain(clip(alert.signal, max(_SIGNAL_CHARS, width))))
    return grid


def _heading(about: Report | Alert, headline: str, details: list[str], width: int) -> Text:
    """The name takes the room that the rest of the line leaves."""
    rest = " ".join(f"· {detail}" for detail in details if detail)
    name = work_name(about, max(_LEAST_NAME_CHARS, width - len(f"! : {headline} {rest}")))
    return plain(f"{name}: {headline}", "bold") + " " + plain(rest)


def _marked_lines() -> Table:
    return Table.grid(Column(no_wrap=True, min_width=1), Column(overflow="fold"), padding=(0, 1))


def _mark(alerts: list[Alert]) -> Text:
    return Text("!" if any(alert.urgent for alert in alerts) else "*" if alerts else "", "bold red")


def _urgent_first(alert: Alert) -> tuple[bool, int]:
    return not alert.urgent, -(alert.score or 100)
