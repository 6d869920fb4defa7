"""All that bears on a session but is not in its transcript."""

from collections.abc import Callable
from dataclasses import dataclass, field

from guardian.model.restraint import Restraint
from guardian.model.settings import Settings
from guardian.states.relatives import Relatives


class Disk:
    """A disk that holds nothing, as for a replay of the past. Answers are never stored, since files come back."""

    def find(self, pattern: str) -> list[str]:
        return []

    def modified(self, path: str) -> float | None:
        """None if nothing is there."""
        return None

    def text(self, path: str) -> str:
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
