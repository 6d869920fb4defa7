"""Money: as the agent recorded it, or else estimated at list prices from an offline table.

The table takes a third of a second and megabytes to import, so that waits until a price is needed.
"""

import re
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from guardian.meaning.spending import Spending, TokenCount

_CLOUD_MARKS = re.compile(r"^(?:[a-z-]+\.)?(?:anthropic|openai)\.|-v?\d+:\d\w*(?::\w+)?$|-v1$|@.*")
"""Bedrock writes us.anthropic.claude-opus-4-6-v1:0, and Vertex claude-opus-4-5@20251101."""


@dataclass(frozen=True)
class Cost:
    dollars: float = 0
    estimated: bool = False
    partial: bool = False
    """Some tokens are of a model that the table lacks."""

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.dollars + other.dollars, self.estimated or other.estimated, self.partial or other.partial)

    def share(self, part: float) -> "Cost":
        return self if part == 1 else Cost(self.dollars * part, estimated=True, partial=self.partial)


class _Model(NamedTuple):
    name: str
    steps: set[int]
    """The sizes of a prompt above which its rates rise."""


class _Rates(NamedTuple):
    """In dollars for one token."""

    input: float
    output: float
    cache_read: float
    cache_write: float
    cache_write_1h: float


def cost_of(spending: Spending) -> Cost:
    """Of what came after its total, if it has one."""
    return sum((_estimate(model, tally) for model, tally in spending.unpriced.items()), Cost(spending.dollars))


def _estimate(model: str, tally: TokenCount) -> Cost:
    """At the rates of its mean prompt."""
    if not (known := _known(model)):
        return Cost(partial=True)
    prompt = (tally.input + tally.cache_read + tally.cache_write) / max(1, tally.replies)
    rates = _rates(known.name, 1 + max((step for step in known.steps if step < prompt), default=0))
    for_an_hour = min(tally.cache_write_1h, tally.cache_write)
    counts = tally.input, tally.output, tally.cache_read, tally.cache_write - for_an_hour, for_an_hour
    return Cost(sum(count * rate for count, rate in zip(counts, rates, strict=True)), estimated=True)


@cache
def _known(model: str) -> _Model | None:
    from genai_prices import Usage, calc_price

    name = _CLOUD_MARKS.sub("", model.rpartition("/")[2])
    for spelling in (name, name.replace(".", "-")):  # routers write claude-opus-4.5
        try:
            prices = vars(calc_price(Usage(input_tokens=1), spelling).model_price).values()
        except (LookupError, ValueError):
            continue
        return _Model(spelling, {tier.start for price in prices for tier in getattr(price, "tiers", ())})
    return None


@cache
def _rates(name: str, prompt: int) -> _Rates:
    """The table is too slow to ask for each turn, so it is asked once for each kind of token."""
    from genai_prices import Usage, calc_price

    def rate(*kinds: str) -> float:
        usage = Usage(**dict.fromkeys(("input_tokens", *kinds), prompt))
        return float(calc_price(usage, name).total_price) / prompt

    return _Rates(
        input=rate(),
        output=rate("output_tokens") - rate(),
        cache_read=rate("cache_read_tokens"),
        cache_write=rate("cache_write_tokens"),
        cache_write_1h=rate("cache_write_tokens", "cache_write_1h_tokens"),
    )
