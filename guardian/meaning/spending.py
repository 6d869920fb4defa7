"""What a session has cost: the money that its client recorded, and the tokens for which it recorded none."""

from msgspec import Struct

from guardian.events import Bill, Spent

_MAX_MODELS = 20


class TokenCount(Struct):
    replies: int = 0
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0


class Spending(Struct):
    dollars: float = 0
    billed: bool = False
    """The client gave a total, which covers its subagents too."""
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

    def on_bill(self, bill: Bill) -> None:
        """A total below the last one is of a client that began to count anew, so the tallies stand."""
        if bill.dollars > self.dollars:
            self.dollars, self.billed = bill.dollars, True
            self.unpriced.clear()
