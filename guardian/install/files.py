"""Writing outside the state folder, and the ledger of what Guardian has made there.

The ledger lists folders and backups, whose names and content cannot show who made them.
"""

import codecs
import errno
import json
import os
import stat
from contextlib import suppress
from pathlib import Path

from guardian.hook import own
from guardian.model.paths import default_config


def read_text(path: Path) -> str:
    """With plain newlines and no BOM. A missing file is empty."""
    return path.read_text(encoding="utf-8-sig") if path.exists() else ""


def styled_like(path: Path, text: str) -> bytes:
    """With the BOM and the line ends that the file has."""
    old = path.read_bytes() if path.exists() else b""
    mark = codecs.BOM_UTF8 if old.startswith(codecs.BOM_UTF8) else b""
    return mark + text.replace("\n", "\r\n" if b"\r\n" in old else "\n").encode()


def write_private(path: Path, content: bytes) -> None:
    """All at once, and through a symbolic link, as into a folder of dotfiles."""
    target = path.resolve()
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only", str(path))
    make_folder(target.parent)
    own.write(str(target), content)


def write_theirs(path: Path, content: bytes) -> None:
    """Who may read another program's file is not Guardian's to change."""
    mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else 0o600
    write_private(path, content)
    path.chmod(mode)


def make_folder(folder: Path) -> None:
    missing = [path for path in (*reversed(folder.parents), folder) if not path.exists()]
    for path in missing:
        path.mkdir(0o700)
    if unnamed := [path for path in missing if path != _ledger().parent]:
        note_made(*unnamed)


def note_made(*paths: Path) -> None:
    """Where there can be no ledger, they are merely never removed."""
    with suppress(OSError):
        make_folder(_ledger().parent)
        _save(made() | {path.resolve() for path in paths})


def made() -> set[Path]:
    try:
        return set(map(Path, json.loads(_ledger().read_bytes())))
    except (OSError, ValueError, TypeError):
        return set()


def tidy(*unlisted: Path) -> None:
    """Removes the folders that Guardian made and that are empty again, and last the ledger."""
    ledger, listed = _ledger(), made() - {path.resolve() for path in unlisted}
    _remove_empty(listed)
    left = {path for path in listed if path.exists()}
    around = left.intersection(ledger.resolve().parents)
    if left - around or (around and len(os.listdir(ledger.parent)) > 1):
        _save(left)
    else:
        forget(left)


def forget(listed: set[Path]) -> None:
    """Deletes the ledger, and those of the `listed` folders that are then empty."""
    _ledger().unlink(missing_ok=True)
    _remove_empty({_ledger().parent})
    _remove_empty(listed)


def _remove_empty(folders: set[Path]) -> None:
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            folder.rmdir()


def _ledger() -> Path:
    return default_config().with_name("made.json")


def _save(paths: set[Path]) -> None:
    own.write(str(_ledger()), json.dumps(sorted(map(str, paths)), indent=2).encode())
