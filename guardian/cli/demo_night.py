"""A made-up night of six agents, as transcripts in Guardian's own format."""

import json
from datetime import datetime, timedelta
from pathlib import Path
from typing import Self

from guardian.text.times import HOUR, MINUTE, stamp

_PARTS = "models views schema client cache config routes helpers".split()
_FIRST_TOKENS, _STEP_TOKENS, _COMPACT_AT = 18_000, 450, 150_000


class _Agent:
    def __init__(self, project: str, branch: str, model: str, at: float, request: str) -> None:
        self.name, self.lines = f"{project}-01", list[str]()
        self._at, self._tokens, self._subject = at, _FIRST_TOKENS, branch.partition("/")[2].replace("-", "_")
        self.add("session", cwd=f"/srv/{project}", branch=branch, agent="demo-agent", model=model, window=200_000)
        self.add("user", text=request)

    def add(self, kind: str, after: float = 5, **fields: object) -> Self:
        self._at += after
        self.lines.append(json.dumps({"type": kind, "ts": stamp(self._at), **fields}) + "\n")
        return self

    def call(self, tool: str, given: dict[str, str], output: str, exit_code: int = 0) -> Self:
        self._tokens += _STEP_TOKENS
        if self._tokens > _COMPACT_AT:
            self._tokens = _FIRST_TOKENS
            self.add("compaction", context_tokens=self._tokens)
        cached, call = self._tokens - _STEP_TOKENS, f"c{len(self.lines)}"
        self.add("usage", 25, context_tokens=self._tokens, cache_read_tokens=cached, output_tokens=400)
        self.add("tool_call", id=call, tool=tool, input=given)
        return self.add("tool_result", 30, id=call, output=output, is_error=bool(exit_code), exit_code=exit_code)

    def work(self, minutes: int) -> Self:
        for step in range(minutes):
            path = f"src/{self._subject}/{_PARTS[step % len(_PARTS)]}.py"
            self.call("edit", {"path": path, "new": f"{self._subject}_{len(self.lines)}"}, "Edited.")
        return self

    def test(self, result: str, times: int = 1) -> Self:
        exit_code = 1 if "failed" in result or "Error" in result else 0
        for _ in range(times):
            self.call("bash", {"command": f"pytest tests/{self._subject}"}, result, exit_code)
        return self

    def say(self, text: str) -> Self:
        return self.add("assistant", text=text).add("turn_end")


def write_night(folder: Path, now: float) -> float:
    """Returns the morning, which is the last 07:30 before `now`."""
    earlier = datetime.fromtimestamp(now) - timedelta(hours=7, minutes=30)
    morning = earlier.replace(hour=7, minute=30, second=0, microsecond=0).timestamp()
    for agent in _agents(morning - 9.5 * HOUR):
        (folder / f"{agent.name}.jsonl").write_text("".join(agent.lines), encoding="utf-8")
    return morning


def _agents(evening: float) -> list[_Agent]:
    opus, sonnet, codex = "claude-opus-4-5", "claude-sonnet-4-5", "gpt-5.1-codex"
    shop = _Agent("shop", "fix/login", opus, evening + 20 * MINUTE, "Fix the login redirect after a password reset.")
    shop.work(170).test("84 passed in 12.1s").add("approval", text="alembic upgrade head")

    api = _Agent("api", "feat/rate-limits", sonnet, evening, "Add rate limits for each key to the public API.")
    api.work(125).add("api_error", status=429, text="You've hit your limit · resets 3am")
    api.add("user", 175 * MINUTE, text="Continue.", speaker="harness").work(80).test("212 passed in 31.0s")
    api.say("The limits are in, at 600 requests a minute.\n\nShould internal keys be exempt, or get a higher limit?")

    invoices = _Agent("invoices", "feat/vat", opus, evening + 45 * MINUTE, "Round VAT for each invoice line.")
    invoices.work(110).test("ImportError: cannot import name 'Money'", times=55)
    invoices.call("bash", {"command": "pip install -U moneyed"}, "Successfully installed moneyed-3.0")
    invoices.test("140 passed in 9.4s").work(95).test("146 passed in 9.9s")
    invoices.say("VAT is now rounded for each line, and the stored totals are migrated. All 146 tests pass.")

    search = _Agent("search", "perf/reindex", codex, evening + 70 * MINUTE, "Make the nightly reindex incremental.")
    search.work(205).test("3 failed, 57 passed in 20.2s").say("The reindex is incremental now, and all tests pass.")

    docs = _Agent("docs", "chore/links", sonnet, evening + 10 * MINUTE, "Mend the broken links in the handbook.")
    docs.work(55).test("31 passed in 2.0s").say("I mended 48 links, and removed 5 whose pages no longer exist.")

    billing = _Agent("billing", "chore/types", codex, evening + 150 * MINUTE, "Add types to the billing package.")
    billing.work(330).test("398 passed in 44.7s").say("Every module has types, and strict mode is on in CI.")
    return [shop, api, invoices, search, docs, billing]
