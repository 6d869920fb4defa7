"""Reading and writing files outside the state folder."""

import codecs
import errno
import os
import stat
from pathlib import Path

from guardian.hook import own
from guardian.install import ledger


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
    ledger.make_folder(target.parent)
    own.write(str(target), content)


def write_theirs(path: Path, content: bytes) -> None:
    """Who may read another program's file is not Guardian's to change."""
    mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else 0o600
    write_private(path, content)
    path.chmod(mode)
