"""Message logs of the OpenAI chat, OpenAI Responses and Anthropic APIs, with or without usage.

One parser reads all three: their shapes do not collide, and a log's first lines look the same in each.
"""

import re
from typing import Any

from guardian import events
from guardian.formats.base import Events, Format, Parser, Record
from guardian.formats.fields import blocks_of, code_of, embedded, name_of, opening_exit_code, output_of, text_of, total
from guardian.formats.usage import CUT_OFF, reply_tokens
from guardian.text.regexes import Regex
from guardian.text.times import parse_time

_FAILURE = Regex(
    r"\s*(?:\w{0,40}(?:error|exception)\b ?[:(]|traceback \(most recent|failed\b|\{\s*.error.: ?[\"{])", re.I
)
_CALLS = ("function_call", "custom_tool_call", "shell_call", "local_shell_call", "apply_patch_call", "computer_call")
_OUTPUTS = tuple(f"{call}_output" for call in _CALLS)
_ITEMS = (*_CALLS, *_OUTPUTS, "mcp_call", "reasoning")
_TIME_KEYS = ("timestamp", "ts", "created_at", "created")


class Messages(Parser):
    def read(self, record: Record) -> Events:
        self.at = next(filter(None, (parse_time(record.get(key)) for key in _TIME_KEYS)), None)
        if usage := record.get("usage"):
            yield from _tokens(usage, name_of(record.get("model")))
        if "choices" in record:
            choice = record["choices"][0]
            yield from _item({**choice["message"], "stop_reason": choice.get("finish_reason")})
        elif record.get("object") == "response":
            for item in record["output"]:
                yield from _item(item)
            if (record.get("incomplete_details") or {}).get("reason") in CUT_OFF:
                yield events.Reply("", cut_off=True)
        elif _recognises(record):
            yield from _item(record)
        elif "model" in record or "system" in record:  # the request around a list of messages
            yield events.Details(model=name_of(record.get("model")))
        else:
            yield events.Unread()


def _tokens(usage: Record, model: str) -> Events:
    """OpenAI counts the cache as part of the prompt, and Anthropic beside it."""
    read, written = total(usage, "cache_read_input_tokens"), total(usage, "cache_creation_input_tokens")
    details = usage.get("prompt_tokens_details") or usage.get("input_tokens_details")
    return reply_tokens(
        total(usage, "prompt_tokens") or total(usage, "input_tokens") + read + written,
        total(usage, "completion_tokens") or total(usage, "output_tokens"),
        model=model,
        cache_read=read or total(details, "cached_tokens"),
        cache_write=written,
        cache_write_1h=total(usage.get("cache_creation"), "ephemeral_1h_input_tokens"),
    )


def _item(item: Record) -> Events:
    call, content = name_of(item.get("call_id") or item.get("tool_call_id") or item.get("id")), item.get("content")
    match name_of(item.get("role") or item.get("type")).lower():
        case "system" | "developer":
            yield events.Note(text_of(content))
        case "user":
            yield from _user(content)
        case "assistant":
            yield from _assistant(item)
        case "tool":
            yield _unflagged_result(call, output_of(content))
        case "mcp_call":  # the provider ran it, so one item holds both call and result
            yield _call(call, item)
            yield events.ToolResult(call, output_of(item.get("error") or item.get("output")), bool(item.get("error")))
        case "shell_call_output":
            yield _shell_result(call, blocks_of(item["output"]))
        case kind if kind in _CALLS:
            yield _call(call, item)
        case kind if kind in _OUTPUTS and item.get("status") == "failed":
            yield events.ToolResult(call, output_of(item.get("output")), is_error=True)
        case kind if kind in _OUTPUTS:
            yield _unflagged_result(call, output_of(item.get("output")))
        case kind if kind not in _ITEMS:
            yield events.Unread()


def _call(call: str, item: Record) -> events.ToolCall:
    """The Responses API names its built-in tools only by the item's type."""
    given = next((item[key] for key in ("arguments", "input", "action", "operation") if key in item), None)
    if item["type"] == "shell_call":
        given = {"command": "\n".join(item["action"]["commands"])}
    return events.ToolCall(call, name_of(item.get("name") or item["type"].removesuffix("_call")), embedded(given))


def _shell_result(call: str, runs: list[dict[str, Any]]) -> events.ToolResult:
    output = "\n".join(filter(None, (text_of(run.get(stream)) for run in runs for stream in ("stdout", "stderr"))))
    outcomes = [run.get("outcome") or {} for run in runs]
    timed_out = any(outcome.get("type") == "timeout" for outcome in outcomes)
    return events.ToolResult(call, output, timed_out, code_of(outcomes[-1].get("exit_code")) if outcomes else None)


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
        yield events.Reply(text, final=not calls, cut_off=message.get("stop_reason") in CUT_OFF)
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
