"""The systemd user service."""

import getpass
import os
import re
import subprocess
from pathlib import Path

from guardian.errors import UserError
from guardian.formats import KNOWN
from guardian.install import launcher
from guardian.model.paths import config_home, default_config, shipped

UNIT = "guardian.service"
LINGER_HINT = "It stops when you log out, unless you run `loginctl enable-linger`."


def unit_path() -> Path:
    return config_home() / "systemd" / "user" / UNIT


def unit_text(config: Path) -> str:
    """The shipped unit, with this installation's command and the variables that move folders."""
    command = [*launcher("guardian", "guardian"), "run"] + ["--config", str(config)] * (config != default_config())
    names = {name for format in KNOWN for home in format.homes for name, _ in home.overrides}
    variables = sorted(name for name in names | {"XDG_CONFIG_HOME", "XDG_STATE_HOME"} if os.environ.get(name))
    lines = [
        "ExecStart="
        + " ".join(_quoted(word) if n == 0 else _quoted(word).replace("$", "$$") for n, word in enumerate(command))
    ]
    lines += [f"Environment={_quoted(f'{name}={os.environ[name]}')}" for name in variables]
    return re.sub(r"(?m)^ExecStart=.*", lambda _: "\n".join(lines), shipped(f"systemd/{UNIT}").read_text())


def install(config: Path) -> None:
    _systemctl("show-environment")  # fails, and leaves nothing behind, where there is no user manager
    unit_path().parent.mkdir(parents=True, exist_ok=True)
    unit_path().write_text(unit_text(config))
    _systemctl("daemon-reload")
    _systemctl("enable", UNIT)
    _systemctl("restart", UNIT)


def uninstall() -> bool:
    if not unit_path().exists():
        return False
    _systemctl("disable", "--now", UNIT)
    unit_path().unlink()
    _systemctl("daemon-reload")
    return True


def state() -> str:
    """`not installed`, or systemd's two words, such as `enabled, active`."""
    if not unit_path().exists():
        return "not installed"
    shown = dict(
        line.split("=", 1) for line in _systemctl("show", UNIT, "-p", "UnitFileState,ActiveState").splitlines()
    )
    return f"{shown['UnitFileState']}, {shown['ActiveState']}"


def lingers() -> bool:
    return Path("/var/lib/systemd/linger", getpass.getuser()).exists()


def _systemctl(*arguments: str) -> str:
    try:
        done = subprocess.run(["systemctl", "--user", *arguments], capture_output=True, text=True, timeout=120)
    except (OSError, subprocess.TimeoutExpired):
        raise UserError(
            "systemd does not answer here. Use `guardian run`, or `guardian run --once` from cron."
        ) from None
    if done.returncode:
        raise UserError(
            f"`systemctl --user {' '.join(arguments)}` failed: {done.stderr.strip()}\n"
            "Without a systemd user session, use `guardian run`, or `guardian run --once` from cron."
        )
    return done.stdout


def _quoted(word: str) -> str:
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%").replace("\n", "\\n")
    return escaped if re.fullmatch(r"[\w/.=-]+", escaped) else f'"{escaped}"'
