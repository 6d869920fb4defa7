"""Word cues, kept as tables in which every row proves itself.

tests/test_cues.py finds each table, and fails on a row without an example that it alone matches,
or a table without a counter-example that none of its rows matches.
"""

import re
from collections.abc import Sequence
from functools import cached_property

from guardian.text.regexes import Regex

_SYNTAX_OR_CAPITAL = Regex(r"(?P<syntax>\\.|\(\?P)|[A-ZÀ-ÞА-Я]")


class Cue:
    """A regular expression, and texts that it is there to match."""

    def __init__(self, pattern: str, *examples: str) -> None:
        self.pattern, self.examples = pattern, examples


class Cues:
    """Matches where any of its rows does. It is compiled on first use, so an unused table costs nothing.

    `within` is what all rows share, with {} for the row. `hints` are plain strings of which every
    match holds one; looking for them first is far quicker than the pattern.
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
        self._minds_case_in_places = any("(?-i:" in row.pattern for row in rows)

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self._source, self.flags)

    def search(self, text: str) -> re.Match[str] | None:
        """A table that ignores case searches the text in lower case, which is twice as quick."""
        folded = text.replace("İ", "i").lower() if self._ignores_case else text  # only İ would change its length
        if self.hints and not any(map(folded.__contains__, self.hints)):
            return None
        if self._ignores_case and not self._minds_case_in_places:
            return self._lower_case_pattern.search(folded)
        return self.pattern.search(text)

    @property
    def _source(self) -> str:
        either = "|".join(row.pattern for row in self.rows)
        return self.within.replace("{}", f"(?:{either})")

    @cached_property
    def _lower_case_pattern(self) -> re.Pattern[str]:
        lowered = _SYNTAX_OR_CAPITAL.sub(lambda found: found["syntax"] or found[0].lower(), self._source)
        return re.compile(lowered, self.flags & ~re.IGNORECASE)
