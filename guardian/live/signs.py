"""The files by which each client, or the hook, shows where a session runs and what it is doing."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from glob import escape, glob
from pathlib import Path, PurePath
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from guardian.hook import signals
from guardian.live.processes import Process, booted_at, lock_holder, pid_domain, working_in
from guardian.meaning.conversation import Conversation
from guardian.states.context import Status

T = TypeVar("T")
_MAX_BYTES = 1_000_000
_TURN_SLACK_SECONDS = 10
_PROGRAMS = {
    "codex": "codex",
    "gemini-cli": "gemini",
    "kilo": "kilo",
    "opencode": "opencode",
    "pi": "pi",
    "qwen-code": "qwen",
}
_CLAUDE_WAITS: dict[str | None, Status] = {"permission prompt": "approval", "input needed": "question"}
_CLAUDE_STATUSES: dict[str | None, Status] = {"busy": "busy", "idle": "idle", "shell": "idle"}


class Sign(Struct, frozen=True):
    """Where a session runs. There is no process where nothing can be said of it, as in another pid namespace."""

    process: Process | None
    marker: str = ""
    """A file that the client removes when it exits in good order."""

    def running(self) -> Process | None:
        return self.process if self.process and self.process.is_running() else None


class Statement(Struct, frozen=True):
    status: Status | None = None
    since: float = 0


class HookSignal(Struct):
    status: Literal["approval", "closed"] | None = None
    agent: tuple[int, int] | None = None
    namespace: str = ""
    tells_end: bool = False
    transcript: str | None = None
    at: float = 0

    def sign(self) -> Sign:
        """Its process counts only if Guardian has seen it run."""
        process = Process(*self.agent) if self.agent and self.namespace == signals.pid_namespace() else None
        return Sign(process if process and process.is_running() else None)


class ClaudeFile(Struct, rename="camel"):
    """Claude Code keeps one for each of its processes."""

    pid: int
    session_id: str
    proc_start: int | None = None
    pid_domain: str = ""
    entrypoint: str | None = None
    status: str | None = None
    waiting_for: str | None = None
    status_updated_at: float = 0

    def said(self) -> Statement:
        """Only its terminal interface is known to say `waiting`, so only there does `busy` rule that out."""
        status = _CLAUDE_WAITS.get(self.waiting_for) if self.status == "waiting" else None
        if self.entrypoint == "cli":
            status = status or _CLAUDE_STATUSES.get(self.status)
        return Statement(status, self.status_updated_at / 1000) if status and self.status_updated_at else Statement()


def client_sign(session: Conversation) -> Sign | None:
    """Clients keep their marks near the transcript, so these are found in any home that is watched."""
    match session.format:
        case "claude-code":
            return max(_claude_signs(session), key=_liveliest, default=None)
        case "codex":
            home = session.path.rpartition("/sessions/")[0]
            return _held([f"{home}/thread-writer-locks/{PurePath(session.id).name}.lock"])
        case "copilot-cli":
            return _held(glob(f"{escape(os.path.dirname(session.path))}/inuse.*.hold"))
    return None


def hook_signal(path: str) -> HookSignal | None:
    signal, written_at = read(path, HookSignal)
    return replace(signal, at=written_at) if signal and written_at >= booted_at() else None


def by_folder(session: Conversation) -> list[Process]:
    """For clients that leave no mark: the processes that may be running the session."""
    program = _PROGRAMS.get(session.format)
    return working_in(session.cwd, program, session.last_at) if program and session.cwd else []


def client_says(sign: Sign, session: str) -> Statement:
    """`closed` means that the client has let go of the session, by exiting or by starting another."""
    if sign.marker and not os.path.exists(sign.marker):
        return Statement("closed")
    if sign.marker.endswith(".json") and (file := read(sign.marker, ClaudeFile)[0]):
        return file.said() if file.session_id == session else Statement("closed")
    return Statement()


def read(path: str, kind: type[T]) -> tuple[T | None, float]:
    """A small JSON file, unless it is missing or strange, and when it was written."""
    try:
        stat = os.stat(path)
    except (OSError, ValueError):
        return None, 0
    if 0 < stat.st_size <= _MAX_BYTES:  # which also leaves out a FIFO
        with suppress(OSError, msgspec.MsgspecError, ValueError, RecursionError):
            return msgspec.json.decode(Path(path).read_bytes(), type=kind, strict=False), stat.st_mtime
    return None, stat.st_mtime


def _claude_signs(session: Conversation) -> Iterator[Sign]:
    """A file that was left behind before the latest turn is of an earlier process."""
    home = session.path.rpartition("/projects/")[0]
    if not (home and os.path.isdir(f"{home}/sessions")):
        return
    for path in glob(f"{escape(home)}/sessions/*.json"):
        file, written_at = read(path, ClaudeFile)
        if file and file.session_id == session.id and written_at >= booted_at():
            is_ours = pid_domain() and file.pid_domain.endswith(f"{_machine_id()}:{signals.pid_namespace()}")
            sign = Sign(Process(file.pid, file.proc_start) if is_ours and file.proc_start else None, path)
            if sign.running() or written_at >= session.turn.changed_at - _TURN_SLACK_SECONDS:
                yield sign


@cache
def _machine_id() -> str:
    """A home folder may be shared between machines, whose first pid namespaces all have one number."""
    with suppress(OSError):
        return Path("/etc/machine-id").read_text().strip()
    return ""


def _liveliest(sign: Sign) -> tuple[bool, float]:
    """A killed process leaves its file behind, beside that of the one which resumed its session."""
    return bool(sign.running()), read(sign.marker, ClaudeFile)[1]


def _held(locks: list[str]) -> Sign | None:
    """A lock that seems free may be held in another pid namespace, so it is no sign of anything."""
    return next((Sign(process, path) for path in locks if (process := lock_holder(path))), None)
