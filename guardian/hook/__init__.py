"""`guardian-hook [STATE_FOLDER]`: hands an agent its nudges, the brake's word, and its user's answers.

It runs after every tool call, so it scores nothing and imports almost nothing. It always exits 0,
since status 2 would block the user's prompt.
"""

import json
import os
import sys

from guardian.hook import line, lock, signals
from guardian.hook.mailbox import BRAKES, RESTRAINT, Mailbox

_HERMES = "pre_llm_call"
_HERMES_REVIEW = "Review the conversation above and "
"""How Hermes prompts a throwaway copy of a session, which it runs under the session's own id."""
_HEARD = (
    *("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch"),
    *("BeforeAgent", "AfterTool", _HERMES),
)
_CALLS = ("PreToolUse", "BeforeTool")
_BRAKED = (*_CALLS, "Stop", "AfterAgent")
_RELEASING = ("UserPromptSubmit", "BeforeAgent")


def main() -> int:
    try:
        given, folder = sys.stdin.buffer.read(), _state_folder()
        payload = json.loads(given)
        signals.note(folder, payload)
        if lock.is_held(folder) and (answer := _daemons_word(payload, given, folder) or _nudges(payload, folder)):
            os.write(1, answer + b"\n")
    except BaseException:  # noqa: BLE001 (whatever went wrong, the agent must not notice)
        return 0
    return 0


def _state_folder() -> str:
    default = os.path.join(os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state"), "guardian")
    return sys.argv[1] if len(sys.argv) > 1 else default


def _daemons_word(payload: dict[str, object], given: bytes, folder: str) -> bytes:
    mailbox = Mailbox(folder, str(payload["session_id"]))
    try:
        word = line.ask(folder, given) if _needs_the_daemon(payload, folder, mailbox) else b""
    except OSError:
        word = b""
    if not word and payload["hook_event_name"] in _CALLS and not mailbox.holds(BRAKES):
        mailbox.write(BRAKES, b"")
    return word


def _needs_the_daemon(payload: dict[str, object], folder: str, mailbox: Mailbox) -> bool:
    event = payload["hook_event_name"]
    if event == "PermissionRequest":
        # Codex, which alone gives a turn's id, and Claude Code's subagents show no dialog until the hook has ended.
        hides_dialog = "turn_id" in payload or "agent_id" in payload
        return not hides_dialog and os.path.exists(os.path.join(folder, line.ANSWERING))
    armed = event in _BRAKED and os.path.exists(os.path.join(folder, line.BRAKING))
    return armed or (event in _BRAKED + _RELEASING and mailbox.holds(RESTRAINT))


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
