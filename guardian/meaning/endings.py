"""What a model's last words say about the state of its work."""

import re

from guardian.meaning.cues import Cue, Cues
from guardian.text import prose
from guardian.text.regexes import Regex

_TAIL_CHARS = 400
_CODE_OR_LINK = Regex(r"```.*?(?:```|\Z)|`[^`\n]*`|\[[^]\n]*\]\([^)\n]*\)", re.DOTALL)
_QUESTION_MARK = Regex(r"""[?？][*_)"”]*(?:\s|$)|？""")

_NOTHING_SAID = Cues(
    Cue(r"\((?:no content|empty)\)", "(no content)"),
    Cue(r"<(?:think(?:ing)?|thought)>(?:(?!</th).)*(?:</\w+>)?", "<think>The test fails.</think>", "<thought>So"),
    within=r"\A{}\Z",
    flags=re.DOTALL,
    unlike=["<think>It passes.</think>Done.", "(empty) means that it has no rows."],
)
_REQUEST = Cues(
    Cue(r"please (?:confirm|choose|pick|share|provide|paste|send|tell|advise|clarify)", "Please share the output."),
    Cue(r"(?:let me know|tell me) (?:which|whether|what|how)", "Tell me which you prefer."),
    Cue(r"(?:needs?|wait(?:ing)? for|awaiting) your\b", "That needs your decision.", "I'll wait for your feedback."),
    Cue(r"say the word", "Say the word to push."),
    hints=["please", " me ", "your", "the word"],
    unlike=["Let me know if you need anything else.", "Your tests pass."],
)
_PROMISE = Cues(
    Cue(r"(?:i|we)(?:['’]ll| will| shall)", "Next, I'll update the fixtures.", "Good, so I will run them."),
    Cue(r"let(?: me|['’]s)", "Let me check if it exists.", "Now let's run the tests."),
    Cue(r"i(?:['’]m| am) (?:now \w+ing|about to|going to)", "I'm going to rerun the import."),
    Cue(r"(?:moving|going) on|proceeding|continuing", "Moving on to the fixtures."),
    within=r"(?:^|[,;:—–-] ?|\b(?:now|next|then|so|and) )\W*{}(?!\w)",
    unlike=["I'm seeing three failures.", "That is all I will say.", "The outlet's price is right."],
)
# Too weak to go by alone, but enough while the agent's own list has work left.
_LOOK_AHEAD = Cues(
    Cue(r"next", "The fixtures are next."),
    Cue(r"now (?:\w+ing|for|to|on)|\w+ing\b[^.]{0,60} now", "Done; now updating them.", "Working on them now."),
    Cue(r"time to|on ?to|need to|moment|starting", "Time to update the fixtures.", "One moment."),
    Cue(r"i(?:['’]m| am) \w+ing", "I'm updating the fixtures."),
    within=r"\b{}\b",
    unlike=["The rounding is fixed.", "It now rounds half up."],
)
# A promise that waits for something, or promises no work.
_CONDITION = Cues(
    Cue(r"(?<!check )(?<!see )if|once|when(?:ever)?|until|as soon as|the moment", "I will go on when it reports."),
    Cue(r"(?:will|ll) then", "I will then format it."),
    Cue(r"you|know", "Let me know.", "I'll keep you posted."),
    Cue(r"wait\w*|stop\w*|paus\w+|leav\w+|hold\w*|stand\w* by|monitor\w*|notified", "I'll leave it there."),
    Cue(r"background|conclude", "It is running in the background now."),
    Cue(r"(?:will|ll) (?:not|never)|future|from now on|going forward|remember|in mind|later", "I will not push."),
    within=r"\b{}\b",
    unlike=["I'll update the fixtures now.", "Let me check if your tests are not passing."],
)
_DEFERRAL = Cues(
    Cue(r"i(?:['’]ll| will)\b.{0,100}\bin the background", "I'll work through the zones in the background."),
    Cue(
        r"i(?:['’]ll| will) (?:get back to you|report back|check back|keep you (?:posted|updated)|(?:keep )?monitor"
        r"|(?:let you know|update you|notify you|ping you) (?:when|once|as soon as))",
        "I'll get back to you.",
    ),
    Cue(
        r"(?:i(?:['’]ll| will)\b.{0,100}\b|(?=.{0,100}\bi(?:['’]ll| will)\b))(?:when|once|as soon as)\b.{0,60}"
        r"\b(?:reports?|finish\w*|completes?|ends?|done|lands?|comes? back)\b",
        "I will commit when it reports.",
        "Once the build finishes, I'll go on.",
    ),
    within=r"\b{}",
    hints=("ll",),
    unlike=["A worker does that in the background.", "I will not push."],
)
USERS_MOVE = Cues(
    Cue(r"(?:if|once|when(?:ever)?|after|as soon as|until) (?:\w+ )?your?\b", "I'll go on once you are done."),
    Cue(
        r"let me know|tell me|ping me|say (?:so|the word)|please|paste|send me|\?",
        "Ping me when it is done, and I'll go on.",
    ),
    unlike=["I'll let you know when it is done."],
)


def is_blank(text: str) -> bool:
    return not text or (text[0] in "(<" and bool(_NOTHING_SAID.search(text)))


def question_in(text: str) -> str:
    """The closing words from where they ask something of the user."""
    start = max(0, len(text) - _TAIL_CHARS)
    paragraph = text.rfind("\n\n", start)
    if paragraph > 0 and not text.startswith(("-", "*", "1"), paragraph + 2):  # choices follow their question
        start = paragraph
    closing = text[start:]
    found = None
    if "?" in closing or "？" in closing:
        found = _QUESTION_MARK.search(_CODE_OR_LINK.sub(lambda code: " " * len(code[0]), closing))
    found = found or _REQUEST.search(closing)
    return text[_sentence_start(text, start + found.start()) :] if found else ""


def promise_in(text: str, work_left: bool) -> str:
    """The closing words, if they announce work that is to follow at once."""
    start = _sentence_start(text, len(text))
    if work_left and start:  # a list or a "Hang tight!" may follow the promise
        start = _sentence_start(text, max(0, len(text) - _TAIL_CHARS // 2))
    closing = text[start:]
    if len(closing) > 2 * _TAIL_CHARS:
        return ""
    if work_left:
        announces = any(_PROMISE.search(one) or _LOOK_AHEAD.search(one) for one in prose.split(closing))
    else:
        announces = bool(_PROMISE.search(closing))
    return closing if announces and not (_CONDITION.search(closing) or USERS_MOVE.search(closing)) else ""


def deferral_in(text: str) -> str:
    """The closing words, if they promise to go on once some work has ended. It may not be running."""
    if "ll" not in text[-_TAIL_CHARS:]:
        return ""
    closing = prose.split(closing_of(text))[-2:]
    return "" if any(map(USERS_MOVE.search, closing)) else next(filter(_DEFERRAL.search, closing), "")


def closing_of(text: str) -> str:
    return text[_sentence_start(text, max(0, len(text) - _TAIL_CHARS // 2)) :]


def _sentence_start(text: str, place: int) -> int:
    """Quotations start here, since a cut elsewhere could hide a secret from redaction."""
    return prose.sentence_start(text, place, _TAIL_CHARS)
