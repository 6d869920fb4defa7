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

# Does what it is told, a line at a time: lock a file, run the hook through a shell, or start a command.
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
        environment = os.environ | dict(words)
        kept.append(subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True, env=environment))
    print(flush=True)
"""


def now_stamp():
    return datetime.now(UTC).isoformat()


class Client:
    def __init__(self, home):
        self.home, self.id = home, str(uuid.uuid4())
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([sys.executable, "-c", PUPPET], stdin=pipe, stdout=pipe, text=True)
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

    def write(self, *records):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with open(self.path, "a") as file:
            file.writelines(json.dumps({"timestamp": now_stamp(), **record}) + "\n" for record in records)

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
            "statusUpdatedAt": time.time() * 1000,
        }
        self.marker.parent.mkdir(exist_ok=True)
        self.marker.write_text(json.dumps(fields | changes))
        return self


class Codex(Client):
    def __init__(self, home):
        super().__init__(home)
        self.path = home / f".codex/sessions/2026/01/01/rollout-{self.id}.jsonl"
        self.marker = home / f".codex/thread-writer-locks/{self.id}.lock"

    def begin(self, cwd="/srv/shop"):
        call = {"type": "function_call", "call_id": "c1", "name": "shell", "arguments": '{"command": "make deploy"}'}
        self.write(
            {"type": "session_meta", "payload": {"id": self.id, "cwd": str(cwd)}},
            {"type": "event_msg", "payload": {"type": "user_message", "message": "Fix the rounding."}},
            {"type": "response_item", "payload": call},
        )
        return self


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
