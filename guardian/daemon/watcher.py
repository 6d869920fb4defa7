"""Keeping the listing current between checks: by file events, which are hints, and by scans where those fail."""

import errno
import logging
import os
import time
from contextlib import suppress

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from guardian.daemon.inbox import Inbox
from guardian.daemon.timer import Timer
from guardian.errors import reason
from guardian.follow.discovery import SearchPath
from guardian.follow.globs import Identity, identity_of
from guardian.follow.listing import Listing

_ROUND_SECONDS, _UNWATCHED_SCAN_SECONDS = 3.5, 5
_SCAN_SECONDS, _LONG_SCAN_SECONDS, _MANY_FILES = 180, 900, 2000
"""Scans catch what raises no event. Among many files they would be most of the idle cost, so they are rarer."""
_COMMIT_SECONDS = 0.15
"""A database's last file event may come before its commit can be seen."""
_MAX_LINKS = 32
"""Each watched link costs a thread. Scans cover the rest."""
_WATCHDOG_LOG = logging.getLogger("watchdog.observers.inotify")
# Without a filter, the daemon's own reads would wake it.
_WRITES = [
    events.FileModifiedEvent,
    events.FileCreatedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]


class Watcher:
    """It runs in the worker's thread."""

    def __init__(self, listing: Listing, inbox: Inbox, round_seconds: float = _ROUND_SECONDS) -> None:
        self._listing, self._inbox, self._round_seconds = listing, inbox, round_seconds
        self._rounds = Timer()
        self._commits: dict[str, float] = {}
        self.events = FileEvents(inbox)
        self.events.arm(listing.search_paths, listing.links)

    def look(self, changed: set[str], now: float) -> float | None:
        """Returns when it wants to look again, if that is soon."""
        for path in [path for path, at in self._commits.items() if at <= now]:
            del self._commits[path]
            self._listing.notice(path, now)
        for path in changed:
            self._listing.notice(database := path.removesuffix("-wal"), now)
            if database != path:
                self._commits[database] = now + _COMMIT_SECONDS
        if self._rounds.is_due(self._round_seconds):
            self._make_round(now)
        return min(self._commits.values(), default=None)

    def _make_round(self, now: float) -> None:
        rearmed = self.events.arm(self._listing.places.search_paths(), self._listing.links)
        is_due = time.monotonic() - self._listing.scanned_at >= self._scan_pause()
        if is_due or rearmed or self._inbox.rescan or self._listing.stale:
            self._inbox.rescan = False
            self._listing.scan(now)
        else:
            self._listing.scan_lively(now)

    def _scan_pause(self) -> float:
        if self.events.problems:
            return _UNWATCHED_SCAN_SECONDS
        return _LONG_SCAN_SECONDS if len(self._listing) > _MANY_FILES else _SCAN_SECONDS


class FileEvents(events.FileSystemEventHandler):
    """It hears them in watchdog's thread, and leaves marks in the inbox."""

    def __init__(self, inbox: Inbox) -> None:
        self._inbox = inbox
        self._observer = Observer()
        self._observer.start()
        self._places: list[SearchPath] = []
        self._watches: dict[tuple[str, bool], tuple[Identity, ObservedWatch | None]] = {}
        self._deleted: set[str] = set()
        self.problems: dict[str, str] = {}
        _WATCHDOG_LOG.addFilter(self._hear_of_exhaustion)

    def arm(self, search_paths: list[SearchPath], links: set[str]) -> bool:
        """Watch the folders that exist now. Returns whether that changed, and so needs a scan."""
        self._places = [search_path for search_path in search_paths if search_path.source.enabled]
        folders = {(place.root, place.recursive) for place in self._places}
        folders |= {(link, True) for link in sorted(links)[:_MAX_LINKS]}
        wanted = {key: identity for key in folders if (identity := identity_of(key[0]))}
        deleted, self._deleted = self._deleted, set()
        # A watch on a folder that was replaced stays alive but deaf, and the new one may reuse its inode.
        lost = [key for key, (was, _) in self._watches.items() if wanted.get(key) != was or key[0] in deleted]
        for key in lost:
            self.problems.pop(key[0], None)
            if watch := self._watches.pop(key)[1]:
                with suppress(KeyError):
                    self._observer.unschedule(watch)
        new = wanted.keys() - self._watches.keys()
        for key in new:
            self._watches[key] = wanted[key], self._schedule(*key)
        return bool(lost or new)

    def stop(self) -> None:
        _WATCHDOG_LOG.removeFilter(self._hear_of_exhaustion)
        self._observer.stop()
        self._observer.join(2)

    def dispatch(self, event: events.FileSystemEvent) -> None:
        paths = [os.path.normpath(os.fsdecode(path)) for path in (event.src_path, event.dest_path) if path]
        if event.is_directory or isinstance(event, events.EventsLostEvent):
            self._deleted |= {place.root for place in self._places if place.root in paths[:1]}
            self._inbox.rescan = True
            self._inbox.ring()
            return
        for path in paths:
            if any(place.holds(path.removesuffix("-wal")) for place in self._places):
                self._inbox.mark(path)

    def _hear_of_exhaustion(self, record: logging.LogRecord) -> bool:
        """Once it runs, watchdog only logs that a new folder got no watch."""
        if any(isinstance(argument, OSError) and argument.errno == errno.ENOSPC for argument in record.args or ()):
            self.problems["new folders"] = _unwatched("the limit of inotify watches is reached")
        return False

    def _schedule(self, folder: str, recursive: bool) -> ObservedWatch | None:
        # Told to follow links, watchdog would run round those that loop. The dot takes it through this one alone.
        path = os.path.join(folder, ".") if os.path.islink(folder) else folder
        try:
            return self._observer.schedule(self, path, recursive=recursive, event_filter=_WRITES)
        except OSError as error:
            self.problems[folder] = _unwatched(reason(error))
            return None


def _unwatched(why: str) -> str:
    return f"cannot be watched ({why}); a scan every few seconds stands in"
