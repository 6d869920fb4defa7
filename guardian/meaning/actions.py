"""What a tool call does, judged from its name and input."""

import re
import shlex
from functools import lru_cache
from typing import Any, Literal

from msgspec import Struct

from guardian.events import ToolCall
from guardian.meaning import edits
from guardian.meaning.effects import CHANGING, Deed, Effects, locate
from guardian.meaning.scripts import effects_of, effects_on_files
from guardian.text import bash
from guardian.text.redaction import mask_fields
from guardian.text.regexes import Regex

CallKind = Literal["look", "edit", "run", "wait", "plan", "skill", "remember", "finish"]
"""A look changes nothing. A finish hands in the result, after which the model says nothing more."""

# Names in lower case, without separators. Any other tool counts as a run.
_TOOLS: dict[CallKind, str] = {
    "look": "read readfile readmanyfiles view viewimage cat ls listdirectory listdir listfiles glob grep find"
    " search grepsearch searchfiles searchfilecontent toolsearch websearch googlewebsearch memorysearch memoryget",
    "edit": "edit multiedit notebookedit editfile write writefile create createfile replace strreplace patch"
    " applypatch deletefile skillmanage",
    "wait": "sleep monitor taskoutput bashoutput readbash agentoutput process processmanage schedulewakeup",
    "plan": "todowrite writetodos todo todolist updateplan taskcreate taskupdate tasklist",
    "skill": "skill activateskill skillview",
    "remember": "memory savememory remember addmemory storememory memorywrite memorystore managememory",
    "finish": "completetask structuredoutput attemptcompletion finalanswer finish submit",
}
_KINDS = {name: kind for kind, names in _TOOLS.items() for name in names.split()}
_WAITING_TOOL = Regex(r"wait|poll|sleep")

_WAITING = frozenset(["sleep", "wait", "watch", "--watch", "--wait", "start-sleep"])
_EDITORS = ("sed", "tee", "apply_patch")
_SHELL_TOOLS = ("bash", "sh", "shell", "terminal")
_PATH_KEYS = ("file_path", "path", "filePath", "notebook_path", "absolute_path")
_FOLDER_KEYS = ("workdir", "cwd", "dir_path", "directory")
_REMARKS = frozenset(
    ["description", "justification", "reason", "explanation", "timeout", "timeout_ms", "yield_time_ms"]
)
_MAX_DEPTH = 4
_NO_EFFECTS = Effects()


class Action(Struct, frozen=True):
    """A call in full. It holds raw transcript text, so it is read at once and never kept."""

    tool: str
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
    fields = call.input if isinstance(call.input, dict) else {}
    kind, text, path = _kind_of_tool(call.tool), _flatten(call.input, _MAX_DEPTH), _first_of(fields, _PATH_KEYS)
    folder = cwd if cwd and cwd != root else ""
    if kind == "run" and not path and (script := _script_of(call, fields)):
        effects = effects_of(script, root, bash.joined(folder, _first_of(fields, _FOLDER_KEYS)))
        return Action(call.tool, _kind_of_script(effects), fields, text, script, "", effects)

    effects = _NO_EFFECTS
    if kind == "look" and path:
        effects = Effects(deeds=(Deed("read", *locate(path, folder, root)),))
    elif kind == "edit":
        finds = edits.of_tool(call.tool, path, fields) if path else edits.of_patch(text)
        effects = effects_on_files(finds, root, folder)
        path = path or (effects.deeds[0].target if effects.deeds else "")
    elif call.tool == "write_stdin" and not fields.get("chars"):
        kind = "wait"
    shown = path or _flatten(mask_fields(call.input), _MAX_DEPTH)[:600]  # only its key may show a password to be one
    return Action(call.tool, kind, fields, text, f"{call.tool} {shown}", path, effects)


@lru_cache(maxsize=512)
def _kind_of_tool(tool: str) -> CallKind:
    name = re.sub(r"[^a-z]", "", tool.rpartition("__")[2].lower())
    return _KINDS.get(name) or ("wait" if _WAITING_TOOL.search(name) else "run")


def _first_of(fields: dict[str, Any], keys: tuple[str, ...]) -> str:
    value = next(filter(None, map(fields.get, keys)), "")
    return value if isinstance(value, str) else ""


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
    if any(not _WAITING.isdisjoint((*run.via, run.program, *run.words[:3])) for run in acting):
        return "wait"
    if not effects.runs or any(run.program not in _EDITORS for run in acting):
        return "run"
    if effects.does(*CHANGING):
        return "edit"
    return "run" if acting else "look"


def _flatten(value: object, depth: int) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        value = [item for key, item in value.items() if key not in _REMARKS or len(value) == 1]
    if isinstance(value, list):
        return " ".join([item if type(item) is str else _flatten(item, depth - 1) for item in value]) if depth else ""
    return "" if value is None else str(value)
