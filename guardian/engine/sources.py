"""Trouble with a whole source: one that should have written and has not, or that cannot be read."""

from guardian.alerts import policy
from guardian.engine.review import SOURCE_PATH, Reviewer
from guardian.follow.listing import Listing
from guardian.model.advice import ADVICE
from guardian.model.kinds import Kind
from guardian.model.reports import Alert
from guardian.model.scores import Condition, Severity
from guardian.model.settings import Settings, Source
from guardian.store.cases import Cases
from guardian.store.database import Store
from guardian.text.excerpt import label
from guardian.text.times import MINUTE, span, stamp

_UNREADABLE_SECONDS = MINUTE
"""Longer than another program holds a lock."""
_KINDS: dict[Condition, Kind] = {"stalled": Kind.SOURCE_SILENT, "blind": Kind.UNREADABLE}


class SourceWatch:
    def __init__(self, settings: Settings, store: Store, cases: Cases, reviewer: Reviewer) -> None:
        self._settings, self._store, self._cases, self._reviewer = settings, store, cases, reviewer
        self._told: set[tuple[str, Condition]] | None = None
        self._expected_since: dict[str, float] = {}

    def review(self, listing: Listing, now: float) -> None:
        troubles = self._troubles(listing, now)
        if troubles.keys() == self._told:
            return
        with self._reviewer.transaction():
            for name in {name for name, _ in troubles} | set(self._cases.sessions_with_incidents(SOURCE_PATH)):
                incidents = self._cases.incidents(SOURCE_PATH, name)
                for state in _KINDS:
                    slot = state, ""
                    if (name, state) in troubles and slot not in incidents:
                        incidents[slot] = policy.Incident(source_alert(name, state, troubles[name, state], now), now)
                        self._reviewer.record(incidents[slot].alert, now)
                    elif slot in incidents and (name, state) not in troubles:
                        self._reviewer.record(policy.resolution(incidents.pop(slot), now), now)
                self._cases.save_incidents(SOURCE_PATH, name, incidents)
        self._told = set(troubles)

    def _troubles(self, listing: Listing, now: float) -> dict[tuple[str, Condition], str]:
        troubles: dict[tuple[str, Condition], str] = {}
        for source in self._settings.sources:
            if source.enabled and source.expect_activity:
                silence = now - (listing.last_written.get(source.name) or self._since(source, now))
                if silence > source.expect_activity:
                    troubles[source.name, "stalled"] = f"the source has written nothing for {span(silence)}"
        faults = listing.faults()
        known_blind = self._cases.sessions_with_incidents(SOURCE_PATH, "blind") if faults else []
        for fault in faults:
            if fault.source in known_blind or now - fault.since >= _UNREADABLE_SECONDS:
                troubles[fault.source, "blind"] = f"{label(fault.path)} cannot be read ({fault.why})"
        return troubles

    def _since(self, source: Source, now: float) -> float:
        """When Guardian began to wait for a source that has no file at all."""
        if source.name not in self._expected_since:
            note = f"expected {source.name} {source.path}"
            since = self._store.note(note, float) or now
            self._store.set_note(note, since)
            self._expected_since[source.name] = since
        return self._expected_since[source.name]


def source_alert(source: str, state: Condition, signal: str, now: float) -> Alert:
    incident = policy.incident_id(source, state, now)
    return Alert(
        id=f"{incident}-1",
        incident=incident,
        ts=stamp(now),
        event="firing",
        kind=_KINDS[state],
        state=state,
        severity=Severity.HIGH,
        score=None,
        urgent=True,
        session=source,
        agent=source,
        source=source,
        path=SOURCE_PATH,
        headline=_KINDS[state].headline,
        signal=signal,
        subject="",
        impact=ADVICE[state].impact,
        action=_KINDS[state].action,
    )
