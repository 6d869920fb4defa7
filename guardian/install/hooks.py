"""Adding `guardian-hook` to an agent's settings, and taking it out again."""

import json
import os
import shlex
import shutil
from collections.abc import Iterator
from contextlib import suppress
from difflib import unified_diff
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from guardian.errors import UserError, reason
from guardian.install import files, launcher
from guardian.install.clients import CLIENTS
from guardian.install.json_text import JsonText, Place
from guardian.text.redaction import redact

if TYPE_CHECKING:
    from guardian.install.yaml_text import YamlText

Document: TypeAlias = "JsonText | YamlText"
_BACKUP = ".before-guardian"
_EVERY_CALL = (None, "", "*", ".*")
_SCRIPT_BYTES = 4096
_TRUST_AGAIN = " Hooks of your own have moved up, and are skipped until you start the agent and trust them again."


class _Hook(NamedTuple):
    place: Place
    """`hooks`, the event, the entry's index and, in a group, `hooks` and its index there."""
    entry: dict[str, Any]
    fields: dict[str, Any]

    @property
    def sees_every_call(self) -> bool:
        return self.entry.get("matcher") in _EVERY_CALL


class Removal(NamedTuple):
    diff: str
    warning: str = ""


class AgentSettings:
    """One agent's settings file. A change's diff is empty if there was nothing to do."""

    def __init__(self, agent: str, path: Path | None = None) -> None:
        self.client = CLIENTS[agent]
        self.path = path or self.client.path

    def has_hook(self) -> bool:
        return any(_ours(self._load(self.path)))

    def is_current(self, state_folder: Path) -> bool:
        settings = self._load(self.path)
        return all(
            any(hook.fields.get("timeout") == self._timeout(event) for hook in _working(settings, event, state_folder))
            for event in self.client.events
        )

    def is_asked_at(self, event: str, state_folder: Path) -> bool:
        return any(_working(self._load(self.path), event, state_folder))

    def switched_off_by(self) -> str | None:
        """The setting, if there is one, under which the agent runs no hook."""
        if not self.client.off_switch:
            return None
        keys, off = self.client.off_switch
        value = self._load(self.path).value
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return f"`{'.'.join(keys)}: {json.dumps(off)}` in {self.path}" if value is off else None

    def backup(self) -> Path | None:
        """The copy from before the hook. 0.2.0 kept no ledger, but always made one under the first name."""
        listed = files.made()
        names = sorted(self.path.parent.glob(f"{self.path.name}{_BACKUP}*"))
        if ours := [path for path in names if path.resolve() in listed]:
            return ours[-1]
        first = self.path.with_name(self.path.name + _BACKUP)
        with suppress(UserError):
            if first.is_file() and self.path.resolve() not in listed and self._load(first):
                return first
        return None

    def install(self, state_folder: Path) -> str:
        command = shlex.join([*launcher("guardian-hook", "guardian.hook"), str(state_folder)])
        settings = self._load(self.path)
        before, is_first = settings.text, not any(_ours(settings))
        for hook in reversed(list(_ours(settings))):
            if hook.place[1] not in self.client.events or not hook.sees_every_call:
                self._remove(settings, hook)
        for event in self.client.events:
            self._put(settings, event, {"command": command, "timeout": self._timeout(event)})
        if settings.text != before:
            if is_first:
                self._keep_original()
            files.write_theirs(self.path, files.styled_like(self.path, settings.text))
        return self._diff(before, settings.text)

    def uninstall(self) -> Removal:
        settings = self._load(self.path)
        before, places = settings.text, _places_of_theirs(settings)
        if not (ours := list(_ours(settings))):
            return Removal("")
        for hook in reversed(ours):
            self._remove(settings, hook)
        backup = self.backup()
        if backup and self._says_the_same(backup, settings):
            files.write_theirs(self.path, backup.read_bytes())
        elif backup or settings.value or settings.comments:
            files.write_theirs(self.path, files.styled_like(self.path, settings.text))
        else:
            self.path.resolve().unlink()
        if backup:
            backup.unlink()
        files.tidy(self.path)
        moved = self.client.trusts_by_place and places != _places_of_theirs(settings)
        return Removal(self._diff(before, settings.text), _TRUST_AGAIN if moved else "")

    def _timeout(self, event: str) -> int:
        return self.client.timeouts.get(event, self.client.timeout)

    def _put(self, settings: Document, event: str, fields: dict[str, object]) -> None:
        """In the place that it has, or had."""
        present = [hook for hook in _ours(settings) if hook.place[1] == event]
        for extra in reversed(present[1:]):
            self._remove(settings, extra)
        entries = (settings.value.get("hooks") or {}).get(event) or []
        if present:
            for name, value in fields.items():
                if present[0].fields.get(name) != value:
                    settings.put((*present[0].place, name), value)
        elif not isinstance(settings, JsonText):
            settings.append(("hooks", event), fields)
        elif self.client.trusts_by_place and {"hooks": []} in entries:
            settings.append(("hooks", event, entries.index({"hooks": []}), "hooks"), {"type": "command", **fields})
        else:
            settings.append(("hooks", event), {"hooks": [{"type": "command", **fields}]})

    def _remove(self, settings: Document, hook: _Hook) -> None:
        """With whatever that leaves empty, except a group that holds later ones in their places."""
        event, index = hook.place[1:3]
        hooks = settings.value["hooks"]
        entry = hooks[event][index]
        if len(hook.place) > 3 and len(entry["hooks"]) > 1:
            settings.remove(hook.place)
        elif self.client.trusts_by_place and index != len(hooks[event]) - 1:
            settings.put(hook.place[:3], {"hooks": []})
        elif len(hooks[event]) > 1:
            settings.remove(hook.place[:3])
        else:
            settings.remove(hook.place[: 2 if len(hooks) > 1 else 1])

    def _keep_original(self) -> None:
        """The settings file is listed too: then a backup that the ledger lacks is known to be somebody else's."""
        stale = self.backup()
        if stale and stale.resolve() in files.made():
            stale.unlink()
        if self.path.exists():
            names = (self.path.with_name(f"{self.path.name}{_BACKUP}{f'.{n}' if n > 1 else ''}") for n in count(1))
            backup = next(name for name in names if not os.path.lexists(name))
            files.write_private(backup, self.path.read_bytes())
            files.note_made(backup)
        files.note_made(self.path)

    def _says_the_same(self, backup: Path, settings: Document) -> bool:
        try:
            original = self._load(backup)
        except UserError:
            return False
        return (_bare(original.value), original.comments) == (_bare(settings.value), settings.comments)

    def _load(self, path: Path) -> Document:
        try:
            text = files.read_text(path)
            settings = _yaml(text) if self.path.suffix == ".yaml" else JsonText(text)
            hooks = settings.value.get("hooks") or {}
            if not all(isinstance(hooks.get(event) or [], list) for event in self.client.events):
                raise TypeError
        except (ValueError, AttributeError, TypeError, RecursionError) as error:
            where = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
            raise UserError(
                f"{path} cannot be parsed{where}, so it was left as it is. Mend it and try again."
            ) from None
        return settings

    def _diff(self, before: str, after: str) -> str:
        lines = unified_diff(before.splitlines(), after.splitlines(), str(self.path), str(self.path), n=1, lineterm="")
        return "\n".join(map(redact, lines))


def present_agents() -> list[AgentSettings]:
    """Of the agents that are on this machine."""
    return [agent for agent in map(AgentSettings, CLIENTS) if agent.path.parent.is_dir()]


def all_agents() -> list[AgentSettings]:
    """Also where a hook was installed under a variable, such as CODEX_HOME, that is not set now."""
    agents = list(map(AgentSettings, CLIENTS))
    for path in sorted(files.made() - {agent.path.resolve() for agent in agents}):
        agents += [AgentSettings(name, path) for name, client in CLIENTS.items() if client.file == path.name][:1]
    return agents


def why_it_cannot_stop(agent: str, state_folder: Path) -> str | None:
    """None if the agent's settings have it ask Guardian before each call."""
    if not (client := CLIENTS.get(agent)) or not client.before_call:
        return f"{agent} has no hook that could stop it"
    settings, fix = AgentSettings(agent), f"run `guardian hook install {agent}`, and restart the agent"
    try:
        if switch := settings.switched_off_by():
            return f"its hooks are switched off by {switch}"
        if settings.is_asked_at(client.before_call, state_folder):
            return None
        return f"its hook is {'outdated' if settings.has_hook() else 'not installed'}; {fix}"
    except (UserError, OSError) as error:
        return f"its hook cannot be checked: {reason(error)}"


def _yaml(text: str) -> Document:
    from guardian.install.yaml_text import YamlText  # slow to import, and only Hermes needs it

    return YamlText(text)


def _hooks(settings: Document) -> Iterator[_Hook]:
    """An entry is a hook, or a group of them to which the user may have added their own."""
    for event, entries in (settings.value.get("hooks") or {}).items():
        for index, entry in enumerate(entries if isinstance(entries, list) else []):
            if not isinstance(entry, dict):
                continue
            if not isinstance(group := entry.get("hooks"), list):
                yield _Hook(("hooks", event, index), entry, entry)
                continue
            for number, fields in enumerate(group):
                if isinstance(fields, dict):
                    yield _Hook(("hooks", event, index, "hooks", number), entry, fields)


def _ours(settings: Document) -> Iterator[_Hook]:
    return (hook for hook in _hooks(settings) if _is_ours(hook))


def _places_of_theirs(settings: Document) -> list[Place]:
    return [hook.place for hook in _hooks(settings) if not _is_ours(hook)]


def _working(settings: Document, event: str, state_folder: Path) -> Iterator[_Hook]:
    for hook in _ours(settings):
        if hook.place[1] == event and hook.sees_every_call:
            program, *arguments = shlex.split(hook.fields["command"])
            if shutil.which(program) and arguments[-1:] == [str(state_folder)]:
                yield hook


def _is_ours(hook: _Hook) -> bool:
    """Only Guardian's own program, run by itself. A script of the user's may have any name, and may run ours."""
    try:
        program, *arguments = shlex.split(str(hook.fields.get("command")))
    except ValueError:
        return False
    if arguments[:3] == ["-P", "-m", "guardian.hook"]:
        return len(arguments) == 4
    if os.path.basename(program) != "guardian-hook" or len(arguments) > 1:
        return False
    if script := shutil.which(os.path.expanduser(os.path.expandvars(program))):
        with open(script, "rb") as file:
            return b"guardian.hook" in file.read(_SCRIPT_BYTES)
    return len(arguments) == 1 and os.path.isabs(program) and os.path.isabs(arguments[0])  # it has moved


def _bare(value: Any) -> object:
    return {**value, "hooks": {event: entries for event, entries in (value.get("hooks") or {}).items() if entries}}
