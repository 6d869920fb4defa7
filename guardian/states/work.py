"""The calls that a thread of an agent is in the middle of, and its waits for leave to make them."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from msgspec import Struct

from guardian.model.asks import Ask
from guardian.model.kinds import Kind
from guardian.text.words import checksum

ECHO_SECONDS = 2
"""How much later than a sign a transcript's line may be stamped, and still belong before it."""


class OpenCall(Struct, frozen=True):
    """A call without a result. One without an id stands for the calls that a running script has not named."""

    id: str
    at: float
    mark: int = 0
    """As the hook would make it."""
    is_script: bool = False
    seldom_asks: bool = False
    """It only looks, or starts a subagent."""
    ask: Ask | None = None


class Underway(Struct, frozen=True):
    calls: tuple[OpenCall, ...] = ()
    ended: dict[int, float] = {}
    """When the latest call with each mark had its result."""


class Wait(NamedTuple):
    kind: Kind
    since: float
    call: OpenCall | None
    """None if nothing shows which call it is."""
    shown_by: Literal["client", "hook", "transcript"]
    subagent: str = ""
    line: int = 0

    @property
    def ask(self) -> Ask | None:
        return self.call.ask if self.call else None

    @property
    def key(self) -> str:
        """Of its incident. The hook's prompts go by their times, since their calls may be guesses."""
        if self.shown_by == "hook":
            return f"{checksum(str(self.since)):x}"
        return f"{checksum(self.call.id):x}" if self.call and self.call.id else ""


def likeliest(calls: Iterable[OpenCall]) -> OpenCall | None:
    """The one that a prompt is for. Clients ask about a batch's calls in order."""
    return min((call for call in calls if call.id), key=lambda call: call.seldom_asks, default=None)
