"""A prompt, read once for all the trackers."""

import re

from msgspec import Struct

from guardian.events import Prompt
from guardian.model.advice import TAG
from guardian.model.scores import Clue
from guardian.text import prose
from guardian.text.excerpt import Excerpt
from guardian.text.words import Words, keywords

_ASSENT = re.compile(
    r"(?:\W*(?:ok(?:ay)?|y(?:es|ep|eah|up)?|sure|good|great|fine|nice|perfect|thanks?(?: you)?|please|lgtm"
    r"|(?:looks|sounds) good|go(?: ahead| on)?|carry on|keep going|continue|proceed|resume|next|do (?:it|that)"
    r"|try again|retry|and|now)\b){1,6}\W*",
    re.IGNORECASE,
)
_NUDGE = re.compile(rf'^.{{0,80}}{re.escape(TAG)}.*(?:\n- ".*)*', re.MULTILINE)
_SHORT_FOREIGN_CHARS = 8  # too short to set a task: 继续, 続けて, давай
_QUESTION = re.compile(r"(?:what|why|how|where|which|who|is|are|does|did|do (?:we|you|i)|should)\b", re.IGNORECASE)


class Request(Struct, frozen=True):
    """`assent` marks "OK" or "continue", which set no new goal. Only a human has `sentences`."""

    line: int
    at: float
    text: str
    words: Words
    sentences: list[str]
    human: bool
    assent: bool

    @property
    def clue(self) -> Clue:
        return Clue(self.line, Excerpt(self.text))


def read_request(prompt: Prompt, line: int, at: float) -> Request:
    text = prompt.text[: prose.MAX_CHARS].strip()
    if TAG in text:  # some clients store a nudge inside the user's message, or as one
        text = _NUDGE.sub("", text).strip()
        prompt = Prompt(text, prompt.human and bool(text))
    assent = len(text) < 80 and bool(
        not text or _ASSENT.fullmatch(text) or (len(text) <= _SHORT_FOREIGN_CHARS and not text.isascii())
    )
    sentences = prose.sentences(text) if prompt.human else []
    return Request(line, at, text, keywords(text), sentences, prompt.human, assent)


def is_question(sentence: str) -> bool:
    return sentence.endswith(("?", "？")) or bool(_QUESTION.match(sentence))
