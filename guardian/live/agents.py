"""The agents on this machine: which process each session runs in, and what has become of it."""

import os
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from guardian.hook import signals
from guardian.live import presence, processes, signs, terminals
from guardian.live.processes import Handle
from guardian.live.sightings import Sighting
from guardian.live.signs import HookSignal, Sign
from guardian.meaning.conversation import Conversation
from guardian.states.context import UNKNOWN, Agents, AgentTerminal, Presence
from guardian.states.work import ECHO_SECONDS
from guardian.text.times import DAY


class Roster(Struct):
    pid_domain: str
    sightings: dict[str, Sighting]


class LocalAgents(Agents):
    """`look` finds out what `presence` then answers. Commands start from the roster that the daemon has saved."""

    def __init__(self, state_folder: Path) -> None:
        self.state_folder = str(state_folder)
        self.roster_path = os.path.join(state_folder, signals.FOLDER, "roster")
        self.sightings = _load(self.roster_path)
        self._presences: dict[str, Presence] = {}
        self._handles: dict[str, Handle] = {}

    def presence(self, session: str) -> Presence:
        return self._presences.get(session, UNKNOWN)

    def keyed_at(self, terminal: AgentTerminal) -> float:
        return terminals.keyed_at(terminal)

    def look(self, session: Conversation, now: float) -> None:
        is_old = now - session.last_at > DAY and session.id not in self.sightings
        if session.parent or (is_old and not signs.may_run(session.format, session.path, session.last_at)):
            return
        signal = signs.hook_signal(signals.path_of(self.state_folder, session.id))
        if sighting := self._find(session, signal):
            self.sightings[session.id] = sighting
            self._learn_exit(session.id, sighting)
            self._presences[session.id] = self._judge(session, sighting, signal, now)
        else:
            self.forget(session.id)

    def forget(self, session: str) -> None:
        self.sightings.pop(session, None)
        self._presences.pop(session, None)
        self._handles.pop(session, None)

    def roster(self) -> bytes:
        return msgspec.json.encode(Roster(processes.pid_domain(), self.sightings))

    def _find(self, session: Conversation, signal: HookSignal | None) -> Sighting | None:
        """A sign whose process runs comes first, then the process that was known, a guess, and any other sign."""
        known = self.sightings.get(session.id)
        if known and known.ended_at and session.last_at > known.ended_at + ECHO_SECONDS:
            known = None  # the session has gone on without that process
        if known and known.sign.marker and not known.ended_at and known.sign.running():
            return known  # the usual case, which needs no search
        found = [sign for sign in (signs.client_sign(session), signal and signal.sign()) if sign]
        for sign in found:
            if process := sign.running():
                return known if known and known.sign == sign else Sighting.of(sign, process, session)
        if known and known.sign.process:
            return known
        has_marker = any(sign.marker for sign in found)
        if session.turn.open and not has_marker and len(guesses := signs.by_folder(session)) == 1:
            return Sighting.of(Sign(guesses[0]), guesses[0], session)
        return Sighting(found[0], ended_at=session.last_at if found[0].process else 0) if found else known

    def _learn_exit(self, session: str, sighting: Sighting) -> None:
        """It takes a handle while the process runs, and reads its exit status from that afterwards."""
        handle, process = self._handles.get(session), sighting.sign.process
        if handle and handle.process == process:
            sighting.hung_up = handle.hung_up()
        elif process and process.is_running():
            self._handles[session] = Handle(process)

    def _judge(self, session: Conversation, sighting: Sighting, signal: HookSignal | None, now: float) -> Presence:
        process = sighting.sign.running()  # first, since a client removes its marker before it exits
        statement, farewell_at = signs.client_says(sighting.sign, session), presence.farewell_at(signal, session)
        if statement.status == "closed" or farewell_at:
            sighting.ended_at = sighting.ended_at or farewell_at or now
            return Presence("closed", sighting.ended_at, alive=False)
        if sighting.sign.process and not process:
            sighting.ended_at = sighting.ended_at or now
            return presence.fate(sighting, statement, signal, session)
        sighting.ended_at = 0
        before, told = self.presence(session.id), presence.as_told(statement, signal, process, session)
        if statement.garbled and before.waits:
            return before
        if not process:
            return told
        if (told.waits and told.since > before.since) or (told.dialogs and told.dialogs != before.dialogs):
            sighting.find_terminal(process, session)  # windows get moved and renamed
        return presence.with_commands(replace(told, terminal=sighting.terminal), before, process, session, now)


def _load(path: str) -> dict[str, Sighting]:
    """After a reboot, or from another namespace, nothing can be said of the processes that were running."""
    roster = signs.read(path, Roster)[0] or Roster("", {})
    return roster.sightings if roster.pid_domain == processes.pid_domain() else {}
