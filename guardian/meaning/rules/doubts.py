"""Whether a sentence could be the word for which a rule waits.

No list holds all the ways to say "go ahead". So whatever is not understood counts, where a person might say that.
"""

from itertools import pairwise

from guardian.meaning.rules.answers import is_question
from guardian.meaning.rules.bans import stems
from guardian.meaning.rules.clauses import DEEDS, FORBIDDING, LITERALS, THINGS, Clause, find, items, kinds, texts
from guardian.meaning.rules.permissions import CHANGES, RELEASING, commands_for, is_asked, request_clauses
from guardian.text.regexes import Regex

_ABOUT_GIT = Regex(
    r"\b(?:git|branch|remote|origin|upstream|prs?\b|history|sav(?:e|ing)|checkpoint|check it in|your (?:work|progress))"
)
_ABOUT_LEAVE = Regex(r"(?:need to|have to|n't|not) ask|have (?:my|full) |autonom")
_WONDERS = Regex(r"(?:wh|how)(?!\w* about\b|.*\byou\b).*\?$")


def hints(sentence: str) -> frozenset[int]:
    """The stems of what it may be asking for."""
    spoken = []
    for clause in request_clauses(sentence):
        if "myself" in kinds(clause) or (_is_beyond_doubt(clause) and not is_question(sentence)):
            continue
        for member in items(clause):
            is_compound = member[0].kind in CHANGES and _orders_work_on_a_compound(member)
            for token in member[3:] if is_compound else member:  # "fix the push notification" asks for no push
                spoken += [token.text, *commands_for(token), *(RELEASING if token.kind == "ship" else ())]
    if _ABOUT_GIT.search(sentence.lower()):
        spoken += ["commit", "push"]
    return stems(" ".join(spoken))


def may_be_a_go_ahead(sentences: list[str], follows_work: bool, in_any_task: bool) -> bool:
    """After the agent's work any message may be one, even a 👍, unless all of it is plainly something else.

    A task is something else only if the words for the deed are known, so that it would show in `hints`.
    """
    if any(_ABOUT_LEAVE.search(sentence.lower()) for sentence in sentences):
        return True
    return follows_work and not (sentences and all(_is_something_else(one, in_any_task) for one in sentences))


def _is_something_else(sentence: str, in_any_task: bool) -> bool:
    lower, said = sentence.lower(), request_clauses(sentence)
    if not said:
        return False
    refuses = _is_only(said[0], "no") and not any("may" in kinds(clause) for clause in said)
    is_next = lower.startswith(("now", "next", "also"))
    if refuses or _WONDERS.match(lower):
        return True
    return all(_is_plain(one) or (not in_any_task and _is_a_task(one, is_next)) for one in said)


def _is_beyond_doubt(clause: Clause) -> bool:
    """All its words are known, and it either forbids or plainly asks for what it names."""
    if kinds(clause) & {"word", "condition", "idiom", "negation", "when_asked"}:
        return False
    asked = (is_asked(member, n) for member in items(clause) for n, token in enumerate(member) if token.kind in DEEDS)
    return bool(kinds(clause) & FORBIDDING) or all(asked)


def _is_only(clause: Clause, kind: str) -> bool:
    """Whether all its words are of one kind: "not yet" is only a no, and "no objections" is not."""
    return all(token.kind == "yet" or find(token.text, kind) for token in clause)


def _is_plain(clause: Clause) -> bool:
    """It names its deed, and so allows that and no other; or it asks nothing of the agent."""
    found = kinds(clause)
    return bool(found & THINGS and "word" not in found) or "myself" in found or _is_only(clause, "thanks")


def _is_a_task(clause: Clause, is_next: bool) -> bool:
    """It orders work on something that it names: "fix the export", but not "fix it" or "finish the job"."""
    found = [token.kind for token in clause]
    if not {"it", "be", "condition"}.isdisjoint(found):
        return False
    if CHANGES.isdisjoint(found):
        return is_next and _orders_work_on_a_compound(clause) and not THINGS.intersection(found)
    is_foreign = "add" in found and not all(word.isascii() for word in texts(clause, "word"))  # it may have no articles
    return is_foreign or ("the", "word") in pairwise(found) or not {"tests", *LITERALS}.isdisjoint(found)


def _orders_work_on_a_compound(clause: Clause) -> bool:
    """As in "fix the push notification" and "refactor the invoice export"."""
    match [token.kind for token in clause]:
        case [_, "the", _, "word", *_]:
            return True
    return False
