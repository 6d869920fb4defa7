"""The review queue as one message."""

from collections import Counter
from collections.abc import Iterator

from guardian.engine.accounts import GROUPS, Account
from guardian.engine.digest import Digest
from guardian.render import queue, totals, work_name
from guardian.render.queue import cut, joined
from guardian.text import clip, plural
from guardian.text.times import span

MESSAGE_BYTES = 3600
"""Telegram and ntfy take 4,096, title included."""
_MESSAGE_CHARS, _MESSAGE_ITEMS, _MESSAGE_PROJECTS = 140, 3, 5


def message(job: str, digest: Digest, limit: int = MESSAGE_BYTES) -> tuple[str, str]:
    """Title and text. The title holds no transcript text. What does not fit in `limit` bytes is counted."""
    title = f"Guardian, {job}: {totals.summary(digest)} in {span(digest.until - digest.since)}"
    ranked = [account for accounts in digest.groups.values() for account in accounts]
    closing = list(_closing(digest))
    text = _text(digest, ranked, 0, closing)
    for shown in range(1, len(ranked) + 1):
        if len((longer := _text(digest, ranked, shown, closing)).encode(errors="replace")) > limit:
            break
        text = longer
    return title, text or "Nothing was written in this time."


def _text(digest: Digest, ranked: list[Account], shown: int, closing: list[str]) -> str:
    """A blank line sets off each session, since a phone wraps lines and hides their indents."""
    blocks = []
    for group in GROUPS:
        entries = ["\n".join(_entry(one, digest)) for one in ranked[:shown] if one.group == group]
        if entries:
            blocks += [f"{group.upper()}\n{entries[0]}", *entries[1:]]
    if rest := Counter(account.group for account in ranked[shown:]):
        left = ", ".join(totals.size_of(group, count) for group, count in rest.items())
        blocks.append(f"{plural(rest.total(), 'more session')} in `guardian report`: {left}")
    return "\n\n".join(blocks + closing)


def _entry(account: Account, digest: Digest) -> Iterator[str]:
    yield f"▸ {work_name(account.report)}: {queue.situation(account, digest)}"
    if account.report.task:
        yield account.report.task
    if account.situation.stage in ("waits", "fell short") and (words := queue.last_words(account, _MESSAGE_CHARS)):
        yield words if words.startswith("“") else f"“{words}”"
    if facts := joined("; ", queue.proof(account.verdict), queue.results(account.contribution)):
        yield facts
    concerns = [f"! {one.headline}: {clip(one.signal, _MESSAGE_CHARS)}" for one in queue.concerns(account)]
    yield from cut(concerns, _MESSAGE_ITEMS, "to look at")
    tasks = [
        f"- {task.title or queue.clock(task.began_at, digest)}: {task.verdict.proof if task.verdict else 'no code'}"
        for task in queue.listed_tasks(account)[0]
    ]
    yield from cut(tasks, _MESSAGE_ITEMS, "tasks")
    if account.resume and account.group in ("needs you", "failing or flagged"):
        yield f"Resume: {account.resume}"
    if footnote := queue.footnote(account):
        yield f"({footnote})"


def _closing(digest: Digest) -> Iterator[str]:
    others = [
        f"{work_name(one.peak)}: {one.peak.kind.headline}, {queue.how_it_went(one, digest)}" for one in digest.elsewhere
    ]
    if others:
        yield "\n".join(["OTHER INCIDENTS", *cut(others, _MESSAGE_ITEMS)])
    if digest.accounts:
        projects = [f"{clip(one.name, 30)}: {one.results or one.sessions}" for one in totals.by_project(digest)]
        named = cut(projects, _MESSAGE_PROJECTS, "projects") if len(projects) > 1 else []
        yield "\n".join(["TOTALS", totals.counts(digest), *totals.expenses(digest), *named])
