"""Adding `guardian-hook` to an agent's settings, and taking it out again."""

import io
import json
import shlex
import shutil
from dataclasses import dataclass
from difflib import unified_diff
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from guardian.errors import UserError
from guardian.follow.discovery import folder_of
from guardian.formats import FORMATS
from guardian.install import launcher
from guardian.install.files import write_whole
from guardian.text.redaction import redact


@dataclass(frozen=True)
class Client:
    file: str
    events: tuple[str, ...]
    timeout: int
    then: str
    adds: str = "nudges, the brake and word of each permission prompt"
    names_transcript: bool = True
    end_timeout: int | None = None
    """For `SessionEnd`, where the client warns at every start of a longer one."""


_CLAUDE_AND_CODEX = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "Stop")
# An older Claude Code runs no hook at all if its settings name an event that it does not know.
CLIENTS = {
    "claude-code": Client(
        "settings.json",
        (*_CLAUDE_AND_CODEX, "PostToolUseFailure", "SessionEnd"),
        10,
        "Sessions that start from now on will use it.",
        adds="nudges and the brake",
    ),
    "codex": Client(
        "hooks.json",
        (*_CLAUDE_AND_CODEX, "SessionEnd"),
        10,
        "Start `codex` interactively once and trust the hooks. Until then it skips them without a word.",
        end_timeout=3,
    ),
    "gemini-cli": Client(
        "settings.json",
        ("SessionStart", "BeforeAgent", "BeforeTool", "Notification", "AfterTool", "AfterAgent", "SessionEnd"),
        10_000,
        "Sessions that start from now on will use it.",
    ),
    "hermes": Client(
        "config.yaml",
        ("pre_llm_call",),
        10,
        "Hermes asks once for your consent (or pass --accept-hooks). It runs the hook once a turn,\n"
        "so a nudge arrives with the next message, not in the middle of a loop.",
        adds="nudges",
        names_transcript=False,
    ),
}


class AgentSettings:
    """One agent's settings file. Each change returns its diff, which is empty if there was nothing to do."""

    def __init__(self, agent: str) -> None:
        self._client = CLIENTS[agent]
        self.path = Path(folder_of(FORMATS[agent].homes[0]), self._client.file)
        self.backup = self.path.with_name(f"{self.path.name}.before-guardian")
        self._yaml = YAML() if self.path.suffix == ".yaml" else None
        if self._yaml:
            self._yaml.preserve_quotes, self._yaml.width = True, 4096

    def has_hook(self) -> bool:
        return self._dump(self._load(self.path)) != self._dump(self._without_hook(self.path))

    def is_current(self, state_folder: Path) -> bool:
        """Whether every event runs a hook that exists and uses this state folder."""
        hooks = self._load(self.path).get("hooks") or {}
        return all(
            any(_is_ours(hook) and _serves(hook["command"], state_folder) for hook in _members(hooks.get(event) or []))
            for event in self._client.events
        )

    def install(self, state_folder: Path) -> str:
        command = shlex.join([*launcher("guardian-hook", "guardian.hook"), str(state_folder)])
        settings = self._load(self.path)
        hooks = settings["hooks"] = settings.get("hooks") or {}
        for event in self._client.events:
            timeout = self._client.end_timeout if event == "SessionEnd" else None
            hook = {"command": command, "timeout": timeout or self._client.timeout}
            entry = hook if self._yaml else {"hooks": [{"type": "command", **hook}]}
            if entry not in (hooks.get(event) or []):
                hooks[event] = [*_others(hooks.get(event) or []), entry]
        if change := self._diff(settings):
            if self.path.exists() and not self.has_hook():
                shutil.copy2(self.path, self.backup)
            write_whole(self.path, self._dump(settings).encode())
        return change

    def uninstall(self) -> str:
        if not self.has_hook():
            return ""
        settings = self._without_hook(self.path)
        change = self._diff(settings)
        if self.backup.exists() and _bare(self._load(self.backup)) == _bare(settings):
            write_whole(self.path, self.backup.read_bytes())  # nothing else has changed, so every byte can go back
            self.backup.unlink()
        elif settings or self.backup.exists():
            write_whole(self.path, self._dump(settings).encode())
        else:
            self.path.unlink()
        return change

    def _without_hook(self, path: Path) -> Any:
        settings = self._load(path)
        hooks = settings.get("hooks") or {}
        for event in self._client.events:
            if hooks.get(event) and (kept := _others(hooks[event])) != hooks[event]:
                hooks[event] = kept
                if not kept:
                    del hooks[event]
                if not hooks:
                    del settings["hooks"]
        return settings

    def _load(self, path: Path) -> Any:
        try:
            text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
            settings = (self._yaml.load(text) if self._yaml else json.loads(text.strip() or "{}")) or {}
            hooks = settings.get("hooks") or {}
            if not all(isinstance(hooks.get(event) or [], list) for event in self._client.events):
                raise TypeError
        except (ValueError, YAMLError, AttributeError, TypeError, RecursionError) as error:
            where = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
            raise UserError(
                f"{path} cannot be parsed{where}, so it was left as it is. Mend it and try again."
            ) from None
        return settings

    def _dump(self, settings: Any) -> str:
        if not self._yaml:
            return json.dumps(settings, indent=2, ensure_ascii=False) + "\n"
        text = io.StringIO()
        self._yaml.dump(settings, text)
        return text.getvalue()

    def _diff(self, settings: Any) -> str:
        before, after = self._dump(self._load(self.path)).splitlines(), self._dump(settings).splitlines()
        lines = unified_diff(before, after, str(self.path), str(self.path), n=1, lineterm="")
        return "\n".join(map(redact, lines))


def _is_ours(hook: object) -> bool:
    command = str(hook.get("command")) if isinstance(hook, dict) else ""
    return "guardian-hook" in command or "-m guardian.hook" in command


def _serves(command: str, state_folder: Path) -> bool:
    try:
        program, *arguments = shlex.split(command)
    except ValueError:
        return False
    return bool(shutil.which(program)) and str(state_folder) in arguments


def _members(entries: list[Any]) -> list[Any]:
    return [hook for entry in entries for hook in _group(entry) or [entry]]


def _group(entry: object) -> list[Any]:
    """An entry is a hook, or a group of them to which the user may have added their own."""
    group = entry.get("hooks") if isinstance(entry, dict) else None
    return group if isinstance(group, list) else []


def _others(entries: list[Any]) -> list[Any]:
    kept = []
    for entry in entries:
        if any(map(_is_ours, group := _group(entry))):
            rest = [hook for hook in group if not _is_ours(hook)]
            kept += [{**entry, "hooks": rest}] if rest else []
        elif not _is_ours(entry):
            kept.append(entry)
    return kept


def _bare(settings: Any) -> object:
    return {
        **settings,
        "hooks": {event: entries for event, entries in (settings.get("hooks") or {}).items() if entries},
    }
