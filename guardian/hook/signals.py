"""What the hook tells the daemon: which process a session runs in, which prompts are open, and whether it has ended.

There is one small file for each session, rewritten only when it changes. It holds no transcript text.
`guardian-hook` imports this module, so it must stay light.
"""

import fcntl
import json
import os
import time
import zlib

from guardian.hook import own

FOLDER = f"{own.FOLDER}/signals"
_GENERATIONS = 4
_MAX_DIALOGS = 50
_TURN_TRIES, _TURN_SECONDS = 100, 0.005
_ENDS_A_CALL = ("PostToolUse", "PostToolUseFailure", "AfterTool")
_ENDS_A_TURN = ("Stop", "AfterAgent")
_GEMINI_TOOLS = {"info": "web_fetch"}
"""Its other kinds of dialog name a command, a file or a tool."""

Fields = dict[str, object]


def path_of(state_folder: str, session: str) -> str:
    return os.path.join(state_folder, FOLDER, session[:100].replace("/", "_") + ".json")


def note(state_folder: str, payload: Fields) -> None:
    """It never raises for a folder that is missing or full, since the hook has more to do."""
    path = path_of(state_folder, str(payload["session_id"]))
    try:
        own.make_folder(os.path.dirname(path))
        folder = os.open(os.path.dirname(path), os.O_RDONLY)
        try:
            _take_turn(folder)
            _update(path, payload)
        finally:
            os.close(folder)
    except OSError:
        return


def mark_of(tool: str, given: object) -> int:
    """Tells a call from the few beside it, alike for a hook, a transcript and a process."""
    fields = given if isinstance(given, dict) else {"command": given}
    command, file = fields.get("command") or fields.get("cmd"), fields.get("file_path") or fields.get("filePath")
    if isinstance(command, list):
        command = command[-1]
    return mark_of_text(str(command or str(file or "").rpartition("/")[2] or tool.rpartition("_")[2]))


def mark_of_text(text: str) -> int:
    """Its length and one byte, which are too little to confirm a guess at a password in it."""
    raw = text.strip().encode(errors="replace")
    return len(raw) << 8 | zlib.crc32(raw) & 0xFF


def stat_of(pid: int) -> list[bytes]:
    """The fields of /proc/PID/stat from the third on, or none."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            return file.read().rpartition(b")")[2].split()
    except OSError:
        return []


def parent_and_start(pid: int) -> tuple[int, int] | None:
    """None if the process has ended, or there is no /proc. The start is in clock ticks since boot."""
    fields = stat_of(pid)
    return (int(fields[1]), int(fields[19])) if fields and fields[0] != b"Z" else None


def pid_namespace() -> str:
    try:
        return os.readlink("/proc/self/ns/pid")
    except OSError:
        return ""


def _take_turn(folder: int) -> None:
    """The hooks of parallel calls run at the same moment. One that hangs must not hold up the other agents."""
    for _ in range(_TURN_TRIES):
        try:
            fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(_TURN_SECONDS)
        except OSError:  # a file system without locks
            return
        else:
            return


def _update(path: str, payload: Fields) -> None:
    event, before, ancestors = payload["hook_event_name"], _read(path), _ancestors()
    # Shells and wrappers are started anew for each event, so the nearest ancestor that stays is the agent.
    earlier = before.get("ancestors") if event != "SessionStart" else None
    agent = next((one[0] for one in ancestors if isinstance(earlier, list) and one in earlier), None)
    dialogs = before.get("dialogs")
    closed = event == "SessionEnd" and not payload.get("agent_id")
    signal = {
        "closed": closed,
        "dialogs": [] if closed else _dialogs_after(payload, dialogs if isinstance(dialogs, list) else []),
        "agent": agent,
        "namespace": pid_namespace(),
        "transcript": payload.get("transcript_path"),
    }
    if not agent or any(before.get(key) != value for key, value in signal.items()):
        own.write(path, json.dumps({**signal, "ancestors": ancestors}).encode())


def _dialogs_after(payload: Fields, dialogs: list[Fields]) -> list[Fields]:
    """All the threads of a session share its id, and no event gives a prompt's call id."""
    event, thread = payload["hook_event_name"], str(payload.get("agent_id") or "")[:100]
    still_open = [dialog for dialog in dialogs if "ended_at" not in dialog]
    if event == "PermissionRequest":
        # Ended ones are kept while any is open, lest a command that one has left running pass for another's answer.
        return [*(dialogs if still_open else ()), _dialog(thread, _mark_in(payload))][-_MAX_DIALOGS:]
    if payload.get("notification_type") == "ToolPermission":  # Gemini CLI, which shows one at a time
        return [_dialog(thread, _geminis_mark(payload.get("details")))]
    if event in _ENDS_A_TURN:
        return [dialog for dialog in dialogs if dialog["thread"] != thread]
    if event in _ENDS_A_CALL and dialogs:
        call = thread, _mark_in(payload)
        ended = next((one for one in still_open if (one["thread"], one["mark"]) == call), None)
        return [{**dialog, "ended_at": time.time()} if dialog is ended else dialog for dialog in dialogs]
    return dialogs


def _dialog(thread: str, mark: int) -> Fields:
    return {"thread": thread, "mark": mark, "at": time.time(), "hook": os.getpid()}


def _mark_in(payload: Fields) -> int:
    return mark_of(str(payload.get("tool_name", "")), payload.get("tool_input"))


def _geminis_mark(details: object) -> int:
    fields = details if isinstance(details, dict) else {}
    kind = str(fields.get("toolName") or fields.get("type"))
    return mark_of(_GEMINI_TOOLS.get(kind, kind), fields)


def _read(path: str) -> Fields:
    try:
        with open(path, "rb") as file:
            return dict(json.load(file))
    except (OSError, ValueError, TypeError):
        return {}


def _ancestors() -> list[list[int]]:
    """The pid and start of each, nearest first. Without /proc only the parent is cheap to learn."""
    found: list[list[int]] = []
    pid = os.getppid()
    while len(found) < _GENERATIONS and (facts := parent_and_start(pid)):
        found.append([pid, facts[1]])
        pid = facts[0]
    return found or [[pid, 0]]
