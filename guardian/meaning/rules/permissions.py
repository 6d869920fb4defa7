"""What a person allows: the deeds that their words ask for, and their yes to an offer."""

import re
from dataclasses import dataclass, field

from guardian.meaning.rules import lexicon
from guardian.meaning.rules.bans import PURPOSES, Ban
from guardian.meaning.rules.clauses import DEEDS, FORBIDDING, VERBS, Clause, clauses, items, kinds, spaced, texts
from guardian.meaning.rules.deeds import Deeds, invocations
from guardian.meaning.rules.literals import is_script
from guardian.meaning.rules.prohibitions import SPOKEN
from guardian.text import shell
from guardian.text.words import Words, checksum, keywords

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
_CHANGING = frozenset(["edit", "change", "add", "delete"])
_ANSWER_CHARS, _OFFER_CHARS = 60, 600
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？\n])")
_SLASH_COMMAND = re.compile(r"/(?:[\w-]+:)*([\w-]+)(?= |$)")


@dataclass(slots=True)
class Permission:
    """It allows whatever its deeds would break."""

    deeds: Deeds = field(default_factory=Deeds)
    names: set[int] = field(default_factory=set)
    branch: int = 0
    once: bool = False
    for_good: bool = False

    def allows(self, ban: Ban) -> bool:
        return ban.name in self.names or ban.is_broken_by(self.deeds, self.branch)


def read_permission(sentence: str) -> Permission:
    said = clauses(_SLASH_COMMAND.sub(_as_words, sentence, count=1) if sentence.startswith("/") else sentence)
    found = {kind for clause in said for kind in kinds(clause)}
    revokes = "revoke" in found
    permission = Permission(once="once" in found, for_good=revokes or {"standing", "may"} <= found)
    if is_question(sentence) and "may" not in found:
        return permission
    for clause in said:
        if revokes:
            _add(permission, clause, in_any_way=True)
        elif not kinds(clause) & FORBIDDING and "negation" not in kinds(clause):
            _add(permission, clause)
    return permission


def read_offer(answer: str) -> Permission:
    """What an agent asks leave to do at the end of its answer. Its words allow nothing until the person says yes."""
    permission, tail = Permission(), answer[-_OFFER_CHARS:]
    if "?" in tail or "？" in tail or lexicon.OFFER.search(spaced(tail)):
        for sentence in [part for part in _SENTENCE_END.split(tail) if part.strip()][-3:]:
            for clause in clauses(sentence):
                if "never" not in kinds(clause):
                    _add(permission, clause, in_any_way=True)
    return permission


def revoked_words(sentence: str) -> Words:
    """What a sentence such as "forget the rule about emojis" is about, and nothing for any other."""
    return keywords(sentence) if lexicon.REVOKE.search(spaced(sentence)) else set()


def is_question(sentence: str) -> bool:
    """An order stays one when it ends in ", ok?"."""
    return sentence.endswith(("?", "？")) and not lexicon.TAG_QUESTION.search(sentence)


def is_refusal(answer: str) -> bool:
    """Only its first words count: "yes, but don't merge it" refuses nothing that was offered."""
    opening = re.split(r"[.!;\n。]| but | pero | aber | но |但", spaced(answer[:_ANSWER_CHARS]), maxsplit=1)[0]
    return bool(lexicon.NO.search(opening))


def is_yes(answer: str) -> bool:
    parts = re.split(r"[,.!;\n。、]", spaced(answer[:_ANSWER_CHARS]))[:2]
    return any(lexicon.YES.pattern.match(part.strip()) for part in parts) and not is_refusal(answer)


def _as_words(command: re.Match[str]) -> str:
    """`/commit-push-pr` asks for each of its words."""
    return ", ".join("open a PR" if word == "pr" else word for word in re.split("[-_]", command[1])) + ","


def _is_asked(member: Clause, at: int) -> bool:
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
    if "may" not in found and (before & _CHANGING or found[at - 1 : at] in (["the"], ["it"])):
        return False
    return found[at] == "word" or following not in ("word", "be", "failing")


def _add(permission: Permission, clause: Clause, in_any_way: bool = False) -> None:
    """With `in_any_way`, to name a thing is enough."""
    permission.branch = next(map(checksum, texts(clause, "branch")), permission.branch)
    flags, verbs = texts(clause, "flag"), set[str]()
    for member in items(clause):
        asked = [token for n, token in enumerate(member) if in_any_way or _is_asked(member, n)]
        if kinds(member) & (VERBS | DEEDS | {"word"}):  # or else it is one more object of the last verb
            verbs = kinds(member) if kinds(asked) & (VERBS | DEEDS) else set()
            if in_any_way:
                verbs = set(VERBS)
        _add_files(permission, member, verbs)
        _add_commands(permission, asked, flags if in_any_way or verbs or "may" in kinds(member) else [])


def _add_files(permission: Permission, member: Clause, verbs: set[str]) -> None:
    found, deeds, paths = kinds(member), permission.deeds, texts(member, "path")
    if "tests" in found and verbs & {"edit", "change", "delete"}:
        paths.append("tests/")
        deeds.drops_tests = deeds.drops_tests or "delete" in verbs
    if verbs & _CHANGING:
        deeds.changed += paths
        deeds.edited += paths
        permission.names.update(checksum(path.rstrip("/").rpartition("/")[2].lower()) for path in paths)
    if "delete" in verbs:
        deeds.deleted += paths
    if verbs & {"commit", "push"}:
        deeds.staged += paths
    if verbs and "skip" in found:
        deeds.skips_tests = True
    if verbs and "trailer" in found:
        permission.names.update(map(checksum, ("co-authored-by", "signed-off-by")))


def _add_commands(permission: Permission, asked: Clause, flags: list[str]) -> None:
    scripts = texts(asked, "command") + texts(asked, "name") + [*filter(is_script, texts(asked, "path"))]
    for token in asked:
        if token.kind in DEEDS:
            scripts += SPOKEN.get(token.kind, []) + _NEEDS.get(token.kind, [])
        elif token.text.startswith("git push"):
            scripts += _COMMITTING
        elif token.kind in ("word", "tests") and (purpose := _purpose(token.text)):
            permission.names.add(checksum(purpose))
    if "ship" in kinds(asked):
        permission.names.update(map(checksum, ("deploy", "publish", "release", "build")))
    for script in scripts or (["git"] if flags else []):
        for command in shell.commands(script):
            permission.deeds.invocations += invocations([*command, *flags])


def _purpose(word: str) -> str | None:
    word = word.lower().removeprefix("re") if word.lower().startswith(("rebuild", "redeploy")) else word.lower()
    return next((purpose for purpose in PURPOSES if word.removeprefix(purpose) in ("", "e", "s", "ions")), None)
