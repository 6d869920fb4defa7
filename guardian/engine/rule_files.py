"""The instruction files of a project as they are now, for `guardian rules` and `guardian doctor`."""

import os

from guardian.engine.disk import LocalDisk
from guardian.engine.fold import walk
from guardian.events import Instructions
from guardian.follow.discovery import Transcript, search_paths
from guardian.model.settings import Settings
from guardian.states.rules.loaders import MAX_FILES, loaded_files

TOO_MANY = f"only an agent's first {MAX_FILES} files are read"


def files_of(format: str, project: str | None, transcript: str, listed: bool = False) -> dict[str, str]:
    """Those that one client loads, each with why it is not read whole, if it is not."""
    disk = LocalDisk()
    paths = loaded_files(format, project, transcript, disk, listed)
    return {path: disk.fault(path) if n < MAX_FILES else TOO_MANY for n, path in enumerate(paths)}


def files_in(project: str) -> dict[str, str]:
    """Likewise, those that any client would load there."""
    distinct: dict[str, tuple[str, str]] = {}
    for place in search_paths(Settings()):
        for path, fault in files_of(place.source.format, project, str(place)).items():
            distinct.setdefault(os.path.realpath(path), (path, fault))  # CLAUDE.md is often a link to AGENTS.md
    return dict(distinct.values())


def recorded_in(transcript: Transcript) -> dict[str, str]:
    """The text of each file that the client wrote into the transcript."""
    events = (event for _, entry in walk(transcript) if entry for event in entry.events)
    return {event.path: event.text for event in events if isinstance(event, Instructions)}
