"""Which retention limits are in force.

A configuration that is missing or half written when the daemon reads it gives the defaults, and
what those delete is gone for good. So a fall from a wider limit to its default waits a day.
"""

from msgspec import Struct

from guardian.model.settings import Retention
from guardian.store.database import Store
from guardian.text.times import DAY

_NOTE = "retention"


class _Kept(Struct):
    limits: Retention
    doubted_since: float | None = None


def last_limits(store: Store) -> Retention | None:
    kept = store.note(_NOTE, _Kept)
    return kept.limits if kept else None


def limits_in_force(store: Store, configured: Retention, now: float) -> Retention:
    kept, default = store.note(_NOTE, _Kept) or _Kept(configured), Retention()
    cautious = Retention(
        max(default.max_age, kept.limits.max_age) if configured.max_age == default.max_age else configured.max_age,
        max(default.max_size, kept.limits.max_size) if configured.max_size == default.max_size else configured.max_size,
    )
    since = kept.doubted_since or now
    kept = _Kept(cautious, since) if cautious != configured and now - since < DAY else _Kept(configured)
    store.set_note(_NOTE, kept)
    return kept.limits
