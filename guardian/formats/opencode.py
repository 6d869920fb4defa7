"""OpenCode: messages and their parts in SQLite, updated in place while the model works."""

from collections.abc import Iterator

from guardian import events
from guardian.formats.base import Events, Format, Home, Place, Query, Record, TableParser
from guardian.formats.fields import code_of, embedded, name_of, output_of, remember, text_of, total
from guardian.text.times import parse_time

_PAGE = 100


class OpenCode(TableParser):
    introduced: bool = False
    subagent: bool = False
    settled: tuple[int, str] = (0, "")
    """Time and id of the last message that can no longer change."""
    count: int = 0
    waiting: bool = False
    answer_due: bool = False
    """An answer that fails has no part, so nothing else would tell of it."""
    told: list[str] = []

    @staticmethod
    def changed(query: Query, mark: int | None, since: float) -> tuple[list[str], int]:
        latest = query("SELECT coalesce(max(rowid), 0) AS mark FROM part")[0]["mark"]
        if mark is None or latest < mark:
            rows = query("SELECT id FROM session WHERE time_updated >= ? ORDER BY time_created", since * 1000)
        else:
            rows = query("SELECT session_id AS id FROM part WHERE rowid > ?", mark)
        return list(dict.fromkeys(row["id"] for row in rows)), latest

    def unsettled(self) -> bool:
        return self.waiting or self.answer_due

    def pull(self, query: Query, place: Place) -> Iterator[tuple[int, Record]]:
        if not self.introduced:
            self.introduced = True
            for session in query("SELECT parent_id, directory FROM session WHERE id = ?", self.part):
                yield 0, session
        while rows := query(
            "SELECT id, time_created, time_updated, data FROM message WHERE session_id = ?"
            " AND (time_created, id) > (?, ?) ORDER BY time_created, id LIMIT ?",
            self.part,
            *self.settled,
            _PAGE,
        ):
            for row in rows:
                parts = query("SELECT id, data FROM part WHERE message_id = ? ORDER BY id", row["id"])
                number, message = self.count + 1, embedded(row["data"])
                self.waiting = _is_unfinished(message, bool(parts)) and not _is_abandoned(row, rows)
                if not self.waiting:
                    self.settled, self.count = (row["time_created"], row["id"]), number
                yield number, {**row, "data": message, "parts": parts}
                if self.waiting:
                    return

    def read(self, record: Record) -> Events:
        if "directory" in record:
            self.subagent = bool(record["parent_id"])
            yield events.Details(name_of(record["directory"]), parent=name_of(record["parent_id"]))
            return
        message = record["data"]
        parts = {part["id"]: embedded(part["data"]) for part in record["parts"]}
        times = [time for part in parts.values() for time in part.get("state", {}).get("time", {}).values()]
        self.at = parse_time(max([*message["time"].values(), *times]))
        self.answer_due = message["role"] == "user" or message.get("finish") == "tool-calls"
        if message["role"] == "user":
            yield from self._user(list(parts.values()))
        else:
            yield from self._assistant(message, parts)

    def _user(self, parts: list[Record]) -> Events:
        if any(part["type"] == "compaction" for part in parts):
            yield events.Compaction()
        elif typed := [part for part in parts if part["type"] == "text" and not part.get("synthetic")]:
            yield events.Prompt(text_of(typed), human=not self.subagent, agent=self.subagent)

    def _assistant(self, message: Record, parts: dict[str, Record]) -> Events:
        text = text_of([part for part in parts.values() if part["type"] == "text"])
        if message.get("summary") is True:
            yield from () if self.waiting else (events.Summary(text), events.TurnEnd())
            return
        tools = {key: part for key, part in parts.items() if part["type"] == "tool"}
        for key, part in tools.items():
            if part["state"]["status"] != "pending" and remember(self.told, key):
                yield events.ToolCall(key, name_of(part["tool"]), part["state"].get("input"))
        for key, part in tools.items():
            if part["state"]["status"] in ("completed", "error") and remember(self.told, f"{key} result"):
                yield from _result(key, part)
        if not self.waiting:
            yield from _ending(message, text)


def _is_unfinished(message: object, has_parts: bool) -> bool:
    match message:
        case {"role": "assistant", "time": dict(time)}:
            return "completed" not in time
        case {"role": "user"}:
            return not has_parts
    return False


def _is_abandoned(row: Record, page: list[dict[str, object]]) -> bool:
    """A client that was killed leaves a message unfinished for ever. A later answer shows it."""
    later = (embedded(other["data"]) for other in page[page.index(dict(row)) + 1 :])
    return len(page) == _PAGE or any(isinstance(data, dict) and data.get("role") == "assistant" for data in later)


def _result(key: str, part: Record) -> Events:
    state, failed = part["state"], part["state"]["status"] == "error"
    metadata, output = state.get("metadata") or {}, output_of(state.get("error" if failed else "output"))
    yield events.ToolResult(key, output, failed, code_of(metadata.get("exit")))
    if part["tool"] == "skill" and metadata.get("dir"):
        yield events.SkillLoaded(name_of(state["input"].get("name")), f"{metadata['dir']}/SKILL.md")


def _ending(message: Record, text: str) -> Events:
    tokens = message.get("tokens") or {}
    used = total(tokens, "input") + total(tokens.get("cache"), "read", "write")
    yield events.Usage(used, name_of(message.get("modelID")))
    error = message.get("error") or {}
    if error.get("name") == "MessageAbortedError":
        yield events.TurnEnd(interrupted=True)
    elif error:
        details = error.get("data") or {}
        yield events.ApiError(text_of(details.get("message") or error.get("name")), code_of(details.get("statusCode")))
    elif message.get("finish") not in ("tool-calls", "unknown", None):
        yield events.Reply(text)


FORMAT = Format(
    "opencode",
    table_parser=OpenCode,
    tables=frozenset(["session", "message", "part"]),
    homes=(
        Home("~/.local/share", (("XDG_DATA_HOME", ""),), ("opencode/opencode*.db",)),
        Home("", (("OPENCODE_DB", ""),), ("",)),
    ),
    compacts=True,
    memory_files=("{cwd}/AGENTS.md",),
    resume="opencode --session {}",
)
