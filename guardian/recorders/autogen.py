"""For AutoGen AgentChat: `async for item in recorded(agent.run_stream(task=...))`."""

from collections.abc import AsyncIterable, AsyncIterator
from typing import Any, TypeVar

from guardian.formats.autogen import AutoGen
from guardian.recorders import Recorder, harmless, record_ending, relay

T = TypeVar("T")


async def recorded(stream: AsyncIterable[T], recorder: Recorder | None = None) -> AsyncIterator[T]:
    """The same stream. Give several streams one `recorder` to make them one session."""
    recorder = recorder or Recorder("autogen")
    try:
        async for item in stream:
            message: Any = item
            if hasattr(message, "dump"):
                with harmless(recorder):
                    relay(recorder, AutoGen(), message.dump())
            yield item
    except BaseException as error:
        record_ending(recorder, error)
        raise
    recorder.turn_end()
