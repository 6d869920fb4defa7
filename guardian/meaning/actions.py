"""What a tool call does, judged from its name and input."""

import shlex
from typing import Any

from msgspec import Struct

from guardian.events import ToolCall
from guardian.meaning import edits
from guardian.meaning.effects import CHANGING, Deed, Effects, locate
from guardian.meaning.scripts import effects_of, effects_on_files
from guardian.meaning.tools import CallKind, Tool, tool_named
from guardian.text import bash
from guardian.text.redaction import mask_fields

_WAITING = frozenset(["sleep", "wait", "watch", "--watch", "--wait", "start-sleep"])
_EDITORS = ("sed", "tee", "apply_patch")
_SHELL_TOOLS = ("bash", "sh", "shell", "terminal")
_PATH_KEYS = ("file_path", "path", "filePath", "notebook_path", "absolute_path")
_FOLDER_KEYS = ("workdir", "cwd", "dir_path", "directory")
_REMARKS = frozenset("description justification reason explanation timeout timeout_ms yield_time_ms".split())
_MAX_DEPTH = 4
_HEADLINE_CHARS = 600
_NO_EFFECTS = Effects()


class Action(Struct, frozen=True):
    """A call in full. It holds raw transcript text, so it is read at once and never kept."""

    name: str
    tool: Tool
    kind: CallKind
    fields: dict[str, Any]
    text: str
    """Every value of the input but the model's remarks on it."""
    headline: str
    path: str
    """The file that the tool is pointed at."""
    effects: Effects


def read_action(call: ToolCall, root: str | None = None, cwd: str | None = None) -> Action:
    """`root` is the project's folder, and `cwd` the one in which the agent's shell stands."""
    name, tool, fields = call.tool, tool_named(call.tool), call.input if isinstance(call.input, dict) else {}
    kind, text, path = tool.kind, _flatten(call.input), _first_of(fields, _PATH_KEYS)
    folder = cwd if cwd and cwd != root else ""
    if kind == "run" and not path and (script := _script_of(call, fields)):
        effects = effects_of(script, root, bash.joined(folder, _first_of(fields, _FOLDER_KEYS)))
        return Action(name, tool, _kind_of_script(effects), fields, text, script, "", effects)

    effects = _NO_EFFECTS
    if kind == "look" and path:
        effects = Effects(deeds=(Deed("read", *locate(path, folder, root)),))
    elif kind == "edit":
        effects = effects_on_files(edits.of_tool(name, path, fields) if path else edits.of_patch(text), root, folder)
        path = path or (effects.deeds[0].target if effects.deeds else "")
    elif name == "write_stdin" and not fields.get("chars"):
        kind = "wait"
    shown = path or _flatten(mask_fields(call.input))[:_HEADLINE_CHARS]  # only its key may show a password to be one
    return Action(name, tool, kind, fields, text, f"{name} {shown}", path, effects)


def _first_of(fields: dict[str, Any], keys: tuple[str, ...]) -> str:
    for key in keys:
        if key in fields and (value := fields[key]):
            return value if isinstance(value, str) else ""
    return ""


def _script_of(call: ToolCall, fields: dict[str, Any]) -> str:
    match fields.get("command") or fields.get("cmd"):
        case str(script) | [str(script)]:
            return script
        case [_, "-c" | "-lc", *_, str(script)]:
            return script
        case list(words):
            return shlex.join(map(str, words))
    return call.input if isinstance(call.input, str) and call.tool.lower() in _SHELL_TOOLS else ""


def _kind_of_script(effects: Effects) -> CallKind:
    acting = [run for run in effects.runs if not run.looks]
    for run in acting:
        if not _WAITING.isdisjoint((*run.via, run.program, *run.words[:3])):
            return "wait"
    if not effects.runs or any(run.program not in _EDITORS for run in acting):
        return "run"
    if effects.does(*CHANGING):
        return "edit"
    return "run" if acting else "look"


def _flatten(value: object, depth: int = _MAX_DEPTH) -> str:
    if isinstance(value, dict):
        has_remarks = len(value) > 1 and not _REMARKS.isdisjoint(value)
        value = [item for key, item in value.items() if key not in _REMARKS] if has_remarks else [*value.values()]
    if isinstance(value, list):
        return " ".join([item if type(item) is str else _flatten(item, depth - 1) for item in value]) if depth else ""
    return "" if value is None else str(value)
