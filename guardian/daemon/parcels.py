"""Which of a channel's waiting rows go out together, and as what message."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from guardian import channels
from guardian.channels.base import DeliveryError
from guardian.channels.message import Message
from guardian.model.answers import Posting, Sent
from guardian.model.reports import Alert
from guardian.model.settings import Channel
from guardian.store.outbox import Queued
from guardian.store.posts import Posts

_MAX_BATCH = 100
_MAX_SINGLES = 3
"""More troubles at once are likely to have one cause, such as a usage limit, and make one message."""

PostingFor = Callable[[Channel, Alert], Posting | None]
Outcome = Sent | DeliveryError | None


@dataclass
class Parcel:
    rows: list[Queued]
    message: Message
    posting: Posting | None = None
    """If it can be answered."""

    def deliver(self, channel: Channel) -> Outcome:
        """It waits for the network, and is not for the worker. Afterwards `message` is as it was offered."""
        if not self.posting:
            return channels.deliver(channel, self.message)
        offer, (_, *others) = self.posting.offer(), self.message.troubles[0]
        notes = offer.notes + self.message.notes
        self.message = replace(Message.of([offer.alert, *others]), buttons=offer.buttons, notes=notes)
        outcome = channels.deliver(channel, self.message)
        self.posting.posted(outcome if isinstance(outcome, Sent) else None)
        return outcome


def next_parcel(channel: Channel, rows: list[Queued], posts: Posts, posting_for: PostingFor) -> Parcel:
    """What is urgent goes first. An edit goes before all else, since it makes no sound and no cap holds it up."""
    batch = [row for row in rows if row.item.alert][:_MAX_BATCH]
    if edit := next((row for row in batch if _ends_a_post(row, posts)), None):
        parcel = _parcel([row for row in batch if row.incident == edit.incident and row.seq <= edit.seq])
        return replace(parcel, message=replace(parcel.message, replaces=posts[edit.incident or ""]))
    together = _parcel(batch) if batch else None
    if not together or (rows[0].item.digest and not together.message.urgent):
        return _digest(rows[0])
    if channel.type in channels.FOR_PROGRAMS:
        return together
    troubles = together.message.troubles
    for trouble in troubles:
        alert, incidents = trouble[0], {alert.incident for alert in trouble}
        if alert.event == "resolved" or (together.message.urgent and not alert.urgent):
            break
        is_one_of_few = len(troubles) <= _MAX_SINGLES
        posting = posting_for(channel, alert) if is_one_of_few or alert.cause in ("approval", "question") else None
        if posting or (is_one_of_few and (alert.ask or channel.type in channels.EDITABLE)):
            return replace(_parcel([row for row in batch if row.incident in incidents]), posting=posting)
    return together


def _ends_a_post(row: Queued, posts: Posts) -> bool:
    return row.item.alert is not None and row.item.alert.event == "resolved" and row.incident in posts


def _parcel(rows: list[Queued]) -> Parcel:
    return Parcel(rows, Message.of([row.item.alert for row in rows if row.item.alert]))


def _digest(row: Queued) -> Parcel:
    assert row.item.digest
    title, text = row.item.digest
    return Parcel([row], Message(title, text=text, bare=row.item.without_text().digest))
