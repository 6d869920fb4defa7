"""CrewAI's event stream, each event as `to_json()` gives it."""

from guardian import events
from guardian.formats.base import Events, Format, Parser, Record
from guardian.formats.fields import embedded, name_of, output_of, remember, text_of, total
from guardian.formats.usage import reply_tokens
from guardian.text.times import parse_time


class CrewAi(Parser):
    calls: list[str] = []
    ended_at: int = 0
    """The emission number of the last task's end. Handlers run on threads, so events may be written out of order."""

    def read(self, record: Record) -> Events:
        if not _recognises(record):
            yield events.Unread()
            return
        self.at, order = parse_time(record.get("timestamp")), total(record, "emission_sequence")
        match record["type"]:
            case "task_started":
                self.ended_at = 0
                yield events.Prompt(text_of(record.get("task_name")))
            case "llm_call_completed":
                usage = record.get("usage")
                yield from reply_tokens(
                    total(usage, "prompt_tokens"),
                    total(usage, "completion_tokens"),
                    model=name_of(record.get("model")),
                    cache_read=total(usage, "cached_prompt_tokens"),
                )
            case "tool_usage_started":
                yield from self._call(name_of(record["event_id"]), record)
            case "tool_usage_finished" | "tool_usage_error":
                call = name_of(record.get("started_event_id") or record["event_id"])
                failure = record.get("error") or record.get("failure")
                yield from self._call(call, record)
                yield events.ToolResult(call, output_of(failure or record.get("output")), bool(failure))
            case "context_window_summarization_completed":
                yield events.Compaction()
            case "task_completed":
                self.ended_at = order
                yield events.TurnEnd()
            case "task_failed":
                self.ended_at = order
                yield events.ApiError(output_of(record.get("error")))
        if 0 < order < self.ended_at and record["type"].startswith("tool_usage"):
            yield events.TurnEnd()

    def _call(self, call: str, record: Record) -> Events:
        if remember(self.calls, call):
            yield events.ToolCall(call, name_of(record.get("tool_name")), embedded(record.get("tool_args")))


def _recognises(record: Record) -> bool:
    return isinstance(record.get("type"), str) and "source_fingerprint" in record


FORMAT = Format("crewai", CrewAi, _recognises, compacts=True, hides=("staleness",))
