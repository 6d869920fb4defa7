"""The instruction files that an agent loads, and the rules in them that are the user's."""

import os
import re
from collections.abc import Iterable
from glob import escape
from pathlib import PurePath

from msgspec import Struct

from guardian.meaning.rules.instructions import file_rules
from guardian.meaning.rules.rule import Rule
from guardian.states.context import Disk
from guardian.states.memory import expanded
from guardian.states.tracker import View
from guardian.text.excerpt import label
from guardian.text.words import checksum

_MAX_FILES, _MAX_RULES = 40, 100
_IMPORT = re.compile(r"(?<!\S)@([\w~./-]+\.md)\b")
_USUAL_NAMES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md")
_CLOCK_SLACK = 2


class RuleFile(Struct):
    path: str
    modified: float
    rules: list[Rule]
    """Only those that can be checked."""
    recorded: bool = False
    """The transcript gave its text."""


class RuleFiles(Struct):
    """What the agent writes into such a file neither adds a rule nor takes one away."""

    files: list[RuleFile] = []
    rewritten: set[int] = set()
    """The names of those that the agent has written to, without folders, as a call may name one from anywhere."""
    loaded: bool = False

    def rules(self) -> list[Rule]:
        return [rule for file in self.files for rule in file.rules]

    def load(self, view: View) -> None:
        session, disk = view.session, view.context.disk
        for path in instruction_files(view.format.instruction_files, session.cwd, session.path, disk):
            self.files.append(RuleFile(label(path), disk.modified(path) or 0, _checkable(disk.text(path), path)))
        self.loaded = True

    def refresh(self, disk: Disk, worked_at: float) -> None:
        """A file that changed while the agent worked, which it did until `worked_at`, may only lose rules."""
        for file in self.files:
            if file.recorded or _name(file.path) in self.rewritten:
                continue
            if (modified := disk.modified(file.path) or 0) != file.modified:
                known = {rule.key for rule in file.rules}
                is_the_users = modified > worked_at + _CLOCK_SLACK
                rules = _checkable(disk.text(file.path), file.path)
                file.modified, file.rules = modified, [rule for rule in rules if is_the_users or rule.key in known]

    def record(self, text: str, path: str, at: float) -> None:
        if not self.rewritten:  # a client reads the files again after a compaction
            others = [file for file in self.files if not (file.recorded and file.path == label(path))]
            self.files = [*others[:_MAX_FILES], RuleFile(label(path), at, _checkable(text, path), recorded=True)]

    def note_write(self, path: str, at: float) -> list[Rule]:
        """Returns the rules that it disowns: those that were read from the disk after this write."""
        written = [file for file in self.files if _name(file.path) == _name(path)]
        if written or os.path.basename(path) in _USUAL_NAMES:
            self.rewritten.add(_name(path))
        disowned = []
        for file in written:
            if not file.recorded and file.modified >= at - _CLOCK_SLACK:
                disowned += file.rules
                file.rules = []
        return disowned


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
            new = [found for found in disk.find(os.path.normpath(place)) if found not in paths]
            paths += new[: _MAX_FILES - len(paths)]
    return paths


def _checkable(text: str, path: str) -> list[Rule]:
    return [rule for rule in file_rules(text, label(path)) if rule.bans][:_MAX_RULES]


def _name(path: str) -> int:
    return checksum(os.path.basename(path))
