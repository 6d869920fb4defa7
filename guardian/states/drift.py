"""Attention drift: a run of calls that has nothing to do with the goal, or with work done for it."""

import re
from dataclasses import dataclass

from msgspec import Struct

from guardian.scoring import Clue, Finding, Score, Term
from guardian.settings import DriftSettings
from guardian.text import ends, plural
from guardian.text.words import Words, keywords
from guardian.work.actions import Action, Kind
from guardian.work.requests import Request
from guardian.work.steps import Call, Step

_ON_GOAL = 0.3
_LEARN = 0.5
_TRUSTED_CALLS = 8
_OUTPUT_CHARS = 1000
_GENERATION_WORDS = 2000
_CREDIT = 3
_EXPLORATION = re.compile(
    r"\b(?:explore|look around|poke around|brainstorm|survey|research|whatever|anything (?:else|you))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Drift:
    turns: int = 0
    off_goal_calls: bool = False
    todos_changed: bool = False
    other_project: bool = False
    exploration_requested: bool = False
    confirmations: int = 0

    def score(self) -> Score:
        return Score.of(
            Term("turns away from the user's goal", min(7 * self.turns, 70)),
            Term("calls share few keywords with the goal", 15 * self.off_goal_calls),
            Term("to-do list changed unasked", 10 * self.todos_changed),
            Term("working in another project", 5 * self.other_project),
            Term("exploration was requested", -20 * self.exploration_requested),
            Term("confirmed by the user", -10 * self.confirmations),
        )

    def signal(self) -> str:
        return f"{plural(self.turns, 'turn')} away from the user's goal"


class DriftTracker(Struct):
    goal: Clue | None = None
    goal_words: Words = set()
    known: Words = set()
    fading: Words = set()
    trusted: int = 0
    lesson: set[str] = set()
    turns: int = 0
    batch: int = -1
    strays: list[Clue] = []
    todos_changed: bool = False
    other_project: bool = False
    exploration_requested: bool = False
    confirmations: int = 0

    def on_request(self, request: Request, offer: str) -> None:
        """`offer` is the agent's last reply, which a bare "yes" makes part of the goal."""
        if request.assent and self.goal:
            self.confirmations += self.turns > 0
            self.learn(offer)
            return
        self.goal, self.goal_words, self.trusted = request.clue, request.words, _TRUSTED_CALLS
        self.exploration_requested = request.human and bool(_EXPLORATION.search(request.text, 0, 300))
        self._add(request.words)
        self._return_to_goal()

    def on_call(self, action: Action, call: Call, cwd: str | None) -> None:
        words = call.words
        if self.goal is None or call.kind is Kind.WAIT:
            return
        familiar = len(words) - len(words - self.known - self.fading - self.goal_words)
        if self.trusted or familiar >= _LEARN * len(words):
            self.trusted = 0 if call.kind is Kind.EDIT else max(0, self.trusted - 1)
            self.lesson = {*list(self.lesson)[-20:], call.id}
            self._add(words)
        if len(words) < 2:
            return
        if call.id in self.lesson or familiar >= _ON_GOAL * len(words):
            self.turns = max(0, self.turns - _CREDIT)
            if not self.turns:
                self._return_to_goal()
            return
        self.turns += call.batch != self.batch
        self.batch = call.batch
        self.strays = [*self.strays[-2:], call.clue]
        self.todos_changed |= call.kind is Kind.PLAN
        self.other_project |= bool(cwd and action.written) and _is_outside(action.written[0], cwd or "")

    def on_step(self, step: Step) -> None:
        if step.call.id in self.lesson:
            self.lesson.remove(step.call.id)
            self.learn(ends(step.output, _OUTPUT_CHARS))

    def learn(self, text: str) -> None:
        self._add(keywords(text))

    def finding(self, rule: DriftSettings) -> Finding:
        counters = Drift(
            self.turns,
            off_goal_calls=self.turns >= 3,
            todos_changed=self.todos_changed,
            other_project=self.other_project,
            exploration_requested=self.exploration_requested and self.turns > 0,
            confirmations=self.confirmations,
        )
        if not (self.goal and self.strays):
            return Finding(counters.score(), counters.signal())
        subject = ("goal: ", self.goal.text, " Now: ", self.strays[-1].text)
        urgent = self.turns >= rule.urgent_turns and not self.exploration_requested and not self.confirmations
        return Finding(counters.score(), counters.signal(), subject, (self.goal, *self.strays), urgent)

    def _add(self, words: Words) -> None:
        self.known |= words
        if len(self.known) > _GENERATION_WORDS:
            self.known, self.fading = set(), self.known

    def _return_to_goal(self) -> None:
        self.turns = self.confirmations = 0
        self.strays, self.todos_changed, self.other_project = [], False, False


def _is_outside(path: str, cwd: str) -> bool:
    return path.startswith("/") and not path.startswith((cwd, "/tmp/", "/var/"))
