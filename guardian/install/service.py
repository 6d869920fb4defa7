"""Keeping the daemon running: under systemd, or on macOS under launchd."""

import os
import sys
from pathlib import Path

from guardian.errors import UserError
from guardian.formats import KNOWN
from guardian.hook import lock
from guardian.install import launcher
from guardian.install.launchd import Launchd
from guardian.install.manager import Manager
from guardian.install.systemd import Systemd
from guardian.model.paths import default_config, state_folder
from guardian.model.settings import Settings

_XDG = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")


def manager() -> Manager:
    return Launchd() if sys.platform == "darwin" else Systemd()


def description(config: Path) -> bytes:
    """With this installation's command, and the variables that move folders."""
    command = [*launcher("guardian", "guardian"), "run"]
    if config != default_config():
        command += ["--config", str(config)]
    names = {name for format in KNOWN for home in format.homes for name, _ in home.overrides}.union(_XDG)
    return manager().describe(command, {name: os.environ[name] for name in sorted(names) if os.environ.get(name)})


def install(config: Path, settings: Settings) -> None:
    if lock.is_held(str(state_folder(settings))) and not state().endswith(" active"):
        raise UserError("a Guardian that was started by hand is running. Stop it first.")
    system = manager()
    system.require_session()
    system.path.parent.mkdir(parents=True, exist_ok=True)
    system.path.write_bytes(description(config))
    system.start()


def uninstall() -> bool:
    if installed := manager().path.exists():
        manager().remove()
    return installed


def state() -> str:
    return manager().state() if manager().path.exists() else "not installed"
