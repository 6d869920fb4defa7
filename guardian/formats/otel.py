"""OpenTelemetry GenAI spans in OTLP JSON. A span is written when it ends, so a hung call shows late."""

from typing import Any

from guardian import events
from guardian.formats.base import Events, Format, Parser, Record
from guardian.formats.fields import blocks_of, embedded, name_of, output_of, remember, text_of, total
from guardian.formats.usage import CUT_OFF, reply_tokens
from guardian.model.scores import STATES
from guardian.text.times import parse_time
from guardian.text.words import checksum

_MODEL_CALLS = ("chat", "generate_content", "text_completion")
_ERROR = (2, "STATUS_CODE_ERROR")


class Otel(Parser):
    announced: list[str] = []
    """Calls whose arguments a model's answer has shown."""
    prompts: list[int] = []
    conversations: dict[str, str] = {}
    """By trace, since only some spans of a trace name their conversation."""

    def split(self, record: Record) -> list[Record]:
        if "resourceSpans" not in record:
            return [record]
        spans: list[Record] = [
            {**span, "resource": _attributes(group.get("resource", {})), "attributes": _attributes(span)}
            for group in record["resourceSpans"]
            for scope in group.get("scopeSpans", ())
            for span in scope.get("spans", ())
        ]
        return sorted(spans, key=lambda span: int(span["endTimeUnixNano"]))

    def read(self, record: Record) -> Events:
        if "spanId" not in record:
            yield events.Unread()
            return
        values, resource = record["attributes"], record["resource"]
        self.at, trace = parse_time(int(record["endTimeUnixNano"])), name_of(record.get("traceId"))
        if conversation := name_of(values.get("gen_ai.conversation.id")):
            self.conversations = {**dict(list(self.conversations.items())[-50:]), trace: conversation}
        service = name_of(resource.get("service.instance.id") or resource.get("service.name"))
        self.part = self.conversations.get(trace, service)[:200]
        status = record.get("status") or {}
        failure = (text_of(status.get("message")) or "error") if status.get("code") in _ERROR else ""
        operation = values.get("gen_ai.operation.name")
        if operation in _MODEL_CALLS:
            yield events.Details(agent=name_of(resource.get("service.name")))
            yield from (events.ApiError(failure),) if failure else self._model_call(values)
        elif operation == "execute_tool":
            call = name_of(values.get("gen_ai.tool.call.id") or record["spanId"])
            if call not in self.announced:
                given = embedded(values.get("gen_ai.tool.call.arguments"))
                yield events.ToolCall(call, name_of(values.get("gen_ai.tool.name")), given)
            # Without its output a success must not pass for the same result as the last one.
            output = failure or output_of(values.get("gen_ai.tool.call.result")) or _unique(record)
            yield events.ToolResult(call, output, bool(failure))
        elif operation == "invoke_agent" and not failure:
            yield events.TurnEnd()

    def _model_call(self, values: Record) -> Events:
        history = blocks_of(embedded(values.get("gen_ai.input.messages")))
        if history and history[-1].get("role") == "user" and (text := _words(history[-1])):
            if remember(self.prompts, checksum(f"{self.part} {len(history)} {text}")):
                yield events.Prompt(text)
        yield from reply_tokens(
            total(values, "gen_ai.usage.input_tokens") or total(values, "gen_ai.usage.prompt_tokens"),
            total(values, "gen_ai.usage.output_tokens") or total(values, "gen_ai.usage.completion_tokens"),
            model=name_of(values.get("gen_ai.response.model") or values.get("gen_ai.request.model")),
            cache_read=total(values, "gen_ai.usage.cache_read.input_tokens"),
            cache_write=total(values, "gen_ai.usage.cache_creation.input_tokens"),
        )
        answer = next(iter(blocks_of(embedded(values.get("gen_ai.output.messages")))), {})
        calls = [part for part in blocks_of(answer.get("parts")) if part.get("type") == "tool_call"]
        reasons = values.get("gen_ai.response.finish_reasons") or ()
        final = not (calls or any("tool" in reason for reason in reasons))
        cut_off = any(reason in CUT_OFF for reason in reasons)
        # An answer whose words were not recorded is not an empty one.
        yield events.Reply(_words(answer), final and bool(answer or cut_off), cut_off)
        if final:
            yield events.TurnEnd()
        for call in calls:
            remember(self.announced, name_of(call.get("id")))
            yield events.ToolCall(name_of(call.get("id")), name_of(call.get("name")), embedded(call.get("arguments")))


def _attributes(holder: Record, key: str = "attributes") -> dict[str, Any]:
    return {item["key"]: _value(item.get("value", {})) for item in holder.get(key, ())}


def _value(tagged: Record) -> object:
    if "kvlistValue" in tagged:
        return _attributes(tagged["kvlistValue"], "values")
    if "arrayValue" in tagged:
        return [_value(item) for item in tagged["arrayValue"].get("values", ())]
    return int(tagged["intValue"]) if "intValue" in tagged else next(iter(tagged.values()), None)


def _words(message: Record) -> str:
    return text_of([part.get("content") for part in blocks_of(message.get("parts")) if part.get("type") == "text"])


def _unique(span: Record) -> str:
    """Letters only, since ids and numbers in an output are not taken for news."""
    return name_of(span["spanId"]).translate(str.maketrans("0123456789", "ghijklmnop"))


FORMAT = Format("otel", Otel, lambda record: "resourceSpans" in record, hides=STATES)
