"""The rules in a session's instruction files that are the user's, and since when each has stood there."""

import math
import os

from msgspec import Struct

from guardian.meaning.rules.instructions import file_rules
from guardian.meaning.rules.rule import Rule
from guardian.states.rules.loaders import MAX_FILES, loaded_files
from guardian.states.tracker import View
from guardian.text.excerpt import label
from guardian.text.words import checksum

_CLOCK_SLACK = 1  # some transcripts give only whole seconds
_WRITES_KEPT = 200


class RuleFile(Struct):
    modified: float
    rules: list[tuple[Rule, float]]
    """Those that can be checked, each with the earliest time at which it is known to have been there."""

    def binding(self, at: float) -> list[Rule]:
        return [rule for rule, since in self.rules if since <= at + _CLOCK_SLACK]

    def reread(self, text: str, modified: float) -> None:
        earlier = {rule.key: since for rule, since in self.rules}
        self.modified, self.rules = modified, [(rule, earlier.get(rule.key, modified)) for rule in _checked(text)]


class RuleFiles(Struct):
    """What the agent writes into such a file neither adds a rule nor takes one away."""

    on_disk: dict[str, RuleFile] = {}
    recorded: dict[str, list[Rule]] = {}
    """Those whose text the transcript gave."""
    listed: bool = False
    """The transcript gave all that the client loaded."""
    written: dict[int, float] = {}
    """By a file's name, since a call may reach it from anywhere: until when the agent may have written to it."""

    def rules(self, at: float) -> dict[str, list[Rule]]:
        """By file, those that bind a call made then."""
        return {path: file.binding(at) for path, file in self.on_disk.items()} | self.recorded

    def look(self, view: View, worked_at: float) -> None:
        session, disk = view.session, view.context.disk
        self.written = {name: min(until, worked_at) for name, until in self.written.items()}
        known, self.on_disk = self.on_disk, {}
        for path in loaded_files(session.format, session.root, session.path, disk, self.listed)[:MAX_FILES]:
            file, modified = known.pop(label(path), RuleFile(-1, [])), disk.modified(path) or 0
            if modified != file.modified and modified > self.written.get(_name(path), -math.inf) + _CLOCK_SLACK:
                file.reread(disk.text(path), modified)
            self.on_disk[label(path)] = file
        self.on_disk |= {path: file for path, file in known.items() if _name(path) in self.written and not self.listed}

    def record(self, text: str, path: str) -> None:
        """A client reads its files again after a compaction, with whatever the agent wrote into them."""
        if _name(path) not in self.written and (len(self.recorded) < MAX_FILES or label(path) in self.recorded):
            self.recorded[label(path)] = _checked(text)

    def note_write(self, path: str, at: float) -> None:
        if len(self.written) >= _WRITES_KEPT:
            del self.written[next(iter(self.written))]
        self.written[_name(path)] = math.inf
        for known, file in self.on_disk.items():
            if _name(known) == _name(path) and file.modified >= at - _CLOCK_SLACK:  # it was read after this write
                file.modified, file.rules = -1, [(rule, since) for rule, since in file.rules if since < file.modified]


def _checked(text: str) -> list[Rule]:
    return [rule for rule in file_rules(text) if rule.bans]


def _name(path: str) -> int:
    return checksum(os.path.basename(path))
