"""Stalled: the agent waits for its user, has died in mid-turn, or has gone silent."""

from collections.abc import Iterator

from msgspec import field

from guardian.events import Approval, Busy, Plan
from guardian.meaning.calls import Call
from guardian.meaning.happenings import CallMade, Detached
from guardian.meaning.prompts import Request
from guardian.meaning.steps import Step
from guardian.model.findings import Clue, Finding
from guardian.model.kinds import Kind
from guardian.states.context import Presence
from guardian.states.relatives import descendants
from guardian.states.stops.dialogs import open_waits
from guardian.states.stops.waits import Waits
from guardian.states.stops.whereabouts import presence_of
from guardian.states.tracker import Tracker, View, hears
from guardian.states.work import Wait, likeliest
from guardian.text.excerpt import Excerpt
from guardian.text.times import MINUTE, span

TOOL_PATIENCE = 3
_PROBABLE_SECONDS = 5 * MINUTE
_DEATH_SECONDS = 3
"""Time for the rest of a closed terminal to go, which makes it no death."""
_SLACK_SECONDS = 5
"""A subagent may write its last line a moment after its parent was interrupted."""
_INSTANT_KINDS = ("look", "edit", "plan", "skill", "remember")


class StallTracker(Tracker):
    waits: Waits = field(default_factory=Waits)

    @hears(Request)
    def on_request(self, request: Request, view: View) -> None:
        self.waits.tidy(view.session.turn)

    @hears(CallMade)
    def on_call(self, made: CallMade, view: View) -> None:
        self.waits.on_call(made, view)

    @hears(Step)
    def on_step(self, step: Step, view: View) -> None:
        self.waits.on_return(step.call, view.now)

    @hears(Detached)
    def on_detached(self, detached: Detached, view: View) -> None:
        self.waits.on_return(detached.call, view.now)

    @hears(Approval)
    def on_approval(self, approval: Approval, view: View) -> None:
        if approval.waiting:
            self.waits.on_prompt(approval, view)
        else:
            self.waits.on_answer(approval.call)

    @hears(Plan)
    def on_plan(self, plan: Plan, view: View) -> None:
        self.waits.on_plan(plan.call, plan.text)

    @hears(Busy)
    def on_busy(self, busy: Busy, view: View) -> None:
        self.waits.script_at = view.now

    def findings(self, view: View) -> Iterator[Finding]:
        session, presence = view.session, presence_of(view)
        just_wrote = view.now == session.last_at and not self.waits.prompts
        if not (presence.status or presence.dialogs) and (just_wrote or not session.turn.open):
            return
        if not (is_working(view) or presence.dialogs):
            return
        if presence.status == "died":
            yield _death(presence, view)
        elif waits := open_waits(self.waits, presence, view):
            yield from (_waiting(wait, presence, view) for wait in waits)
        elif (deadline := self.next_change(view)) and view.now >= deadline:
            yield self._silence(presence, deadline, view)

    def next_change(self, view: View) -> float | None:
        session, context, presence = view.session, view.context, presence_of(view)
        if not session.turn.open or presence.status not in (None, "busy"):
            return None
        if session.parent and any(one.thread in ("", session.id) and not one.ended_at for one in presence.dialogs):
            return None  # its parent tells of that
        start = max(session.last_at, presence.since)  # a long wait for approval is no part of a silence
        patience = _patience(presence, view)
        if view.now < start + patience:
            return start + patience
        subagents = descendants(context.relatives, session.id, view.now)
        return max(start, context.awake_at, *(child.last_at for child in subagents)) + patience

    def _silence(self, presence: Presence, deadline: float, view: View) -> Finding:
        session, since = view.session, max(view.session.last_at, presence.since)
        kind, lasted, clues, ask = Kind.SILENT, span(view.now - since), _clues(view), None
        if not (session.turn.pending or session.turn.busy):
            signal = f"the turn is open, with no event for {lasted}"
        elif _probably_waits(presence, view):
            kind, signal = Kind.PROBABLE_APPROVAL, f"a call has been pending for {lasted}, with no sign that it runs"
            guess = Wait(kind, since, likeliest(self.waits.work(session).calls), "transcript")
            clues, ask = (_clue_of(guess, view),), guess.ask
        elif presence.status or presence.runs_command:
            signal = f"a tool call has run for {lasted}"
        else:
            signal = f"a tool call has run, or waited for approval, for {lasted}"
        return Finding(kind, signal, subject=(clues[0].text,), clues=clues, since=since, due=deadline, ask=ask)


def is_working(view: View) -> bool:
    """Whether the session is in the middle of something, even if that has come to a stop."""
    session, presence = view.session, presence_of(view)
    if presence.status in ("closed", "idle") or (presence.status == "died" and session.parent):
        return False
    if not session.parent:
        return session.turn.open or presence.waits or presence.status == "died"
    return session.turn.open and not _is_abandoned(session.parent, view)


def _is_abandoned(parent_id: str, view: View) -> bool:
    """Whether its parent was interrupted, so that nobody waits for it."""
    return view.context.relatives.interrupted_at(parent_id, view.now) >= view.session.last_at - _SLACK_SECONDS


def _patience(presence: Presence, view: View) -> float:
    turn, usual = view.session.turn, view.settings.alerts.stalled_after
    if not (turn.pending or turn.busy):
        return usual
    if _probably_waits(presence, view):
        return _probable_after(view)
    sleep = max((call.wait_seconds for call in turn.pending.values()), default=0)
    return max(TOOL_PATIENCE * usual, sleep + usual)


def _probable_after(view: View) -> float:
    usual = view.settings.alerts.stalled_after
    return min(TOOL_PATIENCE * usual, max(_PROBABLE_SECONDS, usual / 2))


def _probably_waits(presence: Presence, view: View) -> bool:
    """Each pending call should be over in an instant, or is a command that has not been started."""
    turn, unstarted = view.session.turn, presence.runs_command is False
    if presence.status or presence.runs_command or presence.alive is False:
        return False

    def is_overdue(call: Call) -> bool:
        return call.kind in _INSTANT_KINDS or (call.script is not None and (call.script.instant or unstarted))

    return all(map(is_overdue, turn.pending.values())) if turn.pending else turn.busy and unstarted


def _waiting(wait: Wait, presence: Presence, view: View) -> Finding:
    alerts, clue, kind = view.settings.alerts, _clue_of(wait, view), wait.kind
    signal = "it waits for your answer" if kind is Kind.QUESTION else "it waits for your approval"
    delay = min(alerts.waiting_after, TOOL_PATIENCE * alerts.stalled_after)
    if wait.shown_by == "hook" and presence.out_of_sight and not presence.status:
        kind, signal = Kind.PROBABLE_APPROVAL, f"{signal}, or runs"
        delay = max(delay, _probable_after(view))
    whose = ("a subagent's call, " if clue.text else "a subagent's call",) if wait.subagent else ()
    return Finding(
        kind,
        signal,
        subject=(*whose, clue.text),
        clues=(clue,),
        key=wait.key,
        since=wait.since,
        due=wait.since + delay,
        ask=wait.ask,
    )


def _clue_of(wait: Wait, view: View) -> Clue:
    """A subagent's call stands in another transcript, so its line is where the parent has got to."""
    session = view.session
    call = session.turn.pending.get(wait.call.id) if wait.call and not wait.subagent else None
    clue = call.clue if call else Clue(session.last_line, Excerpt())
    return Clue(wait.line or clue.line, Excerpt.restored(wait.ask.gist) if wait.ask else clue.text)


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
    """What it is in the middle of."""
    calls = tuple(call.clue for call in view.session.turn.pending.values())
    return calls[:3] or (Clue(view.session.last_line, Excerpt()),)
