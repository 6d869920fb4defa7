"""What can happen in a session, whichever agent wrote it down. Formats yield these."""

from msgspec import Struct

from guardian.model.scores import Severity, State


class Details(Struct, frozen=True):
    """Facts about the session itself. Not a sign of activity."""

    cwd: str | None = None
    agent: str | None = None
    model: str | None = None
    window: int | None = None
    parent: str | None = None
    session: str | None = None


class Prompt(Struct, frozen=True):
    """A request that opens a turn: typed by a person, or a brief from a parent agent or a timer."""

    text: str
    human: bool = True


class Note(Struct, frozen=True):
    """Text that is nobody's request and nobody's answer, such as a system prompt."""

    text: str = ""


class Reply(Struct, frozen=True):
    """The model's words. A final reply ends the turn, unless a call follows after all."""

    text: str
    final: bool = True


class ToolCall(Struct, frozen=True):
    """`input` is None where the format does not show it."""

    id: str
    tool: str
    input: object = None


class ToolResult(Struct, frozen=True):
    """`cancelled` marks a call that the user or the client stopped, which is no failure."""

    id: str
    output: str = ""
    is_error: bool = False
    exit_code: int | None = None
    cancelled: bool = False


class Busy(Struct, frozen=True):
    """Tools are running, or no longer are, but the format will name them only once they end."""

    running: bool = True


class Usage(Struct, frozen=True):
    """The size of the latest prompt, cache included. Zero means unknown."""

    tokens: int
    model: str | None = None
    window: int | None = None


class Compaction(Struct, frozen=True):
    """The history was replaced by a summary, leaving `tokens` if the format says."""

    tokens: int | None = None


class Summary(Struct, frozen=True):
    """All that the model still knows after a compaction."""

    text: str


class SkillLoaded(Struct, frozen=True):
    name: str
    path: str | None = None
    text: str = ""


class MemoryWrite(Struct, frozen=True):
    pass


class ApiError(Struct, frozen=True):
    """The model's provider refused, and the client gave up on the turn."""

    text: str
    status: int | None = None


class TurnEnd(Struct, frozen=True):
    interrupted: bool = False


class SelfReport(Struct, frozen=True):
    """An agent's own account of one of its states."""

    state: State
    severity: Severity
    text: str = ""


class Unread(Struct, frozen=True):
    """A record that meant nothing to its format: of an unknown type, or `damaged`."""

    damaged: bool = False


Event = (
    Details
    | Prompt
    | Note
    | Reply
    | ToolCall
    | ToolResult
    | Busy
    | Usage
    | Compaction
    | Summary
    | SkillLoaded
    | MemoryWrite
    | ApiError
    | TurnEnd
    | SelfReport
    | Unread
)
