"""What an agent's memory files hold. It may write them unseen, so they are read from the disk."""

import os
from collections.abc import Iterable
from functools import lru_cache
from glob import escape

from guardian.states.tracker import View
from guardian.text.words import Words, keywords, share

COVERED = 0.6
"""The share of a sentence's keywords that a summary or a line of memory must have, to count as holding it."""
SUMMARY_CHARS = 100_000
_MAX_FILES, _MAX_LINES = 30, 500


def memory_lines(view: View) -> list[Words]:
    session, disk = view.session, view.context.disk
    patterns = expanded(view.format.memory_files, session.cwd, session.path)
    paths = [path for pattern in patterns for path in disk.find(pattern)[-_MAX_FILES:]]
    return [words for path in paths for words in _keywords_by_line(disk.text(path))]


def holds(memory: list[Words], words: Words) -> bool:
    return any(share(words, line) >= COVERED for line in memory)


def expanded(patterns: Iterable[str], cwd: str | None, transcript: str) -> list[str]:
    """A format's patterns, with {cwd} and {folder} filled in."""
    folders = {"cwd": escape(cwd or ""), "folder": escape(os.path.dirname(transcript))}
    return [os.path.normpath(pattern.format(**folders)) for pattern in patterns if cwd or "{cwd}" not in pattern]


@lru_cache(maxsize=64)
def _keywords_by_line(text: str) -> list[Words]:
    return [words for line in text.splitlines()[:_MAX_LINES] if (words := keywords(line))]
