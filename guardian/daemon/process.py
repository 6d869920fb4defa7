"""The daemon's life: the lock, reloading, and outliving a bad disk or clock."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import structlog

from guardian import config
from guardian.daemon import signals, systemd
from guardian.daemon.config_file import ConfigFile
from guardian.daemon.dispatcher import Sends
from guardian.daemon.inbox import Inbox, Pulse
from guardian.daemon.outage import Breakdown, tell_once
from guardian.daemon.runtime import Runtime
from guardian.daemon.timer import Timer
from guardian.errors import UserError, place_of, reason
from guardian.hook import lock
from guardian.model.paths import state_folder
from guardian.model.reports import Alert
from guardian.model.settings import Settings
from guardian.store import database, folder

_DEBOUNCE_SECONDS = 0.03
_RETRY_SECONDS = 2
_JUMP_SECONDS = 30
log = structlog.get_logger()


class AlreadyRunningError(UserError):
    status = 1


class Daemon:
    def __init__(self, config_path: Path, on_alert: Callable[[Alert], None]) -> None:
        self._config, self._on_alert = ConfigFile(config_path), on_alert
        self._settings = config.load(config_path)
        self._config_error: str | None = None
        self._inbox, self._pulse = Inbox(), Pulse()
        self._lock = _take_lock(self._settings)
        self._runtime: Runtime | None = None
        self._sends: Sends = {}
        self._awake_at = 0.0
        self._outage: Breakdown | None = None
        self._store_was: str | None = None
        """What befell the last store, until the next one has taken note."""

    def run_once(self) -> None:
        try:
            self._run_once_on_a_sound_store()
        except (database.StoreError, OSError) as error:
            tell_once(_described(error, self._settings), self._settings)
            raise
        finally:
            os.close(self._lock)

    def run(self) -> None:
        signals.listen(self._inbox)
        log.info("started", config=str(self._config.path), state=str(state_folder(self._settings)))
        offset, pings = time.time() - time.monotonic(), Timer()
        try:
            while not self._inbox.stop:
                jump, offset = time.time() - time.monotonic() - offset, time.time() - time.monotonic()
                if abs(jump) > _JUMP_SECONDS:  # a suspend, in which the agents slept too
                    log.info("clock_jumped", seconds=round(jump))
                    self._awake_at = time.time()
                    self._close_runtime()
                if self._inbox.reload or self._config.has_changed():
                    self._reload()
                pause = self._try_step()
                if pings.is_due(systemd.ping_seconds()):
                    systemd.notify("READY=1\nWATCHDOG=1")
                    with suppress(OSError):
                        os.utime(self._lock)
                if pause > 0:
                    self._sleep(min(pause, systemd.ping_seconds() / 2))
        finally:
            systemd.notify("STOPPING=1")
            self._close_runtime()
        log.info("stopped")

    def _run_once_on_a_sound_store(self) -> None:
        try:
            self._run_once()
        except database.StoreError as error:
            if not error.damaged:
                raise
            self._set_store_aside()
            self._run_once()

    def _run_once(self) -> None:
        with self._new_runtime() as runtime:
            self._tell_of_lost_store(runtime)
            runtime.run_once()

    def _sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        self._inbox.wait(seconds)
        if (left := until - time.monotonic()) > 0:  # woken early: let the rest of the burst arrive
            self._inbox.hurried.wait(min(_DEBOUNCE_SECONDS, left))
        self._inbox.hurried.clear()

    def _try_step(self) -> float:
        try:
            pause = self._step()
        except AlreadyRunningError:  # its folder was deleted, and another has taken over
            raise
        except Exception as error:  # noqa: BLE001 (a daemon that has died can tell nobody)
            # Nothing is lost: what was not committed is read again by the next runtime.
            self._close_runtime()
            self._note_failure(error)
            return _RETRY_SECONDS
        self._pulse.stepped_at = time.time()
        if self._outage and self._outage.ends():
            self._outage, self._pulse.in_outage = None, False
            lock.note_fault(self._lock, "")
            log.info("recovered")
        return pause

    def _step(self) -> float:
        self._keep_lock()
        if self._runtime is None:
            self._runtime = self._new_runtime()
            self._tell_of_lost_store(self._runtime)
            self._runtime.start()
        self._runtime.health.config_error = self._config_error
        return self._runtime.step(time.time())

    def _note_failure(self, error: Exception) -> None:
        if isinstance(error, database.StoreError) and error.damaged:
            with suppress(OSError):
                self._set_store_aside()
        elif isinstance(error, database.StoreDeletedError):
            self._store_was = "deleted"
        self._outage, self._pulse.in_outage = self._outage or Breakdown(), True
        if (fault := _described(error, self._settings)) != self._outage.fault:
            log.error("cannot_keep_state", reason=fault, retry_in=_RETRY_SECONDS)
        self._outage.note_failure(fault, self._settings)
        lock.note_fault(self._lock, fault)

    def _set_store_aside(self) -> None:
        log.error("store_damaged", kept_as=str(database.set_aside(state_folder(self._settings))))
        self._store_was = "damaged"

    def _tell_of_lost_store(self, runtime: Runtime) -> None:
        if self._store_was:
            runtime.tell_of_rebuilding(self._store_was, time.time())
            self._store_was = None

    def _new_runtime(self) -> Runtime:
        return Runtime(self._settings, self._inbox, self._pulse, self._announce, self._awake_at, self._sends)

    def _close_runtime(self) -> None:
        runtime, self._runtime = self._runtime, None
        if runtime:
            with suppress(database.StoreError, OSError):
                runtime.close()

    def _keep_lock(self) -> None:
        if not os.fstat(self._lock).st_nlink:
            held, self._lock = self._lock, _take_lock(self._settings)
            os.close(held)

    def _announce(self, alert: Alert) -> None:
        self._pulse.alerts[alert.kind, alert.event] += 1
        self._on_alert(alert)

    def _reload(self) -> None:
        self._inbox.reload = False
        try:
            settings = self._config.reload(self._settings)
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


def _described(error: Exception, settings: Settings) -> str:
    if isinstance(error, OSError):
        return f"{error.filename or state_folder(settings)}: {reason(error)}"
    return str(error) if isinstance(error, UserError) else f"its own code failed with {place_of(error)}"


def _take_lock(settings: Settings) -> int:
    state = folder.claim(settings)
    try:
        descriptor = lock.acquire(str(state))
    except OSError as error:
        raise UserError(f"{state}: {reason(error)}. Set `state_dir` to a folder that you can write.") from None
    if descriptor is None:
        raise AlreadyRunningError(f"Another Guardian is already running on {state}. See `guardian status`.")
    return descriptor
