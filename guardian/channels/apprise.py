"""Any service that Apprise knows, by its URL."""

import logging
import re
from http import HTTPStatus
from typing import Any

import apprise

from guardian.channels.base import DeliveryError, reveal
from guardian.channels.message import Message
from guardian.model.settings import Channel
from guardian.text.times import MINUTE

_MAX_CHARS = 4000
_ESCAPE_ROOM = 0.85  # of a service's limit, since Apprise lengthens the text as it escapes it
_NO_MENTIONS = str.maketrans({"@": "@\u200b"})
_NO_MARKUP = _NO_MENTIONS | str.maketrans("*_`~|<]", "∗ˍˋ∼∣‹］")
_RENDER_MARKUP = ("discord", "slack", "mattermost", "rocket", "zulip", "guilded", "revolt", "google chat", "teams")
"""These chats do so even when they are sent plain text."""
_PRIORITIES = {"ntfy": ("high", "low"), "Gotify": (8, 3), "Pushover": (1, -1)}
"""For what is urgent, and for the news that it is over. Anything else has the service's default."""
_STATUS = re.compile(r"error=([3-5]\d\d)")
_RATE_LIMIT_SECONDS = 2 * MINUTE  # Apprise does not pass on `Retry-After`

logging.getLogger("apprise").propagate = False  # its warnings quote URLs and server answers


def send(channel: Channel, message: Message) -> None:
    url = reveal(channel.url)
    # With a deadline of its own, Apprise would send from a pool whose threads hold up the exit.
    notifier = apprise.Apprise(asset=apprise.AppriseAsset(async_mode=False, service_timeout=0))
    if not notifier.add(url):
        raise DeliveryError("Apprise does not understand the URL", refused=True)
    services = list(notifier)
    for service in services:
        _adjust(service, url, channel.timeout, message)
    if any(name in str(service.service_name).lower() for service in services for name in _RENDER_MARKUP):
        message = message.defused(lambda text: text.translate(_NO_MARKUP).replace("://", ":\u200b//"))
    else:
        message = message.defused(lambda text: text.translate(_NO_MENTIONS))
    limit = int(_ESCAPE_ROOM * min(_MAX_CHARS, *(service.body_maxlen for service in services)))
    with notifier.notify(
        title=message.title,
        body=message.body(max(40, limit - len(message.title))),
        body_format="text",
        notify_type=_notify_type(message),
        log_level=logging.WARNING,
    ) as result:
        if not result:
            raise _failure(" ".join(entry.message for entry in result.logs()))


def understands(url: str) -> bool:
    return bool(apprise.Apprise().add(url))


def _adjust(service: Any, url: str, timeout: float, message: Message) -> None:
    """What the URL itself says stands."""
    if "cto=" not in url:
        service.socket_connect_timeout = timeout
    if "rto=" not in url:
        service.socket_read_timeout = timeout
    if "priority=" not in url and (priorities := _PRIORITIES.get(str(service.service_name))):
        if message.urgent or message.all_clear:
            service.priority = priorities[0] if message.urgent else priorities[1]


def _notify_type(message: Message) -> apprise.NotifyType:
    if message.urgent:
        return apprise.NotifyType.FAILURE
    return apprise.NotifyType.SUCCESS if message.all_clear else apprise.NotifyType.INFO


def _failure(warnings: str) -> DeliveryError:
    """Apprise gives the service's answer only in the words of a warning."""
    if not (found := _STATUS.search(warnings)):
        return DeliveryError("the service did not take the message")
    status = int(found[1])
    return DeliveryError.of_status(status, _RATE_LIMIT_SECONDS if status == HTTPStatus.TOO_MANY_REQUESTS else 0)
