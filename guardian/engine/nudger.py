"""Posting nudges, and logging what became of each."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from guardian.alerts.nudges import Nudged, Nudging, deserving, nudge_text, restoring_text
from guardian.alerts.policy import EXPIRY, Incidents
from guardian.hook.mailbox import Mailbox
from guardian.model.paths import state_folder
from guardian.model.reports import Nudge, NudgeEvent
from guardian.model.scores import State
from guardian.model.settings import Settings
from guardian.session.assessment import Assessment
from guardian.text.times import stamp


class WakeUp(NamedTuple):
    """A text for the main session of one of OpenClaw's agents, the only session that its webhook reaches."""

    agent: str
    text: str


Waker = Callable[[WakeUp], None]
"""Sends it without waiting for the answer."""
_Happening = tuple[NudgeEvent, State | Literal["compaction"], str | None, str]


class Nudger:
    def __init__(self, settings: Settings, wake: Waker) -> None:
        self._rules, self._folder, self._wake = settings.nudges, str(state_folder(settings)), wake

    def review(self, nudging: Nudging, incidents: Incidents, assessment: Assessment) -> list[Nudge]:
        session, mailbox = assessment.session, Mailbox(self._folder, assessment.session.id)
        by_webhook = bool(session.main_of and self._rules.openclaw.url)
        if not (by_webhook or mailbox.has_listener()):
            return []
        enabled = assessment.settings.nudges.enabled  # not in a muted project
        wanted = deserving(incidents, self._rules) if enabled else {}
        happenings: list[_Happening] = []
        with suppress(OSError):  # a nudge that cannot be posted must not cost the alert
            happenings += self._follow_up(nudging, wanted, mailbox, assessment)
            if _subagent_would_take_it(assessment):
                happenings += self._take_back(nudging, mailbox)
            elif enabled and assessment.silence < self._rules.expire_after:
                happenings += self._nudge(nudging, wanted, None if by_webhook else mailbox, assessment)
                happenings += self._restore(nudging, None if by_webhook else mailbox, assessment)
        return [
            Nudge(
                ts=stamp(assessment.now),
                event=event,
                state=state,
                session=session.id,
                agent=session.agent,
                project=session.cwd,
                incident=incident,
                text=text,
            )
            for event, state, incident, text in happenings
        ]

    def _follow_up(
        self, nudging: Nudging, wanted: dict[State, str], mailbox: Mailbox, assessment: Assessment
    ) -> Iterator[_Happening]:
        for state, episode in list(nudging.episodes.items()):
            over = wanted.get(state) != episode.incident
            if episode.waiting and (over or assessment.now > episode.expires_at) and mailbox.withdraw(state):
                episode.waiting = False
                yield "dropped", state, episode.incident, ""
            elif episode.waiting and mailbox.take_receipt(state):
                episode.waiting, episode.delivered = False, True
                yield "delivered", state, episode.incident, ""
            if over:
                del nudging.episodes[state]
                if episode.delivered:
                    yield "persisted" if assessment.silence >= EXPIRY else "cleared", state, episode.incident, ""

    def _nudge(
        self, nudging: Nudging, wanted: dict[State, str], mailbox: Mailbox | None, assessment: Assessment
    ) -> Iterator[_Happening]:
        for state, incident in wanted.items():
            if state not in nudging.episodes and nudging.sent < self._rules.max_per_session:
                text, expires_at = nudge_text(state, assessment), assessment.now + self._rules.expire_after
                self._post(mailbox, state, text, expires_at, assessment)
                nudging.sent += 1
                nudging.episodes[state] = Nudged(incident, expires_at, waiting=bool(mailbox), delivered=not mailbox)
                yield "queued", state, incident, text

    def _restore(self, nudging: Nudging, mailbox: Mailbox | None, assessment: Assessment) -> Iterator[_Happening]:
        if nudging.restoring and mailbox and mailbox.take_receipt("compaction"):
            nudging.restoring = False
            yield "delivered", "compaction", None, ""
        is_new = assessment.session.summaries > nudging.summaries
        # While it waits it is kept current, so that a rule which the user lifts is not brought back.
        if not (is_new or (nudging.restoring and mailbox and mailbox.withdraw("compaction"))):
            return
        text = restoring_text(assessment) if assessment.settings.privacy.excerpts else ""
        nudging.summaries, nudging.restoring = assessment.session.summaries, bool(text and mailbox)
        if text:
            self._post(mailbox, "compaction", text, assessment.now + EXPIRY, assessment)
        elif mailbox:
            mailbox.withdraw("compaction")
        if is_new == bool(text):
            yield "queued" if text else "dropped", "compaction", None, text

    def _take_back(self, nudging: Nudging, mailbox: Mailbox) -> Iterator[_Happening]:
        """What waits is made unsent, so that it is posted anew later."""
        for state, episode in list(nudging.episodes.items()):
            if episode.waiting and mailbox.withdraw(state):
                del nudging.episodes[state]
                nudging.sent -= 1
                yield "dropped", state, episode.incident, ""
        if nudging.restoring and mailbox.withdraw("compaction"):
            nudging.restoring = False
            nudging.summaries -= 1
            yield "dropped", "compaction", None, ""

    def _post(self, mailbox: Mailbox | None, name: str, text: str, expires_at: float, assessment: Assessment) -> None:
        if mailbox:
            mailbox.post(name, text, expires_at)
        elif agent := assessment.session.main_of:
            self._wake(WakeUp(agent, text))


def _subagent_would_take_it(assessment: Assessment) -> bool:
    """Gemini CLI calls a subagent's hooks with the id of its parent."""
    session, relatives = assessment.session, assessment.view.context.relatives
    if session.format != "gemini-cli" or not session.turn.open:
        return False
    children = relatives.children(session.id, assessment.now)
    return any(child.working and child.last_at >= session.last_at for child in children)
