"""The daemon's life: the lock, the signals, reloading, and outliving a bad disk or clock."""

import logging
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import structlog

from guardian import config
from guardian.daemon import systemd
from guardian.daemon.inbox import Inbox, Pulse
from guardian.daemon.runtime import Runtime
from guardian.daemon.timer import Timer
from guardian.errors import UserError, reason
from guardian.hook import lock
from guardian.model.paths import state_folder
from guardian.model.reports import Alert
from guardian.model.settings import Settings
from guardian.store import database

_DEBOUNCE_SECONDS = 0.03
_SAVE_SECONDS = 0.1
"""An editor may empty a file, or move it away, before it writes the new one."""
_RETRY_SECONDS = 2
_JUMP_SECONDS = 30
log = structlog.get_logger()


class AlreadyRunningError(UserError):
    status = 1


class Daemon:
    def __init__(self, config_path: Path, on_alert: Callable[[Alert], None]) -> None:
        self._path, self._on_alert = config_path, on_alert
        self._config_seen = self._config_signature()
        self._settings = config.load(config_path)
        self._config_error: str | None = None
        self._inbox, self._pulse = Inbox(), Pulse()
        self._lock = _take_lock(self._settings)
        self._runtime: Runtime | None = None
        self._awake_at = 0.0
        self._trouble: str | None = None
        _configure_log()

    def run_once(self) -> None:
        try:
            with self._new_runtime() as runtime:
                runtime.run_once()
        except database.StoreError as error:
            if not self._rebuilt(error):
                raise
            self.run_once()

    def run(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, self._on_signal)
        log.info("started", config=str(self._path), state=str(state_folder(self._settings)))
        offset, pings = time.time() - time.monotonic(), Timer()
        try:
            while not self._inbox.stop:
                jump, offset = time.time() - time.monotonic() - offset, time.time() - time.monotonic()
                if abs(jump) > _JUMP_SECONDS:  # a suspend, in which the agents slept too
                    log.info("clock_jumped", seconds=round(jump))
                    self._awake_at = time.time()
                    self._close_runtime()
                self._reload_if_asked()
                pause = self._step()
                if pings.is_due(systemd.ping_seconds()):
                    systemd.notify("READY=1\nWATCHDOG=1")
                    os.utime(self._lock)
                if pause > 0:
                    self._sleep(min(pause, systemd.ping_seconds() / 2))
        finally:
            systemd.notify("STOPPING=1")
            self._close_runtime()
        log.info("stopped")

    def _sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        self._inbox.wait(seconds)
        if (left := until - time.monotonic()) > 0:  # woken early: let the rest of the burst arrive
            self._inbox.hurried.wait(min(_DEBOUNCE_SECONDS, left))
        self._inbox.hurried.clear()

    def _step(self) -> float:
        try:
            if self._runtime is None:
                self._keep_lock()
                self._runtime = self._new_runtime()
                self._runtime.start()
            self._runtime.health.config_error = self._config_error
            pause = self._runtime.step(time.time())
            if not os.fstat(self._lock).st_nlink:
                raise FileNotFoundError(2, "the state folder was deleted")
        except (database.StoreError, OSError) as error:
            # Nothing is lost: what was not committed is read again by the next runtime.
            self._close_runtime()
            if not self._rebuilt(error) and reason(error) != self._trouble:
                self._trouble = reason(error)
                log.error("cannot_keep_state", reason=self._trouble, retry_in=_RETRY_SECONDS)
            return _RETRY_SECONDS
        self._trouble, self._pulse.stepped_at = None, time.time()
        return pause

    def _new_runtime(self) -> Runtime:
        return Runtime(self._settings, self._inbox, self._pulse, self._announce, self._awake_at)

    def _close_runtime(self) -> None:
        runtime, self._runtime = self._runtime, None
        if runtime:
            with suppress(database.StoreError):
                runtime.close()

    def _keep_lock(self) -> None:
        if not os.fstat(self._lock).st_nlink:
            held, self._lock = self._lock, _take_lock(self._settings)
            os.close(held)

    def _rebuilt(self, error: Exception) -> bool:
        if damaged := isinstance(error, database.StoreError) and error.damaged:
            log.error("store_damaged", kept_as=str(database.set_aside(state_folder(self._settings))))
        return damaged

    def _announce(self, alert: Alert) -> None:
        self._pulse.alerts[alert.state, alert.event] += 1
        self._on_alert(alert)

    def _reload_if_asked(self) -> None:
        if not self._inbox.reload and self._config_signature() == self._config_seen:
            return
        self._inbox.reload = False
        while self._config_seen != (seen := self._config_signature()):
            self._config_seen = seen
            time.sleep(_SAVE_SECONDS)
        try:
            settings = config.load(self._path)
            moved = state_folder(settings).resolve() != state_folder(self._settings).resolve()
            new_lock = _take_lock(settings) if moved else self._lock
        except UserError as error:
            self._config_error = str(error)
            log.error("config_refused", reason=str(error), keeping="the old settings")
            return
        if settings != self._settings:
            self._close_runtime()
        if moved:
            os.close(self._lock)
        self._settings, self._lock, self._config_error = settings, new_lock, None
        log.info("config_reloaded")

    def _config_signature(self) -> tuple[int, ...]:
        try:
            stat = os.stat(self._path)
        except OSError:
            return ()
        return stat.st_ino, stat.st_ctime_ns, stat.st_size

    def _on_signal(self, number: int, _: object) -> None:
        self._inbox.reload |= number == signal.SIGHUP
        self._inbox.stop |= number != signal.SIGHUP
        self._inbox.ring()


def _take_lock(settings: Settings) -> int:
    folder = state_folder(settings)
    database.make_private(folder)
    try:
        descriptor = lock.acquire(str(folder))
    except OSError as error:
        raise UserError(f"{folder}: {reason(error)}. Set `state_dir` to a folder that you can write.") from None
    if descriptor is None:
        raise AlreadyRunningError(f"Another Guardian is already running on {folder}. See `guardian status`.")
    return descriptor


def _configure_log() -> None:
    """Plain lines on standard error. Tracebacks show no variables, which may hold transcript text."""
    logging.getLogger("apscheduler").setLevel(logging.ERROR)
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper("%Y-%m-%d %H:%M:%S", utc=False),
            structlog.dev.ConsoleRenderer(
                colors=False, pad_event_to=0, exception_formatter=structlog.dev.plain_traceback
            ),
        ],
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
    )
