"""A look at the end of a transcript, where an agent shows what it made of an answer."""

import os
from contextlib import suppress
from typing import Any

from guardian.follow.decoding import BAD_RECORD, decode

_TAIL_BYTES = 2 << 20


def latest(path: str, mark: str, after: int = 0) -> list[dict[str, Any]]:
    """The records near the end that hold this mark, newest first. `after` is an earlier size of the file."""
    with open(path, "rb") as file:
        file.seek(max(after, os.path.getsize(path) - _TAIL_BYTES))
        lines = file.read().splitlines()
    records, wanted = [], mark.encode()
    for line in reversed(lines):
        if wanted in line:
            with suppress(*BAD_RECORD):  # the first may be cut, and the last half written
                records.append(dict(decode(line)))
    return records
