"""The destinations of alerts, one module each. Each is imported on first use, since some are heavy."""

from importlib import import_module

from guardian.channels.base import DeliveryError
from guardian.channels.message import Message
from guardian.errors import reason
from guardian.model.settings import Channel


def send(channel: Channel, message: Message) -> DeliveryError | None:
    """What went wrong, if anything, in words that hold no credential. It needs no store."""
    if channel.excerpts is False:
        message = message.without_text()
    try:
        import_module(f"guardian.channels.{channel.type}").send(channel, message)
    except DeliveryError as error:
        return error
    except Exception as error:  # noqa: BLE001 (a library's own message may quote the address)
        return DeliveryError(reason(error))
    return None
