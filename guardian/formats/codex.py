"""Codex CLI: one rollout file for each thread."""

import re

from guardian import events
from guardian.formats.base import Events, Format, Home, Parser, Record
from guardian.formats.fields import (
    amount_of,
    blocks_of,
    code_of,
    count,
    embedded,
    name_of,
    output_of,
    remember,
    text_of,
    total,
)
from guardian.text.times import parse_time

_BOOKKEEPING = ("token_usage_record", "world_state", "retained_context", "inter_agent_communication_metadata")
_INSTRUCTIONS = re.compile(r"# AGENTS\.md instructions(?: for (.*))?\s*<INSTRUCTIONS>|<user_instructions>")
_FROM_THE_HARNESS = ("<hook_prompt", "<codex_internal_context", "<goal_context")
_HEADER = re.compile(r"(?>(?:Command: .*?\n)?(?:Chunk ID|Exit code|Wall time)).*?^Output:\n?", re.DOTALL | re.MULTILINE)
_EXIT = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d+)", re.MULTILINE)
_REFUSED = re.compile(
    r"\w+ (?:verification )?failed|failed to parse function|unsupported call|execution error"
    r"|(?:Command|Tool call) blocked by|(?:patch|exec command) rejected: |approval policy is|\[Guardian\]"
)
_SKILL = re.compile(r"<skill>\s*<name>([^<]*)</name>\s*<path>([^<]*)</path>")
_STATUS = re.compile(r"\b(?:status:? )([45]\d\d)\b")
_BY_THE_MODEL = ("reasoning", "function_call", "custom_tool_call", "local_shell_call")
_SCRIPT = "exec"


class Codex(Parser):
    introduced: bool = False
    subagent: bool = False
    first_ordinal: int = 0
    """A subagent's file opens with a copy of its parent's history."""
    direct_calls: list[str] = []
    scripts: list[str] = []
    script_has_items: bool = False
    turn_over: bool = False
    unasked: bool = False
    """A turn has started, and no prompt has been seen for it."""
    spent: tuple[int, int] = (0, 0)
    """The thread's and the reply's tokens at the last count. Counts are repeated."""
    plan: str = ""
    """The id of a proposed plan, which waits for the user once the turn is over."""

    def read(self, record: Record) -> Events:
        kind, payload = record.get("type"), record.get("payload")
        self.at = parse_time(record.get("timestamp"))
        if not isinstance(payload, dict):
            yield events.Unread()
        elif kind == "session_meta":
            yield from self._introduce(payload)
        elif total(record, "ordinal") < self.first_ordinal or kind in _BOOKKEEPING:
            return
        elif kind == "turn_context":
            yield events.Details(name_of(payload.get("cwd")), model=name_of(payload.get("model")))
        elif kind == "response_item":
            yield from self._response_item(payload)
        elif kind == "event_msg":
            yield from self._event(payload)
        elif kind == "compacted":
            history = (text_of(item.get("content")) for item in payload.get("replacement_history") or ())
            yield events.Compaction()
            yield events.Summary("\n".join([text_of(payload.get("message")), *history]))
        else:
            yield events.Unread()

    def _introduce(self, meta: Record) -> Events:
        if not self.introduced:
            parent = name_of(meta.get("parent_thread_id")) or _spawned_by(meta.get("source"))
            self.introduced, self.subagent = True, bool(parent)
            self.first_ordinal = total(meta, "subagent_history_start_ordinal")
            cwd, branch = name_of(meta.get("cwd")), name_of((meta.get("git") or {}).get("branch"))
            yield events.Details(cwd, parent=parent, session=name_of(meta.get("id")), branch=branch)

    def _event(self, payload: Record) -> Events:
        match payload.get("type"):
            case "token_count":
                yield from self._tokens(payload.get("info") or {})
                yield from _quota(payload.get("rate_limits") or {})
            case "thread_name_updated":
                yield events.Details(title=name_of(payload.get("thread_name")))
            case "task_started":
                self.turn_over, self.unasked = False, True
                if self.plan:
                    yield events.ToolResult(self.plan, cancelled=True)
                    yield events.TurnEnd()
                    self.plan = ""
            case "user_message":
                yield self._prompt(text_of(payload.get("message")))
            case "item_completed":
                yield from self._item(payload["item"])
            case "task_complete" if payload.get("error"):
                self.turn_over = True
                message = text_of(payload["error"].get("message"))
                status = _STATUS.search(message)
                yield events.ApiError(message, int(status[1]) if status else None)
            case "task_complete" | "turn_aborted":
                self.turn_over = True
                yield events.TurnEnd(interrupted=payload["type"] == "turn_aborted")
                if self.plan:
                    yield events.ToolCall(self.plan, "ExitPlanMode", {})

    def _tokens(self, info: Record) -> Events:
        if not (last := info.get("last_token_usage")):
            return
        tokens = count(last, "total_tokens")
        yield events.Usage(tokens, window=count(info, "model_context_window"))
        spent, prompt = (total(info.get("total_token_usage"), "total_tokens"), tokens), count(last, "input_tokens")
        if prompt and spent != self.spent:
            read, written = count(last, "cached_input_tokens"), count(last, "cache_write_input_tokens")
            yield events.Spent(max(0, prompt - read - written), count(last, "output_tokens"), read, written)
        self.spent = spent

    def _prompt(self, text: str, human: bool = True) -> events.Prompt:
        self.turn_over = self.unasked = False
        return events.Prompt(text, human and not self.subagent, agent=human and self.subagent)

    def _item(self, item: Record) -> Events:
        """In code mode the model calls one script, and only items tell what the script did."""
        kind, call = item.get("type"), name_of(item.get("id"))
        if kind == "UserMessage":
            yield self._prompt(text_of(item.get("content")))
        elif kind == "Plan":
            self.plan = call
        elif kind in ("CommandExecution", "FileChange") and call not in self.direct_calls:
            self.script_has_items = True
            if kind == "CommandExecution":
                yield events.ToolCall(call, "shell", {"command": item.get("command")})
            else:
                changes = item.get("changes") or {}
                patch = "".join(f"*** Update File: {path}\n{output_of(changes[path])}\n" for path in changes)
                yield events.ToolCall(call, "apply_patch", patch)
            code, status = code_of(item.get("exit_code")), item.get("status")
            output = text_of(item.get("aggregated_output") or item.get("stderr"))
            yield events.ToolResult(call, output, status == "failed", code, status == "declined" or code == -1)
            if self.turn_over:
                yield events.TurnEnd()

    def _response_item(self, item: Record) -> Events:
        call = name_of(item.get("call_id"))
        kind = item.get("type")
        if self.unasked and (item.get("role") == "assistant" or kind in _BY_THE_MODEL):
            yield self._prompt("", human=False)
        match kind:
            case "message" if item.get("role") == "assistant":
                yield events.Reply(text_of(item.get("content")), final=item.get("phase") != "commentary")
            case "message" if item.get("role") == "user":
                for block in blocks_of(item.get("content")):
                    yield from self._context(text_of(block))
            case "agent_message" if self.subagent:
                yield self._prompt(text_of(item.get("content")))
            case "reasoning":
                yield events.Note()
            case "custom_tool_call" if item.get("name") == _SCRIPT:
                remember(self.scripts, call, 20)
                self.script_has_items = False
                yield events.Busy()
            case "function_call" | "custom_tool_call" | "local_shell_call":
                remember(self.direct_calls, call)
                given = item.get("arguments", item.get("input", item.get("action")))
                yield events.ToolCall(call, name_of(item.get("name")) or "shell", embedded(given))
            case "function_call_output" | "custom_tool_call_output":
                yield from self._output(call, output_of(item.get("output")))

    def _context(self, text: str) -> Events:
        """What the model is told in the user's role. Whatever was typed comes once more, as an item."""
        if skill := _SKILL.match(text):
            yield events.SkillLoaded(skill[1], skill[2], text[skill.end() :])
        elif heading := _INSTRUCTIONS.match(text):
            body = text[heading.end() :].rstrip().removesuffix("</INSTRUCTIONS>").removesuffix("</user_instructions>")
            yield events.Instructions(body.strip(), f"{heading[1]}/AGENTS.md" if heading[1] else "AGENTS.md")
        elif text.startswith(_FROM_THE_HARNESS):
            yield self._prompt(text, human=False)

    def _output(self, call: str, output: str) -> Events:
        if call not in self.scripts:
            yield _result(call, output)
        elif output.startswith("Script failed") and not self.script_has_items:
            yield events.ToolCall(call, _SCRIPT)
            yield events.ToolResult(call, output.partition("Output:")[2] or output, is_error=True)
        else:
            yield events.Busy(False)


def _result(call: str, output: str) -> events.ToolResult:
    wrapped = embedded(output) if output.startswith('{"output"') else None
    if isinstance(wrapped, dict):
        code = code_of(wrapped.get("metadata", {}).get("exit_code"))
        return events.ToolResult(call, text_of(wrapped["output"]), exit_code=code)
    if header := _HEADER.match(output, 0, 20_000):
        status = _EXIT.search(header[0])
        return events.ToolResult(call, output[header.end() :], exit_code=int(status[1]) if status else None)
    cancelled = "aborted by user" in output[:200] or "rejected by user" in output[:200]
    return events.ToolResult(call, output, bool(_REFUSED.match(output)), cancelled=cancelled)


def _quota(limits: Record) -> Events:
    windows = (limits.get(name) or {} for name in ("primary", "secondary"))
    if used := [amount_of(window["used_percent"]) or 0 for window in windows if "used_percent" in window]:
        yield events.Quota(max(used))


def _spawned_by(source: object) -> str:
    match source:
        case {"subagent": {"thread_spawn": {"parent_thread_id": str(parent)}}}:
            return parent
    return ""


FORMAT = Format(
    "codex",
    Codex,
    lambda record: "payload" in record and record.get("type") in ("session_meta", "response_item", "event_msg"),
    homes=(Home("~/.codex", (("CODEX_HOME", ""),), ("sessions/**/rollout-*.jsonl",)),),
    compacts=True,
    memory_files=("{cwd}/AGENTS.md", "{folder}/../../../../AGENTS.md"),
    resume="codex resume {}",
)
