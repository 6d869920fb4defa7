"""Who needs the user now, and the same in one line for a status bar."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from guardian.model.kinds import Kind
from guardian.model.reports import Alert, Report
from guardian.model.settings import Settings
from guardian.render import work_name
from guardian.render.faults import Fault
from guardian.store.overview import Overview
from guardian.store.snoozes import ALL
from guardian.text.times import parse_time, span

# tmux reads `#` in a command's output, and prompts and other bars read the rest.
_MEANS_SOMETHING = re.compile(r"""[^\w ,./@+…↳-]""")
_NAME_CHARS = 24
_OUTLASTS_A_TURN = (Kind.PROMPT_LOOP, Kind.RESTART_LOOP, Kind.SUBAGENT_STORM)
_NEEDS_NOBODY = (Kind.LIMIT_PAUSE, Kind.CONTRADICTED)


class Need(NamedTuple):
    since: float
    report: Report
    kind: Kind
    signal: str
    alert: Alert | None
    """None while it is too early for one."""


def needs_in(view: Overview, settings: Settings) -> list[Need]:
    """One for each session that cannot go on, or goes on in urgent trouble, unless the user has set that aside."""
    needs = []
    for report in view.reports:
        if not (settings.is_off_for(report.project) or is_snoozed(report, view)):
            unmuted = [need for need in _needs(report, view) if not (need.alert and need.alert.muted)]
            needs += unmuted[:1]
    return sorted(needs, key=_most_pressing_first)


def is_snoozed(about: Report | Alert, view: Overview) -> bool:
    return any(name in view.snoozes for name in (ALL, about.session, about.parent))


def alerts_of(report: Report, view: Overview) -> list[Alert]:
    return [alert for alert in view.alerts if (alert.path, alert.session) == (report.path, report.session)]


def status_line(view: Overview, needs: list[Need], faults: Iterable[Fault]) -> str:
    if needs:
        first = needs[0]
        name = _MEANS_SOMETHING.sub("_", work_name(first.report, _NAME_CHARS))
        parts = [f"{name}: {first.kind.headline} {span(view.now - first.since).split()[0]}"]
        if len(needs) > 1:
            parts.append(f"+{len(needs) - 1} more")
    else:
        agents = (report for report in view.reports if not report.parent and report.outcome != "closed")
        counts = Counter(report.activity for report in agents)
        counts["idle"] += counts["stalled"] + counts["blocked"]
        parts = [f"{counts[activity]} {activity}" for activity in ("working", "idle") if counts[activity]]
    return ", ".join([*parts, *dict.fromkeys(fault.brief for fault in faults if fault.brief)]) or "no agents"


def _needs(report: Report, view: Overview) -> Iterator[Need]:
    alerts, since = alerts_of(report, view), parse_time(report.activity_since) or view.now
    if report.activity in ("stalled", "blocked"):
        alert = next((alert for alert in alerts if alert.state == report.activity), None)
        kind = Kind.worded(report.activity, report.cause, report.headline)
        if kind not in _NEEDS_NOBODY:
            yield Need(since, report, kind, report.signal or "", alert)
        return
    for alert in alerts:
        goes_on = report.activity == "working" or (alert.kind in _OUTLASTS_A_TURN and report.outcome != "closed")
        if alert.urgent and goes_on and alert.state not in ("blind", "finished"):
            yield Need(parse_time(alert.ts) or view.now, report, alert.kind, alert.signal, alert)


def _most_pressing_first(need: Need) -> tuple[bool, float]:
    """What would page comes before a turn that merely stopped short, and then the longest standing."""
    return not need.kind.pages, need.since
