"""Everything that runs under one set of settings. A reload closes it and opens another."""

import os
import time
from collections.abc import Callable
from contextlib import ExitStack
from socket import socket
from typing import TYPE_CHECKING

import msgspec
import structlog

from guardian import __version__
from guardian.daemon.digester import Digester
from guardian.daemon.dispatcher import Dispatcher, Sends
from guardian.daemon.errands import Errands
from guardian.daemon.inbox import Inbox, Pulse
from guardian.daemon.line import HookLine
from guardian.daemon.pings import Pings
from guardian.daemon.schedules import Schedules
from guardian.daemon.timer import Timer
from guardian.daemon.watcher import Watcher
from guardian.engine.brake import HookInput
from guardian.engine.monitor import Monitor
from guardian.errors import reason
from guardian.follow.discovery import nothing_found
from guardian.hook import line
from guardian.model.answers import Posting
from guardian.model.paths import state_folder
from guardian.model.reports import Alert
from guardian.model.settings import Channel, Check, Settings
from guardian.store import outbox
from guardian.store.database import Store
from guardian.store.health import Health, Rebuilding
from guardian.text.excerpt import label
from guardian.text.times import HOUR

if TYPE_CHECKING:
    from guardian.daemon.phone import Phone

_POLL_SECONDS = 2
_MAX_PROBLEMS = 20
_TRIES = 3
log = structlog.get_logger()


class Runtime(ExitStack):
    def __init__(
        self,
        settings: Settings,
        inbox: Inbox,
        pulse: Pulse,
        on_alert: Callable[[Alert], None],
        awake_at: float = 0,
        sends: Sends | None = None,
    ) -> None:
        super().__init__()
        self.settings, self._inbox, self._pulse, self._on_alert = settings, inbox, pulse, on_alert
        self.health, self._saved_health = Health(os.getpid(), time.time(), settings.enabled, __version__), ""
        self._problems: dict[str, str] = {}
        self._upkeep, self._beats = Timer(), Timer()
        self._watcher: Watcher | None = None
        self._schedules: Schedules | None = None
        self._phone: Phone | None = None
        self._errands = Errands(inbox.hurry)
        self._reading = False
        with ExitStack() as undo:
            self._store = undo.enter_context(Store(state_folder(settings), for_daemon=True))
            self._store.verify()
            self._pings = Pings(settings)
            self._monitor = Monitor(settings, self._store, self._announce, self._pings.wake, awake_at)
            self._dispatcher = Dispatcher(settings.alerts, self._store, inbox.ring, self._posting_for, sends)
            self._digester = Digester(settings, self._store, time.time())
            undo.callback(self._digester.stop)
            self.push(undo.pop_all())

    def run_once(self) -> None:
        if self.settings.enabled:
            self._start_reading(time.time())
            for check in self.settings.checks:
                if check.enabled:
                    self._monitor.request(check, time.time())
            while self._monitor.step(time.time()):
                pass
            self._report_problems(tries=1)
            self._digester.drain()
            self._dispatcher.drain()
            if not self._monitor.listing.faults():
                self._pings.heartbeat()
            self._pings.settle()
        else:
            log.info("disabled", hint="set `enabled: true` to resume")
        self._monitor.keep_limits(time.time())

    def start(self) -> None:
        if address := self.settings.metrics.listen:
            self._serve_metrics(address)
        if not self.settings.enabled:
            log.info("disabled", hint="set `enabled: true` to resume")
            return
        self.callback(self._dispatcher.settle, 2)
        self._schedules = Schedules(self.settings.checks, time.time())
        self._open_phone()
        self._open_line()
        if self.settings.watch.enabled:
            self._watcher = Watcher(self._monitor.listing, self._inbox)
            self.callback(self._watcher.events.stop)
            self._start_reading(time.time())

    def step(self, now: float) -> float:
        """Returns how long the worker may sleep."""
        self._store.require_intact()
        paths = self._inbox.take()
        if self._upkeep.is_due(min(HOUR, self.settings.retention.max_age / 10)):
            self._monitor.keep_limits(now)
        moments: list[float | None] = [now + _POLL_SECONDS]
        if self.settings.enabled:
            if self._watcher:
                moments.append(self._watcher.look(paths, now))
            self._errands.run()
            if self._phone:
                self._phone.step(now)
            for check in self._schedules.take_due(now) if self._schedules else ():
                self._run(check, now)
            self._digester.step(now)
            behind = self._reading and self._monitor.step(now)
            moments += [now if behind else self._monitor.next_due(now), self._dispatcher.step(now)]
        self._publish()
        moments.append(self.health.next_check[0] if self.health.next_check else None)
        if self._is_healthy() and self._beats.is_due(self.settings.heartbeat.every):
            self._pings.heartbeat()
        return min(min(filter(None, moments)) - time.time(), _POLL_SECONDS)  # the clock may just have gone back

    def tell_of_rebuilding(self, store_was: str, now: float) -> None:
        rebuilding = Rebuilding(now, store_was)
        rebuilding.save(self._store)
        notice = outbox.Item(digest=("Guardian rebuilt its store", str(rebuilding)), excerpts=False)
        for channel in self.settings.alerts.channels:
            if self.settings.enabled and channel.takes_blindness and channel.type != "alertmanager":
                outbox.add(self._store, channel.name, notice, now)

    def _is_healthy(self) -> bool:
        return self.settings.enabled and not self._pulse.in_outage and not self._monitor.listing.faults(_TRIES)

    def _start_reading(self, now: float) -> None:
        self._monitor.start(now)
        self._reading = True
        listing = self._monitor.listing
        if len(listing):
            log.info("watching", transcripts=len(listing), sources=",".join(sorted(listing.last_written)))
        else:
            log.warning(nothing_found(listing.search_paths))

    def _run(self, check: Check, now: float) -> None:
        if not self._reading:
            self._start_reading(now)
        self._monitor.request(check, now)

    def _open_phone(self) -> None:
        if answering := [channel for channel in self.settings.alerts.channels if channel.enabled and channel.answers]:
            from guardian.daemon.phone import Phone  # heavy, and off by default

            self._phone = Phone(self.settings, answering, self._store, self._monitor, self._errands)
            self.callback(self._phone.close)

    def _announce(self, alert: Alert) -> None:
        self._on_alert(alert)
        if self._phone:
            self._phone.postings.notice(alert)

    def _posting_for(self, channel: Channel, alert: Alert) -> Posting | None:
        return self._phone.postings.posting_for(channel, alert) if self._phone else None

    def _open_line(self) -> None:
        needs = {line.BRAKING: self.settings.brakes_anywhere, line.ANSWERING: bool(self._phone)}
        armed = [name for name, is_needed in needs.items() if is_needed]
        try:
            self.callback(HookLine(state_folder(self.settings), armed, self._attend).close)
        except OSError as error:
            if armed:
                self._problems["hook"] = f"its socket cannot be made in the state folder ({reason(error)})"

    def _attend(self, payload: HookInput, hook: socket) -> None:
        if self._phone and payload.hook_event_name == "PermissionRequest":
            self._phone.claude.hold(payload, hook)
        elif answer := self._errands.ask(lambda: self._monitor.consult(payload, time.time()), line.PATIENCE_SECONDS):
            hook.sendall(msgspec.json.encode(answer))

    def _serve_metrics(self, address: tuple[str, int]) -> None:
        from guardian.daemon.metrics import MetricsServer  # heavy, and off by default

        try:
            self.callback(MetricsServer(self.settings, address, self._pulse).stop)
        except OSError as error:
            self._problems["metrics.listen"] = f"{reason(error)}; choose another address"

    def _report_problems(self, tries: int) -> None:
        problems = {label(fault.path): fault.why for fault in self._monitor.listing.faults(tries)[:_MAX_PROBLEMS]}
        problems |= self._problems | self._pings.problems | (self._watcher.events.problems if self._watcher else {})
        for what, why in problems.items() - self.health.problems.items():
            log.warning("problem", what=what, why=why)
        self.health.problems = problems

    def _publish(self) -> None:
        self._report_problems(_TRIES)
        self.health.sees_nothing = self._reading and not len(self._monitor.listing)
        self.health.next_check = self._schedules.next_check() if self._schedules else None
        if repr(self.health) != self._saved_health:
            self.health.save(self._store)
            self._saved_health = repr(self.health)
