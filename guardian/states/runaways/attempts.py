"""The recent calls of a session as attempts, and the ruts among them."""

from msgspec import Struct

from guardian.meaning.effects import CHANGING
from guardian.meaning.output import result_checksum
from guardian.meaning.patience import is_fair_wait, is_patient
from guardian.meaning.progress import Headway
from guardian.meaning.steps import Step
from guardian.meaning.tools import CallKind
from guardian.model.findings import Clue
from guardian.states.runaways.streak import Streak, extended
from guardian.states.tracker import View
from guardian.text import plural
from guardian.text.times import HOUR
from guardian.text.words import Words, keywords

MEMORY_SECONDS = 2 * HOUR
_ATTEMPTS_KEPT = 30
_PATIENT_FAILURES = 15  # an agent that fails more often than this, and never sleeps, is slow and not patient
_BETWEEN_POLLS = 3  # other calls, after which the agent is no longer just waiting
_LONGEST_CYCLE = 100
_ANY_FAILURE = keywords("exit error failed failure passed skipped test")
_REFUSED = -1  # the identity of every call that a hook or a policy refused, however it was spelt


class Attempt(Struct, kw_only=True):
    clue: Clue
    started: float
    ended: float
    batch: int
    kind: CallKind
    tool: int
    identity: int
    target: int
    words: Words
    error: int
    error_clue: Clue | None
    paced: bool
    polls: bool

    def is_retry_of(self, other: "Attempt") -> bool:
        """The same call, or the same tool on the same file, or on a background process."""
        return self.tool == other.tool and (
            self.identity == other.identity or self.target == other.target != 0 or self.kind == other.kind == "wait"
        )


class Rut(Struct, frozen=True):
    """Attempts that got nowhere. `depth` is how many count against the agent now; the streak has them all."""

    signal: str
    depth: int
    streak: Streak
    attempts: list[Attempt]
    """Those that are still remembered."""


class Repeats(Struct):
    """Calls that give what they gave before. One rule covers a single call and a cycle of any short length."""

    streak: Streak
    times: dict[int, int] = {}
    """How often each call has come round again."""
    batch: int = -1
    in_batch: set[int] = set()
    echoes: bool = True

    def add(self, attempt: Attempt, echoes: bool, view: View) -> None:
        identity = attempt.identity
        if attempt.batch != self.batch:
            _counted(self.streak, attempt, view)
            self.batch, self.in_batch = attempt.batch, set()
        if identity not in self.in_batch and (identity in self.times or len(self.times) < _LONGEST_CYCLE):
            self.in_batch.add(identity)
            self.times[identity] = self.times.get(identity, 0) + 1
        self.echoes = self.echoes and echoes
        # Going through a row of calls a second time is ordinary work, however long the row.
        self.streak.weight = min(self.streak.count, 2 * max(self.times.values()) - 1)

    def signal(self) -> str:
        if self.echoes:
            return f"{plural(self.streak.count, 'call')} only echoed the agent's own words"
        if refusals := self.times.get(_REFUSED):
            return f"a hook or a policy refused {plural(refusals, 'call')}, with no progress between them"
        what = "one call" if len(self.times) == 1 else f"a cycle of {len(self.times)} calls"
        return f"{what} ran {max(self.times.values()) + 1:,} times with the same result"


class Attempts(Struct):
    recent: list[Attempt] = []
    errors: dict[int, Streak] = {}
    """For each error among the recent attempts."""
    failures: Streak | None = None
    """Failures of any kind, with no success between them."""
    repeats: Repeats | None = None
    undoing: Streak | None = None
    polling: Streak | None = None
    """Paced calls that keep giving one result."""
    since_poll: int = 0

    def start_afresh(self, keep_errors: bool) -> None:
        """A new request may need the same calls again."""
        self.errors = self.errors if keep_errors else {}
        self.recent = [attempt for attempt in self.recent if attempt.error in self.errors]
        self.failures = self.repeats = self.undoing = self.polling = None

    def on_compaction(self) -> None:
        """What a compaction dropped has to be read again, but it ends no loop."""
        if self.repeats and not self.repeats.streak.is_entrenched:
            self.repeats = None

    def add(self, step: Step, view: View, repetition_asked: bool) -> None:
        call, refused = step.call, step.stop == "denied"
        attempt = Attempt(
            clue=call.clue,
            started=call.at,
            ended=step.at,
            batch=call.batch,
            kind=call.kind,
            tool=call.tool.key,
            identity=_REFUSED if refused else call.identity,
            target=0 if refused else call.target,
            words=call.words,
            error=step.error,
            error_clue=step.error_clue if step.error else None,
            polls=call.polls,
            paced=self._is_paced(step, repetition_asked),
        )
        self._age(step.at)
        if step.error:
            self._count_failure(attempt, view)
            if call.does(*CHANGING):  # a script that edits and then fails has changed something
                self.failures = None
        elif self.errors and not (step.unfinished or refused):
            self._count_success(attempt)
        if step.gain == "nothing":
            self._count_repeat(attempt, step, view)
        elif step.gain != "noted" and (self.repeats or self.polling):
            self._count_gain(step)
        if call.kind == "edit" and attempt.target and not step.error:
            self._count_edit(attempt, view)
        self.recent.append(attempt)

    def ruts(self) -> list[Rut]:
        """Of equal ruts, the one that says most comes first."""
        ruts = [self._same_error()] if self.errors else []
        if repeats := self.repeats:
            again = [attempt for attempt in self.recent if attempt.identity in repeats.times]
            ruts.append(Rut(repeats.signal(), int(repeats.streak.weight), repeats.streak, again))
        if undoing := self.undoing:
            signal = f"edits to one file undid each other {undoing.count:,} times"
            edits = [attempt for attempt in self.recent if attempt.kind == "edit" and attempt.ended <= undoing.until]
            ruts.append(Rut(signal, undoing.count, undoing, edits))
        return [rut for rut in ruts if rut and rut.attempts]

    def successes_after(self, attempt: Attempt) -> list[Attempt]:
        later = (other for other in self.recent if other.batch > attempt.batch)
        return [other for other in later if not other.error and other.kind == "run" and other.identity != _REFUSED]

    def _is_paced(self, step: Step, repetition_asked: bool) -> bool:
        """Whether the call is what waiting for something looks like."""
        call = step.call
        last = next((one for one in reversed(self.recent) if not one.polls), None)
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
        is_only_slow = step.error and self.polling and self.polling.count >= _PATIENT_FAILURES
        return (repetition_asked or not is_only_slow) and is_patient(step, last.started, last.ended, repetition_asked)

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
            self.errors[attempt.error] = _counted(self.errors.get(attempt.error), attempt, view)
        if attempt.identity and not (batch or attempt.paced):
            self.failures = _counted(self.failures, attempt, view)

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
            self.polling, self.since_poll = _counted(self.polling, attempt, view), 0

    def _count_gain(self, step: Step) -> None:
        moved = self.repeats and step.call.identity in self.repeats.times
        progress = Headway.GOOD if moved or step.gain == "edited" else Headway.SOME
        if self.repeats and not self.repeats.streak.survives(progress):
            self.repeats = None
        if self.polling:
            self.since_poll += 1
            answered = step.call.kind == "wait" or any(step.call.identity == one.identity for one in self.recent)
            if answered or step.call.kind == "edit" or self.since_poll > _BETWEEN_POLLS:
                self.polling = None

    def _count_edit(self, edit: Attempt, view: View) -> None:
        """An edit that is made again after a different one to the same file has been undone."""
        earlier = [one for one in self.recent if one.target == edit.target and one.kind == "edit" and not one.error]
        if all(one.identity != edit.identity for one in earlier):
            self.undoing = None
        elif earlier[-1].identity != edit.identity:
            self.undoing = self.undoing or _counted(None, earlier[-1], view)
            self.undoing = _counted(self.undoing, edit, view)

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


def _counted(streak: Streak | None, attempt: Attempt, view: View) -> Streak:
    streak = extended(streak, attempt.clue, view, since=attempt.started)
    if streak.count > 1 and not streak.trouble:  # no sooner, since redacting is dear
        streak.trouble = _trouble(attempt)
    return streak


def _trouble(attempt: Attempt) -> str:
    """The error, or the call where the error names nothing, as "exit 1" or "1 failed" does."""
    error = str(attempt.error_clue.text) if attempt.error_clue else ""
    text = error if keywords(error) - _ANY_FAILURE else str(attempt.clue.text)
    return f"{result_checksum(text):08x}" if text else ""  # a restart may have blanked it; then the next one serves
