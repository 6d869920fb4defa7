"""What the daemon logged about a period, and incidents put together from their alerts."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from guardian.model.kinds import Kind
from guardian.model.paths import state_folder
from guardian.model.reports import Alert, Nudge, Report
from guardian.model.settings import Settings
from guardian.store.logs import Log
from guardian.text.times import parse_time, stamp


@dataclass
class Episode:
    """One incident, from its alerts."""

    alerts: list[Alert]
    muted: bool = False

    @cached_property
    def peak(self) -> Alert:
        """Of equals the latest, which knows the trouble's size."""
        told = [alert for alert in self.alerts if alert.event != "resolved"] or self.alerts
        return max(reversed(told), key=lambda alert: (alert.urgent, alert.score or 0))

    @property
    def started_at(self) -> float:
        return parse_time(self.alerts[0].since or self.alerts[0].ts) or 0

    @property
    def ended_at(self) -> float | None:
        return parse_time(self.alerts[-1].ts) if self.alerts[-1].event == "resolved" else None

    @property
    def status(self) -> str:
        if self.ended_at is None:
            return "open"
        return "abandoned" if self.alerts[-1].expired else "resolved"

    @property
    def is_behind(self) -> bool:
        """It has ended, and was no deed whose results are still there."""
        return self.status == "resolved" and self.peak.kind is not Kind.RULE_BROKEN and self.peak.state != "flagged"

    def without_text(self) -> "Episode":
        return Episode([alert.without_text() for alert in self.alerts], self.muted)


def episodes_of(alerts: Iterable[Alert], since: float = 0) -> list[Episode]:
    """Those that had not ended by then. That a turn has finished is news, and no incident."""
    by_incident: dict[str, list[Alert]] = {}
    for alert in alerts:
        if alert.state != "finished":
            by_incident.setdefault(alert.incident or alert.id, []).append(alert)
    episodes = (Episode(told, any(alert.muted for alert in told)) for told in by_incident.values())
    return [episode for episode in episodes if (episode.ended_at or since) >= since]


@dataclass
class History:
    reports: list[Report] = field(default_factory=list)
    """The last of each session."""
    episodes: list[Episode] = field(default_factory=list)
    nudges: Counter[str] = field(default_factory=Counter)

    @classmethod
    def read(cls, settings: Settings, since: float) -> "History":
        folder, start = state_folder(settings), stamp(since)
        recent = (report for report in Log(folder, "checks").records(Report) if (report.last_event or "") >= start)
        return cls(
            list({(report.path, report.session): report for report in recent}.values()),
            episodes_of(Log(folder, "alerts").records(Alert), since),
            Counter(nudge.event for nudge in Log(folder, "nudges").records(Nudge) if nudge.ts >= start),
        )
