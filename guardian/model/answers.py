"""What passes between a phone and Guardian, and the record of each answer."""

from typing import Literal, Protocol

from msgspec import Struct

from guardian.model.reports import SCHEMA, Alert

Act = Literal["allow", "deny", "choose", "reply", "stop", "snooze", "mute"]
GRANTING: frozenset[Act] = frozenset(["allow", "choose", "reply"])
"""These let an agent do more, and all others only less."""
Result = Literal["done", "unconfirmed", "too_late", "refused", "failed"]


class Button(Struct, frozen=True):
    label: str
    token: str
    """Works once. It goes to the service, and into no log or store."""
    grants: bool = False
    """It must not stand under a message whose text was withheld."""

    def __repr__(self) -> str:
        return f"Button({self.label!r})"


class Offer(Struct, frozen=True):
    """One alert as a message that can be answered."""

    alert: Alert
    """To be shown in place of the queued one: it names the very call that the buttons are bound to."""
    buttons: tuple[Button, ...] = ()
    notes: tuple[str, ...] = ()
    """Lines of Guardian's own, with which the message ends."""


class Sent(Struct, frozen=True):
    """A message on a service, with its text as the service will quote it in a tap."""

    id: str
    text: str


class Tap(Struct, frozen=True):
    token: str
    message: Sent | None = None
    """What the button stood under, where the service tells."""
    receipt: str = ""
    """What the service needs to have the tap acknowledged."""

    def __repr__(self) -> str:
        return "Tap()"


class Words(Struct, frozen=True):
    """A message that the paired person typed."""

    id: str
    text: str
    replies_to: Sent | None = None


class Posting(Protocol):
    """One try at sending an alert that can be answered. Both calls are for the sending thread."""

    def offer(self) -> Offer:
        """It may wait a few seconds for the agent or the service, and does not raise."""

    def posted(self, message: Sent | None) -> None:
        """Must follow `offer`, with None if the message was not taken."""


class Answered(Struct, kw_only=True):
    """A line of `answers.jsonl`."""

    schema: int = SCHEMA
    ts: str
    channel: str
    act: Act | None
    """None for a button or a reply that belongs to no open question."""
    result: Result
    told: str
    """What the phone was told."""
    text: str = ""
    """The reply or the chosen option, redacted."""
    alert: str | None = None
    session: str | None = None
    agent: str | None = None
    project: str | None = None
