"""Splits a shell script into the commands that it runs. Nothing is ever executed or expanded.

`shlex` reads a character at a time in Python, knows no here-documents and refuses an open quote.
"""

import re
from itertools import dropwhile, pairwise

Command = list[str]
"""A program, without its folder if that is a system one, and its arguments without their quotes."""

MAX_CHARS = 4000
INTERPRETERS = frozenset(["bash", "sh", "python", "python3", "node", "ruby", "perl", "source", "."])

_HEREDOC = re.compile(r"""<<-? ?["'\\]?(\w{1,40}+)["']?([^\n]*+)\n.*?(?:^\1$|\Z)""", re.DOTALL | re.MULTILINE)
_TOKEN = re.compile(
    r"""\d?>&[\d-]|&>>?|\#[^\n]*+|>>?|[;|&\n()]|(?:[^\s;|&()>"'\\]++|"(?:[^"\\]++|\\.)*+"?|'[^']*+'?|\\.)++""",
    re.DOTALL,
)
_SEPARATORS = frozenset(";|&\n()")
_GRAMMAR = frozenset(["!", "$", "{", "}", "do", "done", "then", "else", "elif", "if", "fi", "while", "until"])
_WRAPPERS = frozenset("env /usr/bin/env time timeout nohup nice exec xargs stdbuf setsid caffeinate".split())
_WRAPPER_OPTIONS = frozenset(["-u", "-g", "-s", "-I", "-C", "--user", "--signal"])  # each takes a value
_PREAMBLE = re.compile(r"\w+=|-|\d")  # an assignment, or a wrapper's option or duration
_SHELLS = frozenset(["sh", "bash", "zsh", "dash"])
_SCRIPT_FOLLOWS = re.compile(r"-[a-z]*c")
_UNWRAPPED = _SHELLS | {"git", "eval", "command"}
# The options that may stand before a subcommand and take a value.
_GLOBAL_OPTIONS = {
    program: frozenset(options.split())
    for programs, options in {
        "git": "-C -c --git-dir --work-tree",
        "kubectl helm": "-n --namespace --context --kube-context --kubeconfig",
        "docker podman": "-H --host -c --context",
        "npm pnpm yarn bun": "--prefix -w --workspace -F --filter -C --dir --cwd",
        "uv poetry": "--directory --project -C --with --python",
        "aws gcloud": "--profile --region --project",
        "make": "-C -f",
        "gh": "-R --repo",
    }.items()
    for program in programs.split()
}
_RUNNERS = frozenset(
    ["npx", "bunx", "uvx", "uv run", "poetry run", "pipenv run", "bundle exec", "pnpm exec", "pnpm dlx", "npm exec"]
)


def commands(script: str) -> list[Command]:
    if "<<" in script:
        script = _HEREDOC.sub(r"\2", script[: 10 * MAX_CHARS])
    found: list[Command] = []
    words: Command = []
    is_value = False
    for token in (*_TOKEN.findall(script, 0, MAX_CHARS), ";"):
        if token in _SEPARATORS:
            if words:
                found += _unwrapped(words) if words[0] in _UNWRAPPED else [words]
            words = []
        elif token[0] == "#" or token == "\\\n":
            continue
        elif words:
            words.append(token.strip("\"'"))
        elif is_value or token in _WRAPPER_OPTIONS:
            is_value = not is_value
        elif token == "sudo":
            found.append([token])
        elif not (token in _GRAMMAR or token in _WRAPPERS or _PREAMBLE.match(token)):
            words.append(token.strip("\"'").removeprefix("/usr").removeprefix("/bin/"))
    return found


def program(command: Command) -> str:
    """What a command runs: the script, if an interpreter stands before it."""
    return command[1] if command[0] in INTERPRETERS and len(command) > 1 else command[0]


def arguments(command: Command) -> list[str]:
    """Those that follow the global options: `delete pod` for `kubectl -n prod delete pod`."""
    valued, at = _GLOBAL_OPTIONS.get(command[0].rpartition("/")[2]), 1
    while valued and at < len(command) - 1 and command[at].startswith("-"):
        at += 2 if command[at] in valued else 1
    return command[at:]


def interpreted(command: Command) -> Command:
    """What an interpreter is given to run, if anything: `pip list` for `python -m pip list`."""
    if command[0].rpartition("/")[2] not in INTERPRETERS or "-c" in command[:2] or "-e" in command[:2]:
        return []
    return list(dropwhile(_is_option, command[1:]))


def delegated(command: Command) -> Command:
    """What a runner is given to run, if anything: `prisma db push` for `npx prisma db push`."""
    words = [command[0], *arguments(command)]
    size = 1 if words[0] in _RUNNERS else 2
    return list(dropwhile(_is_option, words[size:])) if " ".join(words[:size]) in _RUNNERS else []


def _is_option(word: str) -> bool:
    return word.startswith("-")


def _unwrapped(command: Command) -> list[Command]:
    """The commands inside `bash -c '...'` and `eval`, and `git push` for `git -C dir push`."""
    if command[0] == "git":
        return [["git", *arguments(command)]]
    if command[0] in _SHELLS:
        script = next((text for flag, text in pairwise(command[1:5]) if _SCRIPT_FOLLOWS.fullmatch(flag)), None)
        return [command] if script is None else commands(script)
    if len(command) == 1 or _is_option(command[1]):  # `command -v` only asks
        return [command]
    inner = list(dropwhile(("eval", "command").__contains__, command))
    return commands(" ".join(inner)) if command[0] == "eval" else [inner or command]
