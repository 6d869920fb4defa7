"""Ids for transcripts that are known only by their file's name, such as `run-1/events.jsonl` and `run-2/events.jsonl`.

A name that is its file's alone is the id. Namesakes get as many of their folders as tell them apart.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable

Neighbours = tuple[tuple[str, str], ...]
"""The files in one folder that have namesakes: the name of each, and its id."""
_UUID = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", re.IGNORECASE)


def stem_of(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def can_clash(path: str) -> bool:
    """A UUID is an agent's own id, by which its hook and its resume command know the session."""
    return not _UUID.search(stem_of(path))


def told_apart(paths: Iterable[str]) -> dict[str, str]:
    """The ids of those that have a namesake, by path."""
    by_stem = defaultdict(set)
    for path in filter(can_clash, paths):
        by_stem[stem_of(path)].add(path)
    return {path: name for group in by_stem.values() if len(group) > 1 for path, name in _shortest(group).items()}


def by_folder(names: dict[str, str]) -> dict[str, Neighbours]:
    folders = defaultdict(list)
    for path, name in names.items():
        folders[os.path.dirname(path)].append((stem_of(path), name))
    return {folder: tuple(pairs) for folder, pairs in folders.items()}


def is_made_from(name: str, path: str) -> bool:
    """Whether a session's id comes from its path, and not from its records."""
    return any(f"/{whole}".endswith(f"/{name}") for whole in (path, os.path.splitext(path)[0]))


def _shortest(paths: set[str]) -> dict[str, str]:
    bare = {path: os.path.splitext(path)[0] for path in paths}
    uses = Counter(bare.values())  # in one folder, only the suffix differs
    parts = {path: (bare[path] if uses[bare[path]] == 1 else path).split("/") for path in paths}
    names: dict[str, str] = {}
    depth = 1
    while len(names) < len(paths):
        endings = {path: "/".join(parts[path][-depth:]) for path in paths}
        counts = Counter(endings.values())
        names = {path: ending for path, ending in endings.items() if counts[ending] == 1} | names
        depth += 1
    return names
