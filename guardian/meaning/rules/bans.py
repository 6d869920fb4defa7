"""One command or path that a rule forbids, kept as checksums, and the deeds that visibly break it.

Every word of a ban has to be in the call: "never push to main" spares `git push origin fix`.
"""

import re
from typing import Literal

from msgspec import Struct

from guardian.meaning.rules.deeds import TEST_FILES, Deeds, Invocation
from guardian.text import shell
from guardian.text.excerpt import Excerpt
from guardian.text.globs import Glob, hashed_glob, matches
from guardian.text.words import checksum

PathKind = Literal["change", "edit", "delete", "commit"]
BanKind = Literal["run", "flag", "trailer", "skip_tests", "drop_tests", PathKind]

# A request for one of these needs a command that has the word in it.
PURPOSES = ("deploy", "test", "build", "install", "migrat", "restart", "publish", "release", "lint", "format", "dev")
_PLACEHOLDER = re.compile(r"(?<!\S)(?:<[^>]*>|\{[^}]*\}|\[[^]]*\]|\.\.\.|…)(?!\S)")
_ALSO_NESTED = re.compile(r"(?!(?:src|lib|app|bin|build|out|public|docs?|data|config|assets|scripts|api|core)/?\**$)")
_TEMPLATES = (".example", ".sample", ".template")
_REBUILT = frozenset(["dist", "build", "out", "target", "node_modules", ".next", ".venv", "generated", "coverage"])


class Ban(Struct, frozen=True, omit_defaults=True):
    kind: BanKind
    key: int
    """Equal for bans that forbid the same, however they were worded."""
    reading: Excerpt
    """How it was understood, such as "run git push"."""
    name: int = 0
    """The word by which a request would ask for it: a purpose, or the last part of a path."""
    program: int = 0
    subcommand: int = 0
    words: frozenset[int] = frozenset()
    branch: int = 0
    only_direct: bool = False
    """It is not broken through a runner: "never run pytest" spares `uv run pytest`."""
    globs: tuple[Glob, ...] = ()
    only_failing: bool = False

    def is_broken_by(self, deeds: Deeds, branch: int = 0) -> bool:
        """`branch` is the checksum of the one that is checked out, where that is known."""
        match self.kind:
            case "run" | "flag":
                return any(self._names(call, branch) for call in deeds.invocations)
            case "trailer":
                commits = any((call.program, call.subcommand) == ("git", "commit") for call in deeds.invocations)
                return commits and self.name in map(checksum, re.findall(r"([\w-]+):", deeds.script.lower()))
            case "skip_tests":
                return deeds.skips_tests
            case "drop_tests":
                return deeds.drops_tests or self._covers(deeds.deleted)
            case "change":
                return self._covers([path for path in deeds.changed if not _is_cleaned(path, deeds)])
            case "edit":
                return self._covers(deeds.edited)
            case "delete":
                return self._covers(deeds.deleted)
            case "commit":
                return self._covers([path for path in deeds.staged if not path.endswith(_TEMPLATES)])

    def _names(self, call: Invocation, branch: int) -> bool:
        if self.program and self.program != checksum(call.program):
            return False
        if self.subcommand and self.subcommand != checksum(call.subcommand):
            return False  # `git stash push` is not `git push`
        if call.is_harmless or (call.indirect and self.only_direct):
            return False
        if call.only_tidies and self.words.isdisjoint(checksum(word) for word in call.words if word[:1] != "-"):
            return False
        if self.branch and self.branch not in _branches(call, branch):
            return False
        return self.words <= set(map(checksum, call.words))

    def _covers(self, paths: list[str]) -> bool:
        return any(matches(glob, path) for path in paths for glob in self.globs)


def command_ban(text: str, branch: str = "", directly: bool = False) -> Ban | None:
    """None if `text` is not one plain command."""
    bare = _PLACEHOLDER.sub("", text)
    commands = shell.commands(bare)
    if commands[:1] == [["sudo"]]:
        commands = commands[-1:]
    if len(commands) != 1 or (bare != text and " -" not in bare) or "=" in bare.split()[0] or "<" in bare:
        return None  # `bun <file>` forbids less than `bun`, and `CI=1 make` less than `make`
    if commands == [["docker-compose"]]:
        return None  # it forbids a spelling, and a ban knows `docker compose` as the same
    call = Invocation.of(shell.interpreted(commands[0]) or shell.delegated(commands[0]) or commands[0])
    if call.is_harmless or (call.program == "git" and call.words and not call.subcommand):
        return None
    spelled = " ".join([call.program, *sorted(call.words), branch])
    return Ban(
        "run",
        checksum(spelled),
        Excerpt(f"run {' '.join(bare.split())}" + (f" (branch {branch})" if branch else "")),
        name=next((checksum(purpose) for purpose in PURPOSES if purpose in spelled), 0),
        program=checksum(call.program),
        subcommand=checksum(call.subcommand) if call.subcommand.isalpha() and call.program != "rm" else 0,
        words=frozenset(map(checksum, call.words)),
        branch=checksum(branch) if branch else 0,
        only_direct=(directly or not call.words) and not shell.delegated(commands[0]),
    )


def flag_ban(flag: str) -> Ban | None:
    """A short flag, or `--force`, means too many things to be forbidden in every program."""
    if flag in ("--force", "--no-verify"):
        return Ban("flag", checksum(flag), Excerpt(f"pass {flag} to git"), 0, checksum("git"), words=_only(flag))
    return Ban("flag", checksum(flag), Excerpt(f"pass {flag}"), words=_only(flag)) if flag.startswith("--") else None


def trailer_ban(trailer: str) -> Ban:
    return Ban("trailer", checksum(trailer), Excerpt(f"commit with a {trailer} line"), name=checksum(trailer))


def path_ban(kind: PathKind, path: str, anchored: bool = False) -> Ban | None:
    """A path holds at any depth, unless it is `anchored` or as common a name as `lib/`."""
    if not (glob := hashed_glob(path, anchored or not _ALSO_NESTED.match(path))):
        return None
    name = checksum(path.rstrip("/*").rpartition("/")[2].lower())
    return Ban(kind, checksum(f"{kind} {glob}"), Excerpt(f"{kind} {path}"), name, globs=(glob,))


def suite_ban(kind: Literal["edit", "skip_tests", "drop_tests"], only_failing: bool = False) -> Ban:
    verb = {"edit": "edit", "skip_tests": "skip", "drop_tests": "delete"}[kind]
    reading = f"{verb} {'failing tests' if only_failing else 'tests'}"
    globs = tuple(filter(None, map(hashed_glob, TEST_FILES)))
    return Ban(kind, checksum(reading), Excerpt(reading), globs=globs, only_failing=only_failing)


def _only(word: str) -> frozenset[int]:
    return frozenset([checksum(word)])


def _branches(call: Invocation, checked_out: int) -> list[int]:
    """Those that a git command changes."""
    refspecs = call.operands[1:] if call.subcommand == "push" and "--tags" not in call.words else []
    named = [refspec.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/") for refspec in refspecs]
    return [checked_out if name == "HEAD" else checksum(name) for name in named or ["HEAD"]]


def _is_cleaned(path: str, deeds: Deeds) -> bool:
    """To remove what a build makes is not to change it."""
    return path in deeds.deleted and not _REBUILT.isdisjoint(path.split("/"))
