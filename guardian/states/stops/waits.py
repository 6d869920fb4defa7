"""The prompts that are open: one wait for each call and thread, which only evidence of an answer ends."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from guardian.events import Approval
from guardian.hook.signals import mark_of
from guardian.meaning.calls import Call
from guardian.meaning.conversation import Conversation
from guardian.meaning.happenings import CallMade
from guardian.meaning.turn import Turn
from guardian.model.asks import Ask, Draft
from guardian.model.findings import Clue
from guardian.model.kinds import Kind
from guardian.states.context import Dialog, Presence, Started
from guardian.states.relatives import descendants
from guardian.states.tracker import View
from guardian.states.work import OpenCall, Work
from guardian.text.excerpt import Excerpt
from guardian.text.recent import put_last
from guardian.text.words import checksum

_ECHO_SECONDS = 2
"""A call may be stamped a moment after the prompt for it."""
_REACTION_SECONDS = 1
"""What starts sooner than this after a prompt was started with it, and not by its answer."""
_HELPER_SECONDS = 1
"""What has not yet run this long may be a hook. An approved command so brief is about to give its result."""
_MAX_KEPT = 20

_USERS_TOOLS: dict[str, Kind] = {
    **dict.fromkeys(["AskUserQuestion", "request_user_input", "ask_user", "ask_user_question"], Kind.QUESTION),
    **dict.fromkeys(["question", "clarify", "ask_followup_question"], Kind.QUESTION),
    **dict.fromkeys(["ExitPlanMode", "exit_plan_mode"], Kind.APPROVAL),
}

AtStake = Callable[[str], str]
"""The rule that a call would break, by the call's id."""


class Wait(NamedTuple):
    kind: Kind
    since: float
    call: OpenCall | None
    """None if nothing shows which call it is."""
    shown_by: Literal["client", "hook", "transcript"]
    subagent: str = ""
    line: int = 0

    @property
    def key(self) -> str:
        """Of its incident. The hook's prompts go by their times, since their calls may be guesses."""
        name = str(self.since) if self.shown_by == "hook" else self.call.id if self.call else ""
        return f"{checksum(name):x}" if name else ""


class Made(Struct, frozen=True):
    mark: int
    draft: Draft
    is_script: bool = False


class Asked(Struct, frozen=True):
    """A prompt that the transcript shows."""

    kind: Kind
    at: float
    line: int
    draft: Draft | None = None
    """Where it is for no call that the transcript has."""


class Thread(NamedTuple):
    id: str
    """Empty for the session itself."""
    working: bool
    last_at: float
    work: Work


class Waits(Struct):
    made: dict[str, Made] = {}
    ended: dict[int, float] = {}
    asked: dict[str, Asked] = {}
    """By call. Under the empty id is one that any later event ends."""
    script_at: float = 0
    """When the latest script began whose calls are named only as they end."""

    def on_call(self, made: CallMade, view: View) -> None:
        action, call = made.action, made.call
        given = action.fields or action.text or None
        if given or call.id not in self.made:
            kept = Made(mark_of(action.tool, given), Draft(action.tool, given), bool(action.effects.runs))
            put_last(self.made, call.id, kept, _MAX_KEPT)
        if kind := _USERS_TOOLS.get(action.tool):
            put_last(self.asked, call.id, Asked(kind, view.now, view.line), _MAX_KEPT)

    def on_plan(self, call: str, text: str) -> None:
        put_last(self.made, call, Made(0, Draft("ExitPlanMode", {"plan": text})), _MAX_KEPT)

    def on_return(self, call: Call, now: float) -> None:
        self.asked.pop(call.id, None)
        if made := self.made.pop(call.id, None):
            put_last(self.ended, made.mark, now, _MAX_KEPT)

    def on_approval(self, approval: Approval, view: View) -> None:
        if not approval.waiting:
            self.asked = {call: asked for call, asked in self.asked.items() if call and approval.call not in ("", call)}
            return
        pending, mark = view.session.turn.pending, mark_of("", approval.text)
        worded = next((call for call in pending if call in self.made and self.made[call].mark == mark), "")
        call = approval.call or worded or (next(iter(pending)) if len(pending) == 1 else "")
        is_described = approval.call in pending or worded or not (approval.call or approval.text)
        if not call or call not in self.asked:
            draft = None if is_described else Draft("", {"command": approval.text})
            put_last(self.asked, call, Asked(Kind.APPROVAL, view.now, view.line, draft), _MAX_KEPT)

    def tidy(self, turn: Turn) -> None:
        """A turn that is cut short leaves calls without results."""
        self.made = {call: made for call, made in self.made.items() if call in turn.pending}
        self.asked = {call: asked for call, asked in self.asked.items() if asked.at >= turn.changed_at}

    def work(self, session: Conversation, quoting: bool = True, at_stake: AtStake = lambda call: "") -> Work:
        calls = [
            self._open_call(call, quoting, at_stake(call.id))
            for call in islice(session.turn.pending.values(), _MAX_KEPT)
        ]
        if session.turn.busy:
            calls.append(OpenCall("", self.script_at))
        since = min((call.at for call in calls), default=session.last_at) - _ECHO_SECONDS
        return Work(tuple(calls), {mark: at for mark, at in self.ended.items() if at >= since})

    def open(self, presence: Presence, view: View) -> list[Wait]:
        """The oldest first. Of several signs of one wait, the client's own word counts, and then the transcript."""
        if presence.alive is False:
            return []
        recorded = list(self._recorded(view.session))
        if view.session.parent or not (presence.dialogs or presence.waits):  # its parent tells of the others
            return [] if presence.waits else recorded
        threads = self._threads(view)
        hooked = _unanswered(presence, threads)
        held = [wait for wait, dialog in hooked if dialog.held or not presence.status]
        if presence.waits:
            unheld = [wait for wait, dialog in hooked if not dialog.held]
            queued = [wait for wait in unheld if wait.since >= presence.since - _ECHO_SECONDS]
            named = queued or unheld[-1:] or recorded
            return [_clients_wait(presence, named[0] if named else None, threads), *held]
        known = {wait.call.id for wait in recorded if wait.call}
        return sorted([*recorded, *(w for w in held if not (w.call and w.call.id in known))], key=lambda w: w.since)

    def is_script(self, call: Call) -> bool:
        return call.id in self.made and self.made[call.id].is_script

    def likeliest(self, session: Conversation) -> OpenCall | None:
        return _likeliest(self.work(session).calls)

    def _open_call(self, call: Call, quoting: bool = True, breaks: str = "") -> OpenCall:
        made = self.made.get(call.id)
        ask = made.draft.ask() if made and quoting else None
        seldom_asks = call.kind == "look" or call.delegates
        return OpenCall(
            call.id, call.at, made.mark if made else 0, seldom_asks, ask and replace(ask, call=call.id, breaks=breaks)
        )

    def _recorded(self, session: Conversation) -> Iterator[Wait]:
        turn = session.turn
        for key, asked in self.asked.items() if turn.open else ():
            is_current = asked.at >= (turn.changed_at if key else session.last_at)
            call: OpenCall | None
            if is_current and asked.draft:
                call = OpenCall(key, asked.at, ask=asked.draft.ask())
            elif is_current and not key:
                call = self.likeliest(session)
            elif key in turn.pending:
                call = self._open_call(turn.pending[key])
            else:
                continue
            yield Wait(asked.kind, asked.at, call, "transcript", line=asked.line)

    def _threads(self, view: View) -> list[Thread]:
        session = view.session
        subagents = descendants(view.context.relatives, session.id, view.now)
        own = Thread("", session.turn.open, session.last_at, self.work(session))
        return [own, *(Thread(child.id, child.working, child.last_at, child.work) for child in subagents)]


def clue_of(wait: Wait, session: Conversation) -> Clue:
    """A subagent's call stands in another transcript, so the line is where its parent has got to."""
    pending = session.turn.pending.get(wait.call.id) if wait.call and not wait.subagent else None
    ask: Ask | None = wait.call.ask if wait.call else None
    line = wait.line or (pending.clue.line if pending else session.last_line)
    return Clue(line, Excerpt.restored(ask.gist) if ask else pending.clue.text if pending else Excerpt())


def _unanswered(presence: Presence, threads: list[Thread]) -> list[tuple[Wait, Dialog]]:
    """No event tells of an answer. The call's result does, and before that the start of its command."""
    latest = {(dialog.thread, dialog.mark): dialog for dialog in presence.dialogs}  # one call may be asked about again
    dialogs = [_with_end(dialog, threads) for dialog in latest.values()]
    for command in presence.commands:
        answered = _answered_by(command, dialogs, threads)
        dialogs = [dialog for dialog in dialogs if dialog is not answered]
    return [(wait, dialog) for dialog in dialogs if not dialog.ended_at and (wait := _wait_at(dialog, threads))]


def _with_end(dialog: Dialog, threads: list[Thread]) -> Dialog:
    """No hook hears of the end of a call that was refused."""
    ended_at = next((thread.work.ended.get(dialog.mark, 0) for thread in threads if thread.id == dialog.thread), 0)
    return replace(dialog, ended_at=ended_at) if ended_at >= dialog.at else dialog


def _wait_at(dialog: Dialog, threads: list[Thread]) -> Wait | None:
    """Gemini CLI's hooks do not say that it is a subagent that asks, so any thread's call may be the one."""
    own = next((thread for thread in threads if thread.id == dialog.thread), None)
    if own is None:  # its transcript has not been read
        return Wait(Kind.APPROVAL, dialog.at, None, "hook", dialog.thread)
    if not own.working:
        return None
    for thread in [own] if dialog.thread else threads:
        for call in _made_before(dialog.at, thread):
            if call.mark == dialog.mark:
                return Wait(Kind.APPROVAL, dialog.at, call, "hook", thread.id)
    earlier = _made_before(dialog.at, own)
    has_moved_on = not earlier and own.last_at > dialog.at + _ECHO_SECONDS
    return None if has_moved_on else Wait(Kind.APPROVAL, dialog.at, _likeliest(earlier), "hook", own.id)


def _answered_by(command: Started, dialogs: list[Dialog], threads: list[Thread]) -> Dialog | None:
    """One that cannot be told by its words answers the oldest prompt then open, unless another call explains it."""
    shown = [dialog for dialog in dialogs if dialog.at <= command.at <= (dialog.ended_at or math.inf)]
    shown = [dialog for dialog in shown if command.thread in (None, dialog.thread)]
    if named := [dialog for dialog in shown if dialog.mark in command.marks]:
        return named[0]
    if command.seen_at < command.at + _HELPER_SECONDS:
        return None
    asked = {dialog.mark for dialog in dialogs}
    calls = [call for thread in threads if command.thread in (None, thread.id) for call in thread.work.calls]
    others = {call.mark for call in calls if call.id and not call.seldom_asks} - asked
    if others & command.marks and len(calls) > 1:
        return None
    delay = _REACTION_SECONDS if others and len(calls) > 1 else 0
    return next(
        (one for one in shown if command.at >= one.at + delay and (one.ended_at or _wait_at(one, threads))), None
    )


def _clients_wait(presence: Presence, named: Wait | None, threads: list[Thread]) -> Wait:
    """The client does not say who asks. Failing other signs, it is the thread that made the last call before."""
    kind = Kind.QUESTION if presence.status == "question" else Kind.APPROVAL
    if named:
        # Its status stays as it is while it shows the prompts of parallel calls, each once the one before is answered.
        dialogs = (
            _with_end(dialog, threads) for dialog in presence.dialogs if dialog.at >= presence.since - _ECHO_SECONDS
        )
        since = max([presence.since, *(dialog.ended_at for dialog in dialogs)])
        return named._replace(
            kind=named.kind if named.shown_by == "transcript" else kind, since=since, shown_by="client"
        )
    calls = [(call, thread.id) for thread in threads if (call := _likeliest(_made_before(presence.since, thread)))]
    call, thread = max(calls, key=lambda pair: (not pair[0].seldom_asks, pair[0].at), default=(None, ""))
    return Wait(kind, presence.since, call or _likeliest(threads[0].work.calls), "client", thread)


def _made_before(asked_at: float, thread: Thread) -> list[OpenCall]:
    return [call for call in thread.work.calls if call.at <= asked_at + _ECHO_SECONDS]


def _likeliest(calls: Sequence[OpenCall]) -> OpenCall | None:
    """Clients ask about a batch's calls in order."""
    return min((call for call in calls if call.id), key=lambda call: call.seldom_asks, default=None)
