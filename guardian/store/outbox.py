"""What waits to be sent: a row for each channel, kept until the channel has taken it."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from guardian.model.reports import Alert
from guardian.model.settings import Channel
from guardian.store.database import Store
from guardian.store.mutes import Mutes

TitleAndText = tuple[str, str]
_WITHHELD = ("Guardian's digest", "It quotes transcripts, so it is not sent here. Run `guardian report`.")


class Item(Struct):
    alert: Alert | None = None
    digest: TitleAndText | None = None
    excerpts: bool = True
    """Whether the digest may hold transcript text."""
    bare_digest: TitleAndText | None = None
    """The same without it. What 0.2.0 queued lacks this."""

    def without_text(self) -> "Item":
        if self.alert:
            return Item(self.alert.without_text())
        return Item(digest=self.bare_digest or _WITHHELD, excerpts=False) if self.excerpts else self


class Queued(NamedTuple):
    seq: int
    queued_at: float
    held: bool
    item: Item

    @property
    def incident(self) -> str | None:
        return self.item.alert.incident if self.item.alert else None


def last_alerts(rows: Iterable[Queued]) -> dict[str, Alert]:
    """By incident."""
    return {row.item.alert.incident: row.item.alert for row in rows if row.item.alert}


def wants(channel: Channel, alert: Alert) -> bool:
    return (
        (alert.urgent or channel.send == "all")
        and channel.takes(alert.kind)
        and alert.source in (channel.sources or [alert.source])
    )


def post(store: Store, channels: Iterable[Channel], alert: Alert, now: float) -> Alert:
    """Queue it for the channels that want it, unless it is muted. Returns it as it is to be logged.

    The end of a muted incident is queued too, for a program that heard it begin.
    """
    alert = replace(alert, muted=Mutes(store.path.parent).covers(alert))
    for channel in channels:
        if wants(channel, alert) and (not alert.muted or alert.event == "resolved"):
            add(store, channel.name, Item(alert), now)
    return alert


def add_digest(store: Store, channel: str, digest: TitleAndText, bare_digest: TitleAndText, now: float) -> None:
    add(store, channel, Item(digest=digest, bare_digest=bare_digest), now)


def add(store: Store, channel: str, item: Item, now: float) -> None:
    store.sql("INSERT INTO outbox VALUES (NULL, ?, ?, 0, ?)", channel, now, msgspec.json.encode(item))


def waiting(store: Store, channel: str, with_held: bool = True) -> list[Queued]:
    rows = store.sql(
        "SELECT seq, queued_at, held, body FROM outbox WHERE channel = ? AND (? OR NOT held) ORDER BY seq",
        channel,
        with_held,
    )
    return [Queued(seq, queued_at, bool(held), store.decode(body, Item)) for seq, queued_at, held, body in rows]


def counts(store: Store) -> dict[str, int]:
    return dict(store.sql("SELECT channel, count(*) FROM outbox GROUP BY channel"))


def set_held(store: Store, rows: Iterable[Queued], held: bool, queued_at: float) -> None:
    for row in rows:
        store.sql("UPDATE outbox SET held = ?, queued_at = ? WHERE seq = ?", held, queued_at, row.seq)


def remove(store: Store, rows: Iterable[Queued]) -> None:
    """A number is used again once its row is gone, which may have happened while that was being sent."""
    for row in rows:
        store.sql("DELETE FROM outbox WHERE seq = ? AND queued_at = ?", row.seq, row.queued_at)


def remove_channel(store: Store, channel: str) -> None:
    store.sql("DELETE FROM outbox WHERE channel = ?", channel)


def scrub(store: Store) -> None:
    """Take the transcript text out of what was queued or muted before excerpts were switched off."""
    for seq, body in store.sql("SELECT seq, body FROM outbox"):
        bare = store.decode(body, Item).without_text()
        store.sql("UPDATE outbox SET body = ? WHERE seq = ?", msgspec.json.encode(bare), seq)
    Mutes(store.path.parent).scrub()
