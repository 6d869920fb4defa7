"""One command or path that a rule forbids, kept as checksums, and the effects that visibly break it.

Every word of a ban has to be in the call: "never push to main" spares `git push origin fix`.
"""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Literal

from msgspec import Struct

from guardian.meaning import git
from guardian.meaning.checking.tampering import drops_tests, is_test_file, skips_tests
from guardian.meaning.effects import CHANGING, Deed, Effects, Run, Verb
from guardian.meaning.programs import plain_flags
from guardian.meaning.scripts import effects_of
from guardian.text.excerpt import Excerpt
from guardian.text.regexes import Regex
from guardian.text.wildcards import Hashed, hashed, matches
from guardian.text.words import checksum

PathKind = Literal["change", "edit", "delete", "commit"]
FileKind = Literal["skip_tests", "drop_tests", PathKind]

# A request for one of these needs a command that has the word in it.
PURPOSES = ("deploy", "test", "build", "install", "migrat", "restart", "publish", "release", "lint", "format", "dev")
_VERBS: dict[FileKind, tuple[Verb, ...]] = {
    "change": CHANGING,
    "edit": ("edit", "write"),
    "delete": ("delete",),
    "drop_tests": ("delete",),
    "commit": ("stage",),
}
_PLACEHOLDER = Regex(r"(?<!\S)(?:<[^>]*>|\{[^}]*\}|\[[^]]*\]|\.\.\.|…)(?!\S)")
_AT_THE_TOP = Regex(r"(?:src|lib|app|bin|build|out|public|docs?|data|config|assets|scripts|api|core)/?\**$")
_ONE_WAY = Regex(r"-|docker-compose$|git -\S+$|\S*bin/(?:python|pip|node)")
_TEMPLATES = (".example", ".sample", ".template")
_QUERIES = frozenset(["list", "ls", "show", "view", "info", "freeze"])


class _Ban(Struct, frozen=True, tag=True, omit_defaults=True):
    key: int
    """Equal for bans that forbid the same, however they were worded."""
    reading: Excerpt
    """How it was understood, such as "run git push"."""
    about: frozenset[int]
    """The stems of the words by which a person may speak of it."""
    name: int
    """The one word by which a request would ask for it, if there is one."""


class CommandBan(_Ban, frozen=True):
    head: tuple[int, ...]
    """How the command begins: its program, and perhaps its subcommand."""
    words: frozenset[int]
    branch: int
    only_direct: bool
    """It is not broken through a runner: "never run pytest" spares `uv run pytest`."""

    def is_broken_by(self, effects: Effects, branch: int = 0) -> bool:
        """`branch` is the checksum of the one that is checked out, where that is known."""
        return any(self._matches(run) and self._is_harmful(run, deeds, branch) for run, deeds in _acting(effects))

    def _matches(self, run: Run) -> bool:
        """Whether it is the banned command, or is started through it."""
        words = {*map(checksum, (*run.via, *_named(run), *run.flags))}
        for command in [*map(str.split, run.via), [run.program, run.subcommand]]:
            hashes = tuple(map(checksum, command))
            if hashes[: len(self.head)] == self.head:  # `git stash push` is not `git push`
                return self.words <= words.union(hashes)
            if self.only_direct and _is_runner(" ".join(command)):
                break
        return False

    def _is_harmful(self, run: Run, deeds: list[Deed], checked_out: int) -> bool:
        """Whether it is on the banned branch, and does more than remove temporary files that the ban does not name."""
        if self.branch:
            named = [deed.target for deed in deeds if deed.verb == "push"] or [""]
            return self.branch in (checksum(name) if name else checked_out for name in named)
        only_tidies = run.program == "rm" and bool(deeds) and all(map(_is_temporary, deeds))
        return not only_tidies or not self.words.isdisjoint(map(checksum, run.operands))


class FlagBan(_Ban, frozen=True):
    def is_broken_by(self, effects: Effects, branch: int = 0) -> bool:
        """Only in git is a short flag sure to mean the same as the long one: `rm -f` forces nothing through."""
        flags = chain.from_iterable(run.flags if run.program == "git" else run.words for run, _ in _acting(effects))
        return any(self.name in (checksum(flag), checksum(flag.partition("=")[0])) for flag in flags)


class TrailerBan(_Ban, frozen=True):
    def is_broken_by(self, effects: Effects, branch: int = 0) -> bool:
        text = " ".join(word for run in effects.runs for word in (*run.words, run.code))
        return effects.does("commit") and self.name in map(checksum, re.findall(r"\b([a-z-]{1,20}):", text.lower()))


class FileBan(_Ban, frozen=True):
    kind: FileKind
    glob: tuple[Hashed, ...] = ()
    """The path that it guards. Without one, it guards the tests."""
    only_failing: bool = False

    def is_broken_by(self, effects: Effects, branch: int = 0) -> bool:
        if self.kind == "skip_tests":
            return any(rewrite.removed and skips_tests(rewrite) for rewrite in effects.rewrites)
        if self.kind == "drop_tests" and any(map(drops_tests, effects.rewrites)):
            return True
        return any(self._matches(deed) for deed in effects.deeds if deed.verb in _VERBS[self.kind])

    def _matches(self, deed: Deed) -> bool:
        names = deed.target.lower().strip("/").split("/")
        if deed.place == "scratch":  # to remove what a build makes is not to change it, nor what it lies in
            return self.kind == "delete" and not _is_temporary(deed) and matches(names, self.glob)
        if deed.verb == "stage" and deed.target.endswith(_TEMPLATES):
            return False
        return matches(names, (*self.glob, "**")) if self.glob else is_test_file(deed.target)


Ban = CommandBan | FlagBan | TrailerBan | FileBan


def has_unknown_purpose(ban: Ban) -> bool:
    """Guardian knows how people ask for what git does, but not that "update the database" asks for `alembic`."""
    return isinstance(ban, CommandBan) and ban.head[0] not in map(checksum, git.PROGRAMS)


def stems(text: str) -> frozenset[int]:
    """Equal for "push", "pushed" and "pushing". All of git's deeds share the word "git", so it is left out."""
    words = re.findall(r"[a-z]{2,}", text.lower())
    return frozenset(checksum(re.sub(r"(?<=...)(?:ed|ing|es?|s)$", "", word)[:6]) for word in words if word != "git")


def command_ban(text: str, branch: str = "", directly: bool = False) -> Ban | None:
    """None if `text` is not one plain command that does something."""
    bare = " ".join(_PLACEHOLDER.sub("", text).split())
    if "<" in bare or (_PLACEHOLDER.search(text) and " -" not in bare):
        return None  # `bun <file>` forbids less than `bun`
    effects = effects_of(bare)
    if len(effects.runs) != 1 or not any(_acting(effects)):
        return None
    run = effects.runs[0]
    if run.env or _ONE_WAY.match(bare):
        return None  # it forbids one way to start a program, and a ban knows all ways as the same
    words = [*_named(run), *plain_flags(run)]
    as_root = ["sudo"] if "sudo" in run.via else []
    spelled = " ".join([run.program, *sorted(words), branch])
    has_subcommand = run.subcommand.isalpha() and run.program != "rm"
    return CommandBan(
        checksum(spelled),
        Excerpt(f"run {bare}" + (f" (branch {branch})" if branch else "")),
        stems(branch or f"{run.program} {' '.join(words)}"),
        name=next((checksum(purpose) for purpose in PURPOSES if purpose in spelled), 0),
        head=tuple(map(checksum, [run.program, run.subcommand] if has_subcommand else [run.program])),
        words=frozenset(map(checksum, words + as_root)),
        branch=checksum(branch) if branch else 0,
        only_direct=(directly or not words) and not any(map(_is_runner, run.via)),
    )


def flag_ban(flag: str) -> Ban | None:
    """A short flag means too many things to be forbidden in every program."""
    if not flag.startswith("--"):
        return None
    return FlagBan(checksum(flag), Excerpt(f"pass {flag}"), stems(flag), checksum(flag))


def trailer_ban(trailer: str) -> Ban:
    return TrailerBan(checksum(trailer), Excerpt(f"commit with a {trailer} line"), stems(trailer), checksum(trailer))


def path_ban(kind: PathKind, path: str) -> Ban | None:
    """None if it would cover everything."""
    if not (glob := _glob(path)):
        return None
    name = path.rstrip("/*").rpartition("/")[2].lower()
    return FileBan(checksum(f"{kind} {glob}"), Excerpt(f"{kind} {path}"), stems(path), checksum(name), kind, glob)


def suite_ban(kind: Literal["edit", "skip_tests", "drop_tests"], only_failing: bool = False) -> Ban:
    verb = {"edit": "edit", "skip_tests": "skip", "drop_tests": "delete"}[kind]
    reading = f"{verb} {'failing tests' if only_failing else 'tests'}"
    return FileBan(checksum(reading), Excerpt(reading), stems(reading), checksum(kind), kind, only_failing=only_failing)


def _glob(path: str) -> tuple[Hashed, ...]:
    """A path holds at any depth, unless it is as common a name as `lib/`."""
    names = [name for name in path.lower().removeprefix("~").split("/") if name not in ("", ".", "..")]
    while names and not names[-1].strip("*"):
        names.pop()
    return tuple(map(hashed, ["**", *names] if names and not _AT_THE_TOP.match(path) else names))


def _acting(effects: Effects) -> Iterator[tuple[Run, list[Deed]]]:
    """The runs that may do harm, each with its deeds. A repository in a temporary folder is one to experiment on."""
    for order, run in enumerate(effects.runs):
        only_looks = run.looks and run.program != "sed" and "sudo" not in run.via
        is_trial = run.program == "git" and run.place == "scratch"
        if not (only_looks or is_trial or run.is_dry) and _QUERIES.isdisjoint(run.operands[:2]):
            yield run, [deed for deed in effects.deeds if deed.order == order]


def _named(run: Run) -> list[str]:
    return [*run.operands, *(value for _, value in run.values)]


def _is_temporary(deed: Deed) -> bool:
    return deed.place == "scratch" and deed.target.startswith(("/", "$"))


def _is_runner(wrapper: str) -> bool:
    return " " in wrapper or wrapper in ("npx", "bunx", "uvx")
