"""The agents on this machine: which process each session runs in, and what has become of it."""

import os
from pathlib import Path

import msgspec
from msgspec import Struct

from guardian.hook import signals
from guardian.live import processes, signs
from guardian.live.processes import Handle, Process
from guardian.live.signs import HookSignal, Sign, Statement
from guardian.meaning.conversation import Conversation
from guardian.states.context import UNKNOWN, Agents, AgentTerminal, Presence
from guardian.text.times import DAY, MINUTE

OVERDUE_SECONDS = MINUTE
"""Finding an agent's commands takes a pass over all processes, so it waits until a call has stood this long."""
_SLACK_SECONDS = 2
"""How much later than a signal a transcript's line may be stamped, and still belong before it."""
_WAITS = ("approval", "question")


class Sighting(Struct):
    """What can be learnt of a process only while it runs, and when it was found to have left the session."""

    sign: Sign
    terminal: AgentTerminal | None = None
    shell: Process | None = None
    ended_at: float = 0
    hung_up: bool = False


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

    def look(self, session: Conversation, now: float) -> None:
        if session.parent or (now - session.last_at > DAY and session.id not in self.sightings):
            return
        signal = signs.hook_signal(signals.path_of(self.state_folder, session.id))
        if sighting := self._find(session, signal):
            self.sightings[session.id] = sighting
            self._hold(session.id, sighting)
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
        known = self.sightings.get(session.id)
        if known and known.ended_at and session.last_at > known.ended_at + _SLACK_SECONDS:
            known = None  # the session has gone on without that process
        if known and known.sign.marker and not known.ended_at and known.sign.running():
            return known
        found = [sign for sign in (signs.client_sign(session), signal and signal.sign()) if sign]
        for sign in found:
            if process := sign.running():
                return known if known and known.sign == sign else _sighting(sign, process, session)
        if known and known.sign.process:
            return known
        if found:
            return Sighting(found[0], ended_at=session.last_at if found[0].process else 0)
        if session.turn.open and len(guesses := signs.by_folder(session)) == 1:
            return _sighting(Sign(guesses[0]), guesses[0], session)
        return known

    def _hold(self, session: str, sighting: Sighting) -> None:
        """A pane goes with its only program, so there only the exit status tells a close from a crash."""
        handle, process = self._handles.get(session), sighting.sign.process
        if handle and handle.process == process:
            sighting.hung_up = handle.hung_up()
        elif process and process.is_running():
            self._handles[session] = Handle(process)

    def _judge(self, session: Conversation, sighting: Sighting, signal: HookSignal | None, now: float) -> Presence:
        sign = sighting.sign
        process = sign.running()  # first, since a client removes its marker before it exits
        own, hooked = signs.client_says(sign, session.id), _hook_says(signal, session)
        if "closed" in (own.status, hooked.status):
            sighting.ended_at = sighting.ended_at or hooked.since or now
            return Presence("closed", sighting.ended_at)
        if sign.process and not process:
            sighting.ended_at = sighting.ended_at or now
            return _fate(session, sighting, own, tells_end=bool(sign.marker or (signal and signal.tells_end)))
        sighting.ended_at = 0
        said, before = own if own.status else hooked, self.presence(session.id)
        if not process:
            return Presence(said.status, said.since) if said.status in _WAITS and _is_latest(said, session) else UNKNOWN
        if said.status in _WAITS and said.since > before.since:
            sighting.terminal = _terminal(process, session)  # windows get moved and renamed
        if own.status and (own.status != "idle" or _is_latest(own, session)):
            return Presence(own.status, own.since, sighting.terminal)
        if hooked.status and before.runs_command and before.since > hooked.since + _SLACK_SECONDS:
            return before  # the approved command has ended, and the hook is about to say so
        return _by_commands(session, process, hooked, sighting.terminal, now)


def _load(path: str) -> dict[str, Sighting]:
    """After a reboot, or from another namespace, nothing can be said of the processes that were running."""
    roster = signs.read(path, Roster)[0] or Roster("", {})
    return roster.sightings if roster.pid_domain == processes.pid_domain() else {}


def _sighting(sign: Sign, process: Process, session: Conversation) -> Sighting:
    return Sighting(sign, _terminal(process, session), processes.shell_of(process))


def _terminal(process: Process, session: Conversation) -> AgentTerminal | None:
    """Codex may work in a server that its terminals share. Then only the folder tells which is the session's."""
    if session.format != "codex" or not processes.has_argument(process, "app-server"):
        return processes.terminal_of(process)
    terminals = [terminal for client in signs.by_folder(session) if (terminal := processes.terminal_of(client))]
    return terminals[0] if len(terminals) == 1 else None


def _is_latest(said: Statement, session: Conversation) -> bool:
    return said.since >= session.last_at - _SLACK_SECONDS


def _hook_says(signal: HookSignal | None, session: Conversation) -> Statement:
    """No event ends a wait that the user escapes from, but the transcript does."""
    said = Statement(signal.status, signal.at) if signal and signal.status else Statement()
    return said if _is_latest(said, session) and (session.turn.open or said.status == "closed") else Statement()


def _fate(session: Conversation, sighting: Sighting, own: Statement, tells_end: bool) -> Presence:
    """Of a process that is gone without a word. That is a death only if it would have left one."""
    was_working = own.status != "idle" if own.status else session.turn.open
    lost_terminal = sighting.hung_up or (sighting.shell and not sighting.shell.is_running())
    if session.turn.exited_at or lost_terminal or not was_working:
        return Presence("closed", sighting.ended_at)
    return Presence("died", sighting.ended_at, sighting.terminal) if tells_end else UNKNOWN


def _by_commands(
    session: Conversation, process: Process, wait: Statement, terminal: AgentTerminal | None, now: float
) -> Presence:
    """The hook hears of an approval only when the command has ended, and a transcript not even of the request."""
    turn, started = session.turn, None
    if wait.status:
        started = processes.commands_started(process, session.id, wait.since)
    elif (turn.pending or turn.busy) and now - session.last_at >= OVERDUE_SECONDS:
        called_at = min((call.at for call in turn.pending.values()), default=turn.changed_at)
        started = processes.commands_started(process, session.id, called_at - _SLACK_SECONDS)
    if started:
        return Presence(None, min(started), terminal, runs_command=True)
    return Presence(wait.status, wait.since, terminal, runs_command=None if started is None else False)
