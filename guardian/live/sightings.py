"""What can be learnt of an agent's process only while it runs, and what that says of its end."""

import os
from contextlib import suppress
from typing import Self

from msgspec import Struct

from guardian.live import processes, signs, terminals
from guardian.live.processes import Process
from guardian.live.signs import Sign
from guardian.meaning.conversation import Conversation
from guardian.states.context import AgentTerminal


class Sighting(Struct):
    sign: Sign
    terminal: AgentTerminal | None = None
    tty_stamp: int = 0
    """Tells its terminal from a later one that gets the same name."""
    shell: Process | None = None
    ended_at: float = 0
    """When the process was found to have left the session."""
    hung_up: bool | None = None
    """Whether a closing terminal ended it, if its exit status is known."""

    @classmethod
    def of(cls, sign: Sign, process: Process, session: Conversation) -> Self:
        sighting = cls(sign, shell=terminals.shell_of(process))
        sighting.find_terminal(process, session)
        return sighting

    def find_terminal(self, process: Process, session: Conversation) -> None:
        """Codex may work in a server that its terminals share. Then only the folder tells which is the session's."""
        is_shared = session.format == "codex" and processes.is_codex_server(process)
        clients = signs.by_folder(session) if is_shared else [process]
        found = [terminal for client in clients if (terminal := terminals.terminal_of(client))]
        self.terminal = found[0] if len(found) == 1 else None
        self.tty_stamp = self._tty_stamp_now()

    def lost_terminal(self, session: Conversation) -> bool:
        """Whether the process went because its terminal was closed."""
        if self.hung_up:
            return True
        if self.shell:
            return not self.shell.is_running()
        if self.hung_up is False or session.format == "claude-code":  # which takes its marker away at a close
            return False
        # A terminal goes with its only program, also after a crash. But a close is far the likelier.
        return self._tty_stamp_now() != self.tty_stamp

    def _tty_stamp_now(self) -> int:
        with suppress(OSError):
            return os.stat(self.terminal.tty).st_ctime_ns if self.terminal else 0
        return 0
