"""When a channel may next be tried: the hourly cap, and the pause after a failure."""

import math

from guardian.channels.base import DeliveryError
from guardian.store.health import ChannelHealth
from guardian.text.times import HOUR, MINUTE

_MAX_BACKOFF_SECONDS = 5 * MINUTE
_QUICK_TRIES = 4
_URGENT_SHARE = 0.25
"""Of the cap, which no other message may use."""


def tries_of_the_hour(health: ChannelHealth, now: float) -> list[float]:
    """Those that failed count too, unless they never reached the service: it may have shown them."""
    return sorted(at for at in (*health.sent_at, *health.failed_at) if 0 <= now - at < HOUR)


def allowed_at(tries: list[float], cap: int, urgent: bool) -> float:
    if not urgent:
        cap = max(1, cap - math.ceil(cap * _URGENT_SHARE))
    return tries[-cap] + HOUR if len(tries) >= cap else 0


def pause_after(error: DeliveryError, failures: int, tries: list[float], cap: int, now: float) -> float:
    """In a long outage the tries that are left are spread out, so that there is one soon after it ends."""
    pause = min(2.0 ** min(failures, 10), _MAX_BACKOFF_SECONDS)
    if error.reached and failures >= _QUICK_TRIES and tries and 2 * len(tries) > cap:
        pause = max(pause, (tries[0] + HOUR - now) / (max(0, cap - len(tries)) + 1))
    return max(pause, min(error.retry_after, HOUR))
