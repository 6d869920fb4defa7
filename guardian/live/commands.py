"""The commands that an agent has started. Clients give each a process session, and keep their helpers in their own."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from guardian.hook.signals import mark_of_text
from guardian.live.processes import Process, is_codex_server
from guardian.states.context import RunningCommand

if TYPE_CHECKING:
    import psutil


def commands_of(agent: Process, session: str, since: float, now: float) -> list[RunningCommand] | None:
    """Those of a session that began since then, and still run. None if that cannot be seen."""
    import psutil

    try:
        own, family = os.getsid(agent.pid), psutil.Process(agent.pid).children(recursive=True)
    except (psutil.Error, OSError):
        return None
    children: dict[int, list[psutil.Process]] = {}
    for member in family:
        with suppress(psutil.Error):
            children.setdefault(member.ppid(), []).append(member)
    # One Codex server runs the commands of many sessions, and its own besides.
    default_owner = "" if is_codex_server(agent) else session
    started = []
    for tree in _command_trees(agent.pid, own, children):
        with suppress(psutil.Error, OSError):
            first, environment = Process.of(tree[0].pid), tree[0].environ()
            thread = environment.get("CODEX_THREAD_ID")
            owner = environment.get("CODEX_SESSION_ID", thread or default_owner)
            if first and first.started_at >= since and owner == session:
                started.append(RunningCommand(first.started_at, "" if thread == session else thread, _marks(tree), now))
    return started


def children_of(process: Process) -> set[bytes]:
    """Their pids. It costs little, but knows no grandchildren, and is empty on some systems."""
    pids: set[bytes] = set()
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{process.pid}/task"):
            with suppress(OSError), open(f"/proc/{process.pid}/task/{thread}/children", "rb", buffering=0) as file:
                pids.update(file.read().split())
    return pids


def _command_trees(
    parent: int, own_session: int, children: dict[int, list["psutil.Process"]]
) -> Iterator[list["psutil.Process"]]:
    """Each command's first process, and then all below it."""
    for child in children.pop(parent, []):
        with suppress(OSError):
            if os.getsid(child.pid) == own_session:
                yield from _command_trees(child.pid, own_session, children)
            else:
                tree = [child]
                for member in tree:  # which grows meanwhile
                    tree += children.pop(member.pid, [])
                yield tree


def _marks(tree: list["psutil.Process"]) -> frozenset[int]:
    """A shell has the command as its last argument, unless it has made way for the program."""
    import psutil

    texts = []
    for member in tree:
        with suppress(psutil.Error):
            words = member.cmdline()
            texts += [" ".join(words), *words[-1:]]
    return frozenset(map(mark_of_text, texts))
