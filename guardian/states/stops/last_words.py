"""How a turn has ended if a reply is its last."""

from msgspec import Struct
from msgspec.structs import replace

from guardian.meaning import endings, impasses, stray_calls
from guardian.meaning.checking.claims import claims_in
from guardian.model.findings import Clue
from guardian.model.kinds import Kind
from guardian.states.stops.ending import Ending
from guardian.text.excerpt import Excerpt

_PROMISED = "the last reply announced more work, and none followed"
_QUESTION_CHARS = 600  # with its choices, enough to answer from a phone


class LastWords(Struct, frozen=True):
    """With how the work stood when they were said. They are raw text, so only their `ending` is kept."""

    text: str
    line: int
    at: float
    sample_wanted: bool
    task_untouched: bool
    todos_left: bool
    checks_fail: bool
    checks_in_doubt: bool
    is_proven: bool
    """This turn changed code, and its checks passed."""
    has_launched: bool
    """This turn has left work running, which will wake the agent."""
    runs_on: bool
    """Any turn has. That may be a server, so it excuses only a promise to go on later."""

    def ending(self) -> Ending:
        if self.text.endswith((":", "：")):  # by far the commonest, as a remark before a call
            return self._unfinished(Kind.STOPPED_SHORT, _PROMISED, self.text)
        if stray_calls.ends_in_call(self.text, self.sample_wanted):
            return self._unfinished(Kind.CALL_AS_TEXT, "a tool call was written as text, so it never ran", self.text)
        question = endings.question_in(self.text)
        if wait := self._wait(question):
            return wait
        claims = claims_in(self.text) if self.checks_in_doubt else {}
        return replace(self._without_a_wait(question), claims={kind: self._clue(one) for kind, one in claims.items()})

    def _wait(self, question: str) -> Ending | None:
        """Beside work that has passed its checks, what it could not do is a footnote."""
        if need := impasses.dependence_in(self.text):
            if question:
                return self._asks(question, waits=True)
            return self._unfinished(Kind.GAVE_UP, "it says that it cannot go on without you", need)
        is_unfinished = self.task_untouched or self.checks_fail or self.todos_left
        if not self.is_proven and (surrender := impasses.surrender_in(self.text, is_unfinished)):
            return self._unfinished(Kind.GAVE_UP, "it says that it could not do the work", surrender)
        if not is_unfinished:
            return None
        request = question if question and not impasses.is_offer(question) else impasses.resumption_in(self.text)
        return self._asks(request, waits=True) if request else None

    def _without_a_wait(self, question: str) -> Ending:
        if question:
            return self._asks(question, waits=False)
        if not self.has_launched and (promise := endings.promise_in(self.text, self.todos_left)):
            return self._unfinished(Kind.STOPPED_SHORT, _PROMISED, promise)
        if not self.runs_on and (deferral := endings.deferral_in(self.text)):
            return self._unfinished(Kind.STOPPED_SHORT, _PROMISED, deferral)
        return Ending.done(self.at, self._clue(self.text))

    def _asks(self, question: str, waits: bool) -> Ending:
        clues = (Clue(self.line, Excerpt(question, _QUESTION_CHARS)),)
        if waits:
            return Ending("asks", "it waits for your answer", self.at, Kind.QUESTION, clues)
        return Ending("asks", "the turn ended with a question", self.at, clues=clues)

    def _unfinished(self, kind: Kind, reason: str, words: str) -> Ending:
        return Ending.unfinished(kind, reason, self.at, self.line, words)

    def _clue(self, words: str) -> Clue:
        return Clue(self.line, Excerpt(words))
