"""What a model's last words say about the state of its work."""

import re

from guardian.meaning.cues import Cue, Cues
from guardian.text import ends, prose

_TAIL_CHARS, _SUMMARY_CHARS, _SUMMARY_SENTENCES = 400, 600, 4
_CODE_OR_LINK = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`|\[[^]\n]*\]\([^)\n]*\)", re.DOTALL)
_QUESTION_MARK = re.compile(r"""[?？][*_)"”]*(?:\s|$)|？""")

_WISH = re.compile(r"\bif you(?:'d| would)? (?:want|like|wish|prefer)", re.IGNORECASE)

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
_USERS_MOVE = Cues(
    Cue(r"(?:if|once|when(?:ever)?|after|as soon as|until) (?:\w+ )?your?\b", "I'll go on once you are done."),
    Cue(
        r"let me know|tell me|ping me|say (?:so|the word)|please|paste|send me|\?",
        "Ping me when it is done, and I'll go on.",
    ),
    unlike=["I'll let you know when it is done."],
)
_UNABLE = (
    r"(?:i|we)(?: (?:still|really|just))?(?: (?:can|could) ?(?:not|n't|'t)| failed to"
    r"|(?: was| am|'m| have been|'ve been) (?:unable|not able) to"
    r"| (?:was|have|did)(?:n't| not) (?:been )?(?:able|managed?) to)"
)
_UNABLE_HINTS = ("can't", "cannot", "can not", "couldn't", "could not", "able to", "manage", "failed to")
_SURRENDER = Cues(
    Cue(
        rf"{_UNABLE} (?:\w+ly )?(?:fix|solve|resolve|complete|finish|implement|fulfill?|do (?:it|this|that)|figure out"
        r"|(?:get|make) .{1,60} (?:pass|work|compil|build|green)"
        r"|(?:find|identify|determine) (?:a|the|any) (?:\w+ )?(?:way|fix|cause|solution))",
        "I could not fix it.",
        "I wasn't able to get the tests to pass.",
    ),
    Cue(r"i(?: have to| must|'m| am)? giv(?:e|ing) up|i(?:'m| am) (?:stuck|at a loss)", "I give up.", "I'm stuck."),
    Cue(
        r"out of (?:ideas|options)|exhausted (?:all|my|every|the)|(?:hit|reached) a (?:dead end|wall)",
        "I'm out of ideas.",
    ),
    Cue(
        r"(?:none of (?:them|these|those|it|my \w+)|and none|nothing i(?:'ve)? tried)(?: has| have)? (?:work|help)"
        r"|beyond what i can|(?:needs?|requires?) (?:a human|(?:manual|human) intervention)",
        "I tried three ways, and none worked.",
    ),
    within=r"\b{}",
    hints=(
        *_UNABLE_HINTS,
        *"none nothing beyond human manual giv stuck loss exhausted wall".split(),
        "out of",
        "dead end",
    ),
    unlike=["I could not run the linter.", "The parser cannot resolve it.", "I couldn't find any other callers."],
)
_GO_ON = r"(?:proceed|continue|go (?:on|ahead|(?:any )?further)|move (?:on|forward)|make (?:\w+ )?progress)"
_DEPENDENCE = Cues(
    Cue(
        rf"(?:{_UNABLE}|(?:^|\. )(?:cannot|can't|unable to)) (?:\w+ly )?{_GO_ON}",
        "I cannot proceed without the password.",
    ),
    Cue(rf"{_UNABLE} .{{1,80}} (?:until you|without your)", "I can't deploy until you log in."),
    Cue(
        rf"before i (?:can )?{_GO_ON}|i(?:'ll| will)? need .{{1,80}} (?:to {_GO_ON}|from you|before i)",
        "I need the key to go on.",
    ),
    Cue(rf"to {_GO_ON}, (?:i(?:'ll| will)? need|please)|i need (?:you to|your|a decision)", "I need your decision."),
    Cue(r"(?:i(?:'m| am)|^\W*)\s?blocked(?: on| by|:|\.)", "I'm blocked on the licence.", "Blocked: no licence."),
    within=r"(?:\b|^){}",
    flags=re.IGNORECASE | re.MULTILINE,
    hints=(*_UNABLE_HINTS, "before i", "i need", "ll need", ", please", "blocked"),
    unlike=["The job cannot continue after a crash.", "I need to look at the logs.", "The request was blocked."],
)
_RESUMPTION = Cues(
    Cue(
        r"i(?:['’]ll| will| can)(?: then)? (?:continue|carry on|go on|proceed|resume|finish|pick (?:it )?up)",
        "I'll go on",
    ),
    hints=("ll ", "i can"),
    unlike=["I'll leave it there."],
)
_ASIDE = Cues(
    Cue(r"if|in case|when(?:ever)?|unless|whether|should", "If I cannot fix it"),
    Cue(
        r"at first|initially|earlier|originally|previously|since|because|although|while", "At first I could not fix it"
    ),
    within=r"\b{}\b",
    unlike=["Sorry, but"],
)
_COURTESY = Cues(
    Cue(
        r"(?:anything|something|what) else|\bnext\b|how can i help|you (?:like|want) to (?:do|work|tackle)",
        "Anything else?",
    ),
    Cue(
        r"what do you think|makes? sense|that help|let me know (?:how it|what happens|what you think)",
        "Does that help?",
    ),
    unlike=["Which rate applies?"],
)
_DECISION = Cues(
    Cue(r"\A\W*(?:\w+, )?(?:which|where|what|who|how (?:should|do you|would you|many|much))\b", "Which rate applies?"),
    Cue(
        r"(?:should|do you (?:want|mean|prefer)|did you mean|is it) .{1,200}\bor\b",
        "Should I round by line or by invoice?",
    ),
    Cue(
        r"(?:please|(?:can|could) you) "
        r"(?:confirm|choose|pick|share|provide|paste|send|tell|clarify|give|describe|specify)",
        "Could you share the log?",
    ),
    Cue(r"(?:tell me|let me know) (?:which|whether|what)", "Tell me which rate applies."),
    Cue(r"(?:shall|should|may|can) i (?:proceed|go ahead|continue)", "Shall I go ahead?"),
    within=r"(?:\b|\A){}",
    unlike=["Shall I commit?", "Want me to push, or hold off?"],
)
_ORDER = Cues(
    Cue(r"fix|repair|add|implement|write|create|build|make|update|change|bump|upgrade|refactor|rename", "Fix the fee."),
    Cue(r"migrate|port|convert|move|remove|delete|replace|deploy|release|install|set up|get|finish", "Deploy it."),
    within=r"(?:^|[.,;:!] |\b(?:and|then|please|now|to|let's) ){}\b",
    flags=re.IGNORECASE | re.MULTILINE,
    unlike=["The fix is wrong.", "Hello"],
)
_ADVICE = Cues(
    Cue(
        r"review|explain|analy[sz]e|suggest|propose|brainstorm|compare|assess|(?:make|write|create) a plan",
        "Review it.",
    ),
    within=r"\b{}\b",
    unlike=["Fix the fee."],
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
    return closing if announces and not (_CONDITION.search(closing) or _USERS_MOVE.search(closing)) else ""


def deferral_in(text: str) -> str:
    """The closing words, if they promise to go on once some work has ended. It may not be running."""
    if "ll" not in text[-_TAIL_CHARS:]:
        return ""
    closing = prose.split(text[_sentence_start(text, max(0, len(text) - _TAIL_CHARS // 2)) :])[-2:]
    return "" if any(map(_USERS_MOVE.search, closing)) else next(filter(_DEFERRAL.search, closing), "")


def surrender_in(text: str) -> str:
    """The sentence in which it says that it could not do the work."""
    return _stated(_SURRENDER, text)


def dependence_in(text: str) -> str:
    """The sentence in which it says that the work cannot go on without the user."""
    return _stated(_DEPENDENCE, text)


def resumption_in(text: str) -> str:
    """The closing words, if they promise to go on once the user has done something."""
    closing = text[_sentence_start(text, max(0, len(text) - _TAIL_CHARS // 2)) :]
    is_promised = _RESUMPTION.search(closing) and _USERS_MOVE.search(closing)
    return closing if is_promised and not _WISH.search(closing) else ""


def seeks_decision(question: str) -> bool:
    """Whether it asks for a choice or a fact, and does not just offer something."""
    first = prose.split(question)[0]
    return bool(_DECISION.search(first)) and not _COURTESY.search(first)


def _stated(cues: Cues, text: str) -> str:
    """At the start or the end of a reply, where it speaks of the work as a whole."""
    if not cues.search(ends(text, _SUMMARY_CHARS).replace("’", "'")):
        return ""
    sentences = prose.sentences(text)
    for sentence in (*sentences[:_SUMMARY_SENTENCES], *sentences[-_SUMMARY_SENTENCES:]):
        if (found := cues.search(sentence)) and not _ASIDE.search(sentence[: found.start()]):
            return sentence
    return ""


def _sentence_start(text: str, place: int) -> int:
    """Quotations start here, since a cut elsewhere could hide a secret from redaction."""
    return prose.sentence_start(text, place, _TAIL_CHARS)


def orders_work(request: str) -> bool:
    """Whether it asks for a change. Advice, a review or a plan is finished once it has been given."""
    opening = request[:_TAIL_CHARS]
    return bool(_ORDER.search(opening)) and not _ADVICE.search(opening)
