"""The fields of Claude Code's records that are decoded. Most of a transcript's bytes are in the others."""

from typing import Any, TypedDict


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
    cache_creation: Any
    cache_read_input_tokens: Any
    output_tokens: Any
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
    isMeta: Any
    files: Any
    content: Any


class Line(TypedDict, total=False):
    type: Any
    subtype: Any
    timestamp: Any
    uuid: Any
    parentUuid: Any
    sessionId: Any
    agentId: Any
    entrypoint: Any
    cwd: Any
    relocatedCwd: Any
    gitBranch: Any
    isSidechain: Any
    isMeta: Any
    isCompactSummary: Any
    isApiErrorMessage: Any
    apiErrorStatus: Any
    error: Any
    origin: Any
    toolDenialKind: Any
    permissionDecision: Any
    requestedModel: Any
    quotaLimits: Any
    totalCostUSD: Any
    aiTitle: Any
    customTitle: Any
    operation: Any
    content: Any
    forkedFrom: Any
    compactMetadata: Any
    message: _Message | str | None
    attachment: _Attachment | None
