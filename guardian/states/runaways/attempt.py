"""A call as one round of a runaway."""

from typing import Self

from msgspec import Struct

from guardian.meaning.output import result_checksum
from guardian.meaning.steps import Step
from guardian.meaning.tools import CallKind
from guardian.model.findings import Clue
from guardian.states.runaways.streak import Streak, extended
from guardian.states.tracker import View
from guardian.text.words import Words, keywords

REFUSED = -1
"""The identity of every call that a hook or a policy refused, however it was spelt."""

_ANY_FAILURE = keywords("exit error failed failure passed skipped test")


class Attempt(Struct, kw_only=True):
    clue: Clue
    started: float
    ended: float
    batch: int
    kind: CallKind
    tool: int
    identity: int
    target: int
    words: Words
    error: int
    error_clue: Clue | None
    polls: bool
    paced: bool
    """It is what waiting for something looks like."""

    @classmethod
    def of(cls, step: Step, paced: bool) -> Self:
        call, refused = step.call, step.stop == "denied"
        return cls(
            clue=call.clue,
            started=call.at,
            ended=step.at,
            batch=call.batch,
            kind=call.kind,
            tool=call.tool.key,
            identity=REFUSED if refused else call.identity,
            target=0 if refused else call.target,
            words=call.words,
            error=step.error,
            error_clue=step.error_clue if step.error else None,
            polls=call.polls,
            paced=paced,
        )

    def is_retry_of(self, other: "Attempt") -> bool:
        """The same call, or the same tool on the same file, or on a background process."""
        return self.tool == other.tool and (
            self.identity == other.identity or self.target == other.target != 0 or self.kind == other.kind == "wait"
        )

    def counted_in(self, streak: Streak | None, view: View) -> Streak:
        """It begins one if there is none."""
        streak = extended(streak, self.clue, view, since=self.started)
        if streak.count > 1 and not streak.trouble:  # no sooner, since redacting is dear
            streak.trouble = self._trouble()
        return streak

    def _trouble(self) -> str:
        """The error, or the call where the error names nothing, as "exit 1" or "1 failed" does."""
        error = str(self.error_clue.text) if self.error_clue else ""
        text = error if keywords(error) - _ANY_FAILURE else str(self.clue.text)
        return f"{result_checksum(text):08x}" if text else ""  # a restart may have blanked it; then the next one serves


class Rut(Struct, frozen=True):
    """Attempts that got nowhere. `depth` is how many count against the agent now; the streak has them all."""

    signal: str
    depth: int
    streak: Streak
    attempts: list[Attempt]
    """Those that are still remembered."""
