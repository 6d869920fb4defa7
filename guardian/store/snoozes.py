"""Until when the channels are silent, for one session or for all."""

from guardian.store.database import Store

ALL = ""


def snooze(store: Store, session: str, until: float) -> None:
    store.sql("REPLACE INTO snoozes VALUES (?, ?)", session, until)


def clear(store: Store, session: str | None = None, before: float = float("inf")) -> None:
    store.sql("DELETE FROM snoozes WHERE coalesce(session = ?, 1) AND until < ?", session, before)


def in_force(store: Store, now: float) -> dict[str, float]:
    return dict(store.sql("SELECT session, until FROM snoozes WHERE until > ?", now))
