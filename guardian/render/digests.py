"""A digest as lines of text, for the terminal and for channels."""

from collections import Counter
from typing import Any

from guardian.model.advice import ADVICE
from guardian.render import project_name, short_id
from guardian.store.digest import Digest, Episode
from guardian.text import clip, plural
from guardian.text.times import local, span


def summary(digest: Digest) -> str:
    urgent = sum(episode.peak.urgent for episode in digest.episodes)
    counts = f"{plural(len(digest.reports), 'session')}, {plural(len(digest.episodes), 'incident')}"
    return counts + f" ({urgent} urgent)" * bool(digest.episodes)


def totals(digest: Digest) -> list[str]:
    lines = []
    if agents := Counter(report.agent for report in digest.reports):
        lines.append(f"Sessions: {_counted(agents)}")
    if digest.episodes:
        lines.append(f"Incidents: {_counted(Counter(episode.peak.state for episode in digest.episodes))}")
        lines.append(f"Outcomes: {_counted(Counter(episode.outcome for episode in digest.episodes))}")
    if lost := [
        f"{span(seconds)} {state}" for state in ("stalled", "blocked") if (seconds := digest.seconds_lost(state))
    ]:
        lines.append(f"Time lost: {', '.join(lost)}")
    if skills := digest.failing_skills():
        lines.append(f"Failing skills (sessions): {', '.join(f'{name} ({n})' for name, n in skills[:10])}")
    if digest.nudges["delivered"]:
        lines.append(f"Nudges: {digest.nudges['delivered']} delivered, {digest.nudges['cleared']} followed by recovery")
    return lines


def heading(episode: Episode) -> str:
    peak = episode.peak
    who = f"{project_name(peak)} ({peak.agent} {short_id(peak.session)})"
    return f"{'URGENT ' * peak.urgent}{ADVICE[peak.state].title}, {who}"


def course(episode: Episode, digest: Digest) -> str:
    lasted = span((episode.ended_at or digest.until) - episode.started_at)
    ending = {"open": "still open", "resolved": f"resolved after {lasted}", "abandoned": "open when the session ended"}
    return f"{local(episode.started_at)}, {ending[episode.outcome]}"


def digest_message(name: str, digest: Digest) -> tuple[str, str]:
    """Title and text."""
    told = [f"{heading(e)}, {course(e, digest)}: {clip(e.peak.signal, 120)}" for e in digest.episodes[:10]]
    title = f"Guardian, {name}: {summary(digest)} in {span(digest.until - digest.since)}"
    return title, "\n".join([*totals(digest), *told]) or "Nothing was written in this time."


def _counted(counts: Counter[Any]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.most_common())
