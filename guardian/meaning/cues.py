"""Word cues, kept as tables in which every row proves itself.

tests/test_cues.py finds each table, and fails on a row without an example that it alone matches,
or a table without a counter-example that none of its rows matches.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from guardian.text.regexes import Regex

_SYNTAX_OR_CAPITAL = Regex(r"(?P<syntax>\\.|\(\?P)|[A-ZÀ-ÞА-Я]")
_LINE_CHARS = 1000


class Cue:
    """A regular expression, and texts that it is there to match."""

    def __init__(self, pattern: str, *examples: str) -> None:
        self.pattern, self.examples = pattern, examples


class Line(NamedTuple):
    place: int
    text: str


class Cues:
    """Matches where any of its rows does. It is compiled on first use, so an unused table costs nothing.

    `within` is what all rows share, with {} for the row. `hints` are plain strings of which every
    match holds one. They are far quicker to find, so the rows are tried only on the lines that have them.
    """

    def __init__(
        self,
        *rows: Cue,
        unlike: Sequence[str],
        within: str = "{}",
        hints: Sequence[str] = (),
        flags: re.RegexFlag = re.IGNORECASE,
    ) -> None:
        self.rows, self.unlike, self.within, self.hints, self.flags = rows, unlike, within, hints, flags
        self._ignores_case = re.IGNORECASE in flags

    def search(self, text: str) -> re.Match[str] | None:
        if self._ignores_case:
            text = text.replace("İ", "i").lower()  # only İ would change its length
        if not self.hints:
            return self._pattern.search(text)
        for start, end in self._hinted_lines(text):
            if found := self._pattern.search(text, start, end):
                return found
        return None

    def last_line(self, text: str) -> Line | None:
        """It needs hints, and minds case."""
        for start, end in reversed(self._hinted_lines(text)):
            if self._pattern.search(line := text[start : min(end, start + _LINE_CHARS)]):
                return Line(start, line.strip(" ="))
        return None

    def count(self, text: str) -> int:
        """It needs hints, and minds case."""
        return sum(len(self._pattern.findall(text, start, end)) for start, end in self._hinted_lines(text))

    def removed_from(self, text: str) -> str:
        return self._as_written.sub("", text)

    def _hinted_lines(self, text: str) -> list[tuple[int, int]]:
        lines: dict[int, int] = {}
        for hint in self.hints:
            if hint in text:
                end = 0
                while (place := text.find(hint, end)) >= 0:
                    newline = text.find("\n", place)
                    start, end = text.rfind("\n", 0, place) + 1, len(text) if newline < 0 else newline
                    lines[start] = end
        return sorted(lines.items())

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        """To search a text in lower case is twice as quick as to ignore its case."""
        if not self._ignores_case:
            return self._as_written
        lowered = _SYNTAX_OR_CAPITAL.sub(lambda found: found["syntax"] or found[0].lower(), self._source)
        return re.compile(lowered, self.flags & ~re.IGNORECASE)

    @cached_property
    def _as_written(self) -> re.Pattern[str]:
        return re.compile(self._source, self.flags)

    @property
    def _source(self) -> str:
        either = "|".join(row.pattern for row in self.rows)
        return self.within.replace("{}", f"(?:{either})")
