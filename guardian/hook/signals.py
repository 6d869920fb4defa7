"""What the hook tells the daemon: which process a session runs in, and whether it waits or has ended.

There is one small file for each session, rewritten only when it changes. It holds no transcript text.
`guardian-hook` imports this module, so it must stay light.
"""

import json
import os

FOLDER = "signals"
_GENERATIONS = 4
_BESIDE_SESSION_END = ("PreToolUse", "PermissionRequest", "Stop", "BeforeTool", "Notification", "AfterAgent")
"""The hooks that 0.1.0 installed have none of these, and no `SessionEnd` either."""


def path_of(state_folder: str, session: str) -> str:
    return os.path.join(state_folder, FOLDER, session[:100].replace("/", "_") + ".json")


def note(state_folder: str, payload: dict[str, object]) -> None:
    """It never raises for a folder that is missing or full, since the hook has more to do."""
    event, path = payload["hook_event_name"], path_of(state_folder, str(payload["session_id"]))
    status = _status(payload)
    if event == "Notification" and not status:
        return
    before, ancestors = _read(path), _ancestors()
    # Shells and wrappers are started anew for each event, so the nearest ancestor that stays is the agent.
    earlier = before.get("ancestors") if event != "SessionStart" else None
    agent = next((one for one in ancestors if isinstance(earlier, list) and one in earlier), None)
    signal = {
        "status": status,
        "agent": agent,
        "namespace": pid_namespace(),
        "tells_end": event in _BESIDE_SESSION_END or bool(agent and before.get("tells_end")),
        "transcript": payload.get("transcript_path"),
    }
    if status or not agent or any(before.get(key) != value for key, value in signal.items()):
        try:
            write(path, json.dumps({**signal, "ancestors": ancestors}).encode())
        except OSError:
            return


def write(path: str, content: bytes) -> None:
    """All at once. It makes the folder of signals, but no state folder."""
    if not os.path.isdir(folder := os.path.dirname(path)):
        os.mkdir(folder, 0o700)
    draft = f"{path}.{os.getpid()}"
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        file.write(content)
    os.replace(draft, path)


def parent_and_start(pid: int) -> tuple[int, int] | None:
    """None if the process has ended, or there is no /proc. The start is in clock ticks since boot."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            fields = file.read().rpartition(b")")[2].split()
    except OSError:
        return None
    return (int(fields[1]), int(fields[19])) if fields and fields[0] != b"Z" else None


def pid_namespace() -> str:
    try:
        return os.readlink("/proc/self/ns/pid")
    except OSError:
        return ""


def _status(payload: dict[str, object]) -> str | None:
    if payload["hook_event_name"] == "PermissionRequest" or payload.get("notification_type") == "ToolPermission":
        return "approval"
    return "closed" if payload["hook_event_name"] == "SessionEnd" else None


def _read(path: str) -> dict[str, object]:
    try:
        with open(path, "rb") as file:
            return dict(json.load(file))
    except (OSError, ValueError, TypeError):
        return {}


def _ancestors() -> list[list[int]]:
    """The pid and start of each, nearest first."""
    found: list[list[int]] = []
    pid = os.getppid()
    while len(found) < _GENERATIONS and (facts := parent_and_start(pid)):
        found.append([pid, facts[1]])
        pid = facts[0]
    return found
