"""One daemon for each state folder. The kernel frees the lock however the process ends.

`guardian-hook` imports this module, so it must stay light.
"""

import fcntl
import os
import time

NAME = "daemon.lock"
_NOTE_BYTES = 512
"""The file is filled when it is taken, so that a fault can be noted in it on a full disk."""


def acquire(folder: str) -> int | None:
    """The descriptor that holds the lock, or None if another process does."""
    descriptor = os.open(os.path.join(folder, NAME), os.O_RDWR | os.O_CREAT, 0o600)
    for _ in range(10):  # `is_held` takes the lock for an instant
        if _try(descriptor, fcntl.LOCK_EX):
            os.utime(descriptor)
            note_fault(descriptor, "")
            return descriptor
        time.sleep(0.02)
    os.close(descriptor)
    return None


def is_held(folder: str) -> bool:
    try:
        descriptor = os.open(os.path.join(folder, NAME), os.O_RDONLY)
    except OSError:
        return False
    try:
        return not _try(descriptor, fcntl.LOCK_SH)
    finally:
        os.close(descriptor)


def note_fault(descriptor: int, fault: str) -> None:
    try:
        os.pwrite(descriptor, fault.encode(errors="replace")[:_NOTE_BYTES].ljust(_NOTE_BYTES), 0)
    except OSError:
        return


def noted_fault(folder: str) -> str:
    with open(os.path.join(folder, NAME), encoding="utf-8", errors="replace") as file:
        return file.read(_NOTE_BYTES).strip()


def _try(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
