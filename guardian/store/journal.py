"""Getting each line into its log exactly once, whenever the process dies.

A line is staged in the transaction that caused it, then appended, synced if it is an alert, and
unstaged. Its number tells after a crash whether it was appended already. Appending first would
repeat lines, and committing without staging would lose them.
"""

import os
from itertools import groupby
from pathlib import Path

import msgspec

from guardian.model.answers import Answered
from guardian.model.reports import Alert, Nudge, Report
from guardian.model.settings import Retention
from guardian.store.database import Store
from guardian.store.logs import NAMES, PARTS, Log, LogName
from guardian.store.retention import last_limits

_LOG_OF: dict[type, LogName] = {Alert: "alerts", Report: "checks", Nudge: "nudges", Answered: "answers"}


class Journal:
    def __init__(self, store: Store, folder: Path, limits: Retention) -> None:
        self._store, self._limits = store, last_limits(store) or limits
        self.logs = {name: Log(folder, name) for name in NAMES}
        self._in_doubt = True
        # A new store, or one that lost its last commits with the power, numbers on from the logs.
        last = max(log.last_seq() for log in self.logs.values())
        if last > store.sql("SELECT coalesce(max(seq), 0) FROM sqlite_sequence")[0][0]:
            with store.transaction():
                store.sql("INSERT INTO staged VALUES (?, NULL, NULL)", last)
                store.sql("DELETE FROM staged WHERE seq = ?", last)

    def stage(self, record: Alert | Report | Nudge | Answered) -> None:
        self._store.sql("INSERT INTO staged VALUES (NULL, ?, ?)", _LOG_OF[type(record)], msgspec.json.encode(record))

    def flush(self) -> None:
        if not (rows := self._store.sql("SELECT log, seq, line FROM staged ORDER BY log, seq")):
            return
        in_doubt, self._in_doubt = self._in_doubt, True
        for name, lines in groupby(rows, key=lambda row: row[0]):
            log, written = self.logs[name], 0
            if in_doubt:
                log.cut_torn_line()
                written = log.last_seq()
            self._append(log, [b'%s,"seq":%d}' % (line[:-1], seq) for _, seq, line in lines if seq > written])
        self._store.sql("DELETE FROM staged")
        self._in_doubt = False

    def retain(self, limits: Retention, now: float) -> None:
        self._limits = limits
        for log in self.logs.values():
            log.retain(limits, now)

    def _append(self, log: Log, lines: list[bytes]) -> None:
        share = self._limits.max_size // PARTS
        while lines:
            with open(log.path, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                while lines and (not file.tell() or file.tell() + len(lines[0]) < share):
                    file.write(lines.pop(0) + b"\n")
                file.flush()
                if log is self.logs["alerts"]:  # on a busy disk a sync takes long, and only alerts are worth it
                    os.fsync(file.fileno())
                oversized = file.tell() > share
            if lines:
                log.rotate()
            if lines or oversized:
                log.fit(self._limits.max_size)
