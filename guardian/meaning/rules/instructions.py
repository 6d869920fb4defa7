"""The rules in an instruction file such as CLAUDE.md, which is Markdown written for a model."""

import re
from collections.abc import Iterator
from functools import lru_cache

from guardian.meaning.cues import Cue, Cues
from guardian.meaning.rules.bans import CommandBan, FlagBan
from guardian.meaning.rules.clauses import FORBIDDING, Clause, clauses, is_lead_in, kinds, may_be_a_rule
from guardian.meaning.rules.markdown import FRONT_MATTER, Passage, passages_of
from guardian.meaning.rules.prohibitions import allows_it, limits, read_bans, unless_advised
from guardian.meaning.rules.rule import Rule, new_rule
from guardian.text import prose
from guardian.text.regexes import Regex

MAX_CHARS = 100_000
_MAX_CHECKED, _MAX_SENTENCE_CHARS, _MAX_LEAD_CHARS = 100, 400, 120
_OCCASIONS = Cues(
    Cue(r"when|while|if|during|before|after", "When releasing"),
    Cue(r"mode|phase|step \d|sub-?agents?|workers?|reviewers?", "Review mode"),
    Cue(r"examples?", "Bad example"),
    unlike=["Git rules", "Models"],
    within=r"\b{}\b",
)
"""A heading with one of these heads rules that hold only at times."""
_PLACES = Cues(
    Cue(r"prod(?:uction)?|staging|ci|host|containers?|dockerfiles?|windows|macos|linux", "In production"),
    Cue(r"front-?end|back-?end|(?:shell|bash) script(?:s|ing)?|(?:release|shared) branch(?:es)?", "Frontend"),
    Cue(r"reviews?|reviewing|planning", "Code review"),
    unlike=["Product", "Deployment"],
    within=r"\b{}\b",
)
"""In a section with one of these, a command may be forbidden only there. A path says itself where it is."""
_FOR_SOME_PATHS = Regex(r"""^(?:paths|applyTo):(?![\s"'[-]*\*\*(?:/\*)?["'\]]*\s*$)""", re.MULTILINE)
_EXCEPTION = Cues(
    Cue(r"^\W*(?:exceptions?|except|unless)\b(?!:? none)", "Exception: hotfixes", "Unless it is urgent"),
    Cue(r"\b(?:an|the|only|one|sole) exception\b(?! handl)", "Temporary files are an exception."),
    unlike=["No exceptions.", "Exceptions: none"],
)
_OBLIGES = Cues(
    Cue(r"\b(?:must|shall|should|make sure|required|mandatory|protected|read.only)\b", "Protected files"),
    Cue(r"必须|必ず|\b(?:debes?|muss|musst|должен|обязательно)\b", "必须先测试"),
    unlike=["mustard"],
)
_RULES_AHEAD = Regex(r"\b(?:rules?|constraints|restrictions|boundaries|guardrails)\W*$", re.IGNORECASE)


def readable(text: str) -> tuple[str, str]:
    """What is read of a file, and why that may not be all of it."""
    fault = ""
    if len(text) > MAX_CHARS:  # half a line could forbid more than the whole
        text, fault = (
            text[:MAX_CHARS].rpartition("\n")[0],
            f"only its first {MAX_CHARS:,} characters are read; split it",
        )
    if "\ufffd" in text or "\0" in text:
        fault = "it is not in UTF-8, so rules in it may be unread; save it as UTF-8"
    return text, fault


@lru_cache(maxsize=64)
def file_rules(text: str) -> list[Rule]:
    """Every sentence that looks like a rule, checked or not."""
    rules = [rule for passage in passages_of(readable(text)[0]) for rule in _rules_in(passage)]
    checked = [rule for rule in rules if rule.bans]
    if (front := FRONT_MATTER.match(text)) and _FOR_SOME_PATHS.search(front[0]):
        for rule in checked:
            rule.set_aside("the file holds only for some paths")
    for rule in checked[_MAX_CHECKED:]:
        rule.set_aside(f"only a file's first {_MAX_CHECKED} rules are checked")
    return rules


def _rules_in(passage: Passage) -> Iterator[Rule]:
    lead = _lead_of_rules(passage.above[-1].text) if passage.is_item and passage.above else ""
    sentences = prose.split(passage.text) if lead or _may_bind(passage.text) else []
    for n, sentence in enumerate(sentences):
        is_led = bool(lead) and n == 0
        if sentence.endswith("?") or not (is_led or _may_bind(sentence)):
            continue
        if is_led and _is_completed_by(lead, sentence):
            sentence = f"{lead}: {sentence}"
        said = _clauses(sentence)
        if _only_leads(said) and (passage.has_list or sentence.endswith((":", "："))):
            continue
        bans = read_bans(said, typed=False, among_others=n > 0 or passage.has_list)
        is_title = passage.is_heading and passage.has_list
        if bans or (not is_title and (is_led or _looks_like_a_rule(sentence, said))):
            rule = new_rule(sentence, said, bans, passage.line, "file")
            if bans and (reason := _limit_of_place(rule, passage) or _limit_of_neighbours(rule, sentences, n)):
                rule.set_aside(reason)
            yield rule


def _may_bind(text: str) -> bool:
    return may_be_a_rule(text) or bool(_OBLIGES.search(text))


def _looks_like_a_rule(sentence: str, said: list[Clause]) -> bool:
    """A "not" or an "only" in the middle of an English clause mostly describes."""
    signs = {token.kind for clause in said for n, token in enumerate(clause) if not n or not token.text.isascii()}
    signs.update(*(kinds(clause) - {"not", "only"} for clause in said))
    return bool(signs & {"only", "standing", "instead_of", "when_asked", *FORBIDDING} or _OBLIGES.search(sentence))


@lru_cache(maxsize=16)
def _clauses(text: str) -> list[Clause]:
    return clauses(text[:_MAX_SENTENCE_CHARS])


def _limit_of_place(rule: Rule, passage: Passage) -> str:
    """Why a rule may not always hold, given where it stands."""
    if passage.is_code:
        return "it stands in a code block"
    if passage.following and _EXCEPTION.search(passage.following.text):
        return "an exception follows it"
    if any(map(_is_occasion, passage.above)):
        return "what it stands under may narrow it"
    sections = [other.text for other in passage.above if other.is_heading and other.depth > 1]
    if any(map(_PLACES.search, sections)) and any(isinstance(ban, CommandBan | FlagBan) for ban in rule.bans):
        return "its heading names a place, and it may hold only there"
    return ""


def _limit_of_neighbours(rule: Rule, sentences: list[str], at: int) -> str:
    """Why a rule may not always hold, given the other sentences of its passage."""
    if len(sentences[at]) > _MAX_SENTENCE_CHARS:
        return f"it is longer than {_MAX_SENTENCE_CHARS} characters"
    later = [clause for sentence in sentences[at + 1 : at + 3] for clause in _clauses(sentence)]
    openings = [clause[0].kind for sentence in sentences[max(0, at - 3) : at] for clause in _clauses(sentence)[:1]]
    if "condition" in openings or any(map(_EXCEPTION.search, sentences[1:])) or any(map(allows_it, later)):
        return "a condition or an exception stands beside it"
    if unless_advised(rule.bans, later) != rule.bans:
        return "the words beside it advise a command that would break it"
    return ""


@lru_cache(maxsize=16)
def _lead_of_rules(text: str) -> str:
    """Its last sentence, if that says that the list below is one of rules."""
    lead = "".join(prose.split(text)[-1:])
    if len(lead) > _MAX_LEAD_CHARS:
        return ""
    announces = _RULES_AHEAD.search(lead) or (_may_bind(lead) and _looks_like_a_rule(lead, _clauses(lead)))
    return lead.rstrip(":： ") if announces else ""


def _is_completed_by(lead: str, item: str) -> bool:
    """As "Never run", "Never commit" and "Off limits" are by an item that forbids nothing itself."""
    said = [[token for token in clause if token.kind != "commit"] for clause in _clauses(lead)]
    return _only_leads(said) and not any(kinds(clause) & FORBIDDING for clause in _clauses(item)[:1])


def _only_leads(said: list[Clause]) -> bool:
    return len(said) == 1 and is_lead_in(said[0])


@lru_cache(maxsize=16)
def _is_occasion(passage: Passage) -> bool:
    if passage.text.startswith("`"):
        return True  # what stands under a folder or a branch is about that alone
    if passage.is_heading:
        return bool(_OCCASIONS.search(passage.text))
    return any(limits(clause) for sentence in prose.split(passage.text) for clause in _clauses(sentence)[:2])
