"""The agents that take a hook, and the entries that each is given."""

from dataclasses import dataclass, field
from pathlib import Path

from guardian.follow.discovery import folder_of
from guardian.formats import FORMATS

_WEEK_SECONDS = 604_800


@dataclass(frozen=True)
class HookTarget:
    name: str
    file: str
    events: tuple[str, ...]
    timeout: int
    afterwards: str = "Sessions that start from now on will use it."
    adds: str = "nudges, the brake and word of each permission prompt"
    timeouts: dict[str, int] = field(default_factory=dict)
    """Of the events that differ."""
    before_call: str | None = "PreToolUse"
    """The event at which the brake can stop it."""
    off_switch: tuple[tuple[str, ...], bool] | None = None
    """The key and the value with which a user switches all hooks off."""
    carries_answers: bool = False
    trusts_by_place: bool = False
    names_transcript: bool = True

    @property
    def path(self) -> Path:
        return Path(folder_of(FORMATS[self.name].homes[0]), self.file)

    def timeout_at(self, event: str) -> int:
        return self.timeouts.get(event, self.timeout)


_CLAUDE_AND_CODEX = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "Stop")
_TARGETS = (
    HookTarget(
        "claude-code",
        "settings.json",
        # An older one runs no hook at all if its settings name an event that it does not know.
        (*_CLAUDE_AND_CODEX, "PostToolUseFailure", "SessionEnd"),
        10,
        adds="answers from your phone, nudges and the brake",
        timeouts={"PermissionRequest": _WEEK_SECONDS},  # it waits for the phone, while the dialog stays usable
        off_switch=(("disableAllHooks",), True),
        carries_answers=True,
    ),
    HookTarget(
        "codex",
        "hooks.json",
        (*_CLAUDE_AND_CODEX, "SessionEnd"),
        10,
        afterwards="Start `codex` interactively once and trust the hooks. Until then it skips them without a word.",
        timeouts={"SessionEnd": 3},  # it warns at every start of a longer one
        trusts_by_place=True,
    ),
    HookTarget(
        "gemini-cli",
        "settings.json",
        ("SessionStart", "BeforeAgent", "BeforeTool", "Notification", "AfterTool", "AfterAgent", "SessionEnd"),
        10_000,
        before_call="BeforeTool",
        off_switch=(("hooksConfig", "enabled"), False),
    ),
    HookTarget(
        "hermes",
        "config.yaml",
        ("pre_llm_call",),
        10,
        afterwards="Hermes asks once for your consent (or pass --accept-hooks). It runs the hook once a turn,"
        " so a nudge arrives with the next message, not in the middle of a loop.",
        adds="nudges",
        before_call=None,
        names_transcript=False,
    ),
)
TARGETS = {client.name: client for client in _TARGETS}
