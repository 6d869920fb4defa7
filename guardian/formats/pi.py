"""pi: a JSON Lines file for each session. OpenClaw writes the same entries."""

from guardian import events
from guardian.formats.base import Events, Format, Home, Record
from guardian.formats.fields import amount_of, blocks_of, code_of, count, name_of, shown_of, text_of, total
from guardian.formats.history import Branching, inherited
from guardian.text.regexes import Regex
from guardian.text.times import parse_time

_BOOKKEEPING = ("thinking_level_change", "custom", "label", "usage", "context_edit")
_EXIT = Regex(r"Command exited with code (\d+)\)?\s*$")
_SIZES_KEPT = 200
_SKILL = Regex(r'<skill name="([^"]*)" (?:location|search_path)="([^"]*)">')


class Pi(Branching):
    unattended: bool = False
    """A subagent or a timed job, in which no prompt is a person's."""
    tokens: int = 0
    sizes: dict[str, int] = {}
    """The context before each recent entry, which tells how much a compaction that keeps it has freed."""
    forked_at: float = 0
    """A fork opens with copies of its parent's entries, which are older."""

    def read(self, record: Record) -> Events:
        self.at, entry = parse_time(record.get("timestamp")), name_of(record.get("id"))
        if entry and entry in self.sizes:
            return ()  # written twice
        self.sizes[entry] = self.tokens
        if len(self.sizes) > _SIZES_KEPT:
            del self.sizes[next(iter(self.sizes))]
        told = self._entry(record)
        return inherited(told) if self.at and self.at < self.forked_at else told

    def _entry(self, record: Record) -> Events:
        match record.get("type"):
            case "session":
                if record.get("parentSession") or record.get("branchedFrom"):
                    self.forked_at = self.at or 0
                yield events.Details(name_of(record.get("cwd")), session=name_of(record.get("id")))
            case "branch_summary":
                self.rewind(name_of(record.get("parentId")))
            case "session_info":
                yield events.Details(title=name_of(record.get("name")))
            case "custom_message":  # from an extension, which may start a turn with it
                yield events.Note(text_of(record.get("content")))
            case "model_change":
                yield events.Details(model=name_of(record.get("modelId")))
            case "message":
                if record["message"]["role"] == "user" and (parent := name_of(record.get("parentId"))):
                    self.rewind(parent)  # a second prompt after one entry replaces the first
                    self.mark_turn(parent)
                yield from self._message(record["message"])
            case "compaction":
                yield events.Compaction(total(record, "tokensAfter") or self._kept(record))
                yield events.Summary(text_of(record.get("summary")))
            case "reset":
                yield events.Compaction(0)
            case kind if kind not in _BOOKKEEPING:
                yield events.Unread()

    def _kept(self, compaction: Record) -> int | None:
        freed = self.sizes.get(name_of(compaction.get("firstKeptEntryId")))
        self.sizes, self.tokens = {}, 0
        return None if freed is None else max(0, total(compaction, "tokensBefore") - freed) or None

    def _message(self, message: Record) -> Events:
        match message["role"]:
            case "user":
                yield from self._user(message)
            case "assistant":
                usage = message.get("usage") or {}
                if tokens := _prompt_tokens(usage):
                    self.tokens = tokens
                    yield events.Usage(tokens, name_of(message.get("model")))
                    yield _spent(usage)
                yield from _assistant(message)
            case "toolResult":
                yield self._result(message)

    def _result(self, message: Record) -> events.ToolResult:
        output, details = shown_of(message.get("content")), message.get("details")
        details = details if isinstance(details, dict) else {}
        code, failed = code_of(details.get("exitCode")), bool(message.get("isError"))
        if (code or failed) and (stated := _EXIT.search(output, max(0, len(output) - 60))):
            code, output = int(stated[1]), output[: stated.start()].rstrip("(\n ")
        cancelled = details.get("status") == "skipped" or (failed and output.endswith("Command aborted"))
        return events.ToolResult(name_of(message.get("toolCallId")), output, failed, code, cancelled)

    def _user(self, message: Record) -> Events:
        text = text_of(message.get("content"))
        if skill := _SKILL.match(text):
            body, _, text = text[skill.end() :].partition("</skill>")
            yield events.SkillLoaded(skill[1], skill[2], body)
        yield events.Prompt(text, human=not self.unattended)


def _spent(usage: Record) -> events.Spent:
    fresh, output, read, written = (count(usage, kind) for kind in ("input", "output", "cacheRead", "cacheWrite"))
    # A model without a listed price costs 0, which is no price.
    return events.Spent(fresh, output, read, written, amount_of((usage.get("cost") or {}).get("total")) or None)


def _prompt_tokens(usage: Record) -> int:
    stated = usage.get("contextUsage")
    return total(stated, "promptTokens") if stated else total(usage, "input", "cacheRead", "cacheWrite")


def _assistant(message: Record) -> Events:
    stop = message.get("stopReason")
    blocks = blocks_of(message.get("content"))
    calls = [block for block in blocks if block.get("type") == "toolCall"]
    text, broke_off = text_of(blocks), stop in ("error", "aborted")
    if text or not (calls or broke_off):
        yield events.Reply(text, final=not (calls or broke_off), cut_off=stop == "length")
    for call in calls:
        tool, given = call.get("name"), call.get("arguments")
        if tool == "tool_call" and isinstance(given, dict):
            tool, given = given.get("id"), given.get("args")
        yield events.ToolCall(name_of(call.get("id")), name_of(tool), given)
    if stop == "error":
        yield events.ApiError(text_of(message.get("errorMessage")))
    elif stop == "aborted" or not calls:
        yield events.TurnEnd(interrupted=stop == "aborted")


def _recognises(record: Record) -> bool:
    if record.get("type") == "session":
        return "id" in record and "cwd" in record
    return record.get("type") == "message" and "parentId" in record


FORMAT = Format(
    "pi",
    Pi,
    _recognises,
    homes=(
        Home("~/.pi/agent", (("PI_CODING_AGENT_DIR", ""),), ("sessions/*/*.jsonl",)),
        Home("", (("PI_CODING_AGENT_SESSION_DIR", ""),), ("*.jsonl", "*/*.jsonl")),
    ),
    compacts=True,
    memory_files=("{cwd}/AGENTS.md",),
    resume="cd {cwd} && pi --session {}",
)
