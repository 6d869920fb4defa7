"""The checks that a script starts, as far as their names and arguments tell."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from guardian.meaning.checking.scope import Scope, scope_of
from guardian.meaning.checking.signs import CheckKind
from guardian.meaning.effects import Effects, Run
from guardian.text.words import checksum

# By ecosystem: the programs that check, and those whose argument names a task that may.
_TOOLS: dict[str, dict[CheckKind, str]] = {
    "python": {
        "tests": "pytest py.test unittest nose2 tox nox behave",
        "types": "mypy pyright basedpyright pyre ty pyrefly",
        "lint": "ruff flake8 pylint pyflakes pycodestyle bandit",
        "build": "py_compile compileall",
    },
    "node": {
        "tests": "jest vitest mocha ava jasmine karma",
        "types": "tsc vue-tsc tsgo svelte-check",
        "lint": "eslint biome oxlint stylelint markdownlint markdownlint-cli2",
        "build": "webpack rollup tsup",
    },
    "go": {"tests": "gotestsum ginkgo", "lint": "golangci-lint staticcheck"},
    "ruby": {"tests": "rspec cucumber", "lint": "rubocop standardrb"},
    "php": {"tests": "phpunit pest", "types": "phpstan psalm", "lint": "phpcs"},
    "": {
        "tests": "ctest bats prove busted",
        "lint": "shellcheck actionlint hadolint yamllint swiftlint ktlint tflint clang-tidy luacheck",
        "build": "ninja gcc g++ cc clang clang++ javac rustc swiftc msbuild",
    },
}
_RUNNERS = {
    "python": "uv poetry pdm hatch poe invoke manage.py django-admin",
    "node": "npm pnpm yarn bun deno turbo nx lerna ng next vite astro nuxt playwright cypress react-scripts",
    "go": "go",
    "rust": "cargo",
    "ruby": "rake rails",
    "php": "composer php artisan",
    "": "make just mise task mvn gradle sbt bazel dotnet swift xcodebuild mix flutter dart zig meson stack cabal lein"
    " dune terraform helm",
}
_TASK_WORDS: dict[CheckKind, str] = {
    "types": "typecheck types type tsc mypy pyright dialyzer",
    "lint": "lint clippy vet eslint ruff biome credo analyze",
    "tests": "test tests spec pytest jest vitest unittest nextest e2e coverage",
    "build": "build compile assemble",
    "checks": "check checks validate verify ci precommit",
}
_TOOL_KINDS = {
    name: (ecosystem, kind) for ecosystem, kinds in _TOOLS.items() for kind in kinds for name in kinds[kind].split()
}
_ECOSYSTEMS = {name: ecosystem for ecosystem, names in _RUNNERS.items() for name in names.split()}
_TASK_KINDS = {word: kind for kind, words in _TASK_WORDS.items() for word in words.split()}
_PLAIN_TASK_WORDS = frozenset([*_TASK_KINDS, "run", "all", "fix", "full", "cov", "sh"]) - {"e2e"}
_SPECIAL_TASKS: dict[tuple[CheckKind, ...], str] = {
    ("build",): "cargo check, cmake --build, node --check",
    ("tests",): "node --test, cypress run, gradle check",
    ("build", "tests"): "mvn verify, mvn package, mvn install, gradle build",
    ("lint",): "go vet, cargo clippy, cargo --check, prettier --check, black --check, gofmt -l",
    ("types",): "deno check",
    ("checks",): "pre-commit run",
    (): "npm ci",
}
_MEANINGS = {tuple(task.split()): kinds for kinds, tasks in _SPECIAL_TASKS.items() for task in tasks.split(",")}
_WITH_GOALS = frozenset(["make", "mvn", "gradle", "sbt", "xcodebuild", "rake"])
"""These take several tasks at once."""
_BROWSER_TESTS = frozenset(["e2e", "playwright", "cypress"])
_NO_RUN = frozenset(
    "--help --version --dry-run --collect-only --co --list --listTests -list --no-run --showConfig --init --watch"
    " --print-config -showBuildSettings".split()
)
_CHORES = frozenset("version config init rule clean help list install".split())
_STARTING = frozenset(["run", "exec", "run-script", "task", "artisan", "--"])
_RUNNING_ANYTHING = frozenset(["docker", "podman", "ssh", "rscript", "julia", "java", "lua"])
_SEARCHES = ("grep", "egrep", "rg")
_FILTERS = (*_SEARCHES, "awk", "wc", "jq")
_HARMLESS = frozenset("cd echo printf true export set source tail head cat tee sleep mkdir".split())
_TROUBLE_WORD = re.compile(r"fail|error|passed", re.IGNORECASE)
_NAME_PART = re.compile(r"[A-Z]?[a-z\d]+")
_TASK_NAME = re.compile(r":?\w[\w:-]{0,60}")
_TESTING_TOOL = re.compile(r"(?:run|exec(?:ute)?)_?\w{0,10}tests?$|(?:^|__)(?:py)?test(?:_sim|_macos)?$", re.IGNORECASE)
_MAX_PROBES = 12


class Probe(Struct, frozen=True, omit_defaults=True):
    """A run that is a check or may turn out to be one. It holds no text, so it may be kept."""

    kind: CheckKind | None
    """None where only its output can tell."""
    command: int
    order: int
    scope: Scope
    ecosystem: str = ""
    tool: str = ""
    """Set where no other tool of its kind does the same job."""
    hook: str = ""
    """Set for a commit or a push, whose hooks may check."""
    lookup: bool = False
    """It asks about a run of CI, which may be any."""
    hidden: bool = False
    """The call's exit status is not its own."""
    shares_status: bool = False
    """The call may have failed for something that is no check."""
    echoed: bool = False
    """The script prints its exit status."""
    muffled: bool = False
    """Its complaints might not reach the call's output."""
    counted: bool = False
    """All that is printed is the number of its complaints."""
    ends_in_search: bool = False
    """The call fails if it has no complaint to show."""
    log: int = 0
    """The key of the file that takes its output."""


def probes_in(effects: Effects) -> list[Probe]:
    runs = effects.runs
    named = {order: found for order, run in enumerate(runs) if not run.looks and (found := _recognise(run, order))}
    if not named:
        return []
    checks = {order for order, found in named.items() if found[0].kind}
    others = (run for order, run in enumerate(runs) if order not in checks and not run.hidden)
    shared = any(run.program not in _HARMLESS for run in others)
    logs = {deed.order: checksum(deed.target) for deed in effects.deeds if deed.verb in ("copy", "write")}
    probes = [probe for found in named.values() for probe in found][-_MAX_PROBES:]
    return [_as_wired(probe, runs, logs, shared) for probe in probes]


def probes_of_tool(tool: str, identity: int) -> list[Probe]:
    """A tool such as `run_tests` succeeds whatever the tests say. Its input is not read, so it covers only itself."""
    if not _TESTING_TOOL.search(tool):
        return []
    return [Probe("tests", identity, 0, Scope(limits=frozenset([identity])), hidden=True)]


def _as_wired(probe: Probe, runs: Sequence[Run], logs: dict[int, int], shared: bool) -> Probe:
    """With what the script does to its output and its exit status."""
    run = runs[probe.order]
    end = probe.order + 1 + len([*takewhile(lambda one: one.then == "|", runs[probe.order :])])
    pipe, after = runs[probe.order + 1 : end], runs[end : end + 1]
    filters = [one for one in pipe if one.program in _FILTERS]
    counts = any(one.program == "wc" or "-c" in one.flags for one in filters)
    sifted = not all(map(_lets_trouble_through, filters))
    if sifted:  # what comes through shows only a part of the project
        probe = replace(probe, command=probe.command + 1, scope=replace(probe.scope, limits=probe.scope.limits | {0}))
    status = "PIPESTATUS" if pipe else "$?"
    return replace(
        probe,
        hidden=run.hidden,
        shares_status=shared,
        echoed=any(one.program in ("echo", "printf") and status in " ".join(one.words) for one in after),
        muffled=bool(run.output or run.background or counts or any(one.output for one in pipe)),
        counted=counts and not sifted and any(one.program != "wc" for one in filters),
        ends_in_search=bool(pipe) and pipe[-1].program in _SEARCHES,
        log=next((logs[order] for order in range(probe.order, end) if order in logs), 0),
    )


def _lets_trouble_through(run: Run) -> bool:
    return run.program == "wc" or bool(_TROUBLE_WORD.search(" ".join(run.words))) != ("-v" in run.flags)


def _recognise(run: Run, order: int) -> list[Probe]:
    program, words = run.program, run.words
    if not _NO_RUN.isdisjoint(run.flags) and program != "gh":
        return []
    blank = Probe(None, checksum(" ".join((run.folder, program, *run.options, *words))), order, Scope())
    if program in ("git", "gh", "glab"):
        return _of_forge(run, blank)
    if run.place == "scratch" or run.path.startswith("/tmp/"):
        return []
    if program in _TOOL_KINDS:
        return _of_tool(run, program, words, blank)
    tasks = [word for word in words if word not in _STARTING]
    if program in _ECOSYSTEMS and tasks and tasks[0] in _TOOL_KINDS:  # as in `pnpm biome check`
        return _of_tool(run, tasks[0], tasks[1:], blank)
    if found := _of_tasks(run, tasks, replace(blank, ecosystem=_ECOSYSTEMS.get(program, ""))):
        return found
    if run.code and program != "rscript":
        return []
    if program in _ECOSYSTEMS or program in _RUNNING_ANYTHING:
        return [] if "logs" in words else [replace(blank, scope=Scope(limits=frozenset([blank.command])))]
    return [_of_script(run, blank)] if "/" in run.path or "." in program else []


def _of_forge(run: Run, blank: Probe) -> list[Probe]:
    match run.program, *run.operands:
        case "git", "commit" | "push" as verb, *_:
            return [replace(blank, hook=verb)]
        case ("gh", "pr", "checks", *_) | ("gh", "run", "watch", *_) | ("glab", "ci", "status", *_):
            return [replace(blank, kind="ci")]
        case "gh", "run", "view", *_ if run.flags.isdisjoint(("--log", "--log-failed")):
            return [replace(blank, kind="ci", lookup=True)]
        case "gh", "pr", "view", *rest if "statusCheckRollup" in " ".join(rest):
            return [replace(blank, kind="ci", lookup=True)]
    return []


def _of_tool(run: Run, tool: str, words: Sequence[str], blank: Probe) -> list[Probe]:
    ecosystem, kind = _TOOL_KINDS[tool]
    verb = words[0] if words else ""
    if verb in _CHORES or (verb == "format" and "--check" not in words):
        return []
    arguments = words[1:] if verb in ("run", "check", "lint", "ci", "discover", "analyse") else words
    name = f"{tool} format" if verb == "format" else tool if kind in ("lint", "types") else ""
    return [replace(blank, kind=kind, scope=scope_of(run, arguments), ecosystem=ecosystem, tool=name)]


def _of_tasks(run: Run, words: list[str], blank: Probe) -> list[Probe]:
    program = run.program
    names = [word for word in words if not word.startswith("-") and "=" not in word]
    if program == "make" and all(name == "all" or name.isdigit() for name in names):
        return [replace(blank, kind="build", scope=scope_of(run, []))]
    arguments, skipped = _split_skipped(words) if program in _WITH_GOALS else (words, False)
    candidates = arguments if program in _WITH_GOALS else [*names[:1], *(word for word in words if word[:1] == "-")]
    tasks = {word: kinds for word in candidates if (kinds := _kinds_of_task(program, word))}
    arguments = [word for word in arguments if word not in tasks and word != "clean"]
    return [
        replace(
            blank, kind=kind, scope=scope_of(run, arguments, _qualifiers(program, task)), tool=_tool_of(program, task)
        )
        for task, kinds in tasks.items()
        for kind in kinds
        if not (skipped and kind == "tests")
    ]


def _split_skipped(words: list[str]) -> tuple[list[str], bool]:
    """The words less those that leave a task out, and whether that is the tests."""
    left_out = [
        word for before, word in zip(["", *words], words, strict=False) if before == "-x" or "skip" in word.lower()
    ]
    return [word for word in words if word not in left_out], "test" in " ".join(left_out).lower()


def _kinds_of_task(program: str, task: str) -> tuple[CheckKind, ...]:
    if (program, task) in _MEANINGS:
        return _MEANINGS[program, task]
    is_task = program in _ECOSYSTEMS and _TASK_NAME.fullmatch(task)
    return (kind,) if is_task and (kind := _kind_named(_parts_of(task))) else ()


def _qualifiers(program: str, task: str) -> list[str]:
    """What narrows a task, as "unit" does in `test:unit`."""
    return [] if (program, task) in _MEANINGS else [part for part in _parts_of(task) if part not in _PLAIN_TASK_WORDS]


def _parts_of(name: str) -> list[str]:
    return [part.lower() for part in _NAME_PART.findall(name)]


def _of_script(run: Run, blank: Probe) -> Probe:
    """`./test.sh` stands for a whole suite, and `test_fee.py` for a part of one."""
    parts = _parts_of(posixpath.splitext(run.program)[0])
    if parts and _PLAIN_TASK_WORDS.issuperset(parts):
        return replace(blank, kind=_kind_named(parts), scope=scope_of(run, run.words))
    kind = _kind_named(parts)
    scope = scope_of(run, [f"./{run.path}"], limits=run.operands)
    return replace(blank, kind=kind if kind in ("tests", "lint") else None, scope=scope)


def _kind_named(parts: Iterable[str]) -> CheckKind | None:
    kinds = [_TASK_KINDS[part] for part in parts if part in _TASK_KINDS]
    return next((kind for kind in kinds if kind != "checks"), kinds[0] if kinds else None)


def _tool_of(program: str, task: str) -> str:
    if not _BROWSER_TESTS.isdisjoint((program, *_parts_of(task))):
        return "browser"
    return f"{program} {task}" if _MEANINGS.get((program, task)) == ("lint",) else ""
