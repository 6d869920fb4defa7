"""The hook's end of the line to the daemon: may this agent go on, and has its user answered from the phone?

The daemon decides, since it knows the session. `guardian-hook` imports this module, so it must stay light.
"""

import os

from guardian.hook import own

SOCKET = f"{own.FOLDER}/hook.sock"
BRAKING, ANSWERING = f"{own.FOLDER}/braking", f"{own.FOLDER}/answering"
"""Files that exist while the brake is enabled for any folder, and while any channel takes answers.
Without them the hook has nothing to ask."""
MAX_BYTES = 4 << 20
PATIENCE_SECONDS = 3
HOLD_ON = b"\n"
"""The daemon's first word when the answer is the user's to give, and may take hours."""


def address(folder: str, descriptor: int) -> str:
    """A socket's path is limited to about 100 bytes, so a long one is reached through its open folder."""
    path = os.path.join(folder, SOCKET)
    return path if len(os.fsencode(path)) < 100 else f"/proc/self/fd/{descriptor}/{SOCKET}"


def ask(folder: str, question: bytes) -> bytes:
    """The daemon's answer, which is empty if it has none. Raises OSError if it says nothing in time."""
    import _socket  # `socket` takes as long to import as all the rest of the hook

    descriptor, connection = os.open(folder, os.O_RDONLY), _socket.socket(_socket.AF_UNIX)
    try:
        connection.settimeout(PATIENCE_SECONDS)
        connection.connect(address(folder, descriptor))
        connection.sendall(question)
        connection.shutdown(_socket.SHUT_WR)
        first = connection.recv(1)
        if first == HOLD_ON and not _outwait(connection.fileno()):
            return b""
        return first.removeprefix(HOLD_ON) + b"".join(iter(lambda: connection.recv(1 << 16), b""))
    finally:
        connection.close()
        os.close(descriptor)


def _outwait(connection: int) -> bool:
    """Until the daemon speaks or hangs up. False if the agent is killed first, which only closes our output."""
    import select

    watched = select.poll()
    watched.register(connection, select.POLLIN)
    watched.register(1, select.POLLHUP)
    return 1 not in dict(watched.poll())
