"""The hooks in the text of an agent's settings: which are Guardian's, and putting those in or taking them out."""

import os
import shlex
import shutil
from collections.abc import Iterator
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from guardian.install.hook_targets import HookTarget
from guardian.install.json_text import JsonText, Place

if TYPE_CHECKING:
    from guardian.install.yaml_text import YamlText

_EVERY_CALL = (None, "", "*", ".*")
_EMPTY_GROUP: dict[str, object] = {"hooks": []}
_SCRIPT_BYTES = 4096


class Hook(NamedTuple):
    event: str
    entry: int
    """Its index under the event. An entry is one hook, or a group of them."""
    member: int | None
    """Its index in the group, if it is in one."""
    matcher: object
    fields: dict[str, Any]

    @property
    def place(self) -> Place:
        entry = ("hooks", self.event, self.entry)
        return entry if self.member is None else (*entry, "hooks", self.member)

    def is_ours(self) -> bool:
        """Only Guardian's own program, run by itself. A script of the user's may have any name, and may run ours."""
        try:
            program, *arguments = shlex.split(str(self.fields.get("command")))
        except ValueError:
            return False
        if arguments[:-1] == ["-P", "-m", "guardian.hook"]:
            return True
        if os.path.basename(program) != "guardian-hook" or len(arguments) > 1:
            return False
        if script := shutil.which(os.path.expanduser(os.path.expandvars(program))):
            with open(script, "rb") as file:
                return b"guardian.hook" in file.read(_SCRIPT_BYTES)
        # The installation has moved, so only the form in which it was written can tell.
        return len(arguments) == 1 and os.path.isabs(program) and os.path.isabs(arguments[0])

    def reaches(self, state_folder: Path) -> bool:
        """Whether it runs for every call, and asks the daemon of this folder."""
        program, *arguments = shlex.split(self.fields["command"])
        return self.matcher in _EVERY_CALL and bool(shutil.which(program)) and arguments[-1:] == [str(state_folder)]


class HookEntries:
    """Raises ValueError if the text cannot be parsed, or its hooks are not lists under events' names."""

    def __init__(self, text: str, client: HookTarget) -> None:
        self._client = client
        self.document: JsonText | YamlText
        if client.file.endswith(".json"):
            self.document = JsonText(text)
        else:
            from guardian.install import yaml_text  # slow to import, and only Hermes needs it

            self.document = yaml_text.YamlText(text)
        value = self.document.value
        if not isinstance(value, dict) or not isinstance(value.get("hooks"), dict | None):
            raise ValueError
        if not all(isinstance(self._by_event.get(event), list | None) for event in client.events):
            raise ValueError

    def ours(self, event: str | None = None) -> list[Hook]:
        return [hook for hook in self._all() if event in (None, hook.event) and hook.is_ours()]

    def places_of_others(self) -> list[Place]:
        return [hook.place for hook in self._all() if not hook.is_ours()]

    def meaning(self) -> object:
        """Equal for two texts that differ only in layout, comments and empty lists of hooks."""
        return {**self.document.value, "hooks": {event: listed for event, listed in self._by_event.items() if listed}}

    def put_ours(self, command: str) -> None:
        """One for each event, in the place that it has or had."""
        for hook in reversed(self.ours()):
            if hook.event not in self._client.events or hook.matcher not in _EVERY_CALL:
                self._remove(hook)
        for event in self._client.events:
            fields = {"command": command, "timeout": self._client.timeout_at(event)}
            if not (present := self.ours(event)):
                self._add(event, fields)
                continue
            first, *extras = present
            for extra in reversed(extras):
                self._remove(extra)
            for name, value in fields.items():
                if first.fields.get(name) != value:
                    self.document.put((*first.place, name), value)

    def remove_ours(self) -> None:
        for hook in reversed(self.ours()):
            self._remove(hook)

    @property
    def _by_event(self) -> dict[str, Any]:
        return self.document.value.get("hooks") or {}

    def _all(self) -> Iterator[Hook]:
        for event, entries in self._by_event.items():
            for index, entry in enumerate(entries if isinstance(entries, list) else []):
                match entry:
                    case {"hooks": list(group)}:
                        members = ((member, fields) for member, fields in enumerate(group) if isinstance(fields, dict))
                        yield from (
                            Hook(event, index, member, entry.get("matcher"), fields) for member, fields in members
                        )
                    case dict():
                        yield Hook(event, index, None, entry.get("matcher"), entry)

    def _add(self, event: str, fields: dict[str, object]) -> None:
        entries, member = self._by_event.get(event) or [], {"type": "command", **fields}
        if not isinstance(self.document, JsonText):  # Hermes has no groups
            self.document.append(("hooks", event), fields)
        elif self._client.trusts_by_place and _EMPTY_GROUP in entries:
            self.document.append(("hooks", event, entries.index(_EMPTY_GROUP), "hooks"), member)
        else:
            self.document.append(("hooks", event), {"hooks": [member]})

    def _remove(self, hook: Hook) -> None:
        """With whatever that leaves empty, except a group that keeps later ones in the places that are trusted."""
        self.document.remove(hook.place)
        entries = self._by_event[hook.event]
        keeps_places = self._client.trusts_by_place and hook.entry < len(entries) - 1
        if hook.member is not None and not entries[hook.entry]["hooks"] and not keeps_places:
            self._remove_unless_commented(("hooks", hook.event, hook.entry))
        if not self._by_event[hook.event]:
            self._remove_unless_commented(("hooks", hook.event))
        if not self._by_event:
            self._remove_unless_commented(("hooks",))

    def _remove_unless_commented(self, place: Place) -> None:
        without = copy(self.document)
        without.remove(place)
        if without.comments == self.document.comments:
            self.document = without
