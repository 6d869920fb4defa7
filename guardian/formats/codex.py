"""Codex CLI: one rollout file for each thread."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from msgspec import field

from guardian import events
from guardian.formats.base import Events, Format, Home, Place, Record
from guardian.formats.codex_calls import ITEMS, Calls
from guardian.formats.fields import amount_of, blocks_of, count, embedded, name_of, text_of, total
from guardian.formats.history import Branching, inherited
from guardian.text.regexes import Regex
from guardian.text.times import parse_time

_BOOKKEEPING = ("token_usage_record", "world_state", "retained_context", "inter_agent_communication_metadata")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_INSTRUCTIONS = Regex(r"# AGENTS\.md instructions(?: for (.*))?\s*<INSTRUCTIONS>|<user_instructions>")
_FROM_THE_HARNESS = ("<hook_prompt", "<codex_internal_context", "<goal_context")
_SKILL = Regex(r"<skill>\s*<name>([^<]*)</name>\s*<path>([^<]*)</path>")
_STATUS = Regex(r"\b(?:status:? )([45]\d\d)\b")
_TIME_ORDERED_ID = Regex(r"[0-9a-f]{8}-[0-9a-f]{4}-7")
_INHERITABLE = re.compile(rb'"(?:session_meta|UserMessage|user_message)"|# AGENTS\.md')
_MAX_ANCESTORS = 5
_COPYING_GAP_SECONDS = 1


class Codex(Branching):
    thread: str | None = None
    subagent: bool = False
    first_ordinal: int = 0
    """Records below it are a copy of the parent's history."""
    copying: bool = False
    """Without ordinals, such a copy opens with the parent's own first record, and is written in one go."""
    latest: tuple[int, float] = (0, 0)
    """The last record's ordinal and time."""
    calls: Calls = field(default_factory=Calls)
    turn_over: bool = False
    unasked: bool = False
    """A turn has started, and no prompt has been seen for it."""
    spent: tuple[int, int] = (0, 0)
    """The thread's and the reply's tokens at the last count. Counts are repeated."""
    plan: str = ""
    """The id of a proposed plan, which waits for the user once the turn is over."""

    def begin(self, place: Place) -> Events:
        """A fork points at its parent's history instead of copying it."""
        first = embedded(next(place.lines(place.path.name), b""))
        if isinstance(first, dict) and first["payload"].get("history_base"):
            self.at = parse_time(first.get("timestamp"))
            yield from self._introduce(first["payload"])
            yield from inherited(_ancestry(place, first["payload"], [place.path.name]))

    def read(self, record: Record) -> Events:
        kind, payload = record.get("type"), record.get("payload")
        self.at = parse_time(record.get("timestamp"))
        if not isinstance(payload, dict):
            return [events.Unread()]
        ordinal, at, (last_ordinal, last_at) = count(record, "ordinal"), self.at or 0, self.latest
        if "ordinal" in record and ordinal <= last_ordinal and 0 < at <= last_at:
            return ()  # written twice
        self.latest = ordinal, at
        if kind == "session_meta":
            return self._introduce(payload)
        if self.copying and (not at or at > last_at + _COPYING_GAP_SECONDS or self._opens_own_turn(payload)):
            self.copying = False
        if self.copying or ordinal < self.first_ordinal:
            # A parser of its own, since the parent's calls and plans are not this thread's.
            parent = Codex(subagent=self.subagent and self.copying)
            return inherited(parent._record(kind, payload))
        return self._record(kind, payload)

    def _introduce(self, meta: Record) -> Events:
        thread, source = name_of(meta.get("id")), meta.get("source")
        if self.thread is not None:
            self.copying = thread != self.thread and not self.first_ordinal
            return
        parent = name_of(meta.get("parent_thread_id")) or _spawned_by(source)
        self.thread, self.subagent = thread, bool(parent) or (isinstance(source, dict) and "subagent" in source)
        self.first_ordinal = total(meta, "subagent_history_start_ordinal")
        self.calls.itemised = meta.get("history_mode") == "paginated"
        branch = name_of((meta.get("git") or {}).get("branch"))
        cwd = name_of(meta.get("cwd"))
        yield events.Details(cwd, parent=parent, session=thread, branch=branch, headless=source == "exec")

    def _opens_own_turn(self, payload: Record) -> bool:
        turn = name_of(payload.get("turn_id"))
        return bool(_TIME_ORDERED_ID.match(turn)) and turn > (self.thread or "")

    def _record(self, kind: object, payload: Record) -> Events:
        match kind:
            case "response_item":
                return self._response_item(payload)
            case "event_msg":
                return self._event(payload)
            case "turn_context":
                self.calls.untrusted = payload.get("approval_policy") == "untrusted"
                return [events.Details(name_of(payload.get("cwd")), model=name_of(payload.get("model")))]
            case "compacted":
                history = (text_of(item.get("content")) for item in payload.get("replacement_history") or ())
                return [events.Compaction(), events.Summary("\n".join([text_of(payload.get("message")), *history]))]
        return () if kind in _BOOKKEEPING else [events.Unread()]

    def _event(self, payload: Record) -> Events:
        match payload.get("type"):
            case "token_count":
                yield from self._tokens(payload.get("info") or {})
                yield from _quota(payload.get("rate_limits") or {})
            case "item_completed":
                yield from self._item(payload["item"])
            case "mcp_tool_call_end":
                yield from self._item(_as_item(payload))
            case "user_message" if payload.get("kind", "plain") == "plain":
                yield self._typed(text_of(payload.get("message")))
            case "task_started":
                yield from self._start_turn()
            case "task_complete" | "turn_aborted":
                yield from self._end_turn(payload)
            case "error" if not self.turn_over and _ends_the_turn(payload):
                yield _api_error(payload)
            case "thread_rolled_back" if turns := list(self.turns)[::-1][: count(payload, "num_turns")]:
                self.rewind(turns[-1])
            case "thread_name_updated":
                yield events.Details(title=name_of(payload.get("thread_name")))

    def _start_turn(self) -> Events:
        self.turn_over, self.unasked = False, True
        if self.plan:
            yield events.ToolResult(self.plan, cancelled=True)
            yield events.TurnEnd()
            self.plan = ""

    def _end_turn(self, payload: Record) -> Events:
        self.turn_over = True
        if error := payload.get("error"):
            yield _api_error(error)
            return
        aborted = payload["type"] == "turn_aborted"
        yield events.TurnEnd(interrupted=aborted)
        if self.plan and not aborted:
            yield events.ToolCall(self.plan, "ExitPlanMode", {})

    def _tokens(self, info: Record) -> Events:
        if not (last := info.get("last_token_usage")):
            return
        tokens = count(last, "total_tokens")
        yield events.Usage(tokens, window=count(info, "model_context_window"))
        spent, prompt = (total(info.get("total_token_usage"), "total_tokens"), tokens), count(last, "input_tokens")
        if prompt and spent != self.spent:
            read, written = count(last, "cached_input_tokens"), count(last, "cache_write_input_tokens")
            yield events.Spent(max(0, prompt - read - written), count(last, "output_tokens"), read, written)
        self.spent = spent

    def _typed(self, text: str) -> events.Prompt:
        self.mark_turn(str(self.line))
        return self._prompt(text, human=not self.subagent, agent=self.subagent)

    def _prompt(self, text: str, human: bool = False, agent: bool = False) -> events.Prompt:
        self.turn_over = self.unasked = False
        return events.Prompt(text, human, agent)

    def _item(self, item: Record) -> Events:
        kind = item.get("type")
        if kind == "UserMessage":
            yield self._typed(text_of(item.get("content")))
        elif kind == "Plan":
            self.plan = name_of(item.get("id"))
            yield events.Plan(self.plan, text_of(item.get("text")))
        elif kind in ITEMS:
            yield from self.calls.on_item(item)
            if self.turn_over and not self.plan:  # a slow command may end after its turn
                yield events.TurnEnd()

    def _response_item(self, item: Record) -> Events:
        kind, role = item.get("type"), item.get("role")
        if self.unasked and (role == "assistant" or kind == "reasoning" or kind in _CALLS):
            yield self._prompt("")
        if kind in _CALLS:
            yield from self.calls.on_call(item)
        elif kind in ("function_call_output", "custom_tool_call_output"):
            yield from self.calls.on_output(item)
        elif kind in ("reasoning", "web_search_call"):
            yield events.Note()
        elif role == "assistant":
            yield events.Reply(text_of(item.get("content")), final=item.get("phase") != "commentary")
        elif role == "user":
            for block in blocks_of(item.get("content")):
                yield from self._context(text_of(block))
        elif kind == "agent_message" and self.subagent:
            yield self._prompt(text_of(item.get("content")), agent=True)

    def _context(self, text: str) -> Events:
        """What the model is told in the user's role. Whatever was typed comes once more, as an item."""
        if skill := _SKILL.match(text):
            yield events.SkillLoaded(skill[1], skill[2], text[skill.end() :])
        elif heading := _INSTRUCTIONS.match(text):
            body = text[heading.end() :].rstrip().removesuffix("</INSTRUCTIONS>").removesuffix("</user_instructions>")
            yield events.Instructions(body.strip(), str(PurePath(heading[1] or "", "AGENTS.md")))
        elif text.startswith(_FROM_THE_HARNESS):
            yield self._prompt(text)


def _ancestry(place: Place, meta: Record, visited: list[str]) -> Events:
    """The prompts and instructions of the history that a thread's first record points at."""
    base = meta.get("history_base") or {}
    rollouts = (name for name in _rollouts(place, name_of(base.get("thread_id"))) if name not in visited)
    if len(visited) > _MAX_ANCESTORS or not (rollout := next(rollouts, None)):
        return
    parent = Codex()
    for record in map(embedded, filter(_INHERITABLE.search, place.lines(rollout))):
        if not isinstance(record, dict):
            continue
        if count(record, "ordinal") >= count(base, "end_ordinal_exclusive"):
            return
        if record.get("type") == "session_meta" and parent.thread is None:
            yield from _ancestry(place, record["payload"], [*visited, rollout])
        yield from parent.read(record)


def _rollouts(place: Place, thread: str) -> Iterator[str]:
    if re.fullmatch(r"[\w-]+", thread):
        yield from place.find(f"rollout-*{thread}*.jsonl")
        if place.path.parts[-5:-4] == ("sessions",):
            yield from place.find(f"../../../*/*/*/rollout-*{thread}*.jsonl")
            yield from place.find(f"../../../../archived_sessions/rollout-*{thread}*.jsonl")


def _as_item(ended: Record) -> Record:
    """Before there were items, an MCP call ended with an event."""
    result = ended["result"]
    item = {**ended["invocation"], "type": "McpToolCall", "id": ended.get("call_id"), "result": result.get("Ok")}
    return item | {"status": "failed", "error": {"message": result["Err"]}} if "Err" in result else item


def _ends_the_turn(error: Record) -> bool:
    """The user's steering or rollback can fail while the model works on."""
    cause = str(error.get("codex_error_info"))
    return "not_steerable" not in cause and "rollback_failed" not in cause


def _api_error(error: Record) -> events.ApiError:
    message = text_of(error.get("message"))
    status = _STATUS.search(message)
    return events.ApiError(message, int(status[1]) if status else None)


def _quota(limits: Record) -> Events:
    windows = (limits.get(name) or {} for name in ("primary", "secondary"))
    if used := [amount_of(window["used_percent"]) or 0 for window in windows if "used_percent" in window]:
        yield events.Quota(max(used))


def _spawned_by(source: object) -> str:
    match source:
        case {"subagent": {"thread_spawn": {"parent_thread_id": str(parent)}}}:
            return parent
    return ""


FORMAT = Format(
    "codex",
    Codex,
    lambda record: "payload" in record and record.get("type") in ("session_meta", "response_item", "event_msg"),
    homes=(Home("~/.codex", (("CODEX_HOME", ""),), ("sessions/**/rollout-*.jsonl",)),),
    compacts=True,
    memory_files=("{cwd}/AGENTS.md", "{folder}/../../../../AGENTS.md"),
    resume="codex resume {}",
)
