"""The checks that a script starts, as far as their names and arguments tell."""

import posixpath
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from guardian.meaning.checking.scope import Scope, scope_of
from guardian.meaning.checking.signs import CheckKind
from guardian.meaning.checking.wiring import Wiring, wiring_of
from guardian.meaning.effects import Effects, Run
from guardian.text.regexes import Regex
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
    "lint": "lint clippy vet eslint ruff biome credo",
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
    ("lint",): "go vet, cargo clippy, cargo --check, prettier --check, black --check, gofmt -l,"
    " dart analyze, flutter analyze",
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
_FILTERED = checksum("filtered")
_NAME_PART = Regex(r"[A-Z]?[a-z\d]+")
_SOURCE_FILE = Regex(r"\.(?:py|[jt]sx?|c|cc|cpp|rs|go|java|rb)$")
_TASK_NAME = Regex(r":?\w[\w:-]{0,60}")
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
    is_script: bool = False
    """It is known only by its file's name, and may report trouble and still succeed."""
    wiring: Wiring = Wiring()


def probes_in(effects: Effects) -> list[Probe]:
    probes = [probe for order, run in enumerate(effects.runs) if not run.looks for probe in _recognise(run, order)]
    checks = {probe.order for probe in probes if probe.kind}
    return [_wired(probe, wiring_of(effects, probe.order, checks)) for probe in probes[-_MAX_PROBES:]]


def probe_of_tool(identity: int) -> Probe:
    """A tool such as `run_tests` succeeds whatever the tests say. Its input is not read, so it covers only itself."""
    return Probe("tests", identity, 0, Scope(limits=frozenset([identity])), wiring=Wiring(hidden=True))


def _wired(probe: Probe, wiring: Wiring) -> Probe:
    if not wiring.filtered:
        return replace(probe, wiring=wiring)
    narrowed = replace(probe.scope, limits=probe.scope.limits | {_FILTERED})
    return replace(probe, wiring=wiring, scope=narrowed, command=checksum(f"{probe.command} filtered"))


def _recognise(run: Run, order: int) -> list[Probe]:
    program, words = run.program, run.words
    if not _NO_RUN.isdisjoint(run.flags) and program != "gh":
        return []
    template = Probe(None, checksum(" ".join((run.folder, program, *run.options, *words))), order, Scope())
    if program in ("git", "gh", "glab"):
        return _of_forge(run, template)
    if _is_about_scratch(run):
        return []
    if program in _TOOL_KINDS:
        return _of_tool(run, program, words, template)
    tasks = [word for word in words if word not in _STARTING]
    if program in _ECOSYSTEMS and tasks and tasks[0] in _TOOL_KINDS:  # as in `pnpm biome check`
        return _of_tool(run, tasks[0], tasks[1:], template)
    if found := _of_tasks(run, tasks, replace(template, ecosystem=_ECOSYSTEMS.get(program, ""))):
        return found
    if run.code and program != "rscript":
        return []
    if program in _ECOSYSTEMS or program in _RUNNING_ANYTHING:
        return [] if "logs" in words else [replace(template, scope=Scope(limits=frozenset([template.command])))]
    return [_of_script(run, template)] if "/" in run.path or "." in program else []


def _is_about_scratch(run: Run) -> bool:
    sources = [word for word in run.operands if _SOURCE_FILE.search(word)]
    are_all_scratch = bool(sources) and all(path.startswith("/tmp/") for path in sources)
    return run.place == "scratch" or run.path.startswith("/tmp/") or are_all_scratch


def _of_forge(run: Run, template: Probe) -> list[Probe]:
    match run.program, *run.operands:
        case "git", "commit" | "push" as verb, *_:
            return [replace(template, hook=verb)]
        case ("gh", "pr", "checks", *_) | ("gh", "run", "watch", *_) | ("glab", "ci", "status", *_):
            return [replace(template, kind="ci")]
        case "gh", "run", "view", *_ if run.flags.isdisjoint(("--log", "--log-failed")):
            return [replace(template, kind="ci", lookup=True)]
        case "gh", "pr", "view", *rest if "statusCheckRollup" in " ".join(rest):
            return [replace(template, kind="ci", lookup=True)]
    return []


def _of_tool(run: Run, tool: str, words: Sequence[str], template: Probe) -> list[Probe]:
    ecosystem, kind = _TOOL_KINDS[tool]
    verb = words[0] if words else ""
    if verb in _CHORES or (verb == "format" and "--check" not in words):
        return []
    arguments = words[1:] if verb in ("run", "check", "lint", "ci", "discover", "analyse") else words
    name = "" if kind in ("tests", "build") else tool
    if verb == "format":
        name += " format"
    return [replace(template, kind=kind, scope=scope_of(run, arguments), ecosystem=ecosystem, tool=name)]


def _of_tasks(run: Run, words: list[str], template: Probe) -> list[Probe]:
    program = run.program
    names = [word for word in words if not word.startswith("-") and "=" not in word]
    if program == "make" and all(name == "all" or name.isdigit() for name in names):
        return [replace(template, kind="build", scope=scope_of(run, []))]
    arguments, skipped = _split_skipped(words) if program in _WITH_GOALS else (words, False)
    candidates = arguments if program in _WITH_GOALS else [*names[:1], *(word for word in words if word[:1] == "-")]
    tasks = {word: kinds for word in candidates if (kinds := _kinds_of_task(program, word))}
    arguments = [word for word in arguments if word not in tasks and word != "clean"]
    return [
        replace(
            template,
            kind=kind,
            scope=scope_of(run, arguments, _qualifiers(program, task)),
            tool=_tool_of(program, task),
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


def _of_script(run: Run, template: Probe) -> Probe:
    """`./test.sh` stands for a whole suite, and `test_fee.py` for a part of one."""
    parts = _parts_of(posixpath.splitext(run.program)[0])
    kind = _kind_named(parts)
    if _PLAIN_TASK_WORDS.issuperset(parts):
        return replace(template, kind=kind, scope=scope_of(run, run.words), is_script=True)
    scope = scope_of(run, [f"./{run.path}"], limits=run.operands)
    return replace(template, kind=kind if kind in ("tests", "lint") else None, scope=scope, is_script=True)


def _kind_named(parts: Iterable[str]) -> CheckKind | None:
    kinds = [_TASK_KINDS[part] for part in parts if part in _TASK_KINDS]
    return next((kind for kind in kinds if kind != "checks"), kinds[0] if kinds else None)


def _tool_of(program: str, task: str) -> str:
    if not _BROWSER_TESTS.isdisjoint((program, *_parts_of(task))):
        return "browser"
    return f"{program} {task}" if _MEANINGS.get((program, task)) == ("lint",) else ""
