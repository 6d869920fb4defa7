"""The recent calls of a session as attempts, and the streaks among them."""

from msgspec import Struct, field

from guardian.meaning.effects import CHANGING
from guardian.meaning.steps import Step
from guardian.states.runaways.attempt import REFUSED, Attempt, Rut
from guardian.states.runaways.polling import Polling
from guardian.states.runaways.repeats import Repeats
from guardian.states.runaways.streak import Streak
from guardian.states.tracker import View
from guardian.text import plural
from guardian.text.times import HOUR

MEMORY_SECONDS = 2 * HOUR
_ATTEMPTS_KEPT = 30


class Attempts(Struct):
    recent: list[Attempt] = []
    errors: dict[int, Streak] = {}
    """For each error among the recent attempts."""
    failures: Streak | None = None
    """Failures of any kind, with no success between them."""
    undoing: Streak | None = None
    """Edits that bring back what the last one took away."""
    repeats: Repeats | None = None
    polling: Polling = field(default_factory=Polling)

    def start_afresh(self, keep_errors: bool) -> None:
        """A new request may need the same calls again."""
        self.errors = self.errors if keep_errors else {}
        self.recent = [attempt for attempt in self.recent if attempt.error in self.errors]
        self.failures = self.repeats = self.undoing = self.polling.streak = None

    def on_compaction(self) -> None:
        """What a compaction dropped has to be read again, but it ends no loop."""
        if self.repeats and not self.repeats.streak.is_entrenched:
            self.repeats = None

    def add(self, step: Step, view: View, repetition_asked: bool) -> None:
        attempt = Attempt.of(step, paced=self.polling.is_paced(step, self.recent, repetition_asked))
        self._age(step.at)
        if step.error:
            self._count_failure(attempt, view)
            if step.call.does(*CHANGING):  # a script that edits and then fails has changed something
                self.failures = None
        elif self.errors and not (step.unfinished or attempt.identity == REFUSED):
            self._count_success(attempt)
        if step.gain == "nothing":
            self._count_repeat(attempt, step, view)
        elif step.gain != "noted":
            self._count_progress(step)
        if attempt.kind == "edit" and attempt.target and not step.error:
            self._count_edit(attempt, view)
        self.recent.append(attempt)

    def ruts(self) -> list[Rut]:
        """Of equal ruts, the one that says most comes first."""
        ruts = [self._same_error()] if self.errors else []
        if self.repeats:
            ruts.append(self.repeats.rut(self.recent))
        if undoing := self.undoing:
            signal = f"edits to one file undid each other {undoing.count:,} times"
            edits = [attempt for attempt in self.recent if attempt.kind == "edit" and attempt.ended <= undoing.until]
            ruts.append(Rut(signal, undoing.count, undoing, edits))
        return [rut for rut in ruts if rut and rut.attempts]

    def successes_after(self, attempt: Attempt) -> list[Attempt]:
        later = (other for other in self.recent if other.batch > attempt.batch)
        return [other for other in later if not other.error and other.kind == "run" and other.identity != REFUSED]

    def _age(self, now: float) -> None:
        recent = self.recent
        while recent and (len(recent) >= _ATTEMPTS_KEPT or recent[0].ended < now - MEMORY_SECONDS):
            error = recent.pop(0).error
            if error and all(attempt.error != error for attempt in recent):
                self.errors.pop(error, None)
        if not recent:
            self.failures = self.repeats = self.undoing = None

    def _count_failure(self, attempt: Attempt, view: View) -> None:
        """The calls of one batch are one attempt."""
        batch = [other.error for other in self.recent if other.batch == attempt.batch]
        if attempt.error not in batch:
            self.errors[attempt.error] = attempt.counted_in(self.errors.get(attempt.error), view)
        if attempt.identity and not (batch or attempt.paced):
            self.failures = attempt.counted_in(self.failures, view)

    def _count_success(self, success: Attempt) -> None:
        self.failures = None
        if overcome := {other.error for other in self.recent if other.error and success.is_retry_of(other)}:
            self.recent = [attempt for attempt in self.recent if attempt.error not in overcome]
            self.errors = {error: streak for error, streak in self.errors.items() if error not in overcome}
            self.repeats = None

    def _count_repeat(self, attempt: Attempt, step: Step, view: View) -> None:
        if not attempt.paced:
            self.repeats = self.repeats or Repeats(Streak(attempt.started, view.session.tokens_used))
            self.repeats.add(attempt, step.call.echoes, view)
        elif step.output or not step.call.wait_seconds:  # a bare sleep asks nothing
            self.polling.add(attempt, view)

    def _count_progress(self, step: Step) -> None:
        if self.repeats and not self.repeats.survives(step):
            self.repeats = None
        self.polling.note_progress(step, self.recent)

    def _count_edit(self, edit: Attempt, view: View) -> None:
        """An edit that is made again after a different one to the same file has been undone."""
        earlier = [one for one in self.recent if one.target == edit.target and one.kind == "edit" and not one.error]
        if all(one.identity != edit.identity for one in earlier):
            self.undoing = None
        elif earlier[-1].identity != edit.identity:
            self.undoing = self.undoing or earlier[-1].counted_in(None, view)
            edit.counted_in(self.undoing, view)

    def _same_error(self) -> Rut | None:
        """One error, under any commands and between any successes."""
        failed = [attempt for attempt in self.recent if attempt.error in self.errors and not attempt.paced]
        latest_error = {attempt.identity: attempt.error for attempt in failed}
        by_error: dict[int, dict[int, Attempt]] = {}
        for attempt in failed:
            by_error.setdefault(attempt.error, {})[attempt.batch] = attempt

        def still_stands(last: Attempt) -> bool:
            """An error is behind the agent once the call that last met it fails in some other way."""
            return not last.identity or latest_error[last.identity] == last.error

        series = ([*batches.values()] for batches in by_error.values())
        if not (standing := [attempts for attempts in series if still_stands(attempts[-1])]):
            return None
        worst = max(reversed(standing), key=len)  # of equals, the latest
        streak = self.errors[worst[-1].error]
        verdict = "ended in the same error" if streak.count > 1 else "failed"
        return Rut(f"{plural(streak.count, 'attempt')} {verdict}", len(worst), streak, worst)
