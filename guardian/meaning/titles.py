"""A request, cut down to a title."""

import re
from typing import NamedTuple

from guardian.meaning.cues import Cue, Cues
from guardian.meaning.prompts import Request
from guardian.text import prose
from guardian.text.words import keywords

_OPENING_CHARS = 1000
_ENOUGH_CHARS = 40
_HEADING = re.compile(r"(?:[^\n]{0,60}:\s*\n)?\s*#{1,3} +(?:Plan: *)?([^\n]{12,})")
_LINK = re.compile(r"https?://(?:\S*/(?:pull|issues|merge_requests)/(\d+))?\S*")
_COURTESY = Cues(
    Cue(r"ok(?:ay)?|yes|yep|great|thanks|hey|hi", "ok, fix it", "Thanks! Fix it"),
    Cue(r"now|also|and|next|then|just", "now fix it"),
    Cue(r"please|(?:can|could|would) (?:you|we)|let'?s", "Please fix it", "can you fix it"),
    Cue(r"i (?:want|need|would like) you to|your task is to", "I want you to fix it"),
    within=r"^(?:{}[,.!]? +)+",
    unlike=["Nowhere is it tested", "Can openers be sold?"],
)


class Gist(NamedTuple):
    text: str
    names_subject: bool
    """Unlike "do the same again", it does not merely go on with the task before."""
    vague: bool
    """A commit's subject would name the work better."""


def gist_of(request: Request) -> Gist:
    text = title_of(request.text)
    words = len(keywords(text))
    return Gist(text, words >= 2, words < 4)


def title_of(request: str) -> str:
    """Its heading, or else its first sentences, without courtesies and links."""
    opening = request[:_OPENING_CHARS]
    if heading := _HEADING.match(opening):
        return heading[1]
    title = ""
    for sentence in prose.sentences(opening) or [opening]:
        sentence = _LINK.sub(lambda link: f"#{link[1]}" if link[1] else "…", sentence)
        title = _COURTESY.pattern.sub("", f"{title} {sentence}".strip())
        if len(title) >= _ENOUGH_CHARS:
            break
    return title.rstrip(".:")
