"""A period's totals in words, and the whole review queue as a message."""

from collections import Counter
from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

from guardian.engine import spans
from guardian.engine.accounts import GROUPS, Account, Group
from guardian.engine.digest import Digest
from guardian.engine.prices import Cost
from guardian.render import project_name, queue, work_name
from guardian.render.queue import amount, counted, joined, money
from guardian.text import clip, plural
from guardian.text.times import span

MESSAGE_BYTES = 3600
"""Telegram and ntfy take 4,096, title included."""
_MESSAGE_CHARS, _MESSAGE_ITEMS = 140, 3
_MAX_SKILLS = 10


class Figure(NamedTuple):
    value: str
    name: str


class ProjectTotal(NamedTuple):
    name: str
    sessions: str
    results: str


def summary(digest: Digest) -> str:
    return ", ".join(size_of(group, len(accounts)) for group, accounts in digest.groups.items()) or "no session"


def size_of(group: Group, count: int) -> str:
    if group == "needs you" and count > 1:
        return f"{count} need you"
    return f"{count} changed no code" if group == "no code changed" else f"{count} {group}"


def counts(digest: Digest) -> str:
    episodes = digest.episodes
    incidents = len(episodes) + sum(account.dropped_incidents for account in digest.accounts)
    urgent, muted = sum(one.peak.urgent for one in episodes), sum(one.muted for one in episodes)
    details = joined(", ", f"{urgent} urgent", f"{muted} muted" if muted else "")
    told = f"{plural(len(digest.accounts), 'session')}, {plural(incidents, 'incident')}"
    return f"{told} ({details})" if incidents else told


def totals(digest: Digest) -> list[str]:
    return _labelled({"Spent": spent(digest.accounts), "Lost": lost(digest.accounts)}) + tallies(digest)


def tallies(digest: Digest) -> list[str]:
    accounts, episodes = digest.accounts, digest.episodes
    skills = Counter(sorted(one.stale_skill or "(not named)" for one in accounts if one.stale_skill is not None))
    named = [f"{name} ({count})" for name, count in skills.most_common()]
    delivered, cleared = digest.nudges["delivered"], digest.nudges["cleared"]
    states, statuses = counted(one.peak.state for one in episodes), counted(one.status for one in episodes)
    return _labelled(
        {
            "Sessions": counted(account.report.agent or "unknown" for account in accounts),
            "Incidents": f"{states}; {statuses}" if episodes else "",
            "Failing skills (sessions)": ", ".join(cut(named, _MAX_SKILLS)),
            "Nudges": f"{delivered} delivered, {cleared} followed by recovery" if delivered else "",
            "Left out": f"{plural(digest.left_out, 'session')} of projects that are off" if digest.left_out else "",
        }
    )


def by_project(digest: Digest) -> list[ProjectTotal]:
    """The dearest first."""
    projects: dict[str, list[Account]] = {}
    for account in digest.accounts:
        projects.setdefault(project_name(account.report), []).append(account)
    rows = []
    for name, (first, *others) in projects.items():
        tally = sum((account.tally for account in others), first.tally)
        sessions = f"{plural(len(projects[name]), 'session')}, {span(_worked(projects[name]))} of work"
        rows.append((-tally.cost.dollars, -tally.tokens, ProjectTotal(name, sessions, queue.results(tally))))
    return [row for *_, row in sorted(rows)]


def figures(accounts: list[Account]) -> list[Figure]:
    return _spent(accounts) + [Figure(value, f"lost {name}") for value, name in _lost(accounts)]


def spent(accounts: list[Account]) -> str:
    return ", ".join(value if name == "spent" else f"{value} {name}" for value, name in _spent(accounts))


def lost(accounts: list[Account]) -> str:
    return ", ".join(map(" ".join, _lost(accounts)))


def cut(lines: list[str], limit: int, noun: str = "") -> list[str]:
    """The first so many, and a count of the rest."""
    if (rest := len(lines) - limit) <= 1:
        return lines
    return [*lines[:limit], f"and {rest} more {noun}".rstrip()]


def message(job: str, digest: Digest, limit: int = MESSAGE_BYTES) -> tuple[str, str]:
    """Title and text. The title holds no transcript text. What does not fit in `limit` bytes is counted."""
    title = f"Guardian, {job}: {summary(digest)} in {span(digest.until - digest.since)}"
    ranked = [account for accounts in digest.groups.values() for account in accounts]
    closing = list(_closing(digest))
    text = _message(digest, ranked, 0, closing)
    for shown in range(1, len(ranked) + 1):
        if len((longer := _message(digest, ranked, shown, closing)).encode(errors="replace")) > limit:
            break
        text = longer
    return title, text or "Nothing was written in this time."


def _message(digest: Digest, ranked: list[Account], shown: int, closing: list[str]) -> str:
    """A blank line sets off each session, since a phone wraps lines and hides their indents."""
    blocks = []
    for group in GROUPS:
        entries = ["\n".join(_entry(one, digest)) for one in ranked[:shown] if one.group == group]
        if entries:
            blocks += [f"{group.upper()}\n{entries[0]}", *entries[1:]]
    if rest := Counter(account.group for account in ranked[shown:]):
        left = ", ".join(size_of(group, count) for group, count in rest.items())
        blocks.append(f"{plural(rest.total(), 'more session')} in `guardian report`: {left}")
    return "\n\n".join(blocks + closing)


def _entry(account: Account, digest: Digest) -> Iterator[str]:
    yield f"▸ {work_name(account.report)}: {queue.situation(account, digest)}"
    if account.report.task:
        yield account.report.task
    if account.situation.stage in ("waits", "fell short") and (words := queue.last_words(account, _MESSAGE_CHARS)):
        yield words if words.startswith("“") else f"“{words}”"
    if facts := joined("; ", queue.proof(account.verdict), queue.results(account.tally)):
        yield facts
    troubles = [f"! {one.headline}: {clip(one.signal, _MESSAGE_CHARS)}" for one in queue.troubles(account)]
    yield from cut(troubles, _MESSAGE_ITEMS, "to look at")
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
        f"{work_name(one.peak)}: {one.peak.kind.headline}, {queue.course(one, digest)}" for one in digest.elsewhere
    ]
    if others:
        yield "\n".join(["OTHER INCIDENTS", *cut(others, _MESSAGE_ITEMS)])
    if digest.accounts:
        projects = [f"{clip(one.name, 30)}: {one.results or one.sessions}" for one in by_project(digest)]
        sums = _labelled({"Spent": spent(digest.accounts), "Lost": lost(digest.accounts)})
        yield "\n".join(["TOTALS", counts(digest), *sums, *cut(projects if projects[1:] else [], 5, "projects")])


def _worked(accounts: list[Account]) -> float:
    return sum(spans.length(one.times.work) + spans.length(one.times.loops) for one in accounts)


def _spent(accounts: list[Account]) -> list[Figure]:
    seconds, tokens = _worked(accounts), sum(one.tally.tokens for one in accounts)
    cost = sum((one.tally.cost for one in accounts), Cost())
    found = Figure(span(seconds), "of work"), Figure(amount(tokens), "tokens"), Figure(money(cost), "spent")
    return list(compress(found, (seconds >= 1, tokens, cost.dollars)))


def _lost(accounts: list[Account]) -> list[Figure]:
    loops, waits = (
        sum(spans.length(one.times.loops) for one in accounts),
        sum(spans.length(one.times.waits) for one in accounts),
    )
    tokens = sum(account.times.loop_tokens for account in accounts)
    looped = f"{span(loops)} and {amount(tokens)} tokens" if tokens else span(loops)
    return list(compress((Figure(looped, "to loops"), Figure(span(waits), "to waits")), (loops >= 1, waits >= 1)))


def _labelled(lines: dict[str, str]) -> list[str]:
    return [f"{label}: {line}" for label, line in lines.items() if line]
