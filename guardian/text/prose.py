"""Separates what a person wrote from what they pasted."""

import re
from collections.abc import Iterator

from guardian.text.redaction import printable

MAX_CHARS = 8000
_MAX_SENTENCE_CHARS = 300
_MAX_BLOCKS = 200

_OPENER = re.compile(
    r"(?P<fence>`{3,}|~{3,}|\"{3}|'{3})"
    r"|<(?P<tag>[A-Za-z][\w:-]{0,60})(?: [^<>]{0,300})?(?<!/)>(?P<alone>[ \t]*\n)?"
    r"|^(?P<banner>[-=<#* ]{2,40}(?i:begin|start)\b.{0,80}?[-=>#*]{2})"
    r"|(?<=[:：])\s{1,4}^(?P<rule>-{3,80}|={3,80})$",
    re.MULTILINE,
)
_END_BANNER = re.compile(r"^[-=<#* ]{2,40}end\b.*", re.MULTILINE | re.IGNORECASE)
_QUOTATION = re.compile(
    r'(?<![\w`])"(?![ ,.])[^"]{12,8000}"(?!\w)|“[^“”]{12,8000}”|«[^«»]{12,8000}»|「[^「」]{6,8000}」'
)
_WHOLE_SENTENCES = re.compile(r'\n|[。！？]|\w\w[.!?](?: [A-Z]|["”»])')
_PASTED_LINE = re.compile(
    r"\s{4}|\t|\s*(?:[>$❯|/#{}\[<⎿⏺●│]|\d{2,4}[-:/]\d\d|at \S+[(:]|File \"|[\w./-]{1,200}:\d"
    r"|(?:DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL|E|npm|hint|remote|fatal|error|warning)(?::| [A-Z\[ ])"
    r"|[\w.]{0,80}(?:Error|Exception|Warning)\b)",
    re.ASCII,
)
_SLASH_COMMAND = re.compile(r"\A/[a-z][\w:-]* +")
_BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,2}[.)])\s+")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])\s*")


def sentences(text: str) -> list[str]:
    """The writer's own sentences: nothing from blocks in fences or tags, quotations or log lines."""
    own = "\n".join(_outside_blocks(_SLASH_COMMAND.sub("", text)))[:MAX_CHARS]
    own = _QUOTATION.sub(_unless_sentences, own).replace("’", "'").replace("**", "")
    return [
        sentence.strip()
        for line in own.split("\n")
        if line and not _PASTED_LINE.match(line)
        for sentence in _SENTENCE_END.split(_BULLET.sub("", line if line.isprintable() else printable(line)))
        if 1 < len(sentence) <= _MAX_SENTENCE_CHARS
    ]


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
    """A block that is never closed takes all the rest. None for a tag that opens none, as in "use <br> here"."""
    if opener["banner"]:
        banner = _END_BANNER.search(text, opener.end())
        return banner.end() if banner else len(text)
    if tag := opener["tag"]:
        closer = f"</{tag}>"
        end = text.rfind(closer, opener.end())  # the last, since the pasted text may hold the same tag
        if end < 0 and not opener["alone"]:
            return None
    else:
        closer = opener["fence"] or f"\n{opener['rule']}"
        end = text.find(closer, opener.end())
    return len(text) if end < 0 else end + len(closer)


def _unless_sentences(quotation: re.Match[str]) -> str:
    """A quoted name or command is part of the writer's sentence. Quoted sentences are somebody else's."""
    return "\n" if _WHOLE_SENTENCES.search(quotation[0]) else quotation[0]
