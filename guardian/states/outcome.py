"""How a turn ended: done, with a question, short of its end, or with a claim that its own checks deny."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from msgspec import Struct, field

from guardian.events import ApiError, Exit, Reply, Wakeup
from guardian.meaning import endings
from guardian.meaning.calls import Step
from guardian.meaning.checks import Checks
from guardian.meaning.happenings import CallMade, TurnClosed
from guardian.meaning.prompts import Request
from guardian.model.scores import Clue, Finding, Outcome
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
    headline: str = ""
    """Only the forms that are trouble, and that no other tracker tells of, have one."""
    action: str = ""
    urgent: bool = False


_CARRY_ON = "Tell it to carry on."
MEANINGS: dict[Form, Meaning] = {
    "answer": Meaning("done", "the turn ended with an answer"),
    "question": Meaning("asks", "the turn ended with a question"),
    "cut_off": Meaning(
        "unfinished",
        "the reply was cut off at the model's output limit",
        "cut off in mid-reply",
        "Tell it to carry on in smaller steps, or raise its output limit.",
        urgent=True,
    ),
    "call_as_text": Meaning(
        "unfinished",
        "a tool call was written as text, so it never ran",
        "stopped short",
        "Tell it to make the call again. If this recurs, go on in a fresh session.",
        urgent=True,
    ),
    "notice": Meaning(
        "unfinished",
        "background work has reported, and the agent never took the notice up",
        "missed its wake-up",
        "Tell it that the background work has ended.",
        urgent=True,
    ),
    "empty": Meaning("unfinished", "the turn ended with an empty reply", "stopped without a word", _CARRY_ON),
    "promise": Meaning(
        "unfinished", "the last reply announced more work, and none followed", "stopped short", _CARRY_ON
    ),
    "claim": Meaning(
        "contradicted",
        "the last reply claims success, but the last check failed",
        "claims success after a failed check",
        "Run the check yourself before you rely on the work.",
    ),
    "error": Meaning("unfinished", "an API error ended the turn"),
    "escape": Meaning("interrupted", "the user interrupted the turn"),
    "exit": Meaning("closed", "the agent was closed in mid-turn"),
}

# After such a tool has carried the answer to its reader, a model rightly has nothing to add.
_DELIVERING_TOOL = re.compile(r"message|send|reply|respond|react|notify|post|yield", re.IGNORECASE)
_NEW_TURN_PAUSE = 5 * MINUTE
_HANDOVER_SECONDS = 10
"""A client takes up a notice, or ends a headless run, within this time."""


class Ending(Struct, frozen=True):
    form: Form
    at: float
    clues: tuple[Clue, ...] = ()
    """The words that show it, and then what speaks against them."""


class Verdict(NamedTuple):
    outcome: Outcome
    reason: str


class OutcomeTracker(Tracker):
    checks: Checks = field(default_factory=Checks)
    ending: Ending | None = None
    """As it stands if the model says and does no more."""
    began_at: float = 0
    owes_answer: bool = False
    closed_at: float = 0
    """0 while the turn is open."""
    provisional: bool = False
    """Work has gone on after what looked like an answer, so it may do so again."""
    notice: Ending | None = None
    exited_at: float = 0

    @hears(Request)
    def on_request(self, request: Request, view: View) -> None:
        self.ending, self.owes_answer = None, request.human
        if request.speaker == "harness" and request.assent and self.began_at:  # such as a Stop hook
            self.provisional = True
            self._reopen(view.now)
        else:
            self.began_at, self.closed_at, self.exited_at = view.now, 0, 0

    @hears(CallMade)
    def on_call(self, made: CallMade, view: View) -> None:
        if self.closed_at:
            self.provisional = True
            self._reopen(view.now)
        action = made.action
        self.ending = None
        self.owes_answer = action.kind != "run" or bool(action.commands) or not _DELIVERING_TOOL.search(action.tool)
        if action.commands and action.kind in ("run", "wait"):
            self.checks.on_call(made.call.id, action.commands)

    @hears(Step)
    def on_step(self, step: Step, view: View) -> None:
        self.checks.on_step(step)
        if step.failed:
            self.owes_answer = True

    @hears(Reply)
    def on_reply(self, reply: Reply, view: View) -> None:
        if self.closed_at:
            self._reopen(view.now)
        text = reply.text.strip()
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
        self.closed_at = view.now
        if closed.interrupted:
            self.ending = Ending("escape", view.now)
        elif not self.ending:
            self.ending = Ending("answer", view.now)

    @hears(Wakeup)
    def on_wakeup(self, wakeup: Wakeup, view: View) -> None:
        self.notice = _ending("notice", view, "") if wakeup.waiting else None

    @hears(Exit)
    def on_exit(self, event: Exit, view: View) -> None:
        self.exited_at, self.notice = view.now, None
        if not self.closed_at:
            self.ending = Ending("exit", view.now)

    def ended(self, view: View) -> Ending | None:
        """None while the turn is open."""
        if view.session.turn.open and not self.exited_at:
            return None
        if (lost_at := self._notice_lost_at()) and self.notice and view.now >= lost_at:
            return Ending("notice", lost_at - _HANDOVER_SECONDS, self.notice.clues)
        return self.ending

    def verdict(self, view: View) -> Verdict | None:
        """How the last turn ended, and why, with no transcript text. None while it is open."""
        ending = self.ended(view)
        return Verdict(*MEANINGS[ending.form][:2]) if ending else None

    def findings(self, view: View) -> Iterator[Finding]:
        if not (self.closed_at and (ending := self.ended(view))):
            return
        meaning, alerts = MEANINGS[ending.form], view.settings.alerts
        # A parent hears from its subagent, and whoever closed the agent has seen how it stood.
        attended = bool(view.session.parent) or self.exited_at > ending.at + _HANDOVER_SECONDS
        urgent = meaning.urgent and not attended
        due = ending.at + alerts.waiting_after
        if meaning.headline and (urgent or view.now >= due):
            yield Finding(
                "stalled",
                meaning.reason,
                subject=_subject(ending),
                clues=ending.clues,
                urgent=urgent,
                headline=meaning.headline,
                action=meaning.action,
                cause="unfinished",
                since=ending.at,
                due=due,
            )
        if alerts.finished_after is not None and not (urgent or attended or ending.form in ("error", "escape", "exit")):
            yield from self._finished(ending, alerts.finished_after, due if self.provisional else ending.at)

    def next_change(self, view: View) -> float | None:
        if not self.closed_at:
            return None
        if (lost_at := self._notice_lost_at()) and view.now < lost_at:
            return lost_at
        if self.ending and MEANINGS[self.ending.form].headline:
            return self.ending.at + view.settings.alerts.waiting_after
        return None

    def _finished(self, ending: Ending, least_seconds: float, due: float) -> Iterator[Finding]:
        meaning, took = MEANINGS[ending.form], self.closed_at - self.began_at
        if self.began_at and took >= least_seconds:
            asks = meaning.outcome == "asks"
            yield Finding(
                "finished",
                f"{meaning.outcome} after {span(took)}; {meaning.reason}",
                subject=_subject(ending),
                clues=ending.clues,
                urgent=True,
                headline=meaning.headline or ("finished with a question" if asks else "finished"),
                action=meaning.action or ("Answer it in the agent's terminal." if asks else "Look at the result."),
                key=f"{self.began_at:.0f}",
                due=due,
            )

    def _read(self, text: str, view: View) -> Ending:
        if endings.is_call_as_text(text):
            return _ending("call_as_text", view, text)
        for check in self.checks.latest.values():
            if not check.passed and check.at >= self.began_at and (claim := endings.success_claimed(text, check.kind)):
                return Ending("claim", view.now, (Clue(view.line, Excerpt(claim)), check.command, check.result))
        if question := endings.question_in(text):
            return _ending("question", view, question)
        if promise := endings.promise_in(text):
            return _ending("promise", view, promise)
        return _ending("answer", view, text)

    def _reopen(self, now: float) -> None:
        if self.closed_at and now - self.closed_at > _NEW_TURN_PAUSE:
            self.began_at = now
        self.closed_at = self.exited_at = 0

    def _notice_lost_at(self) -> float | None:
        """After an interruption or an error, a client holds its notices back on purpose."""
        if not (self.notice and self.ending) or self.ending.form in ("escape", "error"):
            return None
        return max(self.notice.at, self.closed_at) + _HANDOVER_SECONDS


def _ending(form: Form, view: View, words: str) -> Ending:
    return Ending(form, view.now, (Clue(view.line, Excerpt(words)),))


def _subject(ending: Ending) -> tuple[str | Excerpt, ...]:
    if ending.form == "claim":
        claim, _, result = ending.clues
        return "“", claim.text, "” after “", result.text, "”"
    return tuple(clue.text for clue in ending.clues)
