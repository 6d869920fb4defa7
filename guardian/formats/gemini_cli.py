"""Gemini CLI: a file in which a message is written again each time it changes."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from guardian import events
from guardian.formats.base import Events, Format, Home, Place, Record
from guardian.formats.fields import blocks_of, count, embedded, name_of, output_of, remember, shown_of, text_of
from guardian.formats.history import Branching
from guardian.text.regexes import Regex
from guardian.text.times import parse_time

_HOOK_CONTEXT = Regex(r"<hook_context>.*?(?:</hook_context>|\Z)", re.DOTALL)
_EXIT = Regex(r"^Exit Code: (-?\d+)", re.MULTILINE)
_FRAME = Regex(
    r"^(?:</?untrusted_context>|Error: \(none\)|(?:Exit Code|Signal|Background PIDs|Process Group PGID): .*)$\n?",
    re.MULTILINE,
)
_INSTRUCTIONS = Regex(
    r"^--- Context from: (?P<path>.+) ---\n(?P<text>(?>(?:(?!--- End of Context).*\n)*))", re.MULTILINE
)
_IN_BACKGROUND = Regex(r"Command (?:is running in|moved to) background\W+PID: (\d+)")
_NOTICE_CHARS = 100
_ENDED = Regex(r"^- \[PID (\d+)\] EXITED: `.*` \(Exit Code: (-?\d{1,4})\)$", re.MULTILINE)
_SHELL_ESCAPE = "I ran the following shell command:"
_LOOP = ("System: Potential loop detected", "A potential loop was detected")
_HOOK_SECONDS = 5
_SKILL_FOLDER = Regex(r"^\s*(/\S+?)/?$", re.MULTILINE)


class GeminiCli(Branching):
    subagent: bool = False
    seen: list[str] = []
    """The messages, calls and results that have been told, lest a revision tell them again."""
    echoing: bool = False
    """After a compaction, the messages that were kept are written once more under new ids."""
    has_stop_hook: bool = False
    """What such a hook says is stored like a typed prompt. Only its haste gives it away."""
    answered_at: float = 0

    def begin(self, place: Place) -> Events:
        folder = place.path.parent
        self.subagent = folder.parent.name == "chats"
        project = "../../" if self.subagent else "../"
        root = place.beside(f"{project}.project_root").decode(errors="replace").strip()
        yield events.Details(root, parent=folder.name if self.subagent else None)
        settings = [f"{project}../../settings.json", f"{root}/.gemini/settings.json"]
        self.has_stop_hook = any(_names_a_stop_hook(place.beside(name)) for name in settings)

    def read(self, record: Record) -> Events:
        self.at = parse_time(record.get("timestamp"))
        kind = record.get("type")
        if "sessionId" in record:
            yield events.Details(session=name_of(record["sessionId"]), title=self._title(record))
        elif any(key.startswith("$") for key in record):
            if "$patch" in record:
                self.echoing = False
            self.rewind(name_of(record.get("$rewindTo")))
            yield events.Details(title=self._title(record.get("$set") or {}))
        elif kind == "gemini":
            if record.get("tokens"):
                self.echoing = False
            if not self.echoing:
                yield from self._model(record)
        elif kind not in ("user", "info", "warning", "error"):
            yield events.Unread()
        elif remember(self.seen, name_of(record.get("id"))) and not self.echoing:
            yield from self._words(kind, record)

    def _title(self, metadata: Record) -> str | None:
        """A subagent's summary is its result."""
        return None if self.subagent else name_of(metadata.get("summary"))

    def _words(self, kind: str, message: Record) -> Events:
        content = message.get("content")
        text = _HOOK_CONTEXT.sub("", text_of(content)).strip()
        if text.startswith(_LOOP):
            yield events.LoopNotice()
        if kind == "error" and text.startswith("[API Error"):
            yield events.ApiError(text)
        elif kind == "info" and text.startswith("Request cancelled"):
            yield events.TurnEnd(interrupted=True)
        elif kind != "user" or not text or any("functionResponse" in part for part in blocks_of(content)):
            return
        elif "<state_snapshot>" in text:
            self.echoing = True
            yield events.Compaction()
            yield events.Summary(text)
        elif text.startswith("<session_context>"):
            yield from (events.Instructions(file["text"], file["path"]) for file in _INSTRUCTIONS.finditer(text))
        elif not text.startswith(_SHELL_ESCAPE):
            if key := name_of(message.get("id")):
                self.mark_turn(key)
            typed = text_of(message.get("displayContent")) or text
            by_hook = self.has_stop_hook and 0 < (self.at or 0) - self.answered_at < _HOOK_SECONDS
            yield events.Prompt(typed, human=not (self.subagent or by_hook), agent=self.subagent)

    def _model(self, message: Record) -> Events:
        key, calls = name_of(message.get("id")), message.get("toolCalls") or ()
        tokens = message.get("tokens") or {}
        if (prompt := count(tokens, "input")) and remember(self.seen, f"{key} usage"):
            cached, output = count(tokens, "cached"), count(tokens, "output") + count(tokens, "thoughts")
            yield events.Usage(prompt, name_of(message.get("model")))
            yield events.Spent(max(0, prompt - cached), output, cached)
        if (text := text_of(message.get("content"))) and remember(self.seen, key):
            self.answered_at = self.at or 0
            yield events.Reply(text, final=not calls)
        for call in calls:
            if remember(self.seen, f"{key} call {name_of(call['id'])}"):
                yield events.ToolCall(name_of(call["id"]), name_of(call["name"]), call.get("args"))
        for call in calls:
            if call.get("status") in ("success", "error", "cancelled"):
                if remember(self.seen, f"{key} result {name_of(call['id'])}"):
                    self.at = max(self.at or 0, parse_time(call.get("timestamp")) or 0) or None
                    yield from _result(call)


def _names_a_stop_hook(settings: bytes) -> bool:
    """Guardian's own does not count, since its words are tagged."""
    match embedded(settings):
        case {"hooks": {"AfterAgent": [*hooks]}}:
            return any("guardian" not in str(hook) for hook in hooks)
    return False


def read_result(tool: str, parts: Sequence[Record]) -> tuple[str, int | None]:
    """A call's output without the client's frame, and a command's exit status."""
    responses = (part.get("functionResponse", {}).get("response") for part in parts)
    response: Record = next(filter(None, responses), {})
    output = output_of(response.get("error") or response.get("output"))
    if tool != "run_shell_command":
        return shown_of([part for part in parts if "inlineData" in part]) + output, None
    code = next(map(int, reversed(_EXIT.findall(output[-400:]))), None)
    return _FRAME.sub("", output.partition("Output: ")[2] or output), code


def _with_processes(call: Record, result: events.ToolResult) -> Events:
    """A command in the background is known by its pid. Only the list of them all tells how it ended."""
    if call["name"] == "run_shell_command" and (started := _IN_BACKGROUND.search(result.output, 0, _NOTICE_CHARS)):
        result = replace(result, running_as=started[1])
    elif call["name"] == "read_background_output":
        result = replace(result, running_as=name_of(call["args"].get("pid")), is_log=True)
    elif call["name"] == "list_background_processes":
        yield from (events.ToolResult("", exit_code=int(code), ends=pid) for pid, code in _ENDED.findall(result.output))
    yield result


def _result(call: Record) -> Events:
    status, (output, code) = call["status"], read_result(call["name"], blocks_of(call.get("result")))
    result = events.ToolResult(name_of(call["id"]), output, status == "error", code, status == "cancelled")
    yield from _with_processes(call, result) if status == "success" else [result]
    if call["name"] == "activate_skill" and status == "success":
        if folder := _SKILL_FOLDER.search(output.partition("<available_resources>")[2][:2000]):
            yield events.SkillLoaded(name_of(call["args"].get("name")), f"{folder[1]}/SKILL.md")
    if status == "cancelled" or (status == "error" and output.startswith("Agent execution stopped")):
        yield events.TurnEnd(interrupted=status == "cancelled")


_CHATS = ("tmp/*/chats/session-*.json", "tmp/*/chats/**/*.jsonl")
FORMAT = Format(
    "gemini-cli",
    GeminiCli,
    lambda record: "sessionId" in record and "projectHash" in record,
    homes=(
        Home("~/.gemini", (("GEMINI_CLI_HOME", "/.gemini"),), _CHATS),
        Home("~/.cache/.gemini", (("GEMINI_CLI_HOME", "/.cache/.gemini"),), _CHATS),  # in macOS's sandbox
    ),
    compacts=True,
    memory_files=("{cwd}/GEMINI.md", "{folder}/../../../GEMINI.md"),
    resume="cd {cwd} && gemini --resume {}",
)
