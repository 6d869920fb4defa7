"""Who needs the user now, and the same in one line for a status bar."""

import re
from collections import Counter
from typing import NamedTuple

from guardian.model.kinds import Kind
from guardian.model.reports import Alert, Report
from guardian.model.scores import STATES
from guardian.model.settings import Settings
from guardian.render import work_name
from guardian.store.overview import Overview
from guardian.text.times import parse_time, span

# tmux reads `#` in a command's output, and prompts and other bars read the rest.
_MEANS_SOMETHING = re.compile(r"""[^\w ,./@+…↳-]""")
_NAME_CHARS = 24


class Need(NamedTuple):
    since: float
    report: Report
    headline: str
    signal: str
    alert: Alert | None
    """None while it is too early for one."""


def needs_in(view: Overview, settings: Settings) -> list[Need]:
    """One for each session that has stopped or is in urgent trouble. The longest standing comes first."""
    heard = (report for report in view.reports if not settings.mutes(report.project))
    return sorted(filter(None, (_need(report, view) for report in heard)), key=lambda need: need.since)


def status_line(view: Overview, needs: list[Need]) -> str:
    if needs:
        first = needs[0]
        name = _MEANS_SOMETHING.sub("_", work_name(first.report, _NAME_CHARS))
        parts = [f"{name}: {first.headline} {span(view.now - first.since).split()[0]}"]
        if len(needs) > 1:
            parts.append(f"+{len(needs) - 1} more")
    else:
        agents = (report for report in view.reports if not report.parent and report.outcome != "closed")
        counts = Counter(report.activity for report in agents)
        parts = [f"{counts[activity]} {activity}" for activity in ("working", "idle") if counts[activity]]
    if view.hung or view.fault or not (view.running and view.health.enabled):
        parts.append("not watching")
    return ", ".join(parts) or "no agents"


def _need(report: Report, view: Overview) -> Need | None:
    urgent = [alert for alert in alerts_of(report, view) if alert.urgent]
    if report.activity in ("stalled", "blocked"):
        alert = next((alert for alert in urgent if alert.state == report.activity), None)
        headline = report.headline or Kind.usual(report.activity, report.cause).headline
        return Need(parse_time(report.activity_since) or view.now, report, headline, report.signal or "", alert)
    alert = next((alert for alert in urgent if alert.state in (*STATES, "budget")), None)
    if alert is None or report.outcome == "closed":
        return None
    headline = alert.kind.headline
    return Need(parse_time(alert.ts) or view.now, report, headline, alert.signal, alert)


def alerts_of(report: Report, view: Overview) -> list[Alert]:
    return [alert for alert in view.alerts if (alert.path, alert.session) == (report.path, report.session)]
