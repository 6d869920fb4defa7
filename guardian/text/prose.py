"""Separates what a person wrote from what they pasted."""

import re

from guardian.text.redaction import printable

MAX_CHARS = 8000
_MAX_SENTENCE_CHARS = 300

_BLOCKS = re.compile(
    r"```.*?(?:```|\Z)|<(system-reminder|ide_\w+|pasted\w*)\b.*?(?:</\1>|\Z)",
    re.DOTALL,
)
_PASTED_LINE = re.compile(
    r"\s{4}|\t|\s*(?:[>$❯|/#{}\[<⎿]|\d{2,4}[-:/]\d\d|at \S+[(:]|File \"|[\w./-]{1,200}:\d"
    r"|(?:DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL|E|npm|hint|remote|fatal|error|warning)(?::| [A-Z\[ ])"
    r"|[\w.]{0,80}(?:Error|Exception|Warning)\b)"
)
_BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,2}[.)])\s+")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")


def sentences(text: str) -> list[str]:
    """The writer's own sentences: no code blocks, quotations or log lines."""
    own = _BLOCKS.sub("\n", text[:MAX_CHARS]).replace("’", "'").replace("**", "")
    return [
        sentence.strip()
        for line in own.split("\n")
        if line and not _PASTED_LINE.match(line)
        for sentence in _SENTENCE_END.split(_BULLET.sub("", line if line.isprintable() else printable(line)))
        if 1 < len(sentence) <= _MAX_SENTENCE_CHARS
    ]
