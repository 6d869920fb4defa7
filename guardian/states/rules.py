"""The user's standing rules, and the calls that visibly break them. The cues are English.

Every rule is kept, to be restored after a compaction. Only one that names a command or a file can
be broken, and every word that qualifies it has to be in the call: "never push to main" spares
`git push origin fix`. A rule that hangs on a condition is never judged broken.
"""

import re
from pathlib import PurePosixPath

from msgspec import Struct

from guardian.scoring import Clue
from guardian.text.excerpt import Excerpt
from guardian.text.redaction import holds_credential
from guardian.text.shell import Command
from guardian.text.words import Words, digest, keywords, likeness, share
from guardian.work.actions import Action, only_looks
from guardian.work.requests import Request, is_question

_LEAD = r"(?:^|[,;:] | - | and | but )(?:(?:please|also|and|but|just|so|you|from now on,?|whatever you do,?) ){0,3}"
_NEVER = r"(?:never(?! mind)|do not|don't|dont|(?:must|should|may) (?:not|never)|mustn't|are not allowed to|avoid)"
_PROHIBITION = re.compile(rf"{_LEAD}{_NEVER}(?: ever)? (?P<what>.+)")
_STANDING = re.compile(rf"{_LEAD}(?:always|only ever|must always)\b|\bfrom now on\b|^no [\w-]+ (?:lines?|trailers?)\b")
_CUE = re.compile(r"n(?:ever|ot|'t|ow on|o |ly ever|t )|a(?:void|lways)")  # in all the above, and far quicker
_NOT_A_RULE = re.compile(r"(?:worry|know|think|see|understand|have|get|like|want|need|care|bother|hesitate|forget)\b")
_CLAUSE_END = re.compile(
    r"[:;(]\s|\s[(—–-]\s?(?![\w-])|[.!]$|,\s(?!\S+(?:,| or ))"
    r"|\s(?:because|since|as|without|until|unless|but|and|yet|again|yourself|here|directly|ever|at all"
    r"|under any|in this|on your own|for (?:now|any))\b"
)
_CONDITION = re.compile(
    r"\b(?:if|when|while|except|other than|outside|only|by hand|manually"
    r"|(?:until|unless|before|without)(?! (?:i\b|i'|me\b|my\b|asking|checking with|permission|approval|being|told)))\b"
)
_FILE_VERB = re.compile(r"(?:edit|modify|touch|chang|alter|overwrit|writ|delet|remov)\w*(?: (?:to|or \w+))? ")
_PATH = re.compile(r"[\w*~./-]*(?:/|\.[a-z])[\w*./-]*|[\w-]+(?= (?:folder|directory|dir)\b)|\b\w+file\b")
_FILE_FILLER = re.compile(r"\b(?:the|any|anything|files?|in|under|inside|folder|directory|dir|or|my|our)\b|\W")
_RUN_VERB = re.compile(r"(?:run|running|use|using|call|execute|invoke|do) ")
_FILLER = frozenset(
    [
        "a",
        "an",
        "the",
        "to",
        "any",
        "anything",
        "it",
        "this",
        "that",
        "them",
        "my",
        "our",
        "your",
        "command",
        "changes",
        "on",
        "with",
        "code",
    ]
)
# Things forbidden in words, and the commands that do them.
_SPOKEN = {
    "force push": "git push --force",
    "force-push": "git push --force",
    "push": "git push",
    "pushing": "git push",
    "commit": "git commit",
    "committing": "git commit",
    "amend": "git commit --amend",
    "rebase": "git rebase",
    "stash": "git stash",
}
_SYNONYMS = {"-f": "--force", "--force-with-lease": "--force", "-fr": "-rf"}
_IMPLIED = {"pr": "push", "ship": "push", "pushing": "push", "committing": "commit"}
_TRAILER = re.compile(r"\b(?:co-authored-by|signed-off-by)\b")
_NEGATION = re.compile(r"\b(?:never|not|no|avoid|without|forbidden|prohibited)\b|n't\b")
_TOKEN = re.compile(r"[\w*~./-]*[\w*/]")


class Ban(Struct, frozen=True):
    """A forbidden command or file, as digests of its words or of the parts of its path."""

    parts: list[int]
    is_file: bool
    name: int
    """The word by which the user would allow it again."""


class Rule(Struct):
    clue: Clue
    words: Words
    bans: list[Ban]
    credential: bool
    dropped: bool = False

    def says(self, other: "Rule") -> bool:
        return self.bans == other.bans if self.bans else likeness(self.words, other.words) > 0.7

    def is_broken_by(self, action: Action, cwd: str | None) -> bool:
        return any(
            any(_names_file(ban, path) and not _is_scratch(ban, path, cwd) for path in action.written)
            if ban.is_file
            else any(_names_command(ban, command) for command in action.commands)
            or (ban.parts == [ban.name] and _has_trailer(ban, action))
            for ban in self.bans
        )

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
        names = {digest(name) for token in tokens for name in (token, _IMPLIED.get(token, token))}
        return any(ban.name in names for ban in self.bans)


def read_rules(request: Request) -> list[Rule]:
    rules = []
    for sentence in request.sentences:
        if not _CUE.search(lower := sentence.lower()):
            continue
        prohibition = _PROHIBITION.search(lower)
        if prohibition and _NOT_A_RULE.match(prohibition["what"]):
            prohibition = None
        if (prohibition or _STANDING.search(lower)) and not is_question(sentence):
            what = prohibition["what"] if prohibition else lower if lower.startswith("no ") else ""
            bans = [] if _CONDITION.search(lower) else _read_bans(what)
            clue = Clue(request.line, Excerpt(sentence, 300))
            rules.append(Rule(clue, keywords(sentence), bans, holds_credential(sentence)))
    return rules


def _read_bans(what: str) -> list[Ban]:
    if trailer := _TRAILER.search(what):
        return [Ban([digest(trailer[0])], False, digest(trailer[0]))]
    clause = re.sub("[`\"']", "", _CLAUSE_END.split(what, maxsplit=1)[0])
    if verb := _FILE_VERB.match(clause):
        return _file_bans(clause[verb.end() :])
    return [ban for choice in re.split(r",? or |, ", clause) if (ban := _command_ban(choice))]


def _file_bans(text: str) -> list[Ban]:
    if _FILE_FILLER.sub("", _PATH.sub("", text)):
        return []  # "the signature in api.py" is not the whole file
    paths = [[digest(part) for part in _path_parts(path)] for path in _PATH.findall(text)]
    return [Ban(parts, True, parts[-1]) for parts in paths if parts]


def _command_ban(text: str) -> Ban | None:
    text = text[verb.end() :] if (verb := _RUN_VERB.match(text)) else text
    spoken = next((words for words in _SPOKEN if f"{text} ".startswith(f"{words} ")), None)
    if spoken:
        text = _SPOKEN[spoken] + text.removeprefix(spoken)
    words = [_SYNONYMS.get(word, word) for word in text.split() if word not in _FILLER]
    if not words or not (verb or spoken or len(words) > 1):
        return None
    subcommands = [word for word in words[1:2] if word.isalpha()]
    return Ban([digest(word) for word in words], False, digest((subcommands or words)[0]))


def _names_command(ban: Ban, command: Command) -> bool:
    if digest(command[0].lower()) != ban.parts[0] and not (len(ban.parts) == 1 and command[0] == "git"):
        return False
    if "--dry-run" in command or "--help" in command:
        return False
    words = [digest(_SYNONYMS.get(word, word)) for word in map(str.lower, command)]
    if command[0] == "git" and digest("git") == ban.parts[0] and ban.parts[1:2] not in ([], words[1:2]):
        return False  # `git stash push` is not `git push`
    return set(ban.parts) <= set(words)


def _has_trailer(ban: Ban, action: Action) -> bool:
    commits = any(command[:2] == ["git", "commit"] and not only_looks(command) for command in action.commands)
    return commits and ban.name in map(digest, _TRAILER.findall(action.headline.lower()))


def _names_file(ban: Ban, path: str) -> bool:
    parts = _path_parts(path.lower())
    digests = [digest(part) for part in parts]
    size = len(ban.parts)
    by_suffix = bool(parts) and ban.parts == [digest("*" + PurePosixPath(parts[-1]).suffix)]
    return by_suffix or any(digests[start : start + size] == ban.parts for start in range(len(digests)))


def _is_scratch(ban: Ban, path: str, cwd: str | None) -> bool:
    """A file of the same name in a temporary folder is a copy to experiment on."""
    temporary = path.startswith(("$", "/tmp/", "/var/tmp/")) and not path.startswith(("$HOME", "$PWD", cwd or "\0"))
    return temporary and digest("tmp") not in ban.parts


def _path_parts(path: str) -> list[str]:
    return [part for part in path.rstrip(".").split("/") if part not in ("", ".", "~", "*", "**")]
