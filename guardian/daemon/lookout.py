"""Keeping the listing current between checks: by file events, and by scans where those fail."""

from guardian.daemon.inbox import Inbox
from guardian.daemon.timer import Timer
from guardian.daemon.watcher import Watcher
from guardian.follow.discovery import search_paths
from guardian.follow.listing import Listing
from guardian.model.settings import Settings

_ROUND_SECONDS, _SCAN_SECONDS, _UNWATCHED_SCAN_SECONDS = 1.5, 180, 5
_COMMIT_SECONDS = 0.15
"""A database's last file event may come before its commit can be seen."""


class Lookout:
    def __init__(self, settings: Settings, listing: Listing, inbox: Inbox) -> None:
        self._settings, self._listing, self._inbox = settings, listing, inbox
        self._rounds, self._scans = Timer(), Timer()
        self._scans.is_due(0)  # the monitor makes the first
        self._commits: dict[str, float] = {}
        self.watcher = Watcher(inbox)
        self.watcher.arm(listing.search_paths)

    def look(self, changed: set[str], now: float) -> float | None:
        """Returns when it wants to look again, if that is soon."""
        if self._rounds.is_due(_ROUND_SECONDS):
            self._make_round(now)
        for path in [path for path, at in self._commits.items() if at <= now]:
            del self._commits[path]
            self._listing.notice(path, now)
        for path in changed:
            self._listing.notice(database := path.removesuffix("-wal"), now)
            if database != path:
                self._commits[database] = now + _COMMIT_SECONDS
        return min(self._commits.values(), default=None)

    def _make_round(self, now: float) -> None:
        missed_events = self.watcher.arm(search_paths(self._settings)) or self._inbox.rescan
        pause = _UNWATCHED_SCAN_SECONDS if self.watcher.problems else _SCAN_SECONDS
        if self._scans.is_due(0 if missed_events else pause):
            self._inbox.rescan = False
            self._listing.scan(now)
        else:
            self._listing.scan_lively(now)
