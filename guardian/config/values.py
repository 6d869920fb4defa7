"""How each kind of value is written. A parser raises ValueError with the fix."""

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from guardian.model.schedule import parse_schedule
from guardian.text.quantities import parse_count, parse_duration, parse_size, show_duration, show_size

_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_HOURS = re.compile(r"(\d\d?)(?:[:.]([0-5]\d))? *(?:-|–|to) *(\d\d?)(?:[:.]([0-5]\d))?")
_ADDRESS = re.compile(r"(?:(\[[\da-f:]+\]|[\w.-]*):)?(\d{1,5})", re.IGNORECASE)


class Spelling(NamedTuple):
    parse: Callable[[str], Any]
    show: Callable[[Any], object]


def parse_switch(text: str) -> bool:
    if text.lower() not in _SWITCHES:
        raise ValueError("write true or false")
    return _SWITCHES[text.lower()]


def parse_choice(text: str, choices: Iterable[str]) -> str:
    """Letter case does not matter, nor whether words are joined by a dash or an underscore."""
    by_spelling = {_spelling(choice): choice for choice in choices}
    if found := by_spelling.get(_spelling(text)):
        return found
    from difflib import get_close_matches  # only a mistake needs it

    close = get_close_matches(_spelling(text[:100]), by_spelling, n=1)
    raise ValueError(
        f"did you mean `{by_spelling[close[0]]}`?" if close else f"choose from {', '.join(by_spelling.values())}"
    )


def _spelling(word: str) -> str:
    return re.sub(r"[-_ ]", "", word.lower())


def _delay(text: str) -> float:
    return 0 if re.fullmatch(r"0 *[a-z]*", text) else parse_duration(text)


def _percent(text: str) -> int:
    found = re.fullmatch(r"(\d{1,3})(?:\.0+)? *(?:%|percent)?", text, re.IGNORECASE)
    if not found or not 1 <= int(found[1]) <= 100:
        raise ValueError("write a whole percentage from 1 to 100, such as 90")
    return int(found[1])


def _pattern(text: str) -> str:
    import regex  # it does the matching; see text/user_pattern.py

    try:
        regex.compile(text)
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(f"it is not a regular expression ({error})") from None
    return text


def _user_id(text: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,17}", text):
        raise ValueError("write the digits of one person's id, not a name or a group; `guardian setup` finds it")
    return int(text)


def _address(text: str) -> tuple[str, int]:
    if not (found := _ADDRESS.fullmatch(text)) or not 0 < int(found[2]) < 65_536:
        raise ValueError("write a port, or an address and a port such as 127.0.0.1:9464")
    return (found[1] or "127.0.0.1").strip("[]"), int(found[2])


def _hours(text: str) -> tuple[int, int]:
    if not (found := _HOURS.fullmatch(text)) or max(int(found[1]), int(found[3])) > 24:
        raise ValueError("write two local times on the 24-hour clock, such as 22:00-07:00")
    return (60 * int(found[1]) + int(found[2] or 0)) % 1440, (60 * int(found[3]) + int(found[4] or 0)) % 1440


KINDS = {
    "duration": Spelling(parse_duration, show_duration),
    "delay": Spelling(_delay, show_duration),
    "size": Spelling(parse_size, show_size),
    "count": Spelling(parse_count, int),
    "user id": Spelling(_user_id, int),
    "percent": Spelling(_percent, int),
    "phrase": Spelling(str, str),
    "pattern": Spelling(_pattern, str),
    "schedule": Spelling(parse_schedule, str),
    "address": Spelling(_address, lambda at: f"[{at[0]}]:{at[1]}" if ":" in at[0] else f"{at[0]}:{at[1]}"),
    "hours": Spelling(_hours, lambda span: "-".join(f"{minute // 60:02}:{minute % 60:02}" for minute in span)),
}
