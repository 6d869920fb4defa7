"""Telegram: messages with buttons for one paired person, and what that person taps and types."""

import re
import secrets
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from guardian.channels import telegram_api as api
from guardian.channels.base import DeliveryError
from guardian.channels.message import Message, fitted
from guardian.model.answers import Button, Sent, Tap, Words
from guardian.model.settings import Channel
from guardian.text import clip

MAX_BUTTONS = 16
TAKES_WORDS = True
ASK_LIMIT = 16_500
"""It fits into five parts."""

_GAP_SECONDS = 1
_BODY_LIMIT = 3600
"""It leaves room for the title, and for the note of an edit."""
_SHORTEST_PART = 3300
_TEXT_LIMIT = 4096
_TOAST_LIMIT = 200
_LABEL_CHARS = 60
_ROW_CHARS = 28
_MAX_ENTITIES = 100
_POLL_SECONDS = 50
_CODE_ALPHABET = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
_MAY_BECOME_LINK = re.compile(r"[@#$/]\w|\w\.[^\W\d]{2}|\d\.\d+\.\d")


def size(text: str) -> int:
    """Telegram counts UTF-16 code units."""
    return len(text.encode("utf-16-le", errors="replace")) // 2


def is_private(channel: Channel) -> bool:
    return True


def send(channel: Channel, message: Message) -> Sent:
    """What a button would allow is shown whole, if need be in parts. The last has the buttons, and makes the sound."""
    may_allow = any(button.grants for button in message.buttons)
    *earlier, last = _parts(message.title, message.body(ASK_LIMIT if may_allow else _BODY_LIMIT, size))
    if message.replaces:
        return _rewrite(channel, message.replaces, last, message.buttons)
    for part in earlier:
        api.call(channel, "sendMessage", _shown(channel, part, ()) | {"disable_notification": True}, api.Post)
        time.sleep(_GAP_SECONDS)
    fields = _shown(channel, last, message.buttons) | {"disable_notification": message.good_news}
    return _sent(api.call(channel, "sendMessage", fields, api.Post))


def edit(channel: Channel, message: Sent, note: str, buttons: tuple[Button, ...] = ()) -> Sent:
    return _rewrite(channel, message.id, f"{message.text}\n\n{note}", buttons)


def say(channel: Channel, text: str, replying_to: str | None = None) -> None:
    fields = _shown(channel, text, ())
    if replying_to:
        fields["reply_parameters"] = {"message_id": int(replying_to), "allow_sending_without_reply": True}
    api.call(channel, "sendMessage", fields, api.Post)


def acknowledge(channel: Channel, tap: Tap, text: str) -> None:
    fields = {"callback_query_id": tap.receipt, "text": fitted(text, _TOAST_LIMIT, size)}
    api.call(channel, "answerCallbackQuery", fields, bool)


def listen(channel: Channel) -> Iterator[Tap | Words | None]:
    """Endless, with None for each sign of life. All but the paired person's private chat is dropped unanswered."""
    for updates in api.poll(channel, _POLL_SECONDS):
        yield None
        for update in updates:
            if (query := update.callback_query) and query.message and _is_paired(channel, query.sender, query.message):
                yield Tap(query.data, _sent(query.message), query.id)
            elif (post := update.message) and _is_paired(channel, post.sender, post) and not post.forward_origin:
                quoted = post.reply_to_message
                yield Words(str(post.message_id), post.text, _sent(quoted) if quoted else None)


def bot_name(channel: Channel) -> str:
    return api.call(channel, "getMe", {}, api.Person).username


def pairing_code() -> str:
    return "".join(secrets.choice(_CODE_ALPHABET) for _ in range(8))


def pair(channel: Channel, code: str, seconds: float) -> int | None:
    """The id of the person who sends the bot this code in a private chat, typed or through its `?start=` link."""
    deadline = time.monotonic() + seconds
    for updates in api.poll(channel, max(1, min(5, int(seconds)))):
        for update in updates:
            post = update.message
            if post and post.sender and post.chat.type == "private" and code.upper() in post.text.upper().split():
                with suppress(DeliveryError):  # or the daemon would take the code for a reply
                    api.confirm(channel, update)
                return post.sender.id
        if time.monotonic() >= deadline:
            break
    return None


def _parts(title: str, body: str) -> list[str]:
    """Each ends with a line, if one ends near enough."""
    parts = []
    while size(body) > _BODY_LIMIT:
        head = body.encode("utf-16-le")[: 2 * _BODY_LIMIT].decode("utf-16-le", errors="ignore")
        lines = head[: head.rfind("\n") + 1]
        head = lines if size(lines) >= _SHORTEST_PART else head
        parts.append(f"{head}…")
        body = body.removeprefix(head)
    if not parts:
        return [f"{title}\n\n{body}"]
    return [f"{title} ({number}/{len(parts) + 1})\n\n{part}" for number, part in enumerate([*parts, body], 1)]


def _is_paired(channel: Channel, sender: api.Person | None, post: api.Post) -> bool:
    return sender is not None and sender.id == post.chat.id == channel.user and post.chat.type == "private"


def _sent(post: api.Post) -> Sent:
    return Sent(str(post.message_id), post.text)


def _rewrite(channel: Channel, message_id: str, text: str, buttons: tuple[Button, ...]) -> Sent:
    fields = _shown(channel, text, buttons)
    try:
        return _sent(api.call(channel, "editMessageText", fields | {"message_id": int(message_id)}, api.Post))
    except api.UnchangedError:
        return Sent(message_id, fields["text"])
    except api.GoneError:
        return _sent(api.call(channel, "sendMessage", fields | {"disable_notification": True}, api.Post))


def _shown(channel: Channel, text: str, buttons: tuple[Button, ...]) -> dict[str, Any]:
    """With no `parse_mode`, no text is markup."""
    text = fitted(text, _TEXT_LIMIT, size, keep_end=True)
    fields = {"chat_id": channel.user, "text": text, "entities": _inert(text)}
    keyboard = {"reply_markup": {"inline_keyboard": _rows(buttons)}} if buttons else {}
    return fields | keyboard | {"link_preview_options": {"is_disabled": True}}


def _inert(text: str) -> list[dict[str, object]]:
    """Telegram makes links of addresses, mentions and bot commands in plain text too, but not in code."""
    spans = [word.span() for word in re.finditer(r"\S+", text) if _MAY_BECOME_LINK.search(word[0])]
    if len(spans) > _MAX_ENTITIES:
        spans = [(spans[0][0], spans[-1][1])]
    return [{"type": "code", "offset": size(text[:start]), "length": size(text[start:end])} for start, end in spans]


def _rows(buttons: tuple[Button, ...]) -> list[list[dict[str, str]]]:
    """Two side by side where both can be read."""
    rows: list[list[dict[str, str]]] = []
    for button in buttons:
        key = {"text": clip(button.label, _LABEL_CHARS), "callback_data": button.token}
        if rows and len(rows[-1]) == 1 and 2 * max(len(rows[-1][0]["text"]), len(key["text"])) <= _ROW_CHARS:
            rows[-1].append(key)
        else:
            rows.append([key])
    return rows
