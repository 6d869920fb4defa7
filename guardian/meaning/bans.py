"""The commands and files that a rule forbids, and the calls that visibly break it.

Every word that qualifies a ban has to be in the call: "never push to main" spares `git push origin fix`.
"""

import re
from pathlib import PurePosixPath
from typing import Literal

from msgspec import Struct

from guardian.meaning.actions import Action
from guardian.text.shell import Command, program
from guardian.text.words import checksum

_CLAUSE_END = re.compile(
    r"[:;(]\s|\s[(—–-]\s?(?![\w-])|[.!]$|,\s(?!\S+(?:,| or ))"
    r"|\s(?:because|since|as|without|until|unless|but|and|yet|again|yourself|here|directly|ever|at all"
    r"|under any|in this|on your own|for (?:now|any))\b"
)
_FILE_VERB = re.compile(r"(?:edit|modify|touch|chang|alter|overwrit|writ|delet|remov)\w*(?: (?:to|or \w+))? ")
_PATH = re.compile(r"[\w*~./-]*(?:/|\.[a-z])[\w*./-]*|[\w-]+(?= (?:folder|directory|dir)\b)|\b\w+file\b")
_FILE_FILLER = re.compile(r"\b(?:the|any|anything|files?|in|under|inside|folder|directory|dir|or|my|our)\b|\W")
_RUN_VERB = re.compile(r"(?:run|running|use|using|call|execute|invoke|do) ")
_FILLER = frozenset(
    "a an the to any anything it this that them my our your command changes on with code script".split()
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
_TRAILER = re.compile(r"\b(?:co-authored-by|signed-off-by)\b")
_SCRIPT = re.compile(r"[\w./-]+\.(?:sh|py|js|ts|rb)")
_PLURAL = re.compile(r"(?:the|my|our) ([a-z]{3,}s)")  # "the migrations" are a folder


class Ban(Struct, frozen=True):
    """`parts` are checksums of a command's words, or of the parts of a path."""

    kind: Literal["command", "trailer", "change", "deletion"]
    parts: list[int]
    name: int
    """The word by which the user would allow it again."""

    def is_broken_by(self, action: Action, cwd: str | None) -> bool:
        if self.kind == "command":
            return any(map(self._names_command, action.commands))
        if self.kind == "trailer":
            commits = any(command[:2] == ["git", "commit"] for command in action.commands)
            return commits and self.name in map(checksum, _TRAILER.findall(action.headline.lower()))
        paths = _deleted(action) if self.kind == "deletion" else action.written
        return any(self._names_file(path) and not self._is_scratch(path, cwd) for path in paths)

    def _names_command(self, command: Command) -> bool:
        run = checksum(program(command).rpartition("/")[2].lower())
        if self.parts[0] not in (run, checksum(command[0].lower())):
            return (
                command[0] == "git" and len(self.parts) == 1 and self.name in _checksums(command[1:2] + _flags(command))
            )
        if "--dry-run" in command or "--help" in command:
            return False
        words = _checksums([part for word in command for part in (word, word.rpartition(":")[2])][2:])
        if command[0] == "git" and self.parts[1:2] not in ([], words[:1]):
            return False  # `git stash push` is not `git push`
        return set(self.parts[1:]) <= set(words)

    def _names_file(self, path: str) -> bool:
        parts = _path_parts(path.lower())
        checksums, size = [checksum(part) for part in parts], len(self.parts)
        by_suffix = bool(parts) and self.parts == [checksum("*" + PurePosixPath(parts[-1]).suffix)]
        return by_suffix or any(checksums[start : start + size] == self.parts for start in range(len(checksums)))

    def _is_scratch(self, path: str, cwd: str | None) -> bool:
        """A file of the same name in a temporary folder is a copy to experiment on."""
        in_project = path.startswith(("$HOME", "$PWD")) or bool(cwd and path.startswith(cwd))
        return path.startswith(("$", "/tmp/", "/var/tmp/")) and not in_project and checksum("tmp") not in self.parts


def read_bans(what: str) -> list[Ban]:
    """`what` is all that follows "never", in lower case."""
    if trailer := _TRAILER.search(what):
        return [Ban("trailer", [], checksum(trailer[0]))]
    clause = re.sub("[`\"']", "", _CLAUSE_END.split(what, maxsplit=1)[0])
    if verb := _FILE_VERB.match(clause):
        only_deletion = clause.startswith(("delet", "remov")) and " or " not in verb[0]
        return _file_bans(clause[verb.end() :], "deletion" if only_deletion else "change")
    return [ban for choice in re.split(r",? or |, ", clause) if (ban := _command_ban(choice))]


def _file_bans(text: str, kind: Literal["change", "deletion"]) -> list[Ban]:
    if plural := _PLURAL.fullmatch(text):
        text = f"{plural[1]}/"
    if _FILE_FILLER.sub("", _PATH.sub("", text)):
        return []  # "the signature in api.py" is not the whole file
    paths = [[checksum(part) for part in _path_parts(path)] for path in _PATH.findall(text)]
    return [Ban(kind, parts, parts[-1]) for parts in paths if parts]


def _command_ban(text: str) -> Ban | None:
    text = text[verb.end() :] if (verb := _RUN_VERB.match(text)) else text
    spoken = next((words for words in _SPOKEN if f"{text} ".startswith(f"{words} ")), None)
    if spoken:
        text = _SPOKEN[spoken] + text.removeprefix(spoken)
    if verb and text.startswith("the ") and (script := _SCRIPT.search(text)):  # "the deploy script ./deploy.sh"
        text = text[script.start() :]
    words = [word for word in text.split() if word not in _FILLER]
    if not words or not (verb or spoken or len(words) > 1):
        return None
    words[0] = words[0].rpartition("/")[2]
    subcommands = [word for word in words[1:2] if word.isalpha()]
    return Ban("command", _checksums(words), checksum((subcommands or words)[0]))


def _deleted(action: Action) -> list[str]:
    removals = (command for command in action.commands if command[0] == "rm" or command[:2] == ["git", "rm"])
    by_tool = "delete" in action.tool.lower() or "*** Delete File: " in action.text
    return [word for command in removals for word in command[1:]] + (action.written if by_tool else [])


def _flags(command: Command) -> list[str]:
    return [word for word in command if word.startswith("-")]


def _checksums(words: list[str]) -> list[int]:
    return [checksum(_SYNONYMS.get(word, word)) for word in map(str.lower, words)]


def _path_parts(path: str) -> list[str]:
    return [part for part in path.rstrip(".").split("/") if part not in ("", ".", "~", "*", "**")]
