"""Where a session's time went in a period."""

from bisect import bisect_right
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Self

from guardian.engine import spans
from guardian.store.history import Episode
from guardian.store.records import Point, Span


@dataclass(frozen=True)
class Times:
    """No moment is in two of the three."""

    work: list[Span] = field(default_factory=list)
    loops: list[Span] = field(default_factory=list)
    waits: list[Span] = field(default_factory=list)
    loop_tokens: int = 0

    @classmethod
    def of(
        cls, worked: list[Span], episodes: list[Episode], stopped_at: float | None, trend: list[Point], period: Span
    ) -> Self:
        """`stopped_at` is set if it still waits, though its alert may not be due yet."""
        _, until = period
        urgent = [(one.peak.state, (one.started_at, one.ended_at or until)) for one in episodes if one.peak.urgent]
        stopped = [span for state, span in urgent if state in ("stalled", "blocked")]
        if stopped_at and not any(episode.status == "abandoned" for episode in episodes):
            stopped.append((stopped_at, until))
        waits = spans.common(spans.union(stopped), [period])
        active = spans.without(spans.common(worked, [period]), waits)
        loops = spans.common(active, spans.union(span for state, span in urgent if state == "erosion"))
        loop_tokens = sum(tokens_at(trend, end) - tokens_at(trend, start) for start, end in loops)
        return cls(spans.without(active, loops), loops, waits, loop_tokens)

    @property
    def edges(self) -> list[float]:
        return [edge for span in (*self.work, *self.loops, *self.waits) for edge in span]

    def with_subagent(self, other: "Times") -> "Times":
        loops = spans.without(spans.union(self.loops + other.loops), self.waits)
        work = spans.without(spans.union(self.work + other.work), spans.union(loops + self.waits))
        return Times(work, loops, self.waits, self.loop_tokens + other.loop_tokens)


def tokens_at(trend: list[Point], moment: float) -> int:
    place = bisect_right(trend, moment, key=attrgetter("at"))
    return trend[place - 1].tokens_used if place else 0
