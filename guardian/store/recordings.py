"""The recorders' transcripts. People put their own in the same folder, to have them watched."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from guardian.model.paths import recordings_folder

_NAME = "????????-????-4???-????-????????????.jsonl"
_HEADER = re.compile(rb'\{"ts": "[^"]+", "type": "session", "agent": .*, "window": \w+, "cwd": ')


def own_recordings() -> Iterator[Path]:
    for file in recordings_folder().glob(_NAME):
        with suppress(OSError), open(file, "rb") as opened:
            if _HEADER.match(opened.read(1024)):
                yield file
