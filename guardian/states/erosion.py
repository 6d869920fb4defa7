"""Confidence erosion: calls that make no progress, whether they fail or succeed."""

from collections.abc import Iterator

from msgspec import Struct, field
from msgspec.structs import replace

from guardian.events import LoopNotice, Reply, ToolResult
from guardian.meaning.cues import Cue, Cues
from guardian.meaning.happenings import Compacted, Detached
from guardian.meaning.output import shows_failure
from guardian.meaning.prompts import Request
from guardian.meaning.steps import Step, end_call
from guardian.model.advice import TAG
from guardian.model.findings import Clue, Finding
from guardian.model.kinds import Kind
from guardian.model.scores import Score, Term
from guardian.model.settings import ErosionSettings
from guardian.states.runaways.attempt import Attempt, Rut
from guardian.states.runaways.attempts import MEMORY_SECONDS, Attempts
from guardian.states.runaways.streak import CALM_SECONDS, Streak, extended
from guardian.states.tracker import Tracker, View, hears
from guardian.text import plural
from guardian.text.excerpt import Excerpt
from guardian.text.recent import keep_last
from guardian.text.times import span
from guardian.text.words import likeness

NOTABLE = 3
"""Attempts. A second try is ordinary work."""

_REPLIES_KEPT, _HEDGE_CHARS = 3, 400
_HEDGE = Cues(
    Cue(r"not sure|maybe|perhaps|might be|strange", "I'm not sure why.", "Strange."),
    Cue(r"apolog|sorry|try again", "I apologize.", "Let me try again."),
    within=r"\b{}",
    unlike=["The import is missing, so I will add it."],
)


class Erosion(Struct, frozen=True):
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
            Term("same tool", 10 if self.same_tool else 0),
            Term("similar errors", 10 if self.similar_errors else 0),
            Term("replies shrinking or hedging", 15 if self.replies_hedging else 0),
            Term("retries nearly alike", 20 if self.similar_retries else 0),
            Term("a success since", -15 if self.recent_success else 0),
            Term("a different approach since", -30 if self.different_approach else 0),
        )

    def signal(self) -> str:
        return f"{plural(self.failures, 'attempt')} without progress"


class ErosionTracker(Tracker):
    attempts: Attempts = field(default_factory=Attempts)
    repetition_asked: bool = False
    reply_chars: list[int] = []
    hedged: bool = False
    notice: Streak | None = None
    """The client's own warnings of a loop, since the last progress."""
    braked: bool = False
    has_edited: bool = False
    """Both since a person last spoke."""

    @hears(Request)
    def on_request(self, request: Request, view: View) -> None:
        """ "Continue" excuses no error, unless a person says it to an agent that the brake has stopped."""
        recent = self.attempts.recent
        if request.human:
            self.attempts.start_afresh(keep_errors=request.assent and not self.braked)
            self.notice, self.braked, self.has_edited = None, False, False
        else:
            scheduled = recent and not request.assent and request.at - recent[-1].ended >= CALM_SECONDS
            self.attempts.start_afresh(keep_errors=not scheduled)
        if not request.assent:
            self.repetition_asked = request.wants_repetition

    @hears(Reply)
    def on_reply(self, reply: Reply, view: View) -> None:
        keep_last(self.reply_chars, len(reply.text), _REPLIES_KEPT)
        self.hedged = bool(self.attempts.failures and _HEDGE.search(reply.text[:_HEDGE_CHARS]))

    @hears(Step)
    def on_step(self, step: Step, view: View) -> None:
        if not step.stop:
            self.attempts.add(step, view, self.repetition_asked)
            self.has_edited = self.has_edited or step.gain == "edited"
            if self.notice and step.gain != "nothing" and not step.error:
                self.notice = None
        elif step.stop == "denied":
            if TAG in step.output:
                self.braked = True
            elif self.has_edited or step.call.kind != "edit":  # if no write goes through, it is blocked
                self.attempts.add(step, view, self.repetition_asked)

    @hears(Detached)
    def on_detached(self, detached: Detached, view: View) -> None:
        """An agent that has seen a failure seldom waits for the process to end."""
        if shows_failure(detached.output):
            result = ToolResult(detached.call.id, detached.output, is_error=True)
            step = end_call(detached.call, result, view.line, view.now)
            self.on_step(replace(step, gain="learned"), view)

    @hears(Compacted)
    def on_compaction(self, compacted: Compacted, view: View) -> None:
        self.attempts.on_compaction()

    @hears(LoopNotice)
    def on_notice(self, notice: LoopNotice, view: View) -> None:
        self.notice = extended(self.notice, Clue(view.line, Excerpt("the client's warning of a loop")), view)

    def findings(self, view: View) -> Iterator[Finding]:
        attempts = self.attempts
        if not (attempts.errors or attempts.repeats or attempts.undoing or attempts.polling.streak or self.notice):
            return
        rule, forgotten = view.settings.states.erosion, view.session.last_at - MEMORY_SECONDS
        for rut in attempts.ruts():
            if rut.streak.until >= forgotten:
                yield self._of_rut(rut, rule)
        if (failures := attempts.failures) and failures.count >= NOTABLE and failures.until >= forgotten:
            signal = f"{plural(failures.count, 'attempt')} in a row failed{failures.cost}"
            yield failures.finding(Kind.FAILURES, signal, Erosion(failures.count).score())
        if (polling := attempts.polling.streak) and polling.until - polling.since > rule.polling_budget:
            signal = f"polling has given the same result for {span(polling.until - polling.since)}"
            yield polling.finding(Kind.POLLING, signal, Erosion(NOTABLE).score())
        if self.notice:
            signal = "the agent's own client found it looping"
            yield self.notice.finding(Kind.LOOP, signal, Erosion(NOTABLE).score())

    def _of_rut(self, rut: Rut, rule: ErosionSettings) -> Finding:
        counters, last, mended = Erosion(rut.depth), rut.attempts[-1], False
        if rut.depth >= NOTABLE:
            since = self.attempts.successes_after(last)
            mended = bool(last.error and last.words) and any(_nearly_alike(other, last) for other in since)
            shrinking = len(self.reply_chars) == _REPLIES_KEPT and self.reply_chars[-1] < self.reply_chars[0] / 3
            counters = Erosion(
                rut.depth,
                same_tool=all(attempt.tool == last.tool for attempt in rut.attempts),
                similar_errors=bool(last.error),
                replies_hedging=self.hedged or shrinking,
                similar_retries=any(_nearly_alike(before, last) for before in rut.attempts[-2:-1]),
                recent_success=bool(since),
                different_approach=sum(likeness(other.words, last.words) < 0.3 for other in since) >= 3,
            )
        moved_on = mended or counters.different_approach  # the failures behind it are no reason to wake anyone
        grave = (rut.depth >= rule.urgent_attempts and not moved_on) or (rut.depth >= NOTABLE and bool(self.notice))
        finding = rut.streak.finding(Kind.LOOP, rut.signal + rut.streak.cost, counters.score(), grave)
        if error := last.error_clue:
            return replace(finding, subject=(error.text,), clues=(*finding.clues, error))
        return finding


def _nearly_alike(one: Attempt, other: Attempt) -> bool:
    return likeness(one.words, other.words) > 0.7
