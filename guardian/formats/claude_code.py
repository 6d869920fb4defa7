"""Claude Code: one JSON Lines file for each session, and one for each subagent."""

import re
from typing import Any, ClassVar, TypedDict

from guardian import events
from guardian.formats.base import Events, Format, Home, Parser, Place, Record
from guardian.formats.fields import blocks_of, code_of, name_of, opening_exit_code, text_of, total
from guardian.text.times import parse_time

_BOOKKEEPING = frozenset(
    "progress file-history-snapshot queue-operation last-prompt summary mode permission-mode ai-title"
    " custom-title agent-name pr-link bridge-session api-request api-request-route api-request-shape"
    " api-request-blob call-started tools-used cost-state atis-latch tag".split()
)
_LOCAL = ("<local-command-", "<command-name>", "<bash-input>", "<bash-stdout>", "<bash-stderr>")
_SKILL = "Base directory for this skill: "
_TAG = re.compile(r"</?command-(?:name|args)>|<command-message>[^<]*</command-message>")
_CONTEXT = ("<system-reminder>", "<ide_", "<system_instruction>")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_STATUS_OF = {"rate_limit": 429, "authentication_failed": 401, "billing_error": 402}


class _Block(TypedDict, total=False):
    type: Any
    text: Any
    id: Any
    name: Any
    input: Any
    tool_use_id: Any
    content: Any
    is_error: Any


class _Usage(TypedDict, total=False):
    input_tokens: Any
    cache_creation_input_tokens: Any
    cache_read_input_tokens: Any
    iterations: Any


class _Message(TypedDict, total=False):
    id: Any
    model: Any
    stop_reason: Any
    usage: _Usage | None
    content: str | list[_Block] | None


class _Attachment(TypedDict, total=False):
    type: Any
    prompt: Any
    origin: Any
    commandMode: Any


class _Line(TypedDict, total=False):
    """Most of a transcript's bytes are in fields that are left out here."""

    type: Any
    subtype: Any
    timestamp: Any
    sessionId: Any
    agentId: Any
    cwd: Any
    isSidechain: Any
    isMeta: Any
    isCompactSummary: Any
    isApiErrorMessage: Any
    apiErrorStatus: Any
    error: Any
    origin: Any
    toolDenialKind: Any
    requestedModel: Any
    compactMetadata: Any
    message: _Message | str | None
    attachment: _Attachment | None


class ClaudeCode(Parser):
    shape: ClassVar[Any] = _Line
    noise: ClassVar[bytes] = b',"type":"progress","data":'  # a third of all lines

    named_by_file: bool = False
    introduced: bool = False
    subagent: bool = False
    warmup: bool = False
    measured: str = ""

    def begin(self, place: Place) -> Events:
        # A resumed session may open with lines that bear the id of the one it continues.
        self.named_by_file = bool(_UUID.fullmatch(place.path.stem))
        return ()

    def read(self, record: Record) -> Events:
        kind = record.get("type")
        if kind not in ("assistant", "user", "system", "attachment"):
            return () if kind in _BOOKKEEPING else [events.Unread()]
        if not self.introduced and kind != "attachment":
            return [self._introduce(record), *self.read(record)]
        if self.warmup or (record.get("isSidechain") and not self.subagent):
            return ()
        self.at = parse_time(record.get("timestamp"))
        match kind, record.get("subtype"):
            case "assistant", _:
                return self._assistant(record)
            case "user", _:
                return self._user(record)
            case "attachment", _:
                return self._attachment(record["attachment"])
            case _, "compact_boundary":
                return [events.Compaction(total(record.get("compactMetadata"), "postTokens") or None)]
            case _, "turn_duration":
                return [events.TurnEnd()]
        return ()

    def _introduce(self, record: Record) -> events.Details:
        self.introduced, self.subagent = True, bool(record.get("isSidechain"))
        cwd, session = name_of(record.get("cwd")), name_of(record.get("sessionId"))
        if self.subagent:
            self.warmup = text_of(record.get("message", {}).get("content")) == "Warmup"
            return events.Details(cwd, parent=session, session=name_of(record.get("agentId")))
        return events.Details(cwd, session=None if self.named_by_file else session)

    def _assistant(self, record: Record) -> Events:
        message = record["message"]
        if record.get("isApiErrorMessage"):
            status = code_of(record.get("apiErrorStatus")) or _STATUS_OF.get(name_of(record.get("error")))
            yield events.ApiError(text_of(message.get("content")), status)
            return
        if message.get("model") == "<synthetic>":
            yield events.TurnEnd()
            return
        # Each block of an answer is a record of its own, and repeats the usage.
        if (answer := name_of(message.get("id"))) != self.measured or not answer:
            if tokens := _prompt_tokens(message.get("usage") or {}):
                self.measured, suffix = answer, "[1m]" * ("[1m]" in name_of(record.get("requestedModel")))
                yield events.Usage(tokens, name_of(message.get("model")) + suffix)
        for block in blocks_of(message["content"]):
            if block.get("type") == "tool_use":
                yield events.ToolCall(name_of(block["id"]), name_of(block["name"]), block.get("input"))
            elif block.get("type") == "text":
                yield events.Reply(text_of(block), final=message.get("stop_reason") != "tool_use")

    def _user(self, record: Record) -> Events:
        blocks = blocks_of(record["message"]["content"])
        results = [block for block in blocks if block.get("type") == "tool_result"]
        for block in results:
            output, failed = text_of(block.get("content")), bool(block.get("is_error"))
            rejected = record.get("toolDenialKind") == "user-rejected"
            code = opening_exit_code(output) if failed else None
            said = output.partition("\n")[2] if code and output.startswith("Exit code") else output
            yield events.ToolResult(name_of(block["tool_use_id"]), said, failed, code, rejected)
            if failed and output.startswith("The user doesn't want to") and "the user said" not in output:
                yield events.TurnEnd(interrupted=True)
        if not results:
            typed = [block for block in blocks if not text_of(block).startswith(_CONTEXT)]
            yield from self._words(text_of(typed or blocks).lstrip(), record)

    def _words(self, text: str, record: Record) -> Events:
        if record.get("isCompactSummary"):
            yield events.Summary(text)
        elif text.startswith("[Request interrupted by user"):
            yield events.TurnEnd(interrupted=True)
        elif text.startswith(_SKILL):
            folder, _, body = text.removeprefix(_SKILL).partition("\n")
            yield events.SkillLoaded(folder.rpartition("/")[2], f"{folder}/SKILL.md", body)
        elif text.startswith("<local-command-stdout>"):  # such as /compact, which asks the model nothing
            yield events.TurnEnd()
        elif record.get("isMeta") or text.startswith((*_LOCAL, "<task-notification>")) or _is_machine(record):
            yield events.Note(text)
        else:
            yield events.Prompt(_TAG.sub("", text) if text.startswith("<command-") else text, not self.subagent)

    def _attachment(self, attachment: Record) -> Events:
        if attachment.get("type") == "queued_command" and not _is_machine(attachment):
            text = text_of(attachment.get("prompt"))
            if attachment.get("commandMode", "prompt") == "prompt" and not text.startswith("<task-notification>"):
                yield events.Prompt(text, not self.subagent)


def _prompt_tokens(usage: Record) -> int:
    if len(calls := usage.get("iterations") or ()) > 1:  # the outer figures are then a sum
        usage = next((call for call in reversed(calls) if call.get("type") == "message"), usage)
    return total(usage, "input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def _is_machine(record: Record) -> bool:
    return bool(record.get("origin")) and record["origin"].get("kind") != "human"


FORMAT = Format(
    "claude-code",
    ClaudeCode,
    lambda record: "sessionId" in record and ("uuid" in record or name_of(record.get("type")) in _BOOKKEEPING),
    homes=(
        Home(
            "~/.claude", (("CLAUDE_CONFIG_DIR", ""),), ("projects/*/*.jsonl", "projects/*/*/subagents/**/agent-*.jsonl")
        ),
    ),
    subagents="subagents/**/agent-*.jsonl",
    compacts=True,
    memory_files=("{cwd}/CLAUDE.md", "{cwd}/CLAUDE.local.md", "{folder}/memory/*.md", "{folder}/../../CLAUDE.md"),
    resume="claude --resume {}",
)
