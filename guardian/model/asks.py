"""What a waiting agent asks of its user, in enough detail to decide on."""

import difflib
import json
import re
from typing import Any, Self

import msgspec
from msgspec import Struct

from guardian.text import ends
from guardian.text.redaction import mask_fields, printable, redact

MAX_BYTES = 2600
"""Of all its texts together, which leaves room for the rest of a chat message."""

_REMARK_BYTES = 300
_GIST_CHARS = 300
_SLACK_CHARS = 3000
"""Redaction sees past the cut, so that it knows a private key which straddles it."""
_MAX_ITEMS = 12
_MAX_COMPARISONS = 100_000
_SHELLS = ("bash", "sh", "shell", "terminal")
_PATCH = "*** Begin Patch", "*** Update File: ", "*** Add File: ", "*** Delete File: "
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)", re.MULTILINE)
_REASONS = ("justification", "reason", "description", "explanation", "instruction")
_PATHS = ("file_path", "filePath", "path", "notebook_path", "absolute_path")
_IMMATERIAL = frozenset("timeout timeout_ms yield_time_ms max_output_tokens prefix_rule planFilePath".split())


class Option(Struct, frozen=True, omit_defaults=True):
    label: str
    description: str = ""


class Question(Struct, frozen=True, omit_defaults=True):
    text: str
    options: tuple[Option, ...] = ()
    multiple: bool = False
    """Several options may be chosen."""


class Ask(Struct, frozen=True, omit_defaults=True):
    """Its texts are redacted and bounded. They may hold line breaks and tabs, and no other control character."""

    tool: str
    whole: bool
    """Nothing of the call was cut, redacted or unprintable. The reason and the options' descriptions may be."""
    command: str = ""
    file: str = ""
    diff: str = ""
    plan: str = ""
    questions: tuple[Question, ...] = ()
    arguments: str = ""
    """The rest of the call's input, as JSON."""
    reason: str = ""
    """Why the agent says that it makes the call."""
    breaks: str = ""
    """The user's rule that the call would break."""
    call: str = ""
    """The call's id in the transcript."""

    @property
    def gist(self) -> str:
        """One line. What is dangerous in a command often stands at its end."""
        question = self.questions[0].text if self.questions else ""
        line = printable(self.command or question or self.plan or f"{self.tool} {self.file or self.arguments}")
        return line if len(line) <= _GIST_CHARS else f"{line[: _GIST_CHARS // 2]} … {line[-_GIST_CHARS // 2 :]}"


def ask_of(tool: str, given: object, breaks: str = "", max_bytes: int = MAX_BYTES) -> Ask:
    """From a call's raw input, as a transcript, a hook's payload or a client's request has it."""
    fields, page = _fields_of(tool, given), _Page(max_bytes)
    reason = _take(fields, *_REASONS) if fields.keys() - _REASONS else ""
    questions = _take_questions(fields, page)
    diff, command = _take_diff(fields), _take_command(fields)
    file = _take(fields, *_PATHS) or ", ".join(_PATCHED_FILE.findall(diff))
    plan = _take(fields, "plan")
    if fields.get("replace_all") is False:
        del fields["replace_all"]
    rest = {key: value for key, value in fields.items() if key not in _IMMATERIAL and value is not None}
    masked = mask_fields(rest)
    page.whole &= given is not None and masked == rest
    return Ask(
        tool=page.show(tool, _REMARK_BYTES),
        file=page.show(file, _REMARK_BYTES),
        command=page.show(command),
        diff=page.show(diff),
        plan=page.show(plan),
        questions=questions,
        arguments=page.show(json.dumps(masked, ensure_ascii=False, default=str)) if rest else "",
        reason=_remark(reason),
        breaks=_remark(breaks),
        whole=page.whole,
    )


class Draft:
    """A call that may yet be asked about. Few are, so like an `Excerpt` it is made safe only when shown or stored."""

    __slots__ = ("_ask", "_call")

    def __init__(self, tool: str, given: object) -> None:
        self._call: tuple[str, object] | None = (tool, given)
        self._ask: Ask | None = None

    @classmethod
    def restored(cls, stored: str) -> Self:
        draft = cls("", None)
        draft._call, draft._ask = None, msgspec.json.decode(stored, type=Ask) if stored else None
        return draft

    def ask(self) -> Ask | None:
        """None if it was stored with excerpts switched off."""
        if self._call:
            self._ask = ask_of(*self._call)
            self._call = None
        return self._ask

    def __str__(self) -> str:
        return msgspec.json.encode(ask).decode() if (ask := self.ask()) else ""


class _Page:
    """The room that is left, and whether all so far is shown as it was given."""

    def __init__(self, room: int) -> None:
        self.room, self.whole = room, True

    def show(self, text: str, limit: int | None = None) -> str:
        limit = min(limit or self.room, self.room)
        shown = _cut(_safe(text, limit), limit)
        self.room = max(0, self.room - len(shown.encode()))
        self.whole &= shown == text
        return shown


def _remark(text: str, limit: int = _REMARK_BYTES) -> str:
    return _cut(printable(_safe(text, limit)), limit)


def _safe(text: str, limit: int) -> str:
    lines = ends(text, limit + _SLACK_CHARS).split("\n")
    kept = redact("\n".join(line if line.expandtabs().isprintable() else _visible(line) for line in lines))
    if len(lines) == 1:
        return kept
    flat = printable(kept)  # a secret may stand on the line after its name
    redacted = redact(flat)
    return kept if redacted == flat else redacted


def _visible(line: str) -> str:
    return "".join(filter(str.isprintable, printable(line)))


def _cut(text: str, limit: int) -> str:
    raw, each = text.encode(), limit // 2
    if len(raw) <= limit:
        return text
    return f"{raw[:each].decode(errors='ignore')} [… cut …] {raw[len(raw) - each :].decode(errors='ignore')}"


def _fields_of(tool: str, given: object) -> dict[str, Any]:
    if isinstance(given, dict):
        return dict(given)
    return {"command" if tool.lower() in _SHELLS else "input": given}


def _take(fields: dict[str, Any], *keys: str) -> str:
    """The first of these that holds text. What is taken is not shown again among the arguments."""
    return next((fields.pop(key) for key in keys if isinstance(fields.get(key), str)), "")


def _take_command(fields: dict[str, Any]) -> str:
    match fields.get("command"):
        case ["bash" | "sh" | "zsh" | "/bin/bash" | "/bin/sh" | "/bin/zsh", "-c" | "-lc", str(script)]:
            fields["command"] = script
    return _take(fields, "command", "cmd")


def _take_diff(fields: dict[str, Any]) -> str:
    if patches := [key for key, value in fields.items() if isinstance(value, str) and value.startswith(_PATCH)]:
        return _take(fields, *patches)
    if fields.keys().isdisjoint(_PATHS):
        return _take(fields, "diff")
    edits = fields.get("edits")
    if isinstance(edits, list) and all(isinstance(edit, dict) and len(edit) == 2 for edit in edits):
        edits = [dict(edit) for edit in edits]
        diff = "\n…\n".join("\n".join(_take_change(edit)) for edit in edits)
        fields["edits"] = [*filter(None, edits)] or None
        return diff
    return _take(fields, "diff") or "\n".join(_take_change(fields))


def _take_change(edit: dict[str, Any]) -> list[str]:
    """The lines that go and come, with one line around them."""
    old = _take(edit, "old_string", "oldString", "old_str", "oldText")
    new = _take(edit, "new_string", "newString", "new_str", "newText", "content", "file_text", "new_source")
    before, after = (text.split("\n") if text else [] for text in (old, new))
    if len(before) * len(after) > _MAX_COMPARISONS:
        return [*(f"-{line}" for line in before), *(f"+{line}" for line in after)]
    hunks = list(difflib.unified_diff(before, after, n=1, lineterm=""))[3:]
    return ["…" if line.startswith("@@") else line for line in hunks]


def _take_questions(fields: dict[str, Any], page: _Page) -> tuple[Question, ...]:
    match fields:
        case {"questions": [*asked]} if all(isinstance(one, dict) and "question" in one for one in asked):
            del fields["questions"]
        case {"question": str()}:
            asked = [{key: fields.pop(key) for key in ("question", "options", "choices") if key in fields}]
        case _:
            return ()
    page.whole &= len(asked) <= _MAX_ITEMS
    return tuple(_question(one, page) for one in asked[:_MAX_ITEMS])


def _question(asked: dict[str, Any], page: _Page) -> Question:
    choices = asked.get("options") or asked.get("choices")
    choices = choices if isinstance(choices, list) else []
    page.whole &= len(choices) <= _MAX_ITEMS
    text = page.show(str(asked["question"]))
    options = tuple(_option(choice, page) for choice in choices[:_MAX_ITEMS])
    return Question(text, options, bool(asked.get("multiSelect") or asked.get("multiple")))


def _option(choice: object, page: _Page) -> Option:
    fields = choice if isinstance(choice, dict) else {"label": choice}
    label = page.show(str(fields.get("label", "")), _REMARK_BYTES)
    # Descriptions take no more than their share, so that the labels after them still fit.
    description = _remark(str(fields.get("description") or ""), min(_REMARK_BYTES, page.room // _MAX_ITEMS))
    page.room -= min(page.room, len(description.encode()))
    return Option(label, description)
