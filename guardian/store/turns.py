"""The table of turns' records."""

from guardian.store import codec
from guardian.store.database import UNDECODABLE, Store
from guardian.store.records import TurnRecord

_decode = codec.decoder(TurnRecord)


class Turns:
    """They outlive their transcript, until retention ends them."""

    def __init__(self, store: Store, excerpts: bool) -> None:
        self._store = store
        self._encode = codec.encoder(excerpts)

    def save(self, path: str, part: str, session: str, records: list[TurnRecord]) -> None:
        """Whatever followed the first of them was of an earlier reading."""
        if records:
            later = "DELETE FROM turns WHERE path = ? AND part = ? AND number >= ?"
            self._store.sql(later, path, part, records[0].work.number)
        for record in records:
            row = (path, part, record.work.number, record.ended_at, session, self._encode(record))
            self._store.sql("INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?)", *row)

    def of(self, path: str, session: str | None = None) -> list[TurnRecord]:
        """Oldest first. Those that another release wrote in another shape are as good as gone."""
        select = "SELECT body FROM turns WHERE path = ? AND coalesce(session = ?, part = '') ORDER BY number"
        try:
            return [_decode(body) for (body,) in self._store.sql(select, path, session)]
        except UNDECODABLE:
            return []

    def scrub(self) -> None:
        """Take the transcript text out of those that were written while excerpts were on."""
        for row, body in self._store.sql("SELECT rowid, body FROM turns"):
            try:
                record = _decode(body)
            except UNDECODABLE:
                self._store.sql("DELETE FROM turns WHERE rowid = ?", row)
                continue
            record.course.alerts = [alert.without_text() for alert in record.course.alerts]
            if (scrubbed := self._encode(record)) != body:
                self._store.sql("UPDATE turns SET body = ? WHERE rowid = ?", scrubbed, row)

    def prune(self, before: float) -> None:
        self._store.sql("DELETE FROM turns WHERE at < ?", before)

    def make_room(self, live_since: float, max_bytes: int) -> None:
        """The older half of them goes, until the store fits."""
        while self._store.bytes_used() > max_bytes and (spare := self._count(live_since)):
            oldest = "SELECT rowid FROM turns ORDER BY at LIMIT ?"
            self._store.sql(f"DELETE FROM turns WHERE rowid IN ({oldest})", spare // 2 + 1)

    def _count(self, before: float) -> int:
        return int(self._store.sql("SELECT count(*) FROM turns WHERE at < ?", before)[0][0])
