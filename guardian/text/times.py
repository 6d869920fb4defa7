"""Moments and spans as text. Inside Guardian both are seconds, as floats."""

from datetime import UTC, datetime

MINUTE, HOUR, DAY = 60, 3600, 86_400
_LATEST = 4_102_444_800  # the year 2100; larger numbers are milliseconds or finer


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
