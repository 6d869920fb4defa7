"""The only form in which transcript text is kept."""

from collections.abc import Callable
from functools import lru_cache
from typing import Self

from guardian.text import clip
from guardian.text.redaction import printable, redact

MAX_CHARS = 200
_SLACK_CHARS = 400  # redaction sees past the cut, so that a key which straddles it is still recognised


class Excerpt:
    """A short piece of transcript text whose only way out is `str()`, which redacts it.

    Most excerpts are dropped unseen, so the work waits until one is shown or stored.
    """

    __slots__ = ("_limit", "_mask", "_safe", "_text")

    def __init__(self, text: str = "", limit: int = MAX_CHARS, mask: Callable[[str], str] = str) -> None:
        """`mask` takes out the secrets that only the caller knows."""
        self._text = text[: limit + _SLACK_CHARS]
        self._limit, self._mask = limit, mask
        self._safe = False

    @classmethod
    def restored(cls, safe_text: str) -> Self:
        """An excerpt from text that needs no redaction: what `str()` once gave, or Guardian's own words."""
        excerpt = cls.__new__(cls)  # a report restores thousands
        excerpt._text, excerpt._safe = safe_text, True
        return excerpt

    def __str__(self) -> str:
        if not self._safe:
            self._text = clip(redact(printable(self._mask(self._text))), self._limit)
            self._safe, self._mask = True, str  # it may hold raw text
        return self._text

    def opens_with(self, words: str) -> bool:
        return self._text.startswith(words)

    def __bool__(self) -> bool:
        return bool(self._text)


def label(name: str | None) -> str:
    """A name from a transcript, such as a folder or a session's id, made fit to keep and to show."""
    return _label(name[: 2 * _SLACK_CHARS]) if name else ""


@lru_cache(maxsize=256)
def _label(name: str) -> str:
    return clip(redact(printable(name), keep_ids=True), _SLACK_CHARS)
