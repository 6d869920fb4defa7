"""How a turn ended: done, waiting for the user, short of its end, or with a claim that its own checks deny."""

from collections.abc import Iterator

from msgspec.structs import replace

from guardian.events import ApiError, Reply, Wakeup
from guardian.meaning import endings, impasses, stray_calls
from guardian.meaning.checking.ledger import NEVER
from guardian.meaning.effects import BY_HAND
from guardian.meaning.happenings import CallMade, TurnClosed
from guardian.meaning.prompts import Request
from guardian.meaning.shipping import SHIPPING
from guardian.meaning.steps import Step
from guardian.model.findings import Finding
from guardian.model.kinds import Kind
from guardian.states.proof.standing import standing_of
from guardian.states.stops.ending import FINISHED, Ending
from guardian.states.stops.last_words import LastWords
from guardian.states.stops.stalls import is_working
from guardian.states.stops.whereabouts import closed_at, closed_by_user
from guardian.states.tracker import Tracker, View, hears
from guardian.text.deferred import Deferred, known
from guardian.text.regexes import Regex
from guardian.text.times import MINUTE, span

_LAUNCHED = Regex(r"[\w ]{0,40}(?:launched|in (?:the )?background)")
_NEW_TURN_PAUSE = 5 * MINUTE
_HANDOVER_SECONDS = 10
"""A client takes up a notice within this time."""


class OutcomeTracker(Tracker):
    ending: Deferred[Ending] | None = None
    """As it stands if the model says and does no more."""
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
        self.ending = self.notice = None
        self.owes_answer = request.human
        if not request.assent:
            self.sample_wanted = stray_calls.asks_for_sample(request.text)
        if request.resumes and self.began_at:
            self.provisional = True
            self._reopen(view.now)
        else:
            self.began_at, self.ended_at, self.planned = view.now, 0, self.planned and request.assent
            self.task_untouched = not request.questions and impasses.orders_work(request.text)
            self.left_running = False

    @hears(CallMade)
    def on_call(self, made: CallMade, view: View) -> None:
        if self.ended_at:
            self.provisional = True
            self._reopen(view.now)
        call = made.call
        self.ending = None
        self.owes_answer = bool(call.script) or call.kind != "run" or not call.tool.delivers
        self.planned |= call.kind == "plan"
        self.left_running |= call.script.leaves_running if call.script else call.tool.wakes

    @hears(Step)
    def on_step(self, step: Step, view: View) -> None:
        if step.call.kind == "run" and _LAUNCHED.match(step.output):
            self.left_running = True
        if step.failed:
            self.owes_answer = True
        elif self.task_untouched and not step.stop:
            self.task_untouched = not step.call.does(*BY_HAND, "delete", *SHIPPING)

    @hears(Reply)
    def on_reply(self, reply: Reply, view: View) -> None:
        if self.ended_at:
            self._reopen(view.now)
        if endings.is_blank(text := reply.text.strip()):
            text = ""
        if reply.cut_off:
            reason = "the reply was cut off at the model's output limit"
            self.ending = known(Ending.unfinished(Kind.CUT_OFF, reason, view.now, view.line, text))
        elif text:
            self.ending = Deferred(self._last_words(text, view).ending) if reply.final else None
        elif self.owes_answer and reply.final:
            reason = "the turn ended with an empty reply"
            self.ending = known(Ending.unfinished(Kind.EMPTY_REPLY, reason, view.now, view.line))
        if text:
            self.owes_answer = False

    @hears(ApiError)
    def on_api_error(self, error: ApiError, view: View) -> None:
        reason = "an API error ended the turn"
        self.ending = known(Ending.unfinished(Kind.API_ERROR, reason, view.now, view.line, error.text))

    @hears(TurnClosed)
    def on_turn_closed(self, closed: TurnClosed, view: View) -> None:
        self.ended_at = view.now
        if closed.interrupted:
            self.ending = known(Ending.interrupted(view.now))
        elif not self.ending:
            self.ending = known(Ending.done(view.now))

    @hears(Wakeup)
    def on_wakeup(self, wakeup: Wakeup, view: View) -> None:
        reason = "background work has reported, and the agent never took the notice up"
        self.notice = Ending.unfinished(Kind.MISSED_WAKEUP, reason, view.now, view.line) if wakeup.waiting else None

    def ended(self, view: View) -> Ending | None:
        """None while the turn is open."""
        session = view.session
        if is_working(view):
            return None
        if not self.ended_at and (gone_at := closed_at(view)):
            return Ending("closed", "the agent was closed in mid-turn", gone_at)
        if session.turn.open:  # its client or its parent has stopped it, and left no record
            return Ending.interrupted(session.last_at)
        if self.notice and (lost_at := self._notice_lost_at(view)) and view.now >= lost_at:
            return replace(self.notice, at=lost_at - _HANDOVER_SECONDS)
        return _held_against_checks(self.ending.get(), view) if self.ending else None

    def objection(self, view: View) -> str:
        """Why the agent should look again before it stops, if it should."""
        if not (ending := self.ended(view)) or ending.waits:
            return ""
        if ending.outcome in ("unfinished", "contradicted"):
            return ending.reason
        if ending.claims and standing_of(view).proof in ("stale", "unchecked"):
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
        ending = self.ending.get() if self.ending else None
        if ending and (ending.claims or ending.kind) and not ending.was_stopped:
            return ending.at + view.settings.alerts.waiting_after
        return None

    def _finished(self, ending: Ending, due: float, view: View) -> Iterator[Finding]:
        took, least = self.ended_at - self.began_at, view.settings.alerts.finished_after
        if least is not None and self.began_at and took >= least:
            signal = f"{ending.outcome} after {span(took)}; {ending.reason}"
            key = f"{self.began_at:.0f}"
            yield Finding(
                FINISHED[ending.outcome], signal, subject=ending.subject, clues=ending.clues, key=key, due=due
            )

    def _last_words(self, text: str, view: View) -> LastWords:
        session, ledger = view.session, view.session.ledger
        failures, is_checked = ledger.failures, ledger.is_checked
        checks_fail = bool(failures) and failures[-1].moment >= ledger.turn
        background = session.turn.background.values()
        has_launched = self.left_running or any(call.at >= self.began_at for call in background)
        may_be_woken = not session.headless  # which exits with the turn, and takes its background work with it
        return LastWords(
            text,
            view.line,
            view.now,
            sample_wanted=self.sample_wanted,
            task_untouched=self.task_untouched,
            todos_left=self.planned and bool(session.todos.open),
            checks_fail=checks_fail,
            checks_in_doubt=bool(ledger.delegated or failures or not is_checked),
            is_proven=is_checked and not checks_fail and ledger.changed > NEVER and ledger.changed >= ledger.turn,
            has_launched=has_launched and may_be_woken,
            runs_on=(has_launched or bool(background)) and may_be_woken,
        )

    def _reopen(self, now: float) -> None:
        if self.ended_at and now - self.ended_at > _NEW_TURN_PAUSE:
            self.began_at = now
        self.ended_at = 0

    def _notice_lost_at(self, view: View) -> float | None:
        """After an interruption or an error, a client holds its notices back on purpose."""
        if not (self.notice and self.ending) or self.ending.get().was_stopped or closed_at(view):
            return None
        return max(self.notice.at, self.ended_at) + _HANDOVER_SECONDS


def is_attended(ending: Ending, view: View) -> bool:
    """Whether somebody has seen it: a subagent's parent, or the user who then closed the agent."""
    return bool(view.session.parent) or closed_by_user(view, ending.at)


def _held_against_checks(ending: Ending, view: View) -> Ending:
    for failure in standing_of(view, turn_only=True).failures if ending.claims else ():
        if claim := ending.claims.get(failure.kind) or ending.claims.get("checks"):
            reason = "the last reply claims success, but the last check failed"
            return Ending("contradicted", reason, ending.at, Kind.CONTRADICTED, (claim, *failure.clues))
    return ending
