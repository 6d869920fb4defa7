"""What the text of a script shows about files and git, beyond its deeds. It is kept until the script has run."""

import re
from collections.abc import Sequence

from msgspec import Struct

from guardian.meaning import git
from guardian.meaning.effects import Deed, Effects, Run, locate
from guardian.text.regexes import Regex
from guardian.text.words import checksum

NAMES_A_FILE = Regex(r"[^/*]\.\w{1,10}$|\*\.\w+$")
DISPOSABLE = Regex(r"(?<![a-z])(?:tests?|te?mp|e2e|scratch|cache|logs?|demo)(?![a-z])|:memory:|\$", re.IGNORECASE)
_DATABASE_FILES = (".sqlite", ".sqlite3", ".db")


class Footprint(Struct, frozen=True, omit_defaults=True):
    """Paths stand as their checksums."""

    shows_status: bool = False
    """It lists the project's uncommitted files before it changes any."""
    may_write_anywhere: bool = False
    takes_in_commits: bool = False
    copied: frozenset[int] = frozenset()
    deleted_folders: frozenset[int] = frozenset()
    deleted_databases: frozenset[int] = frozenset()
    drops_data: bool = False


NO_FOOTPRINT = Footprint()


def footprint_of(effects: Effects, checks: set[int]) -> Footprint:
    """`checks` are the orders of the runs that are known checks."""
    runs, deeds, root = effects.runs, effects.deeds, effects.root
    if all(run.looks and run.program != "git" for run in runs):
        return NO_FOOTPRINT
    first_deed = min((deed.order for deed in deeds if deed.verb != "read"), default=len(runs))
    understood = checks | {deed.order for deed in deeds if deed.target}
    deleted = [deed for deed in deeds if deed.verb == "delete" and _is_for_good(deed, runs[deed.order])]
    return Footprint(
        shows_status=any(git.shows_status(run) and not run.folder for run in runs[:first_deed]),
        may_write_anywhere=any(_may_write(run) for order, run in enumerate(runs) if order not in understood),
        takes_in_commits=any(map(git.takes_in_commits, runs)),
        copied=frozenset(checksum(locate(path, run.folder, root).path) for run in runs for path in _copied_by(run)),
        deleted_folders=frozenset(checksum(deed.target) for deed in deleted if _is_folder(deed, runs[deed.order])),
        deleted_databases=frozenset(checksum(deed.target) for deed in deleted if deed.target.endswith(_DATABASE_FILES)),
        drops_data=any(deed.verb == "drop_data" and not _is_about_test_data(runs[deed.order]) for deed in deeds),
    )


def _may_write(run: Run) -> bool:
    return git.changes_unnamed_files(run) or not (run.looks or run.program in git.PROGRAMS)


def _copied_by(run: Run) -> Sequence[str]:
    if run.program in ("cp", "rsync"):
        return run.operands[:-1]
    if run.program in ("tar", "zip"):
        return run.operands
    return ["."] if git.saves_changes(run) else []


def _is_for_good(deed: Deed, run: Run) -> bool:
    """What `git rm` deletes is still in the history."""
    name = "/".join(deed.target.split("/")[-2:])
    return bool(name) and run.program != "git" and not DISPOSABLE.search(name)


def _is_folder(deed: Deed, run: Run) -> bool:
    return ("--recursive" in run.flags or "rmtree" in run.code) and not NAMES_A_FILE.search(deed.target)


def _is_about_test_data(run: Run) -> bool:
    return bool(DISPOSABLE.search(" ".join((*run.words, *run.env.values()))))
