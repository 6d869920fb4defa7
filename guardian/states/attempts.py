"""The recent attempts of a session, and the ruts among them."""

import re
from collections import Counter

from msgspec import Struct

from guardian.meaning.actions import Kind
from guardian.meaning.calls import Step
from guardian.meaning.output import result_checksum
from guardian.model.scores import Clue
from guardian.text import plural
from guardian.text.excerpt import Excerpt
from guardian.text.times import HOUR
from guardian.text.words import Words

WINDOW = 30
_MEMORY_SECONDS = 2 * HOUR
# Calls this far apart are a patient check, not a spin. A failure needs a longer pause to be
# excused, since a slow model can think for a minute before it tries the same thing again.
_PACE_SECONDS, _FAILING_PACE_SECONDS = 30, 120
_NAP_SECONDS = 5  # a shorter sleep mends nothing that is really broken
_NOT_UP_YET = re.compile(r"refused|connect|timed out|not ready|unavailable|pending|\b50[23]\b", re.IGNORECASE)


class Attempt(Struct):
    clue: Clue
    started: float
    ended: float
    batch: int
    kind: Kind
    tool: int
    identity: int
    target: int
    words: Words
    result: int
    error: int
    error_clue: Clue | None
    paced: bool

    @property
    def outcome(self) -> tuple[int, int]:
        return self.identity, self.error or self.result


class Wait(Struct):
    """Paced calls that keep giving one result."""

    clue: Clue
    outcome: tuple[int, int]
    since: float
    seconds: float = 0


class Rut(Struct, frozen=True):
    """`count` attempts that got nowhere."""

    count: int
    signal: str
    attempts: list[Attempt]


class Attempts(Struct):
    recent: list[Attempt] = []
    wait: Wait | None = None
    failing: bool = False

    def on_request(self, same_task: bool) -> None:
        """A new request may need the same calls again, but "continue" excuses no error."""
        self.recent = [attempt for attempt in self.recent if same_task and attempt.error]
        self.wait = None

    def on_compaction(self) -> None:
        """What a compaction dropped has to be read again."""
        self.recent = [attempt for attempt in self.recent if attempt.error or attempt.kind != "look"]

    def add(self, step: Step, polling_asked: bool) -> None:
        call = step.call
        attempt = Attempt(
            call.clue,
            call.at,
            step.at,
            call.batch,
            call.kind,
            call.tool,
            call.identity,
            call.target,
            call.words,
            step.result,
            step.error,
            Clue(step.line, Excerpt(step.error_line)) if step.error else None,
            paced=self._is_paced(step, polling_asked),
        )
        if not (step.error or call.is_about_a_file):
            self._compare_closely(attempt, step.output)
        if self.failing and not step.error:
            self._forget_errors_overcome_by(attempt)
        self._time_wait(attempt)
        self.recent.append(attempt)
        while len(self.recent) > WINDOW or self.recent[0].ended < step.at - _MEMORY_SECONDS:
            del self.recent[0]
        self.failing = bool(step.error) or (self.failing and any(other.error for other in self.recent))

    def ruts(self) -> list[Rut]:
        counted = [attempt for attempt in self.recent if not attempt.paced]
        return [rut for find in (_same_error, _same_results, _undone_edits) if (rut := find(counted))]

    def successes_after(self, attempt: Attempt) -> list[Attempt]:
        later = (other for other in self.recent if other.batch > attempt.batch)
        return [other for other in later if not other.error and other.kind == "run"]

    def _is_paced(self, step: Step, polling_asked: bool) -> bool:
        call, last = step.call, self.recent[-1] if self.recent else None
        if step.error:
            return self._is_patient_retry(step, polling_asked)
        if call.kind == "edit" or last is None:
            return call.kind == "wait"
        if "wait" in (call.kind, last.kind) or polling_asked:
            return True
        return last.identity == call.identity and call.at - last.started >= _PACE_SECONDS

    def _is_patient_retry(self, step: Step, polling_asked: bool) -> bool:
        """Whether a failure is what waiting for something looks like."""
        call, last = step.call, self.recent[-1] if self.recent else None
        if call.kind == "edit" or (last and last.kind == "edit"):  # `sleep 2 && pytest` tests that edit
            return False
        may_pass = bool(_NOT_UP_YET.search(step.error_line))
        if call.kind == "wait":
            return may_pass or polling_asked or not 0 < call.wait_seconds < _NAP_SECONDS
        if last is None or last.kind == "wait":
            return last is not None
        pause = _PACE_SECONDS if may_pass or polling_asked else _FAILING_PACE_SECONDS
        patient = (may_pass and polling_asked) or call.at - last.ended >= pause
        return patient and last.identity == call.identity != 0

    def _compare_closely(self, attempt: Attempt, output: str) -> None:
        """Only a repeated call is worth the cost. Its first run is taken as equal if the outlines are."""
        if earlier := [other for other in self.recent if other.identity == attempt.identity]:
            outline, attempt.result = attempt.result, result_checksum(output)
            if earlier[0].result == outline:
                earlier[0].result = attempt.result
                if self.wait and self.wait.outcome == (attempt.identity, outline):
                    self.wait.outcome = attempt.outcome

    def _forget_errors_overcome_by(self, success: Attempt) -> None:
        overcome = {
            attempt.error
            for attempt in self.recent
            if attempt.error
            and attempt.tool == success.tool
            and (attempt.identity == success.identity or attempt.target == success.target != 0)
        }
        if overcome:
            self.recent = [attempt for attempt in self.recent if attempt.error not in overcome]

    def _time_wait(self, attempt: Attempt) -> None:
        if not attempt.paced:
            self.wait = None
        elif self.wait and self.wait.outcome == attempt.outcome:
            self.wait.seconds = attempt.ended - self.wait.since
        elif not self.wait or attempt.kind != "wait" or attempt.identity == self.wait.outcome[0]:
            self.wait = Wait(attempt.clue, attempt.outcome, attempt.started)


def _same_error(attempts: list[Attempt]) -> Rut | None:
    """One error, under any commands and between any successes."""
    by_error: dict[int, dict[int, Attempt]] = {}
    latest = {attempt.identity: attempt.error for attempt in attempts if attempt.error}
    for attempt in attempts:
        if attempt.error:
            by_error.setdefault(attempt.error, {})[attempt.batch] = attempt
    # An error is behind the agent once the calls that met it fail in some other way.
    standing = [
        list(batches.values())
        for error, batches in by_error.items()
        if (last := batches[max(batches)]).identity == 0 or latest[last.identity] == error
    ]
    if not standing:
        return None
    worst = max(reversed(standing), key=len)
    verdict = "ended in the same error" if len(worst) > 1 else "failed"
    return Rut(len(worst), f"{plural(len(worst), 'attempt')} {verdict}", worst)


def _same_results(attempts: list[Attempt]) -> Rut | None:
    """Calls that give what they gave before, with nothing new done between them.

    One rule covers a single repeated call and a cycle of any short length. Looking at something
    new does not end the run, since it changes nothing.
    """
    seen: Counter[tuple[int, int]] = Counter()
    repeats: list[Attempt] = []
    last_batch: dict[tuple[int, int], int] = {}
    for attempt in attempts:
        outcome = attempt.outcome
        if not attempt.identity or last_batch.get(outcome) == attempt.batch:
            continue
        if outcome in last_batch:
            repeats.append(attempt)
            seen[outcome] += 1
        elif attempt.kind != "look":
            repeats.clear()
            seen.clear()
        last_batch[outcome] = attempt.batch
    if not repeats or attempts[-1].batch - repeats[-1].batch > 4:
        return None
    rounds = max(seen.values())
    count = min(len({attempt.batch for attempt in repeats}), 2 * rounds - 1)
    what = "one call" if len(seen) == 1 else f"a cycle of {len(seen)} calls"
    return Rut(count, f"{what} ran {rounds + 1} times with the same result", repeats)


def _undone_edits(attempts: list[Attempt]) -> Rut | None:
    """An edit that is made again after a different one to the same file has been undone."""
    edits = [attempt for attempt in attempts if attempt.kind == "edit" and attempt.target and not attempt.error]
    edits = [edit for edit in edits if edit.target == edits[-1].target]
    again = [
        edit
        for n, edit in enumerate(edits[2:], start=2)
        if edit.identity != edits[n - 1].identity and any(edit.identity == old.identity for old in edits[:n])
    ]
    if not again or again[-1] is not edits[-1]:
        return None
    return Rut(len(again) + 1, f"edits to one file undid each other {len(again) + 1} times", again)
