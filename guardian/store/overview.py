"""What the store says about the daemon and the live sessions, at one moment."""

from dataclasses import dataclass, field

from guardian.hook import lock
from guardian.model.paths import state_folder
from guardian.model.reports import Alert, Report
from guardian.model.settings import Settings
from guardian.store import outbox, snoozes
from guardian.store.cases import Cases
from guardian.store.database import NAME, Store
from guardian.store.health import ChannelHealth, Health
from guardian.text.times import MINUTE

_HUNG_SECONDS = 5 * MINUTE


@dataclass
class Overview:
    now: float
    running: bool = False
    hung: bool = False
    health: Health = field(default_factory=Health)
    reports: list[Report] = field(default_factory=list)
    alerts: list[Alert] = field(default_factory=list)
    """The last of each open incident."""
    snoozes: dict[str, float] = field(default_factory=dict)
    channels: dict[str, ChannelHealth] = field(default_factory=dict)
    waiting: dict[str, int] = field(default_factory=dict)

    @classmethod
    def read(cls, settings: Settings, now: float) -> "Overview":
        folder = state_folder(settings)
        if not (folder / NAME).exists():
            return cls(now)
        running = lock.is_held(str(folder))
        with Store(folder) as store:
            cases = Cases(store, settings.privacy.excerpts)
            return cls(
                now,
                running,
                running and now - (folder / lock.NAME).stat().st_mtime > _HUNG_SECONDS,
                Health.load(store) if running else Health(),
                cases.live_reports(now - settings.alerts.live_for),
                [incident.alert for incident in cases.open_incidents()],
                snoozes.in_force(store, now),
                {c.name: ChannelHealth.load(store, c.name) for c in settings.alerts.channels if c.enabled},
                outbox.counts(store),
            )
