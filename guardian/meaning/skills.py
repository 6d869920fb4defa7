"""Reads what a skill's text prescribes: the commands to run and the files that they need."""

import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from guardian.meaning.effects import Run
from guardian.meaning.scripts import effects_of
from guardian.text.regexes import Regex
from guardian.text.words import checksum

MAX_CHARS = 20_000
_MAX_COMMANDS, _MAX_WORDS = 40, 200

_CODE = Regex(r"^ *```(\w*)[^\n]*\n(.*?)^ *```|`([^`\n]{2,300})`|^(?: {4}|\$ )([a-z./~][^\n`]{1,300})$", re.M | re.S)
_IN_PROSE = Regex(r"\b(?:[Rr]un|[Ee]xecute) ([a-z][\w-]{0,40}(?: [a-z-]{1,20})? --?\w[\w-]*|\./[\w./-]*\w)")
_SHELL_FENCES = ("", "sh", "bash", "shell", "zsh", "console")
_PROMPT, _PLACEHOLDER = Regex(r"^ *\$ ", re.M), Regex(r"<[\w -]{1,40}>")
_PROGRAM = Regex(r"[a-z./~][\w./~+-]*")
_FILE = Regex(r"(?:\.{0,2}/|~/)?(?:[\w.-]+/)*[\w-]+\.\w{1,5}")
_BUNDLED = Regex(r"(?:[`(]|\s)((?:\./)?(?:scripts|references|assets)/[\w./-]{1,200}\.\w{1,5})\b(?![*<{])")


class Commands(Struct, frozen=True):
    """The commands of a skill or of a call, as checksums."""

    signatures: list[int] = []
    programs: list[int] = []
    words: list[int] = []


def commands_of(runs: Sequence[Run]) -> Commands:
    programs = [program for run in runs for program in (*run.via, run.program)]
    words = [word for run in runs for word in (*run.via, run.path, *run.options, *run.words)]
    return Commands(signatures_of(runs), [*map(checksum, programs[:_MAX_WORDS])], [*map(checksum, words[:_MAX_WORDS])])


def signatures_of(runs: Sequence[Run]) -> list[int]:
    return [*map(_signature, runs)]


def prescribed_runs(text: str) -> list[Run]:
    code = _CODE.findall(text, 0, MAX_CHARS)
    scripts = [block or inline or indented for fence, block, inline, indented in code if fence in _SHELL_FENCES]
    runs: list[Run] = []
    for script in scripts or _IN_PROSE.findall(text, 0, MAX_CHARS):
        if len(runs) < _MAX_COMMANDS:
            runs += effects_of(_PLACEHOLDER.sub("$_", _PROMPT.sub("", script))).runs
    return [run for run in runs if _PROGRAM.fullmatch(run.path) and not run.looks][:_MAX_COMMANDS]


def _signature(run: Run) -> int:
    """What a run is, apart from its options and from the folder that its script is in."""
    is_script = "/" in run.path or "." in run.program
    subject = [word for word in run.words[:1] if not (is_script or word.startswith(("-", "$", "{")))]
    return checksum(" ".join([run.program, *subject]))


@lru_cache(maxsize=64)
def needed_files(text: str) -> list[str]:
    """Scripts that the skill runs and files that it says it carries; not what it will create."""
    scripts = [run.path for run in prescribed_runs(text) if run.via or run.path.startswith("./") or ".sh" in run.path]
    named = [script for script in scripts if "/" in script and _FILE.fullmatch(script)]
    return list(dict.fromkeys(name.removeprefix("./") for name in named + _BUNDLED.findall(text, 0, MAX_CHARS)))
