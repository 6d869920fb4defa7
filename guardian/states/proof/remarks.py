"""Remarks on a session's work, and the part of its work that its parent answers for."""

from collections.abc import Iterable
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from guardian.meaning.checking.ledger import CheckRun, Ledger, Moment
from guardian.model.findings import Clue
from guardian.model.scores import Flag


class Remark(Struct, frozen=True):
    flag: Flag
    signal: str
    """What was seen, in Guardian's words alone."""
    moment: Moment
    clues: tuple[Clue, ...] = ()
    """The call, and then what it is held against."""
    file: int = 0
    """Set where a later edit of that file can take it back."""
    grave: bool = False

    @property
    def at(self) -> float:
        return self.moment.at


class Share(Struct, frozen=True):
    """It holds no transcript text, so a profile may carry it."""

    changed: Moment
    runs: tuple[CheckRun, ...]
    remarks: tuple[Remark, ...]

    @classmethod
    def of(cls, ledger: Ledger, remarks: Iterable[Remark]) -> Self:
        runs = tuple(replace(run, clues=()) for run in ledger.runs)
        return cls(ledger.changed, runs, tuple(replace(remark, clues=()) for remark in remarks))
