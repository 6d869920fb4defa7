"""From settings and the environment to the transcripts that exist."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from glob import glob
from pathlib import PurePath
from typing import NamedTuple

from guardian.follow import globs
from guardian.formats import KNOWN
from guardian.formats.base import Home
from guardian.places import state_folder
from guardian.settings import Settings, Source

_SUFFIXES = (".jsonl", ".ndjson", ".json", ".db", ".sqlite", ".sqlite3", ".log")
_NEVER = ("-wal", "-shm", "-journal", ".gz", ".zst", ".xz", ".bz2", ".zip", ".meta.json", ".tmp", ".swp")
DISCOVERABLE = tuple(format for format in KNOWN if format.homes)


class Transcript(NamedTuple):
    path: str
    source: Source


@dataclass(frozen=True)
class Location:
    """A folder and a pattern below it, for one source."""

    source: Source
    root: str
    pattern: tuple[str, ...]
    own_folder: str = ""
    """Guardian's state, whose logs a wide pattern would otherwise feed back into it."""

    @classmethod
    def of(cls, source: Source, path: str, own_folder: str = "") -> "Location":
        if os.path.isdir(path):
            return cls(source, os.path.abspath(path), ("**", "*"), own_folder)
        parts = PurePath(os.path.abspath(path)).parts
        wild = (n for n, part in enumerate(parts) if globs.has_wildcard(part) and not os.path.exists(path))
        first = next(wild, len(parts) - 1)
        pattern = parts[first:] + ("*",) * (parts[-1] == "**")
        return cls(source, os.path.join(*parts[:first]), pattern, own_folder)

    def __str__(self) -> str:
        return os.path.join(self.root, *self.pattern)

    def files(self) -> Iterator[str]:
        return filter(self._is_wanted, globs.scan(self.root, self.pattern))

    def holds(self, path: str) -> bool:
        below = path.removeprefix(self.root.rstrip("/") + "/")
        return below != path and globs.matches(below.split("/"), self.pattern) and self._is_wanted(path)

    def _is_wanted(self, path: str) -> bool:
        if not globs.has_wildcard(self.pattern[-1]):
            return True
        name = os.path.basename(path)
        return not (
            name.endswith(_NEVER)
            or (self.pattern[-1] == "*" and self.source.format == "auto" and not name.lower().endswith(_SUFFIXES))
            or any(mark in name for format in KNOWN for mark in format.side_files)
            or (name.endswith(".json") and os.path.exists(path + "l"))  # converted, and left behind
            or os.path.dirname(path) == self.own_folder
        )


def locations(settings: Settings) -> list[Location]:
    """Configured sources come first, so that they win a file that discovery also finds.

    Disabled ones are listed too, since the files they match must not be read under another name.
    """
    own_folder = str(state_folder(settings))
    found = [Location.of(source, source.path, own_folder) for source in settings.sources if source.path]
    named = {source.name: source for source in settings.sources if not source.path}
    for format in DISCOVERABLE:
        if settings.discover or format.name in named:
            source = replace(named.get(format.name, Source(format.name)), format=format.name)
            found += [location for home in format.homes for location in _at_home(source, home)]
    return found


def transcripts(places: Iterable[Location]) -> Iterator[Transcript]:
    """Each file once, under the first source that matches it."""
    seen: set[str] = set()
    for location in places:
        for path in location.files():
            if path not in seen and location.source.enabled:
                yield Transcript(path, location.source)
            seen.add(path)


def transcript_at(path: str, places: Iterable[Location]) -> Transcript | None:
    source = next((location.source for location in places if location.holds(path)), None)
    return Transcript(path, source) if source and source.enabled else None


def subagents_of(transcript: Transcript) -> list[Transcript]:
    folder = os.path.splitext(transcript.path)[0]
    patterns = [format.subagents.split("/") for format in KNOWN if format.subagents]
    return [Transcript(path, transcript.source) for pattern in patterns for path in globs.scan(folder, pattern)]


def nothing_found(places: list[Location]) -> str:
    looked = "".join(f"\n  {location}" for location in places if location.source.enabled)
    return (
        f"No agent's transcripts were found. Guardian looked in:{looked or ' no place; `discover` is off.'}\n"
        "Start an agent, or name its files under `sources` in the configuration (`guardian config init`)."
    )


def folder_of(home: Home) -> str:
    overridden = (os.environ[name] + rest for name, rest in home.overrides if os.environ.get(name))
    return os.path.expanduser(next(overridden, home.default))


def _at_home(source: Source, home: Home) -> Iterator[Location]:
    if not (base := folder_of(home)):
        return
    for folder in sorted(glob(base)) if base.endswith("*") else [base]:
        for pattern in home.patterns:
            parts = PurePath(pattern).parts
            if not parts:
                yield Location.of(source, folder)
                continue
            first = next((n for n, part in enumerate(parts) if globs.has_wildcard(part)), len(parts) - 1)
            yield Location(source, os.path.abspath(os.path.join(folder, *parts[:first])), parts[first:])
