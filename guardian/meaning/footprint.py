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


class Footprint(Struct, omit_defaults=True):
    """Paths stand as their checksums."""

    shows_status: bool = False
    """It lists the project's uncommitted files before it changes any."""
    may_write_anywhere: bool = False
    takes_in_commits: bool = False
    copied: list[int] = []
    deleted_folders: list[int] = []
    deleted_databases: list[int] = []
    drops_data: bool = False


def footprint_of(effects: Effects, checks: set[int]) -> Footprint:
    """`checks` are the orders of the runs that are known checks."""
    runs, deeds = effects.runs, [deed for deed in effects.deeds if deed.verb != "read"]
    understood = checks | {deed.order for deed in effects.deeds if deed.target}
    footprint = Footprint()
    for order, run in enumerate(runs):
        if run.program == "git":
            footprint.shows_status |= (
                git.shows_status(run) and not run.folder and not (deeds and deeds[0].order <= order)
            )
            footprint.takes_in_commits |= git.takes_in_commits(run)
        footprint.may_write_anywhere |= order not in understood and _may_write(run)
        for path in _copied_by(run):
            footprint.copied.append(checksum(locate(path, run.folder, effects.root).path))
    for deed in deeds:
        run = runs[deed.order]
        if deed.verb == "drop_data":
            footprint.drops_data |= not _is_about_test_data(run)
        elif deed.verb == "delete" and _is_for_good(deed, run):
            if deed.target.endswith(_DATABASE_FILES):
                footprint.deleted_databases.append(checksum(deed.target))
            elif _is_folder(deed, run):
                footprint.deleted_folders.append(checksum(deed.target))
    return footprint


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
