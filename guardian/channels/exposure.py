"""Who else could read what a channel is sent, and what is wrong with its address. No answer quotes the address."""

import ipaddress
from urllib.parse import urlsplit

from guardian.channels.base import DeliveryError, reveal
from guardian.channels.topics import Topic, is_guessable
from guardian.model.settings import Channel

_HOME_DOMAINS = (".localhost", ".local", ".lan", ".internal", ".home.arpa", ".ts.net")


def takes_text(channel: Channel) -> bool:
    """Whether transcript text may go there. It may ask the server, so it is not for the daemon's worker."""
    if channel.excerpts is not None:
        return channel.excerpts
    return not any(is_guessable(topic.name) and topic.is_open(channel.timeout) for topic in _topics(channel))


def has_guessable_topic(channel: Channel) -> bool:
    try:
        return any(is_guessable(topic.name) for topic in _topics(channel))
    except DeliveryError:  # which `fault_of` tells
        return False


def is_cleartext(channel: Channel) -> bool:
    """Whether its messages cross the internet without TLS."""
    try:
        if channel.type == "apprise":
            from guardian.channels import apprise  # heavy

            return any(map(_is_public, apprise.hosts_without_tls(reveal(channel.url))))
        return is_cleartext_url(channel.api or "" if channel.type == "telegram" else reveal(channel.url))
    except DeliveryError:
        return False


def is_cleartext_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme == "http" and _is_public(parts.hostname or "")


def fault_of(channel: Channel) -> str | None:
    """Why nothing can be sent there, as far as that shows without trying."""
    try:
        for secret in (channel.url, channel.token, *channel.headers.values()):
            reveal(secret)
        _topics(channel)
    except DeliveryError as error:
        return str(error)
    return None


def _topics(channel: Channel) -> list[Topic]:
    """Raises DeliveryError if the address will not do."""
    if channel.type == "apprise":
        from guardian.channels import apprise  # heavy

        return apprise.topics(reveal(channel.url))
    if channel.type == "ntfy" or (channel.type == "webhook" and "://ntfy.sh/" in reveal(channel.url).lower()):
        return [Topic.of(channel)]
    return []


def _is_public(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_global
    except ValueError:
        return "." in host and not host.lower().rstrip(".").endswith(_HOME_DOMAINS)
