"""Emptying the outbox: grouping, holding, rate caps and retries. Only the sending leaves this thread."""

import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from threading import Thread

import structlog

from guardian import channels
from guardian.channels.base import DeliveryError
from guardian.channels.message import Message
from guardian.model.settings import Alerts, Channel
from guardian.store import outbox, snoozes
from guardian.store.database import Store
from guardian.store.health import ChannelHealth
from guardian.store.outbox import Queued
from guardian.text.times import HOUR, MINUTE, is_within

_MAX_BATCH = 100
_MAX_BACKOFF_SECONDS = 5 * MINUTE
log = structlog.get_logger()


@dataclass
class _Line:
    """One channel's progress. It is not stored, so that every start makes a fresh try."""

    channel: Channel
    failures: int = 0
    not_before: float = 0
    sending: tuple[list[Queued], Future[DeliveryError | None], float] | None = None


class Dispatcher:
    def __init__(self, rules: Alerts, store: Store, ring: Callable[[], None]) -> None:
        self._rules, self._store, self._ring = rules, store, ring
        self._lines = [_Line(channel) for channel in rules.channels if channel.enabled]
        for name in outbox.counts(store).keys() - {line.channel.name for line in self._lines}:
            outbox.remove_channel(store, name)

    def step(self, now: float, at_once: bool = False) -> float | None:
        """Returns when there will next be something to do, if that is known."""
        waiting = outbox.counts(self._store) if self._lines else {}
        for line in self._lines:
            self._collect(line, now)
            if line.channel.name in waiting and not line.sending and now >= line.not_before:
                with self._store.transaction():
                    self._dispatch(line, now, at_once)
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

    def _dispatch(self, line: _Line, now: float, at_once: bool) -> None:
        channel = line.channel
        rows = self._released(channel, outbox.waiting(self._store, channel.name), now)
        if expired := [row for row in rows if now - row.queued_at > self._rules.give_up_after]:
            outbox.remove(self._store, expired)
            log.error("delivery_abandoned", channel=channel.name, alerts=len(expired))
        if not (rows := [row for row in rows if row not in expired]):
            return
        recent = [at for at in ChannelHealth.load(self._store, channel.name).sent_at if 0 <= now - at < HOUR]
        ready_at = 0 if at_once else min(now, rows[0].queued_at) + self._rules.group_wait
        if len(recent) >= channel.max_per_hour:
            ready_at = recent[-channel.max_per_hour] + HOUR
        if now < ready_at:
            line.not_before = ready_at
        elif digest := rows[0].item.digest:
            self._send(line, rows[:1], Message(digest[0], text=digest[1]), now)
        else:
            batch = [row for row in rows if row.item.alert][:_MAX_BATCH]
            self._send(line, batch, Message.of([row.item.alert for row in batch if row.item.alert]), now)

    def _released(self, channel: Channel, rows: list[Queued], now: float) -> list[Queued]:
        """The rows that no snooze or quiet hours hold. Of those that were held, only what still matters."""
        snoozed = snoozes.in_force(self._store, now)
        all_held = snoozes.ALL in snoozed or is_within(self._rules.quiet_hours, now)
        free = []
        for row in rows:
            alert = row.item.alert
            if not (all_held or (alert and (alert.session in snoozed or (alert.parent or "?") in snoozed))):
                free.append(row)
            elif not row.held:
                outbox.set_held(self._store, [row], True, now)
        if not any(row.held for row in free):
            return free
        stale = _overtaken(channel, free)
        outbox.remove(self._store, stale)
        outbox.set_held(self._store, [row for row in free if row.held and row not in stale], False, now)
        return [row._replace(queued_at=now) if row.held else row for row in free if row not in stale]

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
        name, health = line.channel.name, ChannelHealth.load(self._store, line.channel.name)
        with self._store.transaction():
            if error:
                health.error, health.failing_since = str(error), health.failing_since or now
            else:
                health = ChannelHealth([*(at for at in health.sent_at if now - at < HOUR), now])
                outbox.remove(self._store, rows)
            health.save(self._store, name)
        line.sending, line.failures = None, line.failures + 1 if error else 0
        if error:
            backoff = min(2.0 ** min(line.failures - 1, 10), _MAX_BACKOFF_SECONDS)
            line.not_before = now + max(backoff, min(error.retry_after, HOUR))
            log.warning("delivery_failed", channel=name, reason=str(error), retry_in=round(line.not_before - now))


def _patience(timeout: float) -> float:
    """A timeout bounds each wait for the network, so a server that drips could take for ever."""
    return 3 * timeout + 5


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
