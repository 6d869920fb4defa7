"""Where Guardian's own files are."""

import os
from pathlib import Path

from guardian.model.settings import Settings


def config_home() -> Path:
    return _xdg("XDG_CONFIG_HOME", "~/.config")


def default_config() -> Path:
    return config_home() / "guardian" / "guardian.yaml"


def variables_file() -> Path:
    return default_config().with_name("env")


def state_folder(settings: Settings) -> Path:
    return Path(settings.state_dir) if settings.state_dir else _xdg("XDG_STATE_HOME", "~/.local/state") / "guardian"


def recordings_folder() -> Path:
    return _xdg("XDG_DATA_HOME", "~/.local/share") / "guardian" / "recordings"


def shipped(name: str) -> Path:
    """A file that a wheel carries inside the package, and a checkout at its top."""
    package = Path(__file__).parent.parent
    return packed if (packed := package / "_shipped" / name).exists() else package.parent / name


def _xdg(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser()
