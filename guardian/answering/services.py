"""The services that take answers, and one outbound connection to each. Nothing listens on a port."""

from collections import deque
from collections.abc import Callable, Iterator
from importlib import import_module
from threading import Event, Thread
from typing import Protocol

import structlog

from guardian.channels.base import DeliveryError
from guardian.errors import reason
from guardian.model.answers import Button, Sent, Tap, Words
from guardian.model.settings import Channel
from guardian.text.times import HOUR, MINUTE

_MAX_PAUSE_SECONDS = MINUTE
"""Telegram keeps a tap for only 150 seconds."""
_MAX_RECENT = 100
log = structlog.get_logger()


class Service(Protocol):
    """The module of a channel that can take answers. Each call may raise DeliveryError."""

    MAX_BUTTONS: int
    TAKES_WORDS: bool

    def listen(self, channel: Channel) -> Iterator[Tap | Words | None]: ...

    def is_private(self, channel: Channel) -> bool: ...

    def edit(self, channel: Channel, message: Sent, note: str, buttons: tuple[Button, ...] = ()) -> Sent: ...

    def acknowledge(self, channel: Channel, tap: Tap, text: str) -> None: ...

    def say(self, channel: Channel, text: str, replying_to: str | None = None) -> None: ...


def service_of(channel: Channel) -> Service:
    service: Service = import_module(f"guardian.channels.{channel.type}")
    return service


class Listener:
    def __init__(
        self, channel: Channel, on_heard: Callable[[Channel, Tap | Words], None], ring: Callable[[], None]
    ) -> None:
        self.channel, self._on_heard, self._ring = channel, on_heard, ring
        self._stopped = Event()
        self._failures = 0
        self._got_through = False
        """The latest connection had a sign of life."""
        self._recent: deque[Tap | Words] = deque(maxlen=_MAX_RECENT)
        """A service repeats its last messages to a new connection."""
        self.deaf: str | None = None
        """Why it is not listening."""
        Thread(target=self._run, daemon=True).start()

    def stop(self) -> None:
        """The thread ends with its next sign of life."""
        self._stopped.set()

    def _run(self) -> None:
        while not self._stopped.is_set():
            try:
                self._listen()
            except Exception as error:  # noqa: BLE001 (it must go on listening, and a library's words may hold the token)
                self._stopped.wait(self._note_failure(error))

    def _listen(self) -> None:
        # Two programs that poll one bot each get through, and are then cut off. After that, one sign proves nothing.
        signs_needed = 2 if self._got_through else 1
        self._got_through = False
        for signs, heard in enumerate(service_of(self.channel).listen(self.channel), 1):
            if self._stopped.is_set():
                return
            self._got_through = True
            if signs == signs_needed:
                if self.deaf:
                    log.info("listening_again", channel=self.channel.name)
                self.deaf, self._failures = None, 0
            if heard and heard not in self._recent:
                self._recent.append(heard)
                self._on_heard(self.channel, heard)
        raise DeliveryError("the service closed the connection")

    def _note_failure(self, error: Exception) -> float:
        """Returns how long to pause. One dropped connection is ordinary, and is not yet deafness."""
        self._failures += 1
        if self._failures > 1 and self.deaf != reason(error):
            self.deaf = reason(error)
            log.warning("not_listening", channel=self.channel.name, reason=self.deaf)
            self._ring()
        asked_for = error.retry_after if isinstance(error, DeliveryError) else 0
        return max(min(2.0 ** min(self._failures - 1, 10), _MAX_PAUSE_SECONDS), min(asked_for, HOUR))
