"""The service as a launchd agent, on macOS."""

import os
import plistlib
import re
import time
from pathlib import Path

from guardian.install import ledger
from guardian.install.manager import RUNNING, Manager

LABEL = "local.guardian"
_EXIT_SECONDS = 20


class Launchd(Manager):
    program = ("launchctl",)

    def __init__(self) -> None:
        self.path = Path.home() / "Library" / "LaunchAgents" / f"{LABEL}.plist"
        self._log = Path.home() / "Library" / "Logs" / "guardian.log"
        self.log_hint = str(self._log)
        self._domain = f"gui/{os.getuid()}"
        self._service = f"{self._domain}/{LABEL}"

    def describe(self, command: list[str], variables: dict[str, str]) -> bytes:
        return plistlib.dumps(
            {
                "Label": LABEL,
                "ProgramArguments": command,
                "EnvironmentVariables": variables,
                "RunAtLoad": True,
                "KeepAlive": {"SuccessfulExit": False},
                "ThrottleInterval": 30,
                "ExitTimeOut": _EXIT_SECONDS,
                "Nice": 10,
                "Umask": 0o077,
                "StandardOutPath": str(self._log),
                "StandardErrorPath": str(self._log),
            }
        )

    def is_ours(self, description: bytes) -> bool:
        return re.search(rb"\bguardian</string>\s*<string>run</string>", description) is not None

    def require_session(self) -> None:
        self._do("print", self._domain)

    def start(self) -> None:
        self._stop()
        ledger.make_folder(self._log.parent)
        self._log.touch(0o600)
        self._do("enable", self._service)
        self._do("bootstrap", self._domain, str(self.path))

    def remove(self) -> None:
        self._stop()
        self.path.unlink()
        self._log.unlink(missing_ok=True)

    def state(self) -> str:
        shown = self._ask("print", self._service)
        if shown.returncode:
            return "disabled, inactive"
        return RUNNING if "state = running" in shown.stdout else "enabled, inactive"

    def logout_hint(self) -> str | None:
        return "It stops when you log out, but not when the screen locks."

    def _is_loaded(self) -> bool:
        return not self._ask("print", self._service).returncode

    def _stop(self) -> None:
        """`bootout` may return before the service is gone, and until then `bootstrap` fails."""
        if self._is_loaded():
            self._ask("bootout", self._service)
        deadline = time.monotonic() + _EXIT_SECONDS
        while self._is_loaded() and time.monotonic() < deadline:
            time.sleep(0.1)
