"""Matching a path against a pattern, both split at slashes. The standard library learns `**` only in Python 3.13."""

from collections.abc import Sequence
from fnmatch import fnmatchcase


def has_wildcard(text: str) -> bool:
    return "*" in text or "?" in text or "[" in text


def fits(name: str, wanted: str) -> bool:
    """A name with brackets in it fits itself."""
    return name == wanted or fnmatchcase(name, wanted)


def matches(names: Sequence[str], pattern: Sequence[str]) -> bool:
    """`**` stands for any number of names, even none."""
    consumed = {0}
    for wanted in pattern:
        if wanted == "**":
            consumed = set(range(min(consumed), len(names) + 1))
        else:
            consumed = {count + 1 for count in consumed if count < len(names) and fits(names[count], wanted)}
        if not consumed:
            return False
    return len(names) in consumed
