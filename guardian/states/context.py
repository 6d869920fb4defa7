"""All that bears on a session but is not in its transcript."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from msgspec import Struct

from guardian.model.reports import Alert
from guardian.model.restraint import Restraint
from guardian.model.settings import Settings
from guardian.states.relatives import Relatives

Status = Literal["busy", "idle", "approval", "question", "died", "closed"]


class AgentTerminal(Struct, frozen=True):
    name: str
    """Such as `main:2.0 %7` or `pts/3`."""
    pane: str | None = None
    socket: str | None = None
    """The tmux server that has the pane."""
    tty: str = ""


class HeardDialog(Struct, frozen=True):
    """A prompt for approval that the hook has heard of. It hears of no answer, but only of the call's end."""

    thread: str
    """The subagent that asks. Empty for the session itself."""
    mark: int
    at: float
    hook: int = 0
    """The pid of the hook that heard of it."""
    ended_at: float = 0
    held: bool = False
    """That hook still waits for an answer, and meanwhile the client may show nothing."""


class RunningCommand(Struct, frozen=True):
    """A command that an agent's process runs."""

    at: float
    thread: str | None
    """As in a dialog, if it shows which it runs for."""
    marks: frozenset[int]
    """Of the texts that it may have been started with."""
    seen_at: float


class Presence(Struct, frozen=True):
    """What a session's client and its process show. None always means that it is not known."""

    status: Status | None = None
    since: float = 0
    terminal: AgentTerminal | None = None
    runs_command: bool | None = None
    """Whether a command that was started for the pending calls is running."""
    alive: bool | None = None
    dialogs: tuple[HeardDialog, ...] = ()
    """Empty unless one of them may be open."""
    commands: tuple[RunningCommand, ...] = ()
    """Those that may answer a dialog."""
    out_of_sight: bool = False
    """Its hook runs where Guardian can see no process, as in a container."""

    @property
    def waits(self) -> bool:
        return self.status in ("approval", "question")


UNKNOWN = Presence()


class Agents:
    """No agent's process is known, as for a replay of the past."""

    def presence(self, session: str) -> Presence:
        return UNKNOWN

    def keyed_at(self, terminal: AgentTerminal) -> float:
        """When somebody last pressed a key there, or 0."""
        return 0


class Disk:
    """A disk that holds nothing, as for a replay of the past. Answers are never stored, since files come back."""

    def find(self, pattern: str) -> list[str]:
        return []

    def modified(self, path: str) -> float | None:
        """None if nothing is there."""
        return None

    def text(self, path: str) -> str:
        return ""

    def fault(self, path: str) -> str:
        """Why `text` gives less than the file holds, if it does."""
        return ""


@dataclass(frozen=True)
class Context:
    settings: Settings
    relatives: Relatives
    disk: Disk = field(default_factory=Disk)
    awake_at: float = 0
    """When the machine last woke from sleep."""
    restraint: Callable[[str], Restraint | None] = lambda session: None
    """What the brake remembers of a session."""
    agents: Agents = field(default_factory=Agents)
    finished_since: float = 0
    """When word of finished turns was asked for. None is given of earlier ones."""
    is_muted: Callable[[Alert], bool] = lambda alert: False
