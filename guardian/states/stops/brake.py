"""A session that the brake has stopped, and that waits for the user to release it."""

from collections.abc import Iterator

from guardian.meaning.prompts import Request
from guardian.model.findings import Clue, Finding
from guardian.model.kinds import Kind
from guardian.model.restraint import Restraint
from guardian.states.tracker import Tracker, View, hears
from guardian.text.excerpt import Excerpt

_HOOK_LAG_SECONDS = 2
"""A prompt is dated a moment before its hook runs."""


class BrakeTracker(Tracker):
    requested_at: float = 0
    prompted_at: float = 0
    """The last request by anyone, and the last by the person."""

    @hears(Request)
    def on_request(self, request: Request, view: View) -> None:
        self.requested_at = request.at
        if request.human:
            self.prompted_at = request.at

    def is_on(self, restraint: Restraint) -> bool:
        """Timers pass through the hook as prompts too, so once the transcript shows who spoke, it decides."""
        unwritten = restraint.submitted_at > self.requested_at + _HOOK_LAG_SECONDS
        prompted_at = restraint.submitted_at if unwritten else self.prompted_at
        return restraint.pull is not None and prompted_at <= restraint.pull.at

    def findings(self, view: View) -> Iterator[Finding]:
        restraint = view.context.restraint(view.session.id)
        if restraint and (pull := restraint.pull) and self.is_on(restraint):
            yield Finding(
                Kind.BRAKED,
                f"the brake stopped the agent, since {pull.signal}",
                clues=(Clue(view.session.last_line, Excerpt()),),
                grave=pull.reason != "hand",
                key="brake",
                since=pull.at,
            )
