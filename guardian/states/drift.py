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
