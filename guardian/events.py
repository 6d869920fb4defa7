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
    branch: str | None = None
    title: str | None = None
    """The client's own name for the work."""
    main_of: str | None = None
    """Where one gateway runs several agents: the one whose main session this is."""
    headless: bool = False
    """The client exits when the turn ends, and its background work with it."""


class Prompt(Struct, frozen=True):
    """A request that opens a turn, as it is stored. `human` is false where the format knows that no person typed it.

    Envelopes, attachments and the wording of known harnesses are recognised later, for all formats alike.
    """

    text: str
    human: bool = True
    agent: bool = False
    """Another agent wrote it: a parent, a teammate or a delegating thread."""
    inherited: bool = False
    """It was made in the session that this one was forked from, so it opens no turn."""


class Note(Struct, frozen=True):
    """Text that is nobody's answer and no person's request, such as a system prompt.

    One that the model answers, or that is worded like a harness's prompt, counts as such a prompt.
    """

    text: str = ""


class Reply(Struct, frozen=True):
    """The model's words. A final reply ends the turn, unless a call follows after all."""

    text: str
    final: bool = True
    cut_off: bool = False
    """The model reached its output limit."""


class ToolCall(Struct, frozen=True):
    """`input` is None where the format does not show it."""

    id: str
    tool: str
    input: object = None
    needs_leave: bool = False
    """The client lets it run only if it is allowed, and records neither that nor by whom."""


class ToolResult(Struct, frozen=True):
    """`cancelled` marks a call that the user or the client stopped, which is no failure."""

    id: str
    output: str = ""
    is_error: bool = False
    exit_code: int | None = None
    cancelled: bool = False
    denied: bool = False
    """The client's permissions or a hook refused the call, so it never ran."""
    running_as: str = ""
    """The call has returned, but its process runs on under this handle."""
    is_log: bool = False
    """With `running_as`: this is all that the process has printed, and it may have ended."""
    ends: str = ""
    """The handle of the process whose end this is. A notice of that, which answers no call, has no `id`."""


class Busy(Struct, frozen=True):
    """Tools are running, or no longer are, but the format will name them only once they end."""

    running: bool = True


class Usage(Struct, frozen=True):
    """The size of the latest prompt, cache included. Zero means unknown."""

    tokens: int
    model: str | None = None
    window: int | None = None


class Spent(Struct, frozen=True):
    """The tokens of one reply, each kind apart and counted once. `dollars` only where the agent records them.

    Where a reply's output count grows from record to record, the growth follows with no input.
    """

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    dollars: float | None = None
    cache_write_1h: int = 0
    """The part of `cache_write` that is kept for an hour, which costs more."""

    @property
    def tokens(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write


class Bill(Struct, frozen=True):
    """What the client says that the session has cost so far."""

    dollars: float


class Quota(Struct, frozen=True):
    """How much is used of the fullest of the plan's limits."""

    percent: float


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


class Resumption(Struct, frozen=True):
    """After a refusal, the client will try again by itself at that time. At 0, it no longer will."""

    at: float


class TurnEnd(Struct, frozen=True):
    interrupted: bool = False


class Approval(Struct, frozen=True):
    """The client asks the user to allow a call, or has had the answer."""

    waiting: bool = True
    text: str = ""
    call: str = ""
    """Its id, if the format says."""


class Plan(Struct, frozen=True):
    """The text of a plan, where the call that later puts it to the user does not hold it."""

    call: str
    text: str


class Wakeup(Struct, frozen=True):
    """A notice from background work waits for the model, or has been taken up."""

    waiting: bool = True


class LoopNotice(Struct, frozen=True):
    """The client itself says that the model is looping."""


class Instructions(Struct, frozen=True):
    """The text of instruction files such as AGENTS.md, where the client records what it loaded."""

    text: str
    path: str = ""
    nested: bool = False
    """It was loaded later, on top of the first ones, so it is no list of them all."""


class Exit(Struct, frozen=True):
    """The client ended in good order."""


class SelfReport(Struct, frozen=True):
    """An agent's own account of one of its states."""

    state: State
    severity: Severity
    text: str = ""


class Bygone(Struct, frozen=True):
    """From a branch that was rewound, or a parent's history. It shows in the session's counts, and in no verdict."""

    event: Prompt | ToolCall | Compaction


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
    | Spent
    | Bill
    | Quota
    | Compaction
    | Summary
    | SkillLoaded
    | MemoryWrite
    | ApiError
    | Resumption
    | TurnEnd
    | Approval
    | Plan
    | Wakeup
    | LoopNotice
    | Instructions
    | Exit
    | SelfReport
    | Bygone
    | Unread
)
