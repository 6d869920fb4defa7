"""What a call does, in the terms in which all trackers hear it.

`Effects` holds raw transcript text, so it is read at once and never kept. A `Trace` is what may be kept of a deed.
"""

import posixpath
import re
from functools import lru_cache
from itertools import accumulate
from typing import Literal, NamedTuple

from msgspec import Struct

from guardian.text.bash import Operator, joined
from guardian.text.excerpt import Excerpt
from guardian.text.regexes import Regex
from guardian.text.words import checksum

FileVerb = Literal[
    "read", "edit", "write", "create", "copy", "move", "delete", "make_folder", "stage", "revert", "clean"
]
"""The target is a path. By hand, `edit` changes a part, `write` replaces the whole and `create` makes what was not
there. `copy` is any other way to fill a file, and `move` takes one away. `revert` and `clean` drop uncommitted work."""
OtherVerb = Literal[
    "commit", "push", "force_push", "merge", "pull_request", "skip_hooks", "switch", "stash", "unstash", "drop_stash",
    "drop_data",
]  # fmt: skip
"""The target is a branch, a commit's subject, or blank. `merge` is of a pull request, and `drop_data` of a database."""
Verb = FileVerb | OtherVerb
Place = Literal["project", "scratch", "outside"]

BY_HAND: tuple[Verb, ...] = ("edit", "write", "create")
CHANGING: tuple[Verb, ...] = (*BY_HAND, "copy", "move", "delete")

_TEMPORARY = Regex(r"(?:/private)?/(?:var/)?(?:tmp|folders)/[^*]|\$\{?\w*te?mp|\$\(mktemp", re.IGNORECASE)
_CACHE = Regex(r"__pycache__|\.(?:pytest|mypy|ruff)_cache|\.pyc$|\.DS_Store$")
_HERE = Regex(r"\A\$(?:\{?(?:PWD|\w+_PROJECT_DIR)\b\}?|\((?:pwd|[^)]*--show-toplevel)\))")
_HOME = Regex(r"\A(?:~|\$HOME|\$\{HOME\})(?=/|\Z)")
_HOME_FOLDER = Regex(r"/(?:home|Users)/[^/]+|/root\b")
_NO_CODE = Regex(
    r"\.(?:md|mdx|markdown|rst|adoc|org|txt|log|out|png|jpe?g|gif|pdf|pid|bak|orig|tmp)$|\.(?:sqlite3?|db)(?:-wal|-shm)?$"
    r"|(?:^|/)(?:LICEN[CS]E|NOTICE|README|CHANGELOG|AUTHORS|TODO|\.gitignore)$|^\.git/",
    re.IGNORECASE,
)
_CODE_AS_TEXT = Regex(r"(?:requirements|constraints|CMakeLists)[^/]*\.txt$")
_DEEPEST_FOLDER = 12
_PATH_CHARS = 500


class Run(Struct, frozen=True):
    """One program that a script starts, in one spelling however it was typed."""

    program: str
    """In lower case, without its folder. Where an interpreter is given a script or a module, it is that."""
    path: str
    """The program as it was typed."""
    words: tuple[str, ...]
    """All that follows the program and its `options`."""
    operands: tuple[str, ...]
    flags: frozenset[str]
    """Each alone, in its short and its long form."""
    values: tuple[tuple[str, str], ...]
    """Each flag that is known to take a value, with it. That is then neither an operand nor a flag."""
    options: tuple[str, ...]
    """Those before the subcommand, with their values: `-n prod` in `kubectl -n prod delete pod`."""
    via: tuple[str, ...]
    """What it was started through, outermost first: `sudo`, `uv run`, `python`."""
    env: dict[str, str]
    folder: str
    """Blank for the session's own."""
    place: Place
    code: str
    """The text that it is given to run or to read, by `-c`, `-e` or a here-document."""
    output: str
    """The file that its standard output goes to."""
    then: Operator
    hidden: bool
    """If it failed, the call's exit status might not show it."""
    background: bool
    looks: bool
    """The program changes nothing, though its output may be sent to a file."""

    @property
    def subcommand(self) -> str:
        return self.operands[0] if self.operands else ""

    def values_of(self, *flags: str) -> list[str]:
        return [value for flag, value in self.values if flag in flags]

    @property
    def is_dry(self) -> bool:
        return not self.flags.isdisjoint(("--help", "--version", "--dry-run", "--abort"))


class Deed(Struct, frozen=True):
    verb: Verb
    target: str = ""
    """A path is relative to the project if it lies in it. It is "." for all of it, and blank if it is not known."""
    place: Place = "project"
    order: int = 0
    """Of its run among the call's runs."""
    appends: bool = False
    """It only adds to what the file held."""

    @property
    def is_code(self) -> bool:
        return self.place == "project" and _is_code(self.target)


class Rewrite(Struct, frozen=True):
    """The text of an edit. Of a file that is written whole, what it held before is not known."""

    path: str
    removed: str
    added: str


class Effects(Struct, frozen=True):
    runs: tuple[Run, ...] = ()
    deeds: tuple[Deed, ...] = ()
    rewrites: tuple[Rewrite, ...] = ()
    instant: bool = False
    """It is a script that should be over in a moment."""
    sleep_seconds: float = 0
    root: str | None = None
    """The project's folder, to which its paths are relative."""

    def does(self, *verbs: Verb) -> bool:
        return any(deed.verb in verbs for deed in self.deeds)

    @property
    def changes_folder(self) -> bool:
        return any(run.folder for run in self.runs)

    @property
    def is_one_command(self) -> bool:
        return sum(run.program != "cd" for run in self.runs) == 1

    def paths(self, *verbs: Verb) -> list[str]:
        return [deed.target for deed in self.deeds if deed.verb in verbs and deed.target]


class Trace(Struct, frozen=True):
    verb: Verb
    place: Place
    order: int
    name: Excerpt
    key: int
    """Of its target, or 0 if that is not known."""
    above: tuple[int, ...]
    """The keys of the folders that hold it."""
    is_code: bool

    def covers(self, other: "Trace") -> bool:
        """Whether the other's target is this one's, or lies within it."""
        return bool(self.key) and (self.key == other.key or self.key in other.above)


@lru_cache(maxsize=512)  # an agent comes back to the same files
def trace_of(deed: Deed) -> Trace:
    folders = accumulate(deed.target.split("/", _DEEPEST_FOLDER)[:-1], "{}/{}".format)
    above = (".", *folders) if deed.place == "project" else folders
    key = checksum(deed.target) if deed.target else 0
    return Trace(deed.verb, deed.place, deed.order, Excerpt(deed.target), key, (*map(checksum, above),), deed.is_code)


@lru_cache(maxsize=256)
def _is_code(path: str) -> bool:
    return not _NO_CODE.search(path) or bool(_CODE_AS_TEXT.search(path))


class Location(NamedTuple):
    path: str
    place: Place


def locate(path: str, folder: str, root: str | None) -> Location:
    """A path as a deed has it, given the folder from which it was named and the project's."""
    return _locate(path[:_PATH_CHARS], folder[:_PATH_CHARS], root) if path else Location("", place_of(folder, root))


def place_of(folder: str, root: str | None) -> Place:
    """Of the files in a folder. Those in /tmp are scratch, though /tmp itself is not."""
    return locate("file", folder, root).place


@lru_cache(maxsize=1024)
def _locate(path: str, folder: str, root: str | None) -> Location:
    root = (root or "").replace("\\", "/").rstrip("/")
    home = found[0] if (found := _HOME_FOLDER.match(root)) else "~"
    whole = _HOME.sub(home, _HERE.sub(".", joined(folder, path.replace("\\", "/"))))
    whole = posixpath.normpath(whole if whole.startswith(f"{root}/") else joined(root, whole))
    if root and f"{whole}/".startswith(f"{root}/"):
        whole = whole[len(root) + 1 :] or "."
    elif _TEMPORARY.match(whole):
        return Location(whole, "scratch")
    elif root or whole.startswith(("~", "$", "..", "/tmp")):
        return Location(whole, "outside")
    return Location(whole, "scratch" if _CACHE.search(whole) else "project")
