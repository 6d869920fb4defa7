"""Codex's tool calls. The model makes them directly, or in code mode from within one script."""

import re

from msgspec import Struct

from guardian import events
from guardian.formats.base import Events, Record
from guardian.formats.codex_scripts import ScriptCall, calls_in
from guardian.formats.fields import blocks_of, code_of, embedded, name_of, output_of, remember, shown_of, text_of
from guardian.model.advice import TAG
from guardian.text.words import checksum

ITEMS = ("CommandExecution", "FileChange", "McpToolCall")
_SCRIPT = "exec"
_SHELL = "exec_command"
_HEADER = re.compile(r"(?>(?:Command: .*?\n)?(?:Chunk ID|Exit code|Wall time)).*?^Output:\n?", re.DOTALL | re.MULTILINE)
_EXIT = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d+)", re.MULTILINE)
_REFUSED = re.compile(
    r"\w+ (?:verification )?failed|failed to parse function|unsupported call|execution error"
    rf"|(?:Command|Tool call) blocked by|(?:patch|exec command) rejected: |approval policy is|{re.escape(TAG)}"
)


class Announced(Struct, frozen=True):
    """A call that a script's text shows, and that has had no result yet."""

    id: str
    script: str
    key: int
    """What its item will be known by; 0 for a tool that leaves none."""


class Calls(Struct):
    itemised: bool = False
    """Each command leaves an item when it ends. Older clients record only the script and what it printed."""
    direct: list[str] = []
    scripts: list[str] = []
    announced: list[Announced] = []
    script_has_items: bool = False

    def on_call(self, item: Record) -> Events:
        call, name = name_of(item.get("call_id")), name_of(item.get("name"))
        if item["type"] == "custom_tool_call" and name == _SCRIPT:
            yield from self._script(call, text_of(item.get("input")))
            return
        remember(self.direct, call)
        if (space := name_of(item.get("namespace"))).startswith("mcp__"):
            name = f"{space.removesuffix('__')}__{name}"
        given = item.get("arguments", item.get("input", item.get("action")))
        yield events.ToolCall(call, name or "shell", embedded(given))

    def on_output(self, item: Record) -> Events:
        call, output = name_of(item.get("call_id")), item.get("output")
        return self._script_ended(call, output) if call in self.scripts else [_result(call, output_of(output))]

    def on_item(self, item: Record) -> Events:
        """Only its item shows whether a script's call, or any call to an MCP server, has failed."""
        call, kind = name_of(item.get("id")), item["type"]
        if item.get("source") == "user_shell" or (call in self.direct and kind != "McpToolCall"):
            return
        if call not in self.direct:
            self.script_has_items = True
            if kind == "CommandExecution":
                self.itemised = True
            made = _call_of(item)
            if announced := next((one for one in self.announced if one.key == _key(made)), None):
                self.announced.remove(announced)
                call = announced.id
            else:
                yield events.ToolCall(call, *made)
        code, status = code_of(item.get("exit_code")), item.get("status")
        failed = status == "failed" or bool((item.get("result") or {}).get("isError"))
        yield events.ToolResult(call, _output_of(item), failed, code, cancelled=status == "declined" or code == -1)

    def _script(self, script: str, text: str) -> Events:
        remember(self.scripts, script, 20)
        self.script_has_items = False
        self.announced = [one for one in self.announced if one.script in self.scripts]
        calls = calls_in(text)
        if not self.itemised and any(call.input is None for call in calls):
            calls = [ScriptCall(_SCRIPT, text)]
        yield events.Busy()
        for n, call in enumerate(calls):
            if call.input is not None:
                self.announced.append(Announced(f"{script}.{n}", script, _key(call)))
                yield events.ToolCall(f"{script}.{n}", *call)

    def _script_ended(self, script: str, output: object) -> Events:
        calls = [one for one in self.announced if one.script == script]
        self.announced = [one for one in self.announced if one.script != script]
        first, *more = [shown_of([block]) for block in blocks_of(output)] or [""]
        heading, _, opening = first.partition("Output:\n")
        printed = [opening, *more] if opening or not more else more
        if heading.startswith("Script failed"):
            yield from self._script_failed(script, calls, printed)
        else:
            shares = printed if len(printed) == len(calls) else ["\n".join(printed)] * len(calls)
            for call, share in zip(calls, shares, strict=True):
                # Without its item, it never ran or is running still. In that case the item will tell of it.
                unfinished = heading.startswith("aborted") or (self.itemised and bool(call.key))
                yield events.ToolResult(call.id, cancelled=True) if unfinished else self._printed(call, share)
        yield events.Busy(False)

    def _script_failed(self, script: str, calls: list[Announced], printed: list[str]) -> Events:
        """The last thing printed is the error, and the calls after the one that threw never ran."""
        *before, error = printed
        if not (calls or self.script_has_items):
            yield events.ToolCall(script, _SCRIPT)
            yield events.ToolResult(script, error, is_error=True)
        threw = 0 if self.itemised else min(len(before), len(calls) - 1)
        for n, call in enumerate(calls):
            if n < threw:
                yield self._printed(call, before[n])
            else:
                yield events.ToolResult(call.id, error, is_error=True, cancelled=n > threw)

    def _printed(self, call: Announced, text: str) -> events.ToolResult:
        result = _result(call.id, text)
        # A poll repeats the exit status of a command, whose own item has it too.
        return events.ToolResult(call.id, result.output) if self.itemised else result


def _key(call: ScriptCall) -> int:
    if call.tool in (_SHELL, "shell_command") and isinstance(call.input, dict):
        return checksum(str(call.input.get("cmd") or call.input.get("command")))
    leaves_an_item = call.tool == "apply_patch" or call.tool.startswith("mcp__")
    return checksum(call.tool.replace("-", "_")) if leaves_an_item else 0


def _call_of(item: Record) -> ScriptCall:
    if item["type"] == "McpToolCall":
        return ScriptCall(f"mcp__{name_of(item.get('server'))}__{name_of(item.get('tool'))}", item.get("arguments"))
    if item["type"] == "FileChange":
        changes = item.get("changes") or {}
        patch = "".join(f"*** Update File: {path}\n{output_of(changes[path])}\n" for path in changes)
        return ScriptCall("apply_patch", patch)
    match item.get("command"):
        case [_, *_, "-c" | "-lc" | "-Command", str(script)]:
            return ScriptCall(_SHELL, {"cmd": script})
        case command:
            return ScriptCall(_SHELL, {"cmd": command})


def _output_of(item: Record) -> str:
    if item["type"] != "McpToolCall":
        return text_of(item.get("aggregated_output") or item.get("stderr"))
    result, error = item.get("result") or {}, item.get("error") or {}
    return text_of(error.get("message")) or output_of(result.get("content") or result.get("structuredContent"))


def _result(call: str, output: str) -> events.ToolResult:
    wrapped = embedded(output) if output.startswith(('{"output"', '{"chunk_id"', '{"exit_code"')) else None
    if isinstance(wrapped, dict):
        code = code_of((wrapped.get("metadata") or wrapped).get("exit_code"))
        return events.ToolResult(call, output_of(wrapped.get("output")), exit_code=code)
    if header := _HEADER.match(output, 0, 20_000):
        status = _EXIT.search(header[0])
        return events.ToolResult(call, output[header.end() :], exit_code=int(status[1]) if status else None)
    cancelled = "aborted by user" in output[:200] or "rejected by user" in output[:200]
    return events.ToolResult(call, output, bool(_REFUSED.match(output)), cancelled=cancelled)
