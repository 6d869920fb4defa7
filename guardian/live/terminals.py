"""The terminal in which an agent runs, and what tmux knows of it."""

import os
from contextlib import suppress

from guardian.live import processes
from guardian.live.processes import Process
from guardian.states.context import AgentTerminal
from guardian.text.excerpt import label

_SHELLS = frozenset("sh bash zsh fish dash ksh tcsh csh nu xonsh elvish pwsh".split())
_PANE_FORMAT = "#{pane_tty} #{session_name}:#{window_index}.#{pane_index}"
_CLIENT_FORMAT = "#{pane_id} #{client_activity} #{client_created}"
_TMUX_SECONDS = 1


def terminal_of(process: Process) -> AgentTerminal | None:
    import psutil

    try:
        tty, environment = _tty_of(process), psutil.Process(process.pid).environ()
    except (psutil.Error, OSError):
        return None
    if not tty:
        return None
    socket, pane = environment.get("TMUX", "").rsplit(",", 2)[0], environment.get("TMUX_PANE", "")
    if socket and pane:
        # An editor that was started in tmux hands these variables to terminals of its own.
        pane_tty, _, place = tmux(socket, "display-message", "-p", "-t", pane, _PANE_FORMAT).partition(" ")
        if pane_tty == tty:
            return AgentTerminal(label(f"{place} {pane}"), pane, socket, tty)
    return AgentTerminal(tty.removeprefix("/dev/"), tty=tty)


def keyed_at(terminal: AgentTerminal) -> float:
    """tmux knows when each of its clients last sent a key, and which pane that client is in."""
    clients = tmux(terminal.socket, "list-clients", "-F", _CLIENT_FORMAT) if terminal.socket else ""
    latest = 0.0
    for line in clients.splitlines():
        match line.split():
            case [terminal.pane, active_at, attached_at] if active_at != attached_at:  # attaching counts as activity
                latest = max(latest, float(active_at))
    return latest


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


def _tty_of(process: Process) -> str | None:
    import psutil

    if not processes.has_proc():
        return psutil.Process(process.pid).terminal()
    # psutil's `terminal` knows only those that were there at its first call.
    streams = (os.readlink(f"/proc/{process.pid}/fd/{number}") for number in range(3))
    return next((path for path in streams if path.startswith(("/dev/pts/", "/dev/tty"))), None)
