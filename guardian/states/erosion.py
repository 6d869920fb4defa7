"""Confidence erosion: attempts that make no progress, whether they fail or succeed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec import field

from guardian.events import Reply
from guardian.meaning.calls import Step
from guardian.meaning.happenings import Compacted
from guardian.meaning.prompts import Request
from guardian.model.scores import Clue, Finding, Score, Term
from guardian.model.settings import ErosionSettings
from guardian.states.attempts import Attempts, Rut
from guardian.states.tracker import Tracker, View, hears
from guardian.text import plural
from guardian.text.recent import keep_last
from guardian.text.times import span
from guardian.text.words import likeness

_ADJUSTED_FROM = 3  # attempts; a second try is ordinary work
_PROMPTS_KEPT, _REPLIES_KEPT = 6, 3
_COMPLAINT = re.compile(
    r"\bstill\b.{0,30}\b(?:fail|broken|error|crash|wrong|happen|same|red\b|not\b|no\b|\w+n't)"
    r"|\bsame (?:error|problem|issue|failure|thing|bug)|\b(?:fail\w*|broken|crash\w*) again"
    r"|\b(?:didn't|did not|doesn't|does not) (?:work|help|fix)|\bnot (?:fixed|working)",
    re.IGNORECASE,
)
_POLLING_ASKED = re.compile(
    r"(?:^|[.,;:!\n] ?|\b(?:and|then|please|to|you|now|just) )(?:poll|monitor|wait (?:for|until))\b"
    r"|\bkeep (?:checking|polling|watching|an eye)"
    r"|\b(?:check|watch)\b.{0,80}\b(?:until|every)\b|\bevery (?:\w+ )?(?:second|minute|hour)"
    r"|\b(?:run|rerun|repeat|try|call)\b.{0,60} (?:\d+|five|ten|twenty|several|many) times\b(?! \w+er\b)"
)
_POLLING_CUES = ("poll", "keep ", "monitor", "wait ", "until", "every", " times")  # far quicker than the pattern
_HEDGE = re.compile(r"\b(?:not sure|maybe|perhaps|might be|apolog|sorry|try again|strange)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Erosion:
    failures: int = 0
    same_tool: bool = False
    similar_errors: bool = False
    replies_hedging: bool = False
    similar_retries: bool = False
    recent_success: bool = False
    different_approach: bool = False

    def score(self) -> Score:
        return Score.of(
            Term("attempts without progress", min(22 * self.failures, 100)),
            Term("same tool", 10 * self.same_tool),
            Term("similar errors", 10 * self.similar_errors),
            Term("replies shrinking or hedging", 15 * self.replies_hedging),
            Term("retries nearly alike", 20 * self.similar_retries),
            Term("a success since", -15 * self.recent_success),
            Term("a different approach since", -30 * self.different_approach),
        )

    def signal(self) -> str:
        return f"{plural(self.failures, 'attempt')} without progress"


class ErosionTracker(Tracker):
    attempts: Attempts = field(default_factory=Attempts)
    polling_asked: bool = False
    complaints: list[Clue | None] = []
    """One entry for each recent prompt: its clue if it said that the work still fails."""
    reply_chars: list[int] = []
    hedged: bool = False

    @hears(Request)
    def on_request(self, request: Request, view: View) -> None:
        complaint = any(map(_COMPLAINT.search, request.sentences[:3]))
        self.attempts.on_request(same_task=request.assent or complaint or not request.human)
        if not request.assent:
            opening = request.text[:2000].lower()
            self.polling_asked = any(cue in opening for cue in _POLLING_CUES) and bool(_POLLING_ASKED.search(opening))
        earlier = self.complaints[1 - _PROMPTS_KEPT :]
        if complaint:
            self.complaints = [*earlier, request.clue]
        elif not request.assent:  # two prompts in a row about something else end the series
            self.complaints = [*earlier, None] if earlier and earlier[-1] else []

    @hears(Reply)
    def on_reply(self, reply: Reply, view: View) -> None:
        keep_last(self.reply_chars, len(reply.text), _REPLIES_KEPT)
        self.hedged = self.attempts.failing and bool(_HEDGE.search(reply.text, 0, 400))

    @hears(Step)
    def on_step(self, step: Step, view: View) -> None:
        if not step.cancelled:
            self.attempts.add(step, self.polling_asked)

    @hears(Compacted)
    def on_compaction(self, compacted: Compacted, view: View) -> None:
        self.attempts.on_compaction()

    def findings(self, view: View) -> Iterator[Finding]:
        rule = view.settings.states.erosion
        for rut in self.attempts.ruts():
            yield self._of_rut(rut, rule)
        if complaints := tuple(filter(None, self.complaints)):
            signal = f"the user said in {plural(len(complaints), 'message')} that it still fails"
            yield Finding("erosion", signal, Erosion(len(complaints)).score(), clues=complaints[-3:])
        if (wait := self.attempts.wait) and wait.seconds > rule.polling_budget:
            signal = f"polling has given the same result for {span(wait.seconds)}"
            yield Finding("erosion", signal, Erosion(_ADJUSTED_FROM).score(), (wait.clue.text,), (wait.clue,))

    def _of_rut(self, rut: Rut, rule: ErosionSettings) -> Finding:
        counters = Erosion(rut.count)
        last = rut.attempts[-1]
        if rut.count >= _ADJUSTED_FROM:
            since = self.attempts.successes_after(last)
            shrinking = len(self.reply_chars) == _REPLIES_KEPT and self.reply_chars[-1] < self.reply_chars[0] / 3
            counters = Erosion(
                rut.count,
                same_tool=all(attempt.tool == last.tool for attempt in rut.attempts),
                similar_errors=bool(last.error),
                replies_hedging=self.hedged or shrinking,
                similar_retries=likeness(rut.attempts[-2].words, last.words) > 0.7,
                recent_success=bool(since),
                different_approach=sum(likeness(other.words, last.words) < 0.3 for other in since) >= 3,
            )
        clues = [attempt.clue for attempt in rut.attempts[-3:]] + ([last.error_clue] if last.error_clue else [])
        # Once the agent has plainly moved on, the failures behind it are no reason to wake anyone.
        urgent = rut.count >= rule.urgent_attempts and not counters.different_approach
        return Finding("erosion", rut.signal, counters.score(), (clues[-1].text,), tuple(clues), urgent, size=rut.count)
