"""What a call does, in the terms in which rules are written."""

import os
import re
from collections.abc import Container
from dataclasses import dataclass, field
from itertools import takewhile

from guardian.meaning.actions import TEMPORARY, Action, files_added, files_removed, only_looks
from guardian.meaning.cues import Cue, Cues
from guardian.text import shell
from guardian.text.shell import Command
from guardian.text.words import checksum

TEST_FILES = ("tests/", "test/", "__tests__/", "test_*.py", "*_test.*", "*.test.*", "*.spec.*", "*_spec.rb")

_ALIASES = {"pip3": "pip", "python3": "python", "gradlew": "gradle"}
_SYNONYMS = {
    "git push": {"-f": "--force", "-d": "--delete", "-n": "--dry-run"},
    "git commit": {"-n": "--no-verify", "-a": "--all"},
    "git add": {"-A": "--all", "-f": "--force", "-n": "--dry-run"},
    "git clean": {"-f": "--force", "-n": "--dry-run"},
    "git rebase": {"-i": "--interactive"},
    "rm": {"-f": "--force", "-r": "--recursive", "-R": "--recursive"},
    "npm": {"i": "install", "-g": "--global"},
}
_HARMLESS = frozenset(["--help", "--version", "--dry-run", "--abort"])
_QUERIES = frozenset(["list", "ls", "show", "view", "info", "freeze"])
_SHORT_FLAGS = re.compile(r"-[a-zA-Z]{2,4}")
_MAKES_TEMPORARY = re.compile(r"mktemp|/tmp/|\$\{?\w*te?mp", re.IGNORECASE)
_CACHE = re.compile(r"__pycache__|\.pytest_cache|\.pyc$|\.DS_Store$")
_SKIP_MARK = Cues(
    Cue(r"@(?:pytest\.mark\.|unittest\.)?(?:skip|xfail|expectedFailure)\b", "@pytest.mark.skip(reason='old')"),
    Cue(r"\b(?:it|test|describe)\.skip\(['\"`]|\bx(?:it|describe)[( ]['\"]", "it.skip('adds'", "xit 'adds'"),
    Cue(r"#\[ignore\b|@(?:Disabled|Ignore)\b|\bt\.Skip\(", "#[ignore]", "@Disabled", 't.Skip("old")'),
    Cue(r"\[(?:Fact|Theory)\(Skip\b|\[Ignore[](]|\bmarkTestSkipped\(", '[Fact(Skip = "old")]', "markTestSkipped()"),
    flags=re.NOFLAG,
    unlike=["@pytest.mark.skipif(WINDOWS)", "test.skip(isMobile)", "exit('bye')"],
)
_TEST = Cues(
    Cue(r"\bdef test_|\bfunc Test", "def test_cents():", "func TestCents("),
    Cue(r"\b(?:it|test)(?:\.\w+)?\(['\"`]", "it('adds'"),
    Cue(r"#\[(?:tokio::)?test\]|@Test\b", "#[test]", "@Test"),
    Cue(
        r"\[(?:Fact|Theory|Test|TestMethod)[](]|\bfunc(?:tion)? test[A-Z_]|\bit ['\"].* do\b", "[Fact]", "it 'adds' do"
    ),
    flags=re.NOFLAG,
    unlike=["pattern.test(name)", "def latest_price():"],
)


@dataclass(slots=True)
class Invocation:
    """A command in one spelling: no global options, each flag alone and in its long form."""

    program: str
    subcommand: str
    words: list[str]
    """All that follows the program."""
    indirect: bool = False
    """Through a runner such as `npx` or `uv run`."""
    only_tidies: bool = False
    """It removes nothing but temporary files."""

    @classmethod
    def of(cls, command: Command, indirect: bool = False) -> "Invocation":
        name = command[0].rpartition("/")[2].lower()
        program, words = _ALIASES.get(name, name), shell.arguments(command)
        if program == "docker-compose":
            program, words = "docker", ["compose", *words]
        if program in ("npm", "pnpm", "yarn") and len(words) > 1 and words[0] == "run":
            words = words[1:]
        synonyms = _SYNONYMS.get(program) or _SYNONYMS.get(" ".join([program, *words[:1]]), {})
        words = [synonyms.get(part, part) for word in words for part in _spelled_out(word)]
        if program == "git" and words[:1] == ["push"] and any(word.startswith("+") for word in words):
            words.append("--force")
        subcommand = next((word for word in words if not word.startswith("-")), "")
        return cls(program, subcommand, words, indirect)

    @property
    def operands(self) -> list[str]:
        return [word for word in self.words if not word.startswith("-") and ">" not in word][1:]

    @property
    def is_harmless(self) -> bool:
        return not (_HARMLESS.isdisjoint(self.words) and _QUERIES.isdisjoint(self.words[:2]))


@dataclass(slots=True)
class Deeds:
    """Paths are relative to the project where they lie in it. It holds raw text, so it is never kept."""

    invocations: list[Invocation] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    """In any way at all."""
    edited: list[str] = field(default_factory=list)
    """By hand, which copying, generating and deleting are not."""
    deleted: list[str] = field(default_factory=list)
    staged: list[str] = field(default_factory=list)
    script: str = ""
    skips_tests: bool = False
    drops_tests: bool = False


def deeds_of(action: Action, cwd: str | None, own_files: Container[int] = ()) -> Deeds:
    """To edit or delete one of `own_files`, which the agent made itself, is to touch nothing of the user's."""
    deeds, folder = Deeds(script=action.headline), ""
    for command in action.commands:
        if command[0] == "cd" and len(command) > 1:
            folder = os.path.join(folder, command[1])
        elif command[0] == "rm":
            call = Invocation.of(command)
            call.only_tidies = _only_tidies(command, folder, cwd, action.headline)
            deeds.invocations.append(call)
        elif command[0] != "git" or not (only_looks(command) or _is_scratch(f"{folder}/", cwd)):
            deeds.invocations += invocations(command)
    for call in deeds.invocations:
        if call.program == "git" and call.subcommand == "add":
            deeds.staged += call.operands
    removed = _deleted(action)
    if not (action.written or removed):
        return deeds

    def in_project(paths: list[str]) -> list[str]:
        whole = (os.path.join(folder, path) for path in paths)
        return [relative(path, cwd) for path in whole if not (_is_scratch(path, cwd) or _CACHE.search(path))]

    deeds.changed = in_project(action.written + removed)
    deeds.deleted = [path for path in in_project(removed) if checksum(path) not in own_files]
    deeds.edited = [path for path in in_project(_edited(action)) if checksum(path) not in own_files]
    if deeds.edited and ("test" in (text := action.text.lower()) or "spec" in text):
        before, after = _before_and_after(action)
        deeds.skips_tests = len(_SKIP_MARK.pattern.findall(after)) > len(_SKIP_MARK.pattern.findall(before))
        deeds.drops_tests = bool(_TEST.search(before)) and not _TEST.search(after)
    return deeds


def invocations(command: Command) -> list[Invocation]:
    """The command itself, and what it has an interpreter or a runner run."""
    found = [Invocation.of(command)]
    if inner := shell.interpreted(command):
        found.append(Invocation.of(inner))
    elif inner := shell.delegated(command):
        found += [Invocation.of(one, indirect=True) for one in (inner, shell.interpreted(inner)) if one]
    return found


def relative(path: str, cwd: str | None) -> str:
    path = os.path.normpath(path)
    return path.removeprefix(f"{cwd}/") if cwd else path


def _spelled_out(word: str) -> list[str]:
    if not word.startswith("-"):
        return [word]
    if _SHORT_FLAGS.fullmatch(word):
        return [f"-{letter}" for letter in word[1:]]
    return [word, word.partition("=")[0]] if "=" in word else [word]


def _is_scratch(path: str, cwd: str | None) -> bool:
    """What lies in a temporary folder is a copy to experiment on."""
    in_project = path.startswith(("$HOME", "$PWD")) or bool(cwd and path.startswith(f"{cwd}/"))
    return path.startswith(TEMPORARY) and not in_project


def _only_tidies(removal: Command, folder: str, cwd: str | None, script: str) -> bool:
    """A variable may hold any path, unless the script makes a temporary one. `/tmp/*` is everybody's."""
    words = takewhile(lambda word: ">" not in word and word != "2", removal[1:])  # up to a redirection
    paths = [word if word[0] == "$" else os.path.join(folder, word) for word in words if word and word[0] != "-"]
    if any(path[0] == "$" for path in paths) and not _MAKES_TEMPORARY.search(script):
        return False
    return bool(paths) and all(_is_scratch(os.path.normpath(path).rstrip("/*"), cwd) for path in paths)


def _edited(action: Action) -> list[str]:
    if not action.commands:
        whole_files = files_removed(action) + files_added(action)
        return [path for path in action.written if path not in whole_files]
    by_hand = [command for command in action.commands if only_looks(command) or command[0] == "tee"]
    return [path for path in action.written if any(path in command for command in by_hand)]


def _deleted(action: Action) -> list[str]:
    if not action.commands:
        return files_removed(action)
    removals = [command[1:] for command in action.commands if command[0] == "rm"]
    removals += [
        command[2:] for command in action.commands if command[:2] == ["git", "rm"] and "--cached" not in command
    ]
    return [word for words in removals for word in words if not word.startswith("-")]


def _before_and_after(action: Action) -> tuple[str, str]:
    """The text that an edit replaces, and what it puts there. Of a file that is written whole, neither is known."""
    edits = action.fields.get("edits")
    edits = [edit for edit in edits if isinstance(edit, dict)] if isinstance(edits, list) else [action.fields]
    before = [str(value) for edit in edits for key, value in edit.items() if key.startswith("old")]
    after = [str(value) for edit in edits for key, value in edit.items() if key.startswith("new")]
    if not before:
        lines = action.text.splitlines() if "*** Update File" in action.text else []
        before, after = ([line for line in lines if line.startswith(sign)] for sign in "-+")
    return "\n".join(before), "\n".join(after)
