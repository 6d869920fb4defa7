"""`guardian-hook [STATE_FOLDER]`: hands an agent the nudges that wait for it.

It runs after every tool call, so it scores nothing and imports almost nothing. It always exits 0,
since status 2 would block the user's prompt.
"""

import json
import os
import sys

from guardian.hook import lock
from guardian.hook.mailbox import Mailbox

_HERMES = "pre_llm_call"
_HEARD = (
    *("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch"),
    *("BeforeAgent", "AfterTool", _HERMES),
)


def main() -> int:
    try:
        if answer := _answer(json.load(sys.stdin.buffer), _state_folder()):
            os.write(1, json.dumps(answer).encode() + b"\n")
    except BaseException:  # noqa: BLE001 (whatever went wrong, the agent must not notice)
        return 0
    return 0


def _state_folder() -> str:
    default = os.path.join(os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state"), "guardian")
    return sys.argv[1] if len(sys.argv) > 1 else default


def _answer(payload: dict[str, object], folder: str) -> dict[str, object] | None:
    event, session = payload["hook_event_name"], payload.get("agent_id") or payload["session_id"]
    response = payload.get("tool_response")
    unheard = event == "AfterTool" and isinstance(response, dict) and response.get("error")  # Gemini drops it then
    if event not in _HEARD or unheard or not isinstance(session, str) or not lock.is_held(folder):
        return None
    if not (text := "\n\n".join(Mailbox(folder, session).collect())):
        return None
    if event == _HERMES:
        return {"context": text}
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}
