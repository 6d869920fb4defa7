"""Hermes Agent: messages in state.db, and the size of each prompt in logs/agent.log."""

import json
import re
from collections.abc import Iterator
from typing import Any

from guardian import events
from guardian.formats.base import Events, Format, Home, Place, Query, Record, TableParser
from guardian.formats.fields import blocks_of, code_of, embedded, name_of, output_of, remember, text_of, total
from guardian.text.times import parse_time
from guardian.text.words import checksum

_SUMMARY = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY]")
_NOTICE = ("[System:", "[IMPORTANT: Background process", "[ASYNC DELEGATION", "[Your active task", "[Cron delivery:")
_SKILL = re.compile(r'\[IMPORTANT: The user has invoked the "([^"]+)" skill')
_PROMPT_TOKENS = re.compile(rb".*? in=(\d+)")
_WINDOW = re.compile(rb"^model:\s*\n(?:[ \t].*\n)*?[ \t]+context_length:\s*(\d+)", re.MULTILINE)
_SAME_WRITE_SECONDS = 0.05


class Hermes(TableParser):
    row: int = 0
    count: int = 0
    unattended: bool = False
    answered: bool = False
    """Whether the model has spoken since the last compaction, and so the log's figure is current."""
    mid_turn: bool = False
    tokens: int = 0
    calls: list[int] = []

    @staticmethod
    def changed(query: Query, mark: int | None, since: float) -> tuple[list[str], int]:
        latest = query("SELECT coalesce(max(id), 0) AS mark FROM messages")[0]["mark"]
        if mark is None or latest < mark:
            rows = query("SELECT session_id FROM messages GROUP BY session_id HAVING max(timestamp) >= ?", since)
        else:
            rows = query("SELECT session_id FROM messages WHERE id > ?", mark)
        return list(dict.fromkeys(row["session_id"] for row in rows)), latest

    def unsettled(self) -> bool:
        return self.mid_turn

    def pull(self, query: Query, place: Place) -> Iterator[tuple[int, Record]]:
        session = next(iter(query("SELECT * FROM sessions WHERE id = ?", self.part)), {})
        window = _WINDOW.search(place.beside("config.yaml"))
        yield 0, {"session": session, "window": int(window[1]) if window else 0}
        # The plus keeps SQLite on the range of new ids, and off the index of the whole session.
        page = f"SELECT * FROM messages WHERE {'+' * bool(self.row)}session_id = ? AND id > ? ORDER BY id LIMIT 500"
        while rows := query(page, self.part, self.row):
            compactions = [_time(row) for row in rows if _is_summary(row)]
            for row in rows:
                self.row, self.count = row["id"], self.count + 1
                kept = any(abs(_time(row) - at) < _SAME_WRITE_SECONDS for at in compactions)
                if _is_summary(row) or not kept:  # a compaction inserts the rows that it keeps once more
                    yield self.count, row
        tokens = _anchor(session) or _logged_tokens(place.beside("logs/agent.log"), self.part)
        if self.answered and tokens != self.tokens:
            self.tokens = tokens
            yield self.count, {"tokens": tokens}
        if (
            self.mid_turn and (parse_time(session.get("ended_at")) or 0) >= (self.at or 0) > 0
        ):  # as when a child takes over
            self.mid_turn = False
            yield self.count, {"ended": True}

    def read(self, record: Record) -> Events:
        if "session" in record:
            session = record["session"]
            self.unattended = session.get("source") in ("cron", "subagent")
            parent = name_of(session.get("parent_session_id")) if session.get("source") == "subagent" else None
            cwd, model = name_of(session.get("cwd")), name_of(session.get("model"))
            yield events.Details(cwd, model=model, window=record["window"], parent=parent)
        elif "role" not in record:
            yield events.TurnEnd() if "ended" in record else events.Usage(record["tokens"])
        else:
            self.mid_turn = record["role"] != "assistant" or bool(record.get("tool_calls"))
            self.at = parse_time(record["timestamp"])
            yield from self._message(record, _content(record))

    def _message(self, row: Record, text: str) -> Events:
        if _is_summary(row):
            self.answered = False
            yield events.Compaction()
            yield events.Summary(text)
        elif row["role"] == "user":
            yield from self._user(text, hidden=row.get("display_kind") == "hidden")
        elif row["role"] == "assistant":
            self.answered = True
            calls = blocks_of(embedded(row.get("tool_calls")))
            if text or not calls:
                yield events.Reply(text, final=not calls)
            for call in calls:
                if remember(self.calls, checksum(str(call))):  # some commands delete and insert rows anew
                    yield _call(call)
        elif row["role"] == "tool":
            yield from _result(name_of(row.get("tool_call_id")), text)

    def _user(self, text: str, hidden: bool) -> Events:
        if hidden or text.startswith(_NOTICE):
            yield events.Note(text)
        elif skill := _SKILL.match(text):
            yield events.Prompt(f"Use the skill {skill[1]}.", human=not self.unattended)
            yield events.SkillLoaded(skill[1], text=text)
        else:
            typed = text.partition("]")[2] if text.startswith("[System note:") else text
            yield events.Prompt(typed, human=not (self.unattended or text.startswith("[IMPORTANT:")))


def _content(row: Record) -> str:
    text = text_of(row.get("content"))
    return text_of(embedded(text[6:])) if text.startswith("\0json:") else text


def _time(row: Record) -> float:
    return parse_time(row["timestamp"]) or 0


def _is_summary(row: Record) -> bool:
    return bool(row.get("_compressed_summary")) or _content(row).startswith(_SUMMARY)


def _call(call: Record) -> events.ToolCall:
    tool, given = call["function"]["name"], embedded(call["function"].get("arguments"))
    if tool == "tool_call" and isinstance(given, dict):
        tool, given = given.get("name"), embedded(given.get("arguments"))
    return events.ToolCall(name_of(call.get("id")), name_of(tool), given)


def _result(call: str, text: str) -> Events:
    try:
        body: dict[str, Any] = json.JSONDecoder().raw_decode(text)[0] if text.startswith("{") else {}
    except ValueError:
        body = {}
    code = None if body.get("exit_code_meaning") else code_of(body.get("exit_code"))
    failed = bool(body.get("error")) or body.get("success") is False
    said = [output_of(body[key]) for key in ("output", "content", "error") if body.get(key)]
    output = "\n".join(said) if said or "output" in body else output_of(body or text)
    yield events.ToolResult(call, output, failed, code, cancelled=body.get("status") == "blocked")
    if body.get("skill_dir") and body.get("name"):
        yield events.SkillLoaded(name_of(body["name"]), f"{body['skill_dir']}/SKILL.md")


def _anchor(session: Record) -> int:
    match embedded(session.get("model_config")):
        case {"_usage_anchor": dict(anchor)}:
            return total(anchor, "prompt_tokens")
    return 0


def _logged_tokens(log: bytes, session: str) -> int:
    leads = (f"[{session}] {logger}: API call #".encode() for logger in ("agent.conversation_loop", "run_agent"))
    start = next((start for lead in leads if (start := log.rfind(lead)) >= 0), None)
    found = None if start is None else _PROMPT_TOKENS.match(log, start)
    return int(found[1]) if found else 0


FORMAT = Format(
    "hermes",
    table_parser=Hermes,
    tables=frozenset(["sessions", "messages"]),
    homes=(
        Home("~/.hermes", (("HERMES_HOME", ""),), ("state.db",)),
        Home("~/.hermes/profiles/*", (("HERMES_HOME", "/profiles/*"),), ("state.db",)),
    ),
    compacts=True,
    memory_files=("{folder}/memories/*.md",),
    resume="hermes --resume {}",
)
