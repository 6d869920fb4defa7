"""What the store says about the daemon and the live sessions, at one moment."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path

from guardian import __version__
from guardian.errors import UserError, reason
from guardian.hook import lock
from guardian.model.paths import state_folder
from guardian.model.reports import Alert, Report
from guardian.model.settings import Settings
from guardian.store import outbox, snoozes
from guardian.store.cases import Cases
from guardian.store.database import NAME, OutdatedDaemonError, Store
from guardian.store.folder import require_free_names
from guardian.store.health import ChannelHealth, Health, Rebuilding
from guardian.text.times import DAY, MINUTE

_HUNG_SECONDS = 5 * MINUTE


@dataclass
class Overview:
    now: float
    running: bool = False
    hung: bool = False
    outdated: bool = False
    """The daemon is of another release than this command."""
    fault: str | None = None
    """Why the state cannot be kept or read. The rest may then be out of date."""
    rebuilding: Rebuilding | None = None
    """For a day after the store was lost."""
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
        view = cls(now, running=lock.is_held(str(folder)))
        view.channels = {channel.name: ChannelHealth() for channel in settings.alerts.channels if channel.enabled}
        try:
            require_free_names(settings)
            if view.running:
                view._ask_daemon(folder)
            if (folder / NAME).exists():
                with Store(folder) as store:
                    view._ask_store(store, settings)
        except UserError as error:
            view.outdated = isinstance(error, OutdatedDaemonError)
            view.fault = view.fault or str(error)
        except OSError as error:
            view.fault = view.fault or f"{folder}: {reason(error)}"
        return view

    @property
    def is_watching(self) -> bool:
        return self.running and self.health.enabled and not (self.fault or self.hung)

    def _ask_daemon(self, folder: Path) -> None:
        self.hung = self.now - (folder / lock.NAME).stat().st_mtime > _HUNG_SECONDS
        self.fault = lock.noted_fault(str(folder)) or None
        usage = shutil.disk_usage(folder)
        if usage.total and not usage.free:  # it may not have tried to write yet
            self.fault = self.fault or f"{folder}: the disk is full"

    def _ask_store(self, store: Store, settings: Settings) -> None:
        cases, now = Cases(store, settings.privacy.excerpts), self.now
        if self.running and not self.fault:
            self.health = Health.load(store)
            self.outdated = self.health.version not in ("", __version__)
        if (rebuilding := Rebuilding.load(store)) and now - rebuilding.at < DAY:
            self.rebuilding = rebuilding
        self.snoozes = snoozes.in_force(store, now)
        self.reports = cases.live_reports(now - settings.alerts.live_for)
        self.alerts = [incident.alert for incident in cases.open_incidents()]
        self.channels = {name: ChannelHealth.load(store, name) for name in self.channels}
        self.waiting = outbox.counts(store)
