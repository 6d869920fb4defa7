"""The headings, paragraphs and list items of a Markdown file, each with those that it stands under."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

TITLE, PARAGRAPH, ITEM, CODE = 1, 10, 11, 100
FRONT_MATTER = re.compile(r"\A---\s*\n(?:.*\n){0,30}?---")
# Comments never reach the model, and tags only wrap what does.
_HIDDEN = re.compile(rf"{FRONT_MATTER.pattern}|(?s:<!--.*?(?:-->|\Z))|^ *</?[\w-]+> *$", re.MULTILINE)
_MARKUP = re.compile(r"(`[^`]*`)|^\[.\] |\*\*+|(?<![\w/.*])[*_](?=[^\W_])|(?<=[^\W_])[*_](?![\w/.*])|__")


class Block(NamedTuple):
    """It stands under the nearest earlier block of less depth. A heading's depth is its level."""

    line: int
    depth: int
    text: str


def blocks_of(markdown: str) -> Iterator[Block]:
    visible = _HIDDEN.sub(lambda hidden: "\n" * hidden[0].count("\n"), re.sub(r"\r\n?", "\n", markdown))
    source = visible.split("\n")
    lists = heading = 0
    for token in _parser().parse(visible.replace("• ", "- ")):
        if token.tag == "li":
            lists += token.nesting
        elif token.type.startswith("heading"):
            heading = int(token.tag[1]) if token.nesting > 0 else 0
        elif token.type == "fence" and token.map:
            yield from (Block(n, CODE, line) for n, line in enumerate(token.content.split("\n"), token.map[0] + 2))
        elif token.type == "inline" and token.map:
            yield from _joined(token.content, token.map[0], heading or PARAGRAPH + lists, source)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # People indent lists as they like, and emphasis would eat the stars of a path.
    return MarkdownIt("commonmark", {"html": False}).disable(["code", "inline", "text_join"])


def _joined(paragraph: str, first: int, depth: int, source: list[str]) -> list[Block]:
    """Some wrap their lines, and some write a rule on each. In a script without capitals, punctuation tells which."""
    pieces: list[tuple[int, list[str]]] = []
    for n, line in enumerate(paragraph.split("\n"), first):
        if not (words := _MARKUP.sub(r"\1", line.strip())):
            continue
        opening, before = words[0], pieces[-1][1][-1] if pieces else ""
        is_wrapped = source[n][:1].isspace() or opening.islower() or not opening.isalpha()
        is_unfinished = not opening.isupper() and ("。" in words or before.endswith((",", "，", "、")))
        if before and opening != "|" and (is_wrapped or is_unfinished):
            pieces[-1][1].append(words)
        else:
            pieces.append((n + 1, [words]))
    return [Block(line, depth, " ".join(lines)) for line, lines in pieces]
