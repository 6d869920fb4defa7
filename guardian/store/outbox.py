"""What waits to be sent: a row for each channel, kept until the channel has taken it."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec
from msgspec import Struct

from guardian.model.reports import Alert
from guardian.model.settings import Channel
from guardian.store.database import Store


class Item(Struct):
    alert: Alert | None = None
    digest: tuple[str, str] | None = None
    """Title and text."""
    excerpts: bool = True
    """Whether the digest may hold transcript text, which cannot be taken out again."""


class Queued(NamedTuple):
    seq: int
    queued_at: float
    held: bool
    item: Item

    @property
    def incident(self) -> str | None:
        return self.item.alert.incident if self.item.alert else None


def wants(channel: Channel, alert: Alert) -> bool:
    return (
        channel.enabled
        and (alert.urgent or channel.send == "all")
        and alert.state in (channel.states or [alert.state])
        and alert.source in (channel.sources or [alert.source])
    )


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
    for row in rows:
        store.sql("DELETE FROM outbox WHERE seq = ?", row.seq)


def remove_channel(store: Store, channel: str) -> None:
    store.sql("DELETE FROM outbox WHERE channel = ?", channel)


def scrub(store: Store) -> None:
    """Take the transcript text out of what was queued before excerpts were switched off."""
    for seq, body in store.sql("SELECT seq, body FROM outbox"):
        item = store.decode(body, Item)
        if item.alert:
            bare = Item(item.alert.without_text())
            store.sql("UPDATE outbox SET body = ? WHERE seq = ?", msgspec.json.encode(bare), seq)
        elif item.excerpts:
            store.sql("DELETE FROM outbox WHERE seq = ?", seq)
