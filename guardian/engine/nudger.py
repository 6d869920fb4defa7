"""Posting nudges, and logging what became of each."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Literal

from guardian.alerts.nudges import Nudged, Nudging, deserving, nudge_text, restoring_text
from guardian.alerts.policy import EXPIRY, Incidents
from guardian.hook.mailbox import Mailbox
from guardian.model.paths import state_folder
from guardian.model.reports import Nudge, NudgeEvent
from guardian.model.scores import State
from guardian.model.settings import Settings
from guardian.session.assessment import Assessment
from guardian.text.times import stamp

Wake = Callable[[str], None]
"""Sends a text to OpenClaw's webhook without waiting for the answer."""
_Happening = tuple[NudgeEvent, State | Literal["compaction"], str | None, str]


class Nudger:
    def __init__(self, settings: Settings, wake: Wake) -> None:
        self._rules, self._folder, self._wake = settings.nudges, str(state_folder(settings)), wake

    def review(self, nudging: Nudging, incidents: Incidents, assessment: Assessment) -> list[Nudge]:
        session, mailbox = assessment.session, Mailbox(self._folder, assessment.session.id)
        by_webhook = session.format == "openclaw" and self._rules.openclaw.url is not None and not session.parent
        if not (by_webhook or mailbox.has_listener()):
            return []
        enabled = assessment.settings.nudges.enabled  # not in a muted project
        wanted = deserving(incidents, self._rules) if enabled else {}
        happenings: list[_Happening] = []
        with suppress(OSError):  # a nudge that cannot be posted must not cost the alert
            happenings += self._follow_up(nudging, wanted, mailbox, assessment)
            if enabled and assessment.silence < self._rules.expire_after:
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
                self._post(mailbox, state, text, expires_at)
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
            self._post(mailbox, "compaction", text, assessment.now + EXPIRY)
        elif mailbox:
            mailbox.withdraw("compaction")
        if is_new == bool(text):
            yield "queued" if text else "dropped", "compaction", None, text

    def _post(self, mailbox: Mailbox | None, name: str, text: str, expires_at: float) -> None:
        if mailbox:
            mailbox.post(name, text, expires_at)
        else:
            self._wake(text)
