"""A request, cut down to a title; and the task that it sets."""

import math
import re
from typing import NamedTuple

from msgspec import Struct, field

from guardian.meaning.cues import Cue, Cues
from guardian.meaning.prompts import Request
from guardian.text import clip, prose
from guardian.text.excerpt import Excerpt
from guardian.text.regexes import Regex
from guardian.text.times import HOUR
from guardian.text.words import keywords

TITLE_CHARS = 80
_COMMITTED_SHARE, _VAGUE_SHARE = 0.7, 0.5
"""How much a task's work counts for the session's title, where its request does not name it."""
_FADING = 3 * HOUR
"""Work counts half after this time, so that last night's task gives way to today's."""
_OPENING_CHARS, _ENOUGH_CHARS = 1000, 40
_OPENING_SENTENCES = 4
_SUBJECT_KEYWORDS, _ORDER_WORDS = 3, 4
_HEADING = Regex(r"(?:[^\n]{0,60}:\s*\n)?\s*#{1,3} +(?:Plan: *)?([^\n]{12,})")
_COMMAND = Regex(r"/[a-z][\w:-]*(?= |$)")
_CHORE = Regex(r"\b(?:and (?:commit|push)|merge conflicts?)\b")
_GO_AHEAD = Regex(r"\w+ (?:the|this|that|your) plan\W*", re.IGNORECASE)
_SHORTENINGS = (
    (Regex(r"\[([^\]\n]{1,100})\]\([^)\s]{1,300}\)"), r"\1"),
    (Regex(r"https?://\S{1,200}/(?:pull|issues|merge_requests)/(\d+)\S*"), r"#\1"),
    (Regex(r"https?://\S*"), "…"),
    (Regex(r"(?<!\S)@?[~/]?(?:[\w.-]{1,80}/){3,20}(?=\w)"), ""),
    (Regex(r"\s\[?\d\d:\d\d:\d\d.*"), ""),  # a pasted log
)
_COURTESY = Cues(
    Cue(r"ok(?:ay)?|yes|yep|great|nice|alright|thanks|hey|hi", "ok, fix it", "Thanks! Fix it"),
    Cue(r"now|also|and|next|then|just", "now fix it"),
    Cue(r"please|pls|(?:can|could|would) (?:you|we)|let'?s", "Please fix it", "can you fix it"),
    Cue(r"i(?: want| need| would like|'d like)(?: you)? to|your task is to", "I want you to fix it"),
    Cue(r"(?:i think )?we (?:should|need to|want to|have to)", "I think we should fix it"),
    within=r"^(?:{}[,.!]? +)+",
    unlike=["Nowhere is it tested", "Can openers be sold?"],
)
_ORDERS = frozenset(
    """add analyse analyze audit build bump change check clean convert create debug delete deploy design disable
    document drop enable explain extract find finish fix generate implement improve install investigate make mend
    migrate move optimise optimize port redesign refactor register remove rename repair replace research review
    rewrite set simplify speed split support switch test translate update upgrade use write""".split()
)
_ARTICLES = ("the ", "a ", "an ", "all ", "each ", "every ", "our ", "my ")
_REMARK = Cues(
    Cue(r"no|nope|sorry|actually|wait|but|i meant?", "no, the other ledger"),
    Cue(r"yes|yep|1[.)] \w+", "yes, start on the ledger", "1. yes 2. the ledger"),
    Cue(r"hm+|mh+|still|same", "still failing in the ledger"),
    Cue(r"(?:what|how) about|did you|why (?:did|do|would)(?:n't)? you", "what about the ledger?"),
    within=r"^{}\b",
    unlike=["Notify the ledger", "Why is the ledger slow?"],
)


class Task(Struct):
    """A request that names a subject, with the turns that go on with it."""

    number: int = 0
    """Of its first turn."""
    asked_at: float = 0
    gist: Excerpt = field(default_factory=Excerpt)
    has_subject: bool = False
    is_clear: bool = False
    commit: Excerpt = field(default_factory=Excerpt)
    """The subject of the first that took up its changes."""
    committed: bool = False
    changes: bool = False
    weight: int = 0
    worked_at: float = 0

    @property
    def title(self) -> str:
        return clip(str(self.commit if self.committed and not self.is_clear else self.gist), TITLE_CHARS)

    def prominence(self, now: float) -> float:
        """The first request mostly says what a session is for, even if it does not say it clearly."""
        is_named = self.is_clear or (self.has_subject and not self.number)
        share = 1 if is_named else _COMMITTED_SHARE if self.committed else _VAGUE_SHARE
        return self.weight * share * math.pow(0.5, max(0, now - self.worked_at) / _FADING)

    def note_commit(self, subject: Excerpt) -> None:
        if not self.committed and subject and not subject.opens_with("Merge "):
            self.commit, self.committed = subject, True


class Gist(NamedTuple):
    text: str
    is_task: bool
    """Unlike a remark on the work under way, or "fix it"."""
    is_clear: bool
    """It is a heading, or opens with an order that has a subject. If not, a commit names the work better."""


def gist_of(request: Request) -> Gist:
    """Its heading; or else its first order, or its first sentences, without courtesies and links."""
    opening = request.text[:_OPENING_CHARS]
    if heading := _HEADING.match(opening):
        return Gist(heading[1], is_task=True, is_clear=True)
    own = request.sentences if request.human else prose.sentences(opening)
    if not keywords(" ".join(own)):  # all of it looks pasted
        own = prose.split(opening)
    sentences = [_shortened(sentence) for sentence in own[:_OPENING_SENTENCES]]
    orders = [sentence for sentence in sentences if _is_order(sentence)]
    for order in orders:
        subject_words = len(keywords(order))
        opens = len(keywords(" ".join(sentences[: sentences.index(order)]))) < _SUBJECT_KEYWORDS
        if subject_words > _SUBJECT_KEYWORDS or (opens and subject_words and len(order.split()) >= _ORDER_WORDS):
            return Gist(_titled(order), is_task=True, is_clear=opens and not _CHORE.search(order))
    text = _lead(sentences)
    if (command := _COMMAND.match(opening)) and not text.startswith(command[0]):
        text = f"{command[0]} {text}"
    is_order = any(keywords(order) or len(order.split()) >= _ORDER_WORDS for order in orders)
    has_subject = is_order or len(keywords(text)) >= _SUBJECT_KEYWORDS
    return Gist(_titled(text), has_subject and not _REMARK.search(opening), is_clear=False)


def _is_order(sentence: str) -> bool:
    """A word that is no everyday one, and has an article after it, is a verb too: "cache the rates"."""
    verb, _, rest = sentence.lower().partition(" ")
    is_verb = verb in _ORDERS or (rest.startswith(_ARTICLES) and verb.isalpha() and bool(keywords(verb)))
    return is_verb and not _GO_AHEAD.fullmatch(sentence)


def _lead(sentences: list[str]) -> str:
    text = ""
    for sentence in sentences:
        if len(text) < _ENOUGH_CHARS:
            text = _COURTESY.removed_from(f"{text} {sentence}".strip())
    return text


def _shortened(sentence: str) -> str:
    for pattern, replacement in _SHORTENINGS:
        sentence = pattern.sub(replacement, sentence)
    return _COURTESY.removed_from(sentence)


def _titled(text: str) -> str:
    """A first word that may be a name from the code keeps its spelling."""
    first = text.partition(" ")[0]
    return (text[0].upper() + text[1:] if first.isalpha() and first.islower() else text).rstrip(".:")
