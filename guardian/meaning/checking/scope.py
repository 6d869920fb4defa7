"""How much of a project a check looks at, so that a narrow pass is not taken to mend a wide failure."""

import posixpath
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from msgspec import Struct

from guardian.meaning.effects import Run
from guardian.text.regexes import Regex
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
    " -configuration --configuration --verbosity --logger --test-dir --manifest-path -bench"
    " -C --prefix --dir --cwd".split()
)
"""Options whose value says nothing of the scope."""
_MAY_NARROW = Regex(r"filter|pattern|match|only|exclude|ignore|skip|^\w*(?:test|spec|file|pkg|args)", re.IGNORECASE)
_ALTERNATIVES = Regex(r"\||,| or ")
_ALL_OF_A_FOLDER = Regex(r"(?:(?:^|/)(?:\.\.\.|\*+|tests?|spec|__tests__|src))*/?$")
_PATH = Regex(r"/|^\.|\.\w+(?:$|:)")
_MAX_ARGUMENTS, _DEEPEST, _ARGUMENT_CHARS = 40, 10, 300


class Scope(Struct, frozen=True, omit_defaults=True):
    """All of it is checksums. Where a field is empty, the check is not narrowed in that way."""

    paths: tuple[tuple[int, ...], ...] = ()
    """`web/cart/a.ts` stands as `web`, `web/cart` and `web/cart/a.ts`."""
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
    for option, value in _paired([*run.options, *arguments]):
        if option in _NAMING or (run.program, option) == ("cargo", "-p"):
            names += [name for name in _ALTERNATIVES.split(value) if name.strip(".")]
        elif option:
            if _narrows(option, value):
                left_out.append(f"{option} {value}")
        elif value == "." and run.program == "go":  # one package, and not those below it
            paths.append("./package")
        elif _PATH.search(value) or not _ALL_OF_A_FOLDER.sub("", value):
            paths.append(value)
        elif not value.isdigit():
            names.append(value)
    places = [_place_of(run.folder, path) for path in paths or ["."]]
    lineages = () if "" in places else tuple(map(_lineage, places))
    return Scope(lineages, frozenset(map(checksum, names)), frozenset(map(checksum, left_out)))


def _paired(arguments: list[str]) -> Iterator[tuple[str, str]]:
    """Each option with its value, if it has one, and each operand with no option."""
    words = deque(word[:_ARGUMENT_CHARS] for word in arguments[:_MAX_ARGUMENTS])
    while words:
        word = words.popleft()
        option, equals, value = word.partition("=")
        if equals:
            yield option, value
        elif not word.startswith("-"):
            yield "", word
        elif word in _NAMING | _LIMITING | _VALUED and words and not words[0].startswith("-"):
            yield word, words.popleft()
        else:
            yield word, ""


def _narrows(option: str, value: str) -> bool:
    if option in _LIMITING or option in _NARROWING or option.startswith(("-k", "-only-testing", "-skip-testing")):
        return True
    return bool(value and option not in _VALUED and _MAY_NARROW.search(option))


def _place_of(folder: str, path: str) -> str:
    """Blank for the whole project. A package's tests and its source stand for the package."""
    whole = posixpath.normpath(posixpath.join(folder, re.sub(r"::|:(?=\d)", "/", path)))
    return _ALL_OF_A_FOLDER.sub("", "" if whole == "." else whole)


def _lineage(place: str) -> tuple[int, ...]:
    return tuple(map(checksum, accumulate(place.split("/", _DEEPEST), "{}/{}".format)))
