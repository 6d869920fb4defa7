"""Whether the agent is at work, and which of its calls are under way."""

from msgspec import Struct

from guardian.meaning.calls import Call
from guardian.text.recent import put_last

_MAX_PENDING = 200
_MAX_BACKGROUND = 20


class Turn(Struct):
    """A turn runs from a request to the model's last answer."""

    open: bool = False
    changed_at: float = 0
    """When it last opened or closed."""
    interrupted_at: float = 0
    """When the user last cut a turn short; it may have been an earlier one."""
    exited_at: float = 0
    """When the client said that it was ending, unless it has worked since."""
    pending: dict[str, Call] = {}
    background: dict[str, Call] = {}
    """Calls that have returned while their process runs on, by the client's handle. They outlast the turn."""
    busy: bool = False
    """Tools run that the format has not named yet."""

    def begin(self, at: float) -> None:
        if not self.open:
            self.open, self.changed_at, self.exited_at = True, at, 0

    def end(self, at: float, interrupted: bool) -> None:
        self.open, self.busy, self.changed_at = False, False, at
        self.pending.clear()
        if interrupted:
            self.interrupted_at = at

    def exit(self, at: float) -> None:
        if self.open:
            self.end(at, interrupted=True)
        self.exited_at = at

    def expect(self, call: Call) -> None:
        put_last(self.pending, call.id, call, _MAX_PENDING)

    def detach(self, call: Call, handle: str) -> None:
        put_last(self.background, handle, call, _MAX_BACKGROUND)

    def awaits(self, batch: int) -> bool:
        return any(call.batch == batch for call in self.pending.values())

    def lose_record(self) -> None:
        """A damaged record may have been the awaited result, or else the last answer. Neither is a hang."""
        if not self.pending:
            self.open = False
        self.pending.clear()
