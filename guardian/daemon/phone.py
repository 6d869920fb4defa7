"""Answering's place in the daemon: its listeners, and what it needs of the worker."""

import time
from collections.abc import Callable
from queue import SimpleQueue
from typing import TypeVar

from guardian.answering.claude import ClaudeRoute
from guardian.answering.codex import CodexRoute
from guardian.answering.postings import Postings
from guardian.answering.services import Listener
from guardian.answering.switchboard import Switchboard
from guardian.daemon import holds
from guardian.daemon.errands import Errands
from guardian.engine.brake import HookInput
from guardian.engine.monitor import Monitor
from guardian.hook.mailbox import BRAKES, Mailbox
from guardian.install.hooks import why_it_cannot_stop
from guardian.model.answers import GRANTING, Answered
from guardian.model.paths import state_folder
from guardian.model.reports import Alert
from guardian.model.settings import Channel, Settings
from guardian.store.cases import Cases
from guardian.store.database import Store
from guardian.store.health import ChannelHealth
from guardian.store.journal import Journal
from guardian.store.mutes import Mutes

T = TypeVar("T")
_PATIENCE_SECONDS = 10
_CLOSING_SECONDS = 2


class Phone:
    """It listens from the start. Its methods are for the worker."""

    def __init__(
        self, settings: Settings, channels: list[Channel], store: Store, monitor: Monitor, errands: Errands
    ) -> None:
        self._store, self._errands = store, errands
        self._journal = Journal(store, state_folder(settings), settings.retention)
        self._unlogged: SimpleQueue[Answered] = SimpleQueue()
        self._deaf: dict[str, str | None] = {}
        self.claude = ClaudeRoute()
        routes = {"claude-code": self.claude, "codex": CodexRoute()}
        self.postings = Postings(routes, _Office(settings, store, monitor, errands), settings.privacy.excerpts)
        switchboard = Switchboard(self.postings, self._record)
        self._listeners = [Listener(channel, switchboard.hear, errands.ring) for channel in channels]

    def step(self, now: float) -> None:
        self.postings.expire(now)
        self._write_log()
        for listener in self._listeners:
            self._note_hearing(listener.channel.name, listener.deaf)

    def close(self) -> None:
        for listener in self._listeners:
            listener.stop()
        self.postings.close(_CLOSING_SECONDS)
        self.claude.close()
        self._write_log()
        for listener in self._listeners:  # the next settings may take no answers there
            self._note_hearing(listener.channel.name, None)

    def _note_hearing(self, channel: str, deaf: str | None) -> None:
        if channel not in self._deaf or self._deaf[channel] != deaf:
            health = ChannelHealth.load(self._store, channel)
            health.deaf = self._deaf[channel] = deaf
            health.save(self._store, channel)

    def _record(self, line: Answered) -> None:
        self._unlogged.put(line)
        self._errands.ring()

    def _write_log(self) -> None:
        """The lines are staged, and the monitor's next step copies them out."""
        for _ in range(self._unlogged.qsize()):
            self._journal.stage(line := self._unlogged.get())
            if line.result == "done" and line.act in GRANTING | {"deny"}:
                health = ChannelHealth.load(self._store, line.channel)
                health.note_answer()
                health.save(self._store, line.channel)


class _Office:
    def __init__(self, settings: Settings, store: Store, monitor: Monitor, errands: Errands) -> None:
        self._store, self._monitor, self._errands = store, monitor, errands
        self._folder = state_folder(settings)
        self._rules = settings.alerts
        self._cases = Cases(store, settings.privacy.excerpts)

    def is_open(self, alert: Alert) -> bool:
        incidents = self._on_worker(lambda: self._cases.incidents(alert.path, alert.session))
        return any(incident.alert.incident == alert.incident for incident in incidents.values())

    def was_prompted(self, alert: Alert, since: float) -> bool:
        case = self._on_worker(lambda: self._cases.named(alert.session))
        return case is None or case.session.typed_at > since

    def can_brake(self, alert: Alert) -> bool:
        has_shown_it = Mailbox(str(self._folder), alert.parent or alert.session).holds(BRAKES)
        return has_shown_it or not why_it_cannot_stop(alert.agent, self._folder)

    def pull_brake(self, alert: Alert) -> bool:
        return self._work_brake("GuardianPull", alert)

    def release_brake(self, alert: Alert) -> None:
        self._work_brake("GuardianRelease", alert)

    def snooze(self, alert: Alert, seconds: float) -> float:
        now, session = time.time(), alert.parent or alert.session
        self._on_worker(lambda: holds.snooze(self._store, self._rules, session, now + seconds, now))
        return now + seconds

    def mute(self, alert: Alert) -> None:
        self._on_worker(lambda: Mutes(self._folder).add(alert, time.time()))

    def _work_brake(self, event: str, alert: Alert) -> bool:
        payload = HookInput(event, alert.parent or alert.session)
        return bool(self._on_worker(lambda: self._monitor.consult(payload, time.time())))

    def _on_worker(self, work: Callable[[], T]) -> T:
        return self._errands.ask(work, _PATIENCE_SECONDS)
