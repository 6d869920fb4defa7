"""Requests that nothing waits for: the heartbeat, and nudges for OpenClaw."""

from threading import Thread

import msgspec
import structlog

from guardian.channels.base import DeliveryError, reveal
from guardian.engine.nudger import WakeUp
from guardian.model.settings import Secret, Settings

_TIMEOUT_SECONDS = 10
log = structlog.get_logger()


class Pings:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._threads: dict[str, Thread] = {}
        self.problems: dict[str, str] = {}

    def heartbeat(self) -> None:
        running = self._threads.get("heartbeat")
        if self._settings.heartbeat.url and not (running and running.is_alive()):
            self._start("heartbeat", self._settings.heartbeat.url, None, None)

    def wake(self, wake: WakeUp) -> None:
        hook = self._settings.nudges.openclaw
        body = msgspec.json.encode({"text": wake.text, "mode": "next-heartbeat", "agentId": wake.agent})
        self._start("OpenClaw's webhook", hook.url, body, hook.token)

    def settle(self) -> None:
        for thread in self._threads.values():
            thread.join(_TIMEOUT_SECONDS)

    def _start(self, name: str, url: Secret | None, body: bytes | None, token: Secret | None) -> None:
        self._threads[name] = Thread(target=self._send, args=(name, url, body, token), daemon=True)
        self._threads[name].start()

    def _send(self, name: str, url: Secret | None, body: bytes | None, token: Secret | None) -> None:
        from guardian.channels import http  # requests is heavy, and most daemons never need it

        try:
            headers = {"Authorization": Secret(f"Bearer {reveal(token)}")} if token else {}
            http.request(reveal(url), body, headers, _TIMEOUT_SECONDS)
        except DeliveryError as error:
            self.problems = {**self.problems, name: str(error)}
            log.warning("ping_failed", to=name, reason=str(error))
        else:
            self.problems = {other: why for other, why in self.problems.items() if other != name}
