"""A reply that has degenerated into repeating itself."""

from collections.abc import Iterator

from guardian.events import Reply
from guardian.meaning.cues import Cue, Cues
from guardian.meaning.prompts import Request
from guardian.model.findings import Clue, Finding
from guardian.model.kinds import Kind
from guardian.states.erosion import NOTABLE, Erosion
from guardian.states.runaways.streak import Streak, extended
from guardian.states.tracker import Tracker, View, hears
from guardian.text.excerpt import Excerpt
from guardian.text.redaction import printable, redact

_MIN_CHARS, _PASSAGE_CHARS, _MIN_REPEATS = 2000, 100, 10
_NO_DIGITS = str.maketrans("", "", "0123456789")
_SELF_TALK = Cues(
    Cue(r"\b(?:let me|let's|i(?:'ll| will| need to| should))\b", "Wait, let me check again.", "Step : I will verify."),
    unlike=["Invoice  was checked and is correct.", "| INV- | . | ok |"],
)


class BabbleTracker(Tracker):
    babble: Streak | None = None
    chars: int = 0
    repetition_asked: bool = False

    @hears(Request)
    def on_request(self, request: Request, view: View) -> None:
        if request.human:
            self.babble, self.repetition_asked = None, request.wants_repetition

    @hears(Reply)
    def on_reply(self, reply: Reply, view: View) -> None:
        if len(reply.text) >= _MIN_CHARS and not self.repetition_asked and _is_babble(reply.text):
            end = redact(printable(reply.text[-2 * _MIN_CHARS :]))  # first, lest the cut part a secret from its name
            self.babble = extended(self.babble, Clue(view.line, Excerpt(end[-_MIN_CHARS // 2 :], 60)), view)
            self.chars = len(reply.text)
        elif reply.text:
            self.babble = None

    def findings(self, view: View) -> Iterator[Finding]:
        if self.babble:
            signal = f"a reply of {self.chars:,} characters degenerated into repetition"
            yield self.babble.finding(Kind.BABBLE, signal, Erosion(NOTABLE).score())


def _is_babble(text: str) -> bool:
    """What stands in a closed code block is data. So are rows that differ in numbers, unless they are self-talk."""
    pieces = text.split("```")
    if len(pieces) % 2:
        text = "".join(pieces[::2])
    if _refrain(text):
        return True
    return bool(_SELF_TALK.search(_refrain(text.translate(_NO_DIGITS))))


def _refrain(text: str) -> str:
    """The passage that, word for word, makes up half of a long text, if there is one."""
    start = 3 * len(text) // 4
    again = text.find(text[start : start + _PASSAGE_CHARS], start + _PASSAGE_CHARS)
    if len(text) < _MIN_CHARS or again < 0:
        return ""
    passage = text[start:again]
    repeats = text.count(passage)
    return passage if repeats >= _MIN_REPEATS and 2 * repeats * len(passage) >= len(text) else ""
