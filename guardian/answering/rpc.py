"""JSON-RPC over a WebSocket on a Unix socket, as Codex's daemon speaks it."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from typing import TYPE_CHECKING, Any

import msgspec

from guardian import __version__
from guardian.errors import UserError

if TYPE_CHECKING:
    from websockets.sync.client import ClientConnection

Packet = dict[str, Any]
_PATIENCE_SECONDS = 3
_MAX_BYTES = 64 << 20


class Link:
    def __init__(self, connection: "ClientConnection") -> None:
        self._connection, self._numbers = connection, count()
        self.heard: list[Packet] = []
        """The other side's own requests and notices."""

    def call(self, method: str, params: Packet) -> Packet:
        name = f"guardian-{next(self._numbers)}"
        self._send({"id": name, "method": method, "params": params})
        reply = self._receive(lambda message: message.get("id") == name, _PATIENCE_SECONDS) or {}
        if "result" not in reply:
            raise UserError(f"Codex {'refused' if reply else 'did not answer'} {method}")
        return dict(reply["result"])

    def notify(self, method: str) -> None:
        self._send({"method": method})

    def respond(self, number: object, result: Packet) -> None:
        self._send({"id": number, "result": result})

    def expect(self, wanted: Callable[[Packet], bool], seconds: float) -> Packet | None:
        """The first such request or notice, which may have come already."""
        earlier = next(filter(wanted, self.heard), None)
        return earlier or self._receive(lambda message: "method" in message and wanted(message), seconds)

    def _send(self, message: Packet) -> None:
        self._connection.send(msgspec.json.encode(message).decode())

    def _receive(self, wanted: Callable[[Packet], bool], seconds: float) -> Packet | None:
        deadline = time.monotonic() + seconds
        with suppress(TimeoutError):
            while (left := deadline - time.monotonic()) > 0:
                message = msgspec.json.decode(self._connection.recv(left), type=Packet)
                if "method" in message:
                    self.heard.append(message)
                if wanted(message):
                    return message
        return None


@contextmanager
def linked(path: str) -> Iterator[Link | None]:
    """None if nothing listens there."""
    from websockets.sync.client import unix_connect  # only those who run Codex pay for it

    try:
        connection = unix_connect(
            os.path.realpath(path),
            compression=None,
            max_size=_MAX_BYTES,
            open_timeout=_PATIENCE_SECONDS,
            close_timeout=0.1,
        )
    except (FileNotFoundError, ConnectionRefusedError):
        connection = None
    if connection is None:
        yield None
        return
    with connection:
        link = Link(connection)
        link.call("initialize", {"clientInfo": {"name": "guardian", "version": __version__}})
        link.notify("initialized")
        yield link
