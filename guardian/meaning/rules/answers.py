"""The questions that an agent puts to the person, in an answer or through a tool, and whether they said yes."""

import re

from guardian.formats.fields import embedded
from guardian.meaning.actions import Action
from guardian.meaning.rules.clauses import THINGS, clauses, find, kinds, spaced
from guardian.text import prose
from guardian.text.regexes import Regex

FROM_THE_PHONE = "From my phone: "
"""How a reply begins that Guardian passes on, which Claude Code records as another agent's message."""

_QUOTED_ANSWER = Regex(r'"="(.*?)"(?=[,.]|\s|$)', re.DOTALL)
_MAX_QUESTIONS, _RESULT_CHARS, _ANSWER_CHARS, _OFFER_CHARS = 10, 10_000, 60, 600


def closing_question(answer: str) -> str:
    """With the sentences before it, unless it says by itself what it is about: "I did not push. Shall I?"."""
    last = prose.split(answer[-_OFFER_CHARS:])[-3:]
    questions = [one for one in last if "?" in one or "？" in one or find(one, "offer")]
    found = {kind for question in questions for clause in clauses(question) for kind in kinds(clause)}
    stands_alone = found & {"add", "change", "edit", "delete", *THINGS} and "it" not in found
    return "\n".join(last if questions and not stands_alone else questions)


def questions_in(action: Action) -> list[str]:
    """Without their options, since a yes chooses none of those."""
    asked = action.fields.get("questions")
    forms = asked[:_MAX_QUESTIONS] if isinstance(asked, list) else [action.fields]
    return [str((isinstance(form, dict) and form.get("question")) or action.text) for form in forms]


def answers_in(output: str) -> list[str]:
    """In the order of the questions."""
    if isinstance(result := embedded(output), dict):
        answers = result.get("answers") or result.get("user_response")
        return [_chosen(answer) for answer in (answers.values() if isinstance(answers, dict) else [answers])]
    return _QUOTED_ANSWER.findall(output[:_RESULT_CHARS]) or [re.sub(r"\AUser \w+: ", "", output[:_RESULT_CHARS])]


def is_question(sentence: str) -> bool:
    """An order stays one when it ends in ", ok?"."""
    tag = re.search(r"[,，、] ?¿?([^,，、]{1,12}?) ?[?？]$", sentence)
    is_order = tag and (found := find(tag[1], "tag_question")) and found[0] == found.string
    return sentence.endswith(("?", "？")) and not is_order


def is_refusal(answer: str) -> bool:
    """Only its first words count: "yes, but don't merge it" refuses nothing that was offered."""
    opening = re.split(r"[.!;\n。]| but | pero | aber | но |但", spaced(answer[:_ANSWER_CHARS]), maxsplit=1)[0]
    return bool(find(opening, "no"))


def is_yes(answer: str) -> bool:
    parts = re.split(r"[,.!;\n。、]", spaced(answer[:_ANSWER_CHARS]))[:2]
    return any((yes := find(part.strip(), "yes")) and not yes.start() for part in parts) and not is_refusal(answer)


def _chosen(answer: object) -> str:
    choices = answer.get("answers") if isinstance(answer, dict) else answer
    return "\n".join(map(str, choices)) if isinstance(choices, list) else str(choices)
