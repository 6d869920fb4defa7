"""Attention drift: a run of calls that has nothing to do with the goal, or with work done for it.

Foreign words alone are weak evidence, since a side errand such as building a tool has them too. Only when files
also change where the task has never been is it worth waking anyone.
"""

import posixpath
from collections.abc import Iterator
from itertools import accumulate

from msgspec import Struct

from guardian.events import Reply, SkillLoaded
from guardian.meaning.actions import Action
from guardian.meaning.calls import Call
from guardian.meaning.cues import Cue, Cues
from guardian.meaning.effects import CHANGING, Deed
from guardian.meaning.happenings import CallMade
from guardian.meaning.prompts import Request
from guardian.meaning.steps import Step
from guardian.model.findings import Clue, Finding
from guardian.model.kinds import Kind
from guardian.model.scores import Score, Term
from guardian.states.tracker import Tracker, View, hears
from guardian.text import ends, plural
from guardian.text.deferred import Deferred
from guardian.text.recent import keep_last
from guardian.text.words import Words, checksum, keywords, share

_ON_GOAL, _PLAINLY_ON_GOAL = 0.3, 0.5  # shares of a call's keywords that are already known
_DOUBT_WORDS = 2  # added to every call as unknown, lest one chance word vouch for a short call
_TRUSTED_CALLS = 8  # after a request, in which the agent finds out what the task is about
_OUTPUT_CHARS, _OFFER_CHARS = 400, 600
_GENERATION_WORDS = 2000
_CREDIT_TURNS = 3
_SUSTAINED_TURNS = 7  # a shorter excursion is ordinary work, and stays under medium
_FOREIGN_CHANGES = 2
_FOLDERS_KEPT = 200
_EXPLORATION = Cues(
    Cue(r"explore|(?:look|poke) around", "Explore the code base.", "Have a look around."),
    Cue(r"brainstorm|survey|research", "Research the alternatives."),
    Cue(r"(?:whatever|anything)(?: else)? you", "Fix whatever else you find."),
    within=r"\b{}\b",
    unlike=["Fix the explorer pane.", "Whatever happens, keep the tests green."],
)


class Drift(Struct, frozen=True):
    turns: int = 0
    off_goal_calls: bool = False
    todos_changed: bool = False
    other_project: bool = False
    exploration_requested: bool = False
    confirmations: int = 0

    def score(self) -> Score:
        return Score.of(
            Term("turns away from the user's goal", min(7 * self.turns, 70)),
            Term("calls share few keywords with the goal", 15 if self.off_goal_calls else 0),
            Term("to-do list changed unasked", 10 if self.todos_changed else 0),
            Term("working in another project", 5 if self.other_project else 0),
            Term("exploration was requested", -20 if self.exploration_requested else 0),
            Term("confirmed by the user", -10 * self.confirmations),
        )

    def signal(self) -> str:
        return f"{plural(self.turns, 'turn')} away from the user's goal"


class DriftTracker(Tracker):
    """Learns the task's vocabulary from the request, and from calls that are plainly on it and their output."""

    goal: Clue | None = None
    goal_words: Words = set()
    known: Words = set()
    fading: Words = set()
    """The generation of words before `known`. Keeping two bounds the memory."""
    trusted: int = 0
    lesson: list[str] = []
    """Calls whose output is yet to be learnt."""
    turns: int = 0
    batch: int = -1
    strays: list[Clue] = []
    stray_identities: list[int] = []
    """A call that is merely repeated goes no further astray. It is polling, or erosion."""
    folders: list[int] = []
    """Where calls that were on task read or changed files."""
    foreign_changes: int = 0
    """Stray calls that changed a file outside all of those."""
    todos_changed: bool = False
    other_project: bool = False
    exploration_requested: bool = False
    confirmations: int = 0
    offer: Deferred[Words] | None = None
    """The end of the agent's last answer, which a bare "yes" makes part of the goal."""

    @hears(Reply)
    def on_reply(self, reply: Reply, view: View) -> None:
        if reply.final:
            self.offer = Deferred(keywords, reply.text[-_OFFER_CHARS:])

    @hears(SkillLoaded)
    def on_skill(self, skill: SkillLoaded, view: View) -> None:
        self._add(keywords(skill.text[:10_000]))

    @hears(Request)
    def on_request(self, request: Request, view: View) -> None:
        if not request.text:
            return
        if request.assent and self.goal:
            if request.human:
                self._confirm()
            return
        self.goal, self.goal_words, self.trusted = request.clue, request.words, _TRUSTED_CALLS
        self.exploration_requested = request.human and bool(_EXPLORATION.search(request.text[:300]))
        self._add(request.words)
        self._come_back(self.turns)

    @hears(CallMade)
    def on_call(self, made: CallMade, view: View) -> None:
        call = made.call
        if self.goal is None or call.kind == "wait":
            return
        strange = len(call.words - self.known - self.fading - self.goal_words)
        familiarity = (len(call.words) - strange) / (len(call.words) + _DOUBT_WORDS)
        # A short goal has too few words to fill a call, but a call may hold much of it.
        if self.trusted or familiarity >= _PLAINLY_ON_GOAL or share(self.goal_words, call.words) >= _ON_GOAL:
            self.trusted = 0 if call.kind == "edit" else max(0, self.trusted - 1)
            if call.kind != "edit":  # whose output only echoes it
                self._await_lesson(call)
            self._add(call.words)
            self._note_folders(call)
            self._come_back(max(_CREDIT_TURNS, self.turns // 2))
        elif familiarity >= _ON_GOAL and len(call.words) >= _DOUBT_WORDS:
            self._note_folders(call)
            self._come_back(_CREDIT_TURNS)
        elif call.kind == "look" and call.words and call.words <= self.goal_words:
            # A search for a word of the goal finds more of the task.
            self._await_lesson(call)
        elif strange >= _DOUBT_WORDS and call.identity not in self.stray_identities:
            self._stray(made.action, call)

    @hears(Step)
    def on_step(self, step: Step, view: View) -> None:
        if step.call.id in self.lesson:
            self.lesson.remove(step.call.id)
            self._add(keywords(ends(step.output, _OUTPUT_CHARS)))

    def findings(self, view: View) -> Iterator[Finding]:
        if not (self.goal and self.strays):
            return
        counters = Drift(
            self.turns,
            off_goal_calls=self.turns >= _SUSTAINED_TURNS,
            todos_changed=self.todos_changed,
            other_project=self.other_project,
            exploration_requested=self.exploration_requested and self.turns > 0,
            confirmations=self.confirmations,
        )
        wanted = self.exploration_requested or self.confirmations > 0
        changes_elsewhere = self.foreign_changes >= _FOREIGN_CHANGES
        signal = counters.signal()
        if changes_elsewhere:
            signal += f", with {self.foreign_changes} changes where the task had not been"
        yield Finding(
            Kind.OFF_TASK,
            signal,
            counters.score(),
            subject=("now ", self.strays[-1].text, "; asked: ", self.goal.text),
            clues=(self.goal, *self.strays),
            grave=self.turns >= view.settings.states.drift.urgent_turns and changes_elsewhere and not wanted,
        )

    def _confirm(self) -> None:
        if self.turns:
            self.confirmations += 1
        if self.offer:
            self._add(self.offer.get())

    def _stray(self, action: Action, call: Call) -> None:
        if call.keeps_books and call.kind != "plan":
            return
        if call.batch != self.batch:
            self.turns, self.batch = self.turns + 1, call.batch
        keep_last(self.stray_identities, call.identity, 8)
        keep_last(self.strays, call.clue, 3)
        if call.kind == "plan":
            self.todos_changed = True
        changed = [] if call.saves_memory else [deed for deed in action.effects.deeds if deed.verb in CHANGING]
        if foreign := [*filter(self._is_foreign, changed)]:
            self.foreign_changes += 1
            self.other_project = self.other_project or any(deed.place == "outside" for deed in foreign)

    def _note_folders(self, call: Call) -> None:
        for file in call.reads + call.deeds:
            if file.above and file.above[-1] not in self.folders and (file.verb == "read" or file.verb in CHANGING):
                keep_last(self.folders, file.above[-1], _FOLDERS_KEPT)

    def _is_foreign(self, deed: Deed) -> bool:
        """The project's top is not, since agents leave their scratch files there."""
        folder = posixpath.dirname(deed.target)
        if deed.place == "scratch" or folder[:1] in ("", "$") or share(keywords(folder), self.goal_words) == 1:
            return False
        around = accumulate(folder.split("/"), "{}/{}".format)
        return not any(checksum(parent) in self.folders for parent in around if parent)

    def _await_lesson(self, call: Call) -> None:
        keep_last(self.lesson, call.id, 21)

    def _add(self, words: Words) -> None:
        self.known |= words
        if len(self.known) > _GENERATION_WORDS:
            self.known, self.fading = set(), self.known

    def _come_back(self, turns: int) -> None:
        self.turns = max(0, self.turns - turns)
        if self.strays and not self.turns:
            self.strays = []
            self.todos_changed = self.other_project = False
            self.confirmations = self.foreign_changes = 0
