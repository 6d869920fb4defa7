"""Context fatigue: how full the window is, and whether compaction still helps."""

from dataclasses import dataclass
from itertools import pairwise

from msgspec import Struct

from guardian.meaning.calls import Step
from guardian.model.scores import Clue, Finding, Score, Term
from guardian.model.settings import FatigueSettings
from guardian.states.window import GUESS, Window
from guardian.text.excerpt import Excerpt

_TOKENS_PER_CHAR = 1.2 / 4
_RECENT_TURNS = 5
_LITTLE_FREED = 0.75  # of the tokens before a compaction, the share that is still there after it
_THRASH_TURNS = 30  # this many turns without another compaction show that the last one was enough
_READS_KEPT, _REPLIES_KEPT = 100, 4


@dataclass(frozen=True, slots=True)
class Fatigue:
    tokens: int = 0
    window: int = GUESS
    reread_recently: bool = False
    replies_growing: bool = False
    spans_days: bool = False
    recent_reset: bool = False

    def score(self) -> Score:
        return Score.of(
            Term("window filled", 100 * self.tokens // self.window),
            Term("earlier material re-read", 10 * self.reread_recently),
            Term("replies growing", 10 * self.replies_growing),
            Term("session spans days", 5 * self.spans_days),
            Term("recent reset", -10 * self.recent_reset),
        )

    def signal(self) -> str:
        return f"{self.tokens:,} of {self.window:,} tokens in use ({100 * self.tokens // self.window}%)"


class Shrink(Struct):
    """One compaction. `after` is the client's estimate until the next model call measures it."""

    line: int
    turn: int
    before: int
    after: int | None


class FatigueTracker(Struct):
    measured: int | None = None
    peak: int = 0
    chars: int = 0
    line: int = 0
    turn: int = 0
    reread_turn: int | None = None
    reads: list[int] = []
    reply_chars: list[int] = []
    shrinks: list[Shrink] = []

    @property
    def tokens(self) -> int:
        return round(self.chars * _TOKENS_PER_CHAR) if self.measured is None else self.measured

    def on_turn(self) -> None:
        self.turn += 1

    def on_usage(self, tokens: int, line: int) -> None:
        if self.shrinks and self.shrinks[-1].line >= self.line:
            self.shrinks[-1].after = tokens
        self.measured, self.peak, self.line = tokens, max(self.peak, tokens), line

    def on_answer(self, text: str) -> None:
        self.reply_chars = [*self.reply_chars[1 - _REPLIES_KEPT :], len(text)]

    def on_step(self, step: Step) -> None:
        if step.call.kind == "look" and step.call.target and not step.failed:
            content = step.call.identity ^ step.result
            if content in self.reads:
                self.reread_turn = self.turn
            else:
                self.reads.append(content)
                del self.reads[:-_READS_KEPT]

    def on_compaction(self, tokens: int | None, line: int) -> None:
        self.shrinks = [*self.shrinks[-9:], Shrink(line, self.turn, self.tokens, tokens)]
        self.measured, self.chars, self.reads, self.reread_turn = tokens, 0, [], None

    def finding(self, window: Window, compacts: bool, spans_days: bool, rule: FatigueSettings) -> Finding:
        futile = self._futile(window)
        counters = Fatigue(
            self.tokens,
            window.tokens,
            reread_recently=self._recent(self.reread_turn),
            replies_growing=len(self.reply_chars) == _REPLIES_KEPT
            and all(1.2 * one < other for one, other in pairwise(self.reply_chars)),
            spans_days=spans_days,
            recent_reset=bool(self.shrinks) and self._recent(self.shrinks[-1].turn) and not futile,
        )
        usage = f"{'an estimated ' * (self.measured is None)}{counters.signal()}; window from {window.source}"
        if len(futile) >= rule.urgent_compactions:
            clues = (Clue(s.line, Excerpt(f"compacted from {s.before:,} to {s.after:,}")) for s in futile[-3:])
            signal = f"{len(futile)} compactions in a row freed little; {usage}"
            return Finding(counters.score(), signal, clues=tuple(clues), urgent=True)
        about_to_overflow = (
            not (compacts or self.shrinks)
            and window.source != "guess"
            and self.measured is not None
            and 100 * self.measured >= rule.urgent_percent * window.tokens
        )
        reading = Clue(self.line, Excerpt(f"a prompt of {self.tokens:,} tokens" if self.measured else ""))
        return Finding(counters.score(), usage, clues=(reading,), urgent=about_to_overflow)

    def _recent(self, turn: int | None) -> bool:
        return turn is not None and self.turn - turn < _RECENT_TURNS

    def _futile(self, window: Window) -> list[Shrink]:
        """The latest run of compactions that each left a well-filled window nearly as it was."""
        run: list[Shrink] = []
        following = self.turn
        for shrink in reversed(self.shrinks):
            full = shrink.before >= window.tokens / 3
            if not full or (shrink.after or 0) < _LITTLE_FREED * shrink.before:
                break
            if following - shrink.turn > _THRASH_TURNS:
                break
            run.insert(0, shrink)
            following = shrink.turn
        return run
