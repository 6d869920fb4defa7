"""Schedules: `every 10m`, or cron with the meaning that cron itself gives it."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo

from cronsim import CronSim, CronSimError

from guardian.text.quantities import parse_duration, show_duration

_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_UNTIL_SUNDAY = re.compile(r"\b(mon|tue|wed|thu|fri|sat|[1-6])-(?:sun|0)\b")
_FORMS = 'write `every 10m`, five cron fields such as "0 9 * * 1-5", or "@daily"'


@dataclass(frozen=True)
class Interval:
    seconds: float

    def __str__(self) -> str:
        return f"every {show_duration(self.seconds)}"

    def next_after(self, moment: float, zone: tzinfo) -> float:
        return moment + self.seconds


@dataclass(frozen=True)
class Cron:
    text: str
    fields: str

    def __str__(self) -> str:
        return self.text

    def next_after(self, moment: float, zone: tzinfo) -> float:
        runs = (run.timestamp() for run in CronSim(self.fields, datetime.fromtimestamp(moment, zone)))
        return next(run for run in runs if run > moment)  # in a repeated hour, the first may lie behind


Schedule = Interval | Cron


def parse_schedule(text: str) -> Schedule:
    """Raises ValueError with the fix."""
    text = " ".join(text.lower().split())
    return _interval(text.removeprefix("every").strip()) if text.startswith("every") else _cron(text)


def _interval(length: str) -> Interval:
    seconds = parse_duration(f"1 {length}" if length.isalpha() else length)
    if seconds < 1:
        raise ValueError("the shortest interval is 1s")
    return Interval(seconds)


def _cron(text: str) -> Cron:
    fields = _SHORTHANDS.get(text, text).split()
    if len(fields) != 5:
        raise ValueError(_FORMS)
    fields[4] = _UNTIL_SUNDAY.sub(r"\1-7", fields[4])  # as Sunday is 0, `fri-sun` would run backwards
    cron = Cron(text, " ".join(fields))
    try:
        cron.next_after(0, UTC)
    except CronSimError as error:
        raise ValueError(f"with that {str(error).removeprefix('Bad ')} field it would never run; {_FORMS}") from None
    except StopIteration:
        raise ValueError("no month has that day, so it would never run") from None
    return cron
