"""Telling systemd that the daemon is ready, alive or stopping. Elsewhere this does nothing."""

import os
import socket
from contextlib import suppress


def notify(state: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as connection:
            connection.setblocking(False)
            connection.sendto(state.encode(), "\0" + address[1:] if address.startswith("@") else address)


def ping_seconds() -> float:
    """How often to show a sign of life: well within the watchdog's limit, if there is one."""
    limit = os.environ.get("WATCHDOG_USEC", "")
    return min(60, int(limit) / 3e6) if limit.isdecimal() and int(limit) else 60
