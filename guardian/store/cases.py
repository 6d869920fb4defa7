"""What is kept of each transcript and session.

Cursors and checkpoints are a cache, valid for one recipe: when that changes they are dropped and
the transcript is read again. They hold checksums, so they are sealed. Reports, incidents and records outlive them.
"""

from dataclasses import dataclass, field
from functools import cache
from glob import glob
from pathlib import Path
from zlib import crc32

import msgspec

import guardian
from guardian.alerts.nudges import Nudging
from guardian.alerts.policy import Incident, Incidents
from guardian.follow.cursor import Cursor, Signature
from guardian.model.reports import Report
from guardian.model.settings import Source
from guardian.session.session import Session
from guardian.store import codec
from guardian.store.database import UNDECODABLE, Store
from guardian.store.records import MIXED, Chronicle
from guardian.store.turns import Turns
from guardian.text.words import checksum

_decode = codec.decoder(tuple[Session, Chronicle])


@cache
def _build() -> int:
    """A checksum of Guardian's own code, so that no build misreads or trusts another's checkpoints."""
    files = sorted(glob("**/*.py", root_dir=guardian.__path__[0], recursive=True))
    return crc32(b"".join(Path(guardian.__path__[0], file).read_bytes() for file in files))


@dataclass
class Case:
    """A session as the daemon keeps it."""

    part: str
    session: Session
    chronicle: Chronicle = field(default_factory=Chronicle)
    written_at: float = 0
    report: Report | None = None
    nudging: Nudging = field(default_factory=Nudging)
    due_at: float | None = 0


class Cases:
    def __init__(self, store: Store, excerpts: bool, rules: object = None) -> None:
        """`rules` are the configured ones, which shape what a session remembers."""
        self._store, self._excerpts = store, excerpts
        self._recipe = f"{guardian.__version__} {_build()} {excerpts} {checksum(repr(rules))} {store.seal.mark(0)}"
        self._encode = codec.encoder(excerpts)
        self.turns = Turns(store, excerpts)

    def recipe(self, source: Source) -> int:
        return checksum(f"{self._recipe} {source.name} {source.format} {source.patterns}")

    def streams(self) -> dict[str, tuple[int, Signature]]:
        """The recipe of each transcript, and its signature when it was last read to its end."""
        rows = self._store.sql("SELECT path, recipe, modified, size FROM streams")
        return {path: (recipe, Signature(modified, size)) for path, recipe, modified, size in rows}

    def cursor(self, path: str) -> Cursor:
        rows = self._store.sql("SELECT cursor FROM streams WHERE path = ?", path)
        return self.opened_cursor(rows[0][0]) if rows else Cursor()

    def opened_cursor(self, sealed: bytes) -> Cursor:
        return self._store.decode(self._opened(sealed), Cursor)

    def opened_checkpoint(self, sealed: bytes) -> tuple[Session, Chronicle]:
        return _decode(self._opened(sealed))

    def save_cursor(self, path: str, source: Source, cursor: Cursor, read: Signature) -> None:
        row = (path, self.recipe(source), *read, self._store.seal.close(msgspec.json.encode(cursor)))
        self._store.sql("REPLACE INTO streams VALUES (?, ?, ?, ?, ?)", *row)

    def restart(self, path: str, part: str | None = None) -> None:
        """A session that the new reading does not bring back falls due without a checkpoint, and ends."""
        self._store.sql(
            "UPDATE sessions SET checkpoint = NULL, due_at = 0 WHERE path = ?1 AND coalesce(part = ?2, 1)", path, part
        )

    def forget(self, path: str) -> None:
        self._store.sql("DELETE FROM streams WHERE path = ?", path)
        self._store.sql("DELETE FROM profiles WHERE id IN (SELECT id FROM sessions WHERE path = ?)", path)
        self.restart(path)

    def open(self, blank: Session, part: str) -> Case:
        return self.load(blank.path, part, blank) or Case(part, blank)

    def load(self, path: str, part: str, blank: Session | None = None) -> Case | None:
        """`blank` stands in for a session that has no checkpoint."""
        rows = self._store.sql(
            "SELECT checkpoint, written_at, report, nudging FROM sessions WHERE path = ? AND part = ?", path, part
        )
        checkpoint, written_at, report, nudging = rows[0] if rows else (None, 0, None, b"{}")
        try:
            session, chronicle = self.opened_checkpoint(checkpoint) if checkpoint else (blank, Chronicle())
        except UNDECODABLE as error:
            # A tracker may have kept a value of the wrong type, which a new store would only get again.
            session, chronicle = blank, Chronicle(terms=MIXED)
            if session:
                session.note_fault(error)
        last = self._store.decode(report, Report) if report else None
        if not session:
            return None
        return Case(part, session, chronicle, written_at, last, self._store.decode(nudging, Nudging))

    def named(self, session: str) -> Case | None:
        rows = self._store.sql("SELECT path, part FROM sessions WHERE id = ? ORDER BY last_at DESC LIMIT 1", session)
        return self.load(*rows[0]) if rows else None

    def save(self, case: Case) -> None:
        session = case.session
        self._store.sql(
            "REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(session.path, case.part, session.id, session.parent, session.source),
            *(session.last_at, case.written_at, session.turn.interrupted_at, case.due_at),
            case.report and msgspec.json.encode(case.report),
            msgspec.json.encode(case.nudging),
            self._store.seal.close(self._encode((session, case.chronicle))),
        )

    def delete(self, path: str, part: str) -> None:
        self._store.sql("DELETE FROM sessions WHERE path = ? AND part = ?", path, part)

    def due(self, now: float) -> list[tuple[str, str]]:
        return self._store.sql("SELECT path, part FROM sessions WHERE due_at <= ?", now)

    def next_due(self, now: float) -> float | None:
        moment: float | None = self._store.sql("SELECT min(due_at) FROM sessions WHERE due_at > ?", now)[0][0]
        return moment

    def hasten(self) -> None:
        """Make all that wait for anything fall due now."""
        self._store.sql("UPDATE sessions SET due_at = 0 WHERE due_at IS NOT NULL")

    def make_due(self, session: str) -> None:
        self._store.sql("UPDATE sessions SET due_at = 0 WHERE id = ?", session)

    def hasten_relatives(self, session: Session) -> None:
        """Its ancestors, and those of its subagents that wait for anything."""
        self._store.sql(
            "WITH RECURSIVE above(id) AS (SELECT ? UNION SELECT parent FROM profiles JOIN above USING (id))"
            " UPDATE sessions SET due_at = 0 WHERE id IN above",
            session.parent,
        )
        if session.turn.interrupted_at:
            self._store.sql("UPDATE sessions SET due_at = 0 WHERE parent = ? AND due_at IS NOT NULL", session.id)

    def is_reading_relative(self, session: Session, since: float) -> bool:
        """Whether the transcript of its parent or of a subagent has had a slice since then, and has more to give."""
        select = (
            "SELECT 1 FROM sessions JOIN streams USING (path)"
            " WHERE (id = ? OR parent = ?) AND path != ? AND size < 0 AND modified >= ? LIMIT 1"
        )
        return bool(self._store.sql(select, session.parent, session.id, session.path, since))

    def live(self, since: float) -> list[tuple[str, str, str]]:
        """Path, part and source of the sessions written since then, or with an incident open."""
        return self._store.sql(f"SELECT path, part, source FROM sessions WHERE {_LIVE}", since)

    def live_reports(self, since: float) -> list[Report]:
        rows = self._store.sql(
            f"SELECT report FROM sessions WHERE report IS NOT NULL AND (last_at >= ? OR {_TROUBLED})", since
        )
        return [self._store.decode(report, Report) for (report,) in rows]

    def incidents(self, path: str, session: str) -> Incidents:
        rows = self._store.sql("SELECT body FROM incidents WHERE path = ? AND session = ?", path, session)
        found = (self._decoded(body) for (body,) in rows)
        return {(incident.alert.state, incident.alert.key): incident for incident in found}

    def save_incidents(self, path: str, session: str, incidents: Incidents) -> None:
        self._store.sql("DELETE FROM incidents WHERE path = ? AND session = ?", path, session)
        for (state, key), incident in incidents.items():
            row = (path, session, f"{state} {key}".strip(), msgspec.json.encode(incident))
            self._store.sql("INSERT INTO incidents VALUES (?, ?, ?, ?)", *row)

    def open_incidents(self) -> list[Incident]:
        return [self._decoded(body) for (body,) in self._store.sql("SELECT body FROM incidents")]

    def sessions_with_incidents(self, path: str, state: str | None = None) -> list[str]:
        rows = self._store.sql("SELECT session FROM incidents WHERE path = ? AND coalesce(state = ?, 1)", path, state)
        return [session for (session,) in rows]

    def orphans(self) -> list[tuple[str, str]]:
        """Path and id of the sessions that are gone, but whose incidents are open."""
        return self._store.sql(
            "SELECT DISTINCT path, session FROM incidents i"
            " WHERE path != '' AND NOT EXISTS (SELECT 1 FROM sessions s WHERE s.id = i.session AND s.path = i.path)"
        )

    def scrub(self) -> None:
        """Take the transcript text out of what outlives checkpoints."""
        self._store.sql("UPDATE sessions SET report = NULL WHERE checkpoint IS NULL")
        self._store.sql("DELETE FROM profiles WHERE id NOT IN (SELECT id FROM sessions)")
        self.turns.scrub()
        for path, session in self._store.sql("SELECT DISTINCT path, session FROM incidents"):
            self.save_incidents(path, session, self.incidents(path, session))

    def prune(self, before: float, live_since: float, max_bytes: int) -> None:
        """Forget what is too old, then the oldest of the rest until the store fits. Live sessions stay."""
        self.turns.prune(before)
        spare = self._store.sql(
            "SELECT path, modified FROM streams WHERE modified < ?"
            " AND path NOT IN (SELECT path FROM incidents) ORDER BY modified",
            max(before, live_since),
        )
        for path, modified in spare:
            if modified >= before and self._store.bytes_used() <= max_bytes:
                break
            self._store.sql("DELETE FROM streams WHERE path = ?", path)
            self._store.sql("DELETE FROM sessions WHERE path = ?", path)
            self._store.sql("DELETE FROM turns WHERE path = ?", path)
        # One file or database may stay in use for ever, while the turns and sessions in it come and go.
        self.turns.make_room(live_since, max_bytes)
        crowded = self._store.bytes_used() > max_bytes
        limit = live_since if crowded else min(before, live_since)
        self._store.sql(f"DELETE FROM sessions WHERE part != '' AND NOT ({_LIVE})", limit)
        self._store.sql("DELETE FROM profiles WHERE id NOT IN (SELECT id FROM sessions)")

    def _opened(self, sealed: bytes) -> bytes:
        """The recipe holds the key, so what does not open is damaged, and will not decode either."""
        return self._store.seal.open(sealed) or b""

    def _decoded(self, body: bytes) -> Incident:
        incident = self._store.decode(body, Incident)
        if not self._excerpts:
            incident.alert = incident.alert.without_text()
        return incident


_TROUBLED = "EXISTS (SELECT 1 FROM incidents i WHERE i.path = sessions.path AND i.session = sessions.id)"
_LIVE = f"max(last_at, written_at) >= ? OR {_TROUBLED}"
