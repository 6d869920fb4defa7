"""Claude Code: its `PermissionRequest` hook waits beside each dialog, and its inbox takes words.

The hook names no call, so its connection is the handle: an answer can reach no other call than the one it came with.
"""

import os
import time
from contextlib import suppress
from glob import escape, glob
from socket import AF_UNIX, socket
from threading import Event, Lock
from typing import Any, NamedTuple

import msgspec

from guardian.answering import agents, transcripts
from guardian.answering.agents import Client, Decision, Dialog, Fate, Outcome, wait_for
from guardian.engine.brake import Question
from guardian.hook import line
from guardian.live.signs import ClaudeFile, read
from guardian.meaning.rules.answers import FROM_THE_PHONE
from guardian.model.asks import ask_of
from guardian.model.reports import Alert
from guardian.text.times import parse_time

DENIAL = "The user denied this call from their phone."
"""It has no tag, since it is the user's own word, and is read as such in the transcript."""
_PLAN = "ExitPlanMode"
_DIALOG_LAG_SECONDS = 3
"""How far apart a dialog and its hook may begin."""
_LOOK_SECONDS = 5
_MAX_HELD = 200


class _SessionFile(ClaudeFile):
    messaging_socket_path: str | None = None


class Claude(Client):
    why_no_dialog = (
        "Answer it at the desk: Guardian cannot reach a subagent's prompt, or one that began without its hook."
    )
    caveat = "Claude Code takes a reply as a colleague's message, and not as your approval."

    def __init__(self) -> None:
        self._held: list[_HeldHook] = []
        self._closed = False

    def hold(self, question: Question, connection: socket) -> None:
        """Keep a hook waiting for as long as its dialog is open."""
        path = _session_file(question.transcript_path or "", question.session_id)
        if not path or question.agent_id or len(self._held) >= _MAX_HELD:
            return
        self._held.append(hook := _HeldHook(question, connection, path))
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
            if not hook.call.id:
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

    def tell(self, alert: Alert, text: str) -> Outcome:
        file = _state(_session_file(alert.path, alert.session))
        if not (file and file.messaging_socket_path):
            return agents.GONE
        size, message = os.path.getsize(alert.path), {"role": "user", "content": FROM_THE_PHONE + text}
        with socket(AF_UNIX) as inbox:
            inbox.settimeout(agents.CONFIRM_SECONDS)
            inbox.connect(file.messaging_socket_path)
            inbox.sendall(msgspec.json.encode({"type": "user", "message": message}) + b"\n")

        def has_it() -> bool:
            return any(
                one.get("type") in ("user", "attachment")
                for one in transcripts.latest(alert.path, FROM_THE_PHONE, size)
            )

        if not wait_for(has_it, agents.CONFIRM_SECONDS):
            return agents.UNCONFIRMED
        return Outcome("done", f"{agents.DELIVERED.told} {self.caveat}")


class _HeldHook:
    def __init__(self, question: Question, connection: socket, session_file: str) -> None:
        self.session, self.ask = question.session_id, ask_of(question.tool_name, question.tool_input)
        self.released = Event()
        self._question, self._connection, self._session_file = question, connection, session_file
        self.call = _Call(question)
        self._came_at, self._lock = time.time(), Lock()

    def is_open(self) -> bool:
        return not self.released.is_set() and self._dialog_shows() and self._send(b"")

    def release(self) -> None:
        with self._lock:
            self.released.set()

    def answer(self, decision: Decision) -> Outcome:
        output = {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": self._shaped(decision)}}
        with self._lock:
            is_sent = self.is_open() and not self.call.result() and self._send(msgspec.json.encode(output))
            self.released.set()
        if not is_sent:
            return agents.LOST_TO_DESK[None if self.ask.questions else self.fate()]
        if decision != "allow":  # a call that was allowed may run for hours, and all else has its result at once
            wait_for(self.call.result, agents.CONFIRM_SECONDS)
        if isinstance(decision, str):
            fate = wait_for(self.fate, agents.CONFIRM_SECONDS)
            return agents.outcome_of(decision, fate) if fate else agents.UNCONFIRMED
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
        given = self._question.tool_input
        if isinstance(decision, tuple):
            answers = {asked["question"]: answer for asked, answer in zip(given["questions"], decision, strict=True)}
            return {"behavior": "allow", "updatedInput": {**given, "answers": answers}}
        if decision == "allow":
            return {"behavior": "allow", **({"updatedInput": given} if self._question.tool_name == _PLAN else {})}
        return {"behavior": "deny", "message": DENIAL, "interrupt": decision == "stop"}


class _Result(NamedTuple):
    was_refused: bool
    answers: tuple[str, ...]


class _Call:
    """A hook's call, as the transcript has it."""

    def __init__(self, question: Question) -> None:
        self._transcript, self._tool, self._given = (
            question.transcript_path or "",
            question.tool_name,
            question.tool_input,
        )
        self.id = ""

    def find(self) -> None:
        """The client adds to some inputs before its hook sees them, so the tool's name may have to do."""
        uses = [block for record in transcripts.latest(self._transcript, '"tool_use"') for block in _blocks(record)]
        named = [use for use in uses if use.get("name") == self._tool]
        same = [use for use in named if use.get("input") == self._given]
        self.id = next((str(use.get("id")) for use in same or named), "")

    def result(self) -> _Result | None:
        for record in transcripts.latest(self._transcript, self.id) if self.id else ():
            for block in _blocks(record):
                if block.get("tool_use_id") == self.id:
                    was_refused = bool(block.get("is_error")) and str(block.get("content")).startswith("The user ")
                    return _Result(was_refused, _answers_in(record))
        return None


def _answers_in(record: dict[str, Any]) -> tuple[str, ...]:
    match record:
        case {"toolUseResult": {"answers": dict(answers)}}:
            return tuple(answers.values())
    return ()


def _blocks(record: dict[str, Any]) -> list[dict[str, Any]]:
    match record:
        case {"type": "user" | "assistant", "message": {"content": [*blocks]}}:
            return [block for block in blocks if isinstance(block, dict)]
    return []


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
