"""Splits text into sentences, and separates what a person wrote from what they pasted."""

import re
from collections.abc import Iterator
from itertools import pairwise

from guardian.text.redaction import printable
from guardian.text.regexes import Regex

MAX_CHARS = 8000
_MAX_SENTENCE_CHARS = 300
_MAX_BLOCKS = 200

_OPENER = Regex(
    r"(?P<fence>`{3,}|~{3,}|\"{3}|'{3}|^\{(?:code|quote|noformat)\})"
    r"|<(?P<tag>[A-Za-z][\w:-]{0,60})(?: [^<>]{0,300})?(?<!/)>(?P<alone>[ \t]*\n)?"
    r"|^\[(?P<square>(?!BEGIN|START)[A-Za-z]{1,30})(?:[ =][^\]\n]{0,200})?\]"
    r"|<<-? ?['\"]?(?P<heredoc>[A-Z]{2,30})['\"]?(?: [>|].{0,200})?$"
    r"|^(?P<banner>[-=<#* ]{2,40}(?i:begin|start)\b.{0,80}?[-=>#*]{2}|\[?(?:BEGIN|START)[ _][A-Z _]{2,60}\]?$"
    r"|<<<(?:[A-Z].{0,120}>>>)?$)"
    r"|^(?P<title>[-=]{3,40} ?\w.{0,80}?[-=]{3})"
    r"|(?<=[:：])\s{1,4}^(?P<rule>-{3,80}|={3,80})$",
    re.MULTILINE,
)
_END_BANNER = Regex(r"^(?:[-=<#* ]{2,40}(?i:end)(?![a-z])|\[?END(?![A-Z])|>>>$).*", re.MULTILINE)
_FORWARDED = Regex(
    r"^(?:-{2,40} ?(?i:forwarded|original) [Mm]essage|Begin forwarded message:|\[Forwarded from |On .{6,200} wrote:$)",
    re.MULTILINE,
)
"""Nothing marks the end of a forwarded message."""
_DIFF = Regex(r"^@@ -\d.*(?:\n[-+ \\].*)*", re.MULTILINE)
_QUOTATION = Regex(
    r'(?<![\w`])"(?![ ,.])[^"]{12,8000}"(?!\w)|“[^“”]{12,8000}”|«[^«»]{12,8000}»|「[^「」]{6,8000}」'
    r"|„[^„“”]{12,8000}[“”]|(?<!\S)['‘](?=\w)(?:[^'’]|\b['’]\b){12,8000}+['’]"
)
_WHOLE_SENTENCES = Regex(r"""\n|[。！？]|\w\w[.!?](?: [A-Z]|["”“»」'’])""")
_PASTED_LINE = Regex(
    r"\s{4}|\t|\s*(?:[>$❯|/#{}\[<⎿⏺●│]|\d{2,4}[-:/]\d\d|at \S+[(:]|File \"|[\w./-]{1,200}:\d"
    r"|(?:DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL|E|npm|hint|remote|fatal|error|warning)(?::| [A-Z\[ ])"
    r"|[\w.]{0,80}(?:Error|Exception|Warning)\b)",
    re.ASCII,
)
_SLASH_COMMAND = Regex(r"\A/[a-z][\w:-]* +")
_BULLET = Regex(r"^\s*(?:[-*•]|\d{1,2}[.)])\s+")
_LIST = Regex(r"^(?:[-*•]|\d{1,2}[.)]) .*(?:\n[ \t]+(?:[-*•]|\d{1,2}[.)]) .*)+", re.MULTILINE)
# It matches code too, so that no stop within backticks is taken for an end.
# Each alternative opens with a plain character, which lets the search leap to the next of them.
_CODE_OR_END = Regex(
    r"`[^`\n]{1,200}`|\.(?<!e\.g\.)(?<!i\.e\.)(?:\*\*)?\s+|!(?:\*\*)?\s+|\?(?:\*\*)?\s+|\n\s*|。\s*|！\s*|？\s*"
)


def split(text: str) -> list[str]:
    """Every sentence, with its stop. A line's end is a sentence's too."""
    cuts = pairwise([0, *_starts(text, 0, len(text)), len(text)])
    return [sentence for start, end in cuts if (sentence := text[start:end].strip())]


def sentence_start(text: str, place: int, within: int = _MAX_SENTENCE_CHARS) -> int:
    """Where the sentence around `place` begins; or its line, if none begins `within` so many characters."""
    line = text.rfind("\n", 0, place) + 1
    return max(_starts(text, max(line, place - within), place), default=line)


def sentences(text: str) -> list[str]:
    """The writer's own sentences: nothing from blocks in fences or tags, quotations or log lines."""
    own = "\n".join(_outside_blocks(_SLASH_COMMAND.sub("", text)))[:MAX_CHARS]
    if forwarded := _FORWARDED.search(own):
        own = own[: forwarded.start()]
    own = _LIST.sub(_unindented, _DIFF.sub("", own))
    own = _QUOTATION.sub(_unless_sentences, own).replace("’", "'").replace("**", "")
    return [
        sentence
        for line in own.split("\n")
        if line and not _PASTED_LINE.match(line)
        for sentence in split(_BULLET.sub("", line if line.isprintable() else printable(line)))
        if 1 < len(sentence) <= _MAX_SENTENCE_CHARS
    ]


def _starts(text: str, start: int, end: int) -> Iterator[int]:
    return (found.end() for found in _CODE_OR_END.finditer(text, start, end) if found[0][0] != "`")


def _outside_blocks(text: str) -> Iterator[str]:
    start = position = 0
    for _ in range(_MAX_BLOCKS):
        if not (opener := _OPENER.search(text, position, start + MAX_CHARS)):
            yield text[start : start + MAX_CHARS]
            return
        if (end := _end_of_block(text, opener)) is None:
            position = opener.end()
        else:
            yield text[start : opener.start()]
            start = position = end


def _end_of_block(text: str, opener: re.Match[str]) -> int | None:
    """A block that is never closed takes all the rest, unless its opener may be none, as in "use <br> here"."""
    is_certain = opener["fence"] or opener["alone"] or opener["banner"] or opener["rule"]
    unclosed = len(text) if is_certain else None
    if opener["banner"] or opener["title"]:
        banner = _END_BANNER.search(text, opener.end(), len(text) if is_certain else opener.end() + MAX_CHARS)
        return banner.end() if banner else unclosed
    if opener["tag"] or opener["square"]:
        closer = f"</{opener['tag']}>" if opener["tag"] else f"[/{opener['square']}]"
        end = text.rfind(closer, opener.end())  # the last, since the pasted text may hold the same tag
    else:
        closer = opener["fence"] or f"\n{opener['rule'] or opener['heredoc']}"
        end = text.find(closer, opener.end())
    return unclosed if end < 0 else end + len(closer)


def _unindented(items: re.Match[str]) -> str:
    """An indented line is taken for pasted code, which an item within a list is not."""
    return "\n".join(map(str.lstrip, items[0].split("\n")))


def _unless_sentences(quotation: re.Match[str]) -> str:
    """A quoted name or command is part of the writer's sentence. Quoted sentences are somebody else's."""
    return "\n" if _WHOLE_SENTENCES.search(quotation[0]) else quotation[0]
