"""What trackers hear: events that need no interpreting, and what the others turned out to mean."""

from msgspec import Struct

from guardian.events import Event
from guardian.meaning.actions import Action
from guardian.meaning.calls import Call
from guardian.meaning.prompts import Request
from guardian.meaning.steps import Step


class CallMade(Struct, frozen=True):
    """`call` may be kept. `action` holds raw text, so it may not."""

    call: Call
    action: Action
    needs_leave: bool


class Detached(Struct, frozen=True):
    """A call has returned, but its process runs on. It is told again with each poll, and its step comes at the end."""

    call: Call
    output: str


class Compacted(Struct, frozen=True):
    """The tokens in the context before, and after if the format says."""

    before: int
    after: int | None


class TurnClosed(Struct, frozen=True):
    """Some formats cannot tell an answer from a remark, so a call may open the turn again."""

    interrupted: bool = False


Happening = Event | Request | CallMade | Detached | Step | Compacted | TurnClosed
