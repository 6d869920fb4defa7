"""A transcript in Guardian's own format, built a step at a time."""

import json
import time
from datetime import UTC, datetime

GOAL = "Repair the currency rounding in ledger.py and get the ledger tests passing."


class Talk:
    def __init__(self, goal=GOAL, at=None, **session):
        self.lines, self.at, self.calls, self.written = [], at or time.time() - 120, 0, 0
        self.add("session", **{"cwd": "/srv/shop", "agent": "tester", "window": 200_000, **session})
        if goal:
            self.user(goal)

    def add(self, kind, **fields):
        ts = datetime.fromtimestamp(self.at, UTC).isoformat()
        self.lines.append(json.dumps({"type": kind, "ts": ts, **fields}) + "\n")
        return self.wait(1)

    def wait(self, seconds):
        self.at += seconds
        return self

    def user(self, text):
        return self.add("user", text=text)

    def say(self, text="Done."):
        return self.add("assistant", text=text)

    def call(self, tool, given, output="ok", code=0, takes=0):
        self.calls += 1
        self.add("tool_call", id=f"c{self.calls}", tool=tool, input=given).wait(takes)
        if output is None:
            return self
        return self.add("tool_result", id=f"c{self.calls}", output=output, is_error=bool(code), exit_code=code)

    def sh(self, command, output="ok", code=0, takes=0):
        return self.call("bash", {"command": command}, output, code, takes)

    def read(self, path, text="def total(entries): ..."):
        return self.call("read", {"path": path}, text)

    def edit(self, path, old="int(", new="round("):
        return self.call("edit", {"path": path, "old": old, "new": new}, "Edited.")

    def begin(self):
        return self.read("ledger.py").edit("ledger.py")

    def fail(self, times=5, error="ImportError: cannot import name 'Money'"):
        for _ in range(times):
            self.sh("pytest tests/test_ledger.py", error, 1)
        return self

    def recover(self):
        return self.sh("pytest tests/test_ledger.py", "12 passed")

    def usage(self, tokens):
        return self.add("usage", context_tokens=tokens)

    def compact(self, tokens=20_000, summary=GOAL):
        return self.add("compaction", summary=summary, context_tokens=tokens)

    def each(self, items, act):
        for item in items:
            act(self, item)
        return self

    def save(self, path):
        """Appends what has not been saved yet."""
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "a", encoding="utf-8") as file:
            file.write("".join(self.lines[self.written :]))
        self.written = len(self.lines)
        return path
