"""What the checks say of the code, with those of a session's subagents."""

from collections.abc import Iterable
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from guardian.meaning.checking.ledger import NEVER, CheckRun, standing_runs
from guardian.model.findings import Clue
from guardian.model.scores import Flag, Proof
from guardian.states.proof.remarks import Remark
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
    changed, runs, remarks = ledger.changed, ledger.runs, [*remarks]
    if ledger.delegated:
        line = ledger.delegated.line
        family = descendants(view.context.relatives, view.session.id, view.now)
        for share in filter(None, (child.proof for child in family)):
            changed = max(changed, share.changed)
            runs = runs + [
                replace(run, clues=_told_at(line, f"a subagent's {run.kind}", _said(run))) for run in share.runs
            ]
            remarks += [replace(one, clues=_told_at(line, "in a subagent")) for one in share.remarks]
        runs = standing_runs(runs)
    if turn_only or changed == NEVER:
        since = ledger.turn
    else:
        since = max([ledger.since, *(turn for turn in ledger.turns if turn <= changed)])
    runs = sorted((run for run in reversed(runs) if run.moment >= since), key=attrgetter("passed"))
    remarks = [remark for remark in remarks if remark.moment >= since]
    if changed == NEVER or changed < since:
        return Standing(None, tuple(runs), tuple(remarks), 0)
    if not runs:
        proof: Proof = "unchecked"
    elif not runs[0].passed:
        proof = "failing"
    else:
        proof = "passed" if runs[0].moment >= changed else "stale"
    return Standing(proof, tuple(runs), tuple(remarks), changed[0])


def _said(run: CheckRun) -> str:
    return "passed" if run.passed else "failed"


def _told_at(line: int, *texts: str) -> tuple[Clue, ...]:
    """A subagent's lines are in another transcript, so these point at the call that started one."""
    return tuple(Clue(line, Excerpt.restored(text)) for text in texts)
