"""ntfy's topics. On most servers the name is all that keeps strangers from reading one."""

import re
import secrets
from http import HTTPStatus
from itertools import pairwise
from typing import NamedTuple

from guardian.channels.base import DeliveryError, reveal
from guardian.model.settings import Channel

_ADDRESS = re.compile(r"(https?)://([^/]*@)?([^?#\s]+?)/([\w-]{1,64})/?(?:\?.*)?", re.IGNORECASE | re.ASCII)
_WORDS = re.compile(r"[A-Z]?[a-z]{4,}|(?<![^_-])[A-Za-z]{2,}(?![^_-])|[A-Z]{5,}")
_UNSPEAKABLE = re.compile(r"[jqxz].*[jqxz]|q[^u]", re.IGNORECASE)
_DATES = re.compile(r"(?:19|20)\d\d(?:[01]\d[0-3]\d)?")
_KEYBOARD = "abcdefghijklmnopqrstuvwxyz 01234567890 qwertyuiop asdfghjkl zxcvbnm"
_MIN_RANDOM_CHARS = 10
"""40 bits or more, against a server that answers each visitor a few times a minute."""


class Topic(NamedTuple):
    server: str
    """Without a login, so that it can go into a button."""
    name: str
    has_login: bool

    @classmethod
    def of(cls, channel: Channel) -> "Topic":
        if not (found := _ADDRESS.fullmatch(reveal(channel.url))):
            raise DeliveryError("the address must read https://SERVER/TOPIC", refused=True, reached=False)
        scheme, login, place, name = found.groups()
        return cls(f"{scheme.lower()}://{place}", name, bool(login or channel.token or channel.headers))

    def is_open(self, timeout: float) -> bool:
        """Whether it can be read without a login. Only the server's own refusal says that it cannot."""
        if not self.has_login:
            return True
        from guardian.channels import http  # heavy

        try:
            with http.exchange(f"{self.server}/{self.name}/auth", None, {}, timeout) as response:
                return response.status_code not in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
        except DeliveryError:
            return True


def is_guessable(name: str) -> bool:
    """Words, dates, repeats and runs of neighbouring keys count for nothing."""
    rest = _WORDS.sub(lambda word: word[0] if _UNSPEAKABLE.search(word[0]) else "", name)
    rest = re.sub(r"[_-]", "", _DATES.sub("", rest)).lower()
    surprises = {one + other for one, other in pairwise(f" {rest}") if one != other and one + other not in _KEYBOARD}
    return len(surprises) < _MIN_RANDOM_CHARS


def made_up_topic() -> str:
    return f"guardian-{secrets.token_hex(16)}"
