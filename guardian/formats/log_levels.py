"""The level of a line in a plain log, however its logger writes it."""

import re
from typing import Literal

from guardian.formats.base import Record
from guardian.text.regexes import Regex

Level = Literal["error", "info", "aside"]
"""An aside is a warning or a line for debugging. Whatever it says, it is no attempt."""

SYSLOG_ERROR = 3
"""This priority, or a lower one."""
_NAMES: dict[Level, str] = {
    "error": "error err erro eror fatal fata ftl critical crit severe emerg emergency panic dpanic exception",
    "info": "info inf information informational notice success",
    "aside": "warning warn wrn debug debu dbg dbug trace trac trc verbose",
}
LEVELS = {name: level for level, names in _NAMES.items() for name in names.split()}

_KEYS = (
    "levelname level_name level severity severity_text severitytext log.level log_level loglevel lvl @level @l at"
).split()
_SCALES = {"level": (30, 40, 50), "levelno": (20, 30, 40), "severitynumber": (9, 13, 17)}
"""Where info, warning and error begin: for pino and Bunyan, for Python, and for OpenTelemetry."""

_LETTERS: dict[str, Level] = {"E": "error", "F": "error", "I": "info", "W": "aside", "D": "aside"}
_LETTER = Regex(r"\[?([EFIWD])(?:\d{4,8} \d\d:|, \[\d| \d{4,6}[ -]|/\w+ ?\( *\d+\):)")
"""As glog, Ruby, Tornado and Android write it."""
_PRIORITY = Regex(r"<([0-7])>")

_HEAD_WORDS, _HEAD_CHARS = 8, 300
_WORD = Regex(r"(?<![\w/=-])[A-Za-z]{3,13}(?![\w=]|[.-]\w)")
_SET_APART = Regex(r"\s*[]:>|)\t]|\s+-\s|\s\s")
_EVERYDAY_WORDS = frozenset("critical severe emergency panic exception information notice success trace".split())
_NO_LEVEL_AFTER = frozenset(["no", "0", "without", "to", "level", "level:", "--level", "--log-level", "--loglevel"])
_NO_LEVEL_BEFORE = Regex(
    r"""\W*:\W*(?: (?:null|none|nil|false|0)\s*(?:[,;|})>]|$)   # error: none
                 | \d+\.\d+(?![.\d]) )                          # validation error: 0.023
      | \ (?:rate|count|budget|handl)""",
    re.IGNORECASE | re.VERBOSE,
)
_MEASURE = Regex(r": -?\d+%?\s*(?:$|[,;|])")
"""After another word, as in "mean squared error: 12"."""


def level_in(fields: Record) -> Level | None:
    """Their keys are in lower case."""
    for value in filter(None, map(fields.get, _KEYS)):
        if level := LEVELS.get(str(value.get("name") if isinstance(value, dict) else value).strip().lower()):
            return level
    if "msg" in fields and (level := _LETTERS.get(str(fields.get("s")))):  # MongoDB
        return level
    for key, (info, warning, error) in _SCALES.items():
        if isinstance(number := fields.get(key), int) and number < 100:
            if number >= error:
                return "error"
            return "info" if info <= number < warning else "aside"
    return None


def level_marked(text: str) -> Level | None:
    """By the sign with which the line opens."""
    if letter := _LETTER.match(text):
        return _LETTERS[letter[1]]
    if priority := _PRIORITY.match(text):
        return "error" if int(priority[1]) <= SYSLOG_ERROR else None
    if text.startswith(("npm error", "npm ERR!")):  # one failure takes a dozen such lines
        return "error" if text.split()[2:3] == ["code"] else "aside"
    return None


def level_named(text: str) -> Level | None:
    """The first name of a level among the opening words, if it is written as a level and not as a word."""
    for word in _WORD.finditer(text, 0, _HEAD_CHARS):
        if not (level := LEVELS.get(word[0].lower())):
            continue
        before = text[: word.start()].lower().split()
        if len(before) >= _HEAD_WORDS:
            break
        if before and before[-1] in _NO_LEVEL_AFTER:
            continue
        if word[0].isupper():
            return level
        opens = word[0].lower() not in _EVERYDAY_WORDS and not any(map(str.isalpha, before))
        if _MEASURE.match(text, word.end()) and before and before[-1].isalpha():
            continue
        if (opens or _SET_APART.match(text, word.end())) and not _NO_LEVEL_BEFORE.match(text, word.end()):
            return level
    return None
