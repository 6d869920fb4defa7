"""A storm of subagents, told once for the whole family, in the session that began it."""

from collections.abc import Iterator

from guardian.meaning.happenings import CallMade
from guardian.meaning.prompts import Request
from guardian.model.findings import Clue, Finding
from guardian.model.kinds import Kind
from guardian.model.scores import Score, Term
from guardian.states.relatives import Profile, descendants
from guardian.states.runaways.streak import cost
from guardian.states.tracker import Tracker, View, hears
from guardian.text import plural
from guardian.text.times import MINUTE

_RECENT_SECONDS = 30 * MINUTE
_MANY = 20  # subagents; a smaller family is no news
_NESTED_STORM = 25  # subagents that other subagents started


class StormTracker(Tracker):
    spawned: int = 0
    """The subagents that this session itself has started."""
    clue: Clue | None = None
    """Its latest call for one."""
    asked_at: float = 0
    """When a person last gave it a task."""

    @hears(Request)
    def on_request(self, request: Request, view: View) -> None:
        if request.human and not request.assent:
            self.asked_at, self.clue = request.at, None

    @hears(CallMade)
    def on_call(self, made: CallMade, view: View) -> None:
        if made.call.tool.delegates:
            self.spawned += 1
            self.clue = made.call.clue

    def findings(self, view: View) -> Iterator[Finding]:
        family = self._family(view)
        if not self.clue or len(recent := _recent(family, view.now)) < _MANY:
            return
        nested = min(sum(one.spawned for one in family), len(family))
        since = min(one.first_at for one in family)
        spent = cost(max(one.last_at for one in family) - since, sum(one.tokens_used for one in family))
        yield Finding(
            Kind.SUBAGENT_STORM,
            f"{plural(len(family), 'subagent')} were started, {nested} of them by other subagents{spent}",
            Score.of(Term("subagents started within half an hour", len(recent))),
            clues=(self.clue,),
            grave=sum(one.spawned for one in recent) >= _NESTED_STORM,
            key="subagents",
            since=since,
            size=len(family),
        )

    def next_change(self, view: View) -> float | None:
        """A large family shrinks as its oldest member stops being recent."""
        recent = _recent(self._family(view), view.now) if self.clue else []
        return min(one.first_at for one in recent) + _RECENT_SECONDS if len(recent) >= _MANY else None

    def _family(self, view: View) -> list[Profile]:
        """The subagents of the task in hand, at any depth."""
        if view.session.parent or not self.clue:
            return []
        family = descendants(view.context.relatives, view.session.id, view.now)
        return [one for one in family if one.first_at >= self.asked_at]


def _recent(family: list[Profile], now: float) -> list[Profile]:
    return [one for one in family if now - one.first_at < _RECENT_SECONDS]
