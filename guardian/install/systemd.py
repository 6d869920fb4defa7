"""The service as a systemd user unit."""

import getpass
import re
from contextlib import suppress
from pathlib import Path

from guardian.errors import UserError
from guardian.install import ledger
from guardian.install.manager import Manager
from guardian.model.paths import config_home, shipped

_UNIT = "guardian.service"
_SIGN = b"\nEnvironmentFile=-%E/guardian/env"


class Systemd(Manager):
    program = ("systemctl", "--user")
    log_hint = "`journalctl --user -u guardian`"

    def __init__(self) -> None:
        self.path = config_home() / "systemd" / "user" / _UNIT
        self._wanted = self.path.with_name("default.target.wants") / _UNIT

    def describe(self, command: list[str], variables: dict[str, str]) -> bytes:
        program, *arguments = map(_quoted, command)
        lines = [" ".join([f"ExecStart={program}", *(word.replace("$", "$$") for word in arguments)])]
        lines += [f"Environment={_quoted(f'{name}={value}')}" for name, value in variables.items()]
        unit = shipped(f"systemd/{_UNIT}").read_text()
        return re.sub(r"(?m)^ExecStart=.*", lambda _: "\n".join(lines), unit).encode()

    def is_ours(self, description: bytes) -> bool:
        return re.search(rb"(?m)^ExecStart=.*\bguardian\"? run\b", description) is not None and _SIGN in description

    def require_session(self) -> None:
        self._do("show-environment")

    def start(self) -> None:
        self._do("daemon-reload")
        ledger.make_folder(self._wanted.parent)  # or systemd makes it, and nobody removes it
        self._do("enable", _UNIT)
        self._ask("reset-failed", _UNIT)  # or starts in quick succession count as a crash loop
        self._do("restart", _UNIT)

    def remove(self) -> None:
        """Also where no manager answers, as over `su`. A daemon that it has started then runs on."""
        with suppress(UserError):
            self._do("disable", "--now", _UNIT)
        self.path.unlink(missing_ok=True)
        self._wanted.unlink(missing_ok=True)
        with suppress(UserError):
            self._do("daemon-reload")

    def state(self) -> str:
        lines = self._do("show", _UNIT, "-p", "UnitFileState,ActiveState").splitlines()
        shown = dict(line.split("=", 1) for line in lines)
        return f"{shown['UnitFileState']}, {shown['ActiveState']}"

    def logout_hint(self) -> str | None:
        if Path("/var/lib/systemd/linger", getpass.getuser()).exists():
            return None
        return "It stops when you log out, unless you run `loginctl enable-linger`."


def _quoted(word: str) -> str:
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%").replace("\n", "\\n")
    return escaped if re.fullmatch(r"[\w/.=-]+", escaped) else f'"{escaped}"'
