"""Sessions that get nowhere: a script starts one task again and again, and each run does what the last did."""

from collections.abc import Iterator
from operator import attrgetter

from msgspec.structs import replace

from guardian.events import Reply
from guardian.meaning.calls import Gain
from guardian.meaning.conversation import Conversation
from guardian.meaning.output import result_checksum
from guardian.meaning.progress import Headway, Tally
from guardian.meaning.prompts import Request
from guardian.model.scores import Clue, Finding
from guardian.states.erosion import finding_of
from guardian.states.relatives import Profile
from guardian.states.streak import CALM_SECONDS, Mark, Streak, continued
from guardian.states.tracker import Tracker, View, hears
from guardian.text import plural
from guardian.text.times import HOUR, MINUTE

_LONGEST_SERIES = 450  # the store answers with 500 sessions at most, so it cannot show where a longer one began
_ACTION = "Stop the script that restarts it, and see why its task never counts as done."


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
            depth = int(idle.weight)
            finding = finding_of(idle, signal, depth, headline="restarting in a loop", action=_ACTION, urgent=True)
            yield replace(finding, clues=finding.clues[-1:])  # the others stand in other transcripts

    def next_change(self, view: View) -> float | None:
        """Its own transcript is silent while the series grows or recovers."""
        return view.now + MINUTE if view.now - view.session.last_at < HOUR and self._runaway(view) else None

    def _runaway(self, view: View) -> Streak | None:
        """The sessions without progress, if this is the one that made them too many and they still go on."""
        session = view.session
        if session.turn.open or not self.prompt or (outcomes := self.outcomes(session)) is None:
            return None
        own = Profile(
            session.id,
            first_at=session.first_at,
            last_at=session.last_at,
            tokens_used=session.tokens_used,
            outcomes=outcomes,
        )
        limit = view.settings.states.erosion.urgent_attempts
        seen: set[int] = set()
        idle, holder, tokens = None, None, 0
        for run in _series(own, view):
            start, end = Mark(run.first_at, tokens), Mark(run.last_at, tokens + run.tokens_used)
            idle, tokens = continued(idle, _headway(run, seen), self.prompt, start, end, limit), end.tokens
            if idle is None:
                holder = None
            elif holder is None and idle.weight >= limit and not run.working:
                holder = run.id
        return idle if idle and holder == own.id else None


def _series(own: Profile, view: View) -> list[Profile]:
    """The unbroken row of sessions on this one's errand, each begun soon after the one before had ended."""
    others = [run for run in view.context.relatives.on_errand(view.session.errand, view.now) if run.id != own.id]
    series: list[Profile] = []
    for run in sorted([own, *others], key=attrgetter("first_at")):
        if series and not 0 <= run.first_at - series[-1].last_at < CALM_SECONDS:
            if run.first_at > own.first_at:
                break
            series = []
        series.append(run)
    if series and series[-1].working:
        series.pop()
    return series if len(series) <= _LONGEST_SERIES else []


def _headway(run: Profile, seen: set[int]) -> Headway:
    """Judges a session against all that those before it saw, and adds what it saw."""
    if run.outcomes is None:
        return Headway.GOOD
    work = Tally()
    for outcome, gain in run.outcomes.items():
        work.add("nothing" if outcome in seen else gain)
    seen.update(run.outcomes)
    return work.headway
