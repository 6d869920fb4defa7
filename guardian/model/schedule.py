"""Schedules: `every 10m`, or cron with the meaning that cron itself gives it."""

import re
from dataclasses import dataclass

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
WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_DAYS = (31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
_PART = re.compile(r"(?:\*|(\w{1,3})(?:-(\w{1,3}))?)(?:/([1-9]\d?))?", re.ASCII)


@dataclass(frozen=True)
class Interval:
    seconds: float

    def __str__(self) -> str:
        return f"every {show_duration(self.seconds)}"


@dataclass(frozen=True)
class Cron:
    text: str
    minutes: frozenset[int]
    hours: frozenset[int]
    days: frozenset[int]
    months: frozenset[int]
    weekdays: frozenset[int]
    """Sunday is 0."""
    either_day: bool
    """When both day fields are restricted, cron fires on a day that matches either."""

    def __str__(self) -> str:
        return self.text

    @property
    def has_date(self) -> bool:
        return any(min(self.days) <= _MONTH_DAYS[month - 1] for month in self.months)


Schedule = Interval | Cron


def parse_schedule(text: str) -> Schedule:
    """Raises ValueError with the fix."""
    text = " ".join(text.lower().split())
    if text.startswith("every"):
        length = text.removeprefix("every").strip()
        seconds = parse_duration(f"1 {length}" if length.isalpha() else length)
        if seconds < 1:
            raise ValueError("the shortest interval is 1s")
        return Interval(seconds)
    fields = _SHORTHANDS.get(text, text).split()
    if len(fields) != 5:
        raise ValueError('write `every 10m`, five cron fields such as "0 9 * * 1-5", or "@daily"')
    minute, hour, day, month, weekday = fields
    cron = Cron(
        text,
        minutes=_values("minute", minute, 0, 59),
        hours=_values("hour", hour, 0, 23),
        days=_values("day", day, 1, 31),
        months=_values("month", month, 1, 12, _MONTHS),
        weekdays=frozenset(number % 7 for number in _values("weekday", weekday, 0, 7, WEEKDAYS)),
        either_day=not day.startswith("*") and not weekday.startswith("*"),
    )
    if not (cron.has_date or cron.either_day):
        raise ValueError("no month has that day, so it would never run")
    return cron


def _values(name: str, field: str, low: int, high: int, words: tuple[str, ...] = ()) -> frozenset[int]:
    def number(word: str) -> int:
        if word in words:
            return words.index(word) + low
        if not (word.isdigit() and low <= int(word) <= high):
            raise ValueError(f"the {name} field takes {low} to {high}")
        return int(word)

    values: set[int] = set()
    for part in field.split(","):
        if not (match := _PART.fullmatch(part)):
            raise ValueError(f"the {name} field takes forms such as *, 5, 1-5, */15 and 1,3")
        first, last, step = match.groups()
        start = number(first) if first else low
        end = number(last) if last else high
        if first and not (last or step):
            end = start
        if words is WEEKDAYS and end == 0 < start:
            end = 7  # fri-sun
        if end < start:
            raise ValueError(f"a range in the {name} field runs backwards; write it as two ranges")
        values.update(range(start, end + 1, int(step or 1)))
    return frozenset(values)
