"""Plain logs, in which a line that reports an error or a success counts as one attempt."""

from collections.abc import Iterable
from dataclasses import asdict
from datetime import datetime
from functools import lru_cache
from typing import Any, ClassVar

from guardian import events
from guardian.formats.base import Events, Format, Parser, Record
from guardian.formats.log_lines import MAX_CHARS, LogLine, is_log_record, plain, read_line
from guardian.formats.log_outcomes import EXCEPTION, reports_failure, reports_success
from guardian.meaning.cues import Cue, Cues
from guardian.model.scores import STATES
from guardian.model.settings import Patterns
from guardian.text.regexes import Regex
from guardian.text.times import HOUR, MINUTE, parse_time, read_written_time
from guardian.text.user_pattern import UserPattern

_TOKENS = Cues(
    Cue(r"(?:context|prompt|input)[ _]tokens", "prompt_tokens=1,200", '"input_tokens": 900'),
    Cue(r"tokens[ _]used", "tokens used: 1200"),
    unlike=["max_input_tokens=200000", "completion_tokens=40"],
    within=r"\b{}\W{1,4}(\d[\d,]{0,12})",
    hints=("tokens",),
)
_COMPACTED = Cues(
    Cue(r"\bcontext (?:was )?(?:compacted|compressed|summari[sz]ed)\b", "context was compacted"),
    unlike=["context compression is on"],
    hints=("context ",),
)
_TRACEBACK = "Traceback (most recent call last)"
_FRAME = '  File "'
_RAISED = Regex(r"(?:[\w<>]+\.)*(?:[A-Z_]\w*[a-z]\w*|(?<=\.)\w+)(?:: |:?$)")
_CHAINED = ("During handling of the above", "The above exception was")
_ZONE_STEP, _FURTHEST_ZONE = 15 * MINUTE, 14 * HOUR


class TextLog(Parser):
    shape: ClassVar[Any] = str
    history_bytes: ClassVar[float] = 4 << 20

    patterns: Patterns = Patterns()
    written: float = 0
    """When the file had last changed, at the latest reading."""
    lag: float = 0
    """How far the log's clock is behind ours, where its times name no zone."""
    in_traceback: bool = False
    margin: int = 0
    """The width of what stands before each line of the traceback."""
    just_failed: bool = False
    """An error line and the stack trace below it are one failure."""
    call_open: bool = False

    def set_clock(self, last_lines: Iterable[str], written: float) -> None:
        """The last line was written when the file last changed, which gives its zone away. Lines come latest first."""
        saw_it_grow, self.written = 0 < self.written < written, written
        stated = next(filter(None, (self._stated(read_line(plain(line))) for line in last_lines)), None)
        if stated and not stated.tzinfo:
            lag = _ZONE_STEP * round((written - stated.timestamp()) / _ZONE_STEP)
            if saw_it_grow or abs(lag) <= _FURTHEST_ZONE:
                self.lag = lag

    def split(self, record: Record) -> list[Record]:
        return [{"line": line} for line in record["line"].split("\r") if line]

    def read(self, record: Record) -> Events:
        text = plain(record["line"])
        line = read_line(text)
        if stated := self._stated(line):
            self.at = parse_time(stated.timestamp() + (0 if stated.tzinfo else self.lag))
        if _TRACEBACK in line.text and line.text.rstrip(" :─╮").endswith(_TRACEBACK):
            self.in_traceback, self.margin = True, 0
        elif any(words in line.text for words in _CHAINED):
            self.just_failed = True
        elif self.in_traceback:
            yield from self._in_traceback(text[:MAX_CHARS], line)
        elif line.message:
            yield from self._line(text[:MAX_CHARS], line)
        if not (self.patterns.turn_end or self.call_open):
            # With no way to tell a finished job from a hung one, assume the first.
            yield events.TurnEnd()

    def _stated(self, line: LogLine) -> datetime | None:
        if isinstance(line.time, str):
            return read_written_time(line.time, self.written)
        moment = parse_time(line.time)
        return datetime.fromtimestamp(moment).astimezone() if moment else None

    def _in_traceback(self, text: str, line: LogLine) -> Events:
        if _FRAME in line.text:
            self.margin = line.text.index(_FRAME)
        own = line.text[self.margin :]
        if _RAISED.match(own):
            yield from () if self.just_failed else self._attempt(own, failed=True)
            self.in_traceback = self.just_failed = False
        elif own[:1].strip() and (line.level or line.time):  # another thread's or container's line
            follows_error = self.just_failed
            yield from self._line(text, line)
            self.just_failed = follows_error
        elif own[:1].isalnum():  # it was cut short
            self.in_traceback = False
            yield from self._line(text, line)

    def _line(self, text: str, line: LogLine) -> Events:
        matches = {name: pattern.search(text) for name, pattern in _searches(self.patterns).items()}
        said = {name: found[found.lastindex] if found.lastindex else text for name, found in matches.items() if found}
        if "ignore" in said:
            return
        yield events.Note()
        if said.keys() & {"user", "assistant", "api_error", "turn_end"}:
            self.call_open = False
        if "user" in said:
            yield events.Prompt(said["user"])
        if "tool_call" in said:
            self.call_open = True
            yield events.ToolCall("", "shell", said["tool_call"])
        if "tokens" in said:
            yield events.Usage(int(said["tokens"].replace(",", "")))
        if "api_error" in said:
            yield events.ApiError(said["api_error"])
        else:
            yield from self._outcome(line, said)
        if "assistant" in said:
            yield events.Reply(said["assistant"], final=not self.patterns.turn_end)
        if "compaction" in said:
            yield events.Compaction()
        if "memory_write" in said:
            yield events.MemoryWrite()
        if "turn_end" in said:
            yield events.TurnEnd()

    def _outcome(self, line: LogLine, said: dict[str, str]) -> Events:
        failed = "error" in said if self.patterns.error else reports_failure(line)
        succeeded = "success" in said if self.patterns.success else reports_success(line)
        is_trace = failed and not self.patterns.error and bool(EXCEPTION.search(line.message))
        if (failed or succeeded) and not (is_trace and self.just_failed):
            yield from self._attempt(line.message, failed)
        self.just_failed = failed and not is_trace

    def _attempt(self, message: str, failed: bool) -> Events:
        if not self.call_open:
            yield events.ToolCall("", "log")
        self.call_open = False
        yield events.ToolResult("", message, failed)


@lru_cache(maxsize=32)
def _searches(patterns: Patterns) -> dict[str, Cues | UserPattern]:
    own = {name: UserPattern(name, pattern) for name, pattern in asdict(patterns).items() if pattern}
    return {"tokens": _TOKENS, "compaction": _COMPACTED, **own}


FORMAT = Format("text", TextLog, is_log_record, hides=tuple(state for state in STATES if state != "erosion"))
