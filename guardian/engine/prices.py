"""Money: as the agent recorded it, or else estimated at list prices from an offline table."""

import re
from dataclasses import dataclass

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


def cost_of(spending: Spending) -> Cost:
    """Of what came after its total, if it has one."""
    return sum((_estimate(model, tally) for model, tally in spending.unpriced.items()), Cost(spending.dollars))


def _estimate(model: str, tally: TokenCount) -> Cost:
    """It prices the mean reply, since rates rise with the size of a single prompt."""
    from genai_prices import Usage, calc_price  # half a second, and megabytes of tables

    replies = max(1, tally.replies)
    read, written = tally.cache_read // replies, tally.cache_write // replies
    usage = Usage(
        input_tokens=tally.input // replies + read + written,
        cache_read_tokens=read,
        cache_write_tokens=written,
        cache_write_1h_tokens=min(written, tally.cache_write_1h // replies),
        output_tokens=tally.output // replies,
    )
    name = _CLOUD_MARKS.sub("", model.rpartition("/")[2])
    for spelling in (name, name.replace(".", "-")):  # routers write claude-opus-4.5
        try:
            return Cost(float(calc_price(usage, spelling).total_price) * replies, estimated=True)
        except (LookupError, ValueError):
            continue
    return Cost(partial=True)
