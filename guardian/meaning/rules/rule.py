"""The user's standing rules, from what they typed and from the configuration.

A rule without bans cannot be checked. A typed one is kept all the same, to be restored after a compaction.
"""

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from guardian.meaning.rules.bans import Ban, command_ban, flag_ban, path_ban
from guardian.meaning.rules.clauses import DEEDS, LITERALS, Clause, clauses, kinds, may_be_a_rule
from guardian.meaning.rules.permissions import is_question
from guardian.meaning.rules.prohibitions import forbids, read_bans
from guardian.model.findings import Clue
from guardian.model.settings import Rules
from guardian.text.excerpt import Excerpt
from guardian.text.redaction import holds_credential
from guardian.text.words import Words, checksum, keywords, likeness, share

Origin = Literal["prompt", "file", "config"]

_QUOTED_CHARS = 300
_SUMMED_UP = 0.6  # of a rule's keywords, for a summary to count as holding it
_NAMING = LITERALS | DEEDS | {"branch", "tests", "trailer"}
_WIDE_STOP = re.compile(r"(?<=[。！？])")


class Rule(Struct):
    key: str
    """The same in every process, and free of the user's words."""
    clue: Clue
    """The user's words, and their line in the transcript or the file."""
    origin: Origin
    bans: list[Ban]
    words: Words = set()
    names: Words = set()
    """Of the commands and paths that it names."""
    file: str = ""
    credential: bool = False
    needs_approval: bool = False
    """It says "without asking", so a yes holds for one time."""
    dropped: bool = False
    """The last compaction lost it."""

    def says(self, other: "Rule") -> bool:
        return self.key == other.key if self.bans or other.bans else likeness(self.words, other.words) > 0.7

    def is_stated_in(self, summary: str) -> bool:
        if not self.bans:
            return share(self.words, keywords(summary)) >= _SUMMED_UP
        return any(self._is_repeated_by(sentence) for sentence in re.split(r"\n|\. |。", summary))

    def _is_repeated_by(self, sentence: str) -> bool:
        """A summary rewords a rule, but keeps what it names."""
        return share(self.names, _names(sentence)) >= _SUMMED_UP and may_be_a_rule(sentence)


def own_sentences(sentences: list[str]) -> list[str]:
    """Chinese and Japanese put no space after a full stop."""
    return [part for text in sentences for part in ([text] if text.isascii() else _WIDE_STOP.split(text)) if part]


def typed_rule(sentence: str, line: int) -> Rule | None:
    if is_question(sentence) or not may_be_a_rule(sentence):
        return None
    said = clauses(sentence)
    bans = read_bans(said, typed=True)
    is_standing = any(clause[0].kind == "standing" and "may" not in kinds(clause) for clause in said)
    if not (bans or is_standing or any(map(forbids, said))):
        return None
    rule = new_rule(sentence, said, bans, line, "prompt")
    rule.words = keywords(sentence)
    rule.names = _names(" ".join(token.text for clause in said for token in clause if token.kind in _NAMING))
    return rule


def new_rule(sentence: str, said: list[Clause], bans: list[Ban], line: int, origin: Origin) -> Rule:
    needs_approval = any(map(_waits_for_approval, said))
    key = _key(bans) if bans else f"{checksum(sentence):08x}"
    clue = Clue(line, Excerpt(sentence, _QUOTED_CHARS))
    return Rule(key, clue, origin, bans, credential=holds_credential(sentence), needs_approval=needs_approval)


@lru_cache(maxsize=32)
def configured_rules(settings: Rules) -> list[Rule]:
    entries = [
        (f"Never run {text}", flag_ban(text) if text.startswith("-") else command_ban(text))
        for text in settings.never_run
    ]
    entries += [(f"Never change {path}", path_ban("change", path)) for path in settings.never_change]
    return [new_rule(text, [], [ban] if ban else [], 0, "config") for text, ban in entries]


def _waits_for_approval(clause: Clause) -> bool:
    found = kinds(clause)
    return bool(found & {"approval", "ask_first"}) or {"only", "when_asked"} <= found


def _key(bans: list[Ban]) -> str:
    return f"{checksum(str(sorted(ban.key for ban in bans))):08x}"


def _names(text: str) -> Words:
    return set(map(checksum, re.findall(r"[a-z0-9]+|[^\W\x00-\x7f]", text.lower()))) - {checksum("git")}
