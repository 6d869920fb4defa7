"""Which of a channel's waiting rows go out together, and as what message."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from guardian import channels
from guardian.channels.base import DeliveryError
from guardian.channels.message import Message
from guardian.model.answers import Posting, Sent
from guardian.model.reports import Alert
from guardian.model.settings import Channel
from guardian.store.outbox import Queued, last_alerts
from guardian.store.posts import Posts

_MAX_BATCH = 100
_MAX_SINGLES = 3
"""More troubles at once are likely to have one cause, such as a usage limit, and make one message."""

PostingFor = Callable[[Channel, Alert], Posting | None]
Delivery = Sent | DeliveryError | None
"""How a try went: the message if it can be edited, None if it was only taken, or what went wrong."""


@dataclass
class Parcel:
    rows: list[Queued]
    message: Message
    posting: Posting | None = None
    """If it can be answered."""

    def with_notes(self, notes: tuple[str, ...]) -> "Parcel":
        return replace(self, message=replace(self.message, notes=notes))

    def deliver(self, channel: Channel) -> Delivery:
        """It waits for the network, and is not for the worker. Afterwards `message` is as it was offered."""
        if not self.posting:
            return channels.deliver(channel, self.message)
        offer = self.posting.offer()
        others = self.message.troubles[0][1:]  # further rules that the same call broke
        notes = offer.notes + self.message.notes
        self.message = replace(Message.of([offer.alert, *others]), buttons=offer.buttons, notes=notes)
        delivery = channels.deliver(channel, self.message)
        self.posting.posted(delivery if isinstance(delivery, Sent) else None)
        return delivery


def next_parcel(channel: Channel, rows: list[Queued], posts: Posts, posting_for: PostingFor) -> Parcel:
    """What is urgent goes first. An edit goes before all else, since it makes no sound and no cap holds it up."""
    ended = (incident for incident, alert in last_alerts(rows).items() if alert.event == "resolved")
    if outdated := next(filter(None, map(posts.get, ended)), None):
        parcel = _parcel([row for row in rows if row.incident and posts.get(row.incident) == outdated])
        return replace(parcel, message=replace(parcel.message, replaces=outdated))
    batch = _batch_of(rows)
    together = _parcel(batch) if batch else None
    if not together or (rows[0].item.digest and not together.message.urgent):
        return _digest(rows[0])
    if channel.type in channels.FOR_PROGRAMS:
        return together
    return _single(channel, together, posting_for) or together


def _batch_of(rows: list[Queued]) -> list[Queued]:
    """The alerts in their order. Where there are too many, those of urgent incidents are among them."""
    urgent = {incident for incident, alert in last_alerts(rows).items() if alert.urgent and alert.event != "resolved"}
    urgent_first = sorted((row for row in rows if row.item.alert), key=lambda row: row.incident not in urgent)
    return sorted(urgent_first[:_MAX_BATCH], key=lambda row: row.seq)


def _single(channel: Channel, together: Parcel, posting_for: PostingFor) -> Parcel | None:
    """A trouble that needs a message of its own, to be answered, decided on or rewritten."""
    troubles = together.message.troubles
    for trouble in troubles:
        alert, incidents = trouble[0], {alert.incident for alert in trouble}
        if alert.event == "resolved" or (together.message.urgent and not alert.urgent):
            break
        is_one_of_few = len(troubles) <= _MAX_SINGLES
        posting = posting_for(channel, alert) if is_one_of_few or alert.kind.awaits_answer else None
        if posting or (is_one_of_few and (alert.ask or channel.type in channels.EDITABLE)):
            return replace(_parcel([row for row in together.rows if row.incident in incidents]), posting=posting)
    return None


def _parcel(rows: list[Queued]) -> Parcel:
    return Parcel(rows, Message.of([row.item.alert for row in rows if row.item.alert]))


def _digest(row: Queued) -> Parcel:
    assert row.item.digest
    title, text = row.item.digest
    return Parcel([row], Message(title, text=text, bare=row.item.without_text().digest))
