"""Whether a sentence could be the word for which a rule waits.

No list holds all the ways to say "go ahead". So whatever is not understood counts, where a person might say that.
"""

import re

from guardian.meaning.rules import lexicon
from guardian.meaning.rules.answers import is_question, is_refusal
from guardian.meaning.rules.bans import stems
from guardian.meaning.rules.clauses import LITERALS, THINGS, Clause, items, kinds, spaced, texts
from guardian.meaning.rules.permissions import CHANGES, SHIPPING, commands_for, request_clauses

_ABOUT_GIT = re.compile(r"\b(?:git(?:hub|lab)?|branch|remote|origin|upstream|prs?|history|sav(?:e|ing)|checkpoint)")


def hints(sentence: str) -> set[int]:
    """The stems of what it may be asking for. A clause that is wholly understood leaves no such doubt."""
    spoken = []
    for clause in request_clauses(sentence):
        if "myself" in kinds(clause) or not kinds(clause) & {"word", "condition", "idiom", "when_asked"}:
            continue
        for member in items(clause):
            is_work = member[0].kind in CHANGES and [token.kind for token in member[1:4:2]] == ["the", "word"]
            for token in member[3:] if is_work else member:  # "fix the push notification"
                spoken += [token.text, *commands_for(token), *(SHIPPING if token.kind == "ship" else ())]
    return {*stems(" ".join(spoken)), *(stems("commit push") if _ABOUT_GIT.search(sentence.lower()) else ())}


def may_be_a_go_ahead(sentence: str) -> bool:
    """After the agent's work, anything may be one: all but a question, a refusal, thanks and the next task."""
    said = request_clauses(sentence)
    if any("may" in kinds(clause) and not _is_a_task(clause) for clause in said):
        return True
    if is_question(sentence) or is_refusal(sentence) or lexicon.THANKS.search(spaced(sentence)):
        return False
    is_an_order = not sentence.lower().startswith(("you", "we"))
    return not (said and is_an_order and all(_is_a_task(clause) or _is_plain(clause) for clause in said))


def _is_plain(clause: Clause) -> bool:
    """It names its deed, and so allows that and no other."""
    return bool(kinds(clause) & THINGS) and "word" not in kinds(clause)


def _is_a_task(clause: Clause) -> bool:
    """It orders work on something that it names: "fix the export", but not "fix it" or "finish the job"."""
    found, words = kinds(clause), texts(clause, "word")
    if found & {"it", "be", "condition"}:
        return False
    if found & {"run", *CHANGES}:
        return bool(found & {"tests", *LITERALS} or (words and ("the" in found or not words[0].isascii())))
    return [token.kind for token in clause[:4]] == ["word", "the", "word", "word"]
