"""OpenCode: messages and their parts in SQLite, updated in place while the model works."""

from collections.abc import Iterator

from guardian import events
from guardian.formats.base import Events, Format, Home, Place, Query, Record, Rewritten, TableParser, pages
from guardian.formats.fields import amount_of, code_of, count, embedded, name_of, output_of, remember, text_of
from guardian.formats.history import inherited
from guardian.text.times import parse_time

_PAGE = 100
_UNTITLED = ("New session - ", "Child session - ")
_SHELL_ESCAPE = "The following tool was executed by the user"
_ASKING_FIRST = ("bash", "edit", "write", "apply_patch", "read")
"""These report metadata, or end, as soon as they are allowed to run."""
_REFUSALS = ("The user rejected permission to use this specific tool call.", "The user dismissed this question")
_RECENT_OR_UNFINISHED = """
    SELECT id FROM session WHERE time_updated >= ? OR (
        SELECT data NOT LIKE '%"completed"%' FROM message WHERE session_id = session.id
        ORDER BY time_created DESC LIMIT 1
    ) ORDER BY time_created"""
"""An unfinished one may still wait for its user, however old it is."""


class OpenCode(TableParser):
    subagent: bool = False
    created_at: float = 0
    """A fork opens with copies of its parent's messages, which are older."""
    settled: tuple[int, str] = (0, "")
    """Time and id of the last message that can no longer change."""
    count: int = 0
    waiting: bool = False
    answer_due: bool = False
    """An answer that fails has no part, so nothing else would tell of it."""
    told: list[str] = []
    asking: list[str] = []
    shell_escape: bool = False
    """The user ran a command, which is stored as an answer of the model."""

    @staticmethod
    def changed(query: Query, mark: int | None, since: float) -> tuple[list[str], int]:
        latest = query("SELECT coalesce(max(rowid), 0) AS mark FROM part")[0]["mark"]
        if mark is None or latest < mark:
            rows = query(_RECENT_OR_UNFINISHED, since * 1000)
        else:
            rows = query("SELECT session_id AS id FROM part WHERE rowid > ?", mark)
        return list(dict.fromkeys(row["id"] for row in rows)), latest

    def unsettled(self) -> bool:
        return self.waiting or self.answer_due

    def pull(self, query: Query, place: Place) -> Iterator[tuple[int, Record]]:
        settled = "SELECT count(*) AS n FROM message WHERE session_id = ? AND (time_created, id) <= (?, ?)"
        if query(settled, self.part, *self.settled)[0]["n"] < self.count:  # /undo deletes messages
            raise Rewritten
        for session in query("SELECT * FROM session WHERE id = ?", self.part):
            yield 0, session
        select = (
            "SELECT id, time_created, time_updated, data FROM message WHERE session_id = ?"
            f" AND (time_created, id) > (?, ?) ORDER BY time_created, id LIMIT {_PAGE}"
        )
        time_created, message_id = self.settled
        for rows in pages(query, select, self.part, time_created=time_created, id=message_id):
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
            return [self._session(record)]
        message = record["data"]
        parts = {str(part["id"]): embedded(part["data"]) for part in record["parts"]}
        spans = [part.get("state", {}).get("time", {}) for part in parts.values()]
        times = [span[edge] for span in spans for edge in ("start", "end") if edge in span]  # pruning adds a third
        self.at = parse_time(max([*message["time"].values(), *times]))
        self.answer_due = message["role"] == "user" or message.get("finish") == "tool-calls"
        told = self._user(list(parts.values())) if message["role"] == "user" else self._assistant(message, parts)
        return inherited(told) if self.at and self.at < self.created_at else told

    def _session(self, row: Record) -> events.Details:
        parent, title = name_of(row["parent_id"]), name_of(row.get("title"))
        self.subagent = bool(parent)
        self.created_at = (parse_time(row.get("time_created")) or 0) if "(fork #" in title else 0
        title = "" if title.startswith(_UNTITLED) else title
        return events.Details(name_of(row["directory"]), parent=parent, title=title)

    def _user(self, parts: list[Record]) -> Events:
        texts = [part for part in parts if part["type"] == "text" and not part.get("ignored")]
        typed = [part for part in texts if not part.get("synthetic")]
        self.shell_escape = not typed and text_of(texts).startswith(_SHELL_ESCAPE)
        if any(part["type"] == "compaction" for part in parts):
            yield events.Compaction()
        elif typed:
            yield events.Prompt(text_of(typed), human=not self.subagent, agent=self.subagent)
        elif texts and not self.shell_escape:
            yield events.Prompt(text_of(texts), human=False)

    def _assistant(self, message: Record, parts: dict[str, Record]) -> Events:
        text = text_of([part for part in parts.values() if part["type"] == "text"])
        if message.get("summary") is True:
            if not self.waiting:
                yield from (_spent(message), events.Summary(text), events.TurnEnd())
        elif not self.shell_escape:
            tools = {key: part for key, part in parts.items() if part["type"] == "tool"}
            yield from self._tools(tools)
            if not self.waiting:
                yield from _ending(message, text, any(map(_was_refused, tools.values())))

    def _tools(self, tools: dict[str, Record]) -> Events:
        for key, part in tools.items():
            if part["state"]["status"] != "pending" and remember(self.told, key):
                yield events.ToolCall(key, name_of(part["tool"]), part["state"].get("input"))
        for key, part in tools.items():
            if part["state"]["status"] in ("completed", "error") and remember(self.told, f"{key} result"):
                yield from _result(key, part)
        asking = [key for key, part in tools.items() if self.waiting and _awaits_approval(part)]
        yield from (events.Approval(False, call=key) for key in self.asking if key not in asking)
        yield from (events.Approval(True, call=key) for key in asking if key not in self.asking)
        self.asking = asking


class Export(OpenCode):
    """What `opencode export` prints: the session's `info`, and then each message's, with its parts."""

    def read(self, record: Record) -> Events:
        info = record["info"]
        if "parts" not in record:
            row = {**info, "parent_id": info.get("parentID"), "time_created": info.get("time", {}).get("created")}
            return [events.Details(session=name_of(info["id"])), self._session(row)]
        parts = [{"id": part.get("id", n), "data": part} for n, part in enumerate(record["parts"])]
        self.waiting = _is_unfinished(info, bool(parts))
        return super().read({"data": info, "parts": parts})


def _is_exported(record: Record) -> bool:
    match record:
        case {"info": {"role": _, "time": _}, "parts": list()}:
            return True
    return False


def _awaits_approval(part: Record) -> bool:
    state = part["state"]
    return part["tool"] in _ASKING_FIRST and state["status"] == "running" and "metadata" not in state


def _was_refused(part: Record) -> bool:
    """A refusal with no advice from the user ends the turn."""
    return text_of(part["state"].get("error")).startswith(_REFUSALS)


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
    cancelled = bool(metadata.get("interrupted")) or _was_refused(part)
    yield events.ToolResult(key, output, failed, code_of(metadata.get("exit")), cancelled)
    if part["tool"] == "skill" and metadata.get("dir"):
        yield events.SkillLoaded(name_of(state["input"].get("name")), f"{metadata['dir']}/SKILL.md")


def _spent(message: Record) -> events.Spent:
    tokens = message.get("tokens") or {}
    cache, output = tokens.get("cache") or {}, count(tokens, "output") + count(tokens, "reasoning")
    dollars = amount_of(message.get("cost")) or None  # 0 under a subscription, and for a model without a price
    return events.Spent(count(tokens, "input"), output, count(cache, "read"), count(cache, "write"), dollars)


def _ending(message: Record, text: str, refused: bool) -> Events:
    spent, error, finish = _spent(message), message.get("error") or {}, message.get("finish")
    yield events.Usage(spent.tokens - spent.output, name_of(message.get("modelID")))
    yield spent
    if refused or error.get("name") == "MessageAbortedError":
        yield events.TurnEnd(interrupted=True)
    elif error:
        details = error.get("data") or {}
        yield events.ApiError(text_of(details.get("message") or error.get("name")), code_of(details.get("statusCode")))
    elif finish not in ("tool-calls", "unknown", None):
        yield events.Reply(text, cut_off=finish == "length")


FORMAT = Format(
    "opencode",
    Export,
    _is_exported,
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
