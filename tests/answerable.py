"""Stand-ins for agents that wait for an answer, as the real clients were seen to behave, and for a phone."""

import json
import socket
import subprocess
import time
import uuid
from contextlib import suppress
from itertools import count
from pathlib import Path
from threading import Lock, Thread

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import unix_serve

from guardian.answering.claude import ClaudeRoute
from guardian.answering.codex import CodexRoute
from guardian.answering.postings import Postings
from guardian.answering.switchboard import Switchboard
from guardian.engine.brake import HookInput
from guardian.model.answers import Sent, Tap, Words
from guardian.model.asks import ask_of
from guardian.model.kinds import Kind
from guardian.model.reports import Alert
from guardian.model.scores import Severity
from guardian.model.settings import Channel, Secret
from tests import clients
from tests.support import SCRIPTS, until

CHANNEL = Channel("telegram", "phone", token=Secret("42:x"), user=7001, answers=True)
_numbers = count(1)


def alert_of(agent, kind=Kind.APPROVAL, ask=None):
    incident = f"incident{next(_numbers)}"
    about = {"session": agent.id, "agent": agent.name, "path": str(agent.path), "project": "/srv/shop"}
    words = {"signal": kind.headline, "impact": "", "action": "", "ts": "2026-01-01T00:00:00Z"}
    rank = {"kind": kind, "state": kind.state, "cause": kind.cause, "severity": Severity.HIGH, "score": None}
    return Alert(id=f"{incident}-1", incident=incident, event="firing", urgent=True, ask=ask, **about, **words, **rank)


class ClaudeSession:
    """The files of a Claude Code in a terminal. The first answer to a dialog wins, and any later one is ignored."""

    name = "claude-code"

    def __init__(self, home, entrypoint="cli"):
        self.id, self.entrypoint, self.inbox = str(uuid.uuid4()), entrypoint, None
        self.path, self.marker = (
            home / f".claude/projects/shop/{self.id}.jsonl",
            home / f".claude/sessions/{self.id}.json",
        )
        for file in (self.path, self.marker):
            file.parent.mkdir(parents=True, exist_ok=True)
        self.call, self.ran, self.heard, self._lock = None, [], [], Lock()
        self.write("user", "Fix the rounding.", permissionMode="default")
        self.says("idle")

    def write(self, role, content, **fields):
        with open(self.path, "a") as file:
            print(json.dumps({"type": role, "message": {"role": role, "content": content}, **fields}), file=file)

    def says(self, status):
        fields = {"pid": 1, "sessionId": self.id, "entrypoint": self.entrypoint, "messagingSocketPath": self.inbox}
        draft = self.marker.with_suffix(".draft")
        draft.write_text(json.dumps(fields | {"status": status, "statusUpdatedAt": time.time() * 1000}))
        draft.replace(self.marker)

    def asks(self, claude, given, tool="Bash", **fields):
        """Returns the wait's alert, once the hook is held or has been sent away."""
        self.call = call = {"type": "tool_use", "id": f"toolu_{next(_numbers):06}", "name": tool, "input": given}
        self.write("assistant", [call])
        self.says("waiting")
        hooks_end, daemons_end = socket.socketpair()

        def hold():
            with daemons_end:
                question = HookInput(
                    "PermissionRequest", self.id, str(self.path), tool_name=tool, tool_input=given, **fields
                )
                claude.hold(question, daemons_end)

        def hook():
            with hooks_end, hooks_end.makefile("rb") as incoming:
                if said := incoming.read():
                    assert said.startswith(b"{"), "the real hook stops waiting at the first byte"
                    self.heard.append(decision := json.loads(said)["hookSpecificOutput"]["decision"])
                    self.on_hook()
                    self._close(call, decision["behavior"] == "allow", decision.get("message"))

        Thread(target=hold, daemon=True).start()
        self.is_held = bool(hooks_end.recv(1))
        Thread(target=hook, daemon=True).start()
        return alert_of(self, Kind.QUESTION if "questions" in given else Kind.APPROVAL, ask_of(tool, given))

    def on_hook(self):
        """When a hook has answered, for a test to replace."""

    def desk(self, allows, keeps_running=False):
        self._close(self.call, allows, "The user doesn't want to proceed with this tool use.", keeps_running)

    def open_inbox(self, path):
        self.inbox, server = str(path), socket.create_server(str(path), family=socket.AF_UNIX)

        def serve():
            with server, server.accept()[0] as peer, peer.makefile() as lines:
                self.heard.append(text := json.loads(lines.readline())["message"]["content"])
                self.write("user", text, origin={"kind": "peer"})

        Thread(target=serve, daemon=True).start()
        self.says("idle")
        return self

    def _close(self, call, allows, refusal, keeps_running=False):
        with self._lock:
            if call is not None and call is self.call:
                self.call = None
                self.ran += [call["input"]] if allows else []
                self.says("busy")
                result = {"content": "ok"} if allows else {"content": refusal, "is_error": True}
                if not keeps_running:
                    self.write("user", [{"type": "tool_result", "tool_use_id": call["id"], **result}])


class CodexDaemon:
    """With one thread. Like the real one, it numbers its requests from 0, and repeats them to whoever resumes."""

    name = "codex"

    def __init__(self, home, socket_path):
        self.id, self.request, self.items, self.status = str(uuid.uuid4()), None, [], "active"
        self.path = home / f".codex/sessions/2026/01/01/rollout-{self.id}.jsonl"
        self.heard, self.methods = [], []
        (link := home / ".codex/app-server-control/app-server-control.sock").parent.mkdir(parents=True)
        link.symlink_to(socket_path)
        self.server = unix_serve(self._serve, str(socket_path))
        Thread(target=self.server.serve_forever, daemon=True).start()

    def asks(self, method="item/commandExecution/requestApproval", kind=Kind.APPROVAL, **params):
        ids = {"threadId": self.id, "turnId": "turn", "itemId": f"exec-{next(_numbers)}"}
        self.request = {"id": 0, "method": method, "params": ids | params}
        return alert_of(self, kind)

    def _serve(self, connection):
        with suppress(ConnectionClosed):
            for message in map(json.loads, connection):
                for reply in self._replies(message):
                    connection.send(json.dumps(reply))

    def _replies(self, message):
        method = message.get("method")
        self.methods.append(method)
        if "result" in message and self.request:
            self.heard.append(message["result"])
            item, self.request = self.request["params"]["itemId"], None
            status = "declined" if message["result"].get("decision") in ("decline", "cancel") else "completed"
            yield {"method": "serverRequest/resolved", "params": {"threadId": self.id, "requestId": 0}}
            yield {"method": "item/completed", "params": {"item": {"id": item, "status": status}}}
        elif method and "id" in message:
            if method == "turn/start":
                self.heard.append(message["params"]["input"][0]["text"])
            elif method == "turn/interrupt":
                self.request, self.status = None, "idle"
            asked_about = message["params"].get("threadId")
            waits = self.request and self.request["params"]["threadId"] == asked_about
            status = {"type": self.status, "activeFlags": ["waitingOnApproval"] if waits else []}
            turn = {"id": "turn", "status": "inProgress", "items": self.items}
            thread = {"status": status, "cwd": "/srv/shop", "turns": [turn]}
            listed = [self.id, "child", "stranger"] if method == "thread/loaded/list" else [turn]
            thread["parentThreadId"] = self.id if asked_about == "child" else None
            yield {"id": message["id"], "result": {"thread": thread, "data": listed}}
            if method == "thread/resume" and waits:
                yield self.request


class Office:
    def __init__(self):
        self.over, self.did, self.has_hook = set(), [], True

    def is_open(self, alert):
        return alert.incident not in self.over

    def was_prompted(self, alert, since):
        return "prompted" in self.did

    def can_brake(self, alert):
        return self.has_hook

    def pull_brake(self, alert):
        self.did.append("pull")
        return True

    def release_brake(self, alert):
        self.did.append("release")

    def snooze(self, alert, seconds):
        self.did.append("snooze")
        return time.time() + seconds

    def mute(self, alert):
        self.did.append("mute")


class Screen:
    """One message as the phone showed it at one moment."""

    def __init__(self, sent, buttons, ask=None):
        self.sent, self.ask = sent, ask
        self.buttons = {button.label: button.token for button in buttons}


class Phone:
    """A service in memory, with a switchboard behind it. Each gesture returns when all that it caused is done."""

    MAX_BUTTONS, TAKES_WORDS, private = 16, True, True

    def __init__(self, monkeypatch, excerpts=True):
        monkeypatch.setattr("guardian.answering.services.service_of", lambda channel: self)
        self.office, self.excerpts = Office(), excerpts
        self.screens, self.told, self.log = {}, [], []
        self._start()

    def restart(self):
        self.close()
        self._start()

    def close(self):
        self.postings.close(5)
        self.claude.close()

    def receives(self, alert, channel=CHANNEL, arrives=True):
        offer = (posting := self.postings.posting_for(channel, alert)).offer()
        sent = Sent(str(next(_numbers)), "\n".join([alert.signal, *offer.notes]))
        posting.posted(sent if arrives else None)
        self.screens[sent.id] = Screen(sent, offer.buttons, offer.alert.ask)
        return self.screens[sent.id]

    def now(self, screen):
        self.postings.background.settle(10)
        return self.screens[screen.sent.id]

    def tap(self, screen, label, channel=CHANNEL):
        return self.hears(Tap(screen.buttons[label], screen.sent, "receipt"), channel)

    def reply(self, screen, text):
        return self.hears(Words(str(next(_numbers)), text, screen and screen.sent))

    def hears(self, heard, channel=CHANNEL):
        """Returns the result that was logged, if any."""
        logged = len(self.log)
        self.board.hear(channel, heard)
        self.postings.background.settle(10)
        return self.log[-1].result if len(self.log) > logged else None

    def is_private(self, channel):
        return self.private

    def edit(self, channel, message, note, buttons=()):
        self.screens[message.id] = Screen(Sent(message.id, f"{message.text}\n\n{note}"), buttons)
        return self.screens[message.id].sent

    def acknowledge(self, channel, tap, text):
        self.told += [text] if tap.receipt else []

    def say(self, channel, text, replying_to=None):
        self.told.append(text)

    def _start(self):
        self.claude = ClaudeRoute()
        agents = {"claude-code": self.claude, "codex": CodexRoute()}
        self.postings = Postings(agents, self.office, self.excerpts)
        self.board = Switchboard(self.postings, self.log.append)


class HookedClaude(clients.Claude):
    """For a real daemon: a process with Claude Code's files, whose prompts run the real hook."""

    def asks(self, command):
        self.call, given = f"toolu_{next(_numbers):06}", {"command": command}
        self.message("user", "Fix the rounding.")
        self.message("assistant", [{"type": "tool_use", "id": self.call, "name": "Bash", "input": given}])
        payload = {"hook_event_name": "PermissionRequest", "tool_name": "Bash", "tool_input": given}
        hook = subprocess.Popen([SCRIPTS / "guardian-hook"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        with hook.stdin:
            hook.stdin.write(json.dumps(payload | {"session_id": self.id, "transcript_path": str(self.path)}).encode())
        until(lambda: hook.poll() is not None or _has_socket(hook.pid), pause=0.005)
        self.says("waiting", "permission prompt")
        return hook

    def goes_on(self, output="ok", is_error=False):
        self.says("busy")
        self.message(
            "user", [{"type": "tool_result", "tool_use_id": self.call, "content": output, "is_error": is_error}]
        )


def _has_socket(pid):
    with suppress(OSError):
        return any("socket" in str(link.readlink()) for link in Path(f"/proc/{pid}/fd").iterdir())
    return False
