"""The configuration file of a running daemon, which is edited under its hands."""

import os
import time
from pathlib import Path

from guardian import config
from guardian.errors import UserError
from guardian.model.settings import Settings

_SAVE_SECONDS = 0.1
"""An editor may empty a file, or move it away, before it writes the new one."""
_MAX_SAVES = 20


class ConfigFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._seen = self._signature()

    def has_changed(self) -> bool:
        return self._signature() != self._seen

    def reload(self, current: Settings) -> Settings:
        """Raises UserError. A file that says nothing is taken for one that is being replaced."""
        for _ in range(_MAX_SAVES):
            if not self.has_changed():
                break
            self._seen = self._signature()
            time.sleep(_SAVE_SECONDS)
        if settings := config.load_if_any(self.path):
            return settings
        if current == Settings():
            return current
        raise UserError(f"{self.path} is empty or missing. To run on the defaults, restart the daemon.")

    def _signature(self) -> tuple[int, ...]:
        try:
            stat = os.stat(self.path)
        except OSError:
            return ()
        return stat.st_ino, stat.st_ctime_ns, stat.st_size
