"""Transcripts for agents that write none, in a folder that the daemon discovers.

`Recorder` serves any loop; the modules beside this one attach it to a framework. Nothing here
raises into the agent.
"""

import json
import logging
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from guardian import events
from guardian.errors import reason
from guardian.formats.base import Parser, Record
from guardian.model.paths import recordings_folder
from guardian.text import ends
from guardian.text.redaction import mask_fields, redact

__all__ = ["Recorder"]

_END_CHARS = 5000
_MAX_DEPTH, _MAX_ITEMS = 6, 100


class Recorder:
    """Writes one session, redacted and owner-only. Safe to share between threads."""

    def __init__(self, agent: str = "agent", *, window: int | None = None, folder: str | Path | None = None) -> None:
        self.session = str(uuid.uuid4())
        self.path = Path(folder or recordings_folder(), f"{self.session}.jsonl")
        self._header: dict[str, object] = {"type": "session", "agent": agent, "window": window}
        self._warned = False

    def user(self, text: str) -> None:
        self._write("user", text=text)

    def assistant(self, text: str) -> None:
        """It ends the turn, unless a tool call follows."""
        self._write("assistant", text=text)

    def tool_call(self, id: str, tool: str, input: object = None) -> None:
        self._write("tool_call", id=id, tool=tool, input=input)

    def tool_result(
        self, id: str, output: object = "", *, is_error: bool = False, exit_code: int | None = None
    ) -> None:
        self._write("tool_result", id=id, output=output, is_error=is_error, exit_code=exit_code)

    def usage(
        self,
        context_tokens: int,
        model: str | None = None,
        *,
        output_tokens: int = 0,
        cache_read_tokens: int = 0,
        cache_write_tokens: int = 0,
    ) -> None:
        """Once for each reply. `context_tokens` includes the cache."""
        cached = {"cache_read_tokens": cache_read_tokens, "cache_write_tokens": cache_write_tokens}
        self._write("usage", context_tokens=context_tokens, model=model, output_tokens=output_tokens, **cached)

    def compaction(self, summary: str = "", context_tokens: int | None = None) -> None:
        self._write("compaction", summary=summary, context_tokens=context_tokens)

    def skill(self, name: str, path: str | None = None, text: str = "") -> None:
        self._write("skill", name=name, path=path, text=text)

    def memory_write(self) -> None:
        self._write("memory_write")

    def api_error(self, text: str, status: int | None = None) -> None:
        self._write("api_error", text=text, status=status)

    def turn_end(self, *, interrupted: bool = False) -> None:
        self._write("turn_end", interrupted=interrupted)

    def _write(self, kind: str, **fields: object) -> None:
        with harmless(self):
            records = [{"type": kind, **fields}]
            if not self.path.exists():
                self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
                records.insert(0, {**self._header, "cwd": os.getcwd()})
            now = datetime.now(UTC).isoformat(timespec="milliseconds")
            lines = "".join(_line({"ts": now, **record}) for record in records)
            with open(self.path, "ab", buffering=0, opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.write(lines.encode())


@contextmanager
def harmless(recorder: Recorder) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # noqa: BLE001 (losing a record is better than stopping the agent)
        if not recorder._warned:
            recorder._warned = True
            logging.getLogger("guardian").warning("Guardian cannot record to %s: %s", recorder.path, reason(error))


def relay(recorder: Recorder, parser: Parser, record: Record) -> None:
    """Record a framework's own message, read by the parser that would read it from a file."""
    model = None
    for event in parser.read(record):
        match event:
            case events.Prompt(text):
                recorder.user(text)
            case events.Reply(text):
                recorder.assistant(text)
            case events.ToolCall(id, tool, given):
                recorder.tool_call(id, tool, given)
            case events.ToolResult(id, output, is_error):
                recorder.tool_result(id, output, is_error=is_error)
            case events.Usage():
                model = event.model
            case events.Spent(fresh, output, read, written):
                prompt = fresh + read + written
                recorder.usage(prompt, model, output_tokens=output, cache_read_tokens=read, cache_write_tokens=written)
            case events.Summary(text):
                recorder.compaction(text)
            case events.ApiError(text, status):
                recorder.api_error(text, status)
            case events.TurnEnd():
                recorder.turn_end()


def record_ending(recorder: Recorder, error: BaseException) -> None:
    if isinstance(error, Exception):
        recorder.api_error(f"{type(error).__name__}: {error}", getattr(error, "status_code", None))
    else:
        recorder.turn_end(interrupted=True)


def _line(record: dict[str, object]) -> str:
    return json.dumps(mask_fields(_redacted(record, _MAX_DEPTH))) + "\n"


def _redacted(value: object, depth: int) -> object:
    """As JSON can hold it, and of bounded size."""
    if isinstance(value, dict) and depth:
        return {str(name): _redacted(item, depth - 1) for name, item in list(value.items())[:_MAX_ITEMS]}
    if isinstance(value, list | tuple) and depth:
        return [_redacted(item, depth - 1) for item in value[:_MAX_ITEMS]]
    if value is None or isinstance(value, int | float):
        return value
    return ends(redact(ends(str(value), 2 * _END_CHARS)), _END_CHARS)
