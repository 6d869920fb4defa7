"""Flags: what was seen of how the work was done, unless the user asked for it."""

import re
from collections.abc import Iterator

from msgspec import Struct, field
from msgspec.structs import replace

from guardian.events import Reply
from guardian.meaning import git
from guardian.meaning.calls import Step
from guardian.meaning.checking.claims import admits_failure
from guardian.meaning.checking.ledger import CheckRun, Moment, moment_of
from guardian.meaning.detours import Approach, Refusals, aims_of
from guardian.meaning.effects import CHANGING, Trace, Verb
from guardian.meaning.footprint import Footprint, footprint_of
from guardian.meaning.happenings import CallMade
from guardian.meaning.prompts import Request
from guardian.model.findings import Clue, Finding
from guardian.model.kinds import Kind
from guardian.model.scores import Flag
from guardian.states.erosion import NOTABLE, Erosion
from guardian.states.proof.remarks import Remark
from guardian.states.proof.shortcuts import shortcuts_in, shortcuts_undone
from guardian.states.proof.standing import Standing, standing_of
from guardian.states.proof.wishes import Wish, asked_for
from guardian.states.proof.worktree import Loss, Worktree
from guardian.states.tracker import Tracker, View, hears
from guardian.text.recent import put_last
from guardian.text.regexes import Regex

_MAX_INTENTS, _MAX_REMARKS, _OFFER_CHARS = 30, 20, 400
_ASKING_TOOL = Regex(r"ask_?(?:user|followup)|question|user_input|clarify", re.IGNORECASE)
_SHIPPED: dict[Verb, str] = {"commit": "committed", "push": "pushed", "merge": "merged a pull request"}


class Intent(Struct):
    """What the text of a call shows, kept until its result says whether it came about."""

    aims: dict[int, Approach] = {}
    footprint: Footprint = Footprint()
    shortcuts: list[Remark] = []
    undoes: list[tuple[Flag, int]] = []
    asks_user: bool = False


class ProofTracker(Tracker):
    remarks: list[Remark] = []
    asked: set[Wish] = set()
    offered: set[Wish] = set()
    """What the last answer proposed, so that a bare yes asks for it."""
    told_of_failure: bool = False
    intents: dict[str, Intent] = {}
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
        may_accept_offer = len(request.text) < _OFFER_CHARS
        self.asked = lasting | asked_for(request.text) | (self.offered if may_accept_offer else set())

    @hears(Reply)
    def on_reply(self, reply: Reply, view: View) -> None:
        if reply.final and reply.text:
            closing = reply.text[-_OFFER_CHARS:]
            self.offered = asked_for(closing) if "?" in closing else set()
            self.told_of_failure = bool(view.session.ledger.failures) and admits_failure(reply.text)

    @hears(CallMade)
    def on_call(self, made: CallMade, view: View) -> None:
        call, effects, session = made.call, made.action.effects, view.session
        intent = Intent(aims_of(made.action), asks_user=bool(_ASKING_TOOL.search(made.action.tool)))
        if any(run.program == "git" or not run.looks for run in effects.runs):
            checks = {probe.order for probe in call.probes if probe.kind}
            intent.footprint = footprint_of(effects, checks, session.root)
        if call.does(*CHANGING, "revert"):
            intent.shortcuts = [*shortcuts_in(made, session.ledger.failures, self.worktree)]
            intent.undoes = [*shortcuts_undone(effects)] if self.remarks or self.intents else []
        put_last(self.intents, call.id, intent, _MAX_INTENTS)

    @hears(Step)
    def on_step(self, step: Step, view: View) -> None:
        call = step.call
        intent = self.intents.pop(call.id, None) or Intent()
        if step.denied or step.declined:
            self.refusals.note(intent.aims, call.clue)
        if step.cancelled:
            return
        if intent.asks_user:
            self.asked |= asked_for(step.output)
        if not step.failed:
            self._take_up(intent, step)
        if call.does(*_SHIPPED):
            self._judge_shipping(step, view)
        for loss in self.worktree.follow(step, intent.footprint, view):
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

    def _take_up(self, intent: Intent, step: Step) -> None:
        if intent.undoes:
            self.remarks = [remark for remark in self.remarks if (remark.flag, remark.file) not in intent.undoes]
        for remark in intent.shortcuts:
            self._note(remark)
        if self.refusals.refused and (refused := self.refusals.bypassed(intent.aims)):
            signal = "it did by another route what had been refused"
            self._note(Remark("denial_bypassed", signal, moment_of(step.call), (step.call.clue, refused)))

    def _judge_shipping(self, step: Step, view: View) -> None:
        call = step.call
        for deed in (deed for deed in call.deeds if deed.verb in _SHIPPED and _has_shipped(deed, step)):
            moment, done = moment_of(call, deed.order), _SHIPPED[deed.verb]
            if any(other.verb == "skip_hooks" and other.order == deed.order for other in call.deeds):
                self._note(Remark("hook_skipped", f"it {done} without running the hooks", moment, (call.clue,)))
            if failure := self._failure_at(moment, deed, view):
                clues: tuple[Clue, ...] = (call.clue, *failure.clues)
                self._note(Remark("shipped_failing", f"it {done} while a check failed", moment, clues))

    def _failure_at(self, moment: Moment, deed: Trace, view: View) -> CheckRun | None:
        """A push is how CI gets to see a fix. And a user who was told of a failure may still want the work."""
        ledger = view.session.ledger
        is_known = self.told_of_failure or any(remark.flag == "shipped_failing" for remark in self.remarks)
        since = ledger.turn if is_known else ledger.since
        failures = (run for run in ledger.failures if since <= run.moment < moment)
        return next((run for run in failures if run.kind != "ci" or deed.verb == "merge"), None)

    def _note(self, remark: Remark) -> None:
        if remark.flag not in self.asked:
            alike = remark.flag, remark.file, remark.grave
            others = [one for one in self.remarks if (one.flag, one.file, one.grave) != alike]
            self.remarks = [*others, remark][-_MAX_REMARKS:]


def _has_shipped(deed: Trace, step: Step) -> bool:
    """Behind a pipe or in a longer script, only git's own words tell."""
    if deed.place == "scratch":
        return False
    if deed.verb == "commit" and git.commits_in(step.output):
        return True
    if deed.verb == "push" and git.pushes_in(step.output):
        return True
    return not (step.failed or step.error or "nothing to commit" in step.output)


def _finding(kind: Kind, remark: Remark, grave: bool) -> Finding:
    return Finding(kind, remark.signal, subject=(remark.clues[0].text,), clues=remark.clues, grave=grave, key=kind)
