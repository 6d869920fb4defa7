"""Which transcripts exist, which have changed, and whose turn it is to be read."""

import errno
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from guardian.follow.cursor import Signature
from guardian.follow.discovery import Places, Transcript, transcript_at, transcripts
from guardian.follow.globs import Identity, Scan, identity_of, is_absence
from guardian.follow.namesakes import Neighbours, by_folder, can_clash, stem_of
from guardian.model.settings import Settings
from guardian.text.times import DAY, MINUTE

_NEW = Signature(0, 0)
_DENIED = os.strerror(errno.EACCES)
_BACKLOG_BYTES = 1 << 20
_MAX_BACKOFF_SECONDS = 5 * MINUTE


@dataclass
class Pending:
    transcript: Transcript
    history: Signature | None
    """What the file held before this change. None once the cursor has been told."""
    backlog: bool = False
    not_before: float = 0
    slices: int = 0
    failures: int = 0
    problem: str | None = None
    failing_since: float = 0


class Unreadable(NamedTuple):
    """A file or a folder that cannot be read."""

    path: str
    source: str
    why: str
    since: float


class Listing:
    def __init__(self, settings: Settings, may_run: Callable[[str, str, float], bool] = lambda *_: False) -> None:
        """`may_run` says of an old transcript, by its format, path and time, whether its agent may still be there."""
        self._settings, self._may_run = settings, may_run
        self._known: dict[str, Signature] = {}
        self._pending: dict[str, Pending] = {}
        self._resting: dict[str, float] = {}
        self._lively: dict[str, Transcript] = {}
        self._scanned = False
        self._paths: dict[Identity | str, str] = {}
        self._folders: dict[str, Neighbours] = {}
        self._stems: set[str] = set()
        asked = [check.sources for check in settings.checks if check.enabled]
        self._followed = set().union(*asked) if not settings.watch.enabled and all(asked) else set[str]()
        """Without watching, only the sources that the checks name. Empty is all."""
        self.places = Places(settings)
        self.search_paths = self.places.search_paths()
        self.scanned_at = 0.0
        """When all sources were last scanned, on the monotonic clock."""
        self.stale = False
        """It has seen a sign that it needs a scan."""
        self.gone: set[str] = set()
        self.last_written: dict[str, float] = {}
        """By source."""
        self.names: dict[str, str] = {}
        """The ids of the transcripts that have a namesake, by path."""
        self.unreadable: dict[str, Unreadable] = {}
        """By folder. What was known in them is kept, but not judged."""
        self.links: set[str] = set()
        """The linked folders below the search paths."""

    def __len__(self) -> int:
        return len(self._known)

    def transcript(self, path: str) -> Transcript | None:
        found = transcript_at(path, self.search_paths) if path in self._known or self._is_hidden(path) else None
        return found.among(self.names, self._folders) if found else None

    def faults(self, tries: int = 1) -> list[Unreadable]:
        """A file that has failed fewer `tries` may only have been caught in the middle of a write."""
        files = [
            Unreadable(pending.transcript.path, pending.transcript.source.name, pending.problem, pending.failing_since)
            for pending in self._pending.values()
            if pending.problem and pending.failures >= tries and not self._is_hidden(pending.transcript.path)
        ]
        return [*files, *self.unreadable.values()]

    def scan(self, now: float, sources: tuple[str, ...] = ()) -> None:
        """File events are hints; this is the guarantee. At first sight, old files are only listed."""
        self.search_paths, missing = self.places.search_paths(), set(self._known)
        found = transcripts(self.search_paths, scan := Scan())
        self.links, self._paths, self._lively = scan.links, scan.paths, {}
        self._note_unreadable(scan.unreadable, now)
        hidden = {path: name for path, name in self.names.items() if self._is_hidden(path)}
        self.names = hidden | {one.path: one.longer_name for one in found if one.longer_name}
        self._folders = by_folder(self.names)
        self._stems = {stem_of(transcript.path) for transcript in found if transcript.source.path}
        for transcript in found:
            name = transcript.source.name
            if name in (self._followed or [name]):
                missing.discard(transcript.path)
                if name in (sources or [name]):
                    self._look(transcript, now)
        for path in missing:
            if not self._is_hidden(path):
                self._lose(path)
        self._scanned = True
        if not sources:
            self.scanned_at, self.stale = time.monotonic(), False

    def scan_lively(self, now: float) -> None:
        """A scan of only the files lately written, for those that raise no event, as behind a link."""
        for transcript in list(self._lively.values()):
            self._look(transcript, now)
        denied = (fault.path for fault in self.unreadable.values() if fault.why == _DENIED)
        if any(os.access(folder, os.R_OK | os.X_OK) for folder in denied):
            self.stale = True

    def resume(self, transcript: Transcript, read: Signature) -> None:
        """`read` is how the file stood when an earlier run last read it."""
        if read == self._known.setdefault(transcript.path, read):
            self._pending.pop(transcript.path, None)
        else:
            self._pending[transcript.path] = Pending(transcript, self._known[transcript.path], backlog=True)

    def notice(self, path: str, now: float) -> None:
        """A file event. It is believed even if `stat` shows no change, as for a commit within one tick."""
        if known := self.transcript(path):
            self._look(known, now, believe=True)
        elif (new := transcript_at(path, self.search_paths)) and (identity := identity_of(path)):
            twin = self._paths.get(identity, path)
            if twin != path and identity_of(twin) == identity:
                self.is_settled(twin, now)
            elif self._is_doubtful(new):
                self.stale = True
            else:
                self.is_settled(twin, now)  # if the file has moved, it is missed there before it is read here
                self._paths[identity] = path
                self._stems.add(stem_of(path))
                self._look(new.among(self.names, self._folders), now)

    def namesakes_of(self, path: str) -> list[Transcript]:
        """The transcripts in other folders that have its file's name."""
        name = f"/{os.path.basename(path)}"
        found = (self.transcript(other) for other in self._known if other != path and other.endswith(name))
        return list(filter(None, found))

    def is_settled(self, path: str, now: float) -> bool:
        if path not in self._pending and (transcript := self.transcript(path)):
            self._look(transcript, now)
        return path not in self._pending and path not in self.gone and not self._is_hidden(path)

    def fresh(self, now: float) -> list[Pending]:
        return [pending for pending in self._pending.values() if pending.not_before <= now and not pending.backlog]

    def backlog(self, now: float) -> list[Pending]:
        """The latest written comes first, but each has its slice before any has another."""
        ready = (pending for pending in self._pending.values() if pending.not_before <= now and pending.backlog)
        return sorted(ready, key=lambda pending: (pending.slices, -self._known[pending.transcript.path].modified))

    def is_behind(self, now: float) -> bool:
        return bool(self.gone) or any(pending.not_before <= now for pending in self._pending.values())

    def next_retry(self, now: float) -> float | None:
        return min((pending.not_before for pending in self._pending.values() if pending.not_before > now), default=None)

    def advance(self, pending: Pending, finished: bool) -> None:
        path = pending.transcript.path
        if finished:
            del self._pending[path]
        else:
            self._pending[path] = Pending(pending.transcript, None, backlog=True, slices=pending.slices + 1)

    def rest(self, path: str, until: float) -> None:
        self._resting[path] = until

    def set_aside(self, pending: Pending, problem: str, now: float) -> None:
        pending.failing_since = pending.failing_since or now
        pending.problem, pending.failures = problem, pending.failures + 1
        pending.not_before = now + min(2.0 ** min(pending.failures - 2, 10), _MAX_BACKOFF_SECONDS)
        self._look(pending.transcript, now)  # it may be gone

    def _look(self, transcript: Transcript, now: float, believe: bool = False) -> None:
        path, source = transcript.path, transcript.source.name
        try:
            signature = Signature.of(path)
        except OSError as error:
            if is_absence(error):
                self._lose(path)
            elif path in self._known and not self._is_hidden(path):
                self.stale = True
                self._pending.setdefault(path, Pending(transcript, self._known[path]))
            return
        before, self._known[path] = self._known.get(path), signature
        self.last_written[source] = max(self.last_written.get(source, 0), signature.modified)
        age, live_for = now - signature.modified, self._settings.alerts.live_for
        if age <= live_for:
            self._lively[path] = transcript
        if before is None:
            changed = age <= max(DAY, live_for) or self._may_run(transcript.source.format, path, signature.modified)
        else:
            changed = believe or signature != before
        if path in self._pending:
            self._pending[path].transcript = transcript  # its name may have changed
        if changed and path not in self._pending:
            history = before or (_NEW if self._scanned else signature)
            backlog = not self._scanned or signature.size - history.size > _BACKLOG_BYTES
            self._pending[path] = Pending(transcript, history, backlog, not_before=self._resting.pop(path, 0))
        elif before != signature and path in self._pending and self._pending[path].problem:
            self._pending[path].not_before = 0  # such as a document that was caught half written

    def _note_unreadable(self, folders: dict[str, str], now: float) -> None:
        before, self.unreadable = self.unreadable, {}
        for folder, why in folders.items():
            source = next(place.source for place in self.search_paths if Path(folder).is_relative_to(place.root))
            if source.enabled and source.name in (self._followed or [source.name]):
                self.unreadable[folder] = before.get(folder) or Unreadable(folder, source.name, why, now)

    def _is_doubtful(self, new: Transcript) -> bool:
        """Only a scan can sort out a namesake, or a file that may have a more direct path."""
        if new.source.path and can_clash(new.path) and stem_of(new.path) in self._stems:
            return True
        return os.path.islink(new.path) or any(new.path.startswith(f"{link}/") for link in self.links)

    def _is_hidden(self, path: str) -> bool:
        return any(path.startswith(f"{folder}/") for folder in self.unreadable)

    def _lose(self, path: str) -> None:
        if self._known.pop(path, None):
            self._pending.pop(path, None)
            self._resting.pop(path, None)
            self._lively.pop(path, None)
            self.gone.add(path)
