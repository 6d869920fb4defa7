"""Durations, sizes and counts, as people type them. Each parser raises ValueError with the fix."""

import re

from guardian.text.times import DAY, HOUR, MINUTE

_MAX_CHARS = 80
_SECONDS = {
    name: seconds
    for seconds, names in {
        0.001: "ms",
        1: "s sec secs second seconds",
        MINUTE: "m min mins minute minutes",
        HOUR: "h hr hrs hour hours",
        DAY: "d day days",
        7 * DAY: "w wk week weeks",
    }.items()
    for name in names.split()
}
_BYTES = {"": 1, "b": 1, "bytes": 1} | {
    prefix + suffix: base**power
    for power, prefix in enumerate("kmgt", start=1)
    for suffix, base in (("", 1000), ("b", 1000), ("ib", 1024))
}
_MULTIPLES = {"": 1, "k": 1000, "m": 1_000_000}
_AMOUNT = r"([1-9]\d{0,2}(?:[,_ ]\d{3})+|\d+(?:\.\d+)?|\.\d+) *([a-z]*)"
_MAX_SECONDS, _MAX_NUMBER = 3650 * DAY, 10**15


def parse_duration(text: str) -> float:
    amounts = _amounts(text)
    if not amounts or any(unit not in _SECONDS for _, unit in amounts):
        raise ValueError("write a number with a unit, such as 90s, 10m, 1h30m or 14d")
    seconds = sum(number * _SECONDS[unit] for number, unit in amounts)
    if not 0 < seconds <= _MAX_SECONDS:
        raise ValueError("write a duration above zero and under ten years")
    return seconds


def parse_size(text: str) -> int:
    return _whole(text, _BYTES, "write a size above zero, such as 500KB, 50MB or 1GiB")


def parse_count(text: str) -> int:
    return _whole(text, _MULTIPLES, "write a whole number above zero, such as 5, 128000 or 128k")


def show_duration(seconds: float) -> str:
    unit = next((unit for unit in "dhm" if seconds % _SECONDS[unit] == 0), "s")
    return f"{seconds / _SECONDS[unit]:.15g}{unit}"


def show_size(size: int) -> str:
    unit = next(unit for unit in ("GB", "MB", "KB", "B") if size % _BYTES[unit.lower()] == 0)
    return f"{size // _BYTES[unit.lower()]}{unit}"


def _whole(text: str, units: dict[str, int], fix: str) -> int:
    match _amounts(text):
        case [(number, unit)] if unit in units and (unit or number.is_integer()):
            if 1 <= number * units[unit] <= _MAX_NUMBER:
                return round(number * units[unit])
    raise ValueError(fix)


def _amounts(text: str) -> list[tuple[float, str]]:
    """The (number, unit) pairs of a text that holds nothing else."""
    text = " ".join(text.lower().split())
    if len(text) > _MAX_CHARS or re.sub(_AMOUNT, "", text).strip():
        return []
    return [(float(re.sub("[,_ ]", "", number)), unit) for number, unit in re.findall(_AMOUNT, text)]
