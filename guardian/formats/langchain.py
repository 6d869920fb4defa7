"""LangChain and LangGraph messages, in any of the three shapes in which they are dumped."""

from guardian import events
from guardian.formats.base import Events, Format, Parser, Record
from guardian.formats.fields import name_of, output_of, text_of, total
from guardian.formats.usage import CUT_OFF, reply_tokens


class LangChain(Parser):
    def read(self, record: Record) -> Events:
        message = _unwrapped(record)
        text = text_of(message.get("content"))
        match message.get("type"):
            case "human" if message.get("additional_kwargs", {}).get("lc_source") == "summarization":
                yield events.Compaction()
                yield events.Summary(text)
            case "human":
                yield events.Prompt(text)
            case "system":
                yield events.Note(text)
            case "ai":
                yield from _answer(message, text)
            case "tool":
                failed = message.get("status") == "error"
                yield events.ToolResult(name_of(message["tool_call_id"]), output_of(message["content"]), failed)
            case _:
                yield events.Unread()


def _answer(message: Record, text: str) -> Events:
    about, usage = message.get("response_metadata") or {}, message.get("usage_metadata") or {}
    yield from reply_tokens(
        total(usage, "input_tokens"),
        total(usage, "output_tokens"),
        model=name_of(about.get("model_name")),
        cache_read=total(usage.get("input_token_details"), "cache_read"),
        cache_write=total(usage.get("input_token_details"), "cache_creation"),
    )
    calls, stop = message.get("tool_calls") or (), about.get("finish_reason") or about.get("stop_reason")
    if text or not calls:
        yield events.Reply(text, final=not calls, cut_off=stop in CUT_OFF)
    for call in calls:
        yield events.ToolCall(name_of(call.get("id")), name_of(call["name"]), call.get("args"))


def _unwrapped(record: Record) -> Record:
    inner = record.get("kwargs") or record.get("data")
    return {"type": record.get("type"), **inner} if isinstance(inner, dict) else record


def _recognises(record: Record) -> bool:
    message = _unwrapped(record)
    return "content" in message and (message.get("type") in ("human", "ai") or "additional_kwargs" in message)


FORMAT = Format("langchain", LangChain, _recognises, hides=("staleness",))
