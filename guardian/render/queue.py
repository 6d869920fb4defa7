"""One session of the review queue in words, which the terminal, the page and the digest share."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from guardian.engine.accounts import Account
from guardian.engine.digest import Digest
from guardian.engine.prices import Cost
from guardian.engine.tasks import Contribution, TaskAccount
from guardian.model.reports import Alert, Report
from guardian.render import short_id
from guardian.states.recap import MAX_FILES
from guardian.store.history import Episode
from guardian.store.records import CheckResult, Verdict
from guardian.text import clip, plural
from guardian.text.times import DAY, local, span

_MARKDOWN = re.compile(r"\*\*|```\w*|(?<!\S)(?:#{2,4}|-{3,}) ")
_TRIMMINGS = re.compile(r" ?[=.━]{3,} ?|,? in \d[\d.]*m?s\b.*| \(\d[\d.]*m?s\)")
"""A runner's rulers, and the time that it took."""
_RESULT_CHARS, _NAMED_PULL_REQUESTS = 70, 3


class Concern(NamedTuple):
    """Something to look at, whatever came after it."""

    at: float
    headline: str
    signal: str
    lines: list[tuple[int, str]]
    """Those of the transcript that show it."""


def clock(moment: float, digest: Digest) -> str:
    """With the date only where the time alone could mean two moments."""
    return local(moment, "%H:%M" if digest.until - min(moment, digest.since) <= DAY else "%Y-%m-%d %H:%M")


def origin(about: Report | Alert) -> str:
    return ", ".join(filter(None, (f"{about.agent} {short_id(about.session)}", about.terminal)))


def situation(account: Account, digest: Digest) -> str:
    waits = account.report.activity in ("stalled", "blocked")
    return f"{account.situation.headline} {'since' if waits else 'at'} {clock(account.situation.since, digest)}"


def last_words(account: Account, limit: int) -> str:
    """An excerpt has lost its line breaks, and with them the sense of its Markdown."""
    words = account.situation.words
    return clip(words if account.report.cause == "approval" else _MARKDOWN.sub("", words), limit)


def proof(verdict: Verdict | None) -> str:
    """Such as "passed: tests (12 passed), lint"."""
    if verdict is None:
        return ""
    failures = [check for check in verdict.checks if not check.passed]
    latest = {check.kind: check for check in reversed(failures or verdict.checks)}
    if failures:
        rest = len(failures) - len(latest)
        named = (_check(check, " FAILED") for check in latest.values())
        return "failing: " + joined(", ", *named, plural(rest, "other failed run") if rest else "")
    if verdict.proof == "passed" and latest:
        return "passed: " + ", ".join(_check(one) if kind == "tests" else kind for kind, one in sorted(latest.items()))
    if verdict.proof == "stale" and latest:
        return f"stale: {', '.join(latest)} ran only before the last change"
    return "unchecked: no check ran" if verdict.proof == "unchecked" else verdict.proof or ""


def results(contribution: Contribution) -> str:
    """Such as "8 files changed, 2 commits, pushed, PR #12; about $3.20"."""
    files = plural(len(contribution.files), "file")
    if len(contribution.files) >= MAX_FILES:
        files = f"at least {files}"
    changes = [
        f"{files} changed" if contribution.files else "",
        plural(contribution.commits, "commit") if contribution.commits else "",
        "pushed" if contribution.pushes else "",
        _pull_requests(contribution.pull_requests),
    ]
    tokens = f"{amount(contribution.tokens)} tokens" if contribution.tokens else ""
    return joined("; ", joined(", ", *changes), money(contribution.cost) if contribution.cost.dollars else tokens)


def concerns(account: Account) -> list[Concern]:
    """Flags first, since no alert may have told of them."""
    found = [
        Concern(one.at, one.kind.replace("_", " "), one.signal, [(clue.line, str(clue.text)) for clue in one.clues])
        for one in account.flags
    ]
    return found + [Concern(one.started_at, one.peak.kind.headline, one.peak.signal, []) for one in account.harms]


def listed_tasks(account: Account) -> tuple[list[TaskAccount], str]:
    """With a count of the rest. A lone task is not listed, since the session's own line says all."""
    listed = [task for task in account.tasks if not task.is_slight]
    if len(listed) == 1 and (listed[0].is_first or listed[0].title == (account.report.task or "")):
        listed = []
    slight = sum(task.is_slight for task in account.tasks) if len(account.tasks) > 1 else 0
    return listed, f"{plural(slight, 'small request')} that changed nothing" if slight else ""


def task_ending(task: TaskAccount) -> str:
    return task.outcome if task.outcome in ("unfinished", "contradicted") else ""


def footnote(account: Account) -> str:
    """Trouble that is over, and what was muted."""
    over = (episode for episode in account.urgent if episode.is_behind)
    seconds: dict[str, list[float]] = {}
    for episode in over:
        seconds.setdefault(episode.peak.kind.headline, []).append((episode.ended_at or 0) - episode.started_at)
    outdated = dict.fromkeys(remark.kind.headline for remark in account.remarks if account.has_outdated(remark))
    lasted = (f"{name} ({_times(len(each))}{span(sum(each))})" for name, each in seconds.items())
    earlier = joined(", ", *lasted, *outdated)
    muted = sum(episode.muted for episode in account.episodes)
    return joined("; ", earlier and f"earlier: {earlier}", plural(muted, "muted alert") if muted else "")


def how_it_went(episode: Episode, digest: Digest) -> str:
    lasted = span((episode.ended_at or digest.until) - episode.started_at)
    ending = {"open": "still open", "resolved": f"resolved after {lasted}", "abandoned": "open when the session ended"}
    return joined(", ", clock(episode.started_at, digest), ending[episode.status], "muted" if episode.muted else "")


def amount(count: int) -> str:
    for unit, size in (("B", 10**9), ("M", 10**6), ("k", 10**3)):
        if count >= 0.9995 * size:
            return f"{count / size:.3g}{unit}"
    return str(count)


def money(cost: Cost) -> str:
    if cost.dollars < 0.01:
        return "under $0.01"
    if cost.partial:
        return f"over ${cost.dollars:,.2f}"
    return f"about ${cost.dollars:,.2f}" if cost.estimated else f"${cost.dollars:,.2f}"


def cut(lines: list[str], limit: int, noun: str = "") -> list[str]:
    """The first so many, and a count of the rest."""
    if (rest := len(lines) - limit) <= 1:
        return lines
    return [*lines[:limit], f"and {rest} more {noun}".rstrip()]


def counted(names: Iterable[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in sorted(Counter(names).items(), key=lambda n: (-n[1], n[0])))


def joined(separator: str, *parts: str | None) -> str:
    return separator.join(filter(None, parts))


def _check(check: CheckResult, verb: str = "") -> str:
    result = clip(_TRIMMINGS.sub(" ", str(check.result)).strip(), _RESULT_CHARS)
    return f"{check.kind}{verb} ({result})" if result else check.kind + verb


def _pull_requests(addresses: tuple[str, ...]) -> str:
    if addresses and all(addresses) and len(addresses) <= _NAMED_PULL_REQUESTS:
        return "PR " + ", ".join(f"#{address.rpartition('/')[2]}" for address in addresses)
    return plural(len(addresses), "pull request") if addresses else ""


def _times(count: int) -> str:
    return f"{count} times, " if count > 1 else ""
