"""The programs that a script really starts, behind whatever wraps them, each in one spelling."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import dropwhile, pairwise, takewhile
from typing import TypeVar

from guardian.meaning import edits, git
from guardian.meaning.effects import Run, locate, place_of
from guardian.text import bash
from guardian.text.bash import Command
from guardian.text.regexes import Regex

Via = tuple[str, ...]
T = TypeVar("T")


def _by_program(table: dict[str, str]) -> dict[str, frozenset[str]]:
    return {name: frozenset(words.split()) for names, words in table.items() for name in names.split()}


# Each starts the program that follows it. Beside it stand those of its options that take a value.
_WRAPPERS = _by_program(
    {
        "nohup setsid exec command builtin coproc caffeinate time cross-env rtk source .": "",
        "strace dotenv xvfb-run parallel": "-e -o -j",
        "sudo doas": "-u -g -D --user --group",
        "env": "-u -C --unset --chdir",
        "timeout gtimeout flock": "-s -k -w --signal --kill-after",
        "nice ionice stdbuf watch": "-n -c -i -o -e",
        "xargs": "-I -n -P -L -d -a",
        "npx bunx uvx": "-p --package --from --with --python",
        "python": "-W -X",
        "node ruby perl": "-r -I --require --import --loader",
        "bash sh zsh dash": "-o -eo -euo -euxo",
    }
)
# Each does so under one of these subcommands.
_RUNNERS = _by_program(
    {"uv poetry pipenv pdm hatch pipx conda mamba op doppler": "run", "bundle npm pnpm yarn mise": "exec dlx"}
)
_RUNNER_OPTIONS = frozenset("--with --python -p -n --project --directory --extra --group --package --env-file".split())
_SHELLS = ("bash", "sh", "zsh", "dash", "su", "script")  # the last two take `-c` as a shell does
_CODE_FLAGS = {
    **dict.fromkeys(_SHELLS, Regex(r"-[a-z]*c")),
    "python": Regex(r"-[A-Z]*c"),
    **dict.fromkeys(("node", "ruby", "perl", "rscript"), Regex(r"-\w*[eE]|--eval")),
}
_NOT_WRAPPING = {"command": ("-v", "-V"), "node": ("--test", "--check", "-p"), **dict.fromkeys(_SHELLS, ("-n",))}
# The options that may stand before a subcommand and take a value.
_VALUED_OPTIONS = _by_program(
    {
        **git.VALUED_OPTIONS,
        "kubectl helm": "-n --namespace --context --kube-context --kubeconfig",
        "docker podman": "-H --host -c --context",
        "npm pnpm yarn bun": "--prefix -w --workspace -F --filter -C --dir --cwd",
        "uv poetry": "--directory --project -C --with --python",
        "aws gcloud": "--profile --region --project",
        "make": "-C -f",
    }
)
_VALUED_FLAGS = {
    **{command: frozenset(flags.split()) for command, flags in git.VALUED_FLAGS.items()},
    **_by_program(
        {
            "cp mv ln install": "-t -m -o -g",
            "rsync": "-e --exclude --include --filter --exclude-from",
            "touch truncate": "-r -d -t -s",
            "sed perl": "-e",
            "curl sort": "-o --output",
            "wget": "-O -P",
            "unzip": "-d",
            "tar": "-C",
        }
    ),
}
_FOLDER_OPTIONS = frozenset(["-C", "--chdir", "--directory", "--prefix", "--dir", "--cwd"])
_LONG_FLAGS = {
    **git.LONG_FLAGS,
    "rm": {"-f": "--force", "-r": "--recursive", "-R": "--recursive"},
    "npm": {"-g": "--global"},
    "rsync": {"-n": "--dry-run"},
    "docker compose": {"-v": "--volumes"},
    "sed": {"--in-place": "-i"},
    "yq": {"--inplace": "-i"},
}
_ALIASES = {"gradlew": "gradle", "mvnw": "mvn", "gsed": "sed"}
_VERSIONED = Regex(r"(python|pip)[\d.]+")
_SHORT_FLAGS = Regex(r"-[a-zA-Z]{1,5}")
_ASSIGNMENT = Regex(r"\w+=")
_PLAIN_NAME = Regex(r"[a-z][\w.-]*")
_LOOKING = frozenset(
    "cat head tail less nl sed awk grep egrep rg ag find fd ls tree wc sort uniq cut tr jq diff cmp stat file"
    " which pwd date cd echo printf true : test [".split()
)
_NOT_LOOKING = {"sed": ("-i",), "awk": ("-i",), "sort": ("-o",), "find": ("-delete",)}
_NO_COMMAND = Command([""])
_MAX_WRAPPERS = 8
_MAX_NESTING = 4
_MAX_WORDS = 200


def runs_in(script: str, folder: str, root: str | None) -> Iterator[tuple[Run, Command]]:
    """Each run with the command that it was read from."""
    for command, via in _unwrapped(script, folder, via=(), nesting=0):
        yield _run_of(command, via, root), command


def plain_flags(run: Run) -> set[str]:
    """Each flag once, in the spelling that all its others imply: `--recursive` and `--force` for `rm -rf`."""
    synonyms = _entry(_LONG_FLAGS, run.program, run.words) or {}
    return {synonyms.get(flag, flag) for flag in run.flags if len(flag) == 2 or not _SHORT_FLAGS.fullmatch(flag)}


def _unwrapped(script: str, folder: str, via: Via, nesting: int) -> Iterator[tuple[Command, Via]]:
    for before, command in pairwise([_NO_COMMAND, *bash.commands(script, folder)]):
        wrappers = (*via, *_strip_wrappers(command))
        program = _program(command.words[0])
        if before.then == "|" and program in _CODE_FLAGS:
            command.stdin = command.stdin or _printed_by(before)
        inner = _script_in(program, command)
        if not inner or nesting == _MAX_NESTING:
            yield command, wrappers
            if program == "find" and (each := _for_each_found(command)):
                yield each, (*wrappers, program, *_strip_wrappers(each))
            elif program in ("python", "node") and nesting < _MAX_NESTING:
                for started in edits.commands_in(_code(program, command)):
                    yield from _unwrapped(started, command.folder, (*wrappers, program), nesting + 1)
            continue
        found = [*_unwrapped(inner, command.folder, (*wrappers, program), nesting + 1)]
        for one, _ in found:
            one.env = command.env | one.env
            one.hidden |= command.hidden
            one.background |= command.background
        if found:
            last, _ = found[-1]
            last.then = command.then
            last.redirects += command.redirects
        yield from found


def _script_in(program: str, command: Command) -> str:
    """The script that a command only passes on. A first word with spaces is one, as after `watch` or in `$command`."""
    if program in _SHELLS or program == "eval":
        return _code(program, command)
    name, space, _ = command.words[0].partition(" ")
    return " ".join(command.words) if space and _PLAIN_NAME.fullmatch(name) else ""


def _printed_by(command: Command) -> str:
    """If the script itself shows it."""
    program, *words = command.words
    if program not in ("echo", "printf"):
        return command.stdin if program == "cat" and not words else ""
    text = " ".join(dropwhile(lambda word: word in ("-e", "-n", "%s", "%s\\n"), words))
    return text.replace("\\n", "\n")


def found_by(words: Sequence[str]) -> str:
    """A pattern for the paths that `find` is to find, or blank if that may be any."""
    folder = words[0] if words and not words[0].startswith("-") else "."
    name = dict(pairwise(words)).get("-name")
    if name:
        return f"{folder}/{name}"
    return "" if folder == "." else folder


def _for_each_found(find: Command) -> Command | None:
    after = dropwhile(lambda word: word not in ("-exec", "-execdir"), find.words)
    words = [*takewhile(lambda word: word not in (";", "+"), after)][1:]
    path = found_by(find.words[1:])
    return Command([path if word == "{}" else word for word in words], find.folder, hidden=True) if words else None


def _strip_wrappers(command: Command) -> list[str]:
    """Takes the wrappers off a command's words, and returns them."""
    wrappers: list[str] = []
    while len(wrappers) < _MAX_WRAPPERS:
        name, words = _program(command.words[0]), command.words[1:]
        valued = _WRAPPERS.get(name)
        if name in _RUNNERS:
            own = _VALUED_OPTIONS.get(name, frozenset())
            if (at := _after_options(words, own)) < len(words) and words[at] in _RUNNERS[name]:
                name, valued = f"{name} {words.pop(at)}", own | _RUNNER_OPTIONS
        if valued is None:
            break
        at = _after_options(words, valued)
        if name in ("timeout", "gtimeout", "flock"):  # a duration or a lock file comes first
            at += 1
        options, code_flag = words[:at], _CODE_FLAGS.get(name)
        if at >= len(words) or "-" in options or not set(options).isdisjoint(_NOT_WRAPPING.get(name, ())):
            break
        if code_flag and any(map(code_flag.fullmatch, options)):
            break
        command.env |= dict(word.split("=", 1) for word in options if _ASSIGNMENT.match(word))
        command.words, command.folder = words[at:], _folder_after(options, command.folder)
        wrappers.append(name)
    return wrappers


def _run_of(command: Command, via: Via, root: str | None) -> Run:
    path, *words = command.words[:_MAX_WORDS]
    program, folder = _program(path), command.folder
    options: list[str] = []
    if program == "docker-compose":
        program, words = "docker", ["compose", *words]
    elif program in _VALUED_OPTIONS and (at := _after_options(words, _VALUED_OPTIONS[program])) < len(words):
        options, words = words[:at], words[at:]
        folder = _folder_after(options, folder)
    if program in ("npm", "pnpm", "yarn"):
        match words:
            case ["run", script, *rest]:
                words = [script, *rest]
            case ["i", *rest]:
                words = ["install", *rest]
    operands, flags, values = _arguments(program, words)
    place, folder = place_of(folder, root), folder and locate(folder, "", root).path
    looks = program in _LOOKING and flags.isdisjoint(_NOT_LOOKING.get(program, ()))
    outputs = [redirect.path for redirect in command.redirects if redirect.is_stdout]
    return Run(
        program=program,
        path=path,
        words=tuple(words),
        operands=operands,
        flags=flags,
        values=values,
        options=tuple(options),
        via=via,
        env=command.env,
        folder="" if folder == "." else folder,
        place=place,
        code=_code(program, command),
        output=outputs[-1] if outputs else "",
        then=command.then,
        hidden=command.hidden,
        background=command.background,
        looks=looks or (program == "git" and bool(operands) and operands[0] in git.LOOKING),
    )


def _arguments(program: str, words: list[str]) -> tuple[tuple[str, ...], frozenset[str], tuple[tuple[str, str], ...]]:
    """The operands, the flags, and the flags with their values."""
    operands: list[str] = []
    flags: set[str] = set()
    values: list[tuple[str, str]] = []
    valued, rest = _entry(_VALUED_FLAGS, program, words) or (), iter(words)
    for word in rest:
        if not word.startswith("-") or " " in word.partition("=")[0]:
            operands.append(word)
            continue
        spellings = _spellings(word)
        flags.update(spellings)
        if spellings[-1] in valued:
            values.append((spellings[-1], word.partition("=")[2] or next(rest, "")))
    if flags and (synonyms := _entry(_LONG_FLAGS, program, words)):
        flags.update([synonyms[flag] for flag in flags if flag in synonyms])
    if program == "git":
        flags.update(git.implied_flags(words))
    return tuple(operands), frozenset(flags), tuple(values)


def _spellings(flag: str) -> list[str]:
    """As it was typed, and then without its value or letter by letter."""
    if flag.startswith("--"):
        return [flag, flag.partition("=")[0]]
    letters = _SHORT_FLAGS.fullmatch(flag.partition(".")[0]) if len(flag) > 2 else None  # `sed -i.bak`
    return [flag, *(f"-{letter}" for letter in letters[0][1:])] if letters else [flag]


def _entry(table: dict[str, T], program: str, words: Sequence[str]) -> T | None:
    """That of a program, or of its subcommand."""
    return table.get(program) or (table.get(f"{program} {words[0]}") if words else None)


@lru_cache(maxsize=256)
def _program(path: str) -> str:
    name = path.rpartition("/")[2].lower().removesuffix(".exe")
    return versioned[1] if (versioned := _VERSIONED.fullmatch(name)) else _ALIASES.get(name, name)


def _after_options(words: list[str], valued: frozenset[str]) -> int:
    at = 0
    while at < len(words) and (words[at].startswith("-") or _ASSIGNMENT.match(words[at])):
        at += 2 if words[at] in valued else 1
    return at


def _folder_after(options: list[str], folder: str) -> str:
    for option, value in pairwise(options):
        if option in _FOLDER_OPTIONS:
            folder = bash.joined(folder, value)
    return folder


def _code(program: str, command: Command) -> str:
    if program == "eval":
        return " ".join(command.words[1:])
    if flag := _CODE_FLAGS.get(program):
        for option, value in pairwise(command.words[1:7]):
            if flag.fullmatch(option):
                return value
    return command.stdin
