"""Codex: its daemon's socket, which repeats a thread's open requests to whoever joins it, and `codex queue`.

No hook waits here, since Codex shows no dialog until its hooks have ended.
"""

import os
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil

from guardian.answering import agents, transcripts
from guardian.answering.agents import Decision, Dialog, Fate, Route, Upshot, wait_for
from guardian.answering.rpc import Link, Packet, linked
from guardian.live.processes import Process
from guardian.live.signs import codex_sign
from guardian.model.asks import Ask, ask_of
from guardian.model.reports import Alert

_SOCKET = "app-server-control/app-server-control.sock"
_COMMAND, _EDIT = "item/commandExecution/requestApproval", "item/fileChange/requestApproval"
_QUESTIONS = "item/tool/requestUserInput"
_DECISIONS = {"allow": "accept", "deny": "decline", "stop": "cancel"}
_REFUSALS = ("declined", "interrupted")
_IMMATERIAL = frozenset(
    "threadId turnId itemId approvalId startedAtMs commandActions availableDecisions"
    " proposedExecpolicyAmendment proposedNetworkPolicyAmendments".split()
)
"""Ids, and the lasting permissions that are never given from the phone. All else in a request is shown."""
_QUEUE_SECONDS = 20
_RECENT_TURNS = 3


class CodexRoute(Route):
    why_no_dialog = "Answer it at the desk: Codex's daemon does not offer this prompt, or it asks for a secret."

    def dialogs(self, alert: Alert) -> list[Dialog]:
        with _joined(alert) as top:
            return [
                _Request(alert, request, ask)
                for thread in top.with_subagents()
                for request in reversed(thread.requests())
                if not _asks_secret(request) and (ask := thread.ask_of(request))
            ]

    def why_no_words(self, alert: Alert) -> str:
        with _joined(alert) as thread:
            if thread.waits:
                return self.why_no_dialog
        return "" if thread.status or _owner(alert) else "A reply cannot reach it: it is no longer running."

    def tell(self, alert: Alert, text: str) -> Upshot:
        with _joined(alert) as thread:
            if thread.status:
                thread.call("turn/start", input=[{"type": "text", "text": text}])
                return agents.DELIVERED
        return _queue(alert, text)

    def can_interrupt(self, alert: Alert) -> bool:
        with _joined(alert) as thread:
            return thread.status == "active"

    def interrupt(self, alert: Alert) -> bool:
        with _joined(alert) as thread:
            return thread.status == "active" and thread.interrupt()


class _Thread:
    """One that the daemon runs. Any other has no status, and must not be resumed: that would load a second copy."""

    def __init__(self, link: Link | None, thread_id: str) -> None:
        self._link, self._id = link, thread_id
        found = self.call("thread/read")["thread"] if link else {}
        status = found.get("status", {})
        self.status = status.get("type") if status.get("type") != "notLoaded" else None
        self.waits = bool(status.get("activeFlags"))
        self._cwd, self._parent = found.get("cwd"), found.get("parentThreadId")

    @property
    def link(self) -> Link:
        assert self._link  # a thread with a status has one
        return self._link

    def call(self, method: str, **params: Any) -> Packet:
        return self.link.call(method, {"threadId": self._id, **params})

    def with_subagents(self) -> list["_Thread"]:
        loaded = self.link.call("thread/loaded/list", {})["data"] if self.status else []
        others = [_Thread(self._link, thread_id) for thread_id in loaded if thread_id != self._id]
        family = [self]
        for member in family:  # which grows as it is walked
            family += [thread for thread in others if thread._parent == member._id]
        return family

    def requests(self) -> list[Packet]:
        if not self.waits:
            return []
        self.call("thread/resume", excludeTurns=True)
        self.link.expect(self._is_request, agents.ECHO_SECONDS)
        self.call("thread/read")  # which is answered after the last of them
        return [*filter(self._is_request, self.link.heard)]

    def ask_of(self, request: Packet) -> Ask | None:
        """None for the kinds of request that Guardian does not know how to answer."""
        usual = {"kind": "command", "environmentId": "local", "cwd": self._cwd}
        params = request["params"]
        given = {key: value for key, value in params.items() if key not in _IMMATERIAL and usual.get(key) != value}
        if request["method"] == _QUESTIONS:
            return ask_of("request_user_input", {"questions": params["questions"]})
        if request["method"] == _COMMAND and "command" in given:
            return ask_of("shell", given | {"command": _unwrapped(given["command"])})
        if request["method"] == _EDIT and (changes := self._changes(params["itemId"])):
            paths = ", ".join(change["path"] for change in changes)
            return ask_of("apply_patch", given | {"path": paths, "diff": "\n".join(map(_diff_of, changes))})
        return None

    def fate_of(self, request: Packet) -> Fate | None:
        """Of a request that has been answered. A turn lists an item only once that has ended."""
        turns = self.call("thread/turns/list", limit=_RECENT_TURNS, itemsView="full")["data"] if self.status else []
        if not (turn := next((turn for turn in turns if turn["id"] == request["turnId"]), None)):
            return None
        item = next((item for item in turn["items"] if item["id"] == request["itemId"]), None)
        return "refused" if (item or turn)["status"] in _REFUSALS else "ran"

    def interrupt(self) -> bool:
        turn = self.call("thread/turns/list", limit=1)["data"][0]
        self.call("turn/interrupt", turnId=turn["id"])
        return wait_for(self._has_stopped, agents.CONFIRM_SECONDS)

    def _has_stopped(self) -> bool:
        return bool(self.call("thread/read")["thread"]["status"]["type"] != "active")

    def _changes(self, item_id: str) -> list[Packet]:
        turns = self.call("thread/resume")["thread"]["turns"]
        return next((item["changes"] for turn in turns for item in turn["items"] if item["id"] == item_id), [])

    def _is_request(self, message: Packet) -> bool:
        return "id" in message and message.get("params", {}).get("threadId") == self._id


class _Request:
    """Its number is used again after a restart, so it is known by its item and all else that it says."""

    def __init__(self, alert: Alert, request: Packet, ask: Ask) -> None:
        self.ask, self._alert, self._params = ask, alert, request["params"]

    def answer(self, decision: Decision) -> Upshot:
        with _joined(self._alert, self._params["threadId"]) as thread:
            number = next((one["id"] for one in thread.requests() if one["params"] == self._params), None)
            if number is None:
                return agents.LOST_TO_DESK[None if self.ask.questions else thread.fate_of(self._params)]
            if self.ask.questions and isinstance(decision, str):  # a question cannot be declined
                return agents.STOPPED if thread.interrupt() else agents.UNCONFIRMED
            thread.link.respond(number, self._shaped(decision))
            if not thread.link.expect(lambda one: _params(one).get("requestId") == number, agents.CONFIRM_SECONDS):
                return agents.UNCONFIRMED
            if isinstance(decision, tuple):
                return agents.ANSWERED
            # A refusal ends the item or the turn at once, while a command that runs may take hours.
            end = thread.link.expect(
                self._is_the_end, agents.ECHO_SECONDS if decision == "allow" else agents.CONFIRM_SECONDS
            )
            was_refused = end and _item_or_turn(end).get("status") in _REFUSALS
            return agents.upshot_of(decision, "refused" if was_refused else "ran")

    def fate(self) -> Fate | None:
        with _joined(self._alert, self._params["threadId"]) as thread:
            return thread.fate_of(self._params)

    def _is_the_end(self, notice: Packet) -> bool:
        ended = notice["method"], _item_or_turn(notice).get("id")
        return ended in (("item/completed", self._params["itemId"]), ("turn/completed", self._params["turnId"]))

    def _shaped(self, decision: Decision) -> Packet:
        if isinstance(decision, str):
            return {"decision": _DECISIONS[decision]}
        pairs = zip(self._params["questions"], decision, strict=True)
        return {"answers": {question["id"]: {"answers": [answer]} for question, answer in pairs}}


@contextmanager
def _joined(alert: Alert, thread_id: str = "") -> Iterator[_Thread]:
    """The alert's own thread, unless another is named."""
    with linked(os.path.join(_home(alert), _SOCKET)) as link:
        yield _Thread(link, thread_id or alert.session)


def _home(alert: Alert) -> str:
    return alert.path.rpartition("/sessions/")[0]


def _owner(alert: Alert) -> Process | None:
    sign = codex_sign(alert.path, alert.session)
    return sign.running() if sign else None


def _queue(alert: Alert, text: str) -> Upshot:
    """For a Codex that runs without its daemon. Its own program is used, since a service's PATH may lack it."""
    if not (owner := _owner(alert)):
        return agents.GONE
    size = os.path.getsize(alert.path)
    command = [psutil.Process(owner.pid).exe(), "queue", f"--thread={alert.session}", f"--message={text}"]
    environment = os.environ | {"CODEX_HOME": _home(alert)}
    subprocess.run(
        command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=_QUEUE_SECONDS, check=True
    )
    began = wait_for(lambda: transcripts.latest(alert.path, '"task_started"', size), _QUEUE_SECONDS)
    return agents.DELIVERED if began else agents.UNCONFIRMED


def _params(message: Packet) -> Packet:
    params: Packet = message.get("params") or {}
    return params


def _item_or_turn(message: Packet) -> Packet:
    return _params(message).get("item") or _params(message).get("turn") or {}


def _asks_secret(request: Packet) -> bool:
    return any(question.get("isSecret") for question in request["params"].get("questions", ()))


def _unwrapped(command: str) -> str:
    """Codex hands each script to a shell, in quotes that only get in the reader's way."""
    with suppress(ValueError):
        match shlex.split(command):
            case ["/bin/bash" | "/usr/bin/bash" | "/bin/zsh" | "/usr/bin/zsh" | "/bin/sh", "-lc" | "-c", script]:
                return script
    return command


def _diff_of(change: Packet) -> str:
    """Of a file that comes or goes, Codex gives the bare content."""
    kind, diff = change["kind"], change["diff"]
    if sign := {"add": "+", "delete": "-"}.get(kind["type"]):
        diff = "\n".join(sign + line for line in diff.removesuffix("\n").split("\n"))
    moved = f" to {kind['move_path']}" if kind.get("move_path") else ""
    return f"{kind['type']} {change['path']}{moved}\n{diff}"
