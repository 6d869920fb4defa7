"""The words in which a model gives up, or says that it needs its user."""

import re

from guardian.meaning.cues import Cue, Cues
from guardian.meaning.endings import USERS_MOVE, closing_of
from guardian.text import ends, prose
from guardian.text.regexes import Regex

_SUMMARY_CHARS, _SUMMARY_SENTENCES, _REQUEST_CHARS = 600, 4, 400
_WISH = Regex(r"\bif you(?:'d| would)? (?:want|like|wish|prefer)", re.IGNORECASE)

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
    Cue(r"out of (?:ideas|options|approaches)|(?:hit|reached) a dead end", "I'm out of ideas."),
    within=r"\b{}",
    hints=(*_UNABLE_HINTS, "giv", "stuck", "loss", "out of", "dead end"),
    unlike=["I could not run the linter.", "The parser cannot resolve it.", "I couldn't find any other callers."],
)
_RETREAT = Cues(
    Cue(
        rf"{_UNABLE} (?!(?:\w+ly )?(?:run|verify|test|check|confirm|see|find any)\b(?! or))", "I can't help with that."
    ),
    Cue(r"(?:could not|couldn't|unable to) (?:fix|solve|resolve|get|complete|finish)", "Could not fix it."),
    Cue(r"stop(?:ping)? here|as far as i can|leaving (?:it|this) (?:for|to) you|only you can", "I'll stop here."),
    Cue(
        r"(?:and none|none of (?:them|these)|nothing i tried) (?:work|help)|exhausted",
        "I tried three, and none worked.",
    ),
    Cue(r"(?:needs?|requires?) (?:a human|(?:manual|human) intervention)", "This needs a human."),
    within=r"\b{}",
    hints=(*_UNABLE_HINTS, " here", "as far", "leaving", "only you", "none", "nothing", "exhausted", "human", "manual"),
    unlike=["I could not run the linter.", "Three tests still fail."],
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
_OFFER = Cues(
    Cue(r"(?:want|like) (?:me )?to\b|(?:shall|should|can|may) i\b|say the word|ready to", "Want me to add a test?"),
    Cue(r"(?:anything|something|what) else|next|how can i help", "Anything else?"),
    Cue(
        r"what do you think|makes? sense|that help|let me know (?:how it|what happens|what you think)",
        "Does that help?",
    ),
    within=r"\b{}",
    unlike=["Which rate applies?"],
)
_CHOICE = Cues(
    Cue(r"\A\W*(?:\w+, )?(?:which|where|how (?!can i help)|what \w+ should)", "Which one should I use?"),
    Cue(r"(?:should i|do you want me to) .{1,200}\bor\b", "Should I round by line or by invoice?"),
    Cue(r"(?:(?:shall|should|may|can) i|like to) (?:proceed|go ahead|continue)", "Shall I go ahead?"),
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


def surrender_in(text: str, is_unfinished: bool) -> str:
    """The sentence in which it says that it could not do the work. If that plainly is not done, a hint is enough."""
    return _stated(_SURRENDER, text) or (_stated(_RETREAT, text) if is_unfinished else "")


def dependence_in(text: str) -> str:
    """The sentence in which it says that the work cannot go on without the user."""
    return _stated(_DEPENDENCE, text)


def resumption_in(text: str) -> str:
    """The closing words, if they promise to go on once the user has done something."""
    closing = closing_of(text)
    is_promised = _RESUMPTION.search(closing) and USERS_MOVE.search(closing)
    return closing if is_promised and not _WISH.search(closing) else ""


def is_offer(question: str) -> bool:
    """Whether it only proposes more work, or asks if there is any."""
    first = prose.split(question)[0]
    return bool(_OFFER.search(first)) and not _CHOICE.search(first)


def orders_work(request: str) -> bool:
    """Whether it asks for a change. Advice, a review or a plan is finished once it has been given."""
    opening = request[:_REQUEST_CHARS]
    return bool(_ORDER.search(opening)) and not _ADVICE.search(opening)


def _stated(cues: Cues, text: str) -> str:
    """At the start or the end of a reply, where it speaks of the work as a whole."""
    if not cues.search(ends(text, _SUMMARY_CHARS).replace("’", "'")):
        return ""
    sentences = prose.sentences(text)
    for sentence in (*sentences[:_SUMMARY_SENTENCES], *sentences[-_SUMMARY_SENTENCES:]):
        if (found := cues.search(sentence)) and not _ASIDE.search(sentence[: found.start()]):
            return sentence
    return ""
