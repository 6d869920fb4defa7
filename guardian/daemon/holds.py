"""What snoozes and quiet hours keep in the outbox, and what is no longer worth sending."""

from msgspec.structs import replace

from guardian.channels import FOR_PROGRAMS
from guardian.model.reports import Alert
from guardian.model.settings import Alerts, Channel
from guardian.store import outbox, snoozes
from guardian.store.cases import Cases
from guardian.store.database import Store
from guardian.store.mutes import Mutes
from guardian.store.outbox import Queued
from guardian.store.posts import Posts
from guardian.text.times import is_within

_NO_NEWS = ("user", "closed", "replaced")

Holds = frozenset[str]
"""The sessions that are held, or `snoozes.ALL`."""


def holds_in_force(store: Store, rules: Alerts, now: float) -> Holds:
    return frozenset([snoozes.ALL] if is_within(rules.quiet_hours, now) else snoozes.in_force(store, now))


def snooze(store: Store, rules: Alerts, session: str, until: float, now: float) -> None:
    """People who snooze a session expect to hear again of what then still stands, so a reminder is queued."""
    read_by_people = [channel for channel in rules.channels if channel.type not in FOR_PROGRAMS]
    with store.transaction():
        snoozes.snooze(store, session, until)
        for alert in (incident.alert for incident in Cases(store, excerpts=True).open_incidents()):
            if session in (alert.session, alert.parent) and alert.state != "finished":
                outbox.post(store, read_by_people, replace(alert, event="reminder"), now)


def release(store: Store, channel: Channel, holds: Holds, now: float) -> None:
    """Let go of the rows that are held no longer, and keep of them only what still matters."""
    free = [row for row in outbox.waiting(store, channel.name) if not _is_held(row, holds)]
    outbox.remove(store, _overtaken(channel, free))
    outbox.set_held(store, [row for row in free if row.held], False, now)


def free_rows(store: Store, channel: Channel, holds: Holds, now: float) -> list[Queued]:
    """The others are marked as held, so that however many they are, they are not read again."""
    rows = outbox.waiting(store, channel.name, with_held=False)
    outbox.set_held(store, [row for row in rows if _is_held(row, holds)], True, now)
    return [row for row in rows if not _is_held(row, holds)]


def needless(store: Store, channel: Channel, rows: list[Queued], posts: Posts, offered: set[str]) -> list[Queued]:
    """The rows of the incidents that were muted while they waited, or whose end is no news to a person."""
    mutes, last = Mutes(store.path.parent), outbox.last_alerts(rows)
    ended = {incident for incident, alert in last.items() if alert.event == "resolved"}
    still_true = {message for incident, message in posts.items() if incident not in ended}

    def is_needless(incident: str, alert: Alert) -> bool:
        if channel.type in FOR_PROGRAMS:
            closes_what_it_heard = incident in ended and incident in posts  # or a pager would stay open for ever
            return not closes_what_it_heard and mutes.covers(alert)
        if mutes.covers(alert):
            return True
        if incident not in ended:
            return False
        if incident in offered:  # whoever gave its message buttons rewrites it, with what became of them
            return True
        if message := posts.get(incident):  # which may tell of another rule that the same call broke
            return message in still_true
        return alert.ending in _NO_NEWS

    dropped = {incident for incident, alert in last.items() if is_needless(incident, alert)}
    return [row for row in rows if row.incident in dropped]


def _is_held(row: Queued, holds: Holds) -> bool:
    alert = row.item.alert
    return snoozes.ALL in holds or bool(alert and (alert.session in holds or alert.parent in holds))


def _overtaken(channel: Channel, rows: list[Queued]) -> list[Queued]:
    """Of each held incident, all but the last word; and that too, if it ends what was never announced."""
    by_incident: dict[str, list[Queued]] = {}
    for row in rows:
        if row.item.alert:
            by_incident.setdefault(row.item.alert.incident, []).append(row)
    opening = {"firing"} if channel.send == "all" else {"firing", "worse"}
    stale = []
    for story in by_incident.values():
        events = [row.item.alert.event for row in story if row.item.alert]
        if any(row.held for row in story):
            stale += story if events[-1] == "resolved" and events[0] in opening else story[:-1]
    return stale
