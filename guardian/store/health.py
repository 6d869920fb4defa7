"""What the daemon says of itself and of its channels, for `status`, `doctor` and the metrics."""

from msgspec import Struct

from guardian.store.database import Store


class Health(Struct):
    pid: int = 0
    started_at: float = 0
    enabled: bool = True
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


class ChannelHealth(Struct):
    sent_at: list[float] = []
    """The messages of the last hour, or the latest one."""
    error: str | None = None
    failing_since: float | None = None

    @classmethod
    def load(cls, store: Store, channel: str) -> "ChannelHealth":
        return store.note(f"channel {channel}", cls) or cls()

    def save(self, store: Store, channel: str) -> None:
        store.set_note(f"channel {channel}", self)
