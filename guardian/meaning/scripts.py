"""What a shell script does: the deeds of each program that it starts."""

import posixpath
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import get_args

from msgspec import Struct

from guardian.meaning import edits, git
from guardian.meaning.cues import Cue, Cues
from guardian.meaning.edits import Finds
from guardian.meaning.effects import Deed, Effects, FileVerb, Rewrite, Run, locate, place_of
from guardian.meaning.programs import found_by, runs_in
from guardian.text.bash import MAX_COMMANDS, Command
from guardian.text.regexes import Regex

_CACHED_CHARS = 1000
_MAX_DEEDS = 100
_FILE_VERBS = frozenset(get_args(FileVerb))
_PATH = Regex(r"(?=.*\w)[\w~$@-]*+[./][\w@./*-]*+")
_SUBSTITUTION = Regex(r"s([/|#,@])(.*?)(?<!\\)\1(.*?)(?<!\\)\1", re.DOTALL)
_BUILT = r"(?:dist|build|out|target|coverage|\.?te?mp)"  # deeper in the tree, such a folder may hold source
_GENERATED = Regex(
    rf"^{_BUILT}/|(?:^|/){_BUILT}(?:/\*)?$|(?:^|/)(?:node_modules|\.coverage|htmlcov|\.?venv|DerivedData|[^/]*\.egg-info"
    r"|\.(?:next|nuxt|turbo|cache|tox|gradle)|test-results|playwright-report)(?:/|$)"
)
_BRACES = Regex(r"([^{}]*)\{([^{}]*,[^{}]*)\}([^{}]*)")
_WITH_OUTPUT_FLAG = ("curl", "wget", "sort", "unzip", "tar")
"""Their only flags that take a value name where their output goes."""
_SLEEP = Regex(r"(\d{1,6}(?:\.\d+)?)([smh]?)")
_INSTANT = frozenset([*git.PROGRAMS, "mkdir", "rmdir", "touch", "rm", "mv", "ln", "chmod"])
_DATABASE_CLIENTS = frozenset("psql mysql mariadb sqlite3 mongosh mongo redis-cli clickhouse-client duckdb".split())
_ERASING_QUERY = Cues(
    Cue(r"drop (?:table|database|schema)|truncate ", "DROP TABLE parcels", "TRUNCATE parcels"),
    Cue(r"""delete from [\w."]+ ?(?:;|$)""", "DELETE FROM parcels;"),
    Cue(r"flush(?:all|db)|dropdatabase\(", "FLUSHALL", "db.dropDatabase()"),
    within=r"\b{}",
    unlike=["DELETE FROM parcels WHERE id = 3", "DROP INDEX by_zone"],
)
_ERASING_COMMAND = Cues(
    Cue(r"dropdb |mysqladmin .*\bdrop ", "dropdb shop", "mysqladmin -u root drop shop"),
    Cue(r"alembic downgrade base|manage\.py (?:flush|reset_db)", "alembic downgrade base", "manage.py flush"),
    Cue(r"(?:prisma migrate|supabase db) reset|prisma db push .*--force-reset", "prisma migrate reset --force"),
    Cue(r"(?:rails|rake) db:(?:drop|reset)|mix ecto\.(?:drop|reset)", "rails db:drop", "mix ecto.reset"),
    Cue(r"php artisan (?:migrate:(?:fresh|reset|refresh)|db:wipe)", "php artisan migrate:fresh"),
    Cue(r"docker (?:volume (?:rm|prune)|compose .*\bdown .*(?:-v|--volumes)\b)", "docker compose down -v"),
    within=r"\A{}",
    flags=re.NOFLAG,
    unlike=["alembic downgrade -1", "docker compose down", "echo dropdb shop"],
)


def effects_of(script: str, root: str | None = None, folder: str = "") -> Effects:
    """`root` is the project's folder, and `folder` the one in which the script starts, if that is another."""
    if len(script) <= _CACHED_CHARS:
        return _read_once(script, root, folder)
    return _read(script, root, folder)


def _read(script: str, root: str | None, folder: str) -> Effects:
    runs: list[Run] = []
    found = _Gathered(root)
    for order, (run, command) in enumerate(islice(runs_in(script, folder, root), MAX_COMMANDS)):
        feeder = runs[-1] if runs and runs[-1].then == "|" else None
        runs.append(run)
        found.add(_of_program(run, feeder), run.folder, order)
        if command.redirects:
            found.add(_of_redirects(run, command), run.folder, order)
    return Effects(
        tuple(runs), tuple(found.deeds), tuple(found.rewrites), _is_instant(runs), _sleep_seconds(runs), root
    )


_read_once = lru_cache(maxsize=256)(_read)


def effects_on_files(finds: Finds, root: str | None, folder: str) -> Effects:
    """Those of a tool that runs no script."""
    found = _Gathered(root)
    found.add(finds, folder, order=0)
    return Effects((), tuple(found.deeds), tuple(found.rewrites))


class _Gathered(Struct):
    """With each path as the project sees it."""

    root: str | None
    deeds: list[Deed] = []
    rewrites: list[Rewrite] = []

    def add(self, finds: Finds, folder: str, order: int) -> None:
        for found in islice(finds, _MAX_DEEDS):
            if isinstance(found, Rewrite):
                self.rewrites.append(Rewrite(locate(found.path, folder, self.root).path, found.removed, found.added))
            elif found.verb not in _FILE_VERBS:
                self.deeds.append(Deed(found.verb, found.target, place_of(folder, self.root), order))
            elif found.target != "-" and not found.target.startswith("/dev/"):
                path, place = locate(found.target, folder, self.root)
                if found.verb in ("delete", "clean") and place == "project" and _GENERATED.search(path):
                    place = "scratch"
                self.deeds.append(Deed(found.verb, path, place, order, found.appends))


def _of_program(run: Run, feeder: Run | None) -> Finds:
    """`feeder` is the run that is piped into it."""
    if run.looks:
        if run.program not in ("echo", "printf", "cd"):
            yield from (Deed("read", path) for path in run.operands if _PATH.fullmatch(path))
    elif run.is_dry:
        return
    elif run.program in git.PROGRAMS:
        yield from git.deeds_of(run)
    elif run.program in ("python", "node"):
        yield from edits.of_script(run.code)
    elif _erases_data(run, feeder):
        yield Deed("drop_data")
    elif run.program in _WITH_OUTPUT_FLAG:
        if run.program != "tar" or "x" in "".join(run.words[:1]):
            yield from (Deed("copy", path) for _, path in run.values)
    else:
        yield from _of_file_tool(run, _paths_given(run, feeder), feeder)


def _paths_given(run: Run, feeder: Run | None) -> list[str]:
    paths = []
    for word in run.operands:
        braces = _BRACES.fullmatch(word)
        paths += [f"{braces[1]}{choice}{braces[3]}" for choice in braces[2].split(",")] if braces else [word]
    if "xargs" in run.via:
        paths.append(found_by(feeder.words) if feeder and feeder.program in ("find", "ls") else "")
    return paths


def _of_file_tool(run: Run, paths: Sequence[str], feeder: Run | None) -> Finds:
    match run.program:
        case "rm" | "unlink" | "shred":
            yield from (Deed("delete", path) for path in paths)
        case "mv" | "cp" | "ln" | "rsync" | "install" if len(paths) > 1 or run.values_of("-t"):
            *sources, goal = *paths, *(f"{folder}/" for folder in run.values_of("-t"))
            yield from (Deed("move", path) for path in sources if run.program == "mv")
            is_folder = len(sources) > 1 or goal.endswith(("/", "."))
            names = [posixpath.join(goal, posixpath.basename(path)) for path in sources] if is_folder else [goal]
            yield from (Deed("copy", name) for name in names)
        case "mkdir" | "venv" | "virtualenv":
            yield from (Deed("make_folder", path) for path in paths)
        case "touch" | "truncate":
            yield from (Deed("copy", path) for path in paths)
        case "gzip" | "gunzip" | "xz" | "bzip2" if run.flags.isdisjoint(("-c", "-k", "-l", "-t", "--stdout", "--keep")):
            yield from (Deed("move", path) for path in paths)
        case "dd":
            yield from (Deed("copy", word.removeprefix("of=")) for word in paths if word.startswith("of="))
        case "tee" | "sponge":
            for path in paths:
                yield from _filled(path, feeder or run, appends="-a" in run.flags)
        case "sed" | "perl" | "yq" if "-i" in run.flags:
            yield from _of_stream_editor(run)
        case "awk" if paths:
            yield Deed("edit", paths[-1])
        case "find":
            yield Deed("delete", found_by(run.words))
        case "apply_patch" | "applypatch":
            yield from edits.of_patch(run.code or run.subcommand)
        case "patch":
            yield Deed("edit")


def _of_redirects(run: Run, command: Command) -> Finds:
    for redirect in command.redirects:
        if redirect.is_stdout:
            yield from _filled(redirect.path, run, redirect.appends)
        else:
            yield Deed("copy", redirect.path, appends=redirect.appends)


def _filled(path: str, source: Run, appends: bool) -> Finds:
    """A file that takes a program's output. That is by hand if the program only passes text on."""
    if not (source.looks or source.program == "tee"):
        yield Deed("copy", path, appends=appends)
        return
    yield Deed("edit" if appends else "write", path, appends=appends)
    text = " ".join(source.operands) if source.program in ("echo", "printf") else source.code
    if text:
        yield Rewrite(path, "", text)


def _of_stream_editor(run: Run) -> Finds:
    operands = [word for word in run.operands if word]  # BSD sed takes '' for "no backup"
    scripts = run.values_of("-e") or operands[:1]
    changes = [change for script in scripts for change in _SUBSTITUTION.findall(script[:_CACHED_CHARS])]
    for path in [word for word in operands if word not in scripts] or [""]:
        yield Deed("edit", path)
        yield from (Rewrite(path, removed, added) for _, removed, added in changes)


def _erases_data(run: Run, feeder: Run | None) -> bool:
    if run.program in _DATABASE_CLIENTS or not _DATABASE_CLIENTS.isdisjoint(run.operands):
        fed = (feeder.code, *feeder.operands) if feeder else ()
        return any(map(_ERASING_QUERY.search, (run.code, *run.words, *fed)))
    return bool(_ERASING_COMMAND.search(" ".join((run.program, *run.words[:8]))[:_CACHED_CHARS]))


def _is_instant(runs: list[Run]) -> bool:
    """An inline script counts only after such a program, whose output it then filters."""
    found = False
    for run in runs:
        if run.looks or (found and run.code):
            continue
        if run.program not in _INSTANT or not git.SLOW.isdisjoint(run.words):
            return False
        found = True
    return found


def _sleep_seconds(runs: list[Run]) -> float:
    sleeps = [_SLEEP.fullmatch(run.subcommand) for run in runs if run.program == "sleep"]
    return sum(float(sleep[1]) * {"m": 60, "h": 3600}.get(sleep[2], 1) for sleep in sleeps if sleep)
