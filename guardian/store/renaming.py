"""A transcript moves, or gains or loses a namesake so that its session's id changes. All that is kept of it follows."""

import os

from msgspec.structs import replace

from guardian.follow.namesakes import is_made_from, stem_of
from guardian.store import snoozes
from guardian.store.cases import Cases
from guardian.store.database import Store
from guardian.text.excerpt import label


def rename_sessions(store: Store, cases: Cases, names: dict[str, str], now: float) -> None:
    """`names` holds, by path, the ids of all the transcripts that have a namesake now."""
    snoozed = snoozes.in_force(store, now)
    for path, old, is_kept in store.sql("SELECT path, id, checkpoint IS NOT NULL FROM sessions WHERE part = ''"):
        new = label(names.get(path) or stem_of(path))
        if old != new and is_made_from(old, path) and (is_kept or path in names):
            _rename(cases, path, old, new)
            for (child,) in store.sql("SELECT path FROM sessions WHERE parent = ? AND part = ''", old):
                if os.path.dirname(child) == os.path.dirname(path) and (case := cases.load(child, "")):
                    case.session.parent, case.due_at = new, 0
                    cases.save(case)
            store.sql("DELETE FROM profiles WHERE id = ?", old)
            if old in snoozed:
                snoozes.snooze(store, new, snoozed[old])


def move_transcript(store: Store, cases: Cases, old: str, new: str) -> None:
    for table in ("streams", "sessions", "incidents", "turns"):
        store.sql(f"UPDATE OR REPLACE {table} SET path = ? WHERE path = ?", new, old)
    for (part,) in store.sql("SELECT part FROM sessions WHERE path = ?", new):
        if case := cases.load(new, part):
            case.session.path, case.due_at = new, 0
            cases.save(case)
    for session in set(cases.sessions_with_incidents(new)):
        incidents = cases.incidents(new, session)
        for incident in incidents.values():
            incident.alert = replace(incident.alert, path=new)
        cases.save_incidents(new, session, incidents)


def _rename(cases: Cases, path: str, old: str, new: str) -> None:
    if case := cases.load(path, ""):
        case.session.id, case.due_at = new, 0
        cases.save(case)
    incidents = cases.incidents(path, old)
    for incident in incidents.values():
        incident.alert = replace(incident.alert, session=new)
    cases.save_incidents(path, old, {})
    cases.save_incidents(path, new, incidents)
