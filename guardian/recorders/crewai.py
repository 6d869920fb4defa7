"""For CrewAI: call `attach()` once, before the crew's kickoff."""

from pathlib import Path
from threading import Lock
from typing import Any

from crewai import events

from guardian.formats.crewai import CrewAi
from guardian.recorders import Recorder, harmless, relay

_HEARD = (
    events.TaskStartedEvent,
    events.TaskCompletedEvent,
    events.TaskFailedEvent,
    events.LLMCallCompletedEvent,
    events.ToolUsageStartedEvent,
    events.ToolUsageFinishedEvent,
    events.ToolUsageErrorEvent,
)


def attach(agent: str = "crewai", *, window: int | None = None, folder: str | Path | None = None) -> Recorder:
    """All the crews of this process are recorded as one session."""
    recorder, parser, lock = Recorder(agent, window=window, folder=folder), CrewAi(), Lock()

    def on_event(source: Any, event: Any) -> None:
        with harmless(recorder), lock:  # CrewAI calls its handlers on several threads
            relay(recorder, parser, event.to_json())

    for kind in _HEARD:
        events.crewai_event_bus.on(kind)(on_event)
    return recorder
