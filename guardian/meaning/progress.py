"""The one test of progress: a stretch of work must change something, or learn something new.

Each step is judged once, as it ends. A turn, a span between compactions or a whole session is then
judged by the sum of its steps, so no scale pays anything for a call.
"""

from enum import Enum, auto
from typing import Self

from msgspec import Struct, field

from guardian.meaning.calls import Call
from guardian.meaning.effects import BY_HAND, CHANGING
from guardian.meaning.notes import unstamped
from guardian.meaning.output import result_checksum
from guardian.meaning.steps import Gain, Step
from guardian.text.recent import keep_last, put_last
from guardian.text.words import checksum

_CALLS_KEPT, _RESULTS_KEPT = 200, 4
_OUTCOMES_KEPT = 40
_DEEDS_LIKE_AN_EDIT = 3  # a command that is new may be an old one, spelt another way


def errand_of(cwd: str | None, prompt: str) -> int:
    """Equal for sessions that began with one prompt in one folder, even if their runner numbers or times its rounds."""
    return checksum(f"{cwd} {unstamped(prompt)}")


class Headway(Enum):
    """What a stretch of work came to. The first two are progress."""

    GOOD = auto()
    SOME = auto()
    LITTLE = auto()
    NONE = auto()


class Tally(Struct):
    """Steps, and how many of them gained what."""

    steps: int = 0
    learned: int = 0
    changed: int = 0
    edited: int = 0
    waited_seconds: float = 0

    def add(self, gain: Gain) -> None:
        self.steps += 1
        if gain == "edited":
            self.edited += 1
        elif gain == "changed":
            self.changed += 1
        elif gain == "learned":
            self.learned += 1

    def since(self, earlier: Self) -> "Tally":
        return Tally(
            steps=self.steps - earlier.steps,
            learned=self.learned - earlier.learned,
            changed=self.changed - earlier.changed,
            edited=self.edited - earlier.edited,
            waited_seconds=self.waited_seconds - earlier.waited_seconds,
        )

    @property
    def headway(self) -> Headway:
        """A model seldom repeats itself exactly, so a few new results among many old ones are little."""
        if self.edited or self.changed >= _DEEDS_LIKE_AN_EDIT:
            return Headway.GOOD
        if self.changed or 0 < self.steps <= 2 * self.learned:
            return Headway.SOME
        return Headway.LITTLE if self.learned else Headway.NONE


class Progress(Struct):
    tally: Tally = field(default_factory=Tally)
    results: dict[int, list[int]] = {}
    """What each recent call has given, by its identity. The one made last is last."""
    outcomes: dict[int, Gain] | None = {}
    """All that the session gained, to set beside other sessions; None once that is too much to be a mere rerun."""
    notebook: int = 0
    """The file that took the last note."""

    def judge(self, step: Step) -> None:
        """Fills in the step's `gain`. A call that was refused or cancelled is no work at all."""
        if step.stop:
            return
        step.gain = self._gain(step)
        if step.call.kind == "wait":
            self.tally.waited_seconds += step.at - step.call.at
        if step.gain != "nothing" and not step.error and self._keeps_books(step.call):
            step.gain = "noted"
        if step.gain == "noted":  # which counts neither way
            return
        self.tally.add(step.gain)
        if self.outcomes is not None and step.gain != "nothing":
            self.outcomes[step.call.identity ^ step.result] = step.gain
            if len(self.outcomes) > _OUTCOMES_KEPT or not step.call.identity:
                self.outcomes = None

    def _keeps_books(self, call: Call) -> bool:
        """To find one's own note in a file is to learn nothing."""
        if call.keeps_books:
            self.notebook = next((deed.key for deed in call.deeds if deed.verb in BY_HAND), self.notebook)
        return call.keeps_books or (call.kind == "look" and len(call.reads) == 1 and call.reads[0].key == self.notebook)

    def _gain(self, step: Step) -> Gain:
        call = step.call
        if call.echoes:
            return "nothing"
        known = self.results.get(call.identity)
        if call.identity:
            put_last(self.results, call.identity, known or [step.result], _CALLS_KEPT)
        if known is None:
            if step.error or call.kind == "look":
                return "learned"
            if call.polls and call.kind == "wait":
                return "noted"
            return "edited" if call.does(*CHANGING) else "changed"
        # Only a repeated call is worth a close look, so of its first run there may be just an outline.
        as_at_first = known == [step.result]
        if step.outlined:
            step.result, step.outlined = result_checksum(step.output), False
        if step.result in known:
            return "nothing"
        keep_last(known, step.result, _RESULTS_KEPT)
        return "nothing" if as_at_first else "learned"
