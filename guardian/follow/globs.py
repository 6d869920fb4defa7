"""Wildcard patterns, split at slashes, for both a scan and a single path from a file event.

The standard library cannot match `**` against one path before Python 3.13, and its scan runs
round symbolic links that loop.
"""

import os
from collections.abc import Iterator, Sequence

from guardian.text.wildcards import fits, has_wildcard, matches

__all__ = ["has_wildcard", "matches", "scan"]


def scan(folder: str, pattern: Sequence[str], visited: set[str] | None = None) -> Iterator[str]:
    """The regular files below a folder that match. Folders that cannot be read hold none."""
    head, rest = pattern[0], pattern[1:]
    if head == "**":
        visited = set() if visited is None else visited
        if (real := os.path.realpath(folder)) not in visited:
            visited.add(real)
            yield from scan(folder, rest or ["*"])
            for path in _children(folder, "*", folders=True):
                yield from scan(path, pattern, visited)
    elif rest:
        for path in _children(folder, head, folders=True):
            yield from scan(path, rest)
    else:
        yield from _children(folder, head, folders=False)


def _children(folder: str, wanted: str, folders: bool) -> list[str]:
    is_kind = os.path.isdir if folders else os.path.isfile
    if not has_wildcard(wanted):
        return [path] if is_kind(path := os.path.join(folder, wanted)) else []
    try:
        with os.scandir(folder) as entries:
            return [
                entry.path
                for entry in entries
                if (is_kind(entry) if entry.is_symlink() else entry.is_dir() if folders else entry.is_file())
                and fits(entry.name, wanted)
            ]
    except OSError:
        return []
