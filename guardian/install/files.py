"""Writing a file that is the user's."""

import os
import shutil
from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    """All at once, and through a symbolic link, as into a folder of dotfiles. A new file is for its owner only."""
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f"{target.name}.{os.getpid()}")
    try:
        draft.touch(0o600)
        draft.write_bytes(content)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
