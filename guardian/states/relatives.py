"""What one session may know of the others."""

from typing import Protocol

from msgspec import Struct, field

from guardian.meaning.steps import Gain
from guardian.states.proof.remarks import Share
from guardian.states.work import Underway

_MAX_FAMILY = 2000


class Profile(Struct, frozen=True, gc=False):
    """A session as its relatives see it, at its last event."""

    id: str
    parent: str | None = None
    errand: int = 0
    first_at: float = 0
    last_at: float = 0
    working: bool = False
    interrupted_at: float = 0
    tokens_used: int = 0
    spawned: int = 0
    """The subagents that it has started."""
    outcomes: dict[int, Gain] | None = None
    """All that it gained, if it could be a mere rerun of another session on its errand."""
    work: Underway = field(default_factory=Underway)
    """What a subagent is in the middle of, since its parent tells of its waits."""
    proof: Share | None = None
    """A subagent's changes, checks and remarks."""


class Relatives(Protocol):
    """Each answer is as things stood at `now`. Ask only when it matters: a command then has to wait for all files."""

    def interrupted_at(self, session: str, now: float) -> float:
        """When the user last cut one of its turns short, or 0."""

    def children(self, session: str, now: float) -> list[Profile]: ...

    def on_errand(self, errand: int, now: float) -> list[Profile]:
        """The sessions that began with one prompt in one folder."""

    def any_on_errand(self, errand: int, since: float, until: float) -> bool:
        """Whether one of those ended in this time, which is three minutes at most."""

    def before_on_errand(self, errand: int, at: float, limit: int) -> list[Profile]:
        """The last few of those that had ended by then, oldest first. A scheduled job has thousands."""


def descendants(relatives: Relatives, session: str, now: float) -> list[Profile]:
    """Parents come before their children."""
    found: dict[str, Profile] = {}
    parents = [session]
    while parents and len(found) < _MAX_FAMILY:
        for child in relatives.children(parents.pop(), now):
            if child.id != session and child.id not in found:
                found[child.id] = child
                parents.append(child.id)
    return list(found.values())
