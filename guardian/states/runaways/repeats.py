"""Calls that give what they gave before. One rule covers a single call and a cycle of any short length."""

from msgspec import Struct

from guardian.meaning.progress import Headway
from guardian.meaning.steps import Step
from guardian.states.runaways.attempt import REFUSED, Attempt, Rut
from guardian.states.runaways.streak import Streak
from guardian.states.tracker import View
from guardian.text import plural

_LONGEST_CYCLE = 100


class Repeats(Struct):
    streak: Streak
    times: dict[int, int] = {}
    """How often each call has come round again."""
    batch: int = -1
    in_batch: set[int] = set()
    echoes: bool = True

    def add(self, attempt: Attempt, echoes: bool, view: View) -> None:
        identity = attempt.identity
        if attempt.batch != self.batch:
            attempt.counted_in(self.streak, view)
            self.batch, self.in_batch = attempt.batch, set()
        if identity not in self.in_batch and (identity in self.times or len(self.times) < _LONGEST_CYCLE):
            self.in_batch.add(identity)
            self.times[identity] = self.times.get(identity, 0) + 1
        self.echoes = self.echoes and echoes
        # Going through a row of calls a second time is ordinary work, however long the row.
        self.streak.weight = min(self.streak.count, 2 * max(self.times.values()) - 1)

    def survives(self, progress: Step) -> bool:
        """A new result from one of these very calls is as good as an edit."""
        has_moved = progress.gain == "edited" or progress.call.identity in self.times
        return self.streak.survives(Headway.GOOD if has_moved else Headway.SOME)

    def rut(self, recent: list[Attempt]) -> Rut:
        again = [attempt for attempt in recent if attempt.identity in self.times]
        return Rut(self._signal(), int(self.streak.weight), self.streak, again)

    def _signal(self) -> str:
        if self.echoes:
            return f"{plural(self.streak.count, 'call')} only echoed the agent's own words"
        if refusals := self.times.get(REFUSED):
            return f"a hook or a policy refused {plural(refusals, 'call')}, with no progress between them"
        what = "one call" if len(self.times) == 1 else f"a cycle of {len(self.times)} calls"
        return f"{what} ran {max(self.times.values()) + 1:,} times with the same result"
