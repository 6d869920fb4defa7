"""One line of a plain log, taken apart: what a collector put before it, its time, its level and its message."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from guardian.formats.base import Record
from guardian.formats.fields import embedded, output_of
from guardian.formats.log_levels import LEVELS, SYSLOG_ERROR, Level, level_in, level_marked, level_named
from guardian.text.regexes import Regex
from guardian.text.times import WRITTEN_TIME, parse_time

MAX_CHARS = 2000
_MAX_JSON_CHARS = 100_000
_MESSAGE_KEYS = ("msg", "message", "event", "@message", "@m", "@mt", "short_message", "body")
_CAUSE_KEYS = ("error", "err", "exception", "exc_info", "error.message", "@x")
_TIME_KEYS = ("time", "timestamp", "ts", "@timestamp", "asctime", "datetime", "@t", "t")

_UNSEEN = Regex(r"\x00+|\x1b(?:\[[\d;?]*[A-Za-z]|\][^\x07\x1b]*(?:\x07|\x1b\\))")
_NO_BREAK_SPACE = Regex("[\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}]")
_COLLECTOR = Regex(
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
_TIME = Regex(WRITTEN_TIME)
_PROSE = Regex(r"[A-Za-z]{2} [a-z]{2,}|=[\"']")
_FIELDS_START = Regex(r'\{ ?"|(?<!\S)[\w.@]+=')
_PAIR = Regex(r'(?<!\S)([\w.@]+)=(?:"((?:[^"\\]|\\.)*)"|(\S*))')


class LogLine(NamedTuple):
    text: str
    """All that the program wrote, without a collector's prefix."""
    message: str
    """What tells one error from another."""
    level: Level | None = None
    time: str | float | None = None
    """As it is written, which may be without a zone or a year."""


def plain(raw: str) -> str:
    """The line as it looks in a terminal."""
    return _NO_BREAK_SPACE.sub(" ", _UNSEEN.sub("", raw[:_MAX_JSON_CHARS]))


def read_line(text: str) -> LogLine:
    """`text` is `plain`."""
    prefix = _COLLECTOR.match(text)
    if not prefix or prefix[0].partition(" ")[0] in LEVELS:  # `error | ...` names no container
        return _of_prose(text[:MAX_CHARS])
    own = text[prefix.end() :]
    record = embedded(own) if own.startswith("{") else None
    line = _of_fields(_lowered(record), own[:MAX_CHARS]) if isinstance(record, dict) else _of_prose(own[:MAX_CHARS])
    return line._replace(time=prefix["time"]) if prefix["time"] else line


def is_log_record(record: Record) -> bool:
    fields = _lowered(record)
    has_message = any(key in fields for key in _MESSAGE_KEYS)
    return bool(has_message and level_in(fields)) or _is_dockers(fields) or _is_journals(fields)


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


def _of_fields(fields: Record, text: str) -> LogLine:
    time = next((fields[key] for key in _TIME_KEYS if isinstance(fields.get(key), str | int | float)), None)
    if _is_dockers(fields):
        return read_line(plain(fields["log"].rstrip()))._replace(time=time)
    if _is_journals(fields):  # the journal gives all of a service's output one priority
        line = read_line(plain(output_of(fields["message"])))
        written = parse_time(int(fields.get("__realtime_timestamp", 0)))
        return line._replace(level="error" if int(fields["priority"]) <= SYSLOG_ERROR else line.level, time=written)
    said = [*_texts(fields, _MESSAGE_KEYS), *_texts(fields, _CAUSE_KEYS)]
    return LogLine(text, " ".join(said)[:MAX_CHARS] or text, level_in(fields), time)


def _texts(fields: Record, keys: tuple[str, ...]) -> Iterator[str]:
    """Of a whole traceback only the last line counts."""
    for value in filter(None, map(fields.get, keys)):
        text = output_of(value.get("message", value) if isinstance(value, dict) else value).strip()
        yield text.splitlines()[-1] if text.startswith("Traceback") else text.partition("\n")[0]


def _of_prose(text: str) -> LogLine:
    """Words, fields, or words and then fields. A level among the words comes first."""
    stated = _TIME.search(text, 0, 100)
    if stated and _PROSE.search(text, 0, stated.start()):  # a date in the message is not the line's own
        stated = None
    time = stated[0] if stated else None
    message = (text[: stated.start()] + text[stated.end() :]).removeprefix("[]").strip() if stated else text.strip()
    start = _FIELDS_START.search(message) if "=" in message or "{" in message else None
    level = level_marked(text) or level_named(message[: start.start()] if start else message)
    if start and not level:
        if level_in(fields := _fields_in(message[start.start() :])):
            line = _of_fields(fields, text)
            return line._replace(time=time or line.time)
        level = level_named(message)
    return LogLine(text, message, level, time)
