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
        """The client adds to some inputs before its hook sees them, so the tool's name may have to do."""
        uses = [block for record in transcripts.latest(self._transcript, '"tool_use"') for block in _blocks(record)]
        named = [use for use in uses if use.get("name") == self._tool]
        same = [use for use in named if use.get("input") == self._given]
        self.id = next((str(use.get("id")) for use in same or named), "")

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
