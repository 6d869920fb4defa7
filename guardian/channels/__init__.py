"""The destinations of alerts, one module each. Each is imported on first use, since some are heavy."""

from importlib import import_module
from types import ModuleType

from guardian.channels import exposure, wording
from guardian.channels.base import DeliveryError
from guardian.channels.message import Message
from guardian.errors import reason
from guardian.model.answers import Sent
from guardian.model.reports import Alert
from guardian.model.settings import Channel

FOR_PROGRAMS = ("webhook", "command", "alertmanager")
"""These types get every event. People read the others."""
EDITABLE = ("telegram", "ntfy")


def deliver(channel: Channel, message: Message) -> Sent | DeliveryError | None:
    """The message if it can be edited, or what went wrong, in words that hold no credential. It needs no store."""
    try:
        shown = message if exposure.takes_text(channel) else message.without_text()
        sent: Sent | None = _service_of(channel).send(channel, shown)
    except DeliveryError as error:
        return error
    except Exception as error:  # noqa: BLE001 (a library's own message may quote the address)
        return DeliveryError(reason(error))
    return sent


def send(channel: Channel, message: Message) -> DeliveryError | None:
    outcome = deliver(channel, message)
    return outcome if isinstance(outcome, DeliveryError) else None


def shows_whole(channel: Channel, alert: Alert) -> bool:
    """Whether its message on an editable channel shows all of the alert's `ask`. It may ask the server."""
    try:
        if not (alert.ask and exposure.takes_text(channel)):
            return False
    except DeliveryError:
        return False
    service = _service_of(channel)
    return bool(service.size("\n".join([*wording.facts([alert]), "…"])) <= service.ASK_LIMIT)


def _service_of(channel: Channel) -> ModuleType:
    return import_module(f"guardian.channels.{channel.type}")
