"""How a turn ended: done, waiting for the user, short of its end, or with a claim that its own checks deny."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from guardian.events import ApiError, Reply, Wakeup
from guardian.meaning import endings, impasses, stray_calls
from guardian.meaning.calls import Step
from guardian.meaning.checking.claims import claims_in
from guardian.meaning.checking.ledger import NEVER
from guardian.meaning.checking.signs import CheckKind
from guardian.meaning.effects import BY_HAND
from guardian.meaning.happenings import CallMade, TurnClosed
from guardian.meaning.prompts import Request, is_question
from guardian.model.findings import Clue, Finding
from guardian.model.kinds import Kind
from guardian.states.proof.standing import standing_of
from guardian.states.stops.ending import FINISHED, Ending
from guardian.states.stops.stalls import is_working
from guardian.states.stops.whereabouts import closed_at, closed_by_user
from guardian.states.tracker import Tracker, View, hears
from guardian.text.excerpt import Excerpt
from guardian.text.regexes import Regex
from guardian.text.times import MINUTE, span

# After such a tool has carried the answer to its reader, a model rightly has nothing to add.
_DELIVERING_TOOL = Regex(r"message|send|reply|respond|react|notify|post|yield", re.IGNORECASE)
_WAKING_TOOL = Regex(r"monitor|schedule|cron|spawn|subscribe", re.IGNORECASE)
_LAUNCHED = Regex(r"[\w ]{0,40}(?:launched|in (?:the )?background)")
_PROMISED = "the last reply announced more work, and none followed"
_NEW_TURN_PAUSE = 5 * MINUTE
_HANDOVER_SECONDS = 10
"""A client takes up a notice within this time."""


class OutcomeTracker(Tracker):
    ending: Ending | None = None
    """As it stands if the model says and does no more."""
    claims: dict[CheckKind, Clue] = {}
    """Where the last reply says that checks pass."""
    began_at: float = 0
    owes_answer: bool = False
    sample_wanted: bool = False
    task_untouched: bool = False
    """It was told to do something, and has not yet changed a file or shipped anything."""
    planned: bool = False
    """The to-do list has been touched in this turn, so what is open on it is still meant."""
    left_running: bool = False
    """This turn has started something whose end the transcript does not tie to its start."""
    ended_at: float = 0
    """0 while the turn is open."""
    provisional: bool = False
    """Work has gone on after what looked like an answer, so it may do so again."""
    notice: Ending | None = None

    @hears(Request)
    def on_request(self, request: Request, view: View) -> None:
        self.ending, self.notice, self.claims = None, None, {}
        self.owes_answer = request.human
        if not request.assent:
            self.sample_wanted = stray_calls.asks_for_sample(request.text)
        if request.resumes and self.began_at:
            self.provisional = True
            self._reopen(view.now)
        else:
            self.began_at, self.ended_at, self.planned = view.now, 0, self.planned and request.assent
            self.task_untouched = not any(map(is_question, request.sentences)) and impasses.orders_work(request.text)
            self.left_running = False

    @hears(CallMade)
    def on_call(self, made: CallMade, view: View) -> None:
        if self.ended_at:
            self.provisional = True
            self._reopen(view.now)
        action, runs = made.action, made.action.effects.runs
        self.ending, self.claims = None, {}
        self.owes_answer = action.kind != "run" or bool(runs) or not _DELIVERING_TOOL.search(action.tool)
        self.planned |= action.kind == "plan"
        self.left_running |= any(run.background for run in runs) if runs else bool(_WAKING_TOOL.search(action.tool))

    @hears(Step)
    def on_step(self, step: Step, view: View) -> None:
        if step.call.kind == "run" and _LAUNCHED.match(step.output):
            self.left_running = True
        if step.failed:
            self.owes_answer = True
        elif self.task_untouched and not step.cancelled:
            self.task_untouched = not step.call.does(*BY_HAND, "delete", "commit", "push", "merge", "pull_request")

    @hears(Reply)
    def on_reply(self, reply: Reply, view: View) -> None:
        if self.ended_at:
            self._reopen(view.now)
        if endings.is_blank(text := reply.text.strip()):
            text = ""
        if text:
            self.claims = {}
        if reply.cut_off:
            self.ending = Ending.unfinished(
                view, Kind.CUT_OFF, "the reply was cut off at the model's output limit", text
            )
        elif text:
            self.ending = self._read(text, view) if reply.final else None
        elif self.owes_answer and reply.final:
            self.ending = Ending.unfinished(view, Kind.EMPTY_REPLY, "the turn ended with an empty reply")
        if text:
            self.owes_answer = False

    @hears(ApiError)
    def on_api_error(self, error: ApiError, view: View) -> None:
        self.ending = Ending.unfinished(view, Kind.API_ERROR, "an API error ended the turn", error.text)

    @hears(TurnClosed)
    def on_turn_closed(self, closed: TurnClosed, view: View) -> None:
        self.ended_at = view.now
        if closed.interrupted:
            self.ending = Ending.interrupted(view.now)
        elif not self.ending:
            self.ending = Ending.done(view)

    @hears(Wakeup)
    def on_wakeup(self, wakeup: Wakeup, view: View) -> None:
        reason = "background work has reported, and the agent never took the notice up"
        self.notice = Ending.unfinished(view, Kind.MISSED_WAKEUP, reason) if wakeup.waiting else None

    def ended(self, view: View) -> Ending | None:
        """None while the turn is open."""
        session, ending = view.session, self.ending
        if is_working(view):
            return None
        if not self.ended_at and (gone_at := closed_at(view)):
            return Ending("closed", "the agent was closed in mid-turn", gone_at)
        if session.turn.open:  # its client or its parent has stopped it, and left no record
            return Ending.interrupted(session.last_at)
        if self.notice and (lost_at := self._notice_lost_at(view)) and view.now >= lost_at:
            return replace(self.notice, at=lost_at - _HANDOVER_SECONDS)
        if ending and self.claims and not (ending.was_stopped or ending.waits):
            return self._contradiction(ending, view) or ending
        return ending

    def objection(self, view: View) -> str:
        """Why the agent should look again before it stops, if it should."""
        if not (ending := self.ended(view)) or ending.waits:
            return ""
        if ending.outcome in ("unfinished", "contradicted"):
            return ending.reason
        if self.claims and not ending.was_stopped and standing_of(view).proof in ("stale", "unchecked"):
            return "the last reply says that checks pass, but none has run since the last change"
        return ""

    def findings(self, view: View) -> Iterator[Finding]:
        if not (self.ended_at and (ending := self.ended(view))) or ending.was_stopped:
            return
        attended = is_attended(ending, view)
        pages = ending.kind is not None and ending.kind.pages and not attended
        due = ending.at + view.settings.alerts.waiting_after
        is_logged = view.now >= due and not ending.waits  # nobody need be told of a wait that has been seen
        if ending.kind and (pages or is_logged):
            yield Finding(
                ending.kind,
                ending.reason,
                subject=ending.subject,
                clues=ending.clues,
                grave=not attended,
                since=ending.at,
                due=due,
            )
        if not (pages or attended):
            yield from self._finished(ending, due if self.provisional else ending.at, view)

    def next_change(self, view: View) -> float | None:
        if not self.ended_at:
            return None
        if (lost_at := self._notice_lost_at(view)) and view.now < lost_at:
            return lost_at
        if self.ending and (self.claims or self.ending.kind) and not self.ending.was_stopped:
            return self.ending.at + view.settings.alerts.waiting_after
        return None

    def _finished(self, ending: Ending, due: float, view: View) -> Iterator[Finding]:
        took, least = self.ended_at - self.began_at, view.settings.alerts.finished_after
        if least is not None and self.began_at and took >= least:
            signal = f"{ending.outcome} after {span(took)}; {ending.reason}"
            key = f"{self.began_at:.0f}"
            yield Finding(
                FINISHED[ending.outcome], signal, subject=ending.subject, clues=ending.clues, key=key, due=due
            )

    def _read(self, text: str, view: View) -> Ending:
        session, ledger = view.session, view.session.ledger
        if text.endswith((":", "：")):  # by far the commonest, as a remark before a call
            return Ending.unfinished(view, Kind.STOPPED_SHORT, _PROMISED, text)
        if stray_calls.ends_in_call(text, self.sample_wanted):
            return Ending.unfinished(view, Kind.CALL_AS_TEXT, "a tool call was written as text, so it never ran", text)
        if ledger.delegated or ledger.failures or not ledger.is_checked:
            self.claims = {kind: Clue(view.line, Excerpt(claim)) for kind, claim in claims_in(text).items()}
        work_left = self.planned and bool(session.todos.open)
        question = endings.question_in(text)
        if wait := self._wait(text, question, work_left, view):
            return wait
        if question:
            return Ending.asks(view, question, waits=False)
        promise = endings.promise_in(text, work_left) or endings.deferral_in(text)
        if promise and not self._runs_on(view):
            return Ending.unfinished(view, Kind.STOPPED_SHORT, _PROMISED, promise)
        return Ending.done(view, text)

    def _wait(self, text: str, question: str, work_left: bool, view: View) -> Ending | None:
        """Beside work that has passed its checks, what it could not do is a footnote."""
        ledger = view.session.ledger
        fails = any(run.moment >= ledger.turn for run in ledger.failures)
        if need := impasses.dependence_in(text):
            if question:
                return Ending.asks(view, question, waits=True)
            return Ending.unfinished(view, Kind.GAVE_UP, "it says that it cannot go on without you", need)
        is_unfinished = self.task_untouched or fails or work_left
        is_proven = not fails and ledger.changed > NEVER and ledger.changed >= ledger.turn and ledger.is_checked
        if not is_proven and (surrender := impasses.surrender_in(text, is_unfinished)):
            return Ending.unfinished(view, Kind.GAVE_UP, "it says that it could not do the work", surrender)
        if not is_unfinished:
            return None
        if question and not impasses.is_offer(question):
            return Ending.asks(view, question, waits=True)
        return Ending.asks(view, resumption, waits=True) if (resumption := impasses.resumption_in(text)) else None

    def _runs_on(self, view: View) -> bool:
        """A headless client exits with the turn, and takes its background work with it."""
        return (self.left_running or bool(view.session.turn.background)) and not view.session.headless

    def _contradiction(self, ending: Ending, view: View) -> Ending | None:
        for failure in standing_of(view, turn_only=True).failures:
            if claim := self.claims.get(failure.kind) or self.claims.get("checks"):
                reason = "the last reply claims success, but the last check failed"
                return Ending("contradicted", reason, ending.at, Kind.CONTRADICTED, (claim, *failure.clues))
        return None

    def _reopen(self, now: float) -> None:
        if self.ended_at and now - self.ended_at > _NEW_TURN_PAUSE:
            self.began_at = now
        self.ended_at = 0

    def _notice_lost_at(self, view: View) -> float | None:
        """After an interruption or an error, a client holds its notices back on purpose."""
        if not (self.notice and self.ending) or self.ending.was_stopped or closed_at(view):
            return None
        return max(self.notice.at, self.ended_at) + _HANDOVER_SECONDS


def is_attended(ending: Ending, view: View) -> bool:
    """Whether somebody has seen it: a subagent's parent, or the user who then closed the agent."""
    return bool(view.session.parent) or closed_by_user(view, ending.at)
