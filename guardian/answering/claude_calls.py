"""The call that Claude Code's hook asks about, as its transcript has it."""

from typing import Any, NamedTuple

from guardian.answering import transcripts


class CallResult(NamedTuple):
    was_refused: bool
    answers: tuple[str, ...]


class LoggedCall:
    def __init__(self, transcript: str, tool: str, given: object) -> None:
        self._transcript, self._tool, self._given = transcript, tool, given
        self.id = ""

    def find(self) -> None:
        """Among those without a result. The client adds to some inputs, so the tool's name may have to do."""
        if self.id:
            return
        blocks = [block for record in transcripts.latest(self._transcript, '"tool_use') for block in _blocks(record)]
        ended = {block.get("tool_use_id") for block in blocks}
        named = [block for block in blocks if block.get("name") == self._tool]
        same = [use for use in named if use.get("input") == self._given]
        self.id = next((str(use.get("id")) for use in same or named if use.get("id") not in ended), "")

    def result(self) -> CallResult | None:
        for record in transcripts.latest(self._transcript, self.id) if self.id else ():
            for block in _blocks(record):
                if block.get("tool_use_id") == self.id:
                    was_refused = bool(block.get("is_error")) and str(block.get("content")).startswith("The user ")
                    return CallResult(was_refused, _answers_in(record))
        return None


def _answers_in(record: dict[str, Any]) -> tuple[str, ...]:
    match record:
        case {"toolUseResult": {"answers": dict(answers)}}:
            return tuple(answers.values())
    return ()


def _blocks(record: dict[str, Any]) -> list[dict[str, Any]]:
    match record:
        case {"type": "user" | "assistant", "message": {"content": [*blocks]}}:
            return [block for block in blocks if isinstance(block, dict)]
    return []
