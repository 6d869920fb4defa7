"""The files by which each client, or the hook, shows where a session runs and what it is doing."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from glob import escape, glob
from pathlib import Path, PurePath
from typing import TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from guardian.hook import signals
from guardian.live import processes
from guardian.live.processes import Process, booted_at, lock_holder
from guardian.meaning.conversation import Conversation
from guardian.states.context import HeardDialog, Status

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
_CLAUDE_WAITS: dict[str | None, Status | None] = {
    "permission prompt": "approval",
    "input needed": "question",
    "dialog open": None,  # any menu
}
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
    garbled: bool = False
    """The file cannot be read just now, as in the middle of a write."""


class HookSignal(Struct):
    closed: bool = False
    dialogs: tuple[HeardDialog, ...] = ()
    agent: int | None = None
    namespace: str = ""
    transcript: str | None = None
    at: float = 0

    def sign(self) -> Sign:
        """Its process counts only if Guardian has seen it run."""
        return Sign(self.process(self.agent, self.at) if self.agent else None)

    def is_in_sight(self) -> bool:
        """Whether Guardian can see the processes of the place where the hook ran."""
        return self.namespace == signals.pid_namespace() and Process.of(os.getpid()) is not None

    def process(self, pid: int, moment: float) -> Process | None:
        return Process.as_of(pid, moment) if self.is_in_sight() else None


class ClaudeFile(Struct, rename="camel"):
    """Claude Code keeps one for each of its processes."""

    pid: int
    session_id: str
    proc_start: int | str | None = None
    """Clock ticks on Linux, and a date on macOS."""
    pid_domain: str | None = None
    entrypoint: str | None = None
    status: str | None = None
    waiting_for: str | None = None
    status_updated_at: float = 0

    def process(self, written_at: float) -> Process | None:
        if not processes.has_proc():
            return Process.as_of(self.pid, written_at)
        is_ours = (self.pid_domain or "").endswith(f"{_machine_id()}:{signals.pid_namespace()}")
        start = str(self.proc_start)
        return Process(self.pid, int(start)) if is_ours and start.isdecimal() else None

    def said(self, in_turn: bool) -> Statement:
        """Only its terminal interface is known to say `waiting`, so only there does `busy` rule that out."""
        status = None
        if self.status == "waiting":
            status = _CLAUDE_WAITS.get(self.waiting_for, "approval" if in_turn else None)
        if self.entrypoint == "cli":
            status = status or _CLAUDE_STATUSES.get(self.status)
        return Statement(status, self.status_updated_at / 1000) if status and self.status_updated_at else Statement()


def client_sign(session: Conversation) -> Sign | None:
    """Clients keep their markers near the transcript, so these are found in any home that is watched."""
    match session.format:
        case "claude-code":
            return max(_claude_signs(session), key=_liveliest, default=None)
        case "codex":
            return codex_sign(session.path, session.id)
        case "copilot-cli":
            return _copilot_sign(session.path)
    return None


def codex_sign(transcript: str, thread: str) -> Sign | None:
    return _held([f"{_codex_locks(transcript)}/{PurePath(thread).name}.lock"], "codex")


def may_run(format: str, path: str, written_at: float) -> bool:
    """Whether an agent may still be running in an old transcript's session. It is cheap enough to ask of them all."""
    match format:
        case "claude-code":
            return any(session in path for session in _claude_sessions(_claude_folder(path), processes.cache_epoch()))
        case "codex":
            return any(thread in path for thread in _codex_threads(_codex_locks(path), processes.cache_epoch()))
        case "copilot-cli":
            return _copilot_sign(path) is not None
    instances = processes.instances_of(_PROGRAMS[format]) if format in _PROGRAMS else {}
    return any(process.started_at <= written_at for process in instances)


def hook_signal(path: str) -> HookSignal | None:
    signal, written_at = read(path, HookSignal)
    return replace(signal, at=written_at) if signal and written_at >= booted_at() else None


def heard_at(state_folder: str, home: Path | None) -> float:
    """When an agent's hook last had news. A signal tells its agent only by where the transcript lies."""

    def is_its(signal: HookSignal) -> bool:
        return Path(signal.transcript or "").is_relative_to(home) if home else signal.transcript is None

    found = (read(str(file), HookSignal) for file in Path(state_folder, signals.FOLDER).glob("*.json"))
    return max((written_at for signal, written_at in found if signal and is_its(signal)), default=0)


def by_folder(session: Conversation) -> list[Process]:
    """For clients that leave no marker: the processes that may be running the session."""
    program = _PROGRAMS.get(session.format)
    return processes.working_in(session.cwd, program, session.last_at) if program and session.cwd else []


def client_says(sign: Sign, session: Conversation) -> Statement:
    """`closed` means that the client has let go of the session, by exiting or by starting another."""
    if sign.marker and not os.path.exists(sign.marker):
        return Statement("closed")
    if not sign.marker or session.format != "claude-code":
        return Statement()
    if not (file := read(sign.marker, ClaudeFile)[0]):
        return Statement(garbled=True)
    return file.said(session.turn.open) if file.session_id == session.id else Statement("closed")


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
    for owner, sign, written_at in _claude_processes(_claude_folder(session.path)):
        if owner == session.id and (sign.running() or written_at >= session.turn.changed_at - _TURN_SLACK_SECONDS):
            yield sign


def _claude_folder(transcript: str) -> str:
    home = transcript.rpartition("/projects/")[0]
    return f"{home}/sessions" if home else ""


def _claude_processes(folder: str) -> Iterator[tuple[str, Sign, float]]:
    for path in glob(f"{escape(folder)}/*.json") if folder else ():
        file, written_at = read(path, ClaudeFile)
        if file and written_at >= booted_at():
            yield file.session_id, Sign(file.process(written_at), path), written_at


@lru_cache(maxsize=8)
def _claude_sessions(folder: str, epoch: float) -> list[str]:
    return [session for session, sign, _ in _claude_processes(folder) if session and sign.running()]


def _codex_locks(transcript: str) -> str:
    return f"{transcript.rpartition('/sessions/')[0]}/thread-writer-locks"


@lru_cache(maxsize=8)
def _codex_threads(folder: str, epoch: float) -> list[str]:
    return [PurePath(lock).stem for lock in glob(f"{escape(folder)}/*.lock") if lock_holder(lock, "codex")]


def _copilot_sign(transcript: str) -> Sign | None:
    return _held(glob(f"{escape(os.path.dirname(transcript))}/inuse.*.hold"), "copilot")


@cache
def _machine_id() -> str:
    """A home folder may be shared between machines, whose first pid namespaces all have one number."""
    with suppress(OSError):
        return Path("/etc/machine-id").read_text().strip()
    return ""


def _liveliest(sign: Sign) -> tuple[bool, float]:
    """A killed process leaves its file behind, beside that of the one which resumed its session."""
    return bool(sign.running()), read(sign.marker, ClaudeFile)[1]


def _held(locks: list[str], program: str) -> Sign | None:
    """A lock that seems free may be held in another pid namespace, so it is no sign of anything."""
    return next((Sign(process, path) for path in locks if (process := lock_holder(path, program))), None)
