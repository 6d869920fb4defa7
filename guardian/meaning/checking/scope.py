"""How much of a project a check looks at, so that a narrow pass is not taken to mend a wide failure."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from itertools import accumulate

from msgspec import Struct

from guardian.meaning.effects import Run
from guardian.text.words import checksum

_NAMING = frozenset(
    "-k -t -g -R -e -run --run --grep --filter -F --tests --testNamePattern --test-name-pattern --example --name"
    " -Dtest --package --workspace -w -pl --project --test --only --tag --select".split()
)
"""Options whose value picks what is run."""
_LIMITING = frozenset("-m -E --deselect --ignore --exclude --skip -skip --grep-invert --shard".split())
"""Options whose value leaves something out."""
_NARROWING = frozenset("--lf --last-failed --onlyChanged --changed --only-failures --failed --lib --doc -short".split())
_VALUED = frozenset(
    "-c -o -W -r -n -j -p -f --config --tb --reporter --format --output-format --cov --cov-report --color --timeout"
    " -timeout --rootdir --target --module --moduleResolution --features -tags -project -scheme -destination"
    " -configuration --configuration --verbosity --logger --test-dir --manifest-path -bench".split()
)
"""Options whose value says nothing of the scope."""
_MAY_NARROW = re.compile(
    r"filter|pattern|match|only|exclude|ignore|skip|^\w*(?:test|spec|file|pkg|args)", re.IGNORECASE
)
_ALTERNATIVES = re.compile(r"\||,| or ")
_ALL_OF_A_FOLDER = re.compile(r"(?:(?:^|/)(?:\.\.\.|\*+|tests?|spec|__tests__|src))*/?$")
_PATH = re.compile(r"/|^\.|\.\w+(?:$|:)")
_MAX_ARGUMENTS, _DEEPEST, _ARGUMENT_CHARS = 40, 10, 300


class Scope(Struct, frozen=True, omit_defaults=True):
    """All of it is checksums. Where a field is empty, the check is not narrowed in that way."""

    paths: tuple[tuple[int, ...], ...] = ()
    """Each as the folders down to it, and then itself."""
    names: frozenset[int] = frozenset()
    limits: frozenset[int] = frozenset()

    def covers(self, other: "Scope") -> bool:
        own = {path[-1] for path in self.paths}
        has_paths = not own or (bool(other.paths) and not any(map(own.isdisjoint, other.paths)))
        has_names = not self.names or (bool(other.names) and other.names <= self.names)
        return has_paths and has_names and self.limits <= other.limits


def scope_of(run: Run, arguments: Sequence[str], limits: Iterable[str] = ()) -> Scope:
    paths: list[str] = []
    names: list[str] = []
    left_out = [*limits]
    words = [word[:_ARGUMENT_CHARS] for word in (*run.options, *arguments)[:_MAX_ARGUMENTS]][::-1]
    while words:
        word = words.pop()
        option, equals, value = word.partition("=")
        role = _role_of(option, run.program)
        if role and not equals:
            value = words.pop() if words and not words[-1].startswith("-") else ""
        if role is _NAMING:
            names += _ALTERNATIVES.split(value) if value.strip(".") else []
        elif role is _LIMITING or word in _NARROWING or word.startswith(("-only-testing", "-skip-testing")):
            left_out.append(f"{option} {value}")
        elif not role and (_MAY_NARROW.search(option) if equals else word.startswith("-k")):
            left_out.append(word)
        elif word == "." and run.program == "go":  # one package, and not those below it
            paths.append("./package")
        elif not (word.startswith("-") or equals or word.isdigit()):
            (paths if _PATH.search(word) or not _ALL_OF_A_FOLDER.sub("", word) else names).append(word)
    places = [_place_of(run.folder, path) for path in paths or ["."]]
    lineages = () if "" in places else tuple(map(_lineage, places))
    return Scope(lineages, frozenset(map(checksum, names)), frozenset(map(checksum, left_out)))


def _role_of(option: str, program: str) -> frozenset[str] | None:
    if (program, option) == ("cargo", "-p"):
        return _NAMING
    if option in ("-C", "--prefix", "--dir", "--cwd"):  # already part of the run's folder
        return _VALUED
    return next((role for role in (_NAMING, _LIMITING, _VALUED) if option in role), None)


def _place_of(folder: str, path: str) -> str:
    """Blank for the whole project. A package's tests and its source stand for the package."""
    whole = posixpath.normpath(posixpath.join(folder, re.sub(r"::|:(?=\d)", "/", path)))
    return _ALL_OF_A_FOLDER.sub("", "" if whole == "." else whole)


def _lineage(place: str) -> tuple[int, ...]:
    return tuple(map(checksum, accumulate(place.split("/", _DEEPEST), "{}/{}".format)))
