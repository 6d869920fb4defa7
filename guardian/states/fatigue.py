"""Context fatigue: how full the window is, and whether compaction still helps."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct

from guardian.events import Reply, Usage
from guardian.formats import FORMATS
from guardian.meaning.happenings import Compacted
from guardian.meaning.steps import Step
from guardian.model.findings import Clue, Finding
from guardian.model.kinds import Kind
from guardian.model.scores import Score, Term
from guardian.states.runaways.streak import Streak, extended
from guardian.states.tracker import Tracker, View, hears
from guardian.states.window import GUESS, window_in
from guardian.text.excerpt import Excerpt
from guardian.text.recent import keep_last
from guardian.text.times import DAY

_RECENT_TURNS = 5
_LITTLE_FREED = 0.75  # of the tokens before a compaction, the share that is still there after it
_THRASH_TURNS = 30  # this many turns without another compaction show that the last one was enough
_READS_KEPT, _REPLIES_KEPT = 100, 4


class Fatigue(Struct, frozen=True):
    tokens: int = 0
    window: int = GUESS
    reread_recently: bool = False
    replies_growing: bool = False
    spans_days: bool = False
    recent_reset: bool = False

    def score(self) -> Score:
        percent = 100 * self.tokens // self.window
        return _score(percent, self.reread_recently, self.replies_growing, self.spans_days, self.recent_reset)

    def signal(self) -> str:
        return f"{self.tokens:,} of {self.window:,} tokens in use ({min(100, 100 * self.tokens // self.window)}%)"


@lru_cache(maxsize=256)  # it is asked after every event, and seldom changes by a whole percent
def _score(percent: int, reread_recently: bool, replies_growing: bool, spans_days: bool, recent_reset: bool) -> Score:
    return Score.of(
        Term("window filled", percent),
        Term("earlier material re-read", 10 if reread_recently else 0),
        Term("replies growing", 10 if replies_growing else 0),
        Term("session spans days", 5 if spans_days else 0),
        Term("recent reset", -10 if recent_reset else 0),
    )


class Shrink(Struct):
    """The latest compaction."""

    line: int
    batch: int
    before: int
    measured: bool = False
    """A model call has shown what it left."""
    counted: bool = False
    """It is in the streak of futile ones."""


class FatigueTracker(Tracker):
    line: int = 0
    """Where the context was last measured."""
    reread_batch: int | None = None
    reads: list[int] = []
    reply_chars: list[int] = []
    replies_growing: bool = False
    shrink: Shrink | None = None
    futile: Streak | None = None
    """Compactions in a row that freed little. It stands until one is seen to free more."""

    @hears(Usage)
    def on_usage(self, usage: Usage, view: View) -> None:
        if self.shrink and not self.shrink.measured:
            self.shrink.measured = True
            self._weigh(self.shrink, usage.tokens, view)
        self.line = view.line

    @hears(Reply)
    def on_reply(self, reply: Reply, view: View) -> None:
        if reply.final:
            keep_last(self.reply_chars, len(reply.text), _REPLIES_KEPT)
            growing = all(1.2 * one < other for one, other in pairwise(self.reply_chars))
            self.replies_growing = growing and len(self.reply_chars) == _REPLIES_KEPT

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
        if self.shrink and (not self.shrink.counted or view.session.batch - self.shrink.batch > _THRASH_TURNS):
            self.futile = None
        self.shrink = Shrink(view.line, view.session.batch, compacted.before)
        # A client's own figure may leave out the system prompt, so it can convict a compaction but not acquit it.
        if compacted.after and compacted.after >= _LITTLE_FREED * compacted.before:
            self._weigh(self.shrink, compacted.after, view)
        self.reads, self.reread_batch = [], None

    def findings(self, view: View) -> Iterator[Finding]:
        session, rule, window = view.session, view.settings.states.fatigue, window_in(view)
        shrink, measured = self.shrink, session.measured_tokens
        futile = self._thrashing(session.batch, window.tokens)
        counters = Fatigue(
            session.context_tokens,
            window.tokens,
            reread_recently=_is_recent(self.reread_batch, session.batch),
            replies_growing=self.replies_growing,
            spans_days=session.first_at > 0 and session.last_at - session.first_at >= DAY,
            recent_reset=shrink is not None and _is_recent(shrink.batch, session.batch) and not futile,
        )
        usage = f"{'an estimated ' if measured is None else ''}{counters.signal()}; {window.origin}"
        if futile and futile.count >= rule.urgent_compactions:
            signal = f"{futile.count} compactions in a row freed little{futile.cost}; {usage}"
            yield futile.finding(Kind.COMPACTION_LOOP, signal, counters.score(), quoted=False)
            return
        about_to_overflow = (
            measured is not None
            and 100 * measured >= rule.urgent_percent * window.tokens
            and window.source != "guess"
            and not (FORMATS.get(session.agent, view.format).compacts or shrink)
        )
        reading = Clue(self.line, Excerpt.restored(f"a prompt of {measured:,} tokens" if measured else ""))
        yield Finding(Kind.CONTEXT_FULL, usage, counters.score(), clues=(reading,), grave=about_to_overflow)

    def _thrashing(self, batch: int, window: int) -> Streak | None:
        """Futile compactions are trouble while they are recent, and the window is well filled."""
        shrink = self.shrink
        return self.futile if shrink and batch - shrink.batch <= _THRASH_TURNS and shrink.before >= window / 3 else None

    def _weigh(self, shrink: Shrink, after: int, view: View) -> None:
        """A compaction is futile if it leaves the context nearly as it was."""
        if after < _LITTLE_FREED * shrink.before:
            self.futile = None
        elif not shrink.counted:
            clue = Clue(shrink.line, Excerpt(f"compacted from {shrink.before:,} to {after:,}"))
            self.futile, shrink.counted = extended(self.futile, clue, view), True


def _is_recent(batch: int | None, latest: int) -> bool:
    return batch is not None and latest - batch < _RECENT_TURNS
