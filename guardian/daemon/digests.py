"""Puts a scheduled digest into the outbox."""

from dataclasses import replace

from guardian.model.settings import DigestJob, Privacy, Settings
from guardian.render.digests import digest_message
from guardian.store import outbox
from guardian.store.database import Store
from guardian.store.digest import Digest


def queue_digest(job: DigestJob, settings: Settings, store: Store, now: float) -> None:
    """It is written once with transcript text and once without, as its channels need."""
    items: dict[bool, outbox.Item] = {}
    for channel in settings.alerts.channels:
        if channel.enabled and (channel.name in job.channels if job.channels else channel.type != "alertmanager"):
            excerpts = settings.privacy.excerpts and channel.excerpts
            if excerpts not in items:
                digest = Digest.from_logs(replace(settings, privacy=Privacy(excerpts)), now - job.since, now)
                items[excerpts] = outbox.Item(digest=digest_message(job.name, digest), excerpts=excerpts)
            outbox.add(store, channel.name, items[excerpts], now)
