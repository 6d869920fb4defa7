"""Stalled: the agent waits for its user, has died in mid-turn, or has gone silent."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from guardian.events import Approval
from guardian.meaning.actions import Action, only_looks
from guardian.meaning.calls import Call
from guardian.meaning.happenings import CallMade
from guardian.model.findings import Clue, Finding
from guardian.model.kinds import Kind
from guardian.model.scores import Cause
from guardian.states.context import Presence
from guardian.states.relatives import descendants
from guardian.states.stops.whereabouts import presence_of
from guardian.states.tracker import Tracker, View, hears
from guardian.text.excerpt import Excerpt
from guardian.text.shell import Command
from guardian.text.times import MINUTE, span

TOOL_PATIENCE = 3
_PROBABLE_SECONDS = 5 * MINUTE
_DEATH_SECONDS = 3
"""Time for the rest of a closed terminal to go, which makes it no death."""
_SLACK_SECONDS = 5
"""A subagent may write its last line a moment after its parent was interrupted."""
_ECHO_SECONDS = 1
"""A call may be stamped a moment after the prompt for it."""

_USERS_TOOLS: dict[str, Cause] = {
    **dict.fromkeys(["AskUserQuestion", "request_user_input", "ask_user", "ask_user_question"], "question"),
    **dict.fromkeys(["question", "clarify", "ask_followup_question"], "question"),
    **dict.fromkeys(["ExitPlanMode", "exit_plan_mode"], "approval"),
}
_INSTANT_KINDS = ("look", "edit", "plan", "skill", "remember")
_INSTANT_PROGRAMS = frozenset("git gh glab mkdir rmdir touch rm mv ln chmod".split())
# These run hooks, wait, or move a whole history.
_SLOW_SUBCOMMANDS = frozenset("commit push pull clone rebase bisect lfs submodule gc watch --watch download".split())
_INLINE_SCRIPTS = (["python", "-c"], ["python3", "-c"], ["node", "-e"])


class Ask(Struct, frozen=True):
    """Something that only the user can answer."""

    cause: Cause
    at: float
    clue: Clue
    call: str | None = None


class StallTracker(Tracker):
    ask: Ask | None = None
    commands: dict[str, Literal["instant", "any"]] = {}
    """How long each shell command of the latest batch should take."""

    @hears(CallMade)
    def on_call(self, made: CallMade, view: View) -> None:
        call, action, pending = made.call, made.action, view.session.turn.pending
        if self.commands and len(self.commands) >= len(pending):
            self.commands = {key: pace for key, pace in self.commands.items() if key in pending}
        if action.commands:
            self.commands[call.id] = "instant" if call.kind == "run" and _is_instant(action.commands) else "any"
        elif cause := _USERS_TOOLS.get(action.tool):
            self.ask = Ask(cause, view.now, Clue(view.line, Excerpt(_asked_in(action))), call.id)

    @hears(Approval)
    def on_approval(self, approval: Approval, view: View) -> None:
        if not approval.waiting:
            self.ask = None
        elif not self._open_ask(view):
            clue = Clue(view.line, Excerpt(approval.text)) if approval.text else _clues(view)[0]
            self.ask = Ask("approval", view.now, clue)

    def findings(self, view: View) -> Iterator[Finding]:
        session, presence = view.session, presence_of(view)
        just_wrote = view.now == session.last_at and not self.ask
        if not presence.status and (just_wrote or not session.turn.open):
            return
        if not is_working(view):
            return
        if presence.status == "died":
            yield _death(presence, view)
        elif wait := self._wait(presence, view):
            yield wait
        elif (deadline := self.next_change(view)) and view.now >= deadline:
            yield self._silence(presence, deadline, view)

    def next_change(self, view: View) -> float | None:
        session, context, presence = view.session, view.context, presence_of(view)
        if not session.turn.open or presence.status not in (None, "busy"):
            return None
        start = max(session.last_at, presence.since)  # a long wait for approval is no part of a silence
        patience = self._patience(presence, view)
        if view.now < start + patience:
            return start + patience
        subagents = descendants(context.relatives, session.id, view.now)
        return max(start, context.awake_at, *(child.last_at for child in subagents)) + patience

    def _patience(self, presence: Presence, view: View) -> float:
        turn, usual = view.session.turn, view.settings.alerts.stalled_after
        if not (turn.pending or turn.busy):
            return usual
        if self._probably_waits(presence, view):
            return min(TOOL_PATIENCE * usual, max(_PROBABLE_SECONDS, usual / 2))
        sleep = max((call.wait_seconds for call in turn.pending.values()), default=0)
        return max(TOOL_PATIENCE * usual, sleep + usual)

    def _probably_waits(self, presence: Presence, view: View) -> bool:
        """Each pending call should be over in an instant, or is a command that has not been started."""
        turn, unstarted = view.session.turn, presence.runs_command is False
        if presence.status or presence.runs_command:
            return False

        def is_overdue(call: Call) -> bool:
            pace = self.commands.get(call.id)
            return call.kind in _INSTANT_KINDS or pace == "instant" or (pace == "any" and unstarted)

        return all(map(is_overdue, turn.pending.values())) if turn.pending else turn.busy and unstarted

    def _open_ask(self, view: View) -> Ask | None:
        ask, turn = self.ask, view.session.turn
        if ask is None or not turn.open:
            return None
        return ask if (ask.call in turn.pending if ask.call else ask.at >= view.session.last_at) else None

    def _wait(self, presence: Presence, view: View) -> Finding | None:
        ask, alerts = self._open_ask(view), view.settings.alerts
        subject = None
        if presence.status in ("approval", "question"):
            if view.session.parent:  # its parent tells of it
                return None
            cause = ask.cause if ask else presence.status
            since, clues = presence.since, (ask.clue,) if ask else _clues(view)
            subject = None if ask else _subagents_call(presence.since, view)
        elif ask:
            cause, since, clues = ask.cause, ask.at, (ask.clue,)
        else:
            return None
        return Finding(
            Kind.usual("stalled", cause),
            "it waits for your answer" if cause == "question" else "it waits for your approval",
            subject=subject or (clues[0].text,),
            clues=clues,
            since=since,
            due=since + min(alerts.waiting_after, TOOL_PATIENCE * alerts.stalled_after),
        )

    def _silence(self, presence: Presence, deadline: float, view: View) -> Finding:
        turn, since, clues = view.session.turn, max(view.session.last_at, presence.since), _clues(view)
        lasted = span(view.now - since)
        kind = Kind.SILENT
        if not (turn.pending or turn.busy):
            signal = f"the turn is open, with no event for {lasted}"
        elif self._probably_waits(presence, view):
            kind = Kind.PROBABLE_APPROVAL
            signal = f"a call has been pending for {lasted}, with no sign that it runs"
        elif presence.status or presence.runs_command:
            signal = f"a tool call has run for {lasted}"
        else:
            signal = f"a tool call has run, or waited for approval, for {lasted}"
        return Finding(
            kind,
            signal,
            subject=(clues[0].text,),
            clues=clues,
            since=since,
            due=deadline,
        )


def is_working(view: View) -> bool:
    """Whether the session is in the middle of something, even if that has come to a stop."""
    session, presence = view.session, presence_of(view)
    if presence.status in ("closed", "idle") or (presence.status == "died" and session.parent):
        return False
    if not session.parent:
        return session.turn.open or presence.status in ("approval", "question", "died")
    return session.turn.open and not _is_abandoned(session.parent, view)


def _is_abandoned(parent_id: str, view: View) -> bool:
    """Whether its parent was interrupted, so that nobody waits for it."""
    parent = view.context.relatives.profile(parent_id, view.now)
    return parent is not None and parent.interrupted_at >= view.session.last_at - _SLACK_SECONDS


def _death(presence: Presence, view: View) -> Finding:
    clues = _clues(view)
    return Finding(
        Kind.DIED,
        "its process ended in the middle of a turn",
        subject=(clues[0].text,),
        clues=clues,
        since=presence.since,
        due=presence.since + _DEATH_SECONDS,
    )


def _clues(view: View) -> tuple[Clue, ...]:
    """What it is in the middle of. Clients ask about a batch's calls in order, so the first comes first."""
    calls = tuple(call.clue for call in view.session.turn.pending.values())
    return calls[:3] or (Clue(view.session.last_line, Excerpt()),)


def _subagents_call(asked_at: float, view: View) -> tuple[str, Excerpt] | None:
    """The client does not say who asks. Of the calls that are pending, it is the last one made before the prompt."""
    session = view.session
    own_at = max((call.at for call in session.turn.pending.values() if not call.delegates), default=0)
    subagents = descendants(view.context.relatives, session.id, view.now)
    askers = [child for child in subagents if child.pending and own_at < child.last_at <= asked_at + _ECHO_SECONDS]
    asker = max(askers, key=lambda child: child.last_at, default=None)
    return ("a subagent's call, ", Excerpt.restored(asker.pending)) if asker else None


def _is_instant(commands: list[Command]) -> bool:
    """An inline script counts only after such a program, whose output it then filters."""
    found = False
    for command in commands:
        if command[0] in _INSTANT_PROGRAMS and _SLOW_SUBCOMMANDS.isdisjoint(command):
            found = True
        elif not (only_looks(command) or (found and list(command[:2]) in _INLINE_SCRIPTS)):
            return False
    return found


def _asked_in(action: Action) -> str:
    match action.fields:
        case {"questions": [{"question": str(text)}, *_]} | {"question": str(text)} | {"plan": str(text)}:
            return text
    return action.headline
