"""Message logs of the OpenAI chat, OpenAI Responses and Anthropic APIs, with or without usage.

One parser reads all three: their shapes do not collide, and a log's first lines look the same in each.
"""

import re

from guardian import events
from guardian.formats.base import Events, Format, Parser, Record
from guardian.formats.fields import blocks_of, embedded, name_of, opening_exit_code, output_of, text_of, total
from guardian.text.times import parse_time

_FAILURE = re.compile(
    r"\s*(?:\w{0,40}(?:error|exception)\b ?[:(]|traceback \(most recent|failed\b|\{\s*.error.: ?[\"{])", re.I
)
_ITEMS = ("function_call", "custom_tool_call", "function_call_output", "custom_tool_call_output", "reasoning")
_TIME_KEYS = ("timestamp", "ts", "created_at", "created")


class Messages(Parser):
    def read(self, record: Record) -> Events:
        self.at = next(filter(None, (parse_time(record.get(key)) for key in _TIME_KEYS)), None)
        if usage := record.get("usage"):
            cached = total(usage, "cache_read_input_tokens", "cache_creation_input_tokens")  # Anthropic's are extra
            tokens = total(usage, "prompt_tokens") or total(usage, "input_tokens") + cached
            yield events.Usage(tokens, name_of(record.get("model")))
        if "choices" in record:
            yield from _item(record["choices"][0]["message"])
        elif record.get("object") == "response":
            for item in record["output"]:
                yield from _item(item)
        elif _recognises(record):
            yield from _item(record)
        elif "model" in record or "system" in record:  # the request around a list of messages
            yield events.Details(model=name_of(record.get("model")))
        else:
            yield events.Unread()


def _item(item: Record) -> Events:
    call, content = name_of(item.get("call_id") or item.get("tool_call_id")), item.get("content")
    match name_of(item.get("role") or item.get("type")).lower():
        case "system" | "developer":
            yield events.Note(text_of(content))
        case "user":
            yield from _user(content)
        case "assistant":
            yield from _assistant(item)
        case "tool":
            yield _unflagged_result(call, output_of(content))
        case "function_call" | "custom_tool_call":
            yield events.ToolCall(call, name_of(item["name"]), embedded(item.get("arguments", item.get("input"))))
        case "function_call_output" | "custom_tool_call_output":
            yield _unflagged_result(call, output_of(item.get("output")))


def _user(content: object) -> Events:
    results = [block for block in blocks_of(content) if block.get("type") == "tool_result"]
    for block in results:
        output, failed = output_of(block.get("content")), bool(block.get("is_error"))
        yield events.ToolResult(name_of(block["tool_use_id"]), output, failed, opening_exit_code(output))
    if not results:
        yield events.Prompt(text_of(content))


def _assistant(message: Record) -> Events:
    blocks = blocks_of(message.get("content"))
    calls = [
        events.ToolCall(name_of(block["id"]), name_of(block["name"]), block.get("input"))
        for block in blocks
        if block.get("type") == "tool_use"
    ] + [
        events.ToolCall(name_of(call["id"]), name_of(call["function"]["name"]), embedded(call["function"]["arguments"]))
        for call in message.get("tool_calls") or ()
    ]
    if (text := text_of(blocks)) or not calls:
        yield events.Reply(text, final=not calls)
    yield from calls


def _unflagged_result(call: str, output: str) -> events.ToolResult:
    """OpenAI's APIs have no flag for failure, so the opening words must tell."""
    return events.ToolResult(call, output, bool(_FAILURE.match(output)), opening_exit_code(output))


def _recognises(record: Record) -> bool:
    return (
        ("role" in record and ("content" in record or "tool_calls" in record))
        or record.get("type") in _ITEMS
        or record.get("object") in ("chat.completion", "response")
    )


FORMAT = Format("messages", Messages, _recognises, hides=("drift", "debt", "erosion", "fragmentation", "staleness"))
