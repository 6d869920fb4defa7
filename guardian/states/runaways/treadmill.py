"""Spans between compactions that get nowhere: the agent fills its window with what it had, and compacts again."""

from collections.abc import Iterator

from guardian.meaning.happenings import Compacted, TurnClosed
from guardian.meaning.progress import Headway
from guardian.meaning.prompts import Request
from guardian.model.findings import Clue, Finding
from guardian.model.kinds import Kind
from guardian.model.scores import Score, Term
from guardian.states.runaways.streak import CALM_SECONDS, Mark, Streak, continued
from guardian.states.tracker import Tracker, View, hears
from guardian.text import plural
from guardian.text.excerpt import Excerpt
from guardian.text.words import checksum

_TELLING_STEPS = 3


class TreadmillTracker(Tracker):
    idle: Streak | None = None
    mark: Mark | None = None
    """The last compaction, unless a new task has come since."""
    line: int = 0
    prompt: int = 0
    counted: bool = False
    """The span since then has been judged already, because a turn ended in it."""

    @hears(Request)
    def on_request(self, request: Request, view: View) -> None:
        """Some clients send the last prompt again after a compaction, which makes it no new task."""
        prompt = checksum(request.text)
        resent = prompt == self.prompt and self.mark and request.at - self.mark.at < CALM_SECONDS
        if not resent and (request.human or not request.assent):
            self.idle, self.mark, self.prompt = None, None, prompt

    @hears(Compacted)
    def on_compaction(self, compacted: Compacted, view: View) -> None:
        self._judge(view)
        self.mark, self.line, self.counted = Mark.here(view), view.line, False

    @hears(TurnClosed)
    def on_turn_closed(self, closed: TurnClosed, view: View) -> None:
        self._judge(view)

    def findings(self, view: View) -> Iterator[Finding]:
        if (idle := self.idle) and self.mark and self.mark.work_since(view).headway is not Headway.GOOD:
            yield Finding(
                Kind.REWORK,
                f"after {plural(idle.count, 'compaction')} in a row it did again what it had done before{idle.cost}",
                Score.of(Term("spans between compactions without progress", 30 * idle.count)),
                clues=tuple(idle.clues),
                grave=idle.weight >= view.settings.states.fatigue.urgent_compactions,
                since=idle.since,
                size=idle.count,
            )

    def _judge(self, view: View) -> None:
        if not (mark := self.mark):
            return
        work = mark.work_since(view)
        if work.headway is Headway.GOOD or 2 * work.waited_seconds > view.now - mark.at:
            self.idle = None
        elif work.steps and not self.counted:
            few = work.steps < _TELLING_STEPS and work.headway is Headway.NONE
            headway = Headway.LITTLE if few else work.headway
            repeats = work.steps - work.learned - work.changed
            clue = Clue(self.line, Excerpt(f"compacted; {repeats} of the next {work.steps} calls gave nothing new"))
            limit = view.settings.states.fatigue.urgent_compactions
            self.idle, self.counted = continued(self.idle, headway, clue, mark, Mark.here(view), limit), True
