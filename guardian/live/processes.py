"""An agent's process: whether it runs, in which terminal, and what it has started.

psutil is imported on use, since a command that meets no running agent has no need of it.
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

from guardian.hook.signals import parent_and_start, pid_namespace
from guardian.states.context import AgentTerminal
from guardian.text.excerpt import label

_SHELLS = frozenset("sh bash zsh fish dash ksh tcsh csh nu xonsh elvish pwsh".split())
_PANE_FORMAT = "#{pane_tty} #{session_name}:#{window_index}.#{pane_index}"
_TMUX_SECONDS = 1
_CENSUS_SECONDS = 5
# From linux/pidfd.h. Of `struct pidfd_info`, only the first field (what is asked) and the exit status matter here.
_PIDFD_GET_INFO, _PIDFD_INFO_EXIT = 0xC040FF0B, 8
_PIDFD_INFO = struct.Struct("Q52xi")


class Process(Struct, frozen=True):
    """The start, in clock ticks since boot, tells it from a later process with its pid."""

    pid: int
    start: int

    @classmethod
    def of(cls, pid: int) -> Self | None:
        facts = parent_and_start(pid)
        return cls(pid, facts[1]) if facts else None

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
        return booted_at() + self.start / os.sysconf("SC_CLK_TCK")


class Handle:
    """Taken while a process runs, it tells afterwards how that ended. Linux says so from 6.15 on."""

    def __init__(self, process: Process) -> None:
        self.process, self._pidfd = process, None
        with suppress(OSError, AttributeError):
            self._pidfd = os.pidfd_open(process.pid)
            weakref.finalize(self, os.close, self._pidfd)

    def hung_up(self) -> bool:
        """Whether it was ended by the signal that a closing terminal sends."""
        if self._pidfd is None:
            return False
        try:
            info = fcntl.ioctl(self._pidfd, _PIDFD_GET_INFO, _PIDFD_INFO.pack(_PIDFD_INFO_EXIT, 0))
        except OSError:
            return False
        status = os.waitstatus_to_exitcode(_PIDFD_INFO.unpack(info)[1])
        return status in (-signal.SIGHUP, 128 + signal.SIGHUP)


@cache
def pid_domain() -> str:
    """A pid means something only within one boot and one namespace. Empty if there is no /proc."""
    with suppress(OSError):
        return f"{Path('/proc/sys/kernel/random/boot_id').read_text().strip()} {pid_namespace()}"
    return ""


def booted_at() -> float:
    return time.time() - time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))


def terminal_of(process: Process) -> AgentTerminal | None:
    import psutil

    try:  # psutil's own `terminal` knows only those that were there at its first call
        streams = [os.readlink(f"/proc/{process.pid}/fd/{number}") for number in range(3)]
        environment = psutil.Process(process.pid).environ()
    except (psutil.Error, OSError):
        return None
    if not (tty := next((path for path in streams if path.startswith(("/dev/pts/", "/dev/tty"))), None)):
        return None
    socket, pane = environment.get("TMUX", "").rsplit(",", 2)[0], environment.get("TMUX_PANE", "")
    if socket and pane:
        # An editor that was started in tmux hands these variables to terminals of its own.
        pane_tty, _, place = tmux(socket, "display-message", "-p", "-t", pane, _PANE_FORMAT).partition(" ")
        if pane_tty == tty:
            return AgentTerminal(label(f"{place} {pane}"), pane, socket)
    return AgentTerminal(tty.removeprefix("/dev/"))


def tmux(socket: str, *words: str) -> str:
    """What it printed, or nothing if it failed."""
    import subprocess  # slow to import, and most commands meet no pane

    try:
        command = ["tmux", "-S", socket, *words]
        return os.fsdecode(subprocess.check_output(command, stderr=subprocess.DEVNULL, timeout=_TMUX_SECONDS)).strip()
    except (OSError, subprocess.SubprocessError):
        return ""


def shell_of(process: Process) -> Process | None:
    """The interactive shell of its terminal, which outlives a crash but not the terminal."""
    import psutil

    with suppress(psutil.Error, OSError, ValueError):
        leader = psutil.Process(os.getsid(process.pid))
        _, *arguments = leader.cmdline()
        if leader.name() in (*_SHELLS, "login") and all(word.startswith("-") for word in arguments):
            return Process.of(leader.pid)
    return None


def commands_started(process: Process, session: str, since: float) -> list[float] | None:
    """When each command began that it has started since then, and that still runs. None if that cannot be seen.

    Clients give a command a process session of its own, while their helpers stay in the client's.
    """
    import psutil

    try:
        own, children = os.getsid(process.pid), psutil.Process(process.pid).children(recursive=True)
    except (psutil.Error, OSError):
        return None
    started = []
    for child in children:
        with suppress(psutil.Error, OSError):
            command = Process.of(child.pid)
            if command and command.started_at >= since and os.getsid(child.pid) != own:
                if child.environ().get("CODEX_SESSION_ID", session) == session:  # one Codex server runs many
                    started.append(command.started_at)
    return started


def children_of(process: Process) -> set[bytes]:
    """Their pids. It costs little, but knows no grandchildren, and is empty on some kernels."""
    pids: set[bytes] = set()
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{process.pid}/task"):
            with suppress(OSError), open(f"/proc/{process.pid}/task/{thread}/children", "rb", buffering=0) as file:
                pids.update(file.read().split())
    return pids


def lock_holder(path: str) -> Process | None:
    """Who has the file locked. Trying the lock instead might keep its owner from taking it."""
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
    found = [process for process, cwd in _census(program, time.monotonic() // _CENSUS_SECONDS) if cwd == folder]
    parents = {process: facts[0] for process in found if (facts := parent_and_start(process.pid))}
    pids = {process.pid for process in parents}
    return [process for process, parent in parents.items() if parent not in pids and process.started_at <= started_by]


def has_argument(process: Process, word: str) -> bool:
    import psutil

    with suppress(psutil.Error):
        return word in psutil.Process(process.pid).cmdline()
    return False


def _has_open(pid: int, path: str) -> bool:
    import psutil

    with suppress(psutil.Error, ValueError):
        return os.path.realpath(path) in (file.path for file in psutil.Process(pid).open_files())
    return False


@lru_cache(maxsize=8)
def _census(program: str, period: float) -> list[tuple[Process, str]]:
    """Each instance with its folder. An interpreter counts by the script that it runs."""
    import psutil

    found = []
    for pid in psutil.pids():
        with suppress(psutil.Error):
            candidate = psutil.Process(pid)
            words = [PurePath(word).stem.lstrip(".") for word in candidate.cmdline()[:4] if not word.startswith("-")]
            named = words[1:2] if words[:1] in (["node"], ["bun"]) else words[:1]
            if named == [program] and (process := Process.of(pid)):
                found.append((process, candidate.cwd()))
    return found
