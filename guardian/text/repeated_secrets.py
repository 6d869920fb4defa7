"""Keeps a call's secrets out of its error, which may repeat them where nothing shows them to be secrets."""

from collections.abc import Iterator
from typing import Self

from guardian.text.credentials import credentials
from guardian.text.redaction import MASK, mask_fields
from guardian.text.regexes import Regex
from guardian.text.suspects import suspects
from guardian.text.words import checksum

_MAX_CHARS, _MAX_SECRETS = 1000, 10
_MIN_SECRET_CHARS = 4  # a shorter one is too often a word of its own
_CHECKSUMS = 1 << 16  # so few that a checksum does not give its secret back
_WORD_START = Regex(r"(?<![A-Za-z\d])\S")

_Mark = tuple[int, int]
"""A secret's length and checksum."""


class Secrets:
    """Most calls neither fail nor are stored while they run, so their secrets are sought only when needed."""

    __slots__ = ("_fields", "_marks", "_text")

    def __init__(self, text: str = "", fields: object = None) -> None:
        self._text, self._fields = text, fields
        self._marks: list[_Mark] | None = None

    @classmethod
    def restored(cls, stored: str) -> Self:
        """From the text that `str()` once gave."""
        secrets = cls()
        secrets._marks = [divmod(int(number), _CHECKSUMS) for number in stored.split()]
        return secrets

    def __str__(self) -> str:
        return " ".join(str(length * _CHECKSUMS + check) for length, check in self._longest_first())

    def mask(self, line: str) -> str:
        for length, check in self._longest_first():
            for word in {line[found.start() :][:length] for found in _WORD_START.finditer(line)}:
                if _mark(word) == (length, check):
                    line = line.replace(word, MASK)
        return line

    def _longest_first(self) -> list[_Mark]:
        if self._marks is None:
            text = self._text[:_MAX_CHARS]
            secrets = [text[start:end].strip("\\\"'`") for start, end in (*credentials(text), *suspects(text))]
            secrets += _masked_values(self._fields, mask_fields(self._fields))
            marks = {_mark(secret) for secret in secrets if len(secret) >= _MIN_SECRET_CHARS}
            self._marks = sorted(marks, reverse=True)[:_MAX_SECRETS]
        return self._marks


def _mark(secret: str) -> _Mark:
    return len(secret), checksum(secret) % _CHECKSUMS


def _masked_values(value: object, masked: object) -> Iterator[str]:
    """What `mask_fields` took out of the one to make the other."""
    if isinstance(value, dict) and isinstance(masked, dict):
        value, masked = [*value.values()], [*masked.values()]
    if isinstance(value, list) and isinstance(masked, list):
        for pair in zip(value, masked, strict=True):
            yield from _masked_values(*pair)
    elif masked is MASK and isinstance(value, str | int):
        yield str(value)
