"""Blind: the transcript grows, and Guardian cannot follow it."""

from collections.abc import Iterator

from guardian.meaning.conversation import BLIND_RECORDS
from guardian.model.scores import Clue, Finding
from guardian.states.tracker import Tracker, View
from guardian.text import plural
from guardian.text.excerpt import Excerpt


class BlindnessTracker(Tracker):
    def findings(self, view: View) -> Iterator[Finding]:
        session = view.session
        if session.unread >= BLIND_RECORDS:
            signal = f"the transcript grew by {plural(session.unread, 'record')} that could not be understood"
            clue = Clue(session.last_line, Excerpt())
            yield Finding("blind", signal, clues=(clue,), urgent=True, since=session.last_at)
