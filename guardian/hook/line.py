"""The hook's end of the line to the daemon, on which it asks whether the brake lets an agent go on.

The daemon decides, since it knows the session. `guardian-hook` imports this module, so it must stay light.
"""

import os

SOCKET = "brake.sock"
ARMED = "brake.armed"
"""A file that exists while the brake is enabled for any folder. Without it the hook has nothing to ask."""
MAX_BYTES = 4 << 20
PATIENCE_SECONDS = 3


def address(folder: str, descriptor: int) -> str:
    """A socket's path is limited to about 100 bytes, so a long one is reached through its open folder."""
    path = os.path.join(folder, SOCKET)
    return path if len(os.fsencode(path)) < 100 else f"/proc/self/fd/{descriptor}/{SOCKET}"


def ask(folder: str, question: bytes) -> bytes:
    """The daemon's answer, which is empty if it has no objection. Raises OSError if it gives none in time."""
    import _socket  # `socket` takes as long to import as all the rest of the hook

    descriptor, connection = os.open(folder, os.O_RDONLY), _socket.socket(_socket.AF_UNIX)
    try:
        connection.settimeout(PATIENCE_SECONDS)
        connection.connect(address(folder, descriptor))
        connection.sendall(question)
        connection.shutdown(_socket.SHUT_WR)
        return b"".join(iter(lambda: connection.recv(1 << 16), b""))
    finally:
        connection.close()
        os.close(descriptor)
