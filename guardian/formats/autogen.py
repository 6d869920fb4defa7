"""AutoGen AgentChat's message stream, each message as `dump()` gives it."""

from guardian import events
from guardian.formats.base import Events, Format, Parser, Record
from guardian.formats.fields import embedded, name_of, output_of, text_of, total
from guardian.formats.usage import reply_tokens
from guardian.text.times import parse_time


class AutoGen(Parser):
    def read(self, record: Record) -> Events:
        if not _recognises(record):
            yield events.Unread()
            return
        self.at, content = parse_time(record.get("created_at")), record.get("content")
        usage = record["models_usage"]
        yield from reply_tokens(total(usage, "prompt_tokens"), total(usage, "completion_tokens"))
        match record["type"]:
            case "ToolCallRequestEvent":
                for call in record["content"]:
                    yield events.ToolCall(name_of(call["id"]), name_of(call["name"]), embedded(call["arguments"]))
            case "ToolCallExecutionEvent":
                for result in record["content"]:
                    output, failed = output_of(result["content"]), bool(result.get("is_error"))
                    yield events.ToolResult(name_of(result["call_id"]), output, failed)
            case kind if kind.endswith("Message"):
                yield events.Prompt(text_of(content)) if record["source"] == "user" else events.Reply(text_of(content))


def _recognises(record: Record) -> bool:
    return "models_usage" in record and "source" in record


FORMAT = Format("autogen", AutoGen, _recognises, hides=("staleness",))
