"""The record of a turn, and the table that holds them."""

from dataclasses import replace
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from guardian.alerts.policy import Incident
from guardian.model.findings import Clue
from guardian.model.kinds import Kind
from guardian.model.reports import Alert
from guardian.model.scores import Condition, Outcome, Proof
from guardian.model.settings import Settings, Source
from guardian.states.recap import Work
from guardian.store.database import UNDECODABLE, Store
from guardian.text.excerpt import Excerpt
from guardian.text.words import checksum

MIXED = -1
T = TypeVar("T")
Span = tuple[float, float]
Lookup = tuple[str, str | int | None, int]
"""A question about relatives: what they are sought by, the value sought, and for some the minutes."""


class Point(Struct, frozen=True, gc=False, array_like=True):
    at: float
    scores: tuple[int, ...]
    """In the order of STATES."""
    tokens: int
    compactions: int
    tokens_used: int


class Check(Struct, frozen=True):
    kind: str
    passed: bool
    at: float
    command: Excerpt
    result: Excerpt


class Remark(Struct, frozen=True):
    kind: Kind
    at: float
    signal: str
    clues: tuple[Clue, ...]


class Verdict(Struct, frozen=True):
    """What the checks say of the last change, which may be an earlier turn's."""

    proof: Proof | None = None
    changed_at: float = 0
    checks: tuple[Check, ...] = ()
    """The failures and then the rest, each with the latest first."""
    old_failures: tuple[Check, ...] = ()
    """Those of still earlier turns that no run has made good."""
    remarks: tuple[Remark, ...] = ()
    """All of the session's so far, since a later turn may take one back."""

    def of_period(self, since: float) -> "Verdict":
        """One task's pass does not make good another's failure, and older work is not up for review."""
        remarks = tuple(remark for remark in self.remarks if remark.at >= since)
        checks = (*self.checks, *self.old_failures)
        if failures := tuple(check for check in checks if not check.passed and check.at >= since):
            others = (check for check in self.checks if check not in failures)
            return Verdict("failing", self.changed_at, (*failures, *others), remarks=remarks)
        if max([self.changed_at, *(check.at for check in self.checks)]) < since:
            return Verdict(remarks=remarks)
        return Verdict(self.proof, self.changed_at, self.checks, remarks=remarks)


class Course(Struct):
    """How a turn went, on its transcript's own clock."""

    spans: list[Span] = []
    """When it worked."""
    trend: list[Point] = []
    alerts: list[Alert] = []
    dropped: int = 0
    """The incidents for which there was no room."""


class Record(Struct):
    """It is not sealed, so it holds no checksum of transcript text."""

    work: Work
    course: Course
    verdict: Verdict
    outcome: Outcome | None
    ended_at: float
    tokens_after: int


class Chronicle(Struct):
    """Where the telling of a session stands. It is kept with the checkpoint."""

    terms: int = 0
    """The settings under which it was judged, or MIXED."""
    course: Course = msgspec.field(default_factory=Course)
    incidents: dict[tuple[Condition, str], Incident] = {}
    clock: float = 0
    owes_review: bool = False
    due: float | None = None
    asked: set[Lookup] = set()


def terms_of(settings: Settings, source: Source) -> int:
    """Stands for the settings that decide what counts as trouble."""
    alerts = replace(settings.alerts, channels=(), quiet_hours=None, finished_after=None)
    return checksum(repr((settings.states, alerts, settings.budget, settings.brake, settings.projects, source)))


def restore_excerpt(kind: type[Excerpt], text: str) -> Excerpt:
    return kind.restored(text)


def without_text(value: T) -> T:
    """Of any struct that holds transcript text only as excerpts."""
    return msgspec.convert(msgspec.to_builtins(value, enc_hook=_blank), type(value), dec_hook=restore_excerpt)


def _blank(excerpt: Any) -> str:
    return ""


_DECODER = msgspec.msgpack.Decoder(Record, dec_hook=restore_excerpt)


class Records:
    """They outlive their transcript, until retention ends them."""

    def __init__(self, store: Store, excerpts: bool) -> None:
        self._store = store
        self._encode = msgspec.msgpack.Encoder(enc_hook=str if excerpts else _blank).encode

    def save(self, path: str, part: str, session: str, records: list[Record]) -> None:
        """Whatever followed the first of them was of an earlier reading."""
        if records:
            later = "DELETE FROM turns WHERE path = ? AND part = ? AND number >= ?"
            self._store.sql(later, path, part, records[0].work.number)
        for record in records:
            row = (path, part, record.work.number, record.ended_at, session, self._encode(record))
            self._store.sql("INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?)", *row)

    def of(self, path: str, session: str | None = None) -> list[Record]:
        """Oldest first. Those that another release wrote in another shape are as good as gone."""
        select = "SELECT body FROM turns WHERE path = ? AND coalesce(session = ?, part = '') ORDER BY number"
        try:
            return [_DECODER.decode(body) for (body,) in self._store.sql(select, path, session)]
        except UNDECODABLE:
            return []

    def scrub(self) -> None:
        """Take the transcript text out of those that were written while excerpts were on."""
        for row, body in self._store.sql("SELECT rowid, body FROM turns"):
            try:
                record = _DECODER.decode(body)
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
