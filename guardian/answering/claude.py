"""Claude Code: its `PermissionRequest` hook waits beside each dialog, and its inbox takes words.

The hook names no call, so its connection is the handle: an answer can reach no other call than the one it came with.
"""

import os
import time
from contextlib import suppress
from glob import escape, glob
from socket import AF_UNIX, socket
from threading import Event, Lock
from typing import Any

import msgspec

from guardian.answering import agents, transcripts
from guardian.answering.agents import Decision, Dialog, Fate, Route, Upshot, wait_for
from guardian.answering.claude_calls import LoggedCall
from guardian.engine.brake import HookInput
from guardian.hook import line
from guardian.live.signs import ClaudeFile, read
from guardian.meaning.rules.answers import FROM_THE_PHONE
from guardian.model.asks import MAX_BYTES, ask_of
from guardian.model.reports import Alert
from guardian.text.times import parse_time

_DENIAL = "The user denied this call from their phone."
"""It has no tag, since it is the user's own word, and is read as such in the transcript."""
_PLAN = "ExitPlanMode"
_PLAN_BYTES = 16_000
"""Few plans fit one message, so Telegram gets them in parts."""
_DIALOG_LAG_SECONDS = 3
"""How far apart a dialog and its hook may begin."""
_LOOK_SECONDS = 5
_MAX_HELD = 200


class _SessionFile(ClaudeFile):
    messaging_socket_path: str | None = None


class ClaudeRoute(Route):
    why_no_dialog = (
        "Answer it at the desk: Guardian cannot reach a subagent's prompt, or one that began without its hook."
    )
    caveat = "Claude Code takes a reply as a colleague's message, and not as your approval."

    def __init__(self) -> None:
        self._held: list[_HeldHook] = []
        self._closed = False

    def hold(self, payload: HookInput, connection: socket) -> None:
        """Keep a hook waiting for as long as its dialog is open."""
        path = _session_file(payload.transcript_path or "", payload.session_id)
        if not path or payload.agent_id or len(self._held) >= _MAX_HELD:
            return
        self._held.append(hook := _HeldHook(payload, connection, path))
        try:
            connection.sendall(line.HOLD_ON)
            # A Yes at the desk gives the hook no sign.
            while not self._closed and not hook.released.wait(_LOOK_SECONDS) and hook.is_open():
                pass
        finally:
            self._held.remove(hook)
            hook.release()

    def close(self) -> None:
        self._closed = True
        for hook in list(self._held):
            hook.release()

    def dialogs(self, alert: Alert) -> list[Dialog]:
        def open_hooks() -> list[_HeldHook]:
            return [hook for hook in self._held[::-1] if hook.session == alert.session and hook.is_open()]

        # With no `waiting_after`, the alert can be quicker than the hook.
        hooks = wait_for(open_hooks, (parse_time(alert.since) or 0) + _DIALOG_LAG_SECONDS - time.time())
        for hook in hooks:
            hook.call.find()
        return [*hooks]

    def why_no_words(self, alert: Alert) -> str:
        file = _state(_session_file(alert.path, alert.session))
        if not (file and file.messaging_socket_path):
            return "A reply cannot reach it: it is not running in a terminal, or has no inbox."
        if file.status == "waiting":
            return "A dialog is open that can be answered only at the desk."
        modes = (record.get("permissionMode") for record in transcripts.latest(alert.path, '"permissionMode"'))
        if next(filter(None, modes), None) == "bypassPermissions":
            return "A reply cannot reach it: with permissions bypassed, Claude Code holds messages for the desk."
        return ""

    def tell(self, alert: Alert, text: str) -> Upshot:
        file = _state(_session_file(alert.path, alert.session))
        if not (file and file.messaging_socket_path):
            return agents.GONE
        size = os.path.getsize(alert.path)
        message = {"role": "user", "content": FROM_THE_PHONE + text}
        with socket(AF_UNIX) as inbox:
            inbox.settimeout(agents.CONFIRM_SECONDS)
            inbox.connect(file.messaging_socket_path)
            inbox.sendall(msgspec.json.encode({"type": "user", "message": message}) + b"\n")

        def has_it() -> bool:
            records = transcripts.latest(alert.path, FROM_THE_PHONE, size)
            return any(record.get("type") in ("user", "attachment") for record in records)

        if not wait_for(has_it, agents.CONFIRM_SECONDS):
            return agents.UNCONFIRMED
        return Upshot("done", f"{agents.DELIVERED.told} {self.caveat}")


class _HeldHook:
    def __init__(self, payload: HookInput, connection: socket, session_file: str) -> None:
        self.session = payload.session_id
        room = _PLAN_BYTES if payload.tool_name == _PLAN else MAX_BYTES
        self.ask = ask_of(payload.tool_name, payload.tool_input, max_bytes=room)
        self.released = Event()
        self._payload, self._connection, self._session_file = payload, connection, session_file
        self.call = LoggedCall(payload.transcript_path or "", payload.tool_name, payload.tool_input)
        self._came_at = time.time()
        self._lock = Lock()

    def is_open(self) -> bool:
        return not self.released.is_set() and self._dialog_shows() and self._send(b"")

    def release(self) -> None:
        with self._lock:
            self.released.set()

    def answer(self, decision: Decision) -> Upshot:
        self.call.find()
        if self._hand_over(decision):
            return self._upshot(decision)
        return agents.LOST_TO_DESK[None if self.ask.questions else self.fate()]

    def _hand_over(self, decision: Decision) -> bool:
        output = {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": self._shaped(decision)}}
        with self._lock:
            is_sent = self.is_open() and not self.call.result() and self._send(msgspec.json.encode(output))
            self.released.set()
        return is_sent

    def _upshot(self, decision: Decision) -> Upshot:
        if decision != "allow":  # a call that was allowed may run for hours, and all else has its result at once
            wait_for(self.call.result, agents.CONFIRM_SECONDS)
        if isinstance(decision, str):
            fate = wait_for(self.fate, agents.CONFIRM_SECONDS)
            return agents.upshot_of(decision, fate) if fate else agents.UNCONFIRMED
        if not (result := self.call.result()):
            return agents.UNCONFIRMED
        return agents.GONE if result.was_refused or result.answers not in ((), decision) else agents.ANSWERED

    def fate(self) -> Fate | None:
        """A refusal is written at once, and any other result when the call ends. So with none, it is running."""
        if result := wait_for(self.call.result, agents.ECHO_SECONDS):
            return "refused" if result.was_refused else "ran"
        file = _state(self._session_file)
        is_at_work = file and (file.session_id, file.status) == (self.session, "busy")
        return "ran" if is_at_work and self.call.id else None

    def _dialog_shows(self) -> bool:
        file = _state(self._session_file)
        if not file or (file.session_id, file.status) != (self.session, "waiting"):
            return False
        return file.status_updated_at / 1000 <= self._came_at + _DIALOG_LAG_SECONDS

    def _send(self, data: bytes) -> bool:
        """Sending nothing shows whether the hook is still there, and does not wake it."""
        with suppress(OSError):
            self._connection.sendall(data)
            return True
        return False

    def _shaped(self, decision: Decision) -> dict[str, Any]:
        """A question or a plan needs `updatedInput`, and any other call is not allowed with it under an `ask` rule."""
        given = self._payload.tool_input
        if isinstance(decision, tuple):
            answers = {asked["question"]: answer for asked, answer in zip(given["questions"], decision, strict=True)}
            return {"behavior": "allow", "updatedInput": {**given, "answers": answers}}
        if decision == "allow":
            return {"behavior": "allow", **({"updatedInput": given} if self._payload.tool_name == _PLAN else {})}
        return {"behavior": "deny", "message": _DENIAL, "interrupt": decision == "stop"}


def _state(session_file: str) -> _SessionFile | None:
    """The client rewrites it just as a dialog opens, so it may be caught half written."""
    return wait_for(lambda: read(session_file, _SessionFile)[0], 0.1) if os.path.exists(session_file) else None


def _session_file(transcript: str, session: str) -> str:
    """Only a terminal's will do: under `claude -p`, a waiting hook would hold up what is an instant denial."""
    home = transcript.rpartition("/projects/")[0]
    files = {path: _state(path) for path in glob(f"{escape(home)}/sessions/*.json")} if home else {}
    own = {path: file for path, file in files.items() if file and file.session_id == session}
    path = max(own, key=lambda path: own[path].status_updated_at, default="")  # a killed process leaves its file behind
    return path if path and own[path].entrypoint == "cli" else ""
