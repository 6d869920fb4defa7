"""What a turn has cost: the money that its client recorded, and the tokens for which it recorded none."""

from msgspec import Struct

from guardian.events import Spent

_MAX_MODELS = 20


class TokenCount(Struct):
    replies: int = 0
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0


class Total(Struct, frozen=True):
    """What the client said that the session and its subagents had cost, once it had used so many tokens."""

    dollars: float
    tokens: int


class Spending(Struct):
    total: Total | None = None
    """It covers all that came before it, so the other fields hold only what came after."""
    dollars: float = 0
    unpriced: dict[str, TokenCount] = {}
    """By model."""

    def on_spent(self, spent: Spent, model: str) -> None:
        if spent.dollars:
            self.dollars += spent.dollars
            return
        if not (tally := self.unpriced.get(model)):
            tally = self.unpriced.setdefault(model if len(self.unpriced) < _MAX_MODELS else "", TokenCount())
        if spent.tokens > spent.output:  # otherwise it is the rest of a reply already counted
            tally.replies += 1
        tally.input += spent.input
        tally.output += spent.output
        tally.cache_read += spent.cache_read
        tally.cache_write += spent.cache_write
        tally.cache_write_1h += spent.cache_write_1h
