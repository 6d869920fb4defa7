"""When the named checks fall due."""

from collections.abc import Iterable
from datetime import UTC, datetime, tzinfo

from tzlocal import get_localzone

from guardian.model.settings import Check


class Schedules:
    """A check scores the present, so one that fell due while no daemon ran is not made up for."""

    def __init__(self, checks: Iterable[Check], now: float) -> None:
        self._zone = local_zone()
        self._due_at = {check: check.schedule.next_after(now, self._zone) for check in checks if check.enabled}

    def take_due(self, now: float) -> list[Check]:
        due = [check for check, moment in self._due_at.items() if moment <= now]
        for check in due:
            self._due_at[check] = check.schedule.next_after(now, self._zone)
        return due

    def next_check(self) -> tuple[float, str] | None:
        return min(((moment, check.name) for check, moment in self._due_at.items()), default=None)


def local_zone() -> tzinfo:
    """A POSIX-style TZ such as UTC0 has no name to look up, so its present offset stands in."""
    try:
        return get_localzone()
    except (LookupError, ValueError):
        return datetime.now().astimezone().tzinfo or UTC
