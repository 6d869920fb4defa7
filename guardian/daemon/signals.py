"""SIGHUP reloads. SIGTERM and SIGINT stop the daemon, whatever its worker is stuck in."""

import os
import signal
import time
from threading import Thread

from guardian.daemon.inbox import Inbox

_GRACE_SECONDS = 4
_STOPS = (signal.SIGTERM, signal.SIGINT)


def listen(inbox: Inbox) -> None:
    def on_signal(number: int, _: object) -> None:
        if number in _STOPS:
            inbox.stop = True
        else:
            inbox.reload = True
        inbox.ring()

    # A handler runs only once the main thread is back in Python; this pipe is written at once.
    heard, told = os.pipe()
    os.set_blocking(told, False)
    signal.set_wakeup_fd(told)
    Thread(target=_enforce_stop, args=[heard], daemon=True).start()
    for number in (*_STOPS, signal.SIGHUP):
        signal.signal(number, on_signal)


def _enforce_stop(heard: int) -> None:
    """Leaving abruptly loses nothing, since the store and the logs are made to outlive a kill."""
    while os.read(heard, 1)[0] not in _STOPS:
        pass
    time.sleep(_GRACE_SECONDS)
    os._exit(0)
