"""Guardian's SQLite store. The daemon writes it. Commands read it, but for a snooze or a migration."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec

from guardian.errors import UserError, reason
from guardian.hook import lock
from guardian.store.seal import Seal

NAME = "store.sqlite"
VERSION = 3
UNDECODABLE = (msgspec.DecodeError, UnicodeError, TypeError)
T = TypeVar("T")

_SCHEMA = """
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
CREATE TABLE IF NOT EXISTS turns (
    path TEXT, part TEXT, number INTEGER, at REAL, session TEXT, body BLOB, PRIMARY KEY (path, part, number));
CREATE TABLE IF NOT EXISTS incidents (
    path TEXT, session TEXT, state TEXT, body BLOB, PRIMARY KEY (path, session, state));
CREATE TABLE IF NOT EXISTS staged (seq INTEGER PRIMARY KEY AUTOINCREMENT, log TEXT, line BLOB);
CREATE TABLE IF NOT EXISTS outbox (seq INTEGER PRIMARY KEY, channel TEXT, queued_at REAL, held INTEGER, body BLOB);
CREATE TABLE IF NOT EXISTS snoozes (session TEXT PRIMARY KEY, until REAL);
"""
# Each version has only added tables. The caches go, since those of versions 1 and 2 are under no key.
_MIGRATION = f"""
BEGIN IMMEDIATE;
{_SCHEMA}
DELETE FROM streams;
DELETE FROM profiles;
UPDATE sessions SET checkpoint = NULL, due_at = 0;
PRAGMA user_version = {VERSION};
COMMIT;
"""
_COLUMNS = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'"
_FIRST_ABSURD_VERSION = 128
_VERIFY_PACE = 1000
"""The pause after a verification, as a multiple of what it took."""
_SIGNS_OF_DAMAGE = ("unsupported file format", "Could not decode to UTF-8")
_CAUSES = {
    "SQLITE_FULL": "the disk is full",
    "SQLITE_IOERR": "it cannot be written; is the disk full, or failing?",
    "SQLITE_READONLY": "it is read-only",
    "SQLITE_CANTOPEN": "it cannot be opened; is the disk full, or the folder closed to you?",
    "SQLITE_BUSY": "another program holds it locked",
}


class StoreError(UserError):
    """Trouble with Guardian's own store, as opposed to an agent's database."""

    def __init__(self, path: Path, why: str, damaged: bool = False) -> None:
        self.damaged = damaged
        super().__init__(f"{path}: {why}")


class StoreDeletedError(StoreError):
    pass


class OutdatedDaemonError(UserError):
    pass


class Store:
    """Whoever opens a store of an earlier release raises it to this one."""

    def __init__(self, folder: Path, for_daemon: bool = False) -> None:
        self.path = folder / NAME
        self._files = str(self.path), f"{self.path}-wal"
        self._verified, self._verify_after = 0, 0.0
        if not self.path.exists():
            self.path.touch(0o600)
        with self.errors():
            self._database = sqlite3.connect(self.path, isolation_level=None, timeout=5)
        try:
            self._prepare(for_daemon)
            self.seal = Seal.load_or_create(folder) if for_daemon else Seal.load(folder)
            self._inodes = [stat and stat.st_ino for stat in map(_stat, self._files)]
        except (UserError, OSError):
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
        try:
            return msgspec.json.decode(data, type=kind)
        except UNDECODABLE as error:
            raise self._damage() from error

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

    def drop_note(self, name: str) -> None:
        self.sql("DELETE FROM notes WHERE name = ?", name)

    def bytes_used(self) -> int:
        pages, free, size = (self.sql(f"PRAGMA {name}")[0][0] for name in ("page_count", "freelist_count", "page_size"))
        return int((pages - free) * size)

    def shrink(self) -> None:
        with self.errors():
            self._database.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE);")

    def verify(self) -> None:
        """Finds the damage that no statement reports as such, like a changed letter in a column's name."""
        started, self._verified = time.thread_time(), self.path.stat().st_mtime_ns
        with closing(sqlite3.connect(":memory:")) as model:
            model.executescript(_SCHEMA)
            columns = set(model.execute(_COLUMNS))
        with self.errors(), closing(sqlite3.connect(self.path)) as fresh:  # this connection would see its cache
            if columns - set(fresh.execute(_COLUMNS)) or fresh.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
                raise self._damage()
        self._verify_after = time.monotonic() + _VERIFY_PACE * (time.thread_time() - started)

    def require_intact(self) -> None:
        """SQLite works on in a file that has been deleted or overwritten, which no command can then read."""
        store, log = map(_stat, self._files)
        if not store or store.st_ino != self._inodes[0]:
            raise StoreDeletedError(self.path, "it was deleted; the daemon builds a new one")
        if (log and log.st_ino) != self._inodes[1]:
            raise StoreError(self.path, "its write-ahead log was deleted")
        if store.st_mtime_ns != self._verified and time.monotonic() >= self._verify_after:
            self.verify()

    def _damage(self) -> StoreError:
        return StoreError(self.path, "it is damaged; the daemon sets it aside and builds a new one", damaged=True)

    def _prepare(self, for_daemon: bool) -> None:
        version = self.sql("PRAGMA user_version")[0][0]
        tables = {name for (name,) in self.sql("SELECT name FROM sqlite_master")}
        if tables and tables.isdisjoint(("streams", "snoozes")):  # two, since damage may have changed a name
            raise UserError(f"{self.path} is not Guardian's. Choose another `state_dir`.")
        if not 0 <= version < _FIRST_ABSURD_VERSION:
            raise self._damage()
        if version > VERSION:
            raise UserError(f"{self.path} was written by a newer Guardian; upgrade, or run `guardian purge`.")
        if 0 < version < VERSION and not for_daemon and lock.is_held(str(self.path.parent)):
            raise OutdatedDaemonError("An earlier release of Guardian is still running. Run `guardian setup`.")
        if version == 0:
            self.sql("PRAGMA auto_vacuum = INCREMENTAL")
            self.sql("PRAGMA journal_mode = WAL")
        for setting in ("synchronous = NORMAL", "secure_delete = ON", "wal_autocheckpoint = 250"):
            self.sql(f"PRAGMA {setting}")
        if version < VERSION:
            with self.errors():
                self._database.executescript(_MIGRATION)
            self.shrink()

    @contextmanager
    def errors(self) -> Iterator[None]:
        try:
            yield
        except UnicodeDecodeError as error:  # in SQLite's own message, which quotes the schema
            raise self._damage() from error
        except sqlite3.Error as error:
            name = getattr(error, "sqlite_errorname", "")
            if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")) or str(error).startswith(_SIGNS_OF_DAMAGE):
                raise self._damage() from error
            raise StoreError(self.path, _CAUSES.get("_".join(name.split("_")[:2]), reason(error))) from error


def _stat(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)
    except FileNotFoundError:
        return None


def set_aside(folder: Path) -> Path:
    """Keep the last damaged store for inspection, and make room for a new one."""
    for suffix in ("-wal", "-shm"):
        (folder / f"{NAME}{suffix}").unlink(missing_ok=True)
    return (folder / NAME).replace(folder / f"{NAME}.damaged")
