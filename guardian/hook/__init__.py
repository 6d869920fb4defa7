"""`guardian-hook [STATE_FOLDER]`: hands an agent its nudges, and the daemon's word on the brake.

It runs after every tool call, so it scores nothing and imports almost nothing. It always exits 0,
since status 2 would block the user's prompt.
"""

import json
import os
import sys

from guardian.hook import line, lock, signals
from guardian.hook.mailbox import RESTRAINT, Mailbox

_HERMES = "pre_llm_call"
_HERMES_REVIEW = "Review the conversation above and "
"""How Hermes prompts a throwaway copy of a session, which it runs under the session's own id."""
_HEARD = (
    *("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch"),
    *("BeforeAgent", "AfterTool", _HERMES),
)
_BRAKED = ("PreToolUse", "Stop", "BeforeTool", "AfterAgent")
_RELEASING = ("UserPromptSubmit", "BeforeAgent")


def main() -> int:
    try:
        given, folder = sys.stdin.buffer.read(), _state_folder()
        payload = json.loads(given)
        signals.note(folder, payload)
        if lock.is_held(folder) and (answer := _objection(payload, given, folder) or _nudges(payload, folder)):
            os.write(1, answer + b"\n")
    except BaseException:  # noqa: BLE001 (whatever went wrong, the agent must not notice)
        return 0
    return 0


def _state_folder() -> str:
    default = os.path.join(os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state"), "guardian")
    return sys.argv[1] if len(sys.argv) > 1 else default


def _objection(payload: dict[str, object], given: bytes, folder: str) -> bytes:
    event = payload["hook_event_name"]
    armed = event in _BRAKED and os.path.exists(os.path.join(folder, line.ARMED))
    restrained = event in _BRAKED + _RELEASING and Mailbox(folder, str(payload["session_id"])).holds(RESTRAINT)
    try:
        return line.ask(folder, given) if armed or restrained else b""
    except OSError:
        return b""


def _nudges(payload: dict[str, object], folder: str) -> bytes:
    event, session = payload["hook_event_name"], payload.get("agent_id") or payload["session_id"]
    if not _reaches_the_agent(payload) or not isinstance(session, str):
        return b""
    if not (text := "\n\n".join(Mailbox(folder, session).collect())):
        return b""
    if event == _HERMES:
        return json.dumps({"context": text}).encode()
    return json.dumps({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}).encode()


def _reaches_the_agent(payload: dict[str, object]) -> bool:
    event, response, extra = payload["hook_event_name"], payload.get("tool_response"), payload.get("extra")
    if event == "AfterTool" and isinstance(response, dict):
        return not response.get("error")  # Gemini CLI drops what a hook adds to a failure
    if event == _HERMES and isinstance(extra, dict):
        return not str(extra.get("user_message")).startswith(_HERMES_REVIEW)
    return event in _HEARD
