"""A desktop notification: over D-Bus, or through osascript on macOS."""

import html
import os
import sys
from pathlib import Path

from jeepney import DBusAddress, MessageType, new_method_call
from jeepney.io.blocking import open_dbus_connection

from guardian.channels import command
from guardian.channels.base import DeliveryError
from guardian.channels.message import Message
from guardian.model.settings import Channel

_BODY_CHARS = 1000
_URGENCIES = {"low": 0, "usual": 1, "high": 2}
_SERVICE = "org.freedesktop.Notifications"
# The texts are arguments, so that they are never read as script.
_APPLESCRIPT = b"on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"


def send(channel: Channel, message: Message) -> None:
    body = message.body(_BODY_CHARS)
    if sys.platform == "darwin":
        command.run(["osascript", "-", f"Guardian: {message.title}", body], _APPLESCRIPT, channel.timeout)
    else:
        _notify(message.title, body, _URGENCIES[message.priority], channel.timeout)


def _notify(title: str, body: str, urgency: int, timeout: float) -> None:
    usual = Path(os.environ.get("XDG_RUNTIME_DIR", "/nonexistent"), "bus")
    if not (where := os.environ.get("DBUS_SESSION_BUS_ADDRESS") or (usual.exists() and f"unix:path={usual}")):
        raise DeliveryError("there is no desktop session (DBUS_SESSION_BUS_ADDRESS is not set)")
    address = DBusAddress("/org/freedesktop/Notifications", bus_name=_SERVICE, interface=_SERVICE)
    hints = {"urgency": ("y", urgency)}
    fields: tuple[object, ...] = ("Guardian", 0, "dialog-warning", title, html.escape(body, quote=False), [], hints, -1)
    with open_dbus_connection(where, auth_timeout=timeout) as bus:
        reply = bus.send_and_get_reply(new_method_call(address, "Notify", "susssasa{sv}i", fields), timeout=timeout)
    if reply.header.message_type is MessageType.error:
        raise DeliveryError("no notification service answered on the session bus")
