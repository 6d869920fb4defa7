"""The headings, paragraphs and list items of a Markdown file, each with those that it stands under."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from msgspec import Struct

from guardian.text.regexes import Regex

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_PARAGRAPH, _CODE = 10, 100
_LEAD_CHARS = 40  # a paragraph this short may introduce a list, even without a colon
FRONT_MATTER = Regex(r"\A---\s*\n(?:.*\n){0,30}?---")
# Comments never reach the model, and tags only wrap what does.
_HIDDEN = Regex(rf"{FRONT_MATTER.pattern}|(?s:<!--.*?(?:-->|\Z))|^ *</?[\w-]+> *$", re.MULTILINE)
_MARKUP = Regex(r"(`[^`]*`)|^\[.\] |\*\*+|(?<![\w/.*])[*_](?=[^\W_])|(?<=[^\W_])[*_](?![\w/.*])|__")


class Passage(Struct, eq=False):
    line: int
    depth: int
    """A heading's level. Paragraphs are deeper than any heading, list items deeper still, and code is deepest."""
    text: str
    above: "list[Passage]" = []
    """The headings, introductions and outer items that it stands under, outermost first."""
    following: "Passage | None" = None

    @property
    def is_heading(self) -> bool:
        return self.depth < _PARAGRAPH

    @property
    def is_item(self) -> bool:
        return _PARAGRAPH < self.depth < _CODE

    @property
    def is_code(self) -> bool:
        return self.depth == _CODE

    @property
    def has_list(self) -> bool:
        return self.following is not None and self.following.depth > max(self.depth, _PARAGRAPH)


def passages_of(markdown: str) -> list[Passage]:
    passages = list(_in_order(markdown))
    for before, passage in pairwise(passages):
        introduces = before.depth != _PARAGRAPH or before.text.endswith((":", "：")) or len(before.text) < _LEAD_CHARS
        candidates = [*before.above, before] if introduces else before.above
        passage.above = [other for other in candidates if other.depth < passage.depth]
        before.following = passage
    return passages


def _in_order(markdown: str) -> Iterator[Passage]:
    visible = _HIDDEN.sub(lambda hidden: "\n" * hidden[0].count("\n"), re.sub(r"\r\n?", "\n", markdown))
    source = visible.split("\n")
    lists = heading = 0
    for token in _parser().parse(visible.replace("• ", "- ")):
        if token.tag == "li":
            lists += token.nesting
        elif token.type.startswith("heading"):
            heading = int(token.tag[1]) if token.nesting > 0 else 0
        elif token.type == "fence" and token.map:
            lines = enumerate(token.content.split("\n"), start=token.map[0] + 2)
            yield from (Passage(number, _CODE, line) for number, line in lines)
        elif token.type == "inline" and token.map:
            yield from _joined(token.content, token.map[0], heading or _PARAGRAPH + lists, source)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # People indent lists as they like, and emphasis would eat the stars of a path.
    return MarkdownIt("commonmark", {"html": False}).disable(["code", "inline", "text_join"])


def _joined(paragraph: str, first_line: int, depth: int, source: list[str]) -> list[Passage]:
    """Some people wrap their lines, and some write a rule on each."""
    passages: list[Passage] = []
    for n, line in enumerate(paragraph.split("\n"), first_line):
        words = _MARKUP.sub(r"\1", line.strip())
        if words and passages and _continues(passages[-1].text, words, is_indented=source[n][:1].isspace()):
            passages[-1].text += f" {words}"
        elif words:
            passages.append(Passage(n + 1, depth, words))
    return passages


def _continues(before: str, line: str, is_indented: bool) -> bool:
    """In a script without capitals, punctuation tells."""
    first = line[0]
    if is_indented or first.islower() or not first.isalpha():
        return first != "|"  # a table's row
    return not first.isupper() and ("。" in line or before.endswith((",", "，", "、")))
