"""From settings and the environment to the transcripts that exist."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from glob import glob
from itertools import dropwhile
from pathlib import PurePath
from typing import NamedTuple

from guardian.follow.globs import Identity, Scan, identity_of
from guardian.follow.namesakes import Neighbours, by_folder, can_clash, stem_of, told_apart
from guardian.formats import DISCOVERABLE, KNOWN
from guardian.formats.base import Home
from guardian.model.paths import state_folder
from guardian.model.settings import Settings, Source
from guardian.text.wildcards import has_wildcard, matches

_SUFFIXES = (".jsonl", ".ndjson", ".json", ".db", ".sqlite", ".sqlite3", ".log")
_NEVER = ("-wal", "-shm", "-journal", ".gz", ".zst", ".xz", ".bz2", ".zip", ".meta.json", ".tmp", ".swp")
_SIDE_FILE = re.compile("|".join(re.escape(mark) for format in KNOWN for mark in format.side_files))


class Transcript(NamedTuple):
    path: str
    source: Source
    longer_name: str = ""
    """Set if another transcript's file has the same name."""
    neighbours: Neighbours = ()

    @property
    def name(self) -> str:
        """The id of its session, unless its records give one."""
        return self.longer_name or stem_of(self.path)

    def among(self, names: dict[str, str], folders: dict[str, Neighbours]) -> "Transcript":
        neighbours = folders.get(os.path.dirname(self.path)) if folders else None
        return self._replace(longer_name=names.get(self.path, ""), neighbours=neighbours) if neighbours else self


@dataclass(frozen=True)
class SearchPath:
    """A folder and a pattern below it, for one source."""

    source: Source
    root: str
    pattern: tuple[str, ...]
    own_folder: str = ""
    """Guardian's state, whose logs a wide pattern would otherwise feed back into it."""

    @classmethod
    def of(cls, source: Source, path: str, own_folder: str = "") -> "SearchPath":
        if os.path.isdir(path):
            return cls(source, os.path.abspath(path), ("**", "*"), own_folder)
        parts = PurePath(os.path.abspath(path)).parts
        wild = (n for n, part in enumerate(parts) if has_wildcard(part) and not os.path.exists(path))
        first = next(wild, len(parts) - 1)
        pattern = (*parts[first:], "*") if parts[-1] == "**" else parts[first:]
        return cls(source, os.path.join(*parts[:first]), pattern, own_folder)

    @property
    def recursive(self) -> bool:
        return len(self.pattern) > 1

    def __str__(self) -> str:
        return os.path.join(self.root, *self.pattern)

    def files(self, scan: Scan | None = None) -> Iterator[str]:
        found = (scan or Scan()).files(self.root, self.pattern)
        return filter(self._is_transcript, found) if has_wildcard(self.pattern[-1]) else found

    def holds(self, path: str) -> bool:
        below = path.removeprefix(self.root.rstrip("/") + "/")
        if below == path or not matches(below.split("/"), self.pattern):
            return False
        return not has_wildcard(self.pattern[-1]) or self._is_transcript(path)

    def _is_transcript(self, path: str) -> bool:
        """For a file that only a wildcard names."""
        folder, _, name = path.rpartition("/")
        if self.pattern[-1] == "*" and self.source.format == "auto" and not name.lower().endswith(_SUFFIXES):
            return False
        superseded = name.endswith(".json") and os.path.exists(path + "l")  # converted, and left behind
        return not (name.endswith(_NEVER) or _SIDE_FILE.search(name) or superseded or folder == self.own_folder)


class Places:
    """Where to look. An idle daemon does little else than ask, so what cannot change is worked out once."""

    def __init__(self, settings: Settings) -> None:
        self._own_folder = str(state_folder(settings))
        self._configured = [(source, source.path) for source in settings.sources if source.path]
        named = {source.name: source for source in settings.sources if not source.path}
        self._homes = [
            (replace(named.get(format.name, Source(format.name)), format=format.name), folder, home.patterns)
            for format in DISCOVERABLE
            if settings.discover or format.name in named
            for home in format.homes
            if (folder := folder_of(home))
        ]

    def search_paths(self) -> list[SearchPath]:
        """Configured sources come first, so that they win a file that discovery also finds.

        Disabled ones are listed too, since the files they match must not be read under another name.
        """
        found = [SearchPath.of(source, path, self._own_folder) for source, path in self._configured]
        for source, base, patterns in self._homes:
            for folder in sorted(glob(base)) if base.endswith("*") else [base]:
                found += _below(source, folder, patterns)
        return found


def search_paths(settings: Settings) -> list[SearchPath]:
    return Places(settings).search_paths()


def transcripts(search_paths: Iterable[SearchPath], scan: Scan | None = None) -> list[Transcript]:
    """Each file once, under the first source that matches it."""
    found = _distinct(Transcript(path, place.source) for place in search_paths for path in place.files(scan))
    if scan:
        scan.paths = {identity: transcript.path for identity, transcript in found.items()}
    enabled = [transcript for transcript in found.values() if transcript.source.enabled]
    return _with_names(enabled, [transcript.path for transcript in enabled if transcript.source.path])


def named_apart(given: Iterable[Transcript], search_paths: Iterable[SearchPath]) -> list[Transcript]:
    """Transcripts from a command line, each once, and with the ids that the daemon would give them."""
    found = list(_distinct(given).values())
    paths = [transcript.path for transcript in found if transcript.source.path or not transcript.source.name]
    if any(transcript.source.path and can_clash(transcript.path) for transcript in found):
        known = set(map(identity_of, paths))
        configured = transcripts(search_path for search_path in search_paths if search_path.source.path)
        paths += [other.path for other in configured if identity_of(other.path) not in known]
    return _with_names(found, paths)


def _distinct(found: Iterable[Transcript]) -> dict[Identity | str, Transcript]:
    """Of several paths to one file, that of the first source, and within it the one through the fewest links."""
    chosen: dict[Identity | str, Transcript] = {}
    for transcript in found:
        identity = identity_of(transcript.path) or transcript.path
        rival = chosen.setdefault(identity, transcript)
        if rival.path != transcript.path and rival.source == transcript.source:
            chosen[identity] = min(rival, transcript, key=_indirectness)
    return chosen


def _indirectness(transcript: Transcript) -> tuple[int, str]:
    path = PurePath(transcript.path)
    return sum(map(os.path.islink, (path, *path.parents))), transcript.path


def _with_names(found: list[Transcript], paths: list[str]) -> list[Transcript]:
    """Only `paths` can be namesakes: the agents that Guardian finds itself give their sessions ids of their own."""
    names = told_apart(paths)
    folders = by_folder(names)
    return [transcript.among(names, folders) for transcript in found]


def transcript_at(path: str, search_paths: Iterable[SearchPath]) -> Transcript | None:
    source = next((search_path.source for search_path in search_paths if search_path.holds(path)), None)
    return Transcript(path, source) if source and source.enabled else None


def subagents_of(transcript: Transcript) -> list[Transcript]:
    folder = os.path.splitext(transcript.path)[0]
    patterns = [format.subagents.split("/") for format in KNOWN if format.subagents]
    return [Transcript(path, transcript.source) for pattern in patterns for path in Scan().files(folder, pattern)]


WHERE_TO_START = "Start an agent, or name its files under `sources` in the configuration (`guardian config init`)."


def looked_in(search_paths: list[SearchPath]) -> str:
    looked = "".join(f"\n  {search_path}" for search_path in search_paths if search_path.source.enabled)
    return f"No agent's transcripts were found. Guardian looked in:{looked or ' no place; `discover` is off.'}"


def nothing_found(search_paths: list[SearchPath]) -> str:
    return f"{looked_in(search_paths)}\n{WHERE_TO_START}"


def folder_of(home: Home) -> str:
    overridden = (os.environ[name] + rest for name, rest in home.overrides if os.environ.get(name))
    return os.path.expanduser(next(overridden, home.default))


@lru_cache(maxsize=256)
def _below(source: Source, folder: str, patterns: tuple[str, ...]) -> list[SearchPath]:
    """An empty pattern means that `folder` is the file."""
    found = []
    for pattern in patterns:
        parts = (*PurePath(os.path.abspath(folder)).parts, *(below := PurePath(pattern).parts))
        depth = max(1, len(list(dropwhile(lambda part: not has_wildcard(part), below))))
        found.append(SearchPath(source, os.path.join(*parts[:-depth]), parts[-depth:]))
    return found
