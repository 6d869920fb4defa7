"""A time in which the daemon cannot work. It tells the channels without the store, which may be the cause."""

import time
from collections.abc import Callable
from threading import Event, Thread

from msgspec.structs import replace

from guardian import channels
from guardian.alerts import policy
from guardian.channels.message import Message
from guardian.daemon import pacing
from guardian.engine.sources import source_alert
from guardian.model.reports import Alert
from guardian.model.settings import Channel, Settings
from guardian.store import snoozes
from guardian.store.health import ChannelHealth
from guardian.store.overview import Overview
from guardian.text.times import MINUTE, is_within

_TELL_AFTER_SECONDS = 3
_OVER_AFTER_SECONDS = 10
"""On a full disk, one step in a few may succeed."""
_ACTION = "No session is watched meanwhile. Run `guardian doctor`, which names the fix."


class Breakdown:
    def __init__(self) -> None:
        self.fault = ""
        self._began = self._failed = time.monotonic()
        self._told, self._over = False, Event()

    def note_failure(self, fault: str, settings: Settings) -> None:
        self.fault, self._failed = fault, time.monotonic()
        if self._told or self._failed - self._began < _TELL_AFTER_SECONDS or not settings.enabled:
            return
        self._told = True
        alert = _blindness(fault)
        for channel in _hearers(settings):
            Thread(target=self._tell, args=(channel, alert, settings), daemon=True).start()

    def ends(self) -> bool:
        """To be asked after a step that succeeded."""
        if time.monotonic() - self._failed >= _OVER_AFTER_SECONDS:
            self._over.set()
        return self._over.is_set()

    def _tell(self, channel: Channel, alert: Alert, settings: Settings) -> None:
        if _send(channel, alert, settings, give_up=self._over.is_set):
            self._over.wait()
            now = time.time()
            ending = policy.resolution(policy.Incident(alert, now), now)
            _send(channel, ending, settings, give_up=lambda: time.time() > now + settings.alerts.give_up_after)


def tell_once(fault: str, settings: Settings) -> None:
    """For a single run, which can neither try again nor remember whom it has told."""
    if settings.enabled and not _is_held(settings, time.time()):
        message = Message.of([_blindness(fault)])
        for channel in _hearers(settings):
            channels.send(channel, message)


def _blindness(fault: str) -> Alert:
    alert = source_alert("guardian", "blind", f"Guardian cannot work ({fault})", time.time())
    return replace(alert, source=None, project="Guardian", headline="cannot watch your agents", action=_ACTION)


def _hearers(settings: Settings) -> list[Channel]:
    return [channel for channel in settings.alerts.channels if channel.takes_blindness]


def _send(channel: Channel, alert: Alert, settings: Settings, give_up: Callable[[], bool]) -> bool:
    health, failures = ChannelHealth(), 0
    while not give_up():
        tries = pacing.tries_of_the_hour(health, now := time.time())
        if _is_held(settings, now) or now < pacing.allowed_at(tries, channel.max_per_hour, urgent=True):
            time.sleep(MINUTE)
        elif error := channels.send(channel, Message.of([alert])):
            health.note_failure(str(error), error.reached, now)
            time.sleep(pacing.pause_after(error, failures, tries, channel.max_per_hour, now))
            failures += 1
        else:
            return True
    return False


def _is_held(settings: Settings, now: float) -> bool:
    return is_within(settings.alerts.quiet_hours, now) or snoozes.ALL in Overview.read(settings, now).snoozes
