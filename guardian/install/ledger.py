"""The list of the folders and backups that Guardian has made, whose names and content cannot show that."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from guardian.hook import own
from guardian.model.paths import default_config


def listed() -> set[Path]:
    try:
        return set(map(Path, json.loads(_file().read_bytes())))
    except (OSError, ValueError, TypeError):
        return set()


def add(*paths: Path) -> None:
    """Where there can be no ledger, they are merely never removed."""
    with suppress(OSError):
        make_folder(_file().parent)
        _save(listed() | {path.resolve() for path in paths})


def drop(path: Path) -> None:
    if path.resolve() in listed():
        _save(listed() - {path.resolve()})


def make_folder(folder: Path) -> None:
    """With its parents, and listed. The ledger's own folder shows by its name whose it is."""
    missing = [path for path in (*reversed(folder.parents), folder) if not path.exists()]
    for path in missing:
        path.mkdir(0o700)
    if others := [path for path in missing if path != _file().parent]:
        add(*others)


def tidy() -> None:
    """Removes the listed folders that are empty again, and the ledger once it only stands in the way of the rest."""
    _remove_if_empty(listed())
    left = {path for path in listed() if path.exists()}
    lists_only_its_parents = left <= set(_file().resolve().parents)
    if not left or (lists_only_its_parents and os.listdir(_file().parent) == [_file().name]):
        delete()
    else:
        _save(left)


def delete() -> None:
    """With those of the listed folders that are then empty."""
    folders = listed()
    _file().unlink(missing_ok=True)
    _remove_if_empty([_file().parent])
    _remove_if_empty(folders)


def _remove_if_empty(folders: Iterable[Path]) -> None:
    for folder in sorted(folders, reverse=True):  # the inner ones first
        with suppress(OSError):
            folder.rmdir()


def _file() -> Path:
    return default_config().with_name("made.json")


def _save(paths: set[Path]) -> None:
    own.write(str(_file()), json.dumps(sorted(map(str, paths)), indent=2).encode())
