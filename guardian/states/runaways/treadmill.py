"""Spans between compactions that get nowhere: the agent fills its window with what it had, and compacts again."""

from collections.abc import Iterator

from guardian.meaning.happenings import Compacted, TurnClosed
from guardian.meaning.progress import Headway
from guardian.meaning.prompts import Request
from guardian.model.findings import Clue, Finding
from guardian.model.kinds import Kind
from guardian.model.scores import Score, Term
from guardian.states.runaways.streak import CALM_SECONDS, Boundary, Rounds
from guardian.states.tracker import Tracker, View, hears
from guardian.text import plural
from guardian.text.excerpt import Excerpt
from guardian.text.words import checksum

_TELLING_STEPS = 3


class TreadmillTracker(Tracker):
    spans: Rounds | None = None
    """From the first compaction since the last new task."""
    line: int = 0
    prompt: int = 0
    counted: bool = False
    """The span since the last compaction has been judged already, because a turn ended in it."""

    @hears(Request)
    def on_request(self, request: Request, view: View) -> None:
        """Some clients send the last prompt again after a compaction, which makes it no new task."""
        prompt = checksum(request.text)
        resent = prompt == self.prompt and self.spans and request.at - self.spans.start.at < CALM_SECONDS
        if not resent and (request.human or not request.assent):
            self.spans, self.prompt = None, prompt

    @hears(Compacted)
    def on_compaction(self, compacted: Compacted, view: View) -> None:
        self._judge(view)
        self.spans = self.spans or Rounds()
        self.spans.start, self.line, self.counted = Boundary.here(view), view.line, False

    @hears(TurnClosed)
    def on_turn_closed(self, closed: TurnClosed, view: View) -> None:
        self._judge(view)

    def findings(self, view: View) -> Iterator[Finding]:
        if self.spans and (idle := self.spans.standing(view)):
            signal = (
                f"after {plural(idle.count, 'compaction')} in a row it did again what it had done before{idle.cost}"
            )
            score = Score.of(Term("spans between compactions without progress", 30 * idle.count))
            grave = idle.weight >= view.settings.states.fatigue.urgent_compactions
            yield idle.finding(Kind.REWORK, signal, score, grave, quoted=False)

    def _judge(self, view: View) -> None:
        if not (spans := self.spans):
            return
        work = spans.work(view)
        if work.headway is Headway.GOOD or 2 * work.waited_seconds > view.now - spans.start.at:
            spans.idle = None
        elif work.steps and not self.counted:
            few = work.steps < _TELLING_STEPS and work.headway is Headway.NONE
            repeats = work.steps - work.learned - work.changed
            clue = Clue(self.line, Excerpt(f"compacted; {repeats} of the next {work.steps} calls gave nothing new"))
            spans.judge(Headway.LITTLE if few else work.headway, clue, Boundary.here(view))
            self.counted = True
