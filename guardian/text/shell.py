"""Splits a shell script into the commands that it runs. Nothing is ever executed or expanded.

`shlex` reads a character at a time in Python, knows no here-documents and refuses an open quote.
"""

import re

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
_WRAPPERS = frozenset(["env", "time", "timeout", "nohup", "nice", "exec", "xargs", "sudo", "\\\n"])
_PREAMBLE = re.compile(r"\w+=|-|\d")  # an assignment, or a wrapper's option or duration
_SHELLS = frozenset(["sh", "bash", "zsh"])


def commands(script: str) -> list[Command]:
    if "<<" in script:
        script = _HEREDOC.sub(r"\2", script[: 10 * MAX_CHARS])
    found: list[Command] = []
    words: Command = []
    for token in (*_TOKEN.findall(script, 0, MAX_CHARS), ";"):
        if token in _SEPARATORS:
            if words:
                found += _unwrapped(words)
            words = []
        elif words:
            if token[0] != "#":
                words.append(token.strip("\"'"))
        elif token == "sudo":
            found.append([token])
        elif not (token in _GRAMMAR or token in _WRAPPERS or token[0] == "#" or _PREAMBLE.match(token)):
            words.append(token.strip("\"'").removeprefix("/usr").removeprefix("/bin/"))
    return found


def program(command: Command) -> str:
    """What a command runs: the script, if an interpreter stands before it."""
    return command[1] if command[0] in INTERPRETERS and len(command) > 1 else command[0]


def _unwrapped(command: Command) -> list[Command]:
    """The commands inside `bash -c '...'`, and `git push` for `git -C dir push`."""
    if command[0] in _SHELLS and len(command) > 2 and command[1] in ("-c", "-lc"):
        return commands(command[2])
    while command[0] == "git" and len(command) > 3 and command[1] in ("-C", "-c", "--no-pager"):
        del command[1 : 2 if command[1] == "--no-pager" else 3]
    return [command]
