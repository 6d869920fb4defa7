"""Keeping the daemon running: under systemd, or on macOS under launchd."""

import os
import re
import sys
from pathlib import Path

from guardian.errors import UserError
from guardian.formats import KNOWN
from guardian.hook import lock
from guardian.install import files, launcher, ledger
from guardian.install.launchd import Launchd
from guardian.install.manager import Manager
from guardian.install.systemd import Systemd
from guardian.model.paths import default_config, state_folder, variables_file
from guardian.model.settings import Settings
from guardian.store.folder import require_free_names

_PASSED_ON = ("PATH", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")


def manager() -> Manager:
    return Launchd() if sys.platform == "darwin" else Systemd()


def description(config: Path) -> bytes:
    """With this installation's command, the variables that move folders, and PATH for tmux and command channels."""
    command = [*launcher("guardian", "guardian"), "run"]
    if config != default_config():
        command += ["--config", str(config)]
    names = {name for format in KNOWN for home in format.homes for name, _ in home.overrides}.union(_PASSED_ON)
    return manager().describe(command, {name: os.environ[name] for name in sorted(names) if os.environ.get(name)})


def own_variables() -> dict[str, str]:
    """Those that systemd reads from a file for it."""
    lines = re.findall(r"(?m)^\s*(\w+)\s*=(.*)", files.read_text(variables_file()))
    return {name: value.strip().strip("\"'") for name, value in lines}


def adopt_variables() -> None:
    """So that a command finds the credentials that the service would."""
    os.environ.update({name: value for name, value in own_variables().items() if name not in os.environ})


def is_installed() -> bool:
    system = manager()
    return system.path.is_file() and system.is_ours(system.path.read_bytes())


def is_current() -> bool:
    """Not by its whole text, since the variables differ from one shell to the next."""
    return b"PATH" in manager().path.read_bytes()


def install(config: Path, settings: Settings) -> None:
    system = manager()
    if os.path.lexists(system.path) and not is_installed():
        raise UserError(f"{system.path} is not Guardian's, and was left as it is. Rename it, or use `guardian run`.")
    if lock.is_held(str(state_folder(settings))) and not state().endswith(" active"):
        raise UserError("a Guardian that was started by hand is running. Stop it first.")
    require_free_names(settings)
    system.require_session()
    ledger.make_folder(state_folder(settings).parent)
    files.write_private(system.path, description(config))
    system.start()


def uninstall() -> bool:
    if installed := is_installed():
        manager().remove()
        ledger.tidy()
    return installed


def state() -> str:
    return manager().state() if is_installed() else "not installed"
