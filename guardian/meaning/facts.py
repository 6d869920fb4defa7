"""Finds the lasting facts in what a user typed. The cues are English; other text yields none."""

import re

from msgspec import Struct

from guardian.meaning.cues import Cue, Cues
from guardian.model.findings import Clue
from guardian.text.excerpt import Excerpt
from guardian.text.redaction import holds_credential
from guardian.text.regexes import Regex
from guardian.text.words import Words, keywords

_OPENINGS = Cues(
    Cue(r"(?:please |and |also,? )?(?:always|never(?! mind))\b", "always squash before merging"),
    Cue(
        r"(?:please )?(?:don't |do not )?use .{1,40} (?:in|for) (?:all |every|[\w ]{0,20}s\b(?!\.\w))",
        "use tabs in all files",
    ),
    Cue(
        r"(?:no|nope|actually)\b.{0,60}\b(?:we use|use \S+(?: \S+)? instead|not \S+, (?:use|it's)|is \S+, not \w)",
        "no, not unittest, use pytest",
    ),
    Cue(r"we(?:'re| are)? (?:us(?:e|ing)|going with|deploy|target|only)\b", "we deploy on fridays"),
    Cue(
        r"(?:(?:fyi|note|btw|also)\W+)?(?:the|our|my) (?:[\w-]+ ){0,3}?"
        r"(?:server|database|db|host|endpoint|api|url|port|bucket|cluster|registry|repo|service|config|logs?|region)"
        r" (?:(?:is|are) (?:at|on|in|hosted|located|\S*[\d/.]\w)|lives?|runs|listens)",
        "the staging server is at 10.0.0.7",
    ),
    Cue(r"(?:production|staging|prod) (?:is (?:at|on)|runs|lives)", "prod runs in frankfurt"),
    Cue(r"my (?:name|time ?zone|e-?mail|username) is\b", "my timezone is cet"),
    Cue(r"i(?:'m| am) (?:on|using) (?:mac|windows|linux|ubuntu|debian|arch)", "i'm on debian"),
    Cue(r"(?:name|prefix) (?:all )?\w+s\b", "name branches after the ticket"),
    within=r"\A{}",
    flags=re.NOFLAG,
    unlike=["never mind", "use the helper in utils.py", "the server is down"],
)
_PHRASES = Cues(
    Cue(r"(?:i|we)(?: \w+ly| always)? (?:prefer|dislike|hate|always|never)\b|my preference\b", " i prefer tabs"),
    Cue(r"i(?:'d| would) rather\b|i like (?!th|it\b|your|how|what)", " i like short names"),
    Cue(r"from now on\b|going forward\b", " be brief from now on"),
    Cue(r"remember(?: th(?:at|is)\b|:)|for future reference\b|keep in mind\b", " remember that ci is slow"),
    Cue(r"use \S+,? (?:not|instead of|rather than|never) \w|we (?:don't|do not|no longer) use\b", " use uv, not pip"),
    Cue(
        r"(?:let's|we(?:'ll| will|'re going to)) (?:use|go with|stick (?:with|to)|standardi[sz]e)\b"
        r"(?! (?:th|it\b|option|your|a\b|\d))",
        " let's go with postgres",
    ),
    Cue(r"(?:we|i)(?:'ve| have)? (?:decided|chose|settled on|agreed)\b", " we settled on postgres"),
    Cue(r"(?:naming convention|our convention|we (?:name|call|prefix))\b", " we prefix them with x"),
    Cue(r"(?:are|be|is) (?:always )?(?:named|prefixed) (?:with|like|after|in)\b", " tests are named after bugs"),
    Cue(r"(?:snake_case|camelcase|kebab-case|pascalcase) for\b", " snake_case for columns"),
    within=" {}",  # the space lets the search leap from word to word
    flags=re.NOFLAG,
    unlike=[" i like that", " let's go with option 2"],
)
_ONE_OFF = Cues(
    Cue(r"for now|right now|for the moment", "use sqlite for now"),
    Cue(r"this time|just this once", "skip it this time"),
    within=r"\b{}\b",
    flags=re.NOFLAG,
    unlike=["from now on"],
)
_MENTIONS_CREDENTIAL = Regex(r"key|token|pass|secret|credential|login|://|sk-|gh[pousr]_")
_REJECTED = Regex(r"\b(?:not|instead of|rather than|never) (?:use )?(\S+)")


class Fact(Struct):
    clue: Clue
    at: float
    words: Words
    rejected: Words
    """What a correction turned down: `unittest` in "not unittest, use pytest"."""
    credential: bool
    dropped: bool = False

    def is_contradicted_by(self, memory_line: Words) -> bool:
        return bool(self.rejected & memory_line) and (self.words - self.rejected).isdisjoint(memory_line)


def read_facts(sentences: list[str], questions: list[str], line: int, at: float) -> list[Fact]:
    facts = []
    for sentence in sentences:
        lower = sentence.lower()
        if _MENTIONS_CREDENTIAL.search(lower) and holds_credential(sentence):
            clue = Clue(line, Excerpt("(a credential, which is never quoted)"))
            facts.append(Fact(clue, at, set(), set(), credential=True))
        elif _states_a_fact(lower) and sentence not in questions:
            rejected = keywords(" ".join(_REJECTED.findall(lower)))
            clue = Clue(line, Excerpt(sentence))
            facts.append(Fact(clue, at, keywords(sentence), rejected, credential=False))
    return facts


def _states_a_fact(lower: str) -> bool:
    return bool(_OPENINGS.search(lower) or _PHRASES.search(f" {lower}")) and not _ONE_OFF.search(lower)
