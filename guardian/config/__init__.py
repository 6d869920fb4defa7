"""The configuration file: finding it, and turning it into Settings or into a message that names the fix."""

import os
from pathlib import Path

from guardian.errors import UserError
from guardian.model.paths import default_config
from guardian.model.settings import Settings


def config_path(named: str | None) -> Path:
    return Path(named or os.environ.get("GUARDIAN_CONFIG") or default_config()).expanduser().absolute()


def load(path: Path) -> Settings:
    """Only the default file may be missing: one that was asked for by name must exist."""
    if os.path.lexists(path):
        from guardian.config.reader import read_settings  # PyYAML takes longer to import than a check takes

        return read_settings(path)
    if path != default_config().absolute():
        raise UserError(f"{path}: no such file. Create it with `guardian config init --config {path}`.")
    return Settings()
