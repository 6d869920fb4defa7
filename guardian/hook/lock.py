"""One daemon for each state folder. The kernel frees the lock however the process ends.

`guardian-hook` imports this module, so it must stay light.
"""

import fcntl
import os
import time

NAME = "daemon.lock"


def acquire(folder: str) -> int | None:
    """The descriptor that holds the lock, or None if another process does."""
    descriptor = os.open(os.path.join(folder, NAME), os.O_RDWR | os.O_CREAT, 0o600)
    for _ in range(10):  # `is_held` takes the lock for an instant
        if _try(descriptor, fcntl.LOCK_EX):
            os.utime(descriptor)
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


def _try(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
