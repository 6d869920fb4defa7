"""Which instruction files each client loads."""

import os
from collections.abc import Iterable
from functools import lru_cache
from glob import escape
from itertools import islice
from pathlib import PurePath
from typing import NamedTuple

from guardian.formats.fields import embedded
from guardian.states.context import Disk
from guardian.text.regexes import Regex
from guardian.text.wildcards import matches

MAX_FILES = 40
_IMPORT_OR_CODE = Regex(r"(?s:```.*?```)|`[^`\n]*`|(?<!\S)@([\w~./-]+\.md)\b")


class Loader(NamedTuple):
    """How one client finds its files. Spaces part its patterns; of those joined by `|` it loads the first found."""

    home: str
    """The client's own folder; or, as `/projects/`, what follows that folder in the path of a transcript."""
    own: str
    """Patterns within that folder."""
    project: str
    """These hold in the project and in the folders above it."""
    stops_at_repository: bool = True
    climbs_without_one: bool = True
    chooses_once: bool = False
    """It chooses among alternatives for all folders at once, and not for each."""
    imports: bool = False
    records_own: bool = True
    """Where its transcript lists the files, its own are among them."""


_OPENCODE = Loader("~/.config/opencode", "AGENTS.md|~/.claude/CLAUDE.md", "AGENTS.md|CLAUDE.md", chooses_once=True)
_CODEX, _PI = "AGENTS.override.md|AGENTS.md", "AGENTS.override.md|AGENTS.md|CLAUDE.md"
_LOADERS = {
    # The versions that also load AGENTS.md list their files in the transcript.
    "claude-code": Loader(
        "/projects/",
        "CLAUDE.md rules/**/*.md",
        "CLAUDE.md CLAUDE.local.md .claude/CLAUDE.md .claude/rules/**/*.md",
        stops_at_repository=False,
        imports=True,
    ),
    "codex": Loader("/sessions/", _CODEX, _CODEX, climbs_without_one=False),
    "gemini-cli": Loader("/tmp/", "GEMINI.md", "GEMINI.md", climbs_without_one=False, imports=True, records_own=False),
    "qwen-code": Loader(
        "/projects/",
        "QWEN.md AGENTS.md rules/**/*.md",
        "QWEN.md AGENTS.md .qwen/QWEN.local.md .qwen/rules/**/*.md",
        imports=True,
    ),
    "copilot-cli": Loader(
        "/session-state/",
        "copilot-instructions.md instructions/**/*.instructions.md",
        "AGENTS.md CLAUDE.md GEMINI.md .github/copilot-instructions.md .github/instructions/**/*.instructions.md",
        climbs_without_one=False,
        imports=True,
    ),
    "pi": Loader("/sessions/", _PI, _PI, stops_at_repository=False),
    "opencode": _OPENCODE,
    "kilo": _OPENCODE._replace(home="~/.config/kilo"),
}


def loaded_files(format: str, project: str | None, transcript: str, disk: Disk, listed: bool = False) -> list[str]:
    """With those that they import. If the transcript has `listed` the files, only those that it leaves out."""
    if not (loader := _LOADERS.get(format)) or (listed and loader.records_own):
        return []
    home = loader.home if loader.home.startswith("~") else transcript.rpartition(loader.home)[0]
    paths = _found(loader.own, (home,), disk) if home else []
    if project and os.path.isabs(project) and not listed:
        folders = _folders(loader, project, disk)
        for group in [folders] if loader.chooses_once else [(folder,) for folder in folders]:
            paths += _found(loader.project, group, disk)
        paths = _as_configured(paths, format, home, folders, disk)
    paths = list(dict.fromkeys(paths))
    for path in islice(paths, MAX_FILES if loader.imports else 0):  # it grows, so imports are followed in turn
        imported = _found(_imports(disk.text(path)), (os.path.dirname(path),), disk)
        paths += [one for one in dict.fromkeys(imported) if one not in paths]
    return paths


def _as_configured(paths: list[str], format: str, home: str, folders: tuple[str, ...], disk: Disk) -> list[str]:
    """Two clients have a setting that takes files away or adds some."""
    if format == "claude-code" and paths:
        files = [f"{home}/settings.json", *(f"{folders[0]}/.claude/settings{end}.json" for end in ("", ".local"))]
        excluded = [pattern.split("/") for pattern in _setting("claudeMdExcludes", files, disk)]
        return [path for path in paths if not any(matches(path.split("/"), pattern) for pattern in excluded)]
    if format in ("opencode", "kilo"):
        added = _setting("instructions", [f"{folder}/{format}.json" for folder in (home, *folders)], disk)
        return paths + _found(" ".join(added), folders, disk)
    return paths


def _folders(loader: Loader, project: str, disk: Disk) -> tuple[str, ...]:
    folders = _upwards(project)
    for n, folder in enumerate(folders if loader.stops_at_repository else ()):
        if disk.modified(f"{folder}/.git") is not None:
            return folders[: n + 1]
    return folders if loader.climbs_without_one else folders[:1]


@lru_cache(maxsize=64)
def _upwards(folder: str) -> tuple[str, ...]:
    return folder, *map(str, PurePath(folder).parents)


def _found(patterns: str, folders: tuple[str, ...], disk: Disk) -> list[str]:
    paths: list[str] = []
    for alternatives in _places(patterns, folders):
        for places in alternatives:
            if found := [path for place in places for path in disk.find(place)]:
                paths += found
                break
    return paths


@lru_cache(maxsize=256)
def _places(patterns: str, folders: tuple[str, ...]) -> list[list[list[str]]]:
    """For each pattern and each of its alternatives, where to look. Every prompt asks again."""

    def within(folder: str, name: str) -> str:
        return name if name.startswith("~") else os.path.normpath(os.path.join(escape(folder), name))

    return [[[within(folder, name) for folder in folders] for name in one.split("|")] for one in patterns.split()]


@lru_cache(maxsize=64)
def _imports(text: str) -> str:
    return " ".join(_IMPORT_OR_CODE.findall(text)) if "@" in text else ""


def _setting(key: str, files: Iterable[str], disk: Disk) -> list[str]:
    """The strings that a client's settings files list under one key."""
    settings = (embedded(text.lstrip()) for file in files if key in (text := disk.text(file)))
    lists = (one.get(key) for one in settings if isinstance(one, dict))
    return [item for items in lists if isinstance(items, list) for item in items if isinstance(item, str)]
