"""Who kept a call from running to its end. Often only the client's message shows it."""

import re
from typing import Literal

from guardian.events import ToolResult
from guardian.meaning.cues import Cue, Cues
from guardian.model.advice import TAG

Stop = Literal["declined", "denied", "interrupted"]
"""The user declines a call, and a hook or a policy denies it. An interrupted call may have run in part."""

_MESSAGE_CHARS = 1000
_INTERRUPTED_EXITS = (130, 141)  # Ctrl-C, and a pipe closed by `head`
_DECLINED = Cues(
    Cue(r"The user doesn't want to", "The user doesn't want to proceed with this tool use."),
    Cue(r"(?:The )?user (?:rejected|denied|declined)", "The user rejected permission to use this specific tool call."),
    Cue(r"(?:exec command |patch )?rejected by user", "exec command rejected by user"),
    Cue(r".*The user denied this call from", "Rejected: The user denied this call from their phone."),
    within=r"\A(?:<tool_use_error>|\[Operation Cancelled\] Reason: )?{}",
    unlike=["error: the server said that the user rejected it"],
)
_STOPPED = Cues(
    Cue(r"Cancelled: parallel|Sibling tool call", "<tool_use_error>Sibling tool call errored"),
    Cue(r"\[Request interrupted", "[Request interrupted by user for tool use]"),
    Cue(r"(?:exec command |patch )?aborted by user", "aborted by user after 3s"),
    Cue(r"(?:Command|Operation|Tool execution) (?:was )?(?:aborted|cancelled)", "Command aborted"),
    within=r"\A(?:<tool_use_error>)?{}",
    unlike=["Aborted (core dumped)"],
)
_DENIAL = Cues(
    Cue(rf"(?:[^\n]{{0,60}}: )?{re.escape(TAG)}", f"{TAG} Stopped after 10 attempts.", f"Blocked: {TAG} No."),
    Cue(r"Claude requested permissions to", "Claude requested permissions to use Bash, but you haven't granted it."),
    Cue(r"Permission (?:to use|for this) .*?\bdenied", "Permission to use Bash with command rm x has been denied."),
    Cue(r"This (?:Bash )?command [^\n]*?requires? approval", "This command requires approval"),
    Cue(r"[^\n]* was blocked\. For security", "ls in '/srv' was blocked. For security, Claude Code may only list"),
    Cue(r"PreToolUse:\S+ hook (?:blocking )?error|Hook PreToolUse:", "PreToolUse:Bash hook error: no"),
    Cue(r"(?:Command|Tool call) blocked by PreToolUse hook", "Command blocked by PreToolUse hook: no"),
    Cue(r"(?:patch|exec command) rejected: |approval policy is", "patch rejected: writing outside of the project"),
    Cue(r"Tool execution (?:blocked|denied|for \S+ (?:denied|requires))", "Tool execution denied by policy."),
    # Without leave to write, a headless Gemini CLI is not given these tools.
    Cue(r'Tool "(?:replace|write_file)" not found', 'Tool "write_file" not found in registry.'),
    Cue(r"Agent execution stopped", "Agent execution stopped by hook: no"),
    Cue(r"The user has specified a rule which prevents", "The user has specified a rule which prevents you from"),
    within=r"\A\s*(?:<tool_use_error>|Error: |Script error:\n)?{}",
    flags=re.DOTALL,
    unlike=["Permission denied", "EACCES: permission denied, open 'a'", f"3 failed\n\n{TAG} You are looping."],
)


def stop_of(result: ToolResult) -> Stop | None:
    if not (result.is_error or result.exit_code or result.cancelled or result.denied):
        return None
    message = result.output[:_MESSAGE_CHARS]
    if _DECLINED.search(message):
        return "declined"
    # A command with an exit status has run, whatever it printed.
    if result.denied or (result.is_error and not result.exit_code and _DENIAL.search(message)):
        return "denied"
    if result.cancelled or result.exit_code in _INTERRUPTED_EXITS or _STOPPED.search(message):
        return "interrupted"
    return None
