"""The geometry of the page. Places run from 0 to 100 across, and values from 0 to 100 up."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate, pairwise
from typing import NamedTuple

from guardian.engine import spans
from guardian.engine.accounts import Account
from guardian.engine.chronicler import thinned
from guardian.engine.digest import Digest
from guardian.model.scores import STATES, Severity
from guardian.render import reports
from guardian.text.times import DAY, HOUR, MINUTE, local, span

_MAX_LANES, _MAX_TICKS, _MAX_POINTS = 20, 6, 400
_TICK_STEPS = [*(n * MINUTE for n in (1, 2, 5, 10, 15, 30)), *(n * HOUR for n in (1, 2, 3, 4, 6, 12))]
_TRUE_TO_SCALE = 2 * DAY
_TIMELINE_PAUSE, _PLOT_PAUSE = 20 * MINUTE, 5 * MINUTE


class Axis:
    """Time across. Longer pauses between its moments are drawn as `longest_pause`, lest they flatten the rest."""

    def __init__(self, moments: Iterable[float], longest_pause: float) -> None:
        self.moments = sorted(set(moments))
        steps = (min(after - before, longest_pause) for before, after in pairwise(self.moments))
        self._offsets = [0, *accumulate(steps)]

    def place(self, moment: float) -> float:
        after = bisect_right(self.moments, moment)
        if after in (0, len(self.moments)):
            return 100 if after else 0
        (start, end), (left, right) = self.moments[after - 1 : after + 1], self._offsets[after - 1 : after + 1]
        return round(100 * (left + (right - left) * (moment - start) / (end - start)) / self._offsets[-1], 2)


class Bar(NamedTuple):
    kind: str
    left: float
    width: float
    label: str


class Lane(NamedTuple):
    account: Account
    bars: list[Bar]
    end: float


class Timeline(NamedTuple):
    lanes: list[Lane]
    ticks: list[tuple[float, str]]
    squeezed: bool


@dataclass
class Strip:
    name: str
    reading: str
    outline: str
    marks: list[tuple[int, float]]
    """The number of an incident, and its place."""
    scored: bool = True


class Plot(NamedTuple):
    strips: list[Strip]
    compactions: list[float]
    start: float
    end: float


def timeline(digest: Digest) -> Timeline | None:
    """A lane for each of the sessions that matter most, from the first activity on."""
    ranked = [account for accounts in digest.groups.values() for account in accounts]
    accounts = [account for account in ranked if account.times.work or account.times.loops or account.times.waits][
        :_MAX_LANES
    ]
    if not accounts:
        return None
    edges = [edge for account in accounts for edge in account.times.edges]
    start, end = min(edges), max(*edges, digest.until)
    if squeezed := end - start > _TRUE_TO_SCALE:
        busy = spans.union(stretch for one in accounts for stretch in (*one.times.work, *one.times.loops))
        beats = [first + n * MINUTE for first, last in busy for n in range(int((last - first) // MINUTE))]
        axis = Axis([*edges, *beats], _TIMELINE_PAUSE)
        ticks = _dates(axis)
    else:
        axis = Axis([start, end], _TRUE_TO_SCALE)
        ticks = _hours(axis, start, end)
    return Timeline([_lane(account, axis) for account in accounts], ticks, squeezed)


def plot(account: Account) -> Plot | None:
    """The context, and each state that rose to a severity."""
    trend, report = account.trend, account.report
    while len(trend) > _MAX_POINTS:
        trend = thinned(trend)
    axis = Axis((point.at for point in trend), _PLOT_PAUSE)
    if len(axis.moments) < 2:
        return None
    places = [axis.place(point.at) for point in trend]

    def marks(conditions: Iterable[str]) -> list[tuple[int, float]]:
        numbered = enumerate(account.episodes, start=1)
        return [(number, axis.place(one.started_at)) for number, one in numbered if one.peak.state in conditions]

    window = report.observed.window
    filled = [min(100, 100 * point.tokens // window) for point in trend]
    unscored = {episode.peak.state for episode in account.episodes} - set(STATES)
    reading = f"{filled[-1]}% of {window // 1000}k"
    strips = [Strip("Context", reading, _outline(places, filled), marks(unscored), scored=False)]
    for number, name in enumerate(STATES):
        state, scores = report.states[name], [point.scores[number] for point in trend]
        least = Severity.MEDIUM if name == "fatigue" else Severity.LOW  # below that it only repeats the context
        if (peak := max(state.score, *scores)) >= least.floor or marks([name]):
            reading = reports.unscored(state) if state.unobserved else f"{state.score}, peak {peak}"
            strips.append(Strip(name.title(), reading, _outline(places, scores), marks([name])))
    compactions = [axis.place(new.at) for old, new in pairwise(trend) if new.compactions > old.compactions]
    return Plot(strips, compactions, axis.moments[0], axis.moments[-1])


def _lane(account: Account, axis: Axis) -> Lane:
    bars = []
    for kind, stretches in (
        ("waiting", account.times.waits),
        ("working", account.times.work),
        ("looping", account.times.loops),
    ):
        for start, end in stretches:
            left, label = axis.place(start), f"{kind} from {local(start)}, for {span(end - start)}"
            bars.append(Bar(kind, left, round(axis.place(end) - left, 2), label))
    return Lane(account, bars, max(bar.left + bar.width for bar in bars))


def _hours(axis: Axis, start: float, end: float) -> list[tuple[float, str]]:
    step = next(step for step in _TICK_STEPS if (end - start) / step <= _MAX_TICKS)
    midnight = datetime.fromtimestamp(start).replace(hour=0, minute=0, second=0, microsecond=0).timestamp()
    moments = (moment for moment in range(int(midnight), int(end), step) if moment >= start)
    return [(axis.place(moment), local(moment, "%H:%M")) for moment in moments]


def _dates(axis: Axis) -> list[tuple[float, str]]:
    """The first moment of a day, where there is room for it."""
    ticks: list[tuple[float, str]] = []
    for moment in axis.moments:
        place, day = axis.place(moment), local(moment, "%d %b")
        if not ticks or (day != ticks[-1][1] and place - ticks[-1][0] >= 100 / _MAX_TICKS):
            ticks.append((place, day))
    return ticks


def _outline(places: list[float], values: list[int]) -> str:
    """Steps, since a score holds until the next event."""
    changes = (f"H{x}V{100 - new}" for x, (old, new) in zip(places, pairwise([0, *values]), strict=True) if old != new)
    return f"M0 100{''.join(changes)}H100"
