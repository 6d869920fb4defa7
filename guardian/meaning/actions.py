"""What a tool call does, judged from its name and input."""

import re
import shlex
from functools import lru_cache
from typing import Any, Literal

from msgspec import Struct

from guardian.events import ToolCall
from guardian.meaning import edits
from guardian.meaning.effects import CHANGING, Deed, Effects
from guardian.meaning.scripts import effects_of, effects_on_files
from guardian.text import bash, shell
from guardian.text.redaction import mask_fields
from guardian.text.shell import Command

CallKind = Literal["look", "edit", "run", "wait", "plan", "skill", "remember", "finish"]
"""A look changes nothing. A finish hands in the result, after which the model says nothing more."""

TEMPORARY = ("/tmp/", "/var/tmp/", "/private/", "/var/folders/", "$")
"""How a path begins that lies in a temporary folder, or in a variable that may name one."""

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
_WAITING_TOOL = re.compile(r"wait|poll|sleep")

_LOOKING = frozenset(
    "cat head tail less nl sed awk grep egrep rg ag find fd ls tree wc sort uniq cut tr jq diff cmp stat file"
    " which pwd cd echo printf true test [ [[".split()
)
_LOOKING_GIT = frozenset(["status", "diff", "log", "show", "grep", "blame", "ls-files", "rev-parse"])
_WAITING = frozenset(["sleep", "wait", "watch", "--watch", "--wait", "start-sleep"])
_EDITORS = ("sed", "tee", "apply_patch")
_WRITING = frozenset(["rm", "mv", "tee", "truncate", "touch"])
_PATH_KEYS = ("file_path", "path", "filePath", "notebook_path", "absolute_path")
_FOLDER_KEYS = ("workdir", "cwd", "dir_path", "directory")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)", re.MULTILINE)
_ADDED_FILE = re.compile(r"^\*\*\* Add File: (.+)", re.MULTILINE)
_DELETED_FILE = re.compile(r"^\*\*\* Delete File: (.+)", re.MULTILINE)
_REMARKS = frozenset(
    ["description", "justification", "reason", "explanation", "timeout", "timeout_ms", "yield_time_ms"]
)
_MAX_DEPTH = 4


class Action(Struct, frozen=True):
    """A call in full. It holds raw transcript text, so it is read at once and never kept."""

    tool: str
    kind: CallKind
    fields: dict[str, Any]
    text: str
    """Every value of the input but the model's remarks on it."""
    headline: str
    commands: list[Command]
    path: str
    """The file that the tool is pointed at."""
    written: list[str]
    effects: Effects


def read_action(call: ToolCall, root: str | None = None, cwd: str | None = None) -> Action:
    """`root` is the project's folder, and `cwd` the one in which the agent's shell stands."""
    fields = call.input if isinstance(call.input, dict) else {}
    text = _flatten(call.input, _MAX_DEPTH)
    kind = _kind_of_tool(call.tool)
    script = fields.get("command") or fields.get("cmd") or _bare_script(call)
    if isinstance(script, list):
        script = (
            str(script[-1]) if len(script) == 1 or script[1:2] in (["-c"], ["-lc"]) else shlex.join(map(str, script))
        )
    path = next(filter(None, map(fields.get, _PATH_KEYS)), "")
    path = path if isinstance(path, str) else ""
    folder = cwd if cwd and cwd != root else ""

    if isinstance(script, str) and kind == "run" and not path:
        commands = shell.commands(script)
        written = [name for command in commands for name in _files_written(command)]
        if isinstance(workdir := next(filter(None, map(fields.get, _FOLDER_KEYS)), None), str):
            folder = bash.joined(folder, workdir)
        effects = effects_of(script, root, folder)
        return Action(call.tool, _kind_of_script(effects), fields, text, script, commands, "", written, effects)

    written, effects = [], Effects()
    if kind == "look" and path:
        effects = effects_on_files([Deed("read", path)], root, folder)
    elif kind == "edit":
        effects = effects_on_files(
            edits.of_tool(call.tool, path, fields) if path else edits.of_patch(text), root, folder
        )
        written = [path] if path else _PATCHED_FILE.findall(text)
        path = written[0] if written else ""
    elif call.tool == "write_stdin" and not fields.get("chars"):
        kind = "wait"
    shown = path or _flatten(mask_fields(call.input), _MAX_DEPTH)[:600]  # only its key may show a password to be one
    return Action(call.tool, kind, fields, text, f"{call.tool} {shown}", [], path, written, effects)


def only_looks(command: Command) -> bool:
    if command[0] == "git":
        return len(command) > 1 and command[1] in _LOOKING_GIT
    return command[0] in _LOOKING


def files_added(action: Action) -> list[str]:
    """Those that a patch makes. Other calls do not say whether a file is new."""
    return [] if action.commands else _ADDED_FILE.findall(action.text)


def files_removed(action: Action) -> list[str]:
    """Those of `written` that are gone afterwards."""
    if not action.commands:
        return action.written if "delete" in action.tool.lower() else _DELETED_FILE.findall(action.text)
    removed = []
    for program, *words in action.commands:
        if program == "rm":
            removed += words
        elif program == "mv":
            removed += words[:-1]
    return removed


@lru_cache(maxsize=512)
def _kind_of_tool(tool: str) -> CallKind:
    name = re.sub(r"[^a-z]", "", tool.rpartition("__")[2].lower())
    return _KINDS.get(name) or ("wait" if _WAITING_TOOL.search(name) else "run")


def _bare_script(call: ToolCall) -> str | None:
    is_shell = isinstance(call.input, str) and call.tool.lower() in ("bash", "sh", "shell", "terminal")
    return str(call.input) if is_shell else None


def _kind_of_script(effects: Effects) -> CallKind:
    acting = [run for run in effects.runs if not run.looks]
    if any(run.program in _WAITING or not _WAITING.isdisjoint(run.words[:3]) for run in acting):
        return "wait"
    if not effects.runs or any(run.program not in _EDITORS for run in acting):
        return "run"
    return "edit" if effects.does(*CHANGING) else "run" if acting else "look"


def _files_written(command: Command) -> list[str]:
    names = []
    if ">" in command or ">>" in command:
        names = [command[n + 1] for n, word in enumerate(command[:-1]) if word in (">", ">>")]
    if command[0] in _WRITING:
        names += [word for word in command[1:] if not word.startswith(("-", ">"))]
    elif command[0] == "cp" or (command[0] == "sed" and any(word.startswith("-i") for word in command)):
        names.append(command[-1])
    return [name for name in names if not name.startswith("/dev/")]


def _flatten(value: object, depth: int) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        value = [item for key, item in value.items() if key not in _REMARKS or len(value) == 1]
    if isinstance(value, list):
        return " ".join([item if type(item) is str else _flatten(item, depth - 1) for item in value]) if depth else ""
    return "" if value is None else str(value)
