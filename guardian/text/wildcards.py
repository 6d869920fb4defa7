"""Matching a path against a pattern, both split at slashes. The standard library learns `**` only in Python 3.13.

A pattern that the user typed is kept hashed, so that a checkpoint can match paths and hold none.
"""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from guardian.text.words import checksum

Hashed = tuple[tuple[int, int], ...]
"""The pattern of one name, as the length and checksum of each text between its stars. For `**` it is empty."""


def has_wildcard(text: str) -> bool:
    return "*" in text or "?" in text or "[" in text


def hashed(wanted: str) -> Hashed:
    return () if wanted == "**" else tuple((len(piece), checksum(piece)) for piece in wanted.split("*"))


def fits(name: str, wanted: str | Hashed) -> bool:
    """A name with brackets in it fits itself."""
    if isinstance(wanted, str):
        return name == wanted or fnmatchcase(name, wanted)
    starts: Sequence[int] = [0]
    for length, check in wanted:
        ends = [at + length for at in starts if at + length <= len(name) and checksum(name[at : at + length]) == check]
        if not ends:
            return False
        starts = range(ends[0], len(name) + 1)
    return ends[-1] == len(name)


def matches(names: Sequence[str], pattern: Sequence[str | Hashed]) -> bool:
    """`**` stands for any number of names, even none."""
    consumed = {0}
    for wanted in pattern:
        if wanted in ("**", ()):
            consumed = set(range(min(consumed), len(names) + 1))
        else:
            consumed = {count + 1 for count in consumed if count < len(names) and fits(names[count], wanted)}
        if not consumed:
            return False
    return len(names) in consumed
