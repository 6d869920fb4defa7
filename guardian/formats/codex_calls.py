"""Codex's tool calls. The model makes them directly, or in code mode from within one script."""

import re

from msgspec import Struct
from msgspec.structs import replace

from guardian import events
from guardian.formats.base import Events, Record
from guardian.formats.codex_scripts import ScriptCall, calls_in
from guardian.formats.fields import blocks_of, code_of, embedded, name_of, output_of, remember, shown_of, text_of
from guardian.model.advice import TAG
from guardian.text.recent import keep_last, put_last
from guardian.text.regexes import Regex
from guardian.text.words import checksum

ITEMS = ("CommandExecution", "FileChange", "McpToolCall")
_SCRIPT = "exec"
_SHELL, _POLL = "exec_command", "write_stdin"
_MAX_RUNNING = 20
_HEADER = Regex(r"(?>(?:Command: .*?\n)?(?:Chunk ID|Exit code|Wall time)).*?^Output:\n?", re.DOTALL | re.MULTILINE)
_EXIT = Regex(r"^(?:Process exited with code|Exit code:) (-?\d+)", re.MULTILINE)
_RUNNING = Regex(r'(?:^Process running with session ID |"session_id": ?)(\d+)', re.MULTILINE)
_REJECTED = Regex(r"(?:Script error:\n)?\w+ failed.{0,4000}?\bRejected\((?P<by_user>\W*rejected by user)?", re.DOTALL)
_REFUSED = Regex(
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
    untrusted: bool = False
    """The approval policy under which the user is asked about whatever does more than look."""
    direct: list[str] = []
    scripts: list[str] = []
    announced: list[Announced] = []
    script_has_items: bool = False
    running: dict[str, str] = {}
    """The direct calls that have outlasted their yield time, by the session id that Codex gave each."""
    polls: dict[str, str] = {}
    """The session id that each poll asks after."""
    awaited: list[Announced] = []
    """The commands that have outlasted their script. Each runs under its own id, until its item comes."""

    def on_call(self, item: Record) -> Events:
        call, name = name_of(item.get("call_id")), name_of(item.get("name"))
        if item["type"] == "custom_tool_call" and name == _SCRIPT:
            yield from self._script(call, text_of(item.get("input")))
            return
        remember(self.direct, call)
        if (space := name_of(item.get("namespace"))).startswith("mcp__"):
            name = f"{space.removesuffix('__')}__{name}"
        given = item.get("arguments", item.get("input", item.get("action")))
        yield self._made(call, name or "shell", embedded(given))

    def on_output(self, item: Record) -> Events:
        call, output = name_of(item.get("call_id")), item.get("output")
        if call in self.scripts:
            return self._script_ended(call, output)
        return [self._joined(_result(call, output_of(output)))]

    def on_item(self, item: Record) -> Events:
        """Only its item shows whether a script's call, or any call to an MCP server, has failed."""
        call, kind = name_of(item.get("id")), item["type"]
        code, status = code_of(item.get("exit_code")), item.get("status")
        failed = status == "failed" or bool((item.get("result") or {}).get("isError"))
        result = events.ToolResult(call, _output_of(item), failed, code, cancelled=status == "declined" or code == -1)
        if handle := next((handle for handle, started in self.running.items() if started == call), None):
            self.running[handle] = ""  # a poll may yet repeat its end
            yield replace(result, id="", ends=handle)
        elif call in self.direct:
            yield from [result] if kind == "McpToolCall" else []
        elif item.get("source") != "user_shell":
            self.itemised = self.itemised or kind == "CommandExecution"
            yield from self._scripted(_call_of(item), result)

    def _scripted(self, made: ScriptCall, result: events.ToolResult) -> Events:
        if late := _take(self.awaited, made):
            yield replace(result, id="", ends=late.id)
            return
        self.script_has_items = True
        if announced := _take(self.announced, made):
            yield replace(result, id=announced.id)
        else:
            yield self._made(result.id, *made)
            yield result

    def _made(self, call: str, tool: str, given: object) -> events.ToolCall:
        if tool == _POLL and isinstance(given, dict):
            put_last(self.polls, call, str(given.get("session_id"))[:20], _MAX_RUNNING)
        return events.ToolCall(call, tool, given, needs_leave=self.untrusted or _leaves_the_sandbox(given))

    def _joined(self, result: events.ToolResult) -> events.ToolResult:
        """A poll that sees a command end gives that command its result."""
        handle = self.polls.pop(result.id, None)
        if handle is None and result.running_as:
            put_last(self.running, result.running_as, result.id, _MAX_RUNNING)
        elif handle in self.running and result.exit_code is not None:
            return replace(result, ends=handle) if self.running.pop(handle) else events.ToolResult(result.id)
        return result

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
                yield self._made(f"{script}.{n}", *call)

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
                if heading.startswith("aborted"):
                    yield events.ToolResult(call.id, cancelled=True)
                elif not (self.itemised and call.key):
                    yield self._printed(call, share)
                elif (len(calls) == 1 and not self.script_has_items) or _RUNNING.search(share):
                    keep_last(self.awaited, call, _MAX_RUNNING)
                    yield events.ToolResult(call.id, _result(call.id, share).output, running_as=call.id)
                else:  # it may never have run. If it has, its item will tell of it as of a new call
                    yield events.ToolResult(call.id, cancelled=True)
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
                rejection = _rejection(call.id, error) if n == threw else None
                yield rejection or events.ToolResult(call.id, error, is_error=True, cancelled=n > threw)

    def _printed(self, call: Announced, text: str) -> events.ToolResult:
        result = _result(call.id, text)
        # A poll repeats the exit status of a command, whose own item has it too.
        return events.ToolResult(call.id, result.output) if self.itemised else self._joined(result)


def _leaves_the_sandbox(given: object) -> bool:
    match given:
        case {"sandbox_permissions": "require_escalated"} | {"with_escalated_permissions": True}:
            return True
    return False


def _take(calls: list[Announced], made: ScriptCall) -> Announced | None:
    if found := next((call for call in calls if call.key == _key(made)), None):
        calls.remove(found)
    return found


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
        handle = str(wrapped.get("session_id") or "")[:20] if code is None else ""
        return events.ToolResult(call, output_of(wrapped.get("output")), exit_code=code, running_as=handle)
    if header := _HEADER.match(output, 0, 20_000):
        status, running = _EXIT.search(header[0]), _RUNNING.search(header[0])
        code, handle = int(status[1]) if status else None, running[1] if running else ""
        return events.ToolResult(call, output[header.end() :], exit_code=code, running_as=handle)
    if rejection := _rejection(call, output):
        return rejection
    cancelled = "aborted by user" in output[:200] or "rejected by user" in output[:200]
    return events.ToolResult(call, output, bool(_REFUSED.match(output)), cancelled=cancelled)


def _rejection(call: str, output: str) -> events.ToolResult | None:
    """Of a command that the policy or the user did not let start."""
    if not (rejected := _REJECTED.match(output)):
        return None
    if rejected["by_user"]:
        return events.ToolResult(call, "exec command rejected by user", is_error=True, cancelled=True)
    return events.ToolResult(call, output, is_error=True, denied=True)
