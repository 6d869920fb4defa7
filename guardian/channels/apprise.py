"""Any service that Apprise knows, by its URL."""

import logging
import re

import apprise

from guardian.channels.base import DeliveryError, reveal
from guardian.channels.message import Message
from guardian.settings import Channel

_MAX_CHARS = 4000
_ESCAPE_ROOM = 0.85  # of a service's limit, since Apprise lengthens the text as it escapes it
_ACTIVE = re.compile(r"[@<*_~`|\]]|:(?=//)")
_MARKDOWN_ALWAYS = ("discord", "slack", "mattermost", "rocket", "zulip", "guilded", "revolt", "google chat", "teams")

logging.getLogger("apprise").disabled = True  # its warnings quote URLs and server answers


def send(channel: Channel, message: Message) -> None:
    notifier = apprise.Apprise()
    if not notifier.add(reveal(channel.url)):
        raise DeliveryError("Apprise does not understand the URL")
    services = list(notifier)
    limit = int(_ESCAPE_ROOM * min(_MAX_CHARS, *(service.body_maxlen for service in services)))
    in_chat = any(name in str(service.service_name).lower() for service in services for name in _MARKDOWN_ALWAYS)
    title = _inert(message.title, in_chat)
    room = max(40, limit - len(title))
    resumes = [alert.resume for alert in message.alerts if alert.resume]
    body = _inert(message.body(room), in_chat)
    for resume in resumes:  # it has to work when pasted
        body = body.replace(_inert(resume, in_chat), resume) if not re.search(r"[^\w .-]", resume) else body
    result = notifier.notify(
        title=title,
        body=body[:room] if len(body) > room / _ESCAPE_ROOM else body,
        body_format="text",
        notify_type=apprise.NotifyType.FAILURE if message.urgent else apprise.NotifyType.INFO,
        timeout=channel.timeout,
    )
    if not result:
        raise DeliveryError("the service did not take the message")


def _inert(text: str, in_chat: bool) -> str:
    """Break mentions everywhere, and markup in the chats that render it whatever they are told."""
    if not in_chat:
        return text.replace("@", "@\u200b")
    lookalikes = {"*": "∗", "`": "ˋ", "~": "∼", "|": "∣", "<": "‹"}
    return _ACTIVE.sub(lambda found: lookalikes.get(found[0], found[0] + "\u200b"), text).replace("_\u200b", "ˍ")
