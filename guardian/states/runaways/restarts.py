"""Sessions that get nowhere: a script starts one task again and again, and each run does what the last did."""

from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter

from msgspec.structs import replace

from guardian.events import Reply
from guardian.meaning.conversation import Conversation
from guardian.meaning.output import result_checksum
from guardian.meaning.progress import Headway, Tally
from guardian.meaning.prompts import Request
from guardian.meaning.steps import Gain
from guardian.model.findings import Clue, Finding
from guardian.model.kinds import Kind
from guardian.states.erosion import Erosion
from guardian.states.relatives import Profile
from guardian.states.runaways.streak import CALM_SECONDS, Boundary, Rounds, Streak
from guardian.states.tracker import Tracker, View, hears
from guardian.text import plural
from guardian.text.times import HOUR, MINUTE

_LOOK_BACK = 8  # times the limit: twice the sessions that it takes if each gains a little


class RestartTracker(Tracker):
    """A series is one incident, held by the session in which it became a runaway."""

    prompt: Clue | None = None
    answer: int = 0
    """Of a session that made no call, since its answer is then all that it gained."""

    @hears(Request)
    def on_request(self, request: Request, view: View) -> None:
        if self.prompt is None and request.text:
            self.prompt = request.clue

    @hears(Reply)
    def on_reply(self, reply: Reply, view: View) -> None:
        if not view.session.tool_calls and view.session.human_messages <= 1:
            self.answer = result_checksum(reply.text)

    def outcomes(self, session: Conversation) -> dict[int, Gain] | None:
        """What a session gained. None for one that is no mere rerun, or that the model has not answered."""
        if session.parent or session.human_messages > 1 or not session.batch:
            return None
        return session.progress.outcomes if session.tool_calls else {self.answer: "learned"}

    def findings(self, view: View) -> Iterator[Finding]:
        if idle := self._runaway(view):
            signal = f"{plural(idle.count, 'session')} in a row began with one prompt and made no progress{idle.cost}"
            finding = idle.finding(Kind.RESTART_LOOP, signal, Erosion(int(idle.weight)).score())
            yield replace(finding, clues=finding.clues[-1:])  # the others stand in other transcripts

    def next_change(self, view: View) -> float | None:
        """Its own transcript is silent while the series grows or recovers."""
        return view.now + MINUTE if view.now - view.session.last_at < HOUR and self._runaway(view) else None

    def _runaway(self, view: View) -> Streak | None:
        """Most sessions look only at a few before them. The one that holds the incident follows those after it."""
        session = view.session
        if session.turn.open or not self.prompt or (outcomes := self.outcomes(session)) is None:
            return None
        if not view.context.relatives.any_on_errand(session.errand, session.first_at - CALM_SECONDS, session.first_at):
            return None
        own = Profile(
            session.id,
            first_at=session.first_at,
            last_at=session.last_at,
            tokens_used=session.tokens_used,
            outcomes=outcomes,
        )
        relatives, limit = view.context.relatives, view.settings.states.erosion.urgent_attempts
        earlier = relatives.before_on_errand(session.errand, own.first_at, _LOOK_BACK * limit)
        series = [*_unbroken([own, *reversed(earlier)])][::-1]
        if len(series) <= limit or not _held_by(own, series, self.prompt, limit):
            return None
        later = [run for run in relatives.on_errand(session.errand, view.now) if run.first_at > own.first_at]
        later.sort(key=attrgetter("first_at"))
        if later and later[-1].working:
            later.pop()
        return _held_by(own, [*series[:-1], *_unbroken([own, *later])], self.prompt, limit)


def _unbroken(runs: list[Profile]) -> Iterator[Profile]:
    """For as long as one ends just before its neighbour begins, in whichever direction they are listed."""
    yield runs[0]
    for one, other in pairwise(runs):
        if not 0 <= max(one.first_at, other.first_at) - min(one.last_at, other.last_at) < CALM_SECONDS:
            return
        yield other


def _held_by(own: Profile, series: list[Profile], prompt: Clue, limit: int) -> Streak | None:
    """The streak at the end of a series, if this is the session in which it became a runaway."""
    seen: set[int] = set()
    rounds, holder, tokens = Rounds(), None, 0
    for run in series:
        rounds.start, tokens = Boundary(run.first_at, tokens), tokens + run.tokens_used
        rounds.judge(_headway(run, seen), prompt, Boundary(run.last_at, tokens))
        if rounds.idle is None:
            holder = None
        elif holder is None and rounds.idle.weight >= limit and not run.working:
            holder = run
    return rounds.idle if holder is own else None


def _headway(run: Profile, seen: set[int]) -> Headway:
    """Judges a session against all that those before it saw, and adds what it saw."""
    if run.outcomes is None:
        return Headway.GOOD
    work = Tally()
    for outcome, gain in run.outcomes.items():
        work.add("nothing" if outcome in seen else gain)
    seen.update(run.outcomes)
    return work.headway
