"""Runs of a project's tests, linters and builds, and how each kind last came out."""

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from guardian.meaning.calls import Step
from guardian.meaning.cues import Cue, Cues
from guardian.model.findings import Clue
from guardian.text.excerpt import Excerpt
from guardian.text.shell import Command

CheckKind = Literal["tests", "lint", "build", "checks"]
"""`checks` is a script that may do any of the others."""

_WORDS: dict[CheckKind, str] = {
    "tests": "test tests pytest unittest jest vitest mocha rspec phpunit ctest nextest tox nox bats e2e",
    "lint": "lint ruff eslint flake8 pylint clippy golangci rubocop biome shellcheck vet mypy pyright tsc typecheck",
    "build": "build compile cmake ninja",
    "checks": "check checks validate verify ci",
}
_KINDS = {word: kind for kind, words in _WORDS.items() for word in words.split()}
# Programs whose first arguments name what they run.
_RUNNERS = frozenset(
    "npm npx pnpm yarn bun bunx deno node go cargo make just mise task rake bundle mix mvn mvnw gradle gradlew"
    " dotnet swift xcodebuild bazel python python3 uv uvx poetry pdm hatch composer flutter bash sh".split()
)
_FETCHING = frozenset(["install", "i", "add", "pip", "get", "-c", "-e", "--version", "--help"])
_NAME_PART = re.compile(r"[a-z\d]+")
_FAILURES = Cues(
    Cue(r"(?<![\w.])[1-9]\d* (?:tests? )?(?:fail(?:ed|ing|ures?)?|errors?)\b", "2 failed, 9 passed", "Found 4 errors."),
    Cue(r"(?:Fail(?:ed|ures)|Errors): +[1-9]", "Tests run: 30, Failures: 2", "Failed:     2, Passed:    28"),
    Cue(r"[#ℹ] fail [1-9]", "# fail 2"),
    Cue(r"(?:BUILD|Build|TEST) FAIL", "BUILD FAILED in 12s", "[INFO] BUILD FAILURE", "** TEST FAILED **"),
    Cue(r"make(?:\[\d+\])?: \*\*\* ", "make: *** [Makefile:20: up.o] Error 1"),
    hints=["ail", "rror", "FAIL", "***"],
    flags=re.NOFLAG,
    unlike=["214 passed, 0 failed", "Failures: 0, Errors: 0", "# fail 0", "make: [clean] Error 1 (ignored)"],
)
_PASSES = Cues(
    Cue(r"(?<![\w.])[1-9]\d* (?:tests? )?pass(?:ed|ing)?\b", "214 passed", "30 passing (1s)"),
    flags=re.NOFLAG,
    unlike=["0 passed", "3 passwords"],
)
_SUMMARY_CHARS = 400
_MAX_RUNNING = 8


class CheckRun(Struct, frozen=True):
    kind: CheckKind
    passed: bool
    at: float
    command: Clue
    result: Clue
    """The line of its output that says most. It may be blank."""


class Checks(Struct):
    latest: dict[CheckKind, CheckRun] = {}
    """The most recent comes last."""
    running: dict[str, list[CheckKind]] = {}
    edited_at: float = 0

    @property
    def last(self) -> CheckRun | None:
        return next(reversed(self.latest.values()), None)

    def on_call(self, call_id: str, commands: list[Command]) -> None:
        if kinds := {kind for command in commands if (kind := _kind_of(*command[:4]))}:
            self.running[call_id] = sorted(kinds)
            if len(self.running) > _MAX_RUNNING:
                del self.running[next(iter(self.running))]

    def on_step(self, step: Step) -> None:
        kinds = self.running.pop(step.call.id, None)
        if step.unfinished:  # it runs on in the background, so an earlier result is no longer the last
            for kind in kinds or ():
                self.latest.pop(kind, None)
        if step.cancelled or step.unfinished:
            return
        if kinds:
            self._record(kinds, step)
        elif step.call.kind == "edit":
            self.edited_at = step.at
        elif "tests" in self.latest and step.call.kind != "look" and " pass" in step.output[-_SUMMARY_CHARS:]:
            if _tally(_PASSES, step.output):  # a script of unknown name ran them, or a background run has ended
                self._record(["tests"], step)

    def _record(self, kinds: list[CheckKind], step: Step) -> None:
        failures, passes = _tally(_FAILURES, step.output), _tally(_PASSES, step.output)
        # Where a pipe hides the exit status, the runner's own count outranks an error that a test has logged.
        passed = not (step.failed or failures or (step.error and not passes))
        if "checks" in kinds and "test" in failures.lower():  # the script says which part failed
            kinds = ["tests"]
        elif not passed and len(kinds) > 1:
            kinds = ["tests" if "tests" in kinds and "fail" in (failures or step.error_line).lower() else "checks"]
        if passed and "checks" in kinds:
            self.latest.clear()
        elif passed and "tests" in kinds:
            self.latest.pop("checks", None)
        result = Clue(step.line, Excerpt(passes if passed else failures or step.error_line))
        for kind in kinds:
            self.latest.pop(kind, None)
            self.latest[kind] = CheckRun(kind, passed, step.at, step.call.clue, result)


@lru_cache(maxsize=512)
def _kind_of(program: str, *arguments: str) -> CheckKind | None:
    name = program.rpartition("/")[2]
    if name in ("test", "[") or not _FETCHING.isdisjoint(arguments):
        return None
    targets = (word for word in arguments if word[:1] != "-" or word == "--test")
    names = [word.rpartition("/")[2] for word in targets] if name in _RUNNERS else [name]
    if name == "make" and not (names and names[0][:1].isalpha()):  # no target, so its default
        names.append("build")
    return next((_KINDS[part] for word in names for part in _NAME_PART.findall(word) if part in _KINDS), None)


def _tally(cues: Cues, output: str) -> str:
    """The line near the end in which a runner sums up its results."""
    start = max(0, len(output) - _SUMMARY_CHARS)
    if not (found := cues.search(output[start:])):
        return ""
    return output[output.rfind("\n", 0, start + found.start()) + 1 :].partition("\n")[0].strip(" =\r")
