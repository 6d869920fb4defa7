"""A digest in words, for the terminal, the page and channels."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import compress
from typing import NamedTuple

from guardian.engine import spans
from guardian.engine.accounts import Account
from guardian.engine.digest import Digest
from guardian.engine.prices import Cost
from guardian.model.reports import Alert, Report
from guardian.model.scores import OUTAGES
from guardian.render import short_id, work_name
from guardian.render.reports import headline_of
from guardian.store.history import Episode
from guardian.text import clip, plural
from guardian.text.times import DAY, local, span

_MESSAGE_SESSIONS, _MESSAGE_CHARS = 12, 140
_MARKDOWN = re.compile(r"\*\*|```\w*|(?<!\S)(?:#{2,4}|-{3,}) ")


class Figure(NamedTuple):
    value: str
    name: str


def summary(digest: Digest) -> str:
    parts = [
        f"{len(accounts)} {'need you' if group == 'needs you' and len(accounts) > 1 else group}"
        for group, accounts in digest.groups().items()
    ]
    return ", ".join(parts) or "no session"


def counts(digest: Digest) -> str:
    episodes = digest.episodes
    counted = f"{plural(len(digest.accounts), 'session')}, {plural(len(episodes), 'incident')}"
    return f"{counted} ({sum(episode.peak.urgent for episode in episodes)} urgent)" if episodes else counted


def totals(digest: Digest) -> list[str]:
    return _labelled({"Spent": spent(digest.accounts), "Lost": lost(digest.accounts)}) + tallies(digest)


def tallies(digest: Digest) -> list[str]:
    accounts, episodes = digest.accounts, digest.episodes
    skills = Counter(one.stale_skill or "(not named)" for one in accounts if one.stale_skill is not None)
    delivered, cleared = digest.nudges["delivered"], digest.nudges["cleared"]
    states, statuses = _counted(one.peak.state for one in episodes), _counted(one.status for one in episodes)
    return _labelled(
        {
            "Sessions": _counted(account.report.agent or "unknown" for account in accounts),
            "Incidents": f"{states}; {statuses}" if episodes else "",
            "Failing skills (sessions)": ", ".join(f"{name} ({count})" for name, count in skills.most_common(10)),
            "Nudges": f"{delivered} delivered, {cleared} followed by recovery" if delivered else "",
        }
    )


def figures(accounts: list[Account]) -> list[Figure]:
    return _spent(accounts) + [Figure(value, f"lost {name}") for value, name in _lost(accounts)]


def spent(accounts: list[Account]) -> str:
    return ", ".join(value if name == "spent" else f"{value} {name}" for value, name in _spent(accounts))


def lost(accounts: list[Account]) -> str:
    return ", ".join(map(" ".join, _lost(accounts)))


def amount(count: int) -> str:
    for unit, size in (("B", 10**9), ("M", 10**6), ("k", 10**3)):
        if count >= 0.9995 * size:
            return f"{count / size:.3g}{unit}"
    return str(count)


def money(cost: Cost) -> str:
    qualifier = "over " if cost.partial else "about " if cost.estimated else ""
    return f"{qualifier}${cost.dollars:,.2f}" if cost.dollars >= 0.01 else "under $0.01"


def origin(about: Report | Alert) -> str:
    return ", ".join(filter(None, (f"{about.agent} {short_id(about.session)}", about.terminal)))


def clock(moment: float, digest: Digest) -> str:
    """With the date only where the time alone could mean two moments."""
    return local(moment, "%H:%M" if digest.until - min(moment, digest.since) <= DAY else "%Y-%m-%d %H:%M")


def standing(account: Account, digest: Digest) -> str:
    """Such as "finished at 03:12; earlier: looping"."""
    headline, since = account.standing.headline, account.standing.since
    waits = account.report.activity in ("stalled", "blocked")
    told = f"{headline} {'since' if waits else 'at'} {clock(since, digest)}"
    current = dict.fromkeys(trouble(one) for one in account.harms if not one.ended_at)
    earlier = dict.fromkeys(trouble(one) for one in account.harms if trouble(one) not in current)
    return "; ".join([*current, told, *(f"earlier: {name}" for name in earlier)])


def prose(reply: str) -> str:
    """An excerpt has lost its line breaks, and with them the sense of its Markdown."""
    return _MARKDOWN.sub("", reply)


def last_words(account: Account, limit: int) -> str:
    words = account.standing.words
    return clip(words if account.report.activity in OUTAGES else prose(words), limit)


def last_check(account: Account) -> str:
    if not (check := account.check):
        return ""
    told = f"{check.kind} {'passed' if check.passed else 'FAILED'}"
    if check.result:
        told += f" ({clip(check.result, 70)})"
    return f"{told}, before the last edit" if check.outdated else told


def facts(account: Account) -> str:
    parts = [
        last_check(account),
        f"{plural(len(account.files), 'file')} changed" if account.files else "",
        plural(account.subagents, "subagent") if account.subagents else "",
        spent([account]),
        f"lost {time}" if (time := lost([account])) else "",
    ]
    return "; ".join(filter(None, parts))


def trouble(episode: Episode) -> str:
    return headline_of(episode.peak)


def course(episode: Episode, digest: Digest) -> str:
    lasted = span((episode.ended_at or digest.until) - episode.started_at)
    ending = {"open": "still open", "resolved": f"resolved after {lasted}", "abandoned": "open when the session ended"}
    return f"{clock(episode.started_at, digest)}, {ending[episode.status]}"


def message(job: str, digest: Digest) -> tuple[str, str]:
    """Title and text. The title holds no transcript text."""
    lines, room = [], _MESSAGE_SESSIONS
    for group, accounts in digest.groups().items():
        lines.append(group.upper())
        for account in accounts[:room]:
            lines.append(f"{work_name(account.report)}: {standing(account, digest)}")
            words = last_words(account, _MESSAGE_CHARS) if group != "done" else ""
            details = (account.report.task, words and f"“{words}”", facts(account))
            lines += [f"  {detail}" for detail in details if detail]
        if len(accounts) > room:
            lines.append(f"{plural(len(accounts) - room, 'session')} not listed; see `guardian report`")
        lines.append("")
        room = max(0, room - len(accounts))
    lines += [f"{work_name(one.peak)}: {trouble(one)}, {course(one, digest)}" for one in digest.elsewhere[:5]]
    text = "\n".join([*lines, *totals(digest)]) or "Nothing was written in this time."
    return f"Guardian, {job}: {summary(digest)} in {span(digest.until - digest.since)}", text


def _spent(accounts: list[Account]) -> list[Figure]:
    seconds = sum(spans.length(one.work) + spans.length(one.loops) for one in accounts)
    tokens, cost = sum(one.tokens for one in accounts), sum((one.cost for one in accounts), Cost())
    found = Figure(span(seconds), "of work"), Figure(amount(tokens), "tokens"), Figure(money(cost), "spent")
    return list(compress(found, (seconds >= 1, tokens, cost.dollars)))


def _lost(accounts: list[Account]) -> list[Figure]:
    loops, waits = sum(spans.length(one.loops) for one in accounts), sum(spans.length(one.waits) for one in accounts)
    tokens = sum(account.loop_tokens for account in accounts)
    looped = f"{span(loops)} and {amount(tokens)} tokens" if tokens else span(loops)
    return list(compress((Figure(looped, "to loops"), Figure(span(waits), "to waits")), (loops >= 1, waits >= 1)))


def _labelled(lines: dict[str, str]) -> list[str]:
    return [f"{label}: {line}" for label, line in lines.items() if line]


def _counted(names: Iterable[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in Counter(names).most_common())
