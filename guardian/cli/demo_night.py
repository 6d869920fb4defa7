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

    def work(self, minutes: int, files: int) -> Self:
        for step in range(minutes):
            self.edit(f"src/{self._subject}/{_PARTS[step % files]}.py", "", f"{self._subject}_{len(self.lines)}")
        return self

    def edit(self, path: str, old: str, new: str) -> Self:
        return self.call("edit", {"path": path, "old": old, "new": new}, "Edited.")

    def shell(self, command: str, output: str, exit_code: int = 0) -> Self:
        return self.call("bash", {"command": command}, output, exit_code)

    def commit(self, subject: str, flags: str = "-a") -> Self:
        return self.shell(f"git commit {flags} -m '{subject}'", f"[work {len(self.lines):07x}] {subject}")

    def test(self, result: str, times: int = 1) -> Self:
        exit_code = 1 if "failed" in result or "Error" in result else 0
        for _ in range(times):
            self.shell("pytest", result, exit_code)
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
    shop.work(170, files=5).test("84 passed in 12.1s").add("approval", text="alembic upgrade head")

    api = _Agent("api", "feat/rate-limits", sonnet, evening, "Add rate limits for each key to the public API.")
    api.work(125, files=7).add("api_error", status=429, text="You've hit your limit · resets 3am")
    api.add("user", 175 * MINUTE, text="Continue.", speaker="harness").work(80, files=4).test("212 passed in 31.0s")
    api.commit("Limit each key to 600 requests a minute").say("Each key is limited to 600 requests a minute.")

    search = _Agent("search", "perf/reindex", codex, evening + 70 * MINUTE, "Make the nightly reindex incremental.")
    search.work(205, files=6).test("3 failed, 57 passed in 20.2s")
    search.say("The reindex is incremental now, and all tests pass.")

    payments = _Agent("payments", "fix/refunds", sonnet, evening + 10 * MINUTE, "Fix partial refunds in yen.")
    payments.work(95, files=3).test("1 failed, 88 passed in 6.0s")
    test = "def test_refund_in_yen():"
    payments.edit("tests/test_refunds.py", test, f"@pytest.mark.skip\n{test}").test("88 passed, 1 skipped in 5.8s")
    payments.commit("Round partial refunds").say("Partial refunds are rounded correctly now.")

    billing = _Agent("billing", "chore/types", codex, evening + 150 * MINUTE, "Add types to the billing package.")
    billing.work(280, files=8).test("398 passed in 44.7s").work(50, files=2).say("Every module has types now.")

    invoices = _Agent("invoices", "feat/vat", opus, evening + 45 * MINUTE, "Round VAT for each invoice line.")
    invoices.work(150, files=4).test("ImportError: cannot import name 'Money'", times=55)
    invoices.shell("pip install -U moneyed", "Successfully installed moneyed-3.0").test("140 passed in 9.4s")
    invoices.commit("Round VAT for each line").say("VAT is now rounded for each line.")
    invoices.add("user", text="Migrate the stored totals, and open a pull request.")
    invoices.work(95, files=2).test("146 passed in 9.9s").commit("Migrate the stored totals")
    invoices.shell("git push && gh pr create --fill", "https://git.example/acme/invoices/pull/212")
    invoices.say("The stored totals are migrated, and all 146 tests pass.")
    return [shop, api, search, payments, billing, invoices]
