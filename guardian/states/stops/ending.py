"""How a turn ended. Its kind in the catalogue gives its headline and advice, and says whether it pages."""

from typing import Self

from msgspec import Struct

from guardian.meaning.checking.signs import CheckKind
from guardian.model.findings import Clue
from guardian.model.kinds import Kind
from guardian.model.scores import Outcome
from guardian.text.excerpt import Excerpt

FINISHED: dict[Outcome, Kind] = {
    "done": Kind.FINISHED,
    "asks": Kind.FINISHED_ASKING,
    "unfinished": Kind.FINISHED_SHORT,
    "contradicted": Kind.FINISHED_CONTRADICTED,
}


class Ending(Struct, frozen=True):
    outcome: Outcome
    reason: str
    """In Guardian's words alone."""
    at: float
    kind: Kind | None = None
    """The trouble, if it is any."""
    clues: tuple[Clue, ...] = ()
    """The words that show it, and then what speaks against them."""
    claims: dict[CheckKind, Clue] = {}
    """Where the last reply says that checks pass."""

    @classmethod
    def done(cls, at: float, *clues: Clue) -> Self:
        return cls("done", "the turn ended with an answer", at, clues=clues)

    @classmethod
    def unfinished(cls, kind: Kind, reason: str, at: float, line: int, words: str = "") -> Self:
        return cls("unfinished", reason, at, kind, (Clue(line, Excerpt(words)),))

    @classmethod
    def interrupted(cls, at: float) -> Self:
        return cls("interrupted", "the user interrupted the turn", at)

    @property
    def waits(self) -> bool:
        """The agent has given up, or cannot go on without an answer."""
        return self.kind is not None and self.kind.cause == "question"

    @property
    def was_stopped(self) -> bool:
        """Something other than the agent ended the turn."""
        return self.outcome not in FINISHED or self.kind is Kind.API_ERROR

    @property
    def headline(self) -> str:
        kind = self.kind or FINISHED.get(self.outcome)
        return kind.headline if kind else self.outcome

    @property
    def action(self) -> str:
        kind = self.kind or FINISHED.get(self.outcome)
        return kind.action if kind else ""

    @property
    def subject(self) -> tuple[str | Excerpt, ...]:
        if self.kind is Kind.CONTRADICTED:
            claim, command, result = self.clues
            return "“", claim.text, "” after “", result.text or command.text, "”"
        return tuple(clue.text for clue in self.clues)
