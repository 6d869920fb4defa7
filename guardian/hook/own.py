"""Guardian's working files, and the one way in which any file is written.

`state_dir` may hold other people's files, so all but the logs, the store and the lock lie in one folder there.
Whatever is in that folder is Guardian's to replace or delete.
`guardian-hook` imports this module, so it must stay light.
"""

import os

FOLDER = "guardian.d"


def path(state_folder: str, *names: str) -> str:
    return os.path.join(state_folder, FOLDER, *names)


def make_folder(folder: str) -> None:
    """One within `FOLDER`. It makes no state folder, so that a hook leaves nothing behind after a purge."""
    if os.path.isdir(folder):
        return
    if FOLDER in os.path.dirname(folder).split(os.sep):
        make_folder(os.path.dirname(folder))
    try:
        os.mkdir(folder, 0o700)
    except FileExistsError:  # another hook was quicker
        return


def write(file: str, content: bytes, modified: float | None = None) -> None:
    """All at once, and for its owner only, whatever file had the name before."""
    draft = f"{file}.{os.urandom(4).hex()}.draft"
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        with open(descriptor, "wb") as opened:
            opened.write(content)
        if modified:
            os.utime(draft, (modified, modified))
        os.replace(draft, file)
    except OSError:
        os.unlink(draft)
        raise
