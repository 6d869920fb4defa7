"""Stand-ins for agents' clients: real processes, with the files and locks that the real ones keep."""

import json
import os
import subprocess
import sys
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

from guardian.hook.signals import parent_and_start
from tests.support import SCRIPTS

# Does what it is told, a line at a time: lock a file, run the hook through a shell, or start a command
# that runs until the puppet ends, with a last argument and some variables.
PUPPET = """
import fcntl, json, os, subprocess, sys
print(os.getpid(), flush=True)
kept = []
for line in sys.stdin:
    verb, *words = json.loads(line)
    if verb == "lock":
        fcntl.flock(os.open(words[0], os.O_CREAT), fcntl.LOCK_EX)
    elif verb == "hook":
        subprocess.run(words[0] + "; true", shell=True, input=words[1].encode())
    elif verb == "start":
        command, environment = ["sh", "-c", "cat; true", *words[:1]], os.environ | dict(words[1:])
        kept.append(subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True, env=environment))
    print(flush=True)
"""


def stamp(moment):
    return datetime.fromtimestamp(moment, UTC).isoformat()


class Client:
    def __init__(self, home, *arguments):
        self.ago = 0
        self.home, self.id = home, str(uuid.uuid4())
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            [sys.executable, "-S", "-c", PUPPET, *arguments], stdin=pipe, stdout=pipe, text=True
        )
        self.pid = int(self.process.stdout.readline())

    def do(self, *words):
        print(json.dumps(words), file=self.process.stdin, flush=True)
        self.process.stdout.readline()

    def lock(self):
        self.marker.parent.mkdir(parents=True, exist_ok=True)
        self.do("lock", str(self.marker))
        return self

    def hook(self, event, **fields):
        payload = {"hook_event_name": event, "session_id": self.id, "transcript_path": str(self.path), **fields}
        self.do("hook", str(SCRIPTS / "guardian-hook"), json.dumps(payload))

    def start(self, command="something", **variables):
        time.sleep(0.03)  # a process's start is known only to the tick
        self.do("start", command, *variables.items())

    def write(self, *records):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with open(self.path, "a") as file:
            file.writelines(
                json.dumps({"timestamp": stamp(time.time() - self.ago), **record}) + "\n" for record in records
            )
        if self.ago:
            os.utime(self.path, (time.time() - self.ago,) * 2)

    def kill(self):
        self.process.kill()
        self.process.stdin.close()
        self.process.wait()


class Claude(Client):
    def __init__(self, home, cwd="/srv/shop", branch="fix/login", session=None):
        super().__init__(home)
        self.id, self.cwd, self.branch = session or self.id, str(cwd), branch
        self.path = home / ".claude/projects/shop" / f"{self.id}.jsonl"

    @property
    def marker(self):
        return self.home / f".claude/sessions/{self.pid}.json"

    def message(self, role, content, **fields):
        about = {"sessionId": self.id, "uuid": str(uuid.uuid4()), "cwd": self.cwd, "gitBranch": self.branch}
        self.write({"type": role, **about, "message": {"role": role, "content": content, **fields}})

    def begin(self, tool="Bash", given=None):
        self.message("user", "Fix the rounding.")
        call = {"type": "tool_use", "id": "t1", "name": tool, "input": given or {"command": "make deploy"}}
        self.message("assistant", [call], stop_reason="tool_use")
        return self

    def says(self, status, waiting_for=None, **changes):
        machine = Path("/etc/machine-id").read_text().strip() if Path("/etc/machine-id").exists() else ""
        fields = {
            "pid": self.pid,
            "sessionId": self.id,
            "procStart": str(parent_and_start(self.pid)[1]),
            "pidDomain": f"linux:{machine}:{os.readlink('/proc/self/ns/pid')}",
            "entrypoint": "cli",
            "status": status,
            "waitingFor": waiting_for,
            "statusUpdatedAt": (time.time() - self.ago) * 1000,
        }
        self.marker.parent.mkdir(parents=True, exist_ok=True)
        self.marker.write_text(json.dumps(fields | changes))
        return self


class Codex(Client):
    def __init__(self, home, shared=False):
        super().__init__(home, *(["app-server"] if shared else []))
        self.path = home / f".codex/sessions/2026/01/01/rollout-{self.id}.jsonl"
        self.marker = home / f".codex/thread-writer-locks/{self.id}.lock"

    def begin(self, *commands, cwd="/srv/shop", parent=None):
        self.write(
            {"type": "session_meta", "payload": {"id": self.id, "cwd": str(cwd), "parent_thread_id": parent}},
            {"type": "event_msg", "payload": {"type": "user_message", "message": "Fix the rounding."}},
        )
        for command in commands or ["make deploy"]:
            self.item(type="function_call", call_id=command, name="shell", arguments=json.dumps({"command": command}))
        return self

    def item(self, **item):
        self.write({"type": "response_item", "payload": item})

    def asks(self, command, **fields):
        self.hook("PermissionRequest", tool_name="Bash", tool_input={"command": command}, **fields)

    def ends(self, command):
        self.item(type="function_call_output", call_id=command, output="ok")


class Gemini(Client):
    def __init__(self, home):
        super().__init__(home)
        self.path = home / ".gemini/tmp/shop/chats/session-1.jsonl"

    def begin(self, *calls):
        calls = [{"id": str(n), "name": name, "args": given} for n, (name, given) in enumerate(calls)]
        self.write(
            {"sessionId": self.id, "projectHash": "0"},
            {"id": "1", "type": "user", "content": "Fix the rounding."},
            {"id": "2", "type": "gemini", "content": "", "toolCalls": calls},
        )
        return self

    def asks(self, **details):
        self.hook("Notification", notification_type="ToolPermission", details=details)


class Copilot(Client):
    def __init__(self, home):
        super().__init__(home)
        self.path = home / f".copilot/session-state/{self.id}/events.jsonl"
        self.marker = self.path.with_name(f"inuse.{self.pid}.hold")

    def begin(self):
        start = {"sessionId": self.id, "producer": "copilot-agent", "context": {"cwd": "/srv/shop"}}
        self.write(
            {"type": "session.start", "id": "1", "parentId": None, "data": start},
            {"type": "user.message", "id": "2", "parentId": "1", "data": {"content": "Fix the rounding."}},
        )
        return self
