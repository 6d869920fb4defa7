"""The agent throws away its own uncommitted edits, and nobody asked it to."""

from collections.abc import Iterator
from posixpath import join, normpath

from msgspec import Struct

from guardian.events import Reply
from guardian.meaning.calls import Step
from guardian.meaning.cues import Cue, Cues
from guardian.meaning.happenings import CallMade
from guardian.meaning.prompts import Request
from guardian.model.scores import Clue, Finding
from guardian.states.erosion import NOTABLE, Erosion
from guardian.states.tracker import Tracker, View, hears
from guardian.text import plural
from guardian.text.shell import Command
from guardian.text.words import checksum

_FILES_KEPT, _OFFER_CHARS = 100, 400
_MUCH = 4  # edits; undoing fewer is dropping an experiment
_SAVING = frozenset(["commit", "stash"])
_UNDOING = Cues(
    Cue(r"revert|undo|discard|reset|restore|checkout|roll ?(?:it |that )?back", "Revert it all.", "roll that back"),
    Cue(r"throw\b.{0,30}\b(?:away|out)\b|(?:put|change)\b.{0,30}\bback\b|scrap", "Throw that away.", "Scrap it."),
    Cue(r"start (?:over|again|afresh)|from scratch|clean slate", "Let's start over."),
    within=r"\b{}",
    hints="revert undo discard reset restore checkout back throw scra start slate".split(),
    unlike=["Now run the tests.", "Keep the changes."],
)
_ACTION = "If you wanted that work, have it make the edits again now, while they are still in its context."


class Discard(Struct):
    call: str
    clue: Clue
    files: list[int]
    edits: int


class DiscardTracker(Tracker):
    edits: dict[int, int] = {}
    """How often each file has been edited since the last commit."""
    asked: bool = False
    offered: bool = False
    pending: Discard | None = None
    lost: Discard | None = None

    @hears(Request)
    def on_request(self, request: Request, view: View) -> None:
        if request.human:
            self.lost = None
        if request.assent:
            self.asked = self.asked or self.offered
        else:  # the cues are English, so a request in another script gets the benefit of the doubt
            unread = any(letter.isalpha() for letter in request.text[:80] if not letter.isascii())
            self.asked = unread or bool(_UNDOING.search(request.text))

    @hears(Reply)
    def on_reply(self, reply: Reply, view: View) -> None:
        if reply.final and self.edits:
            self.offered = bool(_UNDOING.search(reply.text[-_OFFER_CHARS:]))

    @hears(CallMade)
    def on_call(self, made: CallMade, view: View) -> None:
        if not self.edits or "git " not in made.action.headline:
            return
        cwd = view.session.cwd or ""
        if " -C " in made.action.headline:
            return
        for command in made.action.commands:
            if command[0] == "cd" and normpath(join(cwd, command[-1])) != cwd:
                return
            if command[0] == "git" and not _SAVING.isdisjoint(command[1:2]):
                self.edits.clear()
            elif command[0] == "git" and (files := self._discarded_by(command, cwd)):
                self.pending = Discard(made.call.id, made.call.clue, files, sum(map(self.edits.__getitem__, files)))

    @hears(Step)
    def on_step(self, step: Step, view: View) -> None:
        call = step.call
        if step.failed or step.cancelled:
            return
        if call.kind == "edit" and call.target and (call.target in self.edits or len(self.edits) < _FILES_KEPT):
            self.edits[call.target] = self.edits.get(call.target, 0) + 1
        elif (discard := self.pending) and discard.call == call.id:
            self.pending = None
            self.edits = {file: edits for file, edits in self.edits.items() if file not in discard.files}
            if discard.edits >= _MUCH and not self.asked:
                self.lost = discard

    def findings(self, view: View) -> Iterator[Finding]:
        if lost := self.lost:
            yield Finding(
                "erosion",
                f"unasked, it discarded {lost.edits} uncommitted edits of its own to {plural(len(lost.files), 'file')}",
                Erosion(NOTABLE).score(),
                subject=(lost.clue.text,),
                clues=(lost.clue,),
                headline="threw away its work",
                action=_ACTION,
                key="discarded",
            )

    def _discarded_by(self, command: Command, cwd: str) -> list[int]:
        verb, words = command[1:2], set(command[2:])
        restores = verb == ["checkout"] or (verb == ["restore"] and ("--staged" not in words or "--worktree" in words))
        if (verb == ["reset"] and "--hard" in words) or (restores and not words.isdisjoint((".", ":/", "-f"))):
            return list(self.edits)
        named = {checksum(path) for word in words for path in (word, normpath(join(cwd, word)))} if restores else ()
        return [file for file in self.edits if file in named]
