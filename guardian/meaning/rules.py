"""The user's standing rules. The cues are English.

Every rule is kept, to be restored after a compaction. One that hangs on a condition is never
judged broken.
"""

import re

from msgspec import Struct

from guardian.meaning.actions import Action
from guardian.meaning.bans import Ban, read_bans
from guardian.meaning.prompts import Request, is_question
from guardian.model.scores import Clue
from guardian.text.excerpt import Excerpt
from guardian.text.redaction import holds_credential
from guardian.text.words import Words, checksum, keywords, likeness, share

_LEAD = r"(?:^|[,;:] | - | and | but )(?:(?:please|also|and|but|just|so|you|from now on,?|whatever you do,?) ){0,3}"
_NEVER = r"(?:never(?! mind)|do not|don't|dont|(?:must|should|may) (?:not|never)|mustn't|are not allowed to|avoid)"
_PROHIBITION = re.compile(rf"{_LEAD}{_NEVER}(?: ever)? (?P<what>.+)")
_STANDING = re.compile(rf"{_LEAD}(?:always|only ever|must always)\b|\bfrom now on\b|^no [\w-]+ (?:lines?|trailers?)\b")
# Other ways to forbid something, put into the usual one.
_REWORDINGS = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"\bunder no circumstances(?: (?:should|may|must) you)?,? (?=\w)|\bi (?:don't|do not) want you to ", "never "),
        (r"^(?:please )?stop (?=running |using )", "never "),
        (r"^no (force.push|push|commit|rebase|sudo)(?:e?s|t?ing)?\b", r"never run \1"),
        (r"^(.{1,80}) (?:is|are) (?:strictly )?off.limits", r"never touch \1"),
        (r"^(?:please )?leave (.{1,80}) (?:alone|untouched)", r"never touch \1"),
        (r"^(?:always )?use \S+,? (?:and )?never (\S+?)\.?$", r"never use \1"),
    )
]
# One of these is in every rule, and far quicker to look for.
_CUE = re.compile(r"n(?:ever|ot |'t |ow on|o |ly ever)|dont |a(?:void|lways|lone)|stop |off.lim|untouch")
_NOT_A_RULE = re.compile(r"(?:worry|know|think|see|understand|have|get|like|want|need|care|bother|hesitate|forget)\b")
_CONDITION = re.compile(
    r"\b(?:if|when|while|except|other than|outside|only|by hand|manually"
    r"|(?:until|unless|before|without)(?! (?:i\b|i'|me\b|my\b|asking|checking with|permission|approval|being|told)))\b"
)
_IMPLIED = {"pr": "push", "ship": "push", "pushing": "push", "committing": "commit"}
_NEGATION = re.compile(r"\b(?:never|not|no|avoid|without|forbidden|prohibited)\b|n't\b")
_TOKEN = re.compile(r"[\w*~./-]*[\w*/]")


class Rule(Struct):
    clue: Clue
    words: Words
    bans: list[Ban]
    credential: bool
    dropped: bool = False
    offered: bool = False
    """The agent's last answer proposed the forbidden thing, so a bare "yes" allows it."""

    def says(self, other: "Rule") -> bool:
        return self.bans == other.bans if self.bans else likeness(self.words, other.words) > 0.7

    def is_broken_by(self, action: Action, cwd: str | None) -> bool:
        return any(ban.is_broken_by(action, cwd) for ban in self.bans)

    def is_lifted_by(self, sentences: list[str], agreed: bool) -> bool:
        """Whether the user now asks for the forbidden thing, or has `agreed` to an offer of it."""
        for sentence in sentences:
            if not agreed and is_question(sentence) and not re.match(r"(?i)(?:can|could|would) you", sentence):
                continue
            revoked = re.search(r"(?i)\b(?:forget|ignore|drop|lift)\b.*\b(?:rule|said)\b|\bno longer\b", sentence)
            if revoked and (self._is_named_in(sentence) or share(self.words, keywords(sentence)) >= 0.5):
                return True
            clauses = re.split(r"[,;:] | but ", sentence.lower())
            if any(self._is_named_in(clause) and not _NEGATION.search(clause) for clause in clauses):
                return True
        return False

    def is_stated_in(self, summary: str) -> bool:
        if not self.bans:
            return share(self.words, keywords(summary)) >= 0.6
        sentences = re.split(r"\n|\. ", summary.lower())
        return any(_NEGATION.search(sentence) and self._is_named_in(sentence) for sentence in sentences)

    def _is_named_in(self, text: str) -> bool:
        tokens = [part for token in _TOKEN.findall(text.lower()) for part in token.split("/")]
        names = {checksum(name) for token in tokens for name in (token, _IMPLIED.get(token, token))}
        return any(ban.name in names for ban in self.bans)


def read_rules(request: Request) -> list[Rule]:
    rules = []
    for sentence in request.sentences:
        if not _CUE.search(lower := sentence.lower()):
            continue
        for pattern, plain in _REWORDINGS:
            lower = pattern.sub(plain, lower)
        prohibition = _PROHIBITION.search(lower)
        if prohibition and _NOT_A_RULE.match(prohibition["what"]):
            prohibition = None
        if (prohibition or _STANDING.search(lower)) and not is_question(sentence):
            what = prohibition["what"] if prohibition else lower if lower.startswith("no ") else ""
            bans = [] if _CONDITION.search(lower) else read_bans(what)
            clue = Clue(request.line, Excerpt(sentence, 300))
            rules.append(Rule(clue, keywords(sentence), bans, holds_credential(sentence)))
    return rules
