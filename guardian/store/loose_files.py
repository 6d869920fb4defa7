"""Releases up to 0.2.0 kept their working files beside the logs. Their brakes and open prompts must carry over."""

import json
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from guardian.hook import mailbox, own, signals

_SESSION_ID = re.compile(r"[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}")
_MAX_BYTES = 1 << 20


def gather(folder: Path) -> None:
    """Into Guardian's own folder. Whatever else lies in `mailbox/` or `signals/` is somebody else's, and stays."""
    for box in filter(_is_mailbox, (folder / "mailbox").glob("*/")):
        own.make_folder(str(folder / mailbox.FOLDER))
        shutil.copytree(box, folder / mailbox.FOLDER / box.name, dirs_exist_ok=True)
        shutil.rmtree(box)
        _remove_if_empty(box.parent)
    for file in (folder / "signals").glob("*"):
        fields = _fields_in(file)
        is_signal = fields.keys() >= {"status", "ancestors"}
        if is_signal:
            _convert_signal(file, fields, folder / signals.FOLDER / file.name)
        if is_signal or fields.keys() == {"pid_domain", "sightings"}:
            file.unlink()
            _remove_if_empty(file.parent)
    if (socket := folder / "brake.sock").is_socket():
        socket.unlink()
        (folder / "brake.armed").unlink(missing_ok=True)


def _is_mailbox(box: Path) -> bool:
    names = [file.name for file in box.iterdir()]
    holds_nothing_else = all(name == mailbox.RESTRAINT or name.endswith((".waiting", ".taken")) for name in names)
    return holds_nothing_else and (mailbox.RESTRAINT in names or bool(_SESSION_ID.fullmatch(box.name)))


def _fields_in(file: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError, RecursionError):
        if file.is_file() and file.stat().st_size <= _MAX_BYTES:
            return dict(json.loads(file.read_bytes()))
    return {}


def _convert_signal(old: Path, fields: dict[str, Any], new: Path) -> None:
    """Unless today's hook has written since. The old one knew of one prompt at most, and not for which call."""
    if new.exists():
        return
    written_at = old.stat().st_mtime
    pid, _ = fields.get("agent") or (None, None)
    dialogs = [{"thread": "", "mark": 0, "at": written_at}] if fields["status"] == "approval" else []
    kept: dict[str, Any] = {name: fields[name] for name in ("namespace", "transcript", "ancestors") if name in fields}
    signal = {"closed": fields["status"] == "closed", "dialogs": dialogs, "agent": pid, **kept}
    own.make_folder(str(new.parent))
    own.write(str(new), json.dumps(signal).encode(), written_at)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
