"""A storm of subagents, told once for the whole family, in the session that began it."""

from collections.abc import Iterator

from guardian.meaning.happenings import CallMade
from guardian.meaning.prompts import Request
from guardian.model.findings import Clue, Finding
from guardian.model.kinds import Kind
from guardian.model.scores import Score, Term
from guardian.states.relatives import descendants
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
    recheck_at: float = 0
    """While the family is large: when it next shrinks, as its oldest member stops being recent."""

    @hears(Request)
    def on_request(self, request: Request, view: View) -> None:
        if request.human and not request.assent:
            self.asked_at, self.clue = request.at, None

    @hears(CallMade)
    def on_call(self, made: CallMade, view: View) -> None:
        if made.call.delegates:
            self.spawned += 1
            self.clue = made.call.clue

    def findings(self, view: View) -> Iterator[Finding]:
        """Subagents multiply while the session itself is silent, so a small family is looked at only then."""
        session = view.session
        if session.parent or not self.clue or not (self.recheck_at or view.now > session.last_at):
            return
        family = [
            one for one in descendants(view.context.relatives, session.id, view.now) if one.first_at >= self.asked_at
        ]
        recent = [one for one in family if view.now - one.first_at < _RECENT_SECONDS]
        if len(recent) < _MANY:
            self.recheck_at = 0
            return
        self.recheck_at = min(one.first_at for one in recent) + _RECENT_SECONDS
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
        return self.recheck_at or None
