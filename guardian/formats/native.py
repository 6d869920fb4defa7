"""Guardian's own JSON Lines, which any agent can write."""

from guardian import events
from guardian.formats.base import Events, Format, Home, Parser, Record
from guardian.formats.fields import amount_of, code_of, count, name_of, output_of, text_of, total
from guardian.formats.usage import reply_tokens
from guardian.text.times import parse_time

_OWN_TYPES = ("tool_call", "tool_result", "usage", "compaction", "skill", "memory_write", "api_error", "turn_end")


class Native(Parser):
    def read(self, record: Record) -> Events:
        self.at = parse_time(record.get("ts"))
        self.part = name_of(record.get("session"))[:200] or self.part
        text = text_of(record.get("text"))
        match name_of(record.get("type")).lower():
            case "session":
                yield _details(record)
            case "user":
                speaker = name_of(record.get("speaker")).strip().lower() or "person"
                yield events.Prompt(text, human=speaker == "person", agent=speaker == "agent")
            case "assistant":
                yield events.Reply(text, cut_off=_is_set(record, "cut_off"))
            case "system":
                yield events.Note(text)
            case "tool_call":
                yield events.ToolCall(name_of(record.get("id")), name_of(record.get("tool")), record.get("input"))
            case "tool_result":
                yield _result(record)
            case "usage":
                yield from _usage(record)
            case "compaction":
                yield events.Compaction(total(record, "context_tokens") or None)
                yield events.Summary(text_of(record.get("summary")))
            case "skill":
                yield events.SkillLoaded(name_of(record.get("name")), name_of(record.get("path")), text)
            case "instructions":
                yield events.Instructions(text, name_of(record.get("path")))
            case "memory_write":
                yield events.MemoryWrite()
            case "approval":
                yield events.Approval(waiting=not _is_set(record, "answered"), text=text)
            case "api_error":
                status = name_of(record.get("status"))
                yield events.ApiError(text, int(status) if status.isdecimal() else None)
            case "turn_end":
                yield events.TurnEnd(_is_set(record, "interrupted"))
            case "exit":
                yield events.Exit()
            case _:
                yield events.Unread()


def _is_set(record: Record, flag: str) -> bool:
    return flag in record and str(record[flag]).lower() in ("true", "1")


def _details(record: Record) -> events.Details:
    names = {key: name_of(record.get(key)) for key in ("cwd", "agent", "model", "parent", "branch", "title")}
    return events.Details(window=total(record, "window"), headless=False, **names)


def _result(record: Record) -> events.ToolResult:
    return events.ToolResult(
        name_of(record.get("id")),
        output_of(record.get("output")),
        is_error=_is_set(record, "is_error"),
        exit_code=code_of(record.get("exit_code")),
        cancelled=_is_set(record, "cancelled"),
        denied=_is_set(record, "denied"),
    )


def _usage(record: Record) -> Events:
    yield from reply_tokens(
        count(record, "context_tokens"),
        count(record, "output_tokens"),
        model=name_of(record.get("model")),
        window=count(record, "window"),
        cache_read=count(record, "cache_read_tokens"),
        cache_write=count(record, "cache_write_tokens"),
        dollars=amount_of(record.get("dollars")),
    )
    if (percent := amount_of(record.get("quota_percent"))) is not None:
        yield events.Quota(percent)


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
