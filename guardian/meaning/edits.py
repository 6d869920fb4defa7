"""The files that a patch, an edit tool or an inline script changes, and the commands that such a script starts.

Paths are as they were typed.
"""

import re
from collections.abc import Iterator
from typing import Any

from guardian.meaning.effects import Deed, Rewrite, Verb
from guardian.text.regexes import Regex

Finds = Iterator[Deed | Rewrite]
"""Deeds and the texts of edits, mixed as they are found."""

_PATCH_PART = Regex(r"^\*\*\* (Add|Update|Delete) File: (.+)", re.MULTILINE)
_PATCH_VERBS: dict[str, Verb] = {"Add": "create", "Update": "edit", "Delete": "delete"}
_MOVED_TO = Regex(r"\s*\*\*\* Move to: (.+)")
_CONTENT_KEYS = ("content", "file_text", "contents", "text")
_NAME = r"""(?:(?:pathlib\.)?Path\()?(?:[fr]?["'`](?P<literal>[^"'`\n]{1,300})["'`]|(?P<variable>\w{1,40}))"""
_ASSIGNED = Regex(rf"\w+ ?= ?{_NAME}")
_TEMPORARY = Regex(r"tmp|temp(?!l)")
_SCRIPT_CALLS: dict[Verb, tuple[tuple[str, ...], list[Regex]]] = {
    "write": (
        ("write", "dump"),
        [
            Regex(rf"(?<!\w)(?:{_NAME}\)?|\))\.write_(?:text|bytes)\("),
            Regex(rf"""\bopen\((?:{_NAME}|[^,\n]{{1,200}}), ?(?:mode=)?["']w"""),
            Regex(rf"\bwriteFile(?:Sync)?\({_NAME}?"),
        ],
    ),
    "edit": (
        ("write", "append"),
        [
            Regex(rf"""\bopen\((?:{_NAME}|[^,\n]{{1,200}}), ?(?:mode=)?["']a"""),
            Regex(rf"\bappendFile(?:Sync)?\({_NAME}?"),
        ],
    ),
    "delete": (
        ("rm", "remove", "unlink"),
        [
            Regex(rf"\b(?:rmtree|os\.(?:remove|unlink)|(?:rm|unlink)Sync)\({_NAME}?"),
            Regex(rf"(?<!\w)(?!os\.){_NAME}\)?\.unlink\("),
        ],
    ),
}
_STARTS_A_COMMAND = Regex(
    r"""\b(?:os\.system|subprocess\.\w+|execSync)\((\[[^]]{1,300}\]|'[^']{1,300}'|"[^"]{1,300}")"""
)
_LITERAL = Regex(r"""(["'])(.*?)\1""")
_MAX_FILES = 50


def of_tool(tool: str, path: str, fields: dict[str, Any]) -> Finds:
    edits = fields.get("edits")
    edits = [edit for edit in edits[:_MAX_FILES] if isinstance(edit, dict)] if isinstance(edits, list) else [fields]
    rewrites = [Rewrite(path, _field(edit, "old"), _field(edit, "new")) for edit in edits]
    content = next((fields[key] for key in _CONTENT_KEYS if isinstance(fields.get(key), str)), None)
    if "delete" in tool.lower():
        yield Deed("delete", path)
    elif content is not None:
        yield from (Deed("write", path), Rewrite(path, "", content))
    else:
        yield Deed("edit", path, appends=all(one.removed.strip() in one.added for one in rewrites))
        yield from rewrites


def of_patch(patch: str) -> Finds:
    parts = _PATCH_PART.split(patch, maxsplit=_MAX_FILES)
    for action, name, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        path, lines = name.strip(), body.split("\n")
        removed, added = ("\n".join([line[1:] for line in lines if line[:1] == sign]) for sign in "-+")
        yield Deed(_PATCH_VERBS[action], path, appends=action == "Update" and not removed)
        if moved := _MOVED_TO.match(body):
            yield from (Deed("move", path), Deed("copy", moved[1].strip()))
        if removed or added:
            yield Rewrite(path, removed, added)


def of_script(code: str) -> Finds:
    """Python or JavaScript, as far as it names its files plainly."""
    for verb, (hints, patterns) in _SCRIPT_CALLS.items():
        if any(hint in code for hint in hints):
            calls = [call for pattern in patterns for call in pattern.finditer(code)][:_MAX_FILES]
            yield from (Deed(verb, path, appends=verb == "edit") for path in dict.fromkeys(map(_path_in, calls)))


def commands_in(code: str) -> list[str]:
    """Those that one line of Python or JavaScript starts. A longer script may only quote them, as in an edit."""
    calls = _STARTS_A_COMMAND.findall(code) if "\n" not in code.strip() else []
    return [" ".join(word for _, word in _LITERAL.findall(arguments)) for arguments in calls]


def _path_in(call: re.Match[str]) -> str:
    if not call["variable"]:
        return call["literal"] or ""
    start = max(call.string.rfind(f"{call['variable']}{sign}", 0, call.start()) for sign in ("=", " ="))
    value = _ASSIGNED.match(call.string, start) if start >= 0 else None
    if value and value["literal"]:
        return value["literal"]
    return "/tmp/made" if _TEMPORARY.search(value[0] if value else call["variable"]) else ""


def _field(edit: dict[str, Any], prefix: str) -> str:
    return next((value for key, value in edit.items() if key.startswith(prefix) and isinstance(value, str)), "")
