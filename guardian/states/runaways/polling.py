"""Calls that repeat because the agent waits for something. They are trouble only once that has taken too long."""

from msgspec import Struct

from guardian.meaning.patience import is_fair_wait, is_patient
from guardian.meaning.steps import Step
from guardian.states.runaways.attempt import Attempt
from guardian.states.runaways.streak import Streak
from guardian.states.tracker import View

_PATIENT_FAILURES = 15  # an agent that fails more often than this, and never sleeps, is slow and not patient
_BETWEEN_POLLS = 3  # other calls, after which the agent is no longer just waiting


class Polling(Struct):
    streak: Streak | None = None
    """Paced calls that keep giving one result."""
    since_poll: int = 0

    def is_paced(self, step: Step, recent: list[Attempt], repetition_asked: bool) -> bool:
        call = step.call
        last = next((one for one in reversed(recent) if not one.polls), None)
        tests_an_edit = step.error and last and last.kind == "edit"  # as `sleep 2 && pytest` may
        if step.stop == "denied" or call.kind == "edit" or tests_an_edit:
            return False
        if call.kind == "wait":
            return repetition_asked or is_fair_wait(step)
        follows_a_wait = last and last.kind == "wait" and not last.error
        if follows_a_wait or (repetition_asked and not step.error):
            return True
        if not (last and call.identity and call.identity == last.identity):
            return False
        is_only_slow = step.error and self.streak and self.streak.count >= _PATIENT_FAILURES
        return (repetition_asked or not is_only_slow) and is_patient(step, last.started, last.ended, repetition_asked)

    def add(self, poll: Attempt, view: View) -> None:
        self.streak, self.since_poll = poll.counted_in(self.streak, view), 0

    def note_progress(self, step: Step, recent: list[Attempt]) -> None:
        if self.streak:
            self.since_poll += 1
            answered = step.call.kind == "wait" or any(step.call.identity == one.identity for one in recent)
            if answered or step.call.kind == "edit" or self.since_poll > _BETWEEN_POLLS:
                self.streak = None
