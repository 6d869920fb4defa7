"""File events, as hints for the worker."""

import errno
import logging
import os
from contextlib import suppress

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from guardian.daemon.inbox import Inbox
from guardian.errors import reason
from guardian.follow.discovery import SearchPath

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


class Watcher(events.FileSystemEventHandler):
    def __init__(self, inbox: Inbox) -> None:
        self._inbox = inbox
        self._observer = Observer()
        self._observer.start()
        self._locations: list[SearchPath] = []
        self._watches: dict[tuple[str, bool], tuple[int, ObservedWatch | None]] = {}
        self._deleted: set[str] = set()
        self.problems: dict[str, str] = {}
        _WATCHDOG_LOG.addFilter(self._hear_of_exhaustion)

    def arm(self, search_paths: list[SearchPath]) -> bool:
        """Watch the folders that exist now. Returns whether that changed, and so needs a scan."""
        self._locations = [search_path for search_path in search_paths if search_path.source.enabled]
        wanted: dict[tuple[str, bool], int] = {}
        for search_path in self._locations:
            with suppress(OSError):
                wanted[search_path.root, search_path.recursive] = os.stat(search_path.root).st_ino
        deleted, self._deleted = self._deleted, set()
        # A watch on a folder that was replaced stays alive but deaf, and the new one may reuse its inode.
        lost = [key for key, (inode, _) in self._watches.items() if wanted.get(key) != inode or key[0] in deleted]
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
        if event.is_directory or isinstance(event, events.EventsLostEvent):
            self._deleted |= {search_path.root for search_path in self._locations if search_path.root == event.src_path}
            self._inbox.rescan = True
            self._inbox.ring()
            return
        for path in map(os.fsdecode, (event.src_path, event.dest_path)):
            if any(search_path.holds(path.removesuffix("-wal")) for search_path in self._locations):
                self._inbox.mark(path)

    def _hear_of_exhaustion(self, record: logging.LogRecord) -> bool:
        """Once it runs, watchdog only logs that a new folder got no watch."""
        if any(isinstance(argument, OSError) and argument.errno == errno.ENOSPC for argument in record.args or ()):
            self.problems["new folders"] = _unwatched("the limit of inotify watches is reached")
        return False

    def _schedule(self, root: str, recursive: bool) -> ObservedWatch | None:
        try:
            return self._observer.schedule(self, root, recursive=recursive, event_filter=_WRITES, follow_symlink=True)
        except OSError as error:
            self.problems[root] = _unwatched(reason(error))
            return None


def _unwatched(why: str) -> str:
    return f"cannot be watched ({why}); a scan every few seconds stands in"
