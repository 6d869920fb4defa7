"""An agent's process: whether it runs, and how it ended.

What is asked often is read from /proc where there is one. psutil, which reads the rest, is imported on use,
since a command that meets no running agent has no need of it.
"""

import fcntl
import os
import signal
import struct
import time
import weakref
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path, PurePath
from typing import Self

from msgspec import Struct

from guardian.hook.signals import parent_and_start, pid_namespace, stat_of

_CENSUS_SECONDS = 5
_CLOCK_SLACK_SECONDS = 1
_TICKS = os.sysconf("SC_CLK_TCK")
_STAT_START, _STAT_EXIT = 19, 49
# From linux/pidfd.h. Of `struct pidfd_info`, only the first field (what is asked) and the exit status matter here.
_PIDFD_GET_INFO, _PIDFD_INFO_EXIT = 0xC040FF0B, 8
_PIDFD_INFO = struct.Struct("Q52xi")


class Process(Struct, frozen=True):
    """The start, in clock ticks since boot (without /proc, since 1970), tells it from a later process with its pid."""

    pid: int
    start: int

    @classmethod
    def of(cls, pid: int) -> Self | None:
        facts = _parent_and_start(pid)
        return cls(pid, facts[1]) if facts else None

    @classmethod
    def as_of(cls, pid: int, moment: float) -> Self | None:
        """The process that had the pid then, if it still runs."""
        process = cls.of(pid)
        return process if process and process.started_at <= moment + _CLOCK_SLACK_SECONDS else None

    def is_running(self) -> bool:
        return self.of(self.pid) == self

    def has_pid(self) -> bool:
        """Far cheaper than `is_running`, but true also of a dead process that its parent has not reaped."""
        try:
            os.getpgid(self.pid)
        except OSError:
            return False
        return True

    @property
    def started_at(self) -> float:
        return (booted_at() if has_proc() else 0) + self.start / _TICKS


class Handle:
    """Taken while a process runs, it tells afterwards how that ended. Linux says so from 6.15 on."""

    def __init__(self, process: Process) -> None:
        self.process, self._pidfd = process, None
        with suppress(OSError, AttributeError):
            self._pidfd = os.pidfd_open(process.pid)
            weakref.finalize(self, os.close, self._pidfd)

    def hung_up(self) -> bool | None:
        """Whether it was ended by the signal that a closing terminal sends. None if that cannot be learnt."""
        status = self._status()
        return None if status is None else os.waitstatus_to_exitcode(status) in (-signal.SIGHUP, 128 + signal.SIGHUP)

    def _status(self) -> int | None:
        stat = stat_of(self.process.pid)
        if stat[:1] == [b"Z"] and int(stat[_STAT_START]) == self.process.start:  # not reaped yet
            return int(stat[_STAT_EXIT])
        if self._pidfd is not None:
            with suppress(OSError):
                info = fcntl.ioctl(self._pidfd, _PIDFD_GET_INFO, _PIDFD_INFO.pack(_PIDFD_INFO_EXIT, 0))
                given, status = _PIDFD_INFO.unpack(info)
                return status if given & _PIDFD_INFO_EXIT else None
        return None


@cache
def has_proc() -> bool:
    return bool(stat_of(os.getpid()))


@cache
def pid_domain() -> str:
    """A pid means something only within one boot and one namespace. Empty if there is no /proc."""
    with suppress(OSError):
        return f"{Path('/proc/sys/kernel/random/boot_id').read_text().strip()} {pid_namespace()}"
    return ""


def booted_at() -> float:
    return time.time() - time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))


def lock_holder(path: str, program: str) -> Process | None:
    """Who has the file locked. Trying the lock instead might keep its owner from taking it."""
    if not has_proc() and os.path.exists(path):
        return next((process for process in instances_of(program) if _has_open(process.pid, path)), None)
    with suppress(OSError, ValueError):
        inode = os.stat(path).st_ino
        for line in Path("/proc/locks").read_text().splitlines():
            *_, pid, file, _, _ = line.split()
            # Some file systems give `stat` another device number, so the holder's own files settle it.
            if file.endswith(f":{inode}") and "->" not in line and _has_open(int(pid), path):
                return Process.of(int(pid))
    return None


def working_in(folder: str, program: str, started_by: float) -> list[Process]:
    """The instances of a program that work in a folder. Of a launcher and its child, only the launcher."""
    found = [process for process, cwd in instances_of(program).items() if cwd == folder]
    parents = {process: facts[0] for process in found if (facts := _parent_and_start(process.pid))}
    pids = {process.pid for process in parents}
    return [process for process, parent in parents.items() if parent not in pids and process.started_at <= started_by]


def instances_of(program: str) -> dict[Process, str]:
    """Each with its folder, as of a few seconds ago."""
    return _census(program, cache_epoch())


def cache_epoch() -> float:
    """It changes every few seconds. As an argument, it ages a cached answer."""
    return time.monotonic() // _CENSUS_SECONDS


def is_codex_server(process: Process) -> bool:
    import psutil

    with suppress(psutil.Error, OSError):
        return "app-server" in psutil.Process(process.pid).cmdline()
    return False


def _parent_and_start(pid: int) -> tuple[int, int] | None:
    if has_proc():
        return parent_and_start(pid)
    import psutil

    with suppress(psutil.Error, OSError, ValueError, OverflowError):
        process = psutil.Process(pid)
        if process.status() != psutil.STATUS_ZOMBIE:
            return process.ppid(), round(process.create_time() * _TICKS)
    return None


def _has_open(pid: int, path: str) -> bool:
    import psutil

    with suppress(psutil.Error, ValueError):
        return os.path.realpath(path) in (file.path for file in psutil.Process(pid).open_files())
    return False


@lru_cache(maxsize=8)
def _census(program: str, epoch: float) -> dict[Process, str]:
    """An interpreter counts by the script that it runs."""
    import psutil

    found = {}
    with suppress(OSError):
        for pid in psutil.pids():
            with suppress(psutil.Error):
                candidate = psutil.Process(pid)
                words = [PurePath(word).stem.lstrip(".") for word in candidate.cmdline()[:4] if word[:1] != "-"]
                named = words[1:2] if words[:1] in (["node"], ["bun"]) else words[:1]
                if named == [program] and (process := Process.of(pid)):
                    found[process] = candidate.cwd()
    return found
