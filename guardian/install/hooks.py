"""Adding `guardian-hook` to an agent's settings file, and taking it out again."""

import json
import os
import shlex
from contextlib import suppress
from difflib import unified_diff
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from guardian.errors import UserError, reason
from guardian.install import files, launcher, ledger
from guardian.install.hook_entries import HookEntries
from guardian.install.hook_targets import TARGETS
from guardian.text.redaction import redact

_BACKUP = ".before-guardian"
_TRUST_AGAIN = " Hooks of your own have moved up, and are skipped until you start the agent and trust them again."


class Removal(NamedTuple):
    diff: str
    warning: str = ""


class AgentSettings:
    """One agent's settings file. A change's diff is empty if there was nothing to do."""

    def __init__(self, agent: str, path: Path | None = None) -> None:
        self.client = TARGETS[agent]
        self.path = path or self.client.path

    def has_hook(self) -> bool:
        return bool(self._load(self.path).ours())

    def is_current(self, state_folder: Path) -> bool:
        working = [hook for hook in self._load(self.path).ours() if hook.reaches(state_folder)]
        timeouts = {hook.event: hook.fields.get("timeout") for hook in working}
        return all(timeouts.get(event) == self.client.timeout_at(event) for event in self.client.events)

    def is_asked_at(self, event: str, state_folder: Path) -> bool:
        return any(hook.reaches(state_folder) for hook in self._load(self.path).ours(event))

    def switched_off_by(self) -> str | None:
        """The setting, if there is one, under which the agent runs no hook."""
        if not self.client.off_switch:
            return None
        keys, off = self.client.off_switch
        value = self._load(self.path).document.value
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return f"`{'.'.join(keys)}: {json.dumps(off)}` in {self.path}" if value is off else None

    def backup(self) -> Path | None:
        """The copy from before the hook. 0.2.0 kept no ledger, but always made one under the first name."""
        listed = ledger.listed()
        names = sorted(self.path.parent.glob(f"{self.path.name}{_BACKUP}*"))
        if ours := [path for path in names if path.resolve() in listed]:
            return ours[-1]
        first = self.path.with_name(self.path.name + _BACKUP)
        with suppress(UserError):
            if first.is_file() and self.path.resolve() not in listed and self._load(first):
                return first
        return None

    def install(self, state_folder: Path) -> str:
        entries = self._load(self.path)
        before, is_first = entries.document.text, not entries.ours()
        entries.put_ours(shlex.join([*launcher("guardian-hook", "guardian.hook"), str(state_folder)]))
        if (after := entries.document.text) != before:
            if is_first:
                self._keep_original()
            files.write_theirs(self.path, files.styled_like(self.path, after))
        with suppress(OSError):  # the hook makes none, and has prompts to note before the daemon first starts
            ledger.make_folder(state_folder)
        return self._diff(before, after)

    def uninstall(self) -> Removal:
        entries = self._load(self.path)
        if not entries.ours():
            return Removal("")
        before, places = entries.document.text, entries.places_of_others()
        entries.remove_ours()
        left, backup = entries.document, self.backup()
        if backup and self._says_the_same(backup, entries):
            files.write_theirs(self.path, backup.read_bytes())
        elif backup or left.value or left.comments:
            files.write_theirs(self.path, files.styled_like(self.path, left.text))
        else:
            self.path.resolve().unlink()
        if backup:
            backup.unlink()
        ledger.drop(self.path)
        ledger.tidy()
        have_moved = self.client.trusts_by_place and places != entries.places_of_others()
        return Removal(self._diff(before, left.text), _TRUST_AGAIN if have_moved else "")

    def _keep_original(self) -> None:
        """The settings file is listed too: then a backup that the ledger lacks is known to be somebody else's."""
        stale = self.backup()
        if stale and stale.resolve() in ledger.listed():
            stale.unlink()
        if self.path.exists():
            first = self.path.with_name(self.path.name + _BACKUP)
            numbered = (first.with_name(f"{first.name}.{number}") for number in count(2))
            backup = next(name for name in chain([first], numbered) if not os.path.lexists(name))
            files.write_private(backup, self.path.read_bytes())
            ledger.add(backup)
        ledger.add(self.path)

    def _says_the_same(self, backup: Path, entries: HookEntries) -> bool:
        try:
            original = self._load(backup)
        except UserError:
            return False
        return original.meaning() == entries.meaning() and original.document.comments == entries.document.comments

    def _load(self, path: Path) -> HookEntries:
        try:
            return HookEntries(files.read_text(path), self.client)
        except (ValueError, RecursionError) as error:
            where = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
            raise UserError(
                f"{path} cannot be parsed{where}, so it was left as it is. Mend it and try again."
            ) from None

    def _diff(self, before: str, after: str) -> str:
        lines = unified_diff(before.splitlines(), after.splitlines(), str(self.path), str(self.path), n=1, lineterm="")
        return "\n".join(map(redact, lines))


def present_agents() -> list[AgentSettings]:
    """Of the agents that are on this machine."""
    return [agent for agent in map(AgentSettings, TARGETS) if agent.path.parent.is_dir()]


def all_agents() -> list[AgentSettings]:
    """Also where a hook was installed under a variable, such as CODEX_HOME, that is not set now."""
    agents = list(map(AgentSettings, TARGETS))
    for path in sorted(ledger.listed() - {agent.path.resolve() for agent in agents}):
        # Claude Code's file has the same name as Gemini's, but hooks are removed from both alike.
        if name := next((name for name, target in TARGETS.items() if target.file == path.name), None):
            agents.append(AgentSettings(name, path))
    return agents


def why_it_cannot_stop(agent: str, state_folder: Path) -> str | None:
    """None if the agent's settings have it ask Guardian before each call."""
    if not (client := TARGETS.get(agent)) or not client.before_call:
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
