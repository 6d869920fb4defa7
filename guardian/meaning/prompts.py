"""A prompt, read once for all the trackers."""

from msgspec import Struct

from guardian.events import Prompt
from guardian.meaning.cues import Cue, Cues
from guardian.meaning.speakers import Speaker, attribute
from guardian.model.findings import Clue
from guardian.text import prose
from guardian.text.excerpt import Excerpt
from guardian.text.words import Words, keywords

_NO_GOAL = Cues(
    Cue(r"ok(?:ay)?|y(?:es|ep|eah|up)?|sure|no(?:pe)?", "OK", "yes!", "No."),
    Cue(r"(?:(?:looks|sounds) )?(?:good|great|fine)|nice|perfect|lgtm|thanks?(?: you)?", "Looks good, thanks"),
    Cue(r"go(?: ahead| on)?|carry on|keep going|continue|proceed|resume|next|do (?:it|that)", "go ahead"),
    Cue(r"try again|retry", "Try again."),
    Cue(r"please|and|now", "and now?"),
    within=r"^(?:\W*{}\b){1,6}\W*$",
    unlike=["Continue with the parser", "go to the next file", "note this"],
)
_NO_GOAL_CHARS = 80
_SHORT_FOREIGN_CHARS = 8  # too short to set a task: 继续, 続けて, давай, нет
_QUESTION = Cues(
    Cue(r"what|why|how|where|which|who", "why is it slow"),
    Cue(r"is|are|does|did|do (?:we|you|i)|should", "do we need it"),
    within=r"^{}\b",
    unlike=["Do the rest", "Isolate the test"],
)


class Request(Struct, frozen=True):
    line: int
    at: float
    text: str
    """The task, with whatever was pasted into it, but without envelopes and attached files."""
    words: Words
    sentences: list[str]
    """The person's own words. No other speaker has any."""
    speaker: Speaker
    assent: bool
    """It sets no new goal: "OK", "no", "continue", or a harness that sends the model back to work."""
    inherited: bool = False
    """From before a fork. Its goal and rules hold, but any trouble that it shows was the parent's."""

    @property
    def human(self) -> bool:
        return self.speaker == "person"

    @property
    def clue(self) -> Clue:
        return Clue(self.line, Excerpt(self.text))


def read_request(prompt: Prompt, line: int, at: float) -> Request:
    speaker, said, continues = attribute(prompt)
    sentences = prose.sentences(said) if speaker == "person" else []
    text = said[: prose.MAX_CHARS]
    assent = continues or _sets_no_goal(text)
    return Request(line, at, text, keywords(text), sentences, speaker, assent, prompt.inherited)


def is_question(sentence: str) -> bool:
    return sentence.endswith(("?", "？")) or bool(_QUESTION.search(sentence))


def _sets_no_goal(text: str) -> bool:
    if not text or (len(text) <= _SHORT_FOREIGN_CHARS and not text.isascii()):
        return True
    return len(text) < _NO_GOAL_CHARS and bool(_NO_GOAL.search(text))
