"""What waits to be sent: a row for each channel, kept until the channel has taken it."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec
from msgspec import Struct

from guardian.model.reports import Alert
from guardian.store.database import Store

_MAX_ROWS = 1000


class Item(Struct):
    alert: Alert | None = None
    digest: tuple[str, str] | None = None
    """Title and text."""


class Queued(NamedTuple):
    seq: int
    queued_at: float
    held: bool
    item: Item


def add(store: Store, channel: str, item: Item, now: float) -> None:
    store.sql("INSERT INTO outbox VALUES (NULL, ?, ?, 0, ?)", channel, now, msgspec.json.encode(item))


def waiting(store: Store, channel: str) -> list[Queued]:
    rows = store.sql(
        "SELECT seq, queued_at, held, body FROM outbox WHERE channel = ? ORDER BY seq LIMIT ?", channel, _MAX_ROWS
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
        if alert := store.decode(body, Item).alert:
            store.sql("UPDATE outbox SET body = ? WHERE seq = ?", msgspec.json.encode(Item(alert.without_text())), seq)
