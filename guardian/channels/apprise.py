"""Any service that Apprise knows, by its URL."""

import logging

import apprise

from guardian.channels.base import DeliveryError, reveal
from guardian.channels.message import Message
from guardian.model.settings import Channel

_MAX_CHARS = 4000
_ESCAPE_ROOM = 0.85  # of a service's limit, since Apprise lengthens the text as it escapes it
_NO_MENTIONS = str.maketrans({"@": "@\u200b"})
_NO_MARKUP = _NO_MENTIONS | str.maketrans("*_`~|<]", "∗ˍˋ∼∣‹］")
_RENDER_MARKUP = ("discord", "slack", "mattermost", "rocket", "zulip", "guilded", "revolt", "google chat", "teams")
"""These chats do so even when they are sent plain text."""

logging.getLogger("apprise").disabled = True  # its warnings quote URLs and server answers


def send(channel: Channel, message: Message) -> None:
    notifier = apprise.Apprise()
    if not notifier.add(reveal(channel.url)):
        raise DeliveryError("Apprise does not understand the URL")
    services = list(notifier)
    if any(name in str(service.service_name).lower() for service in services for name in _RENDER_MARKUP):
        message = message.defused(lambda text: text.translate(_NO_MARKUP).replace("://", ":\u200b//"))
    else:
        message = message.defused(lambda text: text.translate(_NO_MENTIONS))
    limit = int(_ESCAPE_ROOM * min(_MAX_CHARS, *(service.body_maxlen for service in services)))
    taken = notifier.notify(
        title=message.title,
        body=message.body(max(40, limit - len(message.title))),
        body_format="text",
        notify_type=apprise.NotifyType.FAILURE if message.urgent else apprise.NotifyType.INFO,
        timeout=channel.timeout,
    )
    if not taken:
        raise DeliveryError("the service did not take the message")
