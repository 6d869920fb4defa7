"""For LangChain and LangGraph: `agent.invoke(..., config={"callbacks": [GuardianCallback()]})`."""

from itertools import takewhile
from pathlib import Path
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler

from guardian.formats.langchain import LangChain
from guardian.recorders import Recorder, harmless, record_ending, relay

_MAX_THREADS = 1000


class GuardianCallback(BaseCallbackHandler):  # type: ignore[misc]
    """Each `thread_id` is a session. LangChain logs an error in a callback, and goes on."""

    def __init__(
        self, agent: str = "langchain", *, window: int | None = None, folder: str | Path | None = None
    ) -> None:
        self._agent, self._window, self._folder = agent, window, folder
        self._threads: dict[object, Recorder] = {}
        self._runs: dict[UUID, Recorder] = {}
        self._last_heard: dict[object, object] = {}

    def on_chain_start(self, serialized: Any, inputs: Any, *, run_id: UUID, **kwargs: Any) -> None:
        if kwargs.get("parent_run_id") is None:
            self._runs[run_id] = self._recorder(kwargs)

    def on_chain_end(self, outputs: Any, *, run_id: UUID, **kwargs: Any) -> None:
        if recorder := self._runs.pop(run_id, None):
            recorder.turn_end()

    def on_chain_error(self, error: BaseException, *, run_id: UUID, **kwargs: Any) -> None:
        if recorder := self._runs.pop(run_id, None):
            record_ending(recorder, error)

    def on_chat_model_start(self, serialized: Any, messages: Any, *, run_id: UUID, **kwargs: Any) -> None:
        """It is given the whole history, in which only what follows the model's last answer is new."""
        recorder = self._runs[run_id] = self._recorder(kwargs)
        with harmless(recorder):
            history = messages[0]
            heard = len(history), history[-1].id or id(history[-1])
            if self._last_heard.get(recorder.session) != heard:  # the same again is a retry
                self._last_heard[recorder.session] = heard
                for message in reversed(list(takewhile(lambda message: message.type != "ai", reversed(history)))):
                    relay(recorder, LangChain(), message.model_dump())

    def on_llm_end(self, response: Any, *, run_id: UUID, **kwargs: Any) -> None:
        if recorder := self._runs.pop(run_id, None):
            with harmless(recorder):
                relay(recorder, LangChain(), {**response.generations[0][0].message.model_dump(), "type": "ai"})

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **kwargs: Any) -> None:
        self.on_chain_error(error, run_id=run_id)

    def _recorder(self, context: dict[str, Any]) -> Recorder:
        thread = (context.get("metadata") or {}).get("thread_id")
        if thread not in self._threads:
            self._threads[thread] = Recorder(self._agent, window=self._window, folder=self._folder)
            if len(self._threads) > _MAX_THREADS:
                self._last_heard.pop(self._threads.pop(next(iter(self._threads))).session, None)
        return self._threads[thread]
