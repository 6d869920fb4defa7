"""Memory debt: what the user said that would not outlive the session, and rules already forgotten."""

from collections.abc import Iterator
from dataclasses import dataclass

from msgspec import Struct

from guardian.events import MemoryWrite, Reply, Summary
from guardian.meaning.facts import Fact, read_facts
from guardian.meaning.happenings import CallMade, Compacted
from guardian.meaning.prompts import Request
from guardian.meaning.rules import Rule, read_rules
from guardian.model.scores import Clue, Finding, Score, Term
from guardian.states.memory import memory_lines
from guardian.states.tracker import Tracker, View, hears
from guardian.text import plural
from guardian.text.recent import keep_last
from guardian.text.times import DAY
from guardian.text.words import Words, keywords, likeness, share

_KEPT = 30
_RECENT_TURNS = 3
_COVERED = 0.6  # of a sentence's keywords, for a summary or a memory file to count as holding it
_SUMMARY_CHARS = 100_000
_AFTER_BREACH = "See what the call did; restate the rule; have the agent write it to memory."


@dataclass(frozen=True, slots=True)
class Debt:
    unsaved_facts: int = 0
    memory_contradicts: bool = False
    days_unsaved: int = 0
    memory_written: bool = False

    def score(self) -> Score:
        return Score.of(
            Term("unsaved facts", min(20 * self.unsaved_facts, 100)),
            Term("memory contradicts a correction", 15 * self.memory_contradicts),
            Term("days since the facts were stated", 10 * self.days_unsaved),
            Term("memory written recently", -30 * self.memory_written),
        )

    def signal(self) -> str:
        return f"{plural(self.unsaved_facts, 'fact')} from the user not saved to memory"


class Breach(Struct, frozen=True):
    rule: Rule
    call: Clue


class DebtTracker(Tracker):
    facts: list[Fact] = []
    rules: list[Rule] = []
    breach: Breach | None = None
    """Stands until a person speaks again, and so has seen it."""
    written_batch: int | None = None
    """When memory was last written, unless a fact has been stated since."""

    @hears(Reply)
    def on_reply(self, reply: Reply, view: View) -> None:
        if reply.final:
            for rule in self.rules:
                rule.offered = rule.is_lifted_by([reply.text[-600:]], agreed=True)

    @hears(Request)
    def on_request(self, request: Request, view: View) -> None:
        if not request.human:
            return
        self.breach = None
        if request.assent:
            self.rules = [rule for rule in self.rules if not rule.offered]
        else:
            self.rules = [rule for rule in self.rules if not rule.is_lifted_by(request.sentences, agreed=False)]
        for rule in read_rules(request):
            self.rules = [old for old in self.rules if not old.says(rule)]
            keep_last(self.rules, rule, _KEPT)
        for fact in read_facts(request):
            if not any(fact.words and likeness(fact.words, old.words) > 0.7 for old in self.facts):
                keep_last(self.facts, fact, _KEPT)
                self.written_batch = None

    @hears(CallMade)
    def on_call(self, made: CallMade, view: View) -> None:
        for rule in self.rules:
            if rule.is_broken_by(made.action, view.session.cwd):
                self.breach = Breach(rule, made.call.clue)

    @hears(MemoryWrite)
    def on_memory_write(self, write: MemoryWrite, view: View) -> None:
        self.facts, self.written_batch = [], view.session.batch

    @hears(Compacted)
    def on_compaction(self, compacted: Compacted, view: View) -> None:
        for statement in self._statements():
            statement.dropped = True

    @hears(Summary)
    def on_summary(self, summary: Summary, view: View) -> None:
        text = summary.text[:_SUMMARY_CHARS]
        words = keywords(text)
        for fact in self.facts:
            fact.dropped = share(fact.words, words) < _COVERED
        for rule in self.rules:
            rule.dropped = not rule.is_stated_in(text)

    def unsaved(self, memory: list[Words]) -> list[Fact]:
        """`memory` holds the lines of the agent's memory files, which it may write unseen."""
        return [fact for fact in self.facts if not _holds(memory, fact.words)]

    def dropped(self, memory: list[Words]) -> list[Fact | Rule]:
        """What the last compaction lost and no memory file brings back, each sentence once."""
        lost = (said for said in self._statements() if said.dropped and not _holds(memory, said.words))
        return list({str(said.clue.text): said for said in lost if not said.credential}.values())

    def findings(self, view: View) -> Iterator[Finding]:
        if not (self.facts or self.rules):
            return
        memory = memory_lines(view)
        facts = self.unsaved(memory)
        counters = Debt(
            len(facts),
            memory_contradicts=any(fact.is_contradicted_by(line) for fact in facts for line in memory),
            days_unsaved=max(0, int((view.now - facts[0].at) // DAY)) if facts else 0,
            memory_written=self.written_batch is not None and view.session.batch - self.written_batch < _RECENT_TURNS,
        )
        if breach := self.breach:
            signal = "a call broke a standing rule" + " that compaction had dropped" * breach.rule.dropped
            subject = (breach.rule.clue.text, " Call: ", breach.call.text)
            clues = (breach.rule.clue, breach.call)
            yield Finding("debt", signal, counters.score(), subject, clues, urgent=True, action=_AFTER_BREACH)
        lost = [rule.clue for rule in self.rules if rule.dropped and not _holds(memory, rule.words)]
        signal = counters.signal() + f"; compaction dropped {plural(len(lost), 'standing rule')}" * bool(lost)
        yield Finding("debt", signal, counters.score(), clues=(*(fact.clue for fact in facts[-4:]), *lost[-2:]))

    def _statements(self) -> list[Fact | Rule]:
        return [*self.rules, *self.facts]


def _holds(memory: list[Words], words: Words) -> bool:
    return any(share(words, line) >= _COVERED for line in memory)
