"""What Guardian needs of the system's service manager."""

import subprocess
from abc import ABC, abstractmethod
from pathlib import Path

from guardian.errors import UserError

RUNNING = "enabled, active"
_WITHOUT = "use `guardian run`, or `guardian run --once` from cron"


class Manager(ABC):
    program: tuple[str, ...]
    path: Path
    """The file that describes the service."""
    log_hint: str
    """Where the daemon's own output is."""

    @abstractmethod
    def describe(self, command: list[str], variables: dict[str, str]) -> bytes:
        """The content of `path`."""

    @abstractmethod
    def is_ours(self, description: bytes) -> bool:
        """Other programs are called guardian too."""

    @abstractmethod
    def require_session(self) -> None:
        """Raises where the user has no session with the manager."""

    @abstractmethod
    def start(self) -> None:
        """Now, afresh, and at every login."""

    @abstractmethod
    def remove(self) -> None:
        """Stop it, and delete its files."""

    @abstractmethod
    def state(self) -> str:
        """In systemd's two words, such as `RUNNING`."""

    @abstractmethod
    def logout_hint(self) -> str | None:
        """None if it outlives a logout."""

    def _ask(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run([*self.program, *arguments], capture_output=True, text=True, timeout=120)
        except (OSError, subprocess.TimeoutExpired):
            raise UserError(f"{self.program[0]} does not answer here, so {_WITHOUT}.") from None

    def _do(self, *arguments: str) -> str:
        done = self._ask(*arguments)
        if done.returncode:
            raise UserError(f"`{' '.join(done.args)}` failed: {done.stderr.strip()}\nWithout a service, {_WITHOUT}.")
        return done.stdout
