"""What the checks say of the code, with those of a session's subagents."""

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from guardian.meaning.checking.ledger import NEVER, CheckRun, Moment, unreplaced
from guardian.model.findings import Clue
from guardian.model.scores import Flag, Proof
from guardian.states.proof.remarks import Remark, Share
from guardian.states.relatives import descendants
from guardian.states.tracker import View
from guardian.text.excerpt import Excerpt


class Standing(Struct, frozen=True):
    proof: Proof | None
    """None if no code has changed."""
    runs: tuple[CheckRun, ...]
    """The checks that no later one has replaced: the failures, then the rest, each with the latest first."""
    remarks: tuple[Remark, ...]
    changed_at: float

    @property
    def failures(self) -> tuple[CheckRun, ...]:
        return tuple(run for run in self.runs if not run.passed)

    @property
    def flags(self) -> tuple[Flag, ...]:
        return tuple(dict.fromkeys(remark.flag for remark in self.remarks))


def standing_of(view: View, remarks: Iterable[Remark] = (), turn_only: bool = False) -> Standing:
    """Since the start of the last turn that changed code, or else of the last turn."""
    ledger = view.session.ledger
    shares = [Share(ledger.changed, tuple(ledger.runs), tuple(remarks)), *_subagents_shares(view)]
    changed = max(share.changed for share in shares)
    since = ledger.turn
    if changed > NEVER and not turn_only:
        since = max([ledger.since, *(turn for turn in ledger.turns if turn <= changed)])
    runs = unreplaced(run for share in shares for run in share.runs if run.moment >= since)
    runs = sorted(runs, key=lambda run: (not run.passed, run.moment), reverse=True)
    seen = tuple(remark for share in shares for remark in share.remarks if remark.moment >= since)
    if changed == NEVER or changed < since:
        return Standing(None, tuple(runs), seen, changed_at=0)
    return Standing(_proof_by(runs, changed), tuple(runs), seen, changed.at)


def _proof_by(runs: list[CheckRun], changed: Moment) -> Proof:
    if not all(run.passed for run in runs):
        return "failing"
    if any(run.moment >= changed for run in runs):
        return "passed"
    return "stale" if runs else "unchecked"


def _subagents_shares(view: View) -> Iterator[Share]:
    """Their lines are in other transcripts, so their clues point at the last call that started one."""
    if not (delegated := view.session.ledger.delegated):
        return
    command, where = (Clue(delegated.line, Excerpt.restored(text)) for text in ("a subagent's run", "in a subagent"))
    for child in descendants(view.context.relatives, view.session.id, view.now):
        if share := child.proof:
            runs = tuple(replace(run, clues=(command, where)) for run in share.runs)
            yield Share(share.changed, runs, tuple(replace(remark, clues=(where,)) for remark in share.remarks))
