"""What Claude Code says of work that goes on later: a command in the background, or a turn after a usage limit."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from guardian import events
from guardian.formats.base import Events
from guardian.text.regexes import Regex

NOTIFICATION = "<task-notification>"
_DETACHED = Regex(r"Command [^\n]{0,80}?background[^\n]{0,20}?ID: ([\w-]+)")
_TASK = Regex(r"<task[-_]id>([\w-]+)</")
_STATUS = Regex(r"<status>(completed|failed|killed|stopped)</status>")
_EXIT = Regex(r"<exit_code>(-?\d{1,4})<|exit code (-?\d{1,4})\)?</summary>")
_HEAD_CHARS = 2000
_CLOCK = Regex(r"\b(1[0-2]|[1-9])(?::([0-5]\d))? ?([ap]m)\b(?: \(([\w/+-]+)\))?")


def handle_in(output: str) -> str:
    """Of a command that was left running."""
    return found[1] if (found := _DETACHED.match(output)) else ""


def task_ends(text: str, call: str = "") -> Events:
    """From a notice, or from the answer to a `call` that asked after the task."""
    head, _, output = text.partition("<output>")
    head = head[:_HEAD_CHARS]
    if (task := _TASK.search(head)) and (status := _STATUS.search(head)):
        code = int(stated[1] or stated[2]) if (stated := _EXIT.search(head)) else None
        if call or code is not None or "Background command" in head:  # subagents end with such notices too
            output, stopped = output.rstrip().removesuffix("</output>"), status[1] in ("killed", "stopped")
            yield events.ToolResult(call, output, status[1] == "failed", code, cancelled=stopped, ends=task[1])


def reset_time(text: str, now: float) -> float:
    """The next moment with the time of day that the text names, or 0."""
    if not (found := _CLOCK.search(text)):
        return 0
    try:
        zone = ZoneInfo(found[4]) if found[4] else None
    except (ZoneInfoNotFoundError, OSError, ValueError):
        zone = None
    hour = int(found[1]) % 12 + (12 if found[3] == "pm" else 0)
    moment = datetime.fromtimestamp(now, zone).replace(hour=hour, minute=int(found[2] or 0), second=59)
    return (moment if moment.timestamp() >= now else moment + timedelta(days=1)).timestamp()
