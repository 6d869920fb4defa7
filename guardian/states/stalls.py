"""Stalled: a turn is open, and nothing happens in it."""

from collections.abc import Iterator

from guardian.model.scores import Clue, Finding
from guardian.states.relatives import descendants
from guardian.states.tracker import Tracker, View
from guardian.text.excerpt import Excerpt
from guardian.text.times import span

TOOL_PATIENCE = 3
_ESCAPE_SLACK_SECONDS = 5
"""A subagent may write its last line a moment after its parent was interrupted."""


class StallTracker(Tracker):
    def findings(self, view: View) -> Iterator[Finding]:
        deadline = self.next_change(view)
        if deadline is None or view.now < deadline or is_abandoned(view):
            return
        session = view.session
        silence = span(view.now - session.last_at)
        if clues := tuple(call.clue for call in session.turn.pending.values())[-3:]:
            signal = f"a tool call has run, or waited for approval, for {silence}"
            subject = [clues[-1].text]
        else:
            signal = f"the turn is open, with no event for {silence}"
            subject, clues = [], (Clue(session.last_line, Excerpt("the last event")),)
        yield Finding(
            "stalled",
            signal,
            subject=tuple(subject),
            clues=clues,
            urgent=True,
            cause="silent",
            since=session.last_at,
            due=deadline,
        )

    def next_change(self, view: View) -> float | None:
        session, context = view.session, view.context
        if not session.turn.open:
            return None
        patience = view.settings.alerts.stalled_after
        if session.turn.pending or session.turn.busy:
            sleep = max((call.wait_seconds for call in session.turn.pending.values()), default=0)
            patience = max(TOOL_PATIENCE * patience, sleep + patience)
        if view.now < session.last_at + patience:
            return session.last_at + patience
        subagents = descendants(context.relatives, session.id, view.now)
        return max(session.last_at, context.awake_at, *(child.last_at for child in subagents)) + patience


def is_abandoned(view: View) -> bool:
    """Whether it is a subagent whose parent was interrupted, and which nobody waits for."""
    session = view.session
    parent = view.context.relatives.profile(session.parent, view.now) if session.parent else None
    return parent is not None and parent.interrupted_at >= session.last_at - _ESCAPE_SLACK_SECONDS
