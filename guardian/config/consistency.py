"""The rules that hold between settings, and the defaults that depend on other values."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from guardian.config.values import parse_choice
from guardian.formats import DISCOVERABLE, KNOWN
from guardian.model.settings import Channel, Check, DigestJob, Secret, Settings, Source

_NEEDED = {"desktop": (), "command": ("command",), "telegram": ("token", "user")}
_ONLY_FOR = {
    "answers": ("telegram", "ntfy"),
    "token": ("telegram", "ntfy"),
    "user": ("telegram",),
    "api": ("telegram",),
}
_NOT_FOR = {"telegram": ("url", "headers", "command"), "ntfy": ("command",)}
_TOPIC = re.compile(r"(/.*)?/[A-Za-z0-9_-]{1,64}/?")


class Mistake(Exception):  # noqa: N818 (the user's, and no error of Guardian's)
    def __init__(self, key: str, fix: str) -> None:
        self.key, self.fix = key, fix


def completed(settings: Settings) -> Settings:
    agents = [format.name for format in DISCOVERABLE]
    sources = tuple(_source(source, f"sources[{n}]", agents) for n, source in enumerate(settings.sources))
    names = [*agents, *(source.name for source in sources)]
    channels = tuple(_channels(settings.alerts.channels, names))
    checks = tuple(
        replace(check, sources=_chosen(check.sources, names, f"checks[{n}].sources"))
        for n, check in enumerate(settings.checks)
    )
    digests = tuple(
        replace(digest, channels=_chosen(digest.channels, [c.name for c in channels], f"digests[{n}].channels"))
        for n, digest in enumerate(settings.digests)
    )
    for key, named in (("sources", sources), ("alerts.channels", channels), ("checks", checks), ("digests", digests)):
        _require_unique_names(key, named)
    _require_web_address(settings.heartbeat.url, "heartbeat.url")
    _require_web_address(settings.nudges.openclaw.url, "nudges.openclaw.url")
    alerts = replace(settings.alerts, channels=channels)
    return replace(settings, sources=sources, checks=checks, digests=digests, alerts=alerts)


def _source(source: Source, key: str, agents: list[str]) -> Source:
    (format,) = _chosen([source.format], ["auto", *(format.name for format in KNOWN)], f"{key}.format")
    if source.path:
        return replace(source, format=format)
    try:
        return replace(source, name=parse_choice(source.name, agents))
    except ValueError as error:
        raise Mistake(key, f"it needs a `path`, or the name of an agent that Guardian finds itself; {error}") from None


def _channels(channels: Iterable[Channel], sources: list[str]) -> Iterable[Channel]:
    unnamed: Counter[str] = Counter()
    listened_to: list[Secret | None] = []
    for number, channel in enumerate(channels):
        key = f"alerts.channels[{number}]"
        _require_its_keys(channel, key)
        _require_its_address(channel, key)
        _require_something_to_send(channel, key)
        if channel.answers and channel.enabled:
            if (mailbox := channel.token if channel.type == "telegram" else channel.url) in listened_to:
                raise Mistake(f"{key}.answers", "an earlier channel takes the answers of this bot or topic; keep one")
            listened_to.append(mailbox)
        if not (name := channel.name):
            unnamed[channel.type] += 1
            name = channel.type if unnamed[channel.type] == 1 else f"{channel.type}-{unnamed[channel.type]}"
        yield replace(channel, name=name, sources=_chosen(channel.sources, sources, f"{key}.sources"))


def _require_its_keys(channel: Channel, key: str) -> None:
    for name in _NEEDED.get(channel.type, ("url",)):
        if not getattr(channel, name):
            raise Mistake(key, f"a channel of type {channel.type} needs a `{name}`")
    for name, types in _ONLY_FOR.items():
        if getattr(channel, name) and channel.type not in types:
            raise Mistake(f"{key}.{name}", f"only a channel of type {' or '.join(types)} has this key")
    for name in _NOT_FOR.get(channel.type, ()):
        if getattr(channel, name):
            raise Mistake(f"{key}.{name}", f"a channel of type {channel.type} has no such key")


def _require_its_address(channel: Channel, key: str) -> None:
    """No message quotes a value, which may be a credential."""
    if channel.type in ("webhook", "alertmanager", "ntfy"):
        _require_web_address(channel.url, f"{key}.url")
    if channel.api is not None:
        _require_web_address(Secret(channel.api), f"{key}.api")
    url, token = channel.url and channel.url.value, channel.token and channel.token.value
    if channel.type == "ntfy" and url and not _TOPIC.fullmatch(urlsplit(url).path):
        raise Mistake(f"{key}.url", "end it with one topic of letters, digits, - and _, as in https://ntfy.sh/TOPIC")
    if token is not None and (not token or token.startswith(("~", "/", "./")) or len(token.split()) > 1):
        raise Mistake(f"{key}.token", "write the token itself, {env: NAME} or {file: PATH}")


def _require_something_to_send(channel: Channel, key: str) -> None:
    for kind in channel.kinds:
        if channel.states and kind.state not in channel.states:
            raise Mistake(f"{key}.kinds", f"`states` leaves out `{kind}`, whose state is {kind.state}; keep one list")
        if channel.send == "urgent" and not kind.pages:
            raise Mistake(f"{key}.kinds", f"`{kind}` is never urgent, so it would not be sent; add `send: all`")


def _chosen(given: Iterable[str], names: list[str], key: str) -> tuple[str, ...]:
    chosen = []
    for name in given:
        try:
            chosen.append(name if name in names else parse_choice(name, names))
        except ValueError as error:
            raise Mistake(key, f"there is no `{name[:40]}`; {error if names else 'define it first'}") from None
    return tuple(chosen)


def _require_unique_names(key: str, items: Sequence[Source | Channel | Check | DigestJob]) -> None:
    for number, item in enumerate(items):
        if any(other.name == item.name for other in items[:number]):
            raise Mistake(f"{key}[{number}].name", f"`{item.name}` is taken; give each a name of its own")


def _require_web_address(url: Secret | None, key: str) -> None:
    if url is None or url.value is None:
        return
    try:
        parts = urlsplit(url.value)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound:
        raise Mistake(key, "write a whole address that starts with http:// or https://")
