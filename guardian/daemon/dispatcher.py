"""Emptying the outbox: grouping, rate caps and retries. Only the sending leaves this thread."""

import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from threading import Thread

import structlog
from msgspec.structs import replace

from guardian import channels
from guardian.channels.base import DeliveryError
from guardian.channels.message import Message
from guardian.daemon.holds import Holds, free_rows, holds_in_force, release
from guardian.model.settings import Alerts, Channel
from guardian.store import outbox
from guardian.store.cases import Cases
from guardian.store.database import Store
from guardian.store.health import ChannelHealth
from guardian.store.outbox import Queued
from guardian.text.times import HOUR, MINUTE

_MAX_BATCH = 100
_MAX_BACKOFF_SECONDS = 5 * MINUTE
_MIN_REFUSAL_SECONDS = 15 * MINUTE
_REPOST_SECONDS = MINUTE
log = structlog.get_logger()


@dataclass
class _Line:
    """One channel's progress. It is not stored, so that every start makes a fresh try."""

    channel: Channel
    failures: int = 0
    not_before: float = 0
    sending: tuple[list[Queued], Future[DeliveryError | None], float] | None = None
    holds: Holds | None = None
    """Under which the held rows were last looked at."""
    refused_until: dict[int, float] = field(default_factory=dict)
    """By row. What the service refused waits apart, so that it is in no other message's way."""
    repost_at: float = 0


class Dispatcher:
    def __init__(self, rules: Alerts, store: Store, ring: Callable[[], None]) -> None:
        self._rules, self._store, self._ring = rules, store, ring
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
            self._collect(line, now)
            if line.sending or now < line.not_before:
                continue
            if line.channel.name in waiting and (rows := self._due_rows(line, now)):
                self._dispatch(line, rows, now, at_once)
            if line.channel.type == "alertmanager" and not line.sending and now >= line.repost_at:
                self._repost(line, now)
        return min((line.not_before for line in self._lines if line.not_before > now), default=None)

    def settle(self, timeout: float, now: float | None = None) -> None:
        """Wait for the sends under way, so that they are not made again after a restart."""
        wait([line.sending[1] for line in self._lines if line.sending], timeout)
        for line in self._lines:
            self._collect(line, now or time.time())

    def drain(self) -> None:
        """Send all that can be sent, for a run that then ends."""
        while True:
            self.step(time.time(), at_once=True)
            if not (timeouts := [line.channel.timeout for line in self._lines if line.sending]):
                return
            self.settle(_patience(max(timeouts)) + 1)
            self._lines = [line for line in self._lines if not line.failures]

    def _due_rows(self, line: _Line, now: float) -> list[Queued]:
        with self._store.transaction():
            holds = holds_in_force(self._store, self._rules, now)
            if holds != line.holds:
                release(self._store, line.channel, holds, now)
                line.refused_until.clear()
            rows = free_rows(self._store, line.channel, holds, now)
        line.holds = holds
        fresh = [row for row in rows if row.seq not in line.refused_until]
        return fresh or [row for row in rows if now >= line.refused_until[row.seq]]

    def _dispatch(self, line: _Line, rows: list[Queued], now: float, at_once: bool) -> None:
        channel, first = line.channel, rows[0].item
        recent = [at for at in ChannelHealth.load(self._store, channel.name).sent_at if 0 <= now - at < HOUR]
        ready_at = 0 if at_once else min(now, rows[0].queued_at) + self._rules.group_wait
        if len(recent) >= channel.max_per_hour:
            ready_at = recent[-channel.max_per_hour] + HOUR
        if now < ready_at:
            line.not_before = ready_at
        elif first.digest and first.excerpts and channel.excerpts is False:  # queued under earlier settings
            self._remove(line, rows[:1])
        elif first.digest:
            self._send(line, rows[:1], Message(first.digest[0], text=first.digest[1]), now)
        else:
            batch = [row for row in rows if row.item.alert][:_MAX_BATCH]
            self._send(line, batch, Message.of([row.item.alert for row in batch if row.item.alert]), now)

    def _repost(self, line: _Line, now: float) -> None:
        """Alertmanager forgets its alerts when it restarts, and expects its clients to repeat them."""
        line.repost_at = now + _REPOST_SECONDS
        queued = (row.item.alert for row in outbox.waiting(self._store, line.channel.name))
        untold = {alert.incident for alert in queued if alert and alert.event != "reminder"}
        standing = [
            replace(alert, event="reminder")
            for alert in (incident.alert for incident in Cases(self._store, excerpts=True).open_incidents())
            if outbox.wants(line.channel, alert) and alert.incident not in untold and alert.state != "finished"
        ]
        if standing:
            self._send(line, [], Message.of(standing), now)

    def _send(self, line: _Line, rows: list[Queued], message: Message, now: float) -> None:
        outcome: Future[DeliveryError | None] = Future()
        outcome.add_done_callback(lambda _: self._ring())
        line.sending = rows, outcome, now
        # A daemon thread and not a pool, whose threads would hold up the exit while a server hangs.
        Thread(target=lambda: outcome.set_result(channels.send(line.channel, message)), daemon=True).start()

    def _collect(self, line: _Line, now: float) -> None:
        if not line.sending:
            return
        rows, outcome, started_at = line.sending
        if not outcome.done() and now - started_at < _patience(line.channel.timeout):
            return
        error = outcome.result() if outcome.done() else DeliveryError("the answer never ended")
        with self._store.transaction():
            if error:
                self._failed(line, rows, error, now)
            else:
                self._taken(line, rows, now)
        line.sending = None

    def _taken(self, line: _Line, rows: list[Queued], now: float) -> None:
        name = line.channel.name
        sent_at = ChannelHealth.load(self._store, name).sent_at
        if rows:  # a repost counts against no cap
            sent_at = [*(at for at in sent_at if now - at < HOUR), now]
        ChannelHealth(sent_at).save(self._store, name)
        self._remove(line, rows)
        if line.refused_until:  # an earlier word on these incidents must not arrive after the later one
            told = {row.incident for row in rows if row.incident}
            waiting = outbox.waiting(self._store, name)
            self._remove(line, [row for row in waiting if row.incident in told and row.seq < rows[-1].seq])
        line.failures = 0

    def _failed(self, line: _Line, rows: list[Queued], error: DeliveryError, now: float) -> None:
        name = line.channel.name
        health = ChannelHealth.load(self._store, name)
        health.error, health.failing_since = str(error), health.failing_since or now
        health.save(self._store, name)
        if error.refused and rows:
            # A renewed token may still heal it, so it gets a few more tries, each twice as late.
            pause = max(_MIN_REFUSAL_SECONDS, now - rows[0].queued_at)
            line.refused_until |= {row.seq: now + pause for row in rows}
        else:
            pause = max(min(2.0 ** min(line.failures, 10), _MAX_BACKOFF_SECONDS), min(error.retry_after, HOUR))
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
