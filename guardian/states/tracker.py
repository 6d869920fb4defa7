"""What every tracker is, and what it is shown."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, TypeVar

from msgspec import Struct

from guardian.formats import FORMATS
from guardian.formats.base import Format
from guardian.meaning.conversation import Conversation
from guardian.model.findings import Finding
from guardian.model.settings import Settings, Source
from guardian.states.context import Context

T = TypeVar("T", bound="Tracker")
H = TypeVar("H")
Listener = Callable[[Any, "View"], None]


class View(Struct):
    """A session and its context at one moment. While a tracker listens, `now` and `line` are those of the event."""

    session: Conversation
    source: Source
    context: Context
    now: float
    line: int = 0

    @property
    def settings(self) -> Settings:
        settings = self.context.settings
        return settings.for_project(self.session.cwd) if settings.projects else settings

    @property
    def format(self) -> Format:
        return FORMATS[self.session.format]


class Tracker(Struct):
    """Follows one kind of trouble. Its fields are its checkpoint, so they are bounded and hold text only as `Excerpt`.

    An excerpt is for display: it is blank after a restart with `privacy.excerpts: false`, so no
    verdict may read one. Thresholds apply in `findings`, so that changing one needs no re-reading.
    """

    def findings(self, view: View) -> Iterable[Finding]:
        """It is asked after most events, so it returns at once when it has nothing to say."""
        return ()

    def next_change(self, view: View) -> float | None:
        """When silence alone will change its findings."""
        return None


def hears(kind: type[H]) -> Callable[[Callable[[T, H, View], None]], Callable[[T, H, View], None]]:
    """Marks the method of a tracker that is told of each happening of this kind."""

    def mark(method: Callable[[T, H, View], None]) -> Callable[[T, H, View], None]:
        vars(method)["hears"] = kind
        return method

    return mark


@cache
def listeners_of(tracker: type[Tracker]) -> list[tuple[type, str]]:
    """The name of each marked method, after the kind that it hears."""
    return [(method.hears, name) for name, method in vars(tracker).items() if hasattr(method, "hears")]
