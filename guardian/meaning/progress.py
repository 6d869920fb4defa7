"""The one test of progress: a stretch of work must change something, or learn something new.

Each step is judged once, as it ends. A turn, a span between compactions or a whole session is then
judged by the sum of its steps, so no scale pays anything for a call.
"""

from enum import Enum, auto
from typing import Self

from msgspec import Struct, field

from guardian.meaning.calls import Gain, Step
from guardian.meaning.cues import Cue, Cues
from guardian.meaning.output import result_checksum
from guardian.text.recent import keep_last
from guardian.text.words import checksum

_CALLS_KEPT, _RESULTS_KEPT = 200, 4
_OUTCOMES_KEPT = 40
_OPENING_CHARS = 2000
_DEEDS_LIKE_AN_EDIT = 3  # a command that is new may be an old one, spelt another way
_ROUND = Cues(
    Cue(r"\b(?:iteration|round|attempt|loop|cycle)\W{1,3}\d+", "Iteration 7 of 100.", "[loop #3]"),
    Cue(r"\b\d\d?:\d\d:\d\d(?:\.\d+)?|(?<=\dT)[\d:.]{8,}", "It is Mon Mar 2 03:14:07 UTC.", "2026-03-02T03:14:07Z"),
    unlike=["Summarise ticket 104.", "Look around 5 files."],
)


def errand_of(cwd: str | None, prompt: str) -> int:
    """Equal for sessions that began with one prompt in one folder, even if their runner numbers or times its rounds."""
    return checksum(f"{cwd} {_ROUND.pattern.sub('', prompt[:_OPENING_CHARS])}{prompt[_OPENING_CHARS:]}")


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

    def judge(self, step: Step) -> None:
        """Fills in the step's `gain`. A call that was refused or cancelled is no work at all."""
        if step.cancelled:
            return
        step.gain = self._gain(step)
        self.tally.add(step.gain)
        if step.call.kind == "wait":
            self.tally.waited_seconds += step.at - step.call.at
        if self.outcomes is not None and step.gain != "nothing" and not step.call.keeps_diary:
            self.outcomes[step.call.identity ^ step.result] = step.gain
            if len(self.outcomes) > _OUTCOMES_KEPT or not step.call.identity:
                self.outcomes = None

    def _gain(self, step: Step) -> Gain:
        call = step.call
        if call.echoes:
            return "nothing"
        known = self.results.pop(call.identity, None)
        if known is None:
            if call.identity:
                self.results[call.identity] = [step.result]
                if len(self.results) > _CALLS_KEPT:
                    del self.results[next(iter(self.results))]
            if step.error or call.kind in ("look", "plan"):
                return "learned"
            return "edited" if call.written else "changed"
        self.results[call.identity] = known
        # Only a repeated call is worth a close look, so of its first run there may be just an outline.
        as_at_first = known == [step.result]
        if step.outlined:
            step.result, step.outlined = result_checksum(step.output), False
        if step.result in known:
            return "nothing"
        keep_last(known, step.result, _RESULTS_KEPT)
        return "nothing" if as_at_first else "learned"
