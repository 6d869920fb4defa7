"""What trackers conclude, and the places in a transcript that show it."""

from msgspec import Struct

from guardian.model.asks import Ask
from guardian.model.kinds import Kind
from guardian.model.scores import STATES, Cause, Condition, Flag, Proof, Score, Severity
from guardian.text.excerpt import Excerpt


class Clue(Struct, frozen=True):
    """A place in the transcript, and what stands there."""

    line: int
    text: Excerpt


class Finding(Struct, frozen=True):
    """What a tracker concludes.

    `signal` is in Guardian's words alone, so it is safe to hand to an agent or to show with
    excerpts switched off. Transcript text goes in `subject`, which completes it, and in `clues`.
    """

    kind: Kind
    signal: str
    score: Score = Score()
    """Only the six states have one."""
    subject: tuple[str | Excerpt, ...] = ()
    clues: tuple[Clue, ...] = ()
    grave: bool = True
    """It has gone far enough to page, if its kind does."""
    self_reported: bool = False
    key: str = ""
    """Findings of one condition are one incident, unless their keys differ. It holds no transcript text."""
    trouble: str = ""
    """Which rule or error, if the kind does not say all. It is equal across sessions, and holds no text either."""
    since: float | None = None
    """When the work stopped."""
    due: float | None = None
    """For trouble that comes of silence: reports show it at once, but its alert waits until then."""
    size: int = 0
    """How big the trouble is, such as its attempts. An incident is told again when this has grown tenfold."""
    ask: Ask | None = None
    """What a waiting agent asks."""
    proof: Proof | None = None
    flags: tuple[Flag, ...] = ()
    """Of the work that a `finished` finding tells of."""

    @property
    def condition(self) -> Condition:
        return self.kind.state

    @property
    def cause(self) -> Cause | None:
        return self.kind.cause

    @property
    def urgent(self) -> bool:
        return self.grave and self.kind.pages

    @property
    def rank(self) -> tuple[bool, int]:
        return self.urgent, self.score.value

    @property
    def severity(self) -> Severity:
        if self.condition in STATES:
            return Severity.of(self.score.value)
        return Severity.HIGH if self.urgent else Severity.MEDIUM
