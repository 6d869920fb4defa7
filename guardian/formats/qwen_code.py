"""Qwen Code: records chained like Claude Code's, with Gemini's parts and tools in them."""

from collections.abc import Sequence

from guardian import events
from guardian.formats.base import Events, Format, Home, Record
from guardian.formats.fields import blocks_of, branch_of, code_of, count, name_of, text_of
from guardian.formats.gemini_cli import read_result
from guardian.formats.history import Branching, inherited
from guardian.text.times import parse_time


class QwenCode(Branching):
    answer_due: bool = False
    """The client's side errands fail too, such as naming the session. Only a failure now is the turn's."""

    def read(self, record: Record) -> Events:
        self.at = parse_time(record.get("timestamp"))
        told = self._record(record, blocks_of((record.get("message") or {}).get("parts")))
        return inherited(told) if "forkedFrom" in record else told

    def _record(self, record: Record, parts: Sequence[Record]) -> Events:
        match record.get("type"):
            case "user":
                self.answer_due = True
                yield from self._user(record, parts)
            case "assistant":
                self.answer_due = False
                yield from _answer(record, parts)
            case "tool_result":
                self.answer_due = True
                yield from _results(record, parts)
            case "system":
                yield from self._system(record, record.get("systemPayload") or {})
            case _:
                yield events.Unread()

    def _user(self, record: Record, parts: Sequence[Record]) -> Events:
        self.mark_turn(name_of(record.get("parentUuid")))
        session, branch = name_of(record.get("sessionId")), branch_of(record.get("gitBranch"))
        yield events.Details(name_of(record.get("cwd")), session=session, branch=branch)
        human = record.get("provenance", "real_user") == "real_user"
        typed = text_of((record.get("systemPayload") or {}).get("displayText")) if human else ""
        yield events.Prompt(typed or text_of(parts), human)

    def _system(self, record: Record, payload: Record) -> Events:
        match record.get("subtype"):
            case "ui_telemetry":
                event = payload.get("uiEvent") or {}
                if event.get("event.name") == "qwen-code.api_error" and self.answer_due:
                    message = text_of(event.get("error_message") or event.get("error"))
                    yield events.ApiError(message, code_of(event.get("status_code")))
                else:
                    yield events.Note()  # all that shows of a subagent at work
            case "chat_compression":
                history = blocks_of(payload.get("compressedHistory"))
                yield events.Compaction(count(payload.get("info") or {}, "newTokenCount") or None)
                yield events.Summary("\n".join(text_of(message.get("parts")) for message in history))
            case "custom_title":
                yield events.Details(title=name_of(payload.get("customTitle")))
            case "rewind":
                self.rewind(name_of(record.get("parentUuid")))


def _answer(record: Record, parts: Sequence[Record]) -> Events:
    usage = record.get("usageMetadata") or {}
    if prompt := count(usage, "promptTokenCount"):
        cached = count(usage, "cachedContentTokenCount")
        yield events.Usage(prompt, name_of(record.get("model")), count(record, "contextWindowSize"))
        yield events.Spent(max(0, prompt - cached), count(usage, "candidatesTokenCount"), cached)
    calls = [part["functionCall"] for part in parts if "functionCall" in part]
    text = text_of([part for part in parts if not part.get("thought")])
    if text or not calls:
        yield events.Reply(text, final=not calls)
    for call in calls:
        yield events.ToolCall(name_of(call.get("id")), name_of(call["name"]), call.get("args"))


def _results(record: Record, parts: Sequence[Record]) -> Events:
    outcome = record.get("toolCallResult") or {}
    status, denied = outcome.get("status"), outcome.get("errorType") == "execution_denied"
    for part in parts:
        if response := part.get("functionResponse"):
            output, code = read_result(name_of(response.get("name")), [part, *(response.get("parts") or ())])
            yield events.ToolResult(
                name_of(response.get("id")), output, status == "error", code, status == "cancelled", denied
            )
    if status == "cancelled":
        yield events.TurnEnd(interrupted=True)


def _recognises(record: Record) -> bool:
    message = record.get("message")
    return "sessionId" in record and ("systemPayload" in record or (isinstance(message, dict) and "parts" in message))


FORMAT = Format(
    "qwen-code",
    QwenCode,
    _recognises,
    homes=(Home("~/.qwen", (("QWEN_RUNTIME_DIR", ""), ("QWEN_HOME", "")), ("projects/*/chats/*.jsonl",)),),
    compacts=True,
    memory_files=("{cwd}/QWEN.md", "{cwd}/AGENTS.md", "{folder}/../../../QWEN.md"),
    resume="cd {cwd} && qwen --resume {}",
)
