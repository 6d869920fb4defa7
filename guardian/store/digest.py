"""What happened in a period: its sessions, its incidents and how they ended."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from guardian.model.paths import state_folder
from guardian.model.reports import Alert, Nudge, Report
from guardian.model.scores import Severity
from guardian.model.settings import Settings
from guardian.store.logs import Log
from guardian.text.times import parse_time, stamp


@dataclass
class Episode:
    """One incident, from its alerts."""

    alerts: list[Alert]

    @property
    def peak(self) -> Alert:
        told = [alert for alert in self.alerts if alert.event != "resolved"] or self.alerts
        return max(told, key=lambda alert: (alert.urgent, alert.score or 0))

    @property
    def started_at(self) -> float:
        return parse_time(self.alerts[0].since or self.alerts[0].ts) or 0

    @property
    def ended_at(self) -> float | None:
        return parse_time(self.alerts[-1].ts) if self.alerts[-1].event == "resolved" else None

    @property
    def outcome(self) -> str:
        return "open" if self.ended_at is None else "abandoned" if self.alerts[-1].expired else "resolved"


@dataclass
class Digest:
    since: float
    until: float
    reports: list[Report]
    """The last of each session."""
    episodes: list[Episode]
    nudges: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, since: float, until: float, reports: Iterable[Report], alerts: Iterable[Alert]) -> "Digest":
        by_incident: dict[str, list[Alert]] = {}
        for alert in alerts:
            by_incident.setdefault(alert.incident or alert.id, []).append(alert)
        episodes = [episode for episode in map(Episode, by_incident.values()) if (episode.ended_at or until) >= since]
        episodes.sort(key=lambda episode: (not episode.peak.urgent, episode.outcome != "open", episode.started_at))
        return cls(since, until, list(reports), episodes)

    @classmethod
    def from_logs(cls, settings: Settings, since: float, until: float) -> "Digest":
        folder, start = state_folder(settings), stamp(since)
        recent = (report for report in Log(folder, "checks").records(Report) if (report.last_event or "") >= start)
        reports = {(report.path, report.session): report for report in recent}
        alerts = Log(folder, "alerts").records(Alert)
        digest = cls.of(
            since, until, reports.values(), alerts if settings.privacy.excerpts else map(Alert.without_text, alerts)
        )
        digest.nudges = Counter(nudge.event for nudge in Log(folder, "nudges").records(Nudge) if nudge.ts >= start)
        return digest

    def seconds_lost(self, state: str) -> float:
        return sum(self.duration(episode) for episode in self.episodes if episode.peak.state == state)

    def duration(self, episode: Episode) -> float:
        """Within the period."""
        return max(0, min(episode.ended_at or self.until, self.until) - max(episode.started_at, self.since))

    def failing_skills(self) -> list[tuple[str, int]]:
        """Each with the number of sessions in which it was stale."""
        stale = {(e.peak.session, e.peak.subject) for e in self.episodes if e.peak.state == "staleness"}
        stale |= {
            (report.session or "", report.states["staleness"].subject)
            for report in self.reports
            if report.states["staleness"].score >= Severity.MEDIUM.floor
        }
        return Counter(name or "(not named)" for _, name in stale).most_common()
