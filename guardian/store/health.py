"""What the daemon says of itself and of its channels, for `status`, `doctor` and the metrics."""

from msgspec import Struct

from guardian.store.database import Store
from guardian.text.times import HOUR, local


class Health(Struct):
    pid: int = 0
    started_at: float = 0
    enabled: bool = True
    version: str = ""
    """The daemon's release. Those up to 0.2.0 do not say."""
    sees_nothing: bool = False
    next_check: tuple[float, str] | None = None
    config_error: str | None = None
    problems: dict[str, str] = {}
    """What cannot be read, watched or served, and why."""

    @classmethod
    def load(cls, store: Store) -> "Health":
        return store.note("health", cls) or cls()

    def save(self, store: Store) -> None:
        store.set_note("health", self)


class Rebuilding(Struct):
    """The last time that a store was lost under a daemon."""

    at: float
    store_was: str

    def __str__(self) -> str:
        return (
            f"Guardian's store was {self.store_was}, and has been rebuilt. Snoozes and messages that were waiting"
            " are lost; `guardian tail` shows every alert."
        )

    @classmethod
    def load(cls, store: Store) -> "Rebuilding | None":
        return store.note("rebuilding", cls)

    def save(self, store: Store) -> None:
        store.set_note("rebuilding", self)


class ChannelHealth(Struct):
    sent_at: list[float] = []
    """The messages of the last hour, or the latest one."""
    failed_at: list[float] = []
    """The failed tries of the last hour that may have been shown all the same."""
    error: str | None = None
    failing_since: float | None = None
    held_until: float | None = None
    """While `max_per_hour` keeps an urgent alert waiting."""
    deaf: str | None = None
    """Why a channel that takes answers is not listening."""

    def note_delivery(self, counts: bool, now: float) -> None:
        self.error = self.failing_since = None
        if counts:
            self.sent_at = [*(at for at in self.sent_at if now - at < HOUR), now]

    def note_answer(self) -> None:
        """A message that was answered was wanted, and counts against no cap. The latest delivery stays known."""
        self.sent_at = self.sent_at[1:] or self.sent_at

    def note_failure(self, error: str, counts: bool, now: float) -> None:
        self.error, self.failing_since = error, self.failing_since or now
        if counts:
            self.failed_at = [*(at for at in self.failed_at if now - at < HOUR), now]

    def trouble(self, now: float) -> str | None:
        if self.error:
            return self.error
        if self.held_until and now < self.held_until:
            return f"an urgent alert is held by `max_per_hour` until {local(self.held_until)}"
        return self.deaf and f"not listening for answers: {self.deaf}"

    @classmethod
    def load(cls, store: Store, channel: str) -> "ChannelHealth":
        return store.note(f"channel {channel}", cls) or cls()

    def save(self, store: Store, channel: str) -> None:
        store.set_note(f"channel {channel}", self)
