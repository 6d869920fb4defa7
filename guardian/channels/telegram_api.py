"""The little of Telegram's Bot API that Guardian needs. The token is in every URL, so no error quotes one."""

import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from http import HTTPStatus
from typing import TypeVar

import msgspec
from msgspec import Raw, Struct, field

from guardian.channels import http
from guardian.channels.base import DeliveryError, reveal
from guardian.model.settings import Channel
from guardian.text.times import DAY

ADDRESS = "https://api.telegram.org"
_MIN_POLL_SECONDS = 1
_EXPLANATIONS = {
    "webhook": "the bot has a webhook, so it cannot be polled; give Guardian a bot of its own",
    "getupdates": "another program polls this bot; give each Guardian a bot of its own",
    "blocked": "the user has blocked the bot",
    "chat not found": "the user has not started a chat with the bot",
    "initiate": "the user has not started a chat with the bot",
    "unauthorized": "Telegram does not know the bot's token",
}
"""By a word of Telegram's own description, which is not passed on."""
T = TypeVar("T")


class UnchangedError(DeliveryError):
    """An edit to what the message says already."""


class GoneError(DeliveryError):
    """An edit of a message that was deleted."""


class Person(Struct):
    id: int
    username: str = ""


class Chat(Struct):
    id: int
    type: str


class Post(Struct):
    message_id: int
    chat: Chat = field(default_factory=lambda: Chat(0, ""))
    sender: Person | None = field(default=None, name="from")
    text: str = ""
    reply_to_message: "Post | None" = None
    forward_origin: object = None
    """Set if the words are somebody else's."""


class Query(Struct):
    id: str
    sender: Person = field(name="from")
    message: Post | None = None
    data: str = ""


class Update(Struct):
    update_id: int
    message: Post | None = None
    callback_query: Query | None = None


class _Numbered(Struct):
    update_id: int


class _Parameters(Struct):
    retry_after: float = 0


class _Answer(Struct):
    ok: bool = False
    result: Raw = Raw(b"null")
    description: str = ""
    parameters: _Parameters = field(default_factory=_Parameters)


def call(channel: Channel, method: str, fields: Mapping[str, object], result: type[T], wait: float = 0) -> T:
    url = f"{(channel.api or ADDRESS).rstrip('/')}/bot{reveal(channel.token)}/{method}"
    with http.exchange(url, msgspec.json.encode(fields), {}, channel.timeout, wait) as response:
        status, body = response.status_code, response.content
    answer = _Answer()
    with suppress(msgspec.DecodeError, UnicodeError):
        answer = msgspec.json.decode(body, type=_Answer)
        if answer.ok:
            return msgspec.json.decode(answer.result, type=result)
    raise _failure(status, answer)


def poll(channel: Channel, seconds: int) -> Iterator[list[Update]]:
    """Endless. The first poll does not wait, and each confirms what the one before it brought."""
    wait, offset, heard_at = 0, 0, 0.0
    while True:
        asked_at = time.time()
        if asked_at - heard_at > DAY:  # after a silent week, the ids start again anywhere
            offset = 0
        fields = {"offset": offset, "timeout": wait, "allowed_updates": ["message", "callback_query"]}
        updates = [_update(raw) for raw in call(channel, "getUpdates", fields, list[Raw], wait)]
        yield updates
        if updates:
            offset, heard_at = updates[-1].update_id + 1, time.time()
        elif wait and time.time() - asked_at < _MIN_POLL_SECONDS:  # a proxy that will not wait must not make it spin
            time.sleep(_MIN_POLL_SECONDS)
        wait = seconds


def confirm(channel: Channel, update: Update) -> None:
    call(channel, "getUpdates", {"offset": update.update_id + 1, "timeout": 0, "limit": 1}, list[Raw])


def _update(raw: Raw) -> Update:
    """One that cannot be read is passed over, or it would come again for ever."""
    try:
        return msgspec.json.decode(raw, type=Update)
    except (msgspec.DecodeError, UnicodeError):
        return Update(msgspec.json.decode(raw, type=_Numbered).update_id)


def _failure(status: int, answer: _Answer) -> DeliveryError:
    description = answer.description.lower()
    if status == HTTPStatus.OK:
        return DeliveryError("the answer was not Telegram's")
    if "not modified" in description:
        return UnchangedError("the message is unchanged", refused=True)
    if "message to edit not found" in description or "can't be edited" in description:
        return GoneError("the message is gone", refused=True)
    words = next((words for cue, words in _EXPLANATIONS.items() if cue in description), "")
    return DeliveryError.of_status(status, answer.parameters.retry_after, words)
