"""Calls that permissions or a hook refused, where only the client's message shows it."""

import re

from msgspec.structs import replace

from guardian.events import ToolResult
from guardian.meaning.cues import Cue, Cues
from guardian.model.advice import TAG

_MESSAGE_CHARS = 1000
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


def with_denial(result: ToolResult) -> ToolResult:
    """A command with an exit status has run, whatever it printed."""
    if result.is_error and not result.exit_code and _DENIAL.search(result.output[:_MESSAGE_CHARS]):
        return replace(result, denied=True)
    return result
