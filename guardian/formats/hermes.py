"""Hermes Agent: messages in state.db, and the size of each prompt in logs/agent.log."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from msgspec import field

from guardian import events
from guardian.formats import hermes_files
from guardian.formats.base import Events, Format, Home, Place, Query, Record, Rewritten, TableParser, pages
from guardian.formats.fields import (
    amount_of,
    blocks_of,
    branch_of,
    count,
    embedded,
    name_of,
    remember,
    text_of,
    total,
)
from guardian.formats.hermes_calls import Calls, process_ends
from guardian.formats.usage import CUT_OFF
from guardian.text.regexes import Regex
from guardian.text.times import parse_time
from guardian.text.words import checksum

_SUMMARY = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY]", "[PRIOR CONTEXT")
_NOTICE = (
    *("[System:", "[IMPORTANT: Background process", "[Background process", "[ASYNC DELEGATION"),
    *("[Your active task", "[Cron delivery:"),
)
_CHAT_CONTEXT = Regex(
    r"\A(?:.*\n\[New message\]\n)?"
    r"(?:\[System note:[^]]*\]\s*|\[(?:Replying to|Triggering message|The user sent).*?\]\n\n)*",
    re.DOTALL,
)
_SKILL = Regex(r'\[IMPORTANT: The user has invoked the "([^"]+)" skill')
_COUNTERS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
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
    tools: Calls = field(default_factory=Calls)
    rewinds: int = 0
    refusal: int = 0
    """A checksum of the last API error that was found in the log."""
    spent: events.Spent = events.Spent()
    """The session's sums, as far as they have been told."""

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
        if self.row and count(session, "rewind_count") != self.rewinds:
            raise Rewritten
        self.rewinds = count(session, "rewind_count")
        yield 0, {"session": session, "window": hermes_files.window(place, name_of(session.get("model")))}
        # The plus keeps SQLite on the range of new ids, and off the index of the whole session.
        column = "+session_id" if self.row else "session_id"
        select = f"SELECT * FROM messages WHERE {column} = ? AND id > ? ORDER BY id LIMIT 500"
        for rows in pages(query, select, self.part, id=self.row):
            compactions = [_time(row) for row in rows if _is_summary(row)]
            for row in rows:
                self.row, self.count = row["id"], self.count + 1
                kept = any(abs(_time(row) - at) < _SAME_WRITE_SECONDS for at in compactions)
                undone = row.get("active") == 0 and row.get("compacted") == 0
                # A compaction inserts the rows that it keeps once more.
                if not undone and (_is_summary(row) or not kept):
                    yield self.count, row
        for event in self._aftermath(session, place):
            yield self.count, {"event": event}

    def _aftermath(self, session: Record, place: Place) -> Events:
        """What the session's row and the log add to the messages read so far."""
        tokens = _anchor(session) or hermes_files.prompt_tokens(place, self.part)
        if self.answered and tokens != self.tokens:
            self.tokens = tokens
            yield events.Usage(tokens)
        told, sums = self.spent, _sums(session)
        if sums.tokens > told.tokens:
            self.spent = sums
            yield _growth(told, sums)
        if not self.mid_turn:
            return
        refusal = hermes_files.api_error(place, self.part)
        if refusal and checksum(refusal.line) != self.refusal:
            self.mid_turn, self.refusal = False, checksum(refusal.line)
            yield refusal.error
        elif (parse_time(session.get("ended_at")) or 0) >= (self.at or 0) > 0:  # as when a child takes over
            self.mid_turn = False
            yield events.TurnEnd()

    def read(self, record: Record) -> Events:
        if "session" in record:
            self.unattended = record["session"].get("source") in ("cron", "subagent", "webhook")
            yield _details(record["session"], record["window"])
        elif "event" in record:
            yield record["event"]
        elif not record.get("observed"):  # overheard in a group, and not answered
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
                yield events.Reply(text, final=not calls, cut_off=row.get("finish_reason") in CUT_OFF)
            for call in calls:
                if remember(self.calls, checksum(str(call))):  # some commands delete and insert rows anew
                    yield self.tools.call(call)
        elif row["role"] == "tool":
            yield from self.tools.result(name_of(row.get("tool_call_id")), text)

    def _user(self, text: str, hidden: bool) -> Events:
        if hidden or text.startswith(_NOTICE):
            yield from process_ends(text)
            yield events.Note(text)
        elif skill := _SKILL.match(text):
            yield events.Prompt(f"Use the skill {skill[1]}.", human=not self.unattended)
            yield events.SkillLoaded(skill[1], text=text)
        else:
            yield events.Prompt(_CHAT_CONTEXT.sub("", text), human=not self.unattended)


def _details(session: Record, window: int) -> events.Details:
    return events.Details(
        cwd=name_of(session.get("cwd")),
        model=name_of(session.get("model")),
        window=window,
        parent=name_of(session.get("parent_session_id")) if session.get("source") == "subagent" else None,
        branch=branch_of(session.get("git_branch")),
        title=name_of(session.get("title")),
    )


def _sums(session: Record) -> events.Spent:
    fresh, output, read, written = (count(session, counter) for counter in _COUNTERS)
    dollars = amount_of(session.get("actual_cost_usd") or session.get("estimated_cost_usd"))
    return events.Spent(fresh, output, read, written, dollars)


def _growth(before: events.Spent, after: events.Spent) -> events.Spent:
    return events.Spent(
        after.input - before.input,
        after.output - before.output,
        after.cache_read - before.cache_read,
        after.cache_write - before.cache_write,
        (after.dollars or 0) - (before.dollars or 0) or None,
    )


def _content(row: Record) -> str:
    text = text_of(row.get("content"))
    return text_of(embedded(text[6:])) if text.startswith("\0json:") else text


def _time(row: Record) -> float:
    return parse_time(row["timestamp"]) or 0


def _is_summary(row: Record) -> bool:
    return bool(row.get("_compressed_summary")) or _content(row).startswith(_SUMMARY)


def _anchor(session: Record) -> int:
    match embedded(session.get("model_config")):
        case {"_usage_anchor": dict(anchor)}:
            return total(anchor, "prompt_tokens")
    return 0


def _profile_option(database: PurePath) -> list[str]:
    return ["-p", database.parent.name] if database.parent.parent.name == "profiles" else []


FORMAT = Format(
    "hermes",
    table_parser=Hermes,
    tables=frozenset(["sessions", "messages"]),
    homes=(
        Home("~/.hermes", (("HERMES_HOME", ""),), ("state.db",)),
        Home("~/.hermes/profiles/*", (("HERMES_HOME", "/profiles/*"),), ("state.db",)),
    ),
    companions=(("state.db", hermes_files.LOG),),  # an API error is told in the log alone
    compacts=True,
    memory_files=("{folder}/memories/*.md",),
    resume="hermes --resume {}",
    resume_options=_profile_option,
)
