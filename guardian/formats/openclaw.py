"""OpenClaw: pi's entries, in SQLite since 2026.8 and in JSON Lines before."""

import sys
from collections.abc import Iterator

from msgspec.structs import replace

from guardian import events
from guardian.formats.base import Events, Format, Home, Place, Query, Record, Rewritten, TableParser, pages
from guardian.formats.fields import embedded, name_of, text_of, total
from guardian.formats.pi import Pi
from guardian.text.regexes import Regex

_MAX_EVENT_BYTES = 8 << 20
_SLASH_COMMAND = Regex(r"/(?!goal )[a-z]+(?: .{0,200})?")
_MAIN_KEY = Regex(r"agent:([\w-]+):main")


class OpenClawEntries(Pi):
    shared: bool = False
    """A group or a channel, in which anyone may write."""

    def introduce(self, key: str, entry: Record, parent: object) -> events.Details:
        """`key` names the conversation, and `entry` is what the index says of it."""
        kinds = set(key.split(":")[2:])
        self.unattended = bool(kinds & {"subagent", "cron", "hook"})
        self.shared = bool(kinds & {"group", "channel"})
        main = _MAIN_KEY.fullmatch(key)
        return events.Details(
            window=total(entry, "contextTokens"),
            parent=name_of(parent),
            title=name_of(entry.get("label")),
            main_of=main[1] if main else None,
        )

    def _message(self, message: Record) -> Events:
        if message.get("model") != "delivery-mirror":  # a copy of what a tool sent, which ends no turn
            yield from super()._message(message)

    def _result(self, message: Record) -> events.ToolResult:
        """`exec` leaves a slow command running, and `process` asks after it."""
        result, details = super()._result(message), message.get("details")
        if message.get("toolName") not in ("exec", "process") or not isinstance(details, dict):
            return result
        process, output = name_of(details.get("sessionId")), text_of(details.get("aggregated")) or result.output
        if process and details.get("status") == "running":
            return replace(result, running_as=process)
        if process and details.get("exitReason"):
            return replace(result, output=output, ends=process, cancelled=details["exitReason"] == "manual-cancel")
        return result

    def _user(self, message: Record) -> Events:
        text = text_of(message.get("content"))
        if _SLASH_COMMAND.fullmatch(text.strip()):
            return
        origin = (message.get("provenance") or {}).get("kind", "external_user")
        is_owner = (message.get("__openclaw") or {}).get("senderIsOwner", not self.shared)
        if origin == "external_user" and is_owner:
            yield from super()._user(message)
        else:
            yield events.Prompt(text, human=False, agent=origin == "inter_session")


class OpenClawLines(OpenClawEntries):
    def begin(self, place: Place) -> Events:
        index = embedded(place.beside("sessions.json"))
        for key, entry in index.items() if isinstance(index, dict) else ():
            if entry.get("sessionId") == place.path.stem:
                yield self.introduce(key, entry, index.get(entry.get("spawnedBy"), {}).get("sessionId"))


class OpenClawTables(TableParser):
    entries: OpenClawEntries | None = None
    seq: int = -1
    generation: str | None = None

    @staticmethod
    def changed(query: Query, mark: int | None, since: float) -> tuple[list[str], int]:
        mark = int(since * 1000) if mark is None else mark
        rows = query(
            "SELECT session_id, CAST(transcript_updated_at AS INTEGER) AS at FROM session_windows"
            " WHERE at >= ? ORDER BY at",
            mark,
        )
        return [row["session_id"] for row in rows], rows[-1]["at"] if rows else mark

    def pull(self, query: Query, place: Place) -> Iterator[tuple[int, Record]]:
        generation = _generation(query, self.part)
        if self.seq >= 0 and generation != self.generation:
            raise Rewritten
        self.generation = generation
        for node in query(
            "SELECT w.session_key, n.entry_json, p.current_session_id AS parent FROM session_windows w"
            " LEFT JOIN session_nodes n ON n.session_key = w.session_key"
            " LEFT JOIN session_nodes p ON p.session_key = n.spawned_by WHERE w.session_id = ?",
            self.part,
        ):
            yield 0, node
        select = "SELECT * FROM transcript_events WHERE session_id = ? AND seq > ? ORDER BY seq LIMIT 100"
        for rows in pages(query, select, self.part, seq=self.seq):
            for row in rows:
                self.seq = row["seq"]
                yield self.seq + 1, row

    def read(self, record: Record) -> Events:
        self.entries = self.entries or OpenClawEntries()
        if "session_key" in record:
            yield self.entries.introduce(record["session_key"], embedded(record["entry_json"]) or {}, record["parent"])
        else:
            yield from self.entries.read(embedded(record["event_json"] or _inflate(record["event_zstd"])))
            self.at = self.entries.at


def _generation(query: Query, session: str) -> str:
    if not query("PRAGMA table_info(transcript_rewrite_watermarks)"):
        return ""
    rows = query("SELECT generation FROM transcript_rewrite_watermarks WHERE session_id = ?", session)
    return str(rows[0]["generation"]) if rows else ""


def _inflate(frame: bytes) -> bytes:
    if sys.version_info >= (3, 14):  # imported here, since few machines need it
        from compression import zstd
    else:
        from backports import zstd
    try:
        return zstd.ZstdDecompressor().decompress(frame, _MAX_EVENT_BYTES)
    except zstd.ZstdError as error:
        raise ValueError("damaged zstd frame") from error


_PATTERNS = ("agents/*/agent/openclaw-agent.sqlite", "agents/*/sessions/*.jsonl")
FORMAT = Format(
    "openclaw",
    OpenClawLines,
    table_parser=OpenClawTables,
    tables=frozenset(["transcript_events", "session_windows", "session_nodes"]),
    homes=(
        Home("~/.openclaw", (("OPENCLAW_STATE_DIR", ""), ("OPENCLAW_HOME", "/.openclaw")), _PATTERNS),
        Home("~/.openclaw-*", (("OPENCLAW_HOME", "/.openclaw-*"),), _PATTERNS),
    ),
    side_files=(".trajectory", ".checkpoint.", ".reset.", ".deleted."),
    compacts=True,
    memory_files=("{cwd}/MEMORY.md", "{cwd}/USER.md", "{cwd}/AGENTS.md", "{cwd}/memory/*.md"),
)
