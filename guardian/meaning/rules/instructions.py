"""The rules in an instruction file such as CLAUDE.md, which is Markdown written for a model."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from guardian.meaning.cues import Cue, Cues
from guardian.meaning.rules.bans import Ban
from guardian.meaning.rules.blocks import CODE, FRONT_MATTER, ITEM, PARAGRAPH, TITLE, Block, blocks_of
from guardian.meaning.rules.clauses import FORBIDDING, Clause, clauses, is_lead_in, kinds, may_be_a_rule
from guardian.meaning.rules.prohibitions import allows_it, limits, read_bans, unless_advised
from guardian.meaning.rules.rule import Rule, new_rule
from guardian.text import prose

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
_FOR_SOME_PATHS = re.compile(r"""^(?:paths|applyTo):(?![\s"'[-]*\*\*(?:/\*)?["'\]]*\s*$)""", re.MULTILINE)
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
_RULES_AHEAD = re.compile(r"\b(?:rules?|constraints|restrictions|boundaries|guardrails)\W*$", re.IGNORECASE)


@lru_cache(maxsize=64)
def file_rules(text: str) -> list[Rule]:
    """Every sentence that looks like one."""
    rules: list[Rule] = []
    above: list[Block] = []
    checked, front = 0, FRONT_MATTER.match(text)
    for block, following in pairwise([*blocks_of(text[:MAX_CHARS]), Block(0, 0, "")]):
        above = [other for other in above if other.depth < block.depth]
        if front and _FOR_SOME_PATHS.search(front[0]):
            limit = "the file holds only for some paths"
        else:
            limit = _limit(block, above, following)
        for sentence, said, bans, reason in _read(block, above, has_list=max(block.depth, PARAGRAPH) < following.depth):
            full = f"only a file's first {_MAX_CHECKED} rules are checked" if checked == _MAX_CHECKED else ""
            rules.append(
                new_rule(sentence, said, bans, block.line, "file", (limit or reason or full) if bans else reason)
            )
            checked += bool(rules[-1].bans)
        if block.depth != PARAGRAPH or block.text.endswith((":", "：")) or len(block.text) < 40:
            above.append(block)
    return rules


def _read(block: Block, above: list[Block], has_list: bool) -> Iterator[tuple[str, list[Clause], list[Ban], str]]:
    """Each such sentence with its clauses, its bans, and why these do not hold."""
    over = above[-1].text if above and ITEM <= block.depth < CODE else ""
    lead, is_listed = _lead_in(over), _heads_rules(over)
    if not (is_listed or _may_bind(block.text)):
        return
    sentences = prose.split(block.text)
    for n, sentence in enumerate(sentences):
        is_led = is_listed and n == 0
        if sentence.endswith("?") or not (is_led or _may_bind(sentence)):
            continue
        said = _clauses(sentence)
        if is_led and lead and not any(kinds(clause) & FORBIDDING for clause in said[:1]):
            sentence = f"{lead}: {sentence}"
            said = _clauses(sentence)
        if _only_leads(said) and (has_list or sentence.endswith((":", "："))):
            continue
        if bans := read_bans(said, typed=False, among_others=n > 0 or has_list):
            held, reason = _in_context(bans, sentences, n, above)
            yield sentence, said, held or bans, reason
        elif (is_led or _looks_like_a_rule(sentence, said)) and not (has_list and block.depth < PARAGRAPH):
            yield sentence, said, [], ""


def _may_bind(text: str) -> bool:
    return may_be_a_rule(text) or bool(_OBLIGES.search(text))


def _looks_like_a_rule(sentence: str, said: list[Clause]) -> bool:
    """A "not" or an "only" in the middle of an English clause mostly describes."""
    signs = {token.kind for clause in said for n, token in enumerate(clause) if not n or not token.text.isascii()}
    signs.update(*(kinds(clause) - {"not", "only"} for clause in said))
    return bool(signs & {"only", "standing", "instead_of", "when_asked", *FORBIDDING} or _OBLIGES.search(sentence))


def _clauses(text: str) -> list[Clause]:
    return clauses(text[:_MAX_SENTENCE_CHARS])


def _limit(block: Block, above: list[Block], following: Block) -> str:
    if block.depth == CODE:
        return "it stands in a code block"
    if _EXCEPTION.search(following.text):
        return "an exception follows it"
    return "what it stands under may narrow it" if any(map(_is_occasion, above)) else ""


def _in_context(bans: list[Ban], sentences: list[str], at: int, above: list[Block]) -> tuple[list[Ban], str]:
    """Those that hold beside the other sentences of their block, and under its headings; or else why none does."""
    if len(sentences[at]) > _MAX_SENTENCE_CHARS:
        return [], f"it is longer than {_MAX_SENTENCE_CHARS} characters"
    later = [clause for sentence in sentences[at + 1 : at + 3] for clause in _clauses(sentence)]
    openings = [clause[0].kind for sentence in sentences[max(0, at - 3) : at] for clause in _clauses(sentence)[:1]]
    if "condition" in openings or any(map(_EXCEPTION.search, sentences[1:])) or any(map(allows_it, later)):
        return [], "a condition or an exception stands beside it"
    if any(TITLE < block.depth < PARAGRAPH and _PLACES.search(block.text) for block in above):
        bans = [ban for ban in bans if ban.kind not in ("run", "flag")]
    if not bans:
        return [], "its heading names a place, and it may hold only there"
    held = unless_advised(bans, later)
    return held, "" if held else "the words beside it advise a command that would break it"


@lru_cache(maxsize=16)
def _heads_rules(text: str) -> bool:
    last = "".join(prose.split(text)[-1:])
    is_short = len(last) <= _MAX_LEAD_CHARS
    return is_short and bool(
        _RULES_AHEAD.search(last) or (_may_bind(last) and _looks_like_a_rule(last, _clauses(last)))
    )


@lru_cache(maxsize=16)
def _lead_in(text: str) -> str:
    """A last sentence such as "Never run:" or "Off limits", which each item of the list below completes."""
    last = "".join(prose.split(text)[-1:]) if _heads_rules(text) else ""
    said = [[token for token in clause if token.kind != "commit"] for clause in _clauses(last)]
    return last.rstrip(":： ") if _only_leads(said) else ""


def _only_leads(said: list[Clause]) -> bool:
    return len(said) == 1 and is_lead_in(said[0])


@lru_cache(maxsize=16)
def _is_occasion(block: Block) -> bool:
    if block.text.startswith("`"):
        return True  # what stands under a folder or a branch is about that alone
    if block.depth < PARAGRAPH:
        return bool(_OCCASIONS.search(block.text))
    return any(limits(clause) for sentence in prose.split(block.text) for clause in _clauses(sentence)[:2])
