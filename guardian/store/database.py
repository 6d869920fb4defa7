"""Guardian's SQLite store. The daemon writes it; commands read it, and add only snoozes."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec

from guardian.errors import UserError, reason

NAME = "store.sqlite"
VERSION = 2
T = TypeVar("T")

# Version 2 only added `profiles`, so running this again is the whole migration.
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value BLOB);
CREATE TABLE IF NOT EXISTS streams (path TEXT PRIMARY KEY, recipe INTEGER, modified REAL, size INTEGER, cursor BLOB);
CREATE TABLE IF NOT EXISTS sessions (
    path TEXT, part TEXT, id TEXT, parent TEXT, source TEXT,
    last_at REAL, written_at REAL, interrupted_at REAL, due_at REAL,
    report BLOB, nudging BLOB, checkpoint BLOB, PRIMARY KEY (path, part));
CREATE INDEX IF NOT EXISTS sessions_by_id ON sessions (id);
CREATE INDEX IF NOT EXISTS sessions_by_parent ON sessions (parent) WHERE parent IS NOT NULL;
CREATE INDEX IF NOT EXISTS sessions_by_due ON sessions (due_at) WHERE due_at IS NOT NULL;
CREATE TABLE IF NOT EXISTS profiles (id TEXT PRIMARY KEY, parent TEXT, errand INTEGER, last_at REAL, body BLOB);
CREATE INDEX IF NOT EXISTS profiles_by_parent ON profiles (parent) WHERE parent IS NOT NULL;
CREATE INDEX IF NOT EXISTS profiles_by_errand ON profiles (errand);
CREATE TABLE IF NOT EXISTS incidents (
    path TEXT, session TEXT, state TEXT, body BLOB, PRIMARY KEY (path, session, state));
CREATE TABLE IF NOT EXISTS staged (seq INTEGER PRIMARY KEY AUTOINCREMENT, log TEXT, line BLOB);
CREATE TABLE IF NOT EXISTS outbox (seq INTEGER PRIMARY KEY, channel TEXT, queued_at REAL, held INTEGER, body BLOB);
CREATE TABLE IF NOT EXISTS snoozes (session TEXT PRIMARY KEY, until REAL);
PRAGMA user_version = {VERSION};
COMMIT;
"""


class StoreError(UserError):
    """Trouble with Guardian's own store, as opposed to an agent's database."""

    def __init__(self, path: Path, error: Exception) -> None:
        why = reason(error)
        self.damaged = why.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")) or isinstance(error, msgspec.DecodeError)
        hint = "the daemon sets it aside and builds a new one" if self.damaged else "is the disk full, or read-only?"
        super().__init__(f"{path}: {why}; {hint}")


class Store:
    def __init__(self, folder: Path) -> None:
        self.path = folder / NAME
        if not self.path.exists():
            self.path.touch(0o600)
        with self.errors():
            self._database = sqlite3.connect(self.path, isolation_level=None, timeout=5)
        try:
            self._prepare()
        except UserError:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def sql(self, statement: str, *parameters: object) -> list[Any]:
        with self.errors():
            return self._database.execute(statement, parameters).fetchall()

    def decode(self, data: bytes, kind: type[T]) -> T:
        with self.errors():
            return msgspec.json.decode(data, type=kind)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.sql("BEGIN IMMEDIATE")
        try:
            yield
            self.sql("COMMIT")
        finally:
            if self._database.in_transaction:
                self.sql("ROLLBACK")

    def note(self, name: str, kind: type[T]) -> T | None:
        rows = self.sql("SELECT value FROM notes WHERE name = ?", name)
        return self.decode(rows[0][0], kind) if rows else None

    def set_note(self, name: str, value: object) -> None:
        self.sql("REPLACE INTO notes VALUES (?, ?)", name, msgspec.json.encode(value))

    def bytes_used(self) -> int:
        pages, free, size = (self.sql(f"PRAGMA {name}")[0][0] for name in ("page_count", "freelist_count", "page_size"))
        return int((pages - free) * size)

    def shrink(self) -> None:
        with self.errors():
            self._database.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE);")

    def _prepare(self) -> None:
        version = self.sql("PRAGMA user_version")[0][0]
        if version > VERSION:
            raise UserError(f"{self.path} was written by a newer Guardian; upgrade, or run `guardian purge`.")
        if version == 0:
            self.sql("PRAGMA auto_vacuum = INCREMENTAL")
            self.sql("PRAGMA journal_mode = WAL")
        if version < VERSION:
            with self.errors():
                self._database.executescript(_SCHEMA)
        for setting in ("synchronous = NORMAL", "secure_delete = ON", "wal_autocheckpoint = 250"):
            self.sql(f"PRAGMA {setting}")

    @contextmanager
    def errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, msgspec.DecodeError) as error:
            raise StoreError(self.path, error) from error


def make_private(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not any(folder.iterdir()):  # one that holds other things is not Guardian's to close
            folder.chmod(0o700)
    except OSError as error:
        raise UserError(f"{folder}: {reason(error)}. Set `state_dir` to a folder that you can write.") from None


def set_aside(folder: Path) -> Path:
    """Keep the last damaged store for inspection, and make room for a new one."""
    for suffix in ("-wal", "-shm"):
        (folder / f"{NAME}{suffix}").unlink(missing_ok=True)
    return (folder / NAME).replace(folder / f"{NAME}.damaged")
