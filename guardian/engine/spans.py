"""Stretches of time, as sorted lists of (start, end) that do not overlap."""

from collections.abc import Iterable
from math import inf

from guardian.store.records import Span
from guardian.text.times import MINUTE

_PAUSE, _LONGEST_STEP = MINUTE, 30 * MINUTE


def note_event(work: list[Span], at: float, was_working: bool) -> None:
    """The time before an event was work if it was brief, or if a turn was open and the silence is credible."""
    if work and at - work[-1][1] <= (_LONGEST_STEP if was_working else _PAUSE):
        work[-1] = work[-1][0], max(at, work[-1][1])
    else:
        work.append((at, at))


def union(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        elif start <= end:
            merged.append((start, end))
    return merged


def common(these: list[Span], those: list[Span]) -> list[Span]:
    return union((max(one[0], other[0]), min(one[1], other[1])) for one in these for other in those)


def without(these: list[Span], those: list[Span]) -> list[Span]:
    edges = [-inf, *(edge for span in those for edge in span), inf]
    return common(these, list(zip(edges[::2], edges[1::2], strict=True)))


def length(spans: list[Span]) -> float:
    return sum(end - start for start, end in spans)
