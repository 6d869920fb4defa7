"""One step of the daemon: read what changed, fold it, decide, commit. It is told the time, and starts no thread."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from guardian.engine.brake import BrakeControl, HookInput, HookOutput
from guardian.engine.finished import finished_since
from guardian.engine.intake import Intake
from guardian.engine.nudger import Nudger, Waker
from guardian.engine.review import Reviewer
from guardian.engine.sources import SourceWatch
from guardian.engine.upkeep import keep_limits, restore_incidents
from guardian.errors import reason
from guardian.follow.discovery import Transcript
from guardian.follow.files import was_replaced
from guardian.follow.listing import Listing, Pending
from guardian.live.signs import may_run
from guardian.model.paths import state_folder
from guardian.model.reports import Alert
from guardian.model.settings import Check, Settings
from guardian.store import outbox
from guardian.store.cases import Cases
from guardian.store.database import Store, StoreError
from guardian.store.journal import Journal
from guardian.store.renaming import move_transcript, rename_sessions

_SLICE_SECONDS = 0.04
"""How long one transcript, or all backlogs together, may be read before live sessions have their turn."""
_CHECK_PATIENCE_SECONDS = 30


class Monitor:
    def __init__(
        self, settings: Settings, store: Store, on_alert: Callable[[Alert], None], wake: Waker, awake_at: float = 0
    ) -> None:
        self._settings, self._store, self._on_alert = settings, store, on_alert
        self._cases = Cases(store, settings.privacy.excerpts, settings.rules_everywhere)
        self._journal = Journal(store, state_folder(settings), settings.retention)
        self._reviewer = Reviewer(settings, store, self._cases, self._journal, Nudger(settings, wake), awake_at)
        self._sources = SourceWatch(settings, store, self._cases, self._reviewer)
        self._vigil = self._reviewer.vigil
        self._checks: dict[Check, float] = {}
        self._names: dict[str, str] | None = None
        self.listing = Listing(settings, may_run)
        self._brake = BrakeControl(settings, self._cases, self._journal, self.listing, self._reviewer.context)

    def start(self, now: float) -> None:
        """Take up where the last run ended. Whatever was written meanwhile is history."""
        self.listing.scan(now)
        with self._store.transaction():
            restore_incidents(self._store, self._cases, self._journal.logs["alerts"])
            for path, (recipe, signature) in self._cases.streams().items():
                transcript = self.listing.transcript(path) or self._follow_move(path)
                if transcript and recipe == self._cases.recipe(transcript.source):
                    self.listing.resume(transcript, signature)
                else:
                    self._cases.forget(path)
            self._reviewer.context = replace(
                self._reviewer.context, finished_since=finished_since(self._settings, self._store, now)
            )
            self._cases.hasten()
            for session in self._vigil.agents.sightings:
                self._cases.make_due(session)
            if not self._settings.privacy.excerpts:
                self._cases.scrub()
                outbox.scrub(self._store)
        self._journal.flush()

    def request(self, check: Check, now: float) -> None:
        self.listing.scan(now, check.sources)
        self._checks.setdefault(check, now)

    def step(self, now: float) -> bool:
        """Returns whether there is more to read at once."""
        self._forget_gone(now)
        for session in self._vigil.changed(now):
            with self._store.transaction():
                self._cases.make_due(session)
        if self._names != self.listing.names:
            with self._store.transaction():
                rename_sessions(self._store, self._cases, self.listing.names, now)
            self._names = self.listing.names
        for pending in self.listing.fresh(now):
            self._read(pending, now)
        deadline = time.monotonic() + _SLICE_SECONDS
        for pending in takewhile(lambda _: time.monotonic() < deadline, self.listing.backlog(now)):
            self._read(pending, now)
        self._review_due(now)
        behind = self.listing.is_behind(now)
        for check, asked_at in list(self._checks.items()):
            if not behind or now - asked_at > _CHECK_PATIENCE_SECONDS:
                self._run_check(check, now)
                del self._checks[check]
        self._sources.review(self.listing, now)
        self._announce()
        self._journal.flush()
        self._vigil.save()
        return self.listing.is_behind(now)

    def consult(self, payload: HookInput, now: float) -> HookOutput | None:
        """For the brake, while an agent's hook waits."""
        if payload.transcript_path:
            self.listing.notice(payload.transcript_path, now)
        for pending in self.listing.fresh(now):
            self._read(pending, now)
        with self._store.transaction():
            return self._brake.answer(payload, now)

    def next_due(self, now: float) -> float | None:
        moments = self._cases.next_due(now), self.listing.next_retry(now), self._vigil.next_poll(now)
        return min(filter(None, moments), default=None)

    def keep_limits(self, now: float) -> None:
        keep_limits(self._settings, self._store, self._cases, self._journal, now)
        self._vigil.prune(now - self._settings.retention.max_age, now)

    def _forget_gone(self, now: float) -> None:
        """Only a scan shows for certain whether a transcript that is gone has merely moved."""
        if any(self._cases.cursor(path).offset for path in self.listing.gone):
            self.listing.scan(now)
        for path in list(self.listing.gone):
            with self._store.transaction():
                if self.listing.transcript(path) or not self._follow_move(path):
                    self._cases.forget(path)
            self.listing.gone.discard(path)

    def _follow_move(self, path: str) -> Transcript | None:
        """To an unread file of the same name that holds what was read, as when a session enters a worktree."""
        cursor = self._cases.cursor(path)
        for transcript in self.listing.namesakes_of(path) if cursor.offset else ():
            with suppress(OSError):
                if not (self._cases.cursor(transcript.path).format or was_replaced(transcript.path, cursor)):
                    move_transcript(self._store, self._cases, path, transcript.path)
                    return transcript
        return None

    def _read(self, pending: Pending, now: float) -> None:
        started = time.monotonic()
        try:
            with self._reviewer.transaction():
                intake = Intake(pending, self._cases, self._reviewer, now, self._settings.alerts.live_for)
                finished = intake.run(started + _SLICE_SECONDS)
        except StoreError:
            raise
        except Exception as error:  # noqa: BLE001 (one transcript must not stop the others)
            self.listing.set_aside(pending, reason(error), now)
            return
        self.listing.advance(pending, finished)
        if intake.cursor.layout == "document":  # it is read whole each time, so its cost must set its pace
            self.listing.rest(pending.transcript.path, now + 20 * (time.monotonic() - started))
        self._announce()

    def _review_due(self, now: float) -> None:
        """Silence is trouble only if the file really is silent, so each is looked at first.

        A review may make a relative fall due.
        """
        while due := [(path, part) for path, part in self._cases.due(now) if self.listing.is_settled(path, now)]:
            with self._reviewer.transaction():
                self._conclude(due, None, now)
        for path, session in self._cases.orphans():
            if self.listing.is_settled(path, now):
                with self._reviewer.transaction():
                    self._reviewer.close(path, session, now)

    def _run_check(self, check: Check, now: float) -> None:
        live = self._cases.live(now - self._settings.alerts.live_for)
        chosen = [(path, part) for path, part, source in live if source in (check.sources or [source])]
        with self._reviewer.transaction():
            self._conclude([key for key in chosen if self.listing.is_settled(key[0], now)], check, now)

    def _conclude(self, keys: Iterable[tuple[str, str]], check: Check | None, now: float) -> None:
        for path, part in keys:
            transcript, case = self.listing.transcript(path), self._cases.load(path, part)
            if transcript and case:
                self._reviewer.conclude(case, transcript.source, now, check)
            else:
                self._cases.delete(path, part)

    def _announce(self) -> None:
        alerts, self._reviewer.alerts = self._reviewer.alerts, []
        for alert in alerts:
            self._on_alert(alert)
        if alerts:
            self._journal.flush()
