"""Word cues, kept as tables in which every row proves itself.

tests/test_cues.py finds each table, and fails on a row without an example that it alone matches,
or a table without a counter-example that none of its rows matches.
"""

import re
from collections.abc import Sequence
from functools import cached_property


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

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        either = "|".join(row.pattern for row in self.rows)
        return re.compile(self.within.replace("{}", f"(?:{either})"), self.flags)

    def search(self, text: str) -> re.Match[str] | None:
        if self.hints:
            hinted = text.lower() if self.flags & re.IGNORECASE else text
            if not any(map(hinted.__contains__, self.hints)):
                return None
        return self.pattern.search(text)
