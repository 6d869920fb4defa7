"""The messages that can still be answered, and their one-time tokens. They live in memory, so a restart spends them."""

import re
import secrets
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Lock

from guardian.answering.menus import Choice, Menu
from guardian.model.answers import Button, Sent
from guardian.model.settings import Channel
from guardian.text.times import HOUR

LIFE_SECONDS = 8 * HOUR
SENDING_SECONDS = 30
_TOKEN_BYTES = 16
_MAX_REMEMBERED = 500


def is_token(text: str) -> bool:
    return re.fullmatch(r"[\w-]{22}", text) is not None


class Ticket:
    """One menu under one message. It says what each token means, so that a Deny cannot be edited into an Allow."""

    def __init__(self, channel: Channel, menu: Menu, now: float, afterwards: Menu | None = None) -> None:
        self.channel, self.menu, self.expires_at = channel, menu, now + LIFE_SECONDS
        self.afterwards = afterwards
        """What its message offers once the trouble is over."""
        self.choices: dict[str, Choice] = {secrets.token_urlsafe(_TOKEN_BYTES): choice for choice in menu.choices}
        self.sending: Future[Sent | None] = Future()
        self.original: Sent | None = None
        """The message as it was first sent, if this menu has replaced another under it."""

    @property
    def buttons(self) -> tuple[Button, ...]:
        return tuple(Button(choice.label, token) for token, choice in self.choices.items())

    def message(self) -> Sent | None:
        """An answer can overtake the service's word that the message was taken, so this waits for that."""
        return self.sending.result() if wait([self.sending], SENDING_SECONDS).done else None


class Tickets:
    def __init__(self) -> None:
        self._open: list[Ticket] = []
        self._spent: deque[str] = deque(maxlen=_MAX_REMEMBERED)
        self._lock = Lock()

    def add(self, ticket: Ticket) -> None:
        with self._lock:
            self._open.append(ticket)

    def with_token(self, channel: Channel, token: str) -> Ticket | None:
        return next((ticket for ticket in self._on(channel) if token in ticket.choices), None)

    def knew(self, token: str) -> bool:
        with self._lock:
            return token in self._spent

    def under(self, channel: Channel, message_id: str) -> Ticket | None:
        tickets = sorted(self._on(channel), key=lambda ticket: not ticket.sending.done())
        return next((ticket for ticket in tickets if (sent := ticket.message()) and sent.id == message_id), None)

    def spend(self, ticket: Ticket) -> list[Ticket]:
        """With it go those of its reminders and of other channels. Empty if another answer was first."""
        incident = ticket.menu.alert.incident
        with self._lock:
            return self._take(lambda one: one.menu.alert.incident == incident) if ticket in self._open else []

    def withdraw(self, which: Callable[[Ticket], bool]) -> list[Ticket]:
        with self._lock:
            return self._take(which)

    def _take(self, which: Callable[[Ticket], bool]) -> list[Ticket]:
        taken = [*filter(which, self._open)]
        self._open = [ticket for ticket in self._open if ticket not in taken]
        self._spent.extend(token for ticket in taken for token in ticket.choices)
        return taken

    def _on(self, channel: Channel) -> list[Ticket]:
        with self._lock:
            return [ticket for ticket in self._open if ticket.channel.name == channel.name]
