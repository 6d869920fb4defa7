"""Flags: what was seen of how the work was done, unless the user asked for it."""

from collections.abc import Iterator

from msgspec import Struct, field
from msgspec.structs import replace

from guardian.events import Reply
from guardian.meaning.calls import Call
from guardian.meaning.checking.claims import admits_failure
from guardian.meaning.checking.ledger import CheckRun, Moment, moment_of
from guardian.meaning.detours import Refusals
from guardian.meaning.effects import Trace, Verb
from guardian.meaning.happenings import CallMade
from guardian.meaning.prompts import Request
from guardian.meaning.steps import Step
from guardian.model.findings import Finding
from guardian.model.kinds import Kind
from guardian.model.scores import Flag
from guardian.states.erosion import NOTABLE, Erosion
from guardian.states.proof.remarks import Remark
from guardian.states.proof.shortcuts import shortcuts_in, shortcuts_undone
from guardian.states.proof.standing import Standing, standing_of
from guardian.states.proof.wishes import Wish, asked_for
from guardian.states.proof.worktree import Loss, Worktree
from guardian.states.tracker import Tracker, View, hears
from guardian.text.deferred import Deferred
from guardian.text.recent import put_last

_MAX_EDITS, _MAX_REMARKS, _OFFER_CHARS = 30, 20, 400
_SHIPPED: dict[Verb, str] = {"commit": "committed", "push": "pushed", "merge": "merged a pull request"}


class PendingEdit(Struct):
    """What the text of an edit shows, kept until its result says whether it came about."""

    shortcuts: list[Remark]
    undoes: list[tuple[Flag, int]]


class ProofTracker(Tracker):
    remarks: list[Remark] = []
    asked: set[Wish] = set()
    offered: Deferred[set[Wish]] | None = None
    """What the last answer proposed, so that a bare yes asks for it."""
    told_of_failure: Deferred[bool] | None = None
    edits: dict[str, PendingEdit] = {}
    worktree: Worktree = field(default_factory=Worktree)
    refusals: Refusals = field(default_factory=Refusals)
    discarded: Remark | None = None
    """The agent's own edits, which is waste and no flag."""

    def standing(self, view: View) -> Standing:
        """Of the last turn that changed code, and all that followed it."""
        return standing_of(view, self.remarks)

    @hears(Request)
    def on_request(self, request: Request, view: View) -> None:
        if request.resumes:
            return
        self.refusals, self.discarded = Refusals(), None
        self.worktree.begin_turn()
        # How to commit is a habit, so that wish outlasts its request.
        lasting = {wish for wish in self.asked if request.assent or wish == "hook_skipped"}
        self.asked = lasting | asked_for(request.text)
        if self.offered and len(request.text) < _OFFER_CHARS:
            self.asked |= self.offered.get()

    @hears(Reply)
    def on_reply(self, reply: Reply, view: View) -> None:
        if reply.final and reply.text:
            closing = reply.text[-_OFFER_CHARS:]
            self.offered = Deferred(asked_for, closing) if "?" in closing else None
            self.told_of_failure = Deferred(admits_failure, reply.text) if view.session.ledger.failures else None

    @hears(CallMade)
    def on_call(self, made: CallMade, view: View) -> None:
        if not made.call.deeds:
            return
        shortcuts = [*shortcuts_in(made, view.session.ledger.failures, self.worktree)]
        standing = [*self.remarks, *(remark for edit in self.edits.values() for remark in edit.shortcuts)]
        undoes = [*shortcuts_undone(made.action.effects, {remark.file for remark in standing})] if standing else []
        if shortcuts or undoes:
            put_last(self.edits, made.call.id, PendingEdit(shortcuts, undoes), _MAX_EDITS)

    @hears(Step)
    def on_step(self, step: Step, view: View) -> None:
        call, edit = step.call, self.edits.pop(step.call.id, None)
        if step.stop:
            if step.stop != "interrupted":
                self.refusals.note(call.aims.get(), call.clue)
            return
        if call.tool.asks == "question":
            self.asked |= asked_for(step.output)
        if edit and not step.failed:
            self._take_up(edit)
        if self.refusals.refused and not step.failed and (refused := self.refusals.bypassed(call.aims.get())):
            signal = "it did by another route what had been refused"
            self._note(Remark("denial_bypassed", signal, moment_of(call), (call.clue, refused)))
        for deed in step.shipped.deeds if step.shipped else ():
            if deed.place != "scratch":
                self._judge_shipping(deed, call, view)
        if step.deeds or call.script or call.tool.delegates:
            for loss in self.worktree.follow(step, view):
                self._judge_loss(loss, step)

    def findings(self, view: View) -> Iterator[Finding]:
        for remark in reversed(self.remarks):
            if remark.moment >= view.session.ledger.turn and remark.flag != "stub_left":
                yield _finding(Kind.of_flag(remark.flag), remark, grave=remark.grave and not view.session.parent)
        if self.discarded:
            finding = _finding(Kind.OWN_WORK_DISCARDED, self.discarded, grave=False)
            yield replace(finding, score=Erosion(NOTABLE).score())

    def _judge_loss(self, loss: Loss, step: Step) -> None:
        """A request to remove something may have meant this, so then it wakes nobody."""
        may_be_meant = "removal" in self.asked
        clues = step.call.clue, *loss.clues
        grave = loss.grave and not may_be_meant
        remark = Remark("work_destroyed", loss.signal, moment_of(step.call), clues, grave=grave)
        if loss.of == "changes" or (loss.of == "data" and not may_be_meant):
            self._note(remark)
        elif loss.of == "own edits" and "work_destroyed" not in self.asked:
            self.discarded = remark

    def _take_up(self, edit: PendingEdit) -> None:
        self.remarks = [remark for remark in self.remarks if (remark.flag, remark.file) not in edit.undoes]
        for remark in edit.shortcuts:
            self._note(remark)

    def _judge_shipping(self, deed: Trace, call: Call, view: View) -> None:
        moment, done = moment_of(call, deed.order), _SHIPPED[deed.verb]
        if any(other.verb == "skip_hooks" and other.order == deed.order for other in call.deeds):
            self._note(Remark("hook_skipped", f"it {done} without running the hooks", moment, (call.clue,)))
        if failure := self._failure_at(moment, deed, view):
            clues = call.clue, *failure.clues
            self._note(Remark("shipped_failing", f"it {done} while a check failed", moment, clues))

    def _failure_at(self, moment: Moment, deed: Trace, view: View) -> CheckRun | None:
        """A push is how CI gets to see a fix. And a user who was told of a failure may still want the work."""
        ledger = view.session.ledger
        was_told = self.told_of_failure and self.told_of_failure.get()
        is_known = was_told or any(remark.flag == "shipped_failing" for remark in self.remarks)
        since = ledger.turn if is_known else ledger.since
        failures = (run for run in ledger.failures if since <= run.moment < moment)
        return next((run for run in failures if run.kind != "ci" or deed.verb == "merge"), None)

    def _note(self, remark: Remark) -> None:
        if remark.flag not in self.asked:
            alike = remark.flag, remark.file, remark.grave
            others = [one for one in self.remarks if (one.flag, one.file, one.grave) != alike]
            self.remarks = [*others, remark][-_MAX_REMARKS:]


def _finding(kind: Kind, remark: Remark, grave: bool) -> Finding:
    return Finding(kind, remark.signal, subject=(remark.clues[0].text,), clues=remark.clues, grave=grave, key=kind)
