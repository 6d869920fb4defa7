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
_SYSLOG_ERROR = 3
_SCALES = {"level": (30, 40, 50), "levelno": (20, 30, 40), "severitynumber": (9, 13, 17)}
"""Where info, warning and error begin: for pino and Bunyan, for Python, and for OpenTelemetry."""

_NAMES: dict[Level, str] = {
    "error": "error err erro eror fatal fata ftl critical crit severe emerg emergency panic dpanic exception",
    "info": "info inf information informational notice success",
    "aside": "warning warn wrn debug debu dbg dbug trace trac trc verbose",
}
_LEVELS = {name: level for level, names in _NAMES.items() for name in names.split()}
_EVERYDAY_WORDS = frozenset("critical severe emergency panic exception information notice success trace".split())
_DENIALS = frozenset(["no", "0", "without", "to"])
_LETTERS: dict[str, Level] = {"E": "error", "F": "error", "I": "info", "W": "aside", "D": "aside"}
_LEVEL_KEYS = (
    *("levelname", "level_name", "level", "severity", "severity_text", "severitytext", "log.level", "log_level"),
    *("loglevel", "lvl", "@level", "@l", "at"),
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
_WORD = re.compile(r"(?<![\w/=-])[A-Za-z]{3,13}(?![\w=]|[.-]\w)")
_LEVEL_LETTER = re.compile(
    r"\[?([EFIWD])(?:\d{4,8} \d\d:|, \[\d| \d{4,6}[ -]|/\w+ ?\( *\d+\):)"
)  # glog, Ruby, Tornado, Android
_SET_APART = re.compile(r"\s*[]:>|)\t]|\s+-\s|\s\s")
_NO_ERROR = re.compile(
    r"\W*:\W*(?:(?:null|none|nil|false|0)\s*(?:[,;|})>]|$)|\d+\.\d+(?!\.\d))| (?:rate|count|budget|handl)",
    re.IGNORECASE,
)
_SYSLOG_PRIORITY = re.compile(r"<([0-7])>")
_FIELDS_START = re.compile(r'\{ ?"|(?<!\S)[\w.@]+=')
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
    record = embedded(own) if own.startswith("{") else None
    line = _of_fields(_lowered(record), own[:MAX_CHARS]) if isinstance(record, dict) else _of_prose(own[:MAX_CHARS])
    return line._replace(time=prefix["time"]) if prefix["time"] else line


def is_log_record(record: Record) -> bool:
    fields = _lowered(record)
    has_message = any(key in fields for key in _MESSAGE_KEYS)
    return bool(has_message and _level_in(fields)) or _is_dockers(fields) or _is_journals(fields)


def _fields_in(text: str) -> Record:
    if isinstance(record := embedded(text), dict):
        return _lowered(record)
    return {key.lower(): quoted or bare for key, quoted, bare in reversed(_PAIR.findall(text))}


def _lowered(record: Record) -> Record:
    """Loguru nests its fields under `record`, and the Elastic schema its level under `log`."""
    fields = {key.lower(): value for key, value in record.items()}
    nested = fields.get("record") or fields.get("log")
    return {**nested, **fields} if isinstance(nested, dict) else fields


def _is_dockers(fields: Record) -> bool:
    return isinstance(fields.get("log"), str) and "stream" in fields


def _is_journals(fields: Record) -> bool:
    return "message" in fields and isinstance(priority := fields.get("priority"), str) and priority.isdecimal()


def _of_fields(fields: Record, text: str) -> Line:
    time = next((fields[key] for key in _TIME_KEYS if isinstance(fields.get(key), str | int | float)), None)
    if _is_dockers(fields):
        return read_line(plain(fields["log"].rstrip()))._replace(time=time)
    if _is_journals(fields):  # the journal gives all of a service's output one priority
        line = read_line(plain(output_of(fields["message"])))
        written = parse_time(int(fields.get("__realtime_timestamp", 0)))
        return line._replace(level="error" if int(fields["priority"]) <= _SYSLOG_ERROR else line.level, time=written)
    said = [*_texts(fields, _MESSAGE_KEYS), *_texts(fields, _CAUSE_KEYS)]
    return Line(text, " ".join(said)[:MAX_CHARS] or text, _level_in(fields), time)


def _texts(fields: Record, keys: tuple[str, ...]) -> Iterator[str]:
    """Of a whole traceback only the last line counts."""
    for value in filter(None, map(fields.get, keys)):
        text = output_of(value.get("message", value) if isinstance(value, dict) else value).strip()
        yield text.splitlines()[-1] if text.startswith("Traceback") else text.partition("\n")[0]


def _level_in(fields: Record) -> Level | None:
    for value in filter(None, map(fields.get, _LEVEL_KEYS)):
        if level := _LEVELS.get(str(value.get("name") if isinstance(value, dict) else value).strip().lower()):
            return level
    for key, (info, warning, error) in _SCALES.items():
        if isinstance(number := fields.get(key), int) and number < 100:
            return "error" if number >= error else "info" if info <= number < warning else "aside"
    return None


def _of_prose(text: str) -> Line:
    """Words, fields, or words and then fields. A level among the words comes first."""
    stated = _TIME.search(text, 0, 100)
    if stated and _PROSE.search(text, 0, stated.start()):  # a date in the message is not the line's own
        stated = None
    time = stated[0] if stated else None
    message = (text[: stated.start()] + text[stated.end() :]).removeprefix("[]").strip() if stated else text.strip()
    start = _FIELDS_START.search(message) if "=" in message or "{" in message else None
    level = _level_marked(text) or _level_named(message[: start.start()] if start else message)
    if start and not level:
        if _level_in(fields := _fields_in(message[start.start() :])):
            line = _of_fields(fields, text)
            return line._replace(time=time or line.time)
        level = _level_named(message)
    return Line(text, message, level, time)


def _level_marked(text: str) -> Level | None:
    if letter := _LEVEL_LETTER.match(text):
        return _LETTERS[letter[1]]
    if priority := _SYSLOG_PRIORITY.match(text):
        return "error" if int(priority[1]) <= _SYSLOG_ERROR else None
    if text.startswith(("npm error", "npm ERR!")):  # one failure takes a dozen such lines
        return "error" if text.split()[2:3] == ["code"] else "aside"
    return None


def _level_named(text: str) -> Level | None:
    """The first name of a level among the opening words, if it is written as a level and not as a word."""
    for word in _WORD.finditer(text, 0, 300):
        if not (level := _LEVELS.get(word[0].lower())):
            continue
        before = text[: word.start()].lower().split()
        if len(before) >= _HEAD_WORDS:
            break
        if not _DENIALS.isdisjoint(before[-1:]) or (not word[0].isupper() and _NO_ERROR.match(text, word.end())):
            continue
        opens = word[0].lower() not in _EVERYDAY_WORDS and not any(map(str.isalpha, before))
        if word[0].isupper() or opens or _SET_APART.match(text, word.end()):
            return level
    return None
