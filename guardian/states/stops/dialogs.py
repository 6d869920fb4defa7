"""Which prompts are open, by the client's own word, the hook's, the processes and the transcript together.

There is a wait for each call and thread, and only evidence of an answer ends it.
"""

import math
from typing import NamedTuple

from msgspec.structs import replace

from guardian.model.kinds import Kind
from guardian.states.context import HeardDialog, Presence, RunningCommand
from guardian.states.relatives import descendants
from guardian.states.stops.waits import Waits
from guardian.states.tracker import View
from guardian.states.work import ECHO_SECONDS, OpenCall, Underway, Wait, likeliest

_REACTION_SECONDS = 1
"""A command that starts sooner than this after a prompt was started beside it, and not by its answer."""
_HELPER_SECONDS = 1
"""A process that has not yet run this long may be a hook. An approved command so brief soon gives its result."""


class Thread(NamedTuple):
    id: str
    """A subagent's, or empty for the session itself."""
    working: bool
    last_at: float
    work: Underway

    def calls_before(self, asked_at: float) -> list[OpenCall]:
        return [call for call in self.work.calls if call.at <= asked_at + ECHO_SECONDS]

    def ended_at(self, dialog: HeardDialog) -> float:
        """When a call like the dialog's has since had its result, or 0."""
        ended_at = self.work.ended.get(dialog.mark, 0)
        return ended_at if ended_at >= dialog.at else 0

    def has_moved_on(self, asked_at: float) -> bool:
        """Whether it has written since then, and has nothing left of what it was doing."""
        if not self.working:
            return self.last_at >= asked_at
        return self.last_at > asked_at + ECHO_SECONDS and not self.calls_before(asked_at)


def open_waits(waits: Waits, presence: Presence, view: View) -> list[Wait]:
    """The oldest first. Of several signs of one wait, the client's own word counts, and then the transcript."""
    session = view.session
    if presence.alive is False or (session.parent and presence.waits):
        return []
    # A replay assesses at each event, when no wait is due yet, and redacting every plan would slow it.
    is_due_later = view.now == session.last_at and view.settings.alerts.waiting_after > 0
    is_new = is_due_later and all(prompt.at == view.now for prompt in waits.prompts.values())
    recorded = list(waits.recorded(session, quoting=not is_new))
    if session.parent or not (presence.dialogs or presence.waits):  # a subagent's other prompts are its parent's
        return recorded
    subagents = descendants(view.context.relatives, session.id, view.now)
    threads = [Thread("", session.turn.open, session.last_at, waits.work(session))]
    threads += [Thread(child.id, child.working, child.last_at, child.work) for child in subagents]
    dialogs = _with_calls(presence.dialogs, threads)
    hooked = _unanswered(dialogs, presence.commands, threads)
    # Where the client says how it stands, a dialog counts by itself only while its hook is held.
    standing = [wait for dialog, wait in hooked.items() if dialog.held or not presence.status]
    if presence.waits:
        shown = [wait for dialog, wait in hooked.items() if not dialog.held]
        return [_clients_wait(presence, list(dialogs), _on_screen(presence, shown) or recorded, threads), *standing]
    known = {wait.call.id for wait in recorded if wait.call}
    others = [wait for wait in standing if not (wait.call and wait.call.id in known)]
    return sorted([*recorded, *others], key=lambda wait: wait.since)


def _with_calls(dialogs: tuple[HeardDialog, ...], threads: list[Thread]) -> dict[HeardDialog, Wait | None]:
    """Each with its wait, or with None if its call is over. A call that was asked about twice goes to the later one."""
    found: dict[HeardDialog, Wait | None] = {}
    taken: set[tuple[str, str]] = set()
    for dialog in reversed(dialogs):
        asker = next((thread for thread in threads if thread.id == dialog.thread), None)
        if dialog.ended_at or asker is None:  # a subagent's transcript may not have been read
            found[dialog] = None if dialog.ended_at else Wait(Kind.APPROVAL, dialog.at, None, "hook", dialog.thread)
            continue
        # Gemini CLI's hooks do not say that it is a subagent that asks.
        fitting = _fitting_calls(dialog, [asker] if dialog.thread else threads)
        if free := [(thread, call) for thread, call in fitting if (thread, call.id) not in taken]:
            thread, call = free[-1]
            taken.add((thread, call.id))
            found[dialog] = Wait(Kind.APPROVAL, dialog.at, call, "hook", thread)
        elif ended_at := asker.ended_at(dialog):  # no hook hears of the end of a call that was refused
            found[replace(dialog, ended_at=ended_at)] = None
        elif not (fitting or asker.has_moved_on(dialog.at)):
            found[dialog] = Wait(Kind.APPROVAL, dialog.at, likeliest(asker.calls_before(dialog.at)), "hook", asker.id)
    return dict(reversed(found.items()))


def _fitting_calls(dialog: HeardDialog, threads: list[Thread]) -> list[tuple[str, OpenCall]]:
    """With their threads. One that was made after such a call had ended is a new try."""
    return [
        (thread.id, call)
        for thread in threads
        for call in thread.work.calls
        if thread.working and call.mark == dialog.mark and call.at <= (thread.ended_at(dialog) or math.inf)
    ]


def _unanswered(
    dialogs: dict[HeardDialog, Wait | None], commands: tuple[RunningCommand, ...], threads: list[Thread]
) -> dict[HeardDialog, Wait]:
    """No event tells of an answer. The call's result does, and before that the start of its command."""
    for_commands = [dialog for dialog, wait in dialogs.items() if not (wait and wait.call) or wait.call.is_script]
    waits = {dialog: wait for dialog, wait in dialogs.items() if wait}
    for command in commands:
        if answered := _answered_by(command, for_commands, threads):
            for_commands.remove(answered)
            waits.pop(answered, None)
    return waits


def _answered_by(command: RunningCommand, dialogs: list[HeardDialog], threads: list[Thread]) -> HeardDialog | None:
    """If its words do not tell, it answers the oldest prompt that was open, unless another call explains it."""
    in_thread = [dialog for dialog in dialogs if command.thread in (None, dialog.thread)]
    were_open = [dialog for dialog in in_thread if dialog.at <= command.at <= (dialog.ended_at or math.inf)]
    if named := [dialog for dialog in were_open if dialog.mark in command.marks]:
        return named[0]
    calls = [call for thread in threads if command.thread in (None, thread.id) for call in thread.work.calls]
    scripts = {call.mark for call in calls if call.is_script}
    unasked = scripts - {dialog.mark for dialog in dialogs} if len(calls) > 1 else set()  # a lone one is the one
    if unasked & command.marks or command.seen_at < command.at + _HELPER_SECONDS:
        return None
    delay = _REACTION_SECONDS if unasked else 0
    return next((dialog for dialog in were_open if command.at >= dialog.at + delay), None)


def _on_screen(presence: Presence, waits: list[Wait]) -> list[Wait]:
    """The prompts of parallel calls are shown in turn. One from before the client began to wait may be answered."""
    return [wait for wait in waits if wait.since >= presence.since - ECHO_SECONDS] or waits[-1:]


def _clients_wait(presence: Presence, dialogs: list[HeardDialog], named: list[Wait], threads: list[Thread]) -> Wait:
    """The client says that it waits, and not for what. Its word stays the same from one queued prompt to the next."""
    kind = Kind.QUESTION if presence.status == "question" else Kind.APPROVAL
    answers = [dialog.ended_at for dialog in dialogs if dialog.at >= presence.since - ECHO_SECONDS]
    since = max([presence.since, *answers])
    if named:
        wait = named[0]
        return wait._replace(kind=wait.kind if wait.shown_by == "transcript" else kind, since=since, shown_by="client")
    # Failing other signs, it is the thread that made the last call before.
    calls = [(call, thread.id) for thread in threads if (call := likeliest(thread.calls_before(presence.since)))]
    call, subagent = max(calls, key=lambda pair: (not pair[0].seldom_asks, pair[0].at), default=(None, ""))
    return Wait(kind, since, call or likeliest(threads[0].work.calls), "client", subagent)
