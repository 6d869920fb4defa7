"""Records that are in a transcript and yet not its session's story: rewound, or copied from a parent."""

from msgspec.structs import replace

from guardian import events
from guardian.formats.base import Events, Parser

_TURNS_KEPT = 100
_MAX_REWINDS = 200
_COUNTED = (events.Prompt, events.ToolCall, events.Compaction)
_BEYOND_RECALL = (events.Details, events.Spent, events.Bill, events.Quota, events.Instructions)


class Branching(Parser):
    """For a client that goes back to an earlier prompt and leaves what followed it in the file.

    The parser only says so. The reader then starts again, and passes over those lines.
    """

    turns: dict[str, int] = {}
    """The lines of the latest prompts, by the name that a rewind would use."""
    undone: list[tuple[int, int]] = []
    """The first and last line of each branch that was left."""

    def mark_turn(self, name: str) -> None:
        self.turns[name] = self.line
        if len(self.turns) > _TURNS_KEPT:
            del self.turns[next(iter(self.turns))]

    def rewind(self, name: str) -> None:
        """Does nothing unless a turn was marked with this name."""
        if (first := self.turns.get(name)) and len(self.undone) < _MAX_REWINDS:
            self.undone.append((first, self.line - 1))
            self.turns = {name: line for name, line in self.turns.items() if line < first}


def rewound(told: Events) -> Events:
    """What remains of a branch that was left: what it cost, and the counts."""
    for event in told:
        if isinstance(event, _BEYOND_RECALL):
            yield event
        elif isinstance(event, _COUNTED):
            yield events.Bygone(event)


def inherited(told: Events) -> Events:
    """What a fork keeps of its parent's events: the requests and instructions, and none of the trouble."""
    for event in told:
        if isinstance(event, events.Prompt):
            yield replace(event, inherited=True)
        elif isinstance(event, events.Instructions):
            yield event
        if isinstance(event, _COUNTED):
            yield events.Bygone(event)
