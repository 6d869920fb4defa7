"""Moments and spans as text. Inside Guardian both are seconds, as floats."""

import re
from datetime import UTC, datetime

from guardian.text.regexes import Regex

MINUTE, HOUR, DAY = 60, 3600, 86_400
_LATEST = 4_102_444_800  # the year 2100; larger numbers are milliseconds or finer

_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
_MONTH = f"(?:{'|'.join(_MONTHS)})"
WRITTEN_TIME = (
    r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),?\ )?"
    rf"(?:\d{{4}}[-/]\d\d[-/]\d\d|\d\d[-/\ ]{_MONTH}[-/\ ]\d{{4}}|{_MONTH}\ \ ?\d\d?)"
    r"[T:\ ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|\ ?[+-]\d\d:?\d\d|\ UTC|\ GMT|\ 20\d\d\b)?"
)
"""A pattern for the ways in which logs write a moment: RFC 3339, syslog's, web servers' and `date`'s."""
_PARTS = Regex(r"(.*)[T: ](\d\d:\d\d:\d\d)[.,\d]* ?(?:(Z|UTC|GMT|[+-][\d:]+)|(\d{4}))?")


def stamp(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def local(moment: float, layout: str = "%Y-%m-%d %H:%M") -> str:
    return datetime.fromtimestamp(moment).strftime(layout)


def parse_time(value: object) -> float | None:
    """RFC 3339 (local time if it has no zone), or a count since 1970 in seconds or finer."""
    try:
        if isinstance(value, str):
            moment = datetime.fromisoformat(value.replace("z", "Z")).timestamp()
        elif isinstance(value, int | float):
            moment = next((value / unit for unit in (1, 1e3, 1e6, 1e9) if value / unit < _LATEST), 0)
        else:
            return None
    except (ValueError, OverflowError, OSError):
        return None
    return moment if 0 < moment < _LATEST else None


def read_written_time(text: str, near: float) -> datetime | None:
    """What WRITTEN_TIME matches, to the second. Without a year it is the last such day up to `near`."""
    if not (parts := _PARTS.fullmatch(text)):
        return None
    date, clock, zone, year = parts.groups()
    numbers = re.findall(r"\d+", date)
    try:
        if named := re.search(_MONTH, date):
            month, day = _MONTHS.index(named[0]) + 1, int(numbers[0])
            latest = datetime.fromtimestamp(near + DAY)
            usual = latest.year if (month, day) <= (latest.month, latest.day) else latest.year - 1
            numbers = [year or (numbers[1] if numbers[1:] else str(usual)), f"{month:02}", f"{day:02}"]
        offset = "Z" if zone in ("UTC", "GMT") else zone or ""
        return datetime.fromisoformat(f"{'-'.join(numbers)}T{clock}{offset}")
    except (ValueError, IndexError):
        return None


def span(seconds: float) -> str:
    """A length of time in its two largest units: `45s`, `12m`, `3h 5m`, `2d 4h`."""
    days, rest = divmod(max(0, int(seconds)), DAY)
    hours, rest = divmod(rest, HOUR)
    minutes = rest // MINUTE
    if days:
        return f"{days}d {hours}h".removesuffix(" 0h")
    if hours:
        return f"{hours}h {minutes}m".removesuffix(" 0m")
    return f"{minutes}m" if minutes else f"{rest}s"


def is_within(hours: tuple[int, int] | None, moment: float) -> bool:
    """`hours` are from and until, in minutes after local midnight, and may span it."""
    if hours is None:
        return False
    clock, (start, end) = datetime.fromtimestamp(moment), hours
    return (60 * clock.hour + clock.minute - start) % 1440 < ((end - start) % 1440 or 1440)
