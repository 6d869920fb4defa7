"""The daemon's watch over running agents: a few system calls for each, to tell which need a new look."""

import math
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from guardian.hook import own, signals
from guardian.live.agents import LocalAgents
from guardian.live.commands import children_of
from guardian.live.presence import OVERDUE_SECONDS
from guardian.live.processes import Process
from guardian.live.signs import Sign
from guardian.meaning.conversation import Conversation
from guardian.model.restraint import BRAKED_AGENTS
from guardian.states.context import Presence
from guardian.text.times import DAY

POLL_SECONDS = 2
_SECOND_LOOK_SECONDS = 0.5
"""A client says that it waits a moment after it has written the call to its transcript."""
_SLOWEST_SECONDS = 30
_FIRST_SIGNAL_SECONDS = 300


@dataclass(slots=True)
class _Watch:
    process: Process | None
    files: list[str]
    stamps: list[int] | None = None
    """Taken before a look and never after it, so that no change falls between the two."""
    again_at: float = math.inf
    children: set[bytes] | None = None
    """Followed only during a wait whose answer no file will show. A new one may be the approved command."""


class Vigil:
    def __init__(self, state_folder: Path) -> None:
        self.agents = LocalAgents(state_folder)
        self._watches: dict[str, _Watch] = {}
        self._saved = self.agents.roster()
        self._unsaved = False
        self._polls = 0
        self._second_look_at = 0.0

    def follow(self, session: Conversation, now: float) -> None:
        """Look at a session's agent, and keep watching it while it runs."""
        self.agents.look(session, now)
        self._unsaved = True
        sighting = self.agents.sightings.get(session.id)
        is_going = not sighting.ended_at if sighting else _may_yet_signal(session, now)
        if not is_going:
            self._watches.pop(session.id, None)
            return
        sign = sighting.sign if sighting else Sign(None)
        watch, presence = self._watches.get(session.id), self.agents.presence(session.id)
        files = [*filter(None, [sign.marker]), signals.path_of(self.agents.state_folder, session.id)]
        if watch is None or (watch.process, watch.files) != (sign.process, files):
            watch = self._watches[session.id] = _Watch(sign.process, files)
        # It looks again by the clock only while no file would tell of a change.
        waits_unseen = any(dialog.held or not presence.status for dialog in presence.dialogs)
        says_all = presence.status and not waits_unseen
        watch.again_at = now + _pause(session, presence, now) if sign.process and not says_all else math.inf
        watch.children = (watch.children or set()) if waits_unseen and sign.process else None
        self._second_look_at = now + _SECOND_LOOK_SECONDS

    def changed(self, now: float) -> list[str]:
        """The sessions that need a new look. One process in turn gets the thorough test."""
        self._polls += 1
        changed = []
        for place, (session, watch) in enumerate(self._watches.items()):
            thorough, process = place == self._polls % len(self._watches), watch.process
            gone = process is not None and not (process.is_running() if thorough else process.has_pid())
            stamps = [*map(_stamp, watch.files)]
            children = children_of(process) if process and watch.children is not None else None
            if gone or stamps != watch.stamps or children != watch.children or now >= watch.again_at:
                watch.process = None if gone else process
                watch.stamps, watch.children, watch.again_at = stamps, children, math.inf
                changed.append(session)
        return changed

    def next_poll(self, now: float) -> float | None:
        if not self._watches:
            return None
        return self._second_look_at if now < self._second_look_at else now + POLL_SECONDS

    def save(self) -> None:
        if self._unsaved and (roster := self.agents.roster()) != self._saved:
            own.make_folder(os.path.dirname(self.agents.roster_path))
            own.write(self.agents.roster_path, roster)
            self._saved = roster
        self._unsaved = False

    def prune(self, before: float, now: float) -> None:
        """Forget the agents that ended or fell silent a day ago, and the hook's signals from `before`."""
        for session, sighting in list(self.agents.sightings.items()):
            sign, watch = sighting.sign, self._watches.get(session)
            if sign.process and not sign.running():
                sighting.ended_at = sighting.ended_at or now
            heard_at = max(map(_stamp, watch.files)) / 1e9 if watch and not sign.process else now
            if (sighting.ended_at or heard_at) < now - DAY:
                self.agents.forget(session)
                self._watches.pop(session, None)
        self._unsaved = True
        for file in Path(self.agents.roster_path).parent.glob("*.json*"):
            with suppress(OSError):
                if file.stat().st_mtime < before and file.stem not in self.agents.sightings:
                    file.unlink()


def _may_yet_signal(session: Conversation, now: float) -> bool:
    """A hook's first word may come after the transcript's last, and be of a prompt."""
    is_recent = now - session.last_at < _FIRST_SIGNAL_SECONDS
    return is_recent and session.turn.open and not session.parent and session.format in BRAKED_AGENTS


def _pause(session: Conversation, presence: Presence, now: float) -> float:
    """Until its commands are worth a look, since no file tells that one has started."""
    if presence.dialogs:
        return min(max(POLL_SECONDS, (now - max(session.last_at, presence.since)) / 10), _SLOWEST_SECONDS)
    return OVERDUE_SECONDS if session.turn.pending or session.turn.busy else math.inf


def _stamp(path: str) -> int:
    try:
        return os.stat(path).st_mtime_ns
    except (OSError, ValueError):
        return 0
