"""The token counts of a reply, for formats whose figure for the prompt includes the cache."""

from guardian import events
from guardian.formats.base import Events

CUT_OFF = ("length", "max_tokens", "max_output_tokens", "MAX_TOKENS")
"""What the providers call it when a reply reaches its output limit."""


def reply_tokens(
    prompt: int,
    output: int,
    *,
    model: str | None = None,
    window: int | None = None,
    cache_read: int = 0,
    cache_write: int = 0,
    cache_write_1h: int = 0,
    dollars: float | None = None,
) -> Events:
    yield events.Usage(prompt, model, window)
    if prompt > 0 or output > 0:
        fresh = max(0, prompt - cache_read - cache_write)
        yield events.Spent(fresh, max(0, output), cache_read, cache_write, dollars, cache_write_1h)
