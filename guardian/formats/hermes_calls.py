"""Hermes's calls and their results, with those that go on in the background."""

import json
import re
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from guardian import events
from guardian.formats.base import Events, Record
from guardian.formats.fields import code_of, embedded, name_of, output_of
from guardian.text.recent import put_last
from guardian.text.regexes import Regex

_UNTRUSTED = Regex(r"<untrusted_tool_result\b.*?\n\n(.*)\n</untrusted_tool_result>", re.DOTALL)
_ENDED = Regex(r"\[(?:IMPORTANT: )?Background process (\w+) [^\n]{0,80}?exit code (-?\d{1,4})")
_BEFORE_OUTPUT = Regex(r"\A.*?[Oo]utput:\n", re.DOTALL)
_STARTED = "Background process started"
_MAX_POLLS = 20


class Calls(Struct):
    polls: dict[str, str] = {}
    """The process that each open call asks after, which not every result names."""

    def call(self, call: Record) -> events.ToolCall:
        tool, given = call["function"]["name"], embedded(call["function"].get("arguments"))
        if tool == "tool_call" and isinstance(given, dict):
            tool, given = given.get("name"), embedded(given.get("arguments"))
        if tool == "process" and isinstance(given, dict):
            put_last(self.polls, name_of(call.get("id")), name_of(given.get("session_id")), _MAX_POLLS)
        return events.ToolCall(name_of(call.get("id")), name_of(tool), given)

    def result(self, call: str, stored: str) -> Events:
        wrapped = _UNTRUSTED.match(stored)  # as are all results from the web, a browser or MCP
        text = wrapped[1] if wrapped else stored
        try:
            body: dict[str, Any] = json.JSONDecoder().raw_decode(text)[0] if text.startswith("{") else {}
        except ValueError:
            body = {}
        code = None if body.get("exit_code_meaning") else code_of(body.get("exit_code"))
        failed = bool(body.get("error")) or body.get("success") is False
        said = [output_of(body[key]) for key in ("output", "output_preview", "content", "error") if body.get(key)]
        output = "\n".join(said) if said or "output" in body else output_of(body or text)
        result = events.ToolResult(call, output, failed, code, denied=body.get("status") == "blocked")
        if process := self.polls.pop(call, ""):
            yield _of_process(result, process, body.get("status"))
        elif output.startswith(_STARTED) and body.get("session_id"):  # its exit code is only that of the start
            yield events.ToolResult(call, output, running_as=name_of(body["session_id"]))
        else:
            yield result
        if body.get("skill_dir") and body.get("name"):
            yield events.SkillLoaded(name_of(body["name"]), f"{body['skill_dir']}/SKILL.md")


def _of_process(result: events.ToolResult, process: str, status: object) -> events.ToolResult:
    if result.is_error:
        return result
    if status == "killed" or result.exit_code is not None:
        return replace(result, ends=process, cancelled=status == "killed")
    return replace(result, running_as=process, is_log=status == "exited")


def process_ends(notice: str) -> Events:
    if ended := _ENDED.match(notice):
        output = _BEFORE_OUTPUT.sub("", notice).removesuffix("]")
        was_killed = "terminated by" in ended[0]
        yield events.ToolResult("", output, exit_code=int(ended[2]), cancelled=was_killed, ends=ended[1])
