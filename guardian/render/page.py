"""The report as one HTML page, with no script and nothing fetched."""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from guardian.engine.replay import Point
from guardian.model.advice import ADVICE
from guardian.model.reports import Report
from guardian.model.scores import OUTAGES, STATES
from guardian.render import digests, project_name, reports, short_id, worst_first
from guardian.store.digest import Digest, Episode
from guardian.text.times import MINUTE, local, parse_time

_LONGEST_GAP = 5 * MINUTE
"""Longer pauses are drawn this long, lest one night flatten a day's work into a sliver."""


@dataclass
class Strip:
    """One strip of the plot. Places run from 0 to 100 across, and values from 0 to 100 up."""

    name: str
    reading: str
    outline: str
    marks: list[tuple[int, float]]
    """The number of an incident, and its place."""
    scored: bool = True


@dataclass
class Section:
    report: Report
    episodes: list[Episode]
    rows: list[Strip]
    compactions: list[float]
    start: str
    end: str


def render_page(digest: Digest, trends: dict[tuple[str | None, str | None], list[Point]]) -> str:
    sections = []
    for report in sorted(digest.reports, key=worst_first):
        key = report.path, report.session
        episodes = [episode for episode in digest.episodes if (episode.peak.path, episode.peak.session) == key]
        sections.append(_section(report, sorted(episodes, key=lambda episode: episode.started_at), trends.get(key, [])))
    sections.sort(key=lambda section: (not any(e.peak.urgent for e in section.episodes), not section.episodes))
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        advice=ADVICE, digests=digests, reports=reports, local=local, project_name=project_name, short_id=short_id
    )
    shown = {id(episode) for section in sections for episode in section.episodes}
    elsewhere = [episode for episode in digest.episodes if id(episode) not in shown]
    return environment.get_template("page.html").render(digest=digest, sections=sections, elsewhere=elsewhere)


def _section(report: Report, episodes: list[Episode], trend: list[Point]) -> Section:
    if len(trend) < 2:
        return Section(report, episodes, [], [], "", "")
    steps = [0, *accumulate(min(max(after.at - before.at, 0.01), _LONGEST_GAP) for before, after in pairwise(trend))]
    places = [round(100 * step / steps[-1], 2) for step in steps]
    times = [point.at for point in trend]

    def marks(*conditions: str) -> list[tuple[int, float]]:
        return [
            (
                number,
                places[
                    min(bisect_left(times, parse_time(episode.peak.since or episode.peak.ts) or 0), len(places) - 1)
                ],
            )
            for number, episode in enumerate(episodes, start=1)
            if episode.peak.state in conditions
        ]

    def outline(values: list[int]) -> str:
        """Steps, since a score holds until the next event."""
        changes = (
            f"H{x}V{100 - new}" for x, (old, new) in zip(places, pairwise([0, *values]), strict=True) if old != new
        )
        return f"M0 100{''.join(changes)}H100"

    window = report.observed.window
    filled = [min(100, 100 * point.tokens // window) for point in trend]
    rows = [Strip("Context", f"{filled[-1]}% of {window // 1000}k", outline(filled), marks(*OUTAGES), scored=False)]
    for number, (name, state) in enumerate((name, report.states[name]) for name in STATES):
        scores = [point.scores[number] for point in trend]
        reading = reports.unscored(state) if state.unobserved else f"{state.score}, peak {max(state.score, *scores)}"
        rows.append(Strip(name.title(), reading, "" if state.unobserved else outline(scores), marks(name)))
    compactions = [
        x for x, (old, new) in zip(places[1:], pairwise(trend), strict=True) if new.compactions > old.compactions
    ]
    return Section(report, episodes, rows, compactions, local(times[0]), local(times[-1]))
