"""Guardian's own JSON Lines, which any agent can write."""

from guardian import events
from guardian.formats.base import Events, Format, Home, Parser, Record
from guardian.formats.fields import code_of, name_of, output_of, text_of, total
from guardian.text.times import parse_time

_OWN_TYPES = ("tool_call", "tool_result", "usage", "compaction", "skill", "memory_write", "api_error", "turn_end")


class Native(Parser):
    def read(self, record: Record) -> Events:
        self.at = parse_time(record.get("ts"))
        self.part = name_of(record.get("session"))[:200] or self.part
        text, model = text_of(record.get("text")), name_of(record.get("model"))
        match name_of(record.get("type")).lower():
            case "session":
                cwd, agent = name_of(record.get("cwd")), name_of(record.get("agent"))
                yield events.Details(cwd, agent, model, total(record, "window"), name_of(record.get("parent")))
            case "user":
                yield events.Prompt(text)
            case "assistant":
                yield events.Reply(text)
            case "system":
                yield events.Note(text)
            case "tool_call":
                yield events.ToolCall(name_of(record.get("id")), name_of(record.get("tool")), record.get("input"))
            case "tool_result":
                failed = str(record.get("is_error")).lower() in ("true", "1")
                output, code = output_of(record.get("output")), code_of(record.get("exit_code"))
                yield events.ToolResult(name_of(record.get("id")), output, failed, code)
            case "usage":
                yield events.Usage(total(record, "context_tokens"), model, total(record, "window"))
            case "compaction":
                yield events.Compaction(total(record, "context_tokens") or None)
                yield events.Summary(text_of(record.get("summary")))
            case "skill":
                yield events.SkillLoaded(name_of(record.get("name")), name_of(record.get("path")), text)
            case "memory_write":
                yield events.MemoryWrite()
            case "api_error":
                status = name_of(record.get("status"))
                yield events.ApiError(text, int(status) if status.isdecimal() else None)
            case "turn_end":
                yield events.TurnEnd(bool(record.get("interrupted")))
            case _:
                yield events.Unread()


def _recognises(record: Record) -> bool:
    kind = name_of(record.get("type")).lower()
    if kind in ("user", "assistant", "system"):
        return "text" in record
    return (kind == "session" and "id" not in record) or (kind in _OWN_TYPES and "parentId" not in record)


FORMAT = Format(
    "guardian",
    Native,
    _recognises,
    homes=(Home("~/.local/share", (("XDG_DATA_HOME", ""),), ("guardian/recordings/*.jsonl",)),),
)
