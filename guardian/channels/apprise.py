"""Any service that Apprise knows, by its URL."""

import json
import logging
import re
from http import HTTPStatus
from typing import Any

import apprise

from guardian.channels.base import DeliveryError, reveal
from guardian.channels.message import Message, Priority, bytes_in
from guardian.channels.topics import Topic
from guardian.model.settings import Channel
from guardian.text.times import MINUTE

_MAX_CHARS = 4000
_ESCAPE_ROOM = 0.85  # of a service's limit, since Apprise lengthens the text as it escapes it
_LOOK_ALIKES = str.maketrans("*_`~|<]", "∗ˍˋ∼∣‹］")
_RENDER_MARKUP = ("discord", "slack", "mattermost", "rocket", "zulip", "guilded", "revolt", "google chat", "teams")
"""These chats do so even when they are sent plain text."""
_PRIORITIES: dict[str, dict[Priority, object]] = {
    "ntfy": {"high": "high", "low": "low"},
    "gotify": {"high": 8, "low": 3},
    "pushover": {"high": 1, "low": -1},
}
_TYPES = {"high": apprise.NotifyType.FAILURE, "usual": apprise.NotifyType.INFO, "low": apprise.NotifyType.SUCCESS}
_NO_CHAT = "the address lacks the chat's id, which Telegram forgets after a day; write tgram://TOKEN/CHAT_ID"
_NEVER_CONNECTED = re.compile(r"Max retries exceeded|Connection refused|Name or service not known|name resolution")
_STATUS = re.compile(r"error=([3-5]\d\d)")
_RATE_LIMIT_SECONDS = 2 * MINUTE  # Apprise does not pass on `Retry-After`

logging.getLogger("apprise").propagate = False  # its warnings quote URLs and server answers
logging.getLogger("apprise").setLevel(logging.DEBUG)  # only there does it say why a connection failed


def send(channel: Channel, message: Message) -> None:
    url = reveal(channel.url)
    notifier = _notifier(url)
    services = list(notifier)
    for service in services:
        _adjust(service, url, channel.timeout, message)
    renders_markup = any(name in _name(service) for service in services for name in _RENDER_MARKUP)
    defuse = _without_markup if renders_markup else _without_mentions
    limit = int(_ESCAPE_ROOM * min(_MAX_CHARS, *(service.body_maxlen for service in services)))
    size = _ntfy_size if any(_name(service) == "ntfy" for service in services) else len
    with notifier.notify(
        title=defuse(message.title),
        body=message.body(max(40, limit - size(message.title)), size, defuse),
        body_format="text",
        notify_type=_TYPES[message.priority],
        log_level=logging.DEBUG,
    ) as result:
        if not result:
            raise _failure(list(result.logs()))


def understands(url: str) -> bool:
    return bool(apprise.Apprise().add(url))


def topics(url: str) -> list[Topic]:
    return [
        Topic(_server_of(service), name, bool(service.user or service.token))
        for service in _notifier(url)
        if _name(service) == "ntfy"
        for name in service.topics
    ]


def hosts_without_tls(url: str) -> list[str]:
    """A service with one scheme has an address of its own, and its URL's host is a token or the like."""
    return [
        service.host
        for service in _notifier(url)
        if service.host and service.protocol and service.secure_protocol and not service.secure
    ]


def _notifier(url: str) -> Any:
    # With a deadline of its own, Apprise would send from a pool whose threads hold up the exit.
    notifier: Any = apprise.Apprise(asset=apprise.AppriseAsset(async_mode=False, service_timeout=0))
    if not notifier.add(url):
        raise DeliveryError("Apprise does not understand the URL", refused=True, reached=False)
    if any(_name(service) == "telegram" and not service.targets for service in notifier):
        raise DeliveryError(_NO_CHAT, refused=True, reached=False)
    return notifier


def _name(service: Any) -> str:
    return str(service.service_name).lower()


def _server_of(ntfy: Any) -> str:
    if ntfy.mode == "cloud":
        return str(ntfy.cloud_notify_url)
    return f"{'https' if ntfy.secure else 'http'}://{ntfy.host}{f':{ntfy.port}' if ntfy.port else ''}"


def _ntfy_size(text: str) -> int:
    """ntfy makes a file of over 4,096 bytes, and Apprise of twice as many in JSON."""
    return max(bytes_in(text), len(json.dumps(text)) // 2)


def _without_mentions(text: str) -> str:
    return text.replace("@", "@\u200b")


def _without_markup(text: str) -> str:
    return _without_mentions(text).translate(_LOOK_ALIKES).replace("://", ":\u200b//")


def _adjust(service: Any, url: str, timeout: float, message: Message) -> None:
    """What the URL itself says stands."""
    if "cto=" not in url:
        service.socket_connect_timeout = timeout
    if "rto=" not in url:
        service.socket_read_timeout = timeout
    if "priority=" not in url and (priority := _PRIORITIES.get(_name(service), {}).get(message.priority)):
        service.priority = priority


def _failure(log: list[Any]) -> DeliveryError:
    """Apprise tells what happened only in the words of its log."""
    if found := _STATUS.search(" ".join(entry.message for entry in log if entry.level == "WARNING")):
        status = int(found[1])
        return DeliveryError.of_status(status, _RATE_LIMIT_SECONDS if status == HTTPStatus.TOO_MANY_REQUESTS else 0)
    if any(_NEVER_CONNECTED.search(entry.message) for entry in log if "Exception: " in entry.message):
        return DeliveryError("no connection could be made", reached=False)
    return DeliveryError("the service did not take the message")
