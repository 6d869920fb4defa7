"""Memory debt: what the user said that would not outlive the session."""

from collections.abc import Iterator

from msgspec import Struct

from guardian.events import MemoryWrite, Summary
from guardian.meaning.facts import Fact
from guardian.meaning.happenings import Compacted
from guardian.meaning.prompts import Request
from guardian.model.findings import Finding
from guardian.model.kinds import Kind
from guardian.model.scores import Score, Term
from guardian.states.memory import COVERED, SUMMARY_CHARS, holds, memory_lines
from guardian.states.tracker import Tracker, View, hears
from guardian.text import plural
from guardian.text.recent import keep_last
from guardian.text.times import DAY
from guardian.text.words import Words, checksum, keywords, likeness, share

_KEPT = 30
_RECENT_TURNS = 3


class Debt(Struct, frozen=True):
    unsaved_facts: int = 0
    memory_contradicts: bool = False
    days_unsaved: int = 0
    memory_written: bool = False

    def score(self) -> Score:
        relief = 30 if self.memory_written else 0
        age = min(10 * self.days_unsaved, 100 + relief)  # more could not change the score
        return Score.of(
            Term("unsaved facts", min(20 * self.unsaved_facts, 100)),
            Term("memory contradicts a correction", 15 if self.memory_contradicts else 0),
            Term(f"unsaved for {plural(self.days_unsaved, 'day')}", age),
            Term("memory written recently", -relief),
        )

    def signal(self) -> str:
        return f"{plural(self.unsaved_facts, 'fact')} from the user not saved to memory"


class DebtTracker(Tracker):
    facts: list[Fact] = []
    messages: list[int] = []
    """Those that held facts, since a message that is sent again holds no new ones."""
    written_batch: int | None = None
    """When memory was last written, unless a fact has been stated since."""

    @hears(Request)
    def on_request(self, request: Request, view: View) -> None:
        if not request.facts or (message := checksum(" ".join(request.sentences))) in self.messages:
            return
        keep_last(self.messages, message, _KEPT)
        for fact in request.facts:
            if not any(fact.words and likeness(fact.words, old.words) > 0.7 for old in self.facts):
                keep_last(self.facts, fact, _KEPT)
                self.written_batch = None

    @hears(MemoryWrite)
    def on_memory_write(self, write: MemoryWrite, view: View) -> None:
        self.facts, self.written_batch = [], view.session.batch

    @hears(Compacted)
    def on_compaction(self, compacted: Compacted, view: View) -> None:
        for fact in self.facts:
            fact.dropped = True

    @hears(Summary)
    def on_summary(self, summary: Summary, view: View) -> None:
        words = keywords(summary.text[:SUMMARY_CHARS]) if self.facts else set()
        for fact in self.facts:
            fact.dropped = share(fact.words, words) < COVERED

    def unsaved(self, memory: list[Words]) -> list[Fact]:
        """`memory` holds the lines of the agent's memory files, which it may write unseen."""
        return [fact for fact in self.facts if not holds(memory, fact.words)]

    def findings(self, view: View) -> Iterator[Finding]:
        if not self.facts:
            return
        memory, session = memory_lines(view), view.session
        facts = self.unsaved(memory)
        counters = Debt(
            len(facts),
            memory_contradicts=any(fact.is_contradicted_by(line) for fact in facts for line in memory),
            days_unsaved=max(0, int((view.now - facts[0].at) // DAY)) if facts else 0,
            memory_written=self.written_batch is not None and session.batch - self.written_batch < _RECENT_TURNS,
        )
        clues = tuple(fact.clue for fact in facts[-4:])
        yield Finding(Kind.UNSAVED_FACTS, counters.signal(), counters.score(), clues=clues)
