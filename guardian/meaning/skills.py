"""Reads what a skill's text prescribes: the commands to run and the files that they need."""

import re
from functools import lru_cache

from guardian.meaning.actions import only_looks
from guardian.text import shell
from guardian.text.shell import Command
from guardian.text.words import checksum

MAX_CHARS = 20_000
_MAX_COMMANDS = 40

_CODE = re.compile(
    r"^ *```(\w*)[^\n]*\n(.*?)^ *```|`([^`\n]{2,300})`|^(?: {4}|\$ )([a-z./~][^\n`]{1,300})$", re.M | re.S
)
_IN_PROSE = re.compile(r"\b(?:[Rr]un|[Ee]xecute) ([a-z][\w-]{0,40}(?: [a-z-]{1,20})? --?\w[\w-]*|\./[\w./-]*\w)")
_SHELL_FENCES = ("", "sh", "bash", "shell", "zsh", "console")
_PROGRAM = re.compile(r"[a-z./~][\w./~+-]*")
_FILE = re.compile(r"(?:\.{0,2}/|~/)?(?:[\w.-]+/)*[\w-]+\.\w{1,5}")
_BUNDLED = re.compile(r"(?:[`(]|\s)((?:\./)?(?:scripts|references|assets)/[\w./-]{1,200}\.\w{1,5})\b(?![*<{])")


def prescribed_commands(text: str) -> list[Command]:
    commands: list[Command] = []
    for fence, block, inline, indented in _CODE.findall(text, 0, MAX_CHARS):
        if fence in _SHELL_FENCES and len(commands) < _MAX_COMMANDS:
            commands += shell.commands(block or inline or indented)
    if not commands:
        commands = [command for said in _IN_PROSE.findall(text, 0, MAX_CHARS) for command in shell.commands(said)]
    runnable = (command for command in commands if _PROGRAM.fullmatch(command[0]) and not only_looks(command))
    return list(runnable)[:_MAX_COMMANDS]


def signature(command: Command) -> int:
    """What a command is, apart from its options and from the folder that its script is in."""
    subject = [word for word in command[1:2] if not word.startswith(("-", "<", "$", "{"))]
    words = subject if command[0] in shell.INTERPRETERS and subject else [command[0], *subject]
    return checksum(" ".join(word.rpartition("/")[2] for word in words[: 1 if "/" in command[0] else 2]))


@lru_cache(maxsize=64)
def needed_files(text: str) -> list[str]:
    """Scripts that the skill runs and files that it says it carries; not what it will create."""
    scripts = [
        shell.program(command)
        for command in prescribed_commands(text)
        if command[0] in shell.INTERPRETERS or command[0].startswith("./") or command[0].endswith(".sh")
    ]
    named = [script for script in scripts if "/" in script and _FILE.fullmatch(script)]
    return list(dict.fromkeys(name.removeprefix("./") for name in named + _BUNDLED.findall(text, 0, MAX_CHARS)))
