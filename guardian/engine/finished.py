"""From when on finished turns are told, so that switching `finished_after` on says nothing about the past."""

from msgspec import Struct

from guardian.model.settings import Settings
from guardian.store.database import Store
from guardian.text.times import MINUTE

_NOTE = "finished_after"
_JUST_NOW_SECONDS = 5 * MINUTE


class _Wish(Struct):
    lengths: list[float | None]
    """`finished_after`, in general and for each project."""
    since: float


def finished_since(settings: Settings, store: Store, now: float) -> float:
    """When the setting was last changed. A first start still tells of what has only just finished."""
    everywhere = [settings, *(project.applied_to(settings) for project in settings.projects)]
    lengths = [one.alerts.finished_after for one in everywhere]
    wish = store.note(_NOTE, _Wish) or _Wish(lengths, now - _JUST_NOW_SECONDS)
    if wish.lengths != lengths:
        wish = _Wish(lengths, now)
    store.set_note(_NOTE, wish)
    return wish.since
