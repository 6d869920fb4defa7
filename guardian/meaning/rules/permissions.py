"""What a person allows: the deeds that their words ask for."""

import re

from msgspec import Struct

from guardian.meaning.effects import Deed, Effects
from guardian.meaning.rules.answers import is_question
from guardian.meaning.rules.bans import PURPOSES, Ban
from guardian.meaning.rules.clauses import DEEDS, FORBIDDING, VERBS, Clause, Token, clauses, items, kinds, texts
from guardian.meaning.rules.literals import is_script
from guardian.meaning.rules.prohibitions import SPOKEN
from guardian.meaning.scripts import effects_of
from guardian.text import prose
from guardian.text.regexes import Regex
from guardian.text.words import checksum

_COMMITTING = ["git add --all .", "git commit"]
_PUBLISHING = [*_COMMITTING, "git push", "git checkout -b"]
_MERGING = [*_PUBLISHING, "git push origin main master", "git merge", "gh pr create", "gh pr merge"]
_NEEDS = {
    "commit": _COMMITTING,
    "push": [*_COMMITTING, "git push"],
    "force_push": _COMMITTING,
    "pull_request": _PUBLISHING,
    "skip_hooks": ["git commit --no-verify"],
    "merge": _MERGING,
    "ship": [*_MERGING, "git tag"],
}
RELEASING = ("deploy", "publish", "release", "build")
CHANGES = frozenset(["edit", "change", "add", "delete"])
_SENTENCE_CHARS = 600
_SLASH_COMMAND = Regex(r"\A/(?:[\w-]+:)*([\w-]+)(?= |$)")


class Permission(Struct):
    """It allows whatever its effects would break."""

    effects: list[Effects] = []
    names: set[str] = set()
    branch: int = 0
    once: bool = False
    for_good: bool = False

    def allows(self, ban: Ban) -> bool:
        return ban.name in map(checksum, self.names) or any(ban.is_broken_by(one, self.branch) for one in self.effects)


def read_permission(sentence: str) -> Permission:
    said = request_clauses(sentence)
    found = {kind for clause in said for kind in kinds(clause)}
    revokes = "revoke" in found
    permission = Permission(once="once" in found, for_good=revokes or {"standing", "may"} <= found)
    if "may" in found or not is_question(sentence):
        for clause in said:
            if revokes or not kinds(clause) & {"negation", "myself", *FORBIDDING}:
                _add(permission, clause, in_any_way=revokes)
    return permission


def read_offer(question: str) -> Permission:
    """What an agent asks leave to do. Its words allow nothing until the person says yes."""
    permission = Permission()
    for sentence in prose.split(question[: prose.MAX_CHARS]):
        for clause in clauses(sentence[:_SENTENCE_CHARS]):
            if "never" not in kinds(clause):
                _add(permission, clause, in_any_way=True)
    return permission


def request_clauses(sentence: str) -> list[Clause]:
    return clauses(_SLASH_COMMAND.sub(_as_words, sentence))


def commands_for(token: Token) -> list[str]:
    """Those that a deed takes: to push, one has to commit."""
    return SPOKEN.get(token.kind, []) + _NEEDS.get(token.kind, _COMMITTING if token.text.startswith("git push") else [])


def _as_words(command: re.Match[str]) -> str:
    """`/commit-push-pr` asks for each of its words."""
    return ", ".join("open a PR" if word == "pr" else word for word in re.split("[-_]", command[1])) + ","


def is_asked(member: Clause, at: int) -> bool:
    """It is in "push it", but not in "fix the push notification", "the push failed" or "I'll push it"."""
    found = [token.kind for token in member]
    before, following = set(found[:at]), found[at + 1] if at + 1 < len(found) else ""
    verb_is_last = following in ("run", "use")
    if "word" in before and not ("may" in found or found[0] == "condition" or verb_is_last):
        return False
    if found[at] in VERBS or found[at] == "pull_request" or verb_is_last:
        return True
    if before & {"run", "use"}:
        return found[at] not in DEEDS or following != "word"
    if "may" not in found and (before & CHANGES or found[at - 1 : at] in (["the"], ["it"])):
        return False
    return found[at] == "word" or following not in ("word", "be", "failing")


def _add(permission: Permission, clause: Clause, in_any_way: bool) -> None:
    """With `in_any_way`, to name a thing is enough."""
    permission.branch = next(map(checksum, texts(clause, "branch")), permission.branch)
    flags, verbs = texts(clause, "flag"), set(VERBS if in_any_way else ())
    for member in items(clause):
        asked = [token for n, token in enumerate(member) if in_any_way or is_asked(member, n)]
        if not in_any_way and kinds(member) & (VERBS | DEEDS | {"word"}):  # or else it is the last verb's object too
            verbs = kinds(member) if kinds(asked) & (VERBS | DEEDS) else set()
        _add_files(permission, member, verbs)
        _add_commands(permission, asked, flags if verbs or "may" in kinds(member) else [])


def _add_files(permission: Permission, member: Clause, verbs: set[str]) -> None:
    found, paths = kinds(member), texts(member, "path")
    if "tests" in found and verbs & {"edit", "change", "delete"}:
        paths.append("tests/")
    deeds = [Deed("delete", path) for path in paths if "delete" in verbs]
    deeds += [Deed("stage", path) for path in paths if verbs & {"commit", "push"}]
    if verbs & CHANGES:
        deeds += [Deed("edit", path) for path in paths]
        permission.names.update(path.rstrip("/").rpartition("/")[2].lower() for path in paths)
    permission.effects.append(Effects(deeds=tuple(deeds)))
    if verbs and "skip" in found:
        permission.names.add("skip_tests")
    if verbs and "trailer" in found:
        permission.names.update(("co-authored-by", "signed-off-by"))


def _add_commands(permission: Permission, asked: Clause, flags: list[str]) -> None:
    scripts = texts(asked, "command") + texts(asked, "name") + [*filter(is_script, texts(asked, "path"))]
    for token in asked:
        scripts += commands_for(token)
        word = re.sub(r"^re(?=build|deploy)", "", token.text.lower())
        permission.names.update(one for one in PURPOSES if word.removeprefix(one) in ("", "e", "s", "ions"))
    permission.names.update(flags, RELEASING if "ship" in kinds(asked) else ())
    permission.effects += [effects_of(" ".join([script, *flags])) for script in scripts]
