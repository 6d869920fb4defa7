"""The messages that can still be answered, and their one-time tokens. They live in memory, so a restart spends them."""

import re
import secrets
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from threading import Lock

from guardian.answering.menus import Menu, Menus
from guardian.model.answers import GRANTING, Button, Sent
from guardian.model.reports import Alert
from guardian.model.settings import Channel
from guardian.text.times import HOUR

LIFE_SECONDS = 8 * HOUR
_SENDING_SECONDS = 30
_TOKEN_BYTES = 16
_MAX_STUBS = 500


def is_token(text: str) -> bool:
    return re.fullmatch(r"[\w-]{22}", text) is not None


@dataclass
class Stub:
    """What is kept of a spent ticket, so that a late tap can be told what happened."""

    alert: Alert
    tokens: frozenset[str]
    last_word: str = ""


class Ticket:
    """One menu under one message. It says what each token means, so that a Deny cannot be edited into an Allow."""

    def __init__(self, channel: Channel, menus: Menus, menu: Menu, now: float, original: Sent | None = None) -> None:
        """`original` is the message as it was first sent, if this menu replaces another under it."""
        self.channel, self.menus, self.menu, self.original = channel, menus, menu, original
        self.alert, self.expires_at = menus.alert, now + LIFE_SECONDS
        fitting = menu.choices[: menus.reach.max_buttons]
        self.choices = {secrets.token_urlsafe(_TOKEN_BYTES): choice for choice in fitting}
        self.stub = Stub(self.alert, frozenset(self.choices))
        self.sending: Future[Sent | None] = Future()

    @property
    def buttons(self) -> tuple[Button, ...]:
        return tuple(Button(choice.label, token, choice.act in GRANTING) for token, choice in self.choices.items())

    def message(self) -> Sent | None:
        """An answer can overtake the service's word that the message was taken, so this waits for that."""
        return self.sending.result() if wait([self.sending], _SENDING_SECONDS).done else None


class Tickets:
    def __init__(self) -> None:
        self._open: list[Ticket] = []
        self._stubs: deque[Stub] = deque(maxlen=_MAX_STUBS)
        self._lock = Lock()

    def add(self, ticket: Ticket) -> None:
        with self._lock:
            self._open.append(ticket)

    def with_token(self, channel: Channel, token: str) -> Ticket | None:
        return next((ticket for ticket in self._of_channel(channel) if token in ticket.choices), None)

    def of_message(self, channel: Channel, message_id: str) -> Ticket | None:
        sent_first = sorted(self._of_channel(channel), key=lambda ticket: not ticket.sending.done())
        return next((ticket for ticket in sent_first if (sent := ticket.message()) and sent.id == message_id), None)

    def stub_of(self, token: str) -> Stub | None:
        with self._lock:
            return next((stub for stub in self._stubs if token in stub.tokens), None)

    def spend(self, ticket: Ticket) -> list[Ticket]:
        """With it go those of its reminders and of other channels. Empty if another answer was first."""
        with self._lock:
            if ticket not in self._open:
                return []
            return self._take(lambda other: other.alert.incident == ticket.alert.incident)

    def withdraw(self, which: Callable[[Ticket], bool]) -> list[Ticket]:
        with self._lock:
            return self._take(which)

    def _take(self, which: Callable[[Ticket], bool]) -> list[Ticket]:
        taken = [ticket for ticket in self._open if which(ticket)]
        self._open = [ticket for ticket in self._open if ticket not in taken]
        self._stubs.extend(ticket.stub for ticket in taken)
        return taken

    def _of_channel(self, channel: Channel) -> list[Ticket]:
        with self._lock:
            return [ticket for ticket in self._open if ticket.channel.name == channel.name]
