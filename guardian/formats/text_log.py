"""Plain text logs, in which a line that reports an error or a success counts as one attempt."""

import re
from dataclasses import asdict
from functools import lru_cache
from typing import Any, ClassVar

from guardian import events
from guardian.formats.base import Events, Format, Parser, Place, Record
from guardian.model.scores import STATES
from guardian.model.settings import Patterns
from guardian.text.times import parse_time

MAX_LINE_CHARS = 2000
BUILT_IN = Patterns(
    error=r"^(?:(?!\W?INFO\b)\S++\s++){0,7}?(?:\W?(?:ERROR|FATAL|CRITICAL|SEVERE)\b|\W?(?i:error|fatal|critical)[]:])"
    r"|(?i:\blevel\W{1,4}(?:error|fatal|critical)\b|\bexit(?:ed)?(?: with)?[ _](?:code|status)\W{0,3}[1-9])",
    success=r"(?i)\bexit(?:ed)?(?: with)?[ _](?:code|status)\W{0,3}0\b"
    r"|(?<!not )\b(?:succe(?:ss|ssfully|eded)|completed)\b",
    tokens=r"(?i)\b(?:(?:context|prompt|input)[ _]tokens|tokens[ _]used)\W{1,4}(\d[\d,]{0,12})",
    compaction=r"(?i)\bcontext (?:was )?(?:compacted|compressed|summari[sz]ed)\b",
)
_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_CALM = re.compile(r"^(?:\S+ ){0,5}?\W?(?:DEBUG|TRACE|WARN|WARNING)\b")
_CHAINED = ("During handling of the above", "The above exception was")


class TextLog(Parser):
    shape: ClassVar[Any] = str
    history_bytes: ClassVar[float] = 4 << 20

    patterns: Patterns = Patterns()
    in_traceback: bool = False
    just_failed: bool = False
    """An error line and the traceback below it are one failure."""
    call_open: bool = False

    def begin(self, place: Place) -> Events:
        self.patterns = place.patterns
        return ()

    def split(self, record: Record) -> list[Record]:
        return [{"line": line} for line in record["line"].split("\r") if line]

    def read(self, record: Record) -> Events:
        line = _COLOUR.sub("", record["line"][:MAX_LINE_CHARS])
        stated = _TIME.search(line, 0, 80)
        self.at = parse_time(stated[0]) if stated else None
        if line.startswith("Traceback (most recent call last)"):
            self.in_traceback = True
        elif self.in_traceback and not line[0].isspace() and not stated:
            self.in_traceback = False
            yield from () if self.just_failed else self._attempt(line, failed=True)
            self.just_failed = False
        elif line.startswith(_CHAINED):
            self.just_failed = True
        elif stated or not self.in_traceback:
            self.in_traceback = self.just_failed = False
            yield from self._line(line)
        if not (self.patterns.turn_end or self.call_open):
            # With no way to tell a finished job from a hung one, assume the first.
            yield events.TurnEnd()

    def _line(self, line: str) -> Events:
        found = {name: match for name, pattern in _compiled(self.patterns) if (match := pattern.search(line))}
        if "ignore" in found:
            return
        said = {name: match[match.lastindex] if match.lastindex else line for name, match in found.items()}
        yield events.Note()
        self.call_open &= not found.keys() & {"user", "assistant", "api_error", "turn_end"}
        if "user" in said:
            yield events.Prompt(said["user"])
        if "tool_call" in said:
            self.call_open = True
            yield events.ToolCall("", "shell", said["tool_call"])
        if "tokens" in said:
            yield events.Usage(int(said["tokens"].replace(",", "")))
        if "api_error" in said:
            yield events.ApiError(said["api_error"])
        elif "error" in said or "success" in said:
            if self.patterns.error or self.patterns.success or not _CALM.match(line):
                yield from self._attempt(_TIME.sub("", line, 1).strip(), failed="error" in said)
        if "assistant" in said:
            yield events.Reply(said["assistant"], final=not self.patterns.turn_end)
        if "compaction" in said:
            yield events.Compaction()
        if "memory_write" in said:
            yield events.MemoryWrite()
        if "turn_end" in said:
            yield events.TurnEnd()

    def _attempt(self, line: str, failed: bool) -> Events:
        if not self.call_open:
            yield events.ToolCall("", "log")
        self.call_open, self.just_failed = False, failed
        yield events.ToolResult("", line, failed)


@lru_cache(maxsize=32)
def _compiled(patterns: Patterns) -> list[tuple[str, re.Pattern[str]]]:
    chosen = {name: pattern or getattr(BUILT_IN, name) for name, pattern in asdict(patterns).items()}
    return [(name, re.compile(pattern)) for name, pattern in chosen.items() if pattern]


FORMAT = Format("text", TextLog, hides=tuple(state for state in STATES if state != "erosion"))
