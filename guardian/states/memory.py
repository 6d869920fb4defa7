"""What an agent's memory files hold. It may write them unseen, so they are read from the disk."""

import os
from functools import lru_cache
from glob import escape

from guardian.states.tracker import View
from guardian.text.words import Words, keywords

_MAX_FILES, _MAX_LINES = 30, 500


def memory_lines(view: View) -> list[Words]:
    session, disk = view.session, view.context.disk
    folder = os.path.dirname(session.path)
    patterns = [
        os.path.normpath(pattern.format(cwd=escape(session.cwd or ""), folder=escape(folder)))
        for pattern in view.format.memory_files
        if session.cwd or "{cwd}" not in pattern
    ]
    paths = [path for pattern in patterns for path in disk.find(pattern)[-_MAX_FILES:]]
    return [words for path in paths for words in _keywords_by_line(disk.text(path))]


@lru_cache(maxsize=64)
def _keywords_by_line(text: str) -> list[Words]:
    return [words for line in text.splitlines()[:_MAX_LINES] if (words := keywords(line))]
