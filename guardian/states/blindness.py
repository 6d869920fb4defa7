"""Blind: the transcript grows, and Guardian cannot follow it.

Either its records are of no known kind, or they pass for known ones and yet the work has gone missing. A model
answers only when it has been told something, so answers that nothing explains show that we miss its calls or results.
"""

from collections.abc import Iterator

from guardian.events import Reply, Unread, Usage
from guardian.meaning.conversation import BLIND_RECORDS
from guardian.meaning.happenings import Detached
from guardian.meaning.prompts import Request
from guardian.meaning.steps import Step
from guardian.model.findings import Clue, Finding
from guardian.model.kinds import Kind
from guardian.states.tracker import Tracker, View, hears
from guardian.text import plural
from guardian.text.excerpt import Excerpt

_UNEXPLAINED_ANSWERS = 8


class BlindnessTracker(Tracker):
    tokens: int = 0
    """The size of the latest prompt. Some formats repeat it, so only another size is another answer."""
    told: bool = True
    """Whether a request or a result has come since the model last answered."""
    unexplained: int = 0
    unexplained_at_request: int = 0
    strange_records: int = 0
    line: int = 0
    since: float = 0

    @hears(Usage)
    def on_usage(self, usage: Usage, view: View) -> None:
        if usage.tokens != self.tokens:
            self.tokens = usage.tokens
            self._answered(view)

    @hears(Reply)
    def on_reply(self, reply: Reply, view: View) -> None:
        if not self.tokens:
            self._answered(view)

    @hears(Request)
    def on_request(self, request: Request, view: View) -> None:
        if self.unexplained == self.unexplained_at_request < _UNEXPLAINED_ANSWERS:  # the last turn was in order
            self.unexplained = self.strange_records = 0
        self.told, self.unexplained_at_request = True, self.unexplained

    @hears(Step)
    def on_step(self, step: Step, view: View) -> None:
        call = step.call
        if (call.identity and step.output) or not _shows_its_work(view):
            self.told, self.unexplained, self.strange_records = True, 0, 0
        elif call.identity and not (call.kind == "look" and call.target):  # commands are often silent, files seldom
            self.told = True

    @hears(Detached)
    def on_detached(self, detached: Detached, view: View) -> None:
        self.told = True

    @hears(Unread)
    def on_unread(self, unread: Unread, view: View) -> None:
        self.strange_records += 1

    def findings(self, view: View) -> Iterator[Finding]:
        session = view.session
        if session.unread >= BLIND_RECORDS:
            signal = f"the transcript grew by {plural(session.unread, 'record')} that could not be understood"
            yield _blind(signal, session.last_line, session.last_at)
        elif self.unexplained >= _UNEXPLAINED_ANSWERS and self._work_is_missing(view):
            missing = "results" if session.turn.pending else "calls or results"
            signal = f"the model answered {self.unexplained} times, and none of its {missing} could be read"
            yield _blind(signal, self.line, self.since)

    def _answered(self, view: View) -> None:
        if self.told:
            self.told = False
            return
        if not self.unexplained:
            self.line, self.since = view.line, view.now
        self.unexplained += 1

    def _work_is_missing(self, view: View) -> bool:
        """A program's own log may leave the work out on purpose."""
        awaits_results = "erosion" not in view.format.hides and len(view.session.turn.pending) >= _UNEXPLAINED_ANSWERS
        return _shows_its_work(view) or awaits_results or self.strange_records >= self.unexplained


def _shows_its_work(view: View) -> bool:
    """A client's own transcript holds every call with its input and result, since it resumes from them."""
    return view.format.compacts and bool(view.format.homes)


def _blind(signal: str, line: int, since: float) -> Finding:
    return Finding(Kind.BLIND, signal, clues=(Clue(line, Excerpt()),), since=since)
