"""ntfy, with buttons. A button makes the phone publish its token to a second topic, to which Guardian listens."""

import secrets
from base64 import b64encode
from collections.abc import Iterator
from contextlib import suppress
from http import HTTPStatus
from urllib.parse import unquote, urlsplit

import msgspec
from msgspec import Struct

from guardian.channels import http
from guardian.channels.base import DeliveryError, reveal
from guardian.channels.message import Message, Priority, bytes_in, fitted
from guardian.channels.topics import Topic
from guardian.model.answers import Button, Sent, Tap, Words
from guardian.model.settings import Channel, Secret
from guardian.text import clip

MAX_BUTTONS = 3
TAKES_WORDS = False
ASK_LIMIT = 3600
"""That of any body. It leaves room for the note of an edit."""
size = bytes_in

_TEXT_LIMIT = 4095
"""A longer message becomes a file, which the server deletes after some hours."""
_LABEL_CHARS = 40
_PRIORITIES = {"low": 2, "usual": 3, "high": 4}
_SILENCE_SECONDS = 120
"""The server sends a keepalive every 45 seconds, unless it is set otherwise."""
_RATE_LIMIT_SECONDS = 10  # ntfy sends no `Retry-After`, and allows one more request every five seconds
_EXPLANATIONS = {401: "the server does not know the login", 403: "the topic needs a login with the right to it"}
_resume_at: dict[str, str] = {}
"""By topic, the id of the last tap or else the time of the first connection. It outlives connections and reloads,
so that a tap is neither lost between two of them nor heard by both."""


class _Event(Struct):
    event: str
    id: str
    time: int
    message: str = ""


def is_private(channel: Channel) -> bool:
    try:
        return not Topic.of(channel).is_open(channel.timeout)
    except DeliveryError:
        return False


def send(channel: Channel, message: Message) -> Sent:
    """A second try has the same id, so if the first did arrive, it is replaced and not repeated."""
    name = message.replaces or (message.alerts[-1].id if message.alerts else secrets.token_hex(8))
    sent = Sent(name, f"{message.title}\n{message.body(ASK_LIMIT, size)}")
    return _publish(channel, sent, message.priority, message.buttons)


def edit(channel: Channel, message: Sent, note: str, buttons: tuple[Button, ...] = ()) -> Sent:
    return _publish(channel, Sent(message.id, f"{message.text}\n\n{note}"), "low", buttons)


def say(channel: Channel, text: str, replying_to: str | None = None) -> None:
    _publish(channel, Sent(secrets.token_hex(8), f"Guardian\n{text}"), "usual", ())


def acknowledge(channel: Channel, tap: Tap, text: str) -> None:
    """The app shows by itself that a tap was published."""


def listen(channel: Channel) -> Iterator[Tap | Words | None]:
    """Endless, with None for each sign of life."""
    topic = _answers_url(Topic.of(channel))
    url = f"{topic}/json?since={_resume_at[topic]}" if topic in _resume_at else f"{topic}/json"
    with http.exchange(url, None, _login(channel), channel.timeout, _SILENCE_SECONDS) as response:
        _require_success(response.status_code)
        for line in response.iter_lines():
            with suppress(msgspec.DecodeError, UnicodeError):
                event = msgspec.json.decode(line, type=_Event)
                if event.event == "message":
                    _resume_at[topic] = event.id
                    yield Tap(event.message.strip())
                else:
                    _resume_at.setdefault(topic, str(event.time))
                    yield None
    raise DeliveryError("the server closed the connection")


def answer_fault(channel: Channel) -> str | None:
    """Why a button would not work. The app adds no login to its request, and none may go into a button."""
    try:
        http.request(f"{_answers_url(Topic.of(channel))}?cache=no&firebase=no", b"test", {}, channel.timeout)
    except DeliveryError as error:
        fix = "; let everyone write to the topic whose name ends in `-answers`" if error.refused else ""
        return f"a button's request would fail ({error}){fix}"
    return None


def _answers_url(topic: Topic) -> str:
    return f"{topic.server}/{topic.name[:56]}-answers"


def _login(channel: Channel) -> dict[str, Secret]:
    if channel.token:
        return {**channel.headers, "Authorization": Secret(f"Bearer {reveal(channel.token)}")}
    parts = urlsplit(reveal(channel.url))
    if parts.password is None:
        return channel.headers
    pair = b64encode(unquote(f"{parts.username}:{parts.password}").encode()).decode()
    return {**channel.headers, "Authorization": Secret(f"Basic {pair}")}


def _publish(channel: Channel, message: Sent, priority: Priority, buttons: tuple[Button, ...]) -> Sent:
    topic = Topic.of(channel)
    title, _, text = message.text.partition("\n")
    actions = [
        {"action": "http", "label": clip(button.label, _LABEL_CHARS), "url": _answers_url(topic), "body": button.token}
        for button in buttons[:MAX_BUTTONS]
    ]
    fields = {
        "topic": topic.name,
        "sequence_id": message.id,
        "title": title,
        "message": fitted(text, _TEXT_LIMIT, size, keep_end=True),
        "priority": _PRIORITIES[priority],
        "actions": actions,
    }
    body = msgspec.json.encode(fields)
    # The server forgets a login for an instant if an anonymous request comes from the same address, so ask twice.
    for _ in range(2):
        with http.exchange(f"{topic.server}/", body, _login(channel), channel.timeout) as response:
            if response.status_code != HTTPStatus.FORBIDDEN:
                break
    _require_success(response.status_code)
    return message


def _require_success(status: int) -> None:
    if status >= HTTPStatus.MULTIPLE_CHOICES:
        pause = _RATE_LIMIT_SECONDS if status == HTTPStatus.TOO_MANY_REQUESTS else 0
        raise DeliveryError.of_status(status, pause, _EXPLANATIONS.get(status, ""))
