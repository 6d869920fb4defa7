"""The daemon's end of the hook's line. It takes questions, and never an answer."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from socket import AF_UNIX, SHUT_RDWR, socket
from threading import Thread

import msgspec

from guardian.engine.brake import HookInput
from guardian.follow.decoding import decode
from guardian.hook import line, own

Attendant = Callable[[HookInput, socket], None]
"""Writes the answer, if there is one. It has a thread to itself, and the line is hung up when it returns."""


class HookLine:
    def __init__(self, folder: Path, armed: Iterable[str], attendant: Attendant) -> None:
        self._folder, self._attendant = folder, attendant
        own.make_folder(own.path(str(folder)))
        self._clear_away()
        self._listener, descriptor = socket(AF_UNIX), os.open(folder, os.O_RDONLY)
        try:
            self._listener.bind(line.address(str(folder), descriptor))
        finally:
            os.close(descriptor)
        (folder / line.SOCKET).chmod(0o600)
        self._listener.listen()
        for name in armed:
            (folder / name).touch(0o600)
        Thread(target=self._listen, daemon=True).start()

    def close(self) -> None:
        with suppress(OSError):
            self._clear_away()
            self._listener.shutdown(SHUT_RDWR)  # which ends `accept`
        self._listener.close()

    def _clear_away(self) -> None:
        for name in (line.BRAKING, line.ANSWERING, line.SOCKET):
            (self._folder / name).unlink(missing_ok=True)

    def _listen(self) -> None:
        with suppress(OSError):
            while True:
                Thread(target=self._attend, args=[self._listener.accept()[0]], daemon=True).start()

    def _attend(self, connection: socket) -> None:
        # Whatever goes wrong, the hook hears nothing, and the agent goes on.
        with connection, connection.makefile("rb") as incoming, suppress(Exception):
            connection.settimeout(line.PATIENCE_SECONDS)
            self._attendant(msgspec.convert(decode(incoming.read(line.MAX_BYTES)), HookInput), connection)
