"""Finding the files that fit a pattern. The standard library's scan runs round links that loop, and hides errors."""

import errno
import os
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from stat import S_ISDIR, S_ISREG

from guardian.errors import reason
from guardian.text.wildcards import fits, has_wildcard

Identity = tuple[int, int]
"""Device and inode, which all the paths to one file share."""


@dataclass
class Scan:
    """One search of the disk, and what it met on the way."""

    unreadable: dict[str, str] = field(default_factory=dict)
    """Folders, each with the reason."""
    links: set[str] = field(default_factory=set)
    """The linked folders that it went into."""
    paths: dict[Identity | str, str] = field(default_factory=dict)
    """The one path that was chosen for each file."""

    def files(self, folder: str, pattern: Sequence[str]) -> Iterator[str]:
        """The regular files below a folder that match a pattern, which is split at its slashes."""
        head, rest = pattern[0], pattern[1:]
        if head == "**":
            for below in self._tree(folder):
                yield from self.files(below, rest or ["*"])
        elif rest:
            for path in self._children(folder, head, folders=True):
                if os.path.islink(path):
                    self.links.add(path)
                yield from self.files(path, rest)
        else:
            yield from self._children(folder, head, folders=False)

    def _tree(self, top: str) -> Iterator[str]:
        """Each folder once. Links come last, so that a folder keeps its own name."""
        waiting, seen = deque([top]), set()
        while waiting:
            folder = waiting.popleft()
            if (identity := identity_of(folder)) in seen:
                continue
            seen.add(identity)
            yield folder
            if folder != top and os.path.islink(folder):
                self.links.add(folder)
            for path in sorted(self._children(folder, "*", folders=True)):
                if not os.path.islink(path):
                    waiting.appendleft(path)
                elif not _leads_up(path):
                    waiting.append(path)

    def _children(self, folder: str, wanted: str, folders: bool) -> list[str]:
        try:
            if not has_wildcard(wanted):
                mode = os.stat(path := os.path.join(folder, wanted)).st_mode
                return [path] if (S_ISDIR if folders else S_ISREG)(mode) else []
            os.stat(os.path.join(folder, "."))  # a folder may list its files and yet deny them
            with os.scandir(folder) as entries:
                return [entry.path for entry in entries if _is_kind(entry, folders) and fits(entry.name, wanted)]
        except OSError as error:
            if not is_absence(error) and not folder.endswith("/lost+found"):
                self.unreadable[folder] = reason(error)
            return []


def identity_of(path: str) -> Identity | None:
    try:
        stat = os.stat(path)
    except OSError:
        return None
    return stat.st_dev, stat.st_ino


def is_absence(error: OSError) -> bool:
    """Whether it says that no such file is there, as opposed to one that cannot be seen."""
    return error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.EINVAL, errno.ENAMETOOLONG)


def _is_kind(entry: os.DirEntry[str], folder: bool) -> bool:
    try:
        return entry.is_dir() if folder else entry.is_file()
    except OSError:  # a link that loops
        return False


def _leads_up(link: str) -> bool:
    target = os.path.realpath(link)
    return os.path.commonpath([target, os.path.realpath(os.path.dirname(link))]) == target
