"""Keeping the state folder within its limits, and whole."""

from contextlib import suppress

from guardian.alerts.policy import Incident
from guardian.model.paths import state_folder
from guardian.model.reports import Alert
from guardian.model.settings import Settings
from guardian.store import snoozes
from guardian.store.cases import Cases
from guardian.store.database import NAME, Store
from guardian.store.journal import Journal
from guardian.store.logs import Log
from guardian.store.recordings import own_recordings
from guardian.store.restraints import Restraints
from guardian.store.retention import limits_in_force
from guardian.text.times import DAY, parse_time


def keep_limits(settings: Settings, store: Store, cases: Cases, journal: Journal, now: float) -> None:
    limits, folder = limits_in_force(store, settings.retention, now), state_folder(settings)
    journal.retain(limits, now)
    with store.transaction():
        cases.prune(now - limits.max_age, now - settings.alerts.live_for, limits.max_size)
        snoozes.clear(store, before=now)
    store.shrink()
    for file in (folder / f"{NAME}.damaged", *own_recordings()):
        with suppress(FileNotFoundError):
            if file.stat().st_mtime < now - max(limits.max_age, DAY):
                file.unlink()
    Restraints(settings).prune_mailboxes(now - DAY)


def restore_incidents(store: Store, cases: Cases, log: Log) -> None:
    """A new store learns from the alert log what has been told already, so that nothing is told twice."""
    if store.note("incidents restored", bool):
        return
    latest: dict[str, Alert] = {}
    for alert in (alert for alert in log.records(Alert) if alert.incident):
        latest[alert.incident] = alert
        if alert.event == "resolved":
            del latest[alert.incident]
    for alert in latest.values():
        count = int(alert.id.rpartition("-")[2])
        incidents = cases.incidents(alert.path, alert.session)
        incidents[alert.state, alert.key] = Incident(alert, parse_time(alert.ts) or 0, count)
        cases.save_incidents(alert.path, alert.session, incidents)
    store.set_note("incidents restored", True)
