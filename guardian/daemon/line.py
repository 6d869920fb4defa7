"""The daemon's end of the brake's line. Threads take the questions, and the worker answers them."""

import os
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from socket import AF_UNIX, SHUT_RDWR, socket
from threading import Thread

import msgspec
import structlog

from guardian.engine.brake import Answer, Question
from guardian.errors import reason
from guardian.follow.decoding import decode
from guardian.hook import line
from guardian.store.database import StoreError

log = structlog.get_logger()


class BrakeLine:
    def __init__(self, folder: Path, armed: bool, ring: Callable[[], None]) -> None:
        self._folder, self._ring = folder, ring
        self._waiting: SimpleQueue[tuple[Question, Future[Answer | None]]] = SimpleQueue()
        self._clear_away()
        self._listener, descriptor = socket(AF_UNIX), os.open(folder, os.O_RDONLY)
        try:
            self._listener.bind(line.address(str(folder), descriptor))
        finally:
            os.close(descriptor)
        (folder / line.SOCKET).chmod(0o600)
        self._listener.listen()
        if armed:
            (folder / line.ARMED).touch(0o600)
        Thread(target=self._listen, daemon=True).start()

    def serve(self, answer: Callable[[Question], Answer | None]) -> None:
        for _ in range(self._waiting.qsize()):
            question, reply = self._waiting.get()
            if not reply.set_running_or_notify_cancel():
                continue
            try:
                reply.set_result(answer(question))
            except StoreError:
                reply.set_result(None)
                raise
            except Exception as error:  # noqa: BLE001 (the brake fails open)
                reply.set_result(None)
                log.error("brake_failed", reason=reason(error))

    def close(self) -> None:
        with suppress(OSError):
            self._clear_away()
            self._listener.shutdown(SHUT_RDWR)  # which ends `accept`
        self._listener.close()

    def _clear_away(self) -> None:
        for name in (line.ARMED, line.SOCKET):
            (self._folder / name).unlink(missing_ok=True)

    def _listen(self) -> None:
        with suppress(OSError):
            while True:
                Thread(target=self._attend, args=[self._listener.accept()[0]], daemon=True).start()

    def _attend(self, connection: socket) -> None:
        reply: Future[Answer | None] = Future()
        with connection, connection.makefile("rb") as incoming, suppress(OSError, ValueError, RecursionError):
            connection.settimeout(line.PATIENCE_SECONDS)
            self._waiting.put((msgspec.convert(decode(incoming.read(line.MAX_BYTES)), Question), reply))
            self._ring()
            if answer := reply.result(line.PATIENCE_SECONDS):
                connection.sendall(msgspec.json.encode(answer))
        reply.cancel()  # the hook has given up, so a hold or a refusal would be used up unheard
