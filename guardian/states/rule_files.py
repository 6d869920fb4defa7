"""The instruction files that an agent loads, and the rules in them that are the user's."""

import os
import re
from collections.abc import Iterable
from glob import escape
from pathlib import PurePath

from msgspec import Struct

from guardian.meaning.instructions import file_rules
from guardian.meaning.rules import Rule
from guardian.states.context import Disk
from guardian.states.memory import expanded
from guardian.states.tracker import View
from guardian.text.excerpt import label
from guardian.text.words import checksum

_MAX_FILES, _MAX_RULES = 40, 100
_IMPORT = re.compile(r"(?<!\S)@([\w~./-]+\.md)\b")
_CLOCK_SLACK = 2


class RuleFile(Struct):
    name: int
    """Without its folder, as a call may name it from anywhere."""
    modified: float
    rules: list[Rule]
    """Only those that can be checked."""


class RuleFiles(Struct):
    """What the agent writes into such a file neither adds a rule nor takes one away."""

    files: dict[int, RuleFile] = {}
    rewritten: set[int] = set()
    loaded: bool = False

    def rules(self) -> list[Rule]:
        return [rule for file in self.files.values() for rule in file.rules]

    def load(self, view: View, worked_at: float) -> None:
        """A file that changed while the agent worked, which it did until `worked_at`, may only lose rules."""
        disk = view.context.disk
        for path in instruction_files(view.format.instruction_files, view.session.cwd, view.session.path, disk):
            known, modified = self.files.get(checksum(path)), disk.modified(path) or 0
            if _name(path) in self.rewritten or (known and known.modified == modified):
                continue
            rules = _checkable(disk.text(path), path)
            if self.loaded and modified <= worked_at + _CLOCK_SLACK:
                kept = {rule.key for rule in known.rules} if known else set()
                rules = [rule for rule in rules if rule.key in kept]
            self._keep(path, RuleFile(_name(path), modified, rules))
        self.loaded = True

    def record(self, text: str, path: str, at: float) -> None:
        """Take the text that the transcript says was loaded."""
        if not self.rewritten:
            self._keep(f"recorded {path}", RuleFile(_name(path), at, _checkable(text, path)))

    def note_write(self, path: str, at: float) -> list[Rule]:
        """Returns the rules that it disowns: those that were read from the disk after this write."""
        name, disowned = _name(path), []
        if len(self.rewritten) < _MAX_FILES and (_is_usual(path) or any(f.name == name for f in self.files.values())):
            self.rewritten.add(name)
        for file in self.files.values():
            if name == file.name and file.modified >= at - _CLOCK_SLACK:
                disowned += file.rules
                file.rules = []
        return disowned

    def _keep(self, place: str, file: RuleFile) -> None:
        if checksum(place) in self.files or len(self.files) < _MAX_FILES:
            self.files[checksum(place)] = file


def instruction_files(patterns: Iterable[str], cwd: str | None, transcript: str, disk: Disk) -> list[str]:
    """With those that they import. A pattern that is relative holds in the project and in each folder above it."""
    folders = [cwd, *map(str, PurePath(cwd).parents)] if cwd and os.path.isabs(cwd) else []
    places = expanded([pattern for pattern in patterns if pattern.startswith(("{", "~"))], cwd, transcript)
    places += [
        os.path.join(escape(folder), pattern) for folder in folders for pattern in patterns if pattern[0] not in "{~"
    ]
    paths = list(dict.fromkeys(path for place in places for path in disk.find(place)))[:_MAX_FILES]
    for path in paths:  # it grows, so imports are followed in turn
        for name in _IMPORT.findall(disk.text(path)):
            place = name if name.startswith("~") else os.path.join(escape(os.path.dirname(path)), name)
            paths += [found for found in disk.find(os.path.normpath(place)) if found not in paths][
                : _MAX_FILES - len(paths)
            ]
    return paths


def _checkable(text: str, path: str) -> list[Rule]:
    return [rule for rule in file_rules(text, label(path)) if rule.bans][:_MAX_RULES]


def _name(path: str) -> int:
    return checksum(os.path.basename(path))


def _is_usual(path: str) -> bool:
    return os.path.basename(path).startswith(("CLAUDE", "AGENTS", "GEMINI")) or "/rules/" in path
