"""A session in OpenClaw's JSON Lines, built a step at a time."""

import json
import time


class Claw:
    def __init__(self, home, key="agent:main:main"):
        self.folder = home / ".openclaw" / "agents" / key.split(":")[1] / "sessions"
        self.key, self.rows, self.at = key, [], time.time() - 300
        self.add("session", id="chat", cwd="/srv/shop")

    def add(self, kind, **fields):
        self.at += 5
        self.rows.append({"type": kind, "id": str(len(self.rows)), "parentId": None, "timestamp": self.at, **fields})
        return self

    def user(self, text, **fields):
        return self.add("message", message={"role": "user", "content": text, **fields})

    def say(self, text, **fields):
        return self.add("message", message={"role": "assistant", "content": text, "stopReason": "stop", **fields})

    def save(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "sessions.json").write_text(json.dumps({self.key: {"sessionId": "chat"}}))
        (path := self.folder / "chat.jsonl").write_text("".join(json.dumps(row) + "\n" for row in self.rows))
        return path
