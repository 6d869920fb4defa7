"""Context fatigue: how full the window is, and whether compaction still helps."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from msgspec import Struct

from guardian.events import Reply, Usage
from guardian.formats import FORMATS
from guardian.meaning.calls import Step
from guardian.meaning.happenings import Compacted
from guardian.model.scores import Clue, Finding, Score, Term
from guardian.states.tracker import Tracker, View, hears
from guardian.states.window import GUESS, Window, window_in
from guardian.text.excerpt import Excerpt
from guardian.text.recent import keep_last
from guardian.text.times import DAY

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
    batch: int
    before: int
    after: int | None


class FatigueTracker(Tracker):
    line: int = 0
    """Where the context was last measured."""
    reread_batch: int | None = None
    reads: list[int] = []
    reply_chars: list[int] = []
    shrinks: list[Shrink] = []

    @hears(Usage)
    def on_usage(self, usage: Usage, view: View) -> None:
        if self.shrinks and self.shrinks[-1].line >= self.line:
            self.shrinks[-1].after = usage.tokens
        self.line = view.line

    @hears(Reply)
    def on_reply(self, reply: Reply, view: View) -> None:
        if reply.final:
            keep_last(self.reply_chars, len(reply.text), _REPLIES_KEPT)

    @hears(Step)
    def on_step(self, step: Step, view: View) -> None:
        if step.call.kind == "look" and step.call.target and not step.failed:
            content = step.call.identity ^ step.result
            if content in self.reads:
                self.reread_batch = view.session.batch
            else:
                keep_last(self.reads, content, _READS_KEPT)

    @hears(Compacted)
    def on_compaction(self, compacted: Compacted, view: View) -> None:
        keep_last(self.shrinks, Shrink(view.line, view.session.batch, compacted.before, compacted.after), 10)
        self.reads, self.reread_batch = [], None

    def findings(self, view: View) -> Iterator[Finding]:
        session, rule, window = view.session, view.settings.states.fatigue, window_in(view)
        futile, measured = self._futile(window, session.batch), session.measured_tokens
        counters = Fatigue(
            session.context_tokens,
            window.tokens,
            reread_recently=_is_recent(self.reread_batch, session.batch),
            replies_growing=len(self.reply_chars) == _REPLIES_KEPT
            and all(1.2 * one < other for one, other in pairwise(self.reply_chars)),
            spans_days=session.first_at > 0 and session.last_at - session.first_at >= DAY,
            recent_reset=bool(self.shrinks) and _is_recent(self.shrinks[-1].batch, session.batch) and not futile,
        )
        usage = f"{'an estimated ' if measured is None else ''}{counters.signal()}; window from {window.source}"
        if len(futile) >= rule.urgent_compactions:
            clues = (Clue(s.line, Excerpt(f"compacted from {s.before:,} to {s.after:,}")) for s in futile[-3:])
            signal = f"{len(futile)} compactions in a row freed little; {usage}"
            yield Finding("fatigue", signal, counters.score(), clues=tuple(clues), urgent=True)
            return
        about_to_overflow = (
            not (FORMATS.get(session.agent, view.format).compacts or self.shrinks)
            and window.source != "guess"
            and measured is not None
            and 100 * measured >= rule.urgent_percent * window.tokens
        )
        reading = Clue(self.line, Excerpt(f"a prompt of {measured:,} tokens" if measured else ""))
        yield Finding("fatigue", usage, counters.score(), clues=(reading,), urgent=about_to_overflow)

    def _futile(self, window: Window, batch: int) -> list[Shrink]:
        """The latest run of compactions that each left a well-filled window nearly as it was."""
        run: list[Shrink] = []
        following = batch
        for shrink in reversed(self.shrinks):
            full = shrink.before >= window.tokens / 3
            if not full or (shrink.after or 0) < _LITTLE_FREED * shrink.before:
                break
            if following - shrink.batch > _THRASH_TURNS:
                break
            run.insert(0, shrink)
            following = shrink.batch
        return run


def _is_recent(batch: int | None, latest: int) -> bool:
    return batch is not None and latest - batch < _RECENT_TURNS
