"""The configuration file: finding it, and turning it into Settings or into a message that names the fix."""

import os
from pathlib import Path

from guardian.errors import UserError
from guardian.model.paths import default_config
from guardian.model.settings import Secret, Settings


def config_path(named: str | None) -> Path:
    return Path(named or os.environ.get("GUARDIAN_CONFIG") or default_config()).expanduser().absolute()


def load(path: Path) -> Settings:
    """Only the default file may be missing: one that was asked for by name must exist."""
    if path != default_config().absolute() and not os.path.lexists(path):
        raise UserError(f"{path}: no such file. Create it with `guardian config init --config {path}`.")
    return load_if_any(path) or Settings()


def load_if_any(path: Path) -> Settings | None:
    """None if the file is missing, or holds nothing but comments."""
    if not os.path.lexists(path):
        return None
    from guardian.config.reader import read_settings  # PyYAML takes longer to import than a check takes

    return read_settings(path)


def secrets_in(settings: Settings) -> list[Secret]:
    wake = settings.nudges.openclaw
    secrets = [settings.heartbeat.url, wake.url, wake.token]
    for channel in settings.alerts.channels:
        secrets += [channel.url, channel.token, *channel.headers.values()]
    return [secret for secret in secrets if secret]
