"""Which files in the state folder are Guardian's.

The logs, the store and the lock have names that anybody might use. So a folder that the user chose is claimed
once, and only if each file with such a name shows that Guardian wrote it.
"""

import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from guardian.errors import UserError, reason
from guardian.hook import lock, own
from guardian.model.paths import state_folder
from guardian.model.settings import Settings
from guardian.store import database, logs, loose_files

_CLAIM = Path(own.FOLDER, "claimed")
_MADE_IT = b"Guardian made the folder above.\n"
_HEAD_BYTES = 4096
_LOCK_BYTES = 512
"""What the releases that claimed no folder filled their lock to."""
_BESIDE_STORE = ("-wal", "-shm", ".damaged")
_LOG_LINE = re.compile(rb'\{"schema":\d+,"(id|ts)":')


def claim(settings: Settings) -> Path:
    """The state folder, ready to be written to. Raises UserError rather than write over somebody else's file."""
    folder = state_folder(settings)
    try:
        if not (folder / _CLAIM).exists() and not lock.is_held(str(folder)):  # by an earlier release, whose turn it is
            require_free_names(settings)
            was_there = folder.exists()
            folder.mkdir(0o700, parents=True, exist_ok=True)
            if not settings.state_dir or not any(folder.iterdir()):  # one that is shared is not Guardian's to close
                folder.chmod(0o700)
            own.make_folder(own.path(str(folder)))
            _gather_loose_files(folder)
            own.write(str(folder / _CLAIM), b"" if was_there else _MADE_IT)
        for file in _named_files(folder):
            if file.stat().st_mode & 0o077:
                file.chmod(0o600)
    except OSError as error:
        raise UserError(f"{folder}: {reason(error)}. Set `state_dir` to a folder that you can write.") from None
    return folder


def require_free_names(settings: Settings) -> None:
    if foreign := _foreign_files(settings):
        raise UserError(f"{foreign[0]} is not Guardian's, which needs that name. Choose another `state_dir`.")


def delete_own_files(settings: Settings) -> int:
    """How many there were. A folder that Guardian made goes too, if that empties it."""
    folder = state_folder(settings)
    files = set(_named_files(folder)) - set(_foreign_files(settings))
    is_own_folder = not settings.state_dir or _head(folder / _CLAIM) == _MADE_IT
    _gather_loose_files(folder)
    for file in files:
        file.unlink()
    count = len(files) + sum(path.is_file() for path in (folder / own.FOLDER).rglob("*"))
    with suppress(FileNotFoundError):
        shutil.rmtree(folder / own.FOLDER)
    if is_own_folder:
        with suppress(OSError):
            folder.rmdir()
    return count


def _named_files(folder: Path) -> Iterator[Path]:
    names = [lock.NAME, database.NAME, *(database.NAME + suffix for suffix in _BESIDE_STORE)]
    files = [folder / name for name in names]
    for log in (logs.Log(folder, name) for name in logs.NAMES):
        files += [log.path, *log.rotated()]
    return (file for file in files if file.is_file())


def _foreign_files(settings: Settings) -> list[Path]:
    folder = state_folder(settings)
    if not settings.state_dir or (folder / _CLAIM).exists():
        return []
    return [file for file in _named_files(folder) if not _is_ours(file)]


def _is_ours(file: Path) -> bool:
    if file.name.startswith(database.NAME):
        return _has_our_store(file.parent)
    head = _head(file)
    return not head or (_is_our_lock(file) if file.name == lock.NAME else bool(_LOG_LINE.match(head)))


def _has_our_store(folder: Path) -> bool:
    """Beside Guardian's lock, even one that is too damaged to show its tables is."""
    store = folder / database.NAME
    if _is_our_lock(folder / lock.NAME):
        return True
    return store.exists() and (not _head(store) or b"CREATE TABLE snoozes" in store.read_bytes())


def _is_our_lock(file: Path) -> bool:
    return len(_head(file)) == _LOCK_BYTES


def _head(file: Path) -> bytes:
    if not file.is_file():
        return b""
    with open(file, "rb") as opened:
        return opened.read(_HEAD_BYTES)


def _gather_loose_files(folder: Path) -> None:
    """Only where an earlier release has run."""
    if not (folder / _CLAIM).exists() and any(map(_is_ours, _named_files(folder))):
        loose_files.gather(folder)
