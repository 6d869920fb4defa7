"""Emptying the outbox: grouping, rate caps and retries. Only the sending leaves this thread."""

import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from threading import Thread
from typing import NamedTuple

import msgspec
import structlog

from guardian.channels.base import DeliveryError
from guardian.channels.message import Message
from guardian.daemon import pacing
from guardian.daemon.holds import Holds, free_rows, holds_in_force, needless, release
from guardian.daemon.parcels import Delivery, Parcel, PostingFor, next_parcel
from guardian.model.answers import Sent
from guardian.model.settings import Alerts, Channel
from guardian.store import outbox, posts
from guardian.store.cases import Cases
from guardian.store.database import Store
from guardian.store.health import ChannelHealth
from guardian.store.mutes import Mutes
from guardian.store.outbox import Queued
from guardian.text.times import MINUTE, local

_MIN_REFUSAL_SECONDS = 15 * MINUTE
_REPOST_SECONDS = MINUTE
_RECHECK_SECONDS = 2
log = structlog.get_logger()


class Send(NamedTuple):
    parcel: Parcel
    delivery: Future[Delivery]
    deadline: float


Sends = dict[str, Send]
"""Those under way, by channel. They outlive a reload, which would else make them again."""


@dataclass
class _Line:
    """One channel's progress. It is not stored, so that every start makes a fresh try."""

    channel: Channel
    failures: int = 0
    not_before: float = 0
    holds: Holds | None = None
    """Under which the held rows were last looked at."""
    refused_until: dict[int, float] = field(default_factory=dict)
    """By row. What the service refused waits apart, so that it is in no other message's way."""
    offered: set[str] = field(default_factory=set)
    """The open incidents whose message has buttons."""
    repost_at: float = 0


class Dispatcher:
    def __init__(
        self,
        rules: Alerts,
        store: Store,
        ring: Callable[[], None],
        posting_for: PostingFor = lambda *_: None,
        sends: Sends | None = None,
    ) -> None:
        self._rules, self._store, self._ring, self._posting_for = rules, store, ring, posting_for
        self._sends = {} if sends is None else sends
        self._lines = [_Line(channel) for channel in rules.channels if channel.enabled]
        self._started_at = time.time()
        queued = outbox.counts(store).keys()
        for name in queued & {channel.name for channel in rules.channels if not channel.enabled}:
            outbox.remove_channel(store, name)
        # A channel may be missing only from a half-written file, so its rows wait for it to come back.
        self._missing = queued - {channel.name for channel in rules.channels}

    def step(self, now: float, at_once: bool = False) -> float | None:
        """Returns when there will next be something to do, if that is known."""
        waiting = outbox.counts(self._store) if self._lines or self._missing else {}
        self._missing &= waiting.keys()
        if now - self._started_at > self._rules.give_up_after:
            for name in self._missing:
                outbox.remove_channel(self._store, name)
        for line in self._lines:
            name = line.channel.name
            self._collect(line, now)
            if name in self._sends or now < line.not_before:
                continue
            if name in waiting:
                self._dispatch(line, now, at_once)
            if line.channel.type == "alertmanager" and name not in self._sends and now >= line.repost_at:
                self._repost(line, now)
        return min((line.not_before for line in self._lines if line.not_before > now), default=None)

    def settle(self, timeout: float, now: float | None = None) -> None:
        """Wait for the sends under way, so that they are not made again after a restart."""
        wait([send.delivery for send in self._sends.values()], timeout)
        for line in self._lines:
            self._collect(line, now or time.time())

    def drain(self) -> None:
        """Send all that can be sent, for a run that then ends."""
        while True:
            self.step(time.time(), at_once=True)
            if not self._sends:
                return
            self.settle(max(send.deadline for send in self._sends.values()) - time.time() + 1)
            self._lines = [line for line in self._lines if not line.failures]

    def _due_rows(self, line: _Line, now: float) -> list[Queued]:
        channel = line.channel
        with self._store.transaction():
            holds = holds_in_force(self._store, self._rules, now)
            if holds != line.holds:
                release(self._store, channel, holds, now)
                line.refused_until.clear()
            rows = free_rows(self._store, channel, holds, now)
            if dropped := needless(self._store, channel, rows, posts.load(self._store, channel.name), line.offered):
                self._remove(line, dropped)
                self._forget(line, set(outbox.last_alerts(dropped)))
                rows = outbox.waiting(self._store, channel.name, with_held=False)
        line.holds = holds
        fresh = [row for row in rows if row.seq not in line.refused_until]
        return fresh or [row for row in rows if now >= line.refused_until[row.seq]]

    def _dispatch(self, line: _Line, now: float, at_once: bool) -> None:
        channel = line.channel
        if not (rows := self._due_rows(line, now)):
            self._note_held(channel, None)
            return
        parcel = next_parcel(channel, rows, posts.load(self._store, channel.name), self._posting_for)
        if parcel.message.replaces:
            self._send(line, parcel, now)
            return
        tries = pacing.tries_of_the_hour(ChannelHealth.load(self._store, channel.name), now)
        allowed_at = pacing.allowed_at(tries, channel.max_per_hour, parcel.message.urgent)
        self._note_held(channel, allowed_at if parcel.message.urgent and now < allowed_at else None)
        ready_at = (
            0 if at_once else pacing.ready_at(channel, min(now, rows[0].queued_at) + self._rules.group_wait, tries)
        )
        if now < allowed_at:  # and what comes meanwhile may be urgent, or an edit
            line.not_before = min(allowed_at, now + _RECHECK_SECONDS)
        elif now < ready_at:
            line.not_before = ready_at
        else:
            self._send(line, parcel.with_notes(pacing.notes_on_cap(channel, tries, now)), now)

    def _note_held(self, channel: Channel, until: float | None) -> None:
        health = ChannelHealth.load(self._store, channel.name)
        if health.held_until != until:
            health.held_until = until
            health.save(self._store, channel.name)
            if until:
                log.warning("urgent_alert_held", channel=channel.name, by="max_per_hour", until=local(until))

    def _repost(self, line: _Line, now: float) -> None:
        """Alertmanager forgets its alerts when it restarts, and expects its clients to repeat them."""
        line.repost_at = now + _REPOST_SECONDS
        queued = (row.item.alert for row in outbox.waiting(self._store, line.channel.name))
        untold = {alert.incident for alert in queued if alert and alert.event != "reminder"}
        mutes = Mutes(self._store.path.parent)
        standing = [
            msgspec.structs.replace(alert, event="reminder")
            for alert in (incident.alert for incident in Cases(self._store, excerpts=True).open_incidents())
            if outbox.wants(line.channel, alert) and alert.incident not in untold and alert.state != "finished"
            if not mutes.covers(alert)
        ]
        if standing:
            self._send(line, Parcel([], Message.of(standing)), now)

    def _send(self, line: _Line, parcel: Parcel, now: float) -> None:
        delivery: Future[Delivery] = Future()
        delivery.add_done_callback(lambda _: self._ring())
        self._sends[line.channel.name] = Send(parcel, delivery, now + _patience(line.channel.timeout))
        # A daemon thread and not a pool, whose threads would hold up the exit while a server hangs.
        Thread(target=lambda: delivery.set_result(parcel.deliver(line.channel)), daemon=True).start()

    def _collect(self, line: _Line, now: float) -> None:
        send = self._sends.get(line.channel.name)
        if not send or not (send.delivery.done() or now >= send.deadline):
            return
        delivery = send.delivery.result() if send.delivery.done() else DeliveryError("the answer never ended")
        with self._store.transaction():
            health = ChannelHealth.load(self._store, line.channel.name)
            # Neither a repost nor an edit is a new message, so they count against no cap.
            counts = bool(send.parcel.rows) and not send.parcel.message.replaces
            if isinstance(delivery, DeliveryError):
                health.note_failure(str(delivery), counts and delivery.reached, now)
                self._failed(line, send.parcel.rows, delivery, pacing.tries_of_the_hour(health, now), now)
            else:
                health.note_delivery(counts, now)
                self._taken(line, send.parcel, delivery)
            health.save(self._store, line.channel.name)
        del self._sends[line.channel.name]

    def _taken(self, line: _Line, parcel: Parcel, sent: Sent | None) -> None:
        rows, message = parcel.rows, parcel.message
        self._remove(line, rows)
        last = outbox.last_alerts(rows)
        ended = {incident for incident, alert in last.items() if alert.event == "resolved" or alert.state == "finished"}
        self._forget(line, set(last))
        rewritable = sent.id if sent and len(message.troubles) == 1 else ""
        posts.note(self._store, line.channel.name, last.keys() - ended, rewritable)
        if message.buttons:
            line.offered |= last.keys() - ended
        if line.refused_until and rows:  # an earlier word on these incidents must not arrive after the later one
            waiting = outbox.waiting(self._store, line.channel.name)
            self._remove(line, [row for row in waiting if row.incident in last and row.seq < rows[-1].seq])
        line.failures = 0

    def _forget(self, line: _Line, incidents: set[str]) -> None:
        posts.forget(self._store, line.channel.name, incidents)
        line.offered -= incidents

    def _failed(self, line: _Line, rows: list[Queued], error: DeliveryError, tries: list[float], now: float) -> None:
        name = line.channel.name
        if error.refused and rows:
            # A renewed token may still heal it, so it gets a few more tries, each twice as late.
            pause = max(_MIN_REFUSAL_SECONDS, now - rows[0].queued_at)
            line.refused_until |= {row.seq: now + pause for row in rows}
        else:
            pause = pacing.pause_after(error, line.failures, tries, line.channel.max_per_hour, now)
            line.not_before = now + pause
        line.failures += 1
        log.warning("delivery_failed", channel=name, reason=str(error), retry_in=round(pause))
        # Only a failed try ends the trying, so that no time spent off or asleep does.
        if expired := [row for row in rows if now - row.queued_at > self._rules.give_up_after]:
            self._remove(line, expired)
            log.error("delivery_abandoned", channel=name, alerts=len(expired))

    def _remove(self, line: _Line, rows: list[Queued]) -> None:
        outbox.remove(self._store, rows)
        for row in rows:
            line.refused_until.pop(row.seq, None)


def _patience(timeout: float) -> float:
    """A timeout bounds each wait for the network, so a server that drips could take for ever."""
    return 3 * timeout + 5
