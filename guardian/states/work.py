"""What one thread of an agent is in the middle of, as far as it bears on a prompt for approval."""

from msgspec import Struct

from guardian.model.asks import Ask


class OpenCall(Struct, frozen=True):
    """A call without a result. One without an id stands for the calls that a running script has not named."""

    id: str
    at: float
    mark: int = 0
    """As the hook would make it."""
    seldom_asks: bool = False
    """It only looks, or starts a subagent."""
    ask: Ask | None = None


class Work(Struct, frozen=True):
    calls: tuple[OpenCall, ...] = ()
    ended: dict[int, float] = {}
    """When the latest call with each mark had its result."""
