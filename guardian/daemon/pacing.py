"""When a channel may next be tried: the hourly cap, and the pause after a failure."""

import math

from guardian.channels import FOR_PROGRAMS
from guardian.channels.base import DeliveryError
from guardian.model.settings import Channel
from guardian.store.health import ChannelHealth
from guardian.text.times import HOUR, MINUTE, local

_MAX_BACKOFF_SECONDS = 5 * MINUTE
_QUICK_TRIES = 4
_GAP_SECONDS = {"telegram": 1}
"""Between two new messages, as the service asks."""
_URGENT_SHARE = 0.25
"""Of the cap, which no other message may use."""


def tries_of_the_hour(health: ChannelHealth, now: float) -> list[float]:
    """Those that failed count too, unless they never reached the service: it may have shown them."""
    return sorted(at for at in (*health.sent_at, *health.failed_at) if 0 <= now - at < HOUR)


def allowed_at(tries: list[float], cap: int, urgent: bool) -> float:
    if not urgent:
        cap = max(1, cap - math.ceil(cap * _URGENT_SHARE))
    return tries[-cap] + HOUR if len(tries) >= cap else 0


def ready_at(channel: Channel, grouped_at: float, tries: list[float]) -> float:
    return max(grouped_at, max(tries, default=0) + _GAP_SECONDS.get(channel.type, 0))


def notes_on_cap(channel: Channel, tries: list[float], now: float) -> tuple[str, ...]:
    """For the message that uses the cap up, so that a person does not take the silence for peace."""
    if len(tries) + 1 < channel.max_per_hour or channel.type in FOR_PROGRAMS:
        return ()
    return (f"This channel has reached `max_per_hour`, and is silent until {local(min([*tries, now]) + HOUR)}.",)


def pause_after(error: DeliveryError, failures: int, tries: list[float], cap: int, now: float) -> float:
    """In a long outage the tries that are left are spread out, so that there is one soon after it ends."""
    pause = min(2.0 ** min(failures, 10), _MAX_BACKOFF_SECONDS)
    if error.reached and failures >= _QUICK_TRIES and tries and 2 * len(tries) > cap:
        pause = max(pause, (tries[0] + HOUR - now) / (max(0, cap - len(tries)) + 1))
    return max(pause, min(error.retry_after, HOUR))
