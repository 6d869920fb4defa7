"""A period's totals in words."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from guardian.engine import spans
from guardian.engine.accounts import Account, Group
from guardian.engine.digest import Digest
from guardian.engine.prices import Cost
from guardian.engine.tasks import Contribution
from guardian.render import project_name, queue
from guardian.render.queue import amount, counted, cut, joined, money
from guardian.text import plural
from guardian.text.times import span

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


def expenses(digest: Digest) -> list[str]:
    return _labelled({"Spent": spent(digest.accounts), "Lost": lost(digest.accounts)})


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
    contributions = {
        name: sum((account.contribution for account in accounts), Contribution()) for name, accounts in projects.items()
    }
    rows = []
    for name in sorted(
        projects, key=lambda name: (-contributions[name].cost.dollars, -contributions[name].tokens, name)
    ):
        sessions = f"{plural(len(projects[name]), 'session')}, {span(_worked(projects[name]))} of work"
        rows.append(ProjectTotal(name, sessions, queue.results(contributions[name])))
    return rows


def figures(accounts: list[Account]) -> list[Figure]:
    return [*_spent_figures(accounts), *(Figure(value, f"lost {name}") for value, name in _lost_figures(accounts))]


def spent(accounts: list[Account]) -> str:
    return ", ".join(value if name == "spent" else f"{value} {name}" for value, name in _spent_figures(accounts))


def lost(accounts: list[Account]) -> str:
    return ", ".join(map(" ".join, _lost_figures(accounts)))


def _worked(accounts: list[Account]) -> float:
    return sum(spans.length(one.times.work) + spans.length(one.times.loops) for one in accounts)


def _spent_figures(accounts: list[Account]) -> Iterator[Figure]:
    if (seconds := _worked(accounts)) >= 1:
        yield Figure(span(seconds), "of work")
    if tokens := sum(account.contribution.tokens for account in accounts):
        yield Figure(amount(tokens), "tokens")
    if (cost := sum((account.contribution.cost for account in accounts), Cost())).dollars:
        yield Figure(money(cost), "spent")


def _lost_figures(accounts: list[Account]) -> Iterator[Figure]:
    if (loops := sum(spans.length(account.times.loops) for account in accounts)) >= 1:
        tokens = sum(account.times.loop_tokens for account in accounts)
        yield Figure(f"{span(loops)} and {amount(tokens)} tokens" if tokens else span(loops), "to loops")
    if (waits := sum(spans.length(account.times.waits) for account in accounts)) >= 1:
        yield Figure(span(waits), "to waits")


def _labelled(lines: dict[str, str]) -> list[str]:
    return [f"{label}: {line}" for label, line in lines.items() if line]
