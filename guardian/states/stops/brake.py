"""A session that the brake has stopped, and that waits for the user to release it."""

from collections.abc import Iterator

from guardian.meaning.conversation import Conversation
from guardian.model.findings import Clue, Finding
from guardian.model.kinds import Kind
from guardian.model.restraint import Restraint
from guardian.states.tracker import Tracker, View
from guardian.text.excerpt import Excerpt

_HOOK_LAG_SECONDS = 2
"""A prompt is dated a moment before its hook runs."""


def is_braked(session: Conversation, restraint: Restraint) -> bool:
    """Timers pass through the hook as prompts too, so once the transcript shows who spoke, it decides."""
    unwritten = restraint.submitted_at > session.requested_at + _HOOK_LAG_SECONDS
    prompted_at = restraint.submitted_at if unwritten else session.typed_at
    return restraint.pull is not None and prompted_at <= restraint.pull.at


class BrakeTracker(Tracker):
    def findings(self, view: View) -> Iterator[Finding]:
        restraint = view.context.restraint(view.session.id)
        if restraint and (pull := restraint.pull) and is_braked(view.session, restraint):
            yield Finding(
                Kind.BRAKED,
                f"the brake stopped the agent, since {pull.signal}",
                clues=(Clue(view.session.last_line, Excerpt()),),
                grave=pull.reason != "hand",
                key="brake",
                since=pull.at,
            )
