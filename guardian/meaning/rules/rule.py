"""The user's standing rules, from what they typed and from the configuration.

A rule without bans cannot be checked. A typed one is kept all the same, to be restored after a compaction.
"""

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from guardian.meaning.rules.answers import is_question
from guardian.meaning.rules.bans import Ban, command_ban, flag_ban, path_ban
from guardian.meaning.rules.clauses import THINGS, Clause, clauses, find, kinds, may_be_a_rule
from guardian.meaning.rules.prohibitions import forbids, read_bans, why_unchecked
from guardian.model.findings import Clue
from guardian.model.settings import Rules
from guardian.text import prose
from guardian.text.excerpt import Excerpt
from guardian.text.redaction import MASK, holds_credential
from guardian.text.words import Words, checksum, keywords, likeness, share

Origin = Literal["prompt", "file", "config"]

_QUOTED_CHARS = 300
_SUMMED_UP = 0.6  # of a rule's keywords, for a summary to count as holding it


class Rule(Struct, omit_defaults=True):
    key: str
    """Incidents and mutes keep it, so it is the same in every release, and never made of a secret."""
    clue: Clue
    """The user's words, and their line in the transcript or the file."""
    origin: Origin
    bans: list[Ban]
    reason: str = ""
    """Why it cannot be checked."""
    words: Words = set()
    names: Words = set()
    """Of the commands and paths that it names."""
    credential: bool = False
    needs_approval: bool = False
    """It says "without asking", so a yes holds for one time."""
    waits: bool = False
    """It holds only until the user's word, as with "yet" or "without asking"."""
    dropped: bool = False
    """The last compaction lost it."""

    def set_aside(self, reason: str) -> None:
        self.bans, self.reason = [], reason

    def says(self, other: "Rule") -> bool:
        return self.key == other.key if self.bans or other.bans else likeness(self.words, other.words) > 0.7

    def is_stated_in(self, summary: str) -> bool:
        """A summary rewords a rule, but keeps what it names."""
        if not self.bans:
            return share(self.words, keywords(summary)) >= _SUMMED_UP
        return any(share(self.names, _names(one)) >= _SUMMED_UP and may_be_a_rule(one) for one in prose.split(summary))

    def is_named_in(self, revocation: str) -> bool:
        """One that can be checked is not revoked but lifted, ban by ban."""
        return not self.bans and share(self.words, keywords(revocation)) >= 0.5


def revokes(sentence: str) -> bool:
    """As "forget the rule about emojis" does."""
    return bool(find(sentence, "revoke")) and any("revoke" in kinds(clause) for clause in clauses(sentence))


def typed_rule(sentence: str, line: int) -> Rule | None:
    if is_question(sentence) or not may_be_a_rule(sentence):
        return None
    said = clauses(sentence)
    bans = read_bans(said, typed=True)
    is_standing = any(clause[0].kind == "standing" and "may" not in kinds(clause) for clause in said)
    if not (bans or is_standing or any(map(forbids, said))):
        return None
    rule = new_rule(sentence, said, bans, line, "prompt")
    named = (token.text for clause in said for token in clause if token.kind in THINGS or token.kind == "branch")
    rule.words, rule.names, rule.credential = keywords(sentence), _names(" ".join(named)), holds_credential(sentence)
    return rule


def new_rule(sentence: str, said: list[Clause], bans: list[Ban], line: int, origin: Origin) -> Rule:
    clue = Clue(line, Excerpt(sentence, _QUOTED_CHARS))
    if not bans:
        return Rule("", clue, origin, [], why_unchecked(said))
    # Only the sentence may show that a word of the command is a secret.
    is_open = not any(MASK in str(text) for text in (clue.text, *(ban.reading for ban in bans)))
    key = checksum(str(sorted(ban.key for ban in bans)) if is_open else str(clue.text))
    rule = Rule(f"{key:08x}", clue, origin, bans, credential=holds_credential(sentence))
    rule.needs_approval = any(map(_needs_approval, said))
    rule.waits = rule.needs_approval or bool(said and find(sentence, "for_now"))
    return rule


@lru_cache(maxsize=32)
def configured_rules(settings: Rules) -> list[Rule]:
    commands = [_configured(f"Never run {text}", flag_ban(text) or command_ban(text)) for text in settings.never_run]
    return commands + [_configured(f"Never change {path}", path_ban("change", path)) for path in settings.never_change]


def _configured(text: str, ban: Ban | None) -> Rule:
    rule = new_rule(text, [], [ban] if ban else [], 0, "config")
    if not ban:
        rule.set_aside("it is not one command that changes something, one long flag or one path")
    return rule


def _needs_approval(clause: Clause) -> bool:
    found = kinds(clause)
    return bool(found & {"approval", "ask_first"}) or {"only", "when_asked"} <= found


def _names(text: str) -> Words:
    return set(map(checksum, re.findall(r"[a-z0-9]+|[^\W\x00-\x7f]", text.lower()))) - {checksum("git")}
