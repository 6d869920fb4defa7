"""How a session stands now: first what has become of its process, and then what it is doing."""

from msgspec.structs import replace

from guardian.live.commands import commands_of
from guardian.live.processes import Process
from guardian.live.sightings import Sighting
from guardian.live.signs import HookSignal, Statement
from guardian.meaning.conversation import Conversation
from guardian.states.context import HeardDialog, Presence, RunningCommand
from guardian.states.work import ECHO_SECONDS
from guardian.text.times import MINUTE

OVERDUE_SECONDS = MINUTE
"""Finding an agent's commands takes a pass over all processes, so it waits until a call has stood this long."""
_LINGER_SECONDS = 40
"""A little longer than the longest pause between two looks."""
_SAME_START_SECONDS = 0.005
"""Two readings of one process's start differ by less."""


def farewell_at(signal: HookSignal | None, session: Conversation) -> float:
    """When the hook heard that the session had ended, unless it has gone on since."""
    return signal.at if signal and signal.closed and _is_latest(signal.at, session) else 0


def fate(sighting: Sighting, statement: Statement, signal: HookSignal | None, session: Conversation) -> Presence:
    """Of a process that is gone without a word. That is a death only if it would have left one."""
    was_working = statement.status != "idle" if statement.status else session.turn.open
    if session.turn.exited_at or not was_working or sighting.lost_terminal(session):
        return Presence("closed", sighting.ended_at, alive=False)
    bids_farewell = signal is not None and session.format != "hermes"  # which runs its hook only before a turn
    if sighting.sign.marker or bids_farewell:
        return Presence("died", sighting.ended_at, sighting.terminal, alive=False)
    return Presence(alive=False)


def as_told(
    statement: Statement, signal: HookSignal | None, process: Process | None, session: Conversation
) -> Presence:
    """What the client and the hook say of a session that has not ended."""
    if not _is_current(statement, process, session):
        statement = Statement()
    dialogs = _dialogs(signal, statement, process, session) if signal else ()
    if process:
        return Presence(statement.status, statement.since, dialogs=dialogs, alive=True)
    out_of_sight = signal is not None and not signal.is_in_sight()
    return Presence(statement.status, statement.since, dialogs=dialogs, out_of_sight=out_of_sight)


def with_commands(told: Presence, before: Presence, process: Process, session: Conversation, now: float) -> Presence:
    """The hook hears of an approval only when the command has ended, and a transcript not even of the request."""
    turn = session.turn
    is_overdue = (turn.pending or turn.busy) and now - session.last_at >= OVERDUE_SECONDS
    if told.status or not (told.dialogs or is_overdue):
        return told
    called_at = min((call.at for call in turn.pending.values()), default=turn.changed_at)
    since = min([called_at - ECHO_SECONDS, *(dialog.at for dialog in told.dialogs)])
    if (running := commands_of(process, session.id, since, now)) is None:
        return told
    ended = _lately_ended(before.commands, running, now) if told.dialogs else []
    commands = tuple(sorted([*running, *ended], key=lambda command: command.at))
    began = max((command.at for command in commands), default=0)
    return replace(told, since=began, runs_command=bool(commands), commands=commands)


def _lately_ended(
    before: tuple[RunningCommand, ...], running: list[RunningCommand], now: float
) -> list[RunningCommand]:
    """An approved command may end a moment before the hook or the transcript says so."""
    recent = (command for command in before if now - command.seen_at < _LINGER_SECONDS)
    return [command for command in recent if all(abs(command.at - other.at) > _SAME_START_SECONDS for other in running)]


def _is_latest(moment: float, session: Conversation) -> bool:
    return moment >= session.last_at - ECHO_SECONDS


def _is_current(statement: Statement, process: Process | None, session: Conversation) -> bool:
    """A file outlives a killed client, so where no process can be seen the transcript must bear it out."""
    if statement.status == "idle":
        return process is not None and _is_latest(statement.since, session)
    if process or _is_latest(statement.since, session):
        return True
    return any(call.at <= statement.since + ECHO_SECONDS for call in session.turn.pending.values())


def _dialogs(
    signal: HookSignal, statement: Statement, process: Process | None, session: Conversation
) -> tuple[HeardDialog, ...]:
    dialogs = [dialog for dialog in signal.dialogs if not _was_swept_away(dialog, process, session)]
    if all(dialog.ended_at for dialog in dialogs):
        return ()
    return tuple(replace(dialog, held=_is_held(dialog, signal, statement)) for dialog in dialogs)


def _was_swept_away(dialog: HeardDialog, process: Process | None, session: Conversation) -> bool:
    """No hook hears that Escape, the end of a turn or the death of an earlier process has closed a prompt."""
    turn = session.turn
    if dialog.at <= turn.interrupted_at or (process and dialog.at < process.started_at - ECHO_SECONDS):
        return True
    is_of_an_earlier_turn = dialog.at < turn.changed_at - (ECHO_SECONDS if turn.open else 0)
    return is_of_an_earlier_turn and not dialog.thread  # a subagent may outlast its parent's turn


def _is_held(dialog: HeardDialog, signal: HookSignal, statement: Statement) -> bool:
    """A Yes at the desk leaves the hook running, so whatever the client has said since the prompt overrules it."""
    says_nothing_new = not statement.status or (statement.status == "busy" and statement.since <= dialog.at)
    may_be_held = not dialog.ended_at and (says_nothing_new or bool(dialog.thread))
    return may_be_held and signal.process(dialog.hook, dialog.at) is not None
