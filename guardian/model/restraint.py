"""What the brake remembers of one session. It holds no transcript text."""

from typing import Literal

from msgspec import Struct

BRAKED_AGENTS = ("claude-code", "codex", "gemini-cli")
"""Those whose hooks can deny a call."""
Reason = Literal["loop", "tokens", "quota", "hand"]


class Pull(Struct, frozen=True):
    """The brake is on, until the user next prompts the session."""

    reason: Reason
    signal: str
    at: float


class Restraint(Struct):
    pull: Pull | None = None
    submitted_at: float = 0
    """When the hook last saw a person's prompt, which it does before the transcript shows it."""
    forgiven: dict[Reason, int] = {}
    """How big each trouble was when the user let the agent go on. Only what comes on top of that counts."""
    held: dict[str, int] = {}
    """The rules for which a call has been held, each with the number of the model's answer that made it."""
    looked_again_for: float | None = None
    """The time of the prompt after which a stop has been refused already."""
