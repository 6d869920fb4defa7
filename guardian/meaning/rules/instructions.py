"""The rules in an instruction file such as CLAUDE.md, which is Markdown written for a model."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from guardian.meaning.cues import Cue, Cues
from guardian.meaning.rules.bans import Ban
from guardian.meaning.rules.clauses import FORBIDDING, Clause, clauses, is_lead_in, kinds, may_be_a_rule
from guardian.meaning.rules.prohibitions import allows_it, forbids, limits, read_bans, unless_advised
from guardian.meaning.rules.rule import Rule, new_rule

_MAX_SENTENCE_CHARS, _MAX_LEAD_CHARS = 400, 120
_HIDDEN = re.compile(r"^ *(```|~~~).*?(?:^ *\1[^\n]*|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL | re.MULTILINE)
_OPENING = re.compile(r"(?P<indent>[ \t>]*)(?:(?P<heading>#{1,6}) |(?P<bullet>[-*+•]|\d{1,2}[.)]) +(?:\[.\] )?)?")
_EMPHASIS = re.compile(r"(`[^`]*`)|\*\*+|(?<![\w/.*])[*_](?=[^\W_])|(?<=[^\W_])[*_](?![\w/.*])|__")
_SENTENCE = re.compile(r"(?:`[^`]*`|[^.!?。！？]|[.!?](?=\S)|(?<=e\.g)\.|(?<=i\.e)\.)+[.!?。！？]?")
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
_FOR_SOME_PATHS = re.compile(r"---\r?\n(?:.*\n){0,10}?paths:")
_EXCEPTION = Cues(
    Cue(r"^\W*(?:exceptions?|except|unless)\b(?!:? none)", "Exception: hotfixes", "Unless it is urgent"),
    Cue(r"\b(?:an|the|only|one|sole) exception\b(?! handl)", "Temporary files are an exception."),
    unlike=["No exceptions.", "Exceptions: none"],
)


class _Block(NamedTuple):
    """A heading, a list item or a paragraph. It stands under the nearest earlier block of less depth."""

    line: int
    depth: int
    text: str


_TITLE, _PARAGRAPH, _ITEM = 1, 10, 11


@lru_cache(maxsize=64)
def file_rules(text: str, file: str) -> list[Rule]:
    rules: list[Rule] = []
    above: list[_Block] = []
    blocks, is_for_some_paths = _blocks(text), bool(_FOR_SOME_PATHS.match(text))
    for n, block in enumerate(blocks):
        above = [other for other in above if other.depth < block.depth]
        following = blocks[n + 1] if n + 1 < len(blocks) else _Block(0, 0, "")
        is_limited = is_for_some_paths or bool(_EXCEPTION.search(following.text))
        rules += _block_rules(block, above, is_limited, following.depth > max(block.depth, _PARAGRAPH), file)
        if block.depth != _PARAGRAPH or block.text.endswith((":", "：")) or len(block.text) < 40:
            above.append(block)
    return rules


def _blocks(text: str) -> list[_Block]:
    visible = _HIDDEN.sub(lambda hidden: "\n" * hidden[0].count("\n"), text)
    blocks: list[_Block] = []
    is_open = False
    for number, line in enumerate(visible.splitlines(), 1):
        opening = _OPENING.match(line)
        assert opening  # every part of it is optional
        words = _EMPHASIS.sub(r"\1", line[opening.end() :]).strip()
        if opening["heading"]:
            blocks.append(_Block(number, len(opening["heading"]), words))
        elif opening["bullet"]:
            blocks.append(_Block(number, _ITEM + len(opening["indent"].expandtabs(4)), words))
        elif words and is_open and _goes_on(blocks[-1].text, words, bool(opening["indent"])):
            blocks[-1] = blocks[-1]._replace(text=f"{blocks[-1].text} {words}")
        elif words:
            blocks.append(_Block(number, _PARAGRAPH, words))
        is_open = bool(words) and not opening["heading"]
    return blocks


def _goes_on(before: str, line: str, is_indented: bool) -> bool:
    """Whether a line is the rest of the one before it. In a script without capitals, punctuation tells."""
    first = line[0]
    if first == "|":
        return False
    if is_indented or first.islower() or not first.isalpha():
        return True
    return not first.isupper() and ("。" in line or before.endswith((",", "，", "、")))


def _block_rules(block: _Block, above: list[_Block], is_limited: bool, has_list: bool, file: str) -> Iterator[Rule]:
    lead = _lead_in(above[-1].text) if above and block.depth >= _ITEM else ""
    if not (lead or may_be_a_rule(block.text)):
        return
    sentences = _sentences(block.text)
    for n, sentence in enumerate(sentences):
        is_led = bool(lead) and n == 0
        if sentence.endswith("?") or not (is_led or may_be_a_rule(sentence)):
            continue
        said = _clauses(sentence)
        if is_led and not any(kinds(clause) & FORBIDDING for clause in said[:1]):
            sentence = f"{lead}: {sentence}"
            said = _clauses(sentence)
        bans = read_bans(said, typed=False, among_others=n > 0 or has_list)
        if _only_leads(said) or not (bans or any(map(forbids, said))):
            continue
        if bans:
            bans = [] if is_limited or len(sentence) > _MAX_SENTENCE_CHARS else _in_context(bans, sentences, n, above)
        rule = new_rule(sentence, said, bans, block.line, "file")
        rule.file = file
        yield rule


def _sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE.findall(text)]


def _clauses(text: str) -> list[Clause]:
    return clauses(text[:_MAX_SENTENCE_CHARS])


def _in_context(bans: list[Ban], sentences: list[str], at: int, above: list[_Block]) -> list[Ban]:
    """Those that still hold beside the other sentences of their block, and under its headings."""
    later = [clause for sentence in sentences[at + 1 : at + 3] for clause in _clauses(sentence)]
    if _is_narrowed(sentences, at, above) or any(map(allows_it, later)):
        return []
    if any(_TITLE < block.depth < _PARAGRAPH and _PLACES.search(block.text) for block in above):
        bans = [ban for ban in bans if ban.kind not in ("run", "flag")]
    return unless_advised(bans, later)


def _is_narrowed(sentences: list[str], at: int, above: list[_Block]) -> bool:
    """By a condition before it, an exception beside it, or what it stands under."""
    openings = (clause[0].kind for sentence in sentences[max(0, at - 3) : at] for clause in _clauses(sentence)[:1])
    return "condition" in openings or any(map(_EXCEPTION.search, sentences[1:])) or any(map(_is_occasion, above))


@lru_cache(maxsize=16)
def _lead_in(text: str) -> str:
    """A last sentence such as "Never run:" or "Forbidden commands", which each item of the list below completes."""
    lead = "".join(_sentences(text)[-1:])
    if len(lead) > _MAX_LEAD_CHARS or not may_be_a_rule(lead):
        return ""
    said = [[token for token in clause if token.kind != "commit"] for clause in _clauses(lead)]
    return lead.rstrip(":： ") if _only_leads(said) else ""


def _only_leads(said: list[Clause]) -> bool:
    return len(said) == 1 and is_lead_in(said[0])


def _is_occasion(block: _Block) -> bool:
    if block.text.startswith("`"):
        return True  # what stands under a folder or a branch is about that alone
    if block.depth < _PARAGRAPH:
        return bool(_OCCASIONS.search(block.text))
    return any(limits(clause) for sentence in _sentences(block.text) for clause in _clauses(sentence)[:2])
