"""One line of a plain log, taken apart: what a collector put before it, its time, its level and its message."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from guardian.formats.base import Record
from guardian.formats.fields import embedded, output_of
from guardian.text.times import WRITTEN_TIME, parse_time

Level = Literal["error", "info", "aside"]
"""An aside is a warning or a line for debugging. Whatever it says, it is no attempt."""

MAX_CHARS = 2000
_MAX_JSON_CHARS = 100_000
_HEAD_WORDS = 8

_NAMES: dict[Level, str] = {
    "error": "error err erro eror fatal fata ftl critical crit severe emerg emergency alert panic dpanic",
    "info": "info inf information informational notice success",
    "aside": "warning warn wrn debug debu dbg dbug trace trac trc verbose",
}
_LEVELS = {name: level for level, names in _NAMES.items() for name in names.split()}
_LETTERS: dict[str, Level] = {"E": "error", "F": "error", "I": "info", "W": "aside", "D": "aside"}
_LEVEL_KEYS = (
    *("levelname", "level_name", "level", "severity", "severity_text", "severitytext", "log.level", "log_level"),
    *("loglevel", "lvl", "@level", "@l", "priority"),
)
_MESSAGE_KEYS = ("msg", "message", "event", "@message", "@m", "@mt", "short_message", "body")
_CAUSE_KEYS = ("error", "err", "exception", "exc_info", "error.message", "@x")
_TIME_KEYS = ("time", "timestamp", "ts", "@timestamp", "asctime", "datetime", "@t", "t")

_ESCAPE = re.compile(r"\x1b(?:\[[\d;?]*[A-Za-z]|\][^\x07\x1b]*(?:\x07|\x1b\\))")
_COLLECTOR = re.compile(
    rf"""(?: \[pod/\S+\]\                                          # kubectl --prefix
           | (?:\d\d:\d\d:\d\d\ |\d+\|)?[a-z][\w.-]*\ +\|(?:\ |$)  # compose, foreman, pm2
         )?
         (?: (?P<time>{WRITTEN_TIME})
             (?: \ (?:[\w.-]+\ )?[\w.@/()-]+\[[\w.]+\]:(?:\ |$)    # journald, syslog, Heroku
               | \ std(?:out|err)\ [FP](?:\ |$)                    # a container runtime's own file
               | (?<=\.\d{{6}}\d{{3}}Z)(?:\ |$) )                  # docker and kubectl --timestamps
         )?""",
    re.VERBOSE,
)
_TIME = re.compile(WRITTEN_TIME)
_PROSE = re.compile(r"[A-Za-z]{2} [a-z]{2,}|=[\"']")
_LEVEL_WORD = re.compile(rf"(?<![\w/-])(?:{'|'.join(_LEVELS)})(?![\w=]|[.-]\w)", re.IGNORECASE)
_LEVEL_LETTER = re.compile(r"\[?([EFIWD])(?:\d{4,8} \d\d:|, \[\d| \d{4,6}[ -])")  # glog, Ruby, Tornado
_SET_APART = re.compile(r"\s*[]:>|)\t]|\s+-\s|\s\s")
_NO_ERROR = re.compile(r"\W+(?:null|none|nil|false|0|\d+\.\d+(?:e-?\d+)?)%?\s*(?:[,;|})]|$)", re.IGNORECASE)
_LOGFMT = re.compile(r'\s*(?:[\w.@]+=(?:"[^"]*"|\S*) +)*?(?:level|lvl|severity|at)=', re.IGNORECASE)
_PAIR = re.compile(r'(?<!\S)([\w.@]+)=(?:"((?:[^"\\]|\\.)*)"|(\S*))')


class Line(NamedTuple):
    text: str
    """All that the program wrote, without a collector's prefix."""
    message: str
    """What tells one error from another."""
    level: Level | None = None
    time: str | float | None = None
    """As it is written, which may be without a zone or a year."""


def plain(raw: str) -> str:
    return _ESCAPE.sub("", raw[:_MAX_JSON_CHARS])


def read_line(text: str) -> Line:
    """`text` is `plain`."""
    prefix = _COLLECTOR.match(text)
    if not prefix or prefix[0].partition(" ")[0] in _LEVELS:  # `error | ...` names no container
        return _of_prose(text[:MAX_CHARS])
    own = text[prefix.end() :]
    fields = _fields_in(own)
    line = _of_fields(fields, own[:MAX_CHARS]) if fields else _of_prose(own[:MAX_CHARS])
    return line._replace(time=prefix["time"]) if prefix["time"] else line


def is_log_record(record: Record) -> bool:
    fields = _lowered(record)
    return bool(_level_in(fields) and any(key in fields for key in _MESSAGE_KEYS)) or _is_dockers(fields)


def _fields_in(text: str) -> Record | None:
    if _LOGFMT.match(text, 0, MAX_CHARS):
        pairs = _PAIR.findall(text, 0, MAX_CHARS)
        return {key.lower(): quoted or bare for key, quoted, bare in reversed(pairs)}
    record = embedded(text) if text.startswith("{") else None
    return _lowered(record) if isinstance(record, dict) else None


def _lowered(record: Record) -> Record:
    """Loguru nests its fields under `record`, and the Elastic schema its level under `log`."""
    fields = {key.lower(): value for key, value in record.items()}
    nested = fields.get("record") or fields.get("log")
    return {**nested, **fields} if isinstance(nested, dict) else fields


def _is_dockers(fields: Record) -> bool:
    return isinstance(fields.get("log"), str) and "stream" in fields


def _of_fields(fields: Record, text: str) -> Line:
    level = _level_in(fields)
    time = next((fields[key] for key in _TIME_KEYS if isinstance(fields.get(key), str | int | float)), None)
    if _is_dockers(fields):
        return read_line(plain(fields["log"].rstrip()))._replace(time=time)
    if "priority" in fields and "message" in fields:  # the journal gives all of a service's output one priority
        line = read_line(plain(output_of(fields["message"])))
        written = parse_time(int(fields.get("__realtime_timestamp", 0)))
        return line._replace(level="error" if level == "error" else line.level, time=written)
    said = [*_texts(fields, _MESSAGE_KEYS), *_texts(fields, _CAUSE_KEYS)]
    return Line(text, " ".join(said)[:MAX_CHARS] or text, level, time)


def _texts(fields: Record, keys: tuple[str, ...]) -> Iterator[str]:
    """Of a whole traceback only the last line counts."""
    for value in filter(None, map(fields.get, keys)):
        text = output_of(value.get("message", value) if isinstance(value, dict) else value).strip()
        yield text.splitlines()[-1] if text.startswith("Traceback") else text.partition("\n")[0]


def _level_in(fields: Record) -> Level | None:
    for value in map(fields.get, (*_LEVEL_KEYS, "at")):
        name = str(value.get("name") if isinstance(value, dict) else value).strip().lower()
        if name in _LEVELS:
            return _LEVELS[name]
        if name.isdecimal() and len(name) <= 2:
            return _level_of_number(int(name))
    return None


def _level_of_number(number: int) -> Level:
    """Syslog counts down from 7, and pino and Bunyan up from 10."""
    if number <= 3 or number >= 50:
        return "error"
    return "info" if number in (5, 6, 30) else "aside"


def _of_prose(text: str) -> Line:
    stated = _TIME.search(text, 0, 100)
    if stated and _PROSE.search(text, 0, stated.start()):  # a date in the message is not the line's own
        stated = None
    message = (text[: stated.start()] + text[stated.end() :]).removeprefix("[]") if stated else text
    letter = _LEVEL_LETTER.match(text)
    level = _LETTERS[letter[1]] if letter else _level_named(message)
    return Line(text, message.strip(), level, stated[0] if stated else None)


def _level_named(text: str) -> Level | None:
    """The first name of a level among the opening words, if it is written as a level and not as a word."""
    if text.startswith(("npm error", "npm ERR!")):  # one failure takes a dozen such lines
        return "error" if text.split()[2:3] == ["code"] else "aside"
    for word in _LEVEL_WORD.finditer(text, 0, 300):
        before = text[: word.start()].split()
        if len(before) >= _HEAD_WORDS:
            break
        denied = before[-1:] in (["no"], ["No"], ["0"], ["without"]) or _NO_ERROR.match(text, word.end())
        opens = not any(map(str.isalpha, "".join(before)))
        if not denied and (word[0].isupper() or opens or _SET_APART.match(text, word.end())):
            return _LEVELS[word[0].lower()]
    return None
