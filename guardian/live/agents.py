"""The agents on this machine: which process each session runs in, and what has become of it."""

import os
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from guardian.hook import signals
from guardian.live import processes, signs
from guardian.live.commands import commands_of
from guardian.live.processes import Handle, Process
from guardian.live.sightings import Sighting
from guardian.live.signs import HookSignal, Sign, Statement
from guardian.meaning.conversation import Conversation
from guardian.states.context import UNKNOWN, Agents, AgentTerminal, Dialog, Presence, RunningCommand
from guardian.text.times import DAY, MINUTE

OVERDUE_SECONDS = MINUTE
"""Finding an agent's commands takes a pass over all processes, so it waits until a call has stood this long."""
_SLACK_SECONDS = 2
"""How much later than a signal a transcript's line may be stamped, and still belong before it."""
_LINGER_SECONDS = 40
"""A little longer than the longest pause between two looks."""
_TICK_SECONDS = 0.005
"""Two readings of one process's start differ by less."""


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
        return processes.keyed_at(terminal)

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
        known = self.sightings.get(session.id)
        if known and known.ended_at and session.last_at > known.ended_at + _SLACK_SECONDS:
            known = None  # the session has gone on without that process
        if known and known.sign.marker and not known.ended_at and known.sign.running():
            return known
        found = [sign for sign in (signs.client_sign(session), signal and signal.sign()) if sign]
        for sign in found:
            if process := sign.running():
                return known if known and known.sign == sign else Sighting.of(sign, process, session)
        if known and known.sign.process:
            return known
        if not (found and found[0].marker) and session.turn.open and len(guesses := signs.by_folder(session)) == 1:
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
        sign, before = sighting.sign, self.presence(session.id)
        process = sign.running()  # first, since a client removes its marker before it exits
        own = signs.client_says(sign, session)
        farewell_at = signal.at if signal and signal.closed and _is_latest(signal.at, session) else 0
        if own.status == "closed" or farewell_at:
            sighting.ended_at = sighting.ended_at or farewell_at or now
            return Presence("closed", sighting.ended_at, alive=False)
        if sign.process and not process:
            sighting.ended_at = sighting.ended_at or now
            # Hermes runs its hook only before a turn, and so never bids farewell.
            return _fate(session, sighting, own, tells_end=bool(sign.marker or (signal and session.format != "hermes")))
        sighting.ended_at = 0
        if own.garbled and before.waits:
            return before
        if not _is_current(own, session, process):
            own = Statement()
        dialogs = _dialogs(signal, own, session, process) if signal else ()
        said = Presence(own.status, own.since, dialogs=dialogs)
        if not process:
            return replace(said, out_of_sight=signal is not None and not signal.is_in_sight())
        if (said.waits and said.since > before.since) or (dialogs and dialogs != before.dialogs):
            sighting.find_terminal(process, session)  # windows get moved and renamed
        seen = replace(said, terminal=sighting.terminal, alive=True)
        return seen if own.status else _with_commands(seen, session, process, before.commands, now)


def _load(path: str) -> dict[str, Sighting]:
    """After a reboot, or from another namespace, nothing can be said of the processes that were running."""
    roster = signs.read(path, Roster)[0] or Roster("", {})
    return roster.sightings if roster.pid_domain == processes.pid_domain() else {}


def _is_latest(moment: float, session: Conversation) -> bool:
    return moment >= session.last_at - _SLACK_SECONDS


def _is_current(own: Statement, session: Conversation, process: Process | None) -> bool:
    """A file outlives a killed client, so where no process can be seen the transcript must bear it out."""
    if _is_latest(own.since, session):
        return process is not None or own.status != "idle"
    if process:
        return own.status != "idle"
    return any(call.at <= own.since + _SLACK_SECONDS for call in session.turn.pending.values())


def _dialogs(signal: HookSignal, own: Statement, session: Conversation, agent: Process | None) -> tuple[Dialog, ...]:
    """Less those that the end of their turn or of an earlier process has closed, of which no hook hears."""
    turn, dialogs = session.turn, []
    for dialog in signal.dialogs:
        in_turn = dialog.thread or (turn.open and dialog.at >= turn.changed_at - _SLACK_SECONDS)
        if in_turn and dialog.at > max(turn.interrupted_at, agent.started_at - _SLACK_SECONDS if agent else 0):
            # A Yes at the desk leaves the hook running, but the client then says that it is busy.
            outranked = not dialog.thread and own.status and (own.status != "busy" or own.since > dialog.at)
            held = not (outranked or dialog.ended_at) and signal.process(dialog.hook, dialog.at) is not None
            dialogs.append(replace(dialog, held=held))
    return () if all(dialog.ended_at for dialog in dialogs) else tuple(dialogs)


def _fate(session: Conversation, sighting: Sighting, own: Statement, tells_end: bool) -> Presence:
    """Of a process that is gone without a word. That is a death only if it would have left one."""
    was_working = own.status != "idle" if own.status else session.turn.open
    if session.turn.exited_at or not was_working or sighting.lost_terminal(session):
        return Presence("closed", sighting.ended_at, alive=False)
    return Presence("died", sighting.ended_at, sighting.terminal, alive=False) if tells_end else Presence(alive=False)


def _with_commands(
    seen: Presence, session: Conversation, process: Process, lately: tuple[RunningCommand, ...], now: float
) -> Presence:
    """The hook hears of an approval only when the command has ended, and a transcript not even of the request."""
    turn = session.turn
    if not (seen.dialogs or ((turn.pending or turn.busy) and now - session.last_at >= OVERDUE_SECONDS)):
        return seen
    called_at = min((call.at for call in turn.pending.values()), default=turn.changed_at)
    since = min([called_at - _SLACK_SECONDS, *(dialog.at for dialog in seen.dialogs)])
    if (running := commands_of(process, session.id, since, now)) is None:
        return seen
    # An approved command may end a moment before the hook or the transcript says so.
    lately = tuple(old for old in lately if seen.dialogs and now - old.seen_at < _LINGER_SECONDS)
    ended = [old for old in lately if all(abs(old.at - one.at) > _TICK_SECONDS for one in running)]
    commands = tuple(sorted([*running, *ended], key=lambda command: command.at))
    began = max((command.at for command in commands), default=0)
    return replace(seen, since=began, runs_command=bool(commands), commands=commands)
