"""How a turn ended: done, with a question, short of its end, or with a claim that its own checks deny."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from msgspec import Struct, field

from guardian.events import ApiError, Reply, Wakeup
from guardian.meaning import endings, stray_calls
from guardian.meaning.calls import Step
from guardian.meaning.checks import Checks
from guardian.meaning.happenings import CallMade, TurnClosed
from guardian.meaning.prompts import Request
from guardian.model.findings import Clue, Finding
from guardian.model.kinds import Kind
from guardian.model.scores import Outcome
from guardian.states.stops.stalls import is_working
from guardian.states.stops.whereabouts import closed_at, closed_by_user
from guardian.states.tracker import Tracker, View, hears
from guardian.text.excerpt import Excerpt
from guardian.text.times import MINUTE, span

Form = Literal[
    "answer", "question", "cut_off", "call_as_text", "empty", "promise", "claim", "notice", "error", "escape", "exit"
]


class Meaning(NamedTuple):
    outcome: Outcome
    reason: str
    """In Guardian's words alone."""
    headline: str
    alert: Kind | None = None


MEANINGS: dict[Form, Meaning] = {
    "answer": Meaning("done", "the turn ended with an answer", "finished"),
    "question": Meaning("asks", "the turn ended with a question", "finished with a question"),
    "cut_off": Meaning(
        "unfinished", "the reply was cut off at the model's output limit", "cut off in mid-reply", Kind.CUT_OFF
    ),
    "call_as_text": Meaning(
        "unfinished", "a tool call was written as text, so it never ran", "stopped short", Kind.CALL_AS_TEXT
    ),
    "notice": Meaning(
        "unfinished",
        "background work has reported, and the agent never took the notice up",
        "missed its wake-up",
        Kind.MISSED_WAKEUP,
    ),
    "empty": Meaning("unfinished", "the turn ended with an empty reply", "stopped without a word", Kind.EMPTY_REPLY),
    "promise": Meaning(
        "unfinished", "the last reply announced more work, and none followed", "stopped short", Kind.STOPPED_SHORT
    ),
    "claim": Meaning(
        "contradicted",
        "the last reply claims success, but the last check failed",
        "claimed success after a failed check",
        Kind.CONTRADICTED,
    ),
    "error": Meaning("unfinished", "an API error ended the turn", "ended on an error"),
    "escape": Meaning("interrupted", "the user interrupted the turn", "interrupted"),
    "exit": Meaning("closed", "the agent was closed in mid-turn", "closed in mid-turn"),
}
_FINISHED: dict[Outcome, Kind] = {
    "done": Kind.FINISHED,
    "asks": Kind.FINISHED_ASKING,
    "unfinished": Kind.FINISHED_SHORT,
    "contradicted": Kind.FINISHED_CONTRADICTED,
}

# After such a tool has carried the answer to its reader, a model rightly has nothing to add.
_DELIVERING_TOOL = re.compile(r"message|send|reply|respond|react|notify|post|yield", re.IGNORECASE)
_NEW_TURN_PAUSE = 5 * MINUTE
_HANDOVER_SECONDS = 10
"""A client takes up a notice within this time."""


class Ending(Struct, frozen=True):
    form: Form
    at: float
    clues: tuple[Clue, ...] = ()
    """The words that show it, and then what speaks against them."""

    @property
    def subject(self) -> tuple[str | Excerpt, ...]:
        if self.form == "claim":
            claim, _, result = self.clues
            return "“", claim.text, "” after “", result.text, "”"
        return tuple(clue.text for clue in self.clues)


class Verdict(NamedTuple):
    outcome: Outcome
    reason: str


class OutcomeTracker(Tracker):
    checks: Checks = field(default_factory=Checks)
    ending: Ending | None = None
    """As it stands if the model says and does no more."""
    began_at: float = 0
    owes_answer: bool = False
    sample_wanted: bool = False
    planned: bool = False
    """The to-do list has been touched in this turn, so what is open on it is still meant."""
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
        if request.speaker == "harness" and request.assent and self.began_at:  # such as a Stop hook
            self.provisional = True
            self._reopen(view.now)
        else:
            self.began_at, self.ended_at, self.planned = view.now, 0, self.planned and request.assent

    @hears(CallMade)
    def on_call(self, made: CallMade, view: View) -> None:
        if self.ended_at:
            self.provisional = True
            self._reopen(view.now)
        action = made.action
        self.ending = None
        self.owes_answer = action.kind != "run" or bool(action.commands) or not _DELIVERING_TOOL.search(action.tool)
        if action.kind == "plan":
            self.planned = True
        elif action.commands and action.kind in ("run", "wait"):
            self.checks.on_call(made.call.id, action.commands)

    @hears(Step)
    def on_step(self, step: Step, view: View) -> None:
        self.checks.on_step(step)
        if step.failed:
            self.owes_answer = True

    @hears(Reply)
    def on_reply(self, reply: Reply, view: View) -> None:
        if self.ended_at:
            self._reopen(view.now)
        if endings.is_blank(text := reply.text.strip()):
            text = ""
        if reply.cut_off:
            self.ending = _ending("cut_off", view, text)
        elif text:
            self.ending = self._read(text, view) if reply.final else None
        elif self.owes_answer and reply.final:
            self.ending = _ending("empty", view, "")
        if text:
            self.owes_answer = False

    @hears(ApiError)
    def on_api_error(self, error: ApiError, view: View) -> None:
        self.ending = _ending("error", view, error.text)

    @hears(TurnClosed)
    def on_turn_closed(self, closed: TurnClosed, view: View) -> None:
        self.ended_at = view.now
        if closed.interrupted:
            self.ending = Ending("escape", view.now)
        elif not self.ending:
            self.ending = Ending("answer", view.now)

    @hears(Wakeup)
    def on_wakeup(self, wakeup: Wakeup, view: View) -> None:
        self.notice = _ending("notice", view, "") if wakeup.waiting else None

    def ended(self, view: View) -> Ending | None:
        """None while the turn is open."""
        session = view.session
        if is_working(view):
            return None
        if not self.ended_at and (gone_at := closed_at(view)):
            return Ending("exit", gone_at)
        if session.turn.open:  # its client or its parent has stopped it, and left no record
            return Ending("escape", session.last_at)
        if self.notice and (lost_at := self._notice_lost_at(view)) and view.now >= lost_at:
            return Ending("notice", lost_at - _HANDOVER_SECONDS, self.notice.clues)
        return self.ending

    def verdict(self, view: View) -> Verdict | None:
        """How the last turn ended, and why, with no transcript text. None while it is open."""
        ending = self.ended(view)
        return Verdict(*MEANINGS[ending.form][:2]) if ending else None

    def findings(self, view: View) -> Iterator[Finding]:
        if not (self.ended_at and (ending := self.ended(view))):
            return
        meaning, alerts = MEANINGS[ending.form], view.settings.alerts
        attended = is_attended(ending, view)
        urgent = meaning.alert is not None and meaning.alert.pages and not attended
        due = ending.at + alerts.waiting_after
        if meaning.alert and (urgent or view.now >= due):
            yield Finding(
                meaning.alert,
                meaning.reason,
                subject=ending.subject,
                clues=ending.clues,
                grave=not attended,
                since=ending.at,
                due=due,
            )
        if alerts.finished_after is not None and not (urgent or attended or ending.form in ("error", "escape", "exit")):
            yield from self._finished(ending, alerts.finished_after, due if self.provisional else ending.at)

    def next_change(self, view: View) -> float | None:
        if not self.ended_at:
            return None
        if (lost_at := self._notice_lost_at(view)) and view.now < lost_at:
            return lost_at
        if self.ending and MEANINGS[self.ending.form].alert:
            return self.ending.at + view.settings.alerts.waiting_after
        return None

    def _finished(self, ending: Ending, least_seconds: float, due: float) -> Iterator[Finding]:
        meaning, took = MEANINGS[ending.form], self.ended_at - self.began_at
        if self.began_at and took >= least_seconds:
            yield Finding(
                _FINISHED[meaning.outcome],
                f"{meaning.outcome} after {span(took)}; {meaning.reason}",
                subject=ending.subject,
                clues=ending.clues,
                key=f"{self.began_at:.0f}",
                due=due,
            )

    def _read(self, text: str, view: View) -> Ending:
        if text.endswith((":", "：")):  # by far the commonest, as a remark before a call
            return _ending("promise", view, text)
        if stray_calls.ends_in_call(text, self.sample_wanted):
            return _ending("call_as_text", view, text)
        for check in self.checks.latest.values():
            if not check.passed and check.at >= self.began_at and (claim := endings.success_claimed(text, check.kind)):
                return Ending("claim", view.now, (Clue(view.line, Excerpt(claim)), check.command, check.result))
        if question := endings.question_in(text):
            return _ending("question", view, question)
        if promise := endings.promise_in(text, work_left=self.planned and bool(view.session.todos.open)):
            return _ending("promise", view, promise)
        return _ending("answer", view, text)

    def _reopen(self, now: float) -> None:
        if self.ended_at and now - self.ended_at > _NEW_TURN_PAUSE:
            self.began_at = now
        self.ended_at = 0

    def _notice_lost_at(self, view: View) -> float | None:
        """After an interruption or an error, a client holds its notices back on purpose."""
        if not (self.notice and self.ending) or self.ending.form in ("escape", "error") or closed_at(view):
            return None
        return max(self.notice.at, self.ended_at) + _HANDOVER_SECONDS


def is_attended(ending: Ending, view: View) -> bool:
    """Whether somebody has seen it: a subagent's parent, or the user who then closed the agent."""
    return bool(view.session.parent) or closed_by_user(view, ending.at)


def _ending(form: Form, view: View, words: str) -> Ending:
    return Ending(form, view.now, (Clue(view.line, Excerpt(words)),))
