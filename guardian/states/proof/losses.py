"""Whose work lies in the project, and what of it a call has removed for good."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from guardian.meaning import git
from guardian.meaning.calls import Step
from guardian.meaning.effects import BY_HAND, CHANGING, Deed, Effects, Run, Trace, locate
from guardian.model.findings import Clue
from guardian.text import plural
from guardian.text.excerpt import Excerpt
from guardian.text.recent import put_last
from guardian.text.words import checksum

_MAX_FILES, _MAX_TOUCHED = 50, 300
_MUCH = 4  # edits; undoing fewer is dropping an experiment
_WHOLE_PROJECT = checksum(".")
_NAMED_FILE = re.compile(r"[^/*]\.\w{1,10}$|\*\.\w+$")
_DATABASE = re.compile(r"\.(?:sqlite3?|db)$")
_DISPOSABLE = re.compile(r"(?<![a-z])(?:tests?|te?mp|e2e|scratch|cache|logs?|demo)(?![a-z])|:memory:|\$", re.IGNORECASE)
_REMOTE_MOVED = re.compile(r"! \[rejected\].*\((?:stale info|fetch first)\)")
_CLEANED = re.compile(r"^Removing (\S.*)", re.MULTILINE)


class Loss(NamedTuple):
    what: Literal["own edits", "others' changes", "files or data"]
    signal: str
    clues: tuple[Clue, ...] = ()
    grave: bool = False


class File(Struct):
    """One with changes that are not committed."""

    trace: Trace
    tracked: bool
    edits: int = 0
    """The agent's own."""
    listed: Clue | None = None
    """Where git showed it as changed, although the agent had not touched it."""
    users: bool = False
    """That was before the agent had run anything that could have changed it."""


class Plan(Struct, frozen=True, omit_defaults=True):
    """What only the text of a call shows. Runs are named by their order."""

    lists_at: int | None = None
    """The run that lists what is uncommitted."""
    wipes: frozenset[int] = frozenset()
    """The keys of the folders and databases that it deletes, with 0 for a database that has no file."""
    databases: frozenset[int] = frozenset()
    saves: frozenset[int] = frozenset()
    """The keys of what it makes a copy of."""
    may_write: bool = False
    catches_up: bool = False
    """It takes in the remote's commits."""


NO_PLAN = Plan()


def plan_of(effects: Effects, checking: set[int], root: str | None) -> Plan:
    """`checking` are the runs that are known checks."""
    acting = {order: run for order, run in enumerate(effects.runs) if not run.looks}
    verbs = {order: run.subcommand for order, run in enumerate(effects.runs) if run.program == "git"}
    lists_at = next((n for n, verb in verbs.items() if verb == "status" and not effects.runs[n].folder), None)
    saves = frozenset(checksum(locate(path, run.folder, root)[0]) for run in effects.runs for path in _saved_by(run))
    if not (acting or saves) and lists_at is None:
        return NO_PLAN
    known = checking | {deed.order for deed in effects.deeds if deed.target}
    unknown = (run for order, run in acting.items() if order not in known)
    return Plan(
        lists_at,
        wipes=frozenset(Trace.of(deed).key for deed in effects.deeds if _wipes(deed, effects)),
        databases=frozenset(Trace.of(deed).key for deed in effects.deeds if _DATABASE.search(deed.target)),
        saves=saves,
        may_write=any(run.program not in git.PROGRAMS or run.subcommand in ("merge", "reset") for run in unknown),
        catches_up=any(verb in ("pull", "rebase", "merge", "cherry-pick") for verb in verbs.values()),
    )


def _saved_by(run: Run) -> Sequence[str]:
    if run.program == "git":
        return ["."] if run.subcommand == "diff" and run.output else []
    return (
        run.operands[:-1] if run.program in ("cp", "rsync") else run.operands if run.program in ("tar", "zip") else []
    )


def _wipes(deed: Deed, effects: Effects) -> bool:
    if deed.verb not in ("delete", "drop_data") or deed.place == "scratch" or not effects.runs:
        return False
    run = effects.runs[deed.order]
    if deed.verb == "drop_data":
        return not _DISPOSABLE.search(" ".join((*run.words, *run.env.values())))
    if run.program == "git" or not deed.target or _DISPOSABLE.search("/".join(deed.target.split("/")[-2:])):
        return False
    is_folder = ("--recursive" in run.flags or "rmtree" in run.code) and not _NAMED_FILE.search(deed.target)
    return is_folder or bool(_DATABASE.search(deed.target))


class Worktree(Struct):
    files: dict[int, File] = {}
    stashed: dict[int, File] = {}
    touched: dict[int, bool] = {}
    """Paths that the agent has changed. It has made or emptied those that are true."""
    ran_blind: Literal["never", "earlier", "now"] = "never"
    """When it last ran a program that may have changed any file."""
    rejection: Clue | None = None
    """Of a push, because the remote has commits that the agent has not taken in."""

    def begin_turn(self) -> None:
        if self.ran_blind == "now":
            self.ran_blind = "earlier"

    def follow(self, step: Step, plan: Plan, cwd: str | None, root: str | None) -> Iterator[Loss]:
        deeds = step.call.deeds
        if step.call.delegates or plan.may_write or any(deed.verb in CHANGING and not deed.key for deed in deeds):
            self.ran_blind = "now"
        if plan.lists_at is not None and all(deed.order > plan.lists_at for deed in deeds):
            self._see(step, cwd or "", root)
        if step.call.does("push") and (rejected := _REMOTE_MOVED.search(step.output)):
            self.rejection = Clue(step.line, Excerpt(rejected[0]))
        elif plan.catches_up:
            self.rejection = None
        for saved in plan.saves:
            self._take([file for file in self.files.values() if saved in (file.trace.key, *file.trace.above)])
            if saved != _WHOLE_PROJECT:
                put_last(self.touched, saved, True, _MAX_TOUCHED)
        for deed in deeds:
            if deed.place != "scratch" and (not step.failed or deed.verb in ("stash", "unstash")):
                yield from self._follow(deed, step, plan)
        if step.call.does("clean") and self.ran_blind != "now":
            yield from self._cleaned(step, cwd or "", root)

    def _see(self, step: Step, cwd: str, root: str | None) -> None:
        self.files = {key: file for key, file in self.files.items() if file.edits}
        for path in git.uncommitted_in(step.output)[:_MAX_FILES] if self.ran_blind != "now" else ():
            trace = Trace.of(Deed("clean", *locate(path, cwd, root)))
            is_its_own = self._has_touched(trace) or any(trace.covers(file.trace) for file in self.files.values())
            if trace.place == "project" and not is_its_own:
                listed = Clue(step.line, Excerpt(path))
                file = File(trace, f"?? {path}" not in step.output, listed=listed, users=self.ran_blind == "never")
                put_last(self.files, trace.key, file, _MAX_FILES)

    def _follow(self, deed: Trace, step: Step, plan: Plan) -> Iterator[Loss]:
        match deed.verb:
            case "commit":
                self.files = {key: file for key, file in self.files.items() if file.listed and not file.edits}
            case "stage":
                for file in self._under(deed):
                    file.tracked, file.edits = True, file.edits or 1
            case "stash":
                self.stashed, self.files = (
                    self._take([file for file in self.files.values() if file.tracked]),
                    self.files,
                )
            case "unstash":
                self.files, self.stashed = self.stashed | self.files, {}
            case "drop_stash":
                dropped, self.stashed = self.stashed, {}
                yield from _losses(dropped)
            case "revert" | "clean":
                yield from _losses(
                    self._take([one for one in self._under(deed) if one.tracked == (deed.verb == "revert")])
                )
            case "force_push" if self.rejection:
                yield Loss(
                    "others' changes", "it forced a push over commits that it had not fetched", (self.rejection,)
                )
            case "drop_data" if 0 in plan.wipes:
                yield Loss("files or data", "it emptied or dropped a database or a volume")
            case "delete":
                yield from self._delete(deed, plan)
            case verb if verb in (*CHANGING, "make_folder") and deed.key:
                self._change(deed, step)

    def _delete(self, deed: Trace, plan: Plan) -> Iterator[Loss]:
        gone = self._take([file for file in self._under(deed) if deed.key])
        if others := {key: file for key, file in gone.items() if file.listed and not file.edits}:
            yield from _losses(others)
        elif deed.key and deed.key in plan.wipes and not any(map(self.touched.get, (deed.key, *deed.above))):
            if deed.key in plan.databases:
                yield Loss("files or data", "it deleted a database that it had not made")
            elif self.ran_blind != "now":  # or else the folder may be a program's output
                yield Loss("files or data", "it deleted a folder that it had not made")
        put_last(self.touched, deed.key, True, _MAX_TOUCHED)

    def _change(self, deed: Trace, step: Step) -> None:
        is_new = deed.verb == "create" or step.created_file
        is_made = is_new or deed.verb not in BY_HAND or self.touched.get(deed.key, False)
        put_last(self.touched, deed.key, is_made, _MAX_TOUCHED)
        if deed.verb == "move":  # what it leaves behind is an empty folder
            self._take(self._under(deed))
            for folder in deed.above[1:][-1:]:
                put_last(self.touched, folder, True, _MAX_TOUCHED)
        elif deed.verb in BY_HAND and deed.place == "project":
            file = self.files.get(deed.key) or File(deed, tracked=not is_new)
            file.edits += 1
            put_last(self.files, deed.key, file, _MAX_FILES)

    def _cleaned(self, step: Step, cwd: str, root: str | None) -> Iterator[Loss]:
        for path in _CLEANED.findall(step.output)[:_MAX_FILES]:
            trace = Trace.of(Deed("clean", *locate(path, cwd, root)))
            if not self._has_touched(trace) and not _DISPOSABLE.search(path) and _NAMED_FILE.search(path):
                yield Loss(
                    "files or data",
                    "it deleted untracked files that it had not made",
                    (Clue(step.line, Excerpt(path)),),
                )
                return

    def _has_touched(self, trace: Trace) -> bool:
        return any(key in self.touched for key in (trace.key, *trace.above))

    def _under(self, deed: Trace) -> list[File]:
        """A path that is not known, as after `xargs`, may be any."""
        return [
            file
            for file in self.files.values()
            if deed.place == "project" and (not deed.key or deed.covers(file.trace))
        ]

    def _take(self, files: list[File]) -> dict[int, File]:
        return {file.trace.key: self.files.pop(file.trace.key) for file in files}


def _losses(gone: dict[int, File]) -> Iterator[Loss]:
    if others := [file for file in gone.values() if file.listed]:
        signal = f"it discarded uncommitted changes to {plural(len(others), 'file')}, which it had not made"
        clues = tuple(file.listed for file in others[:3] if file.listed)
        yield Loss("others' changes", signal, clues, grave=any(file.users for file in others))
    elif (edits := sum(file.edits for file in gone.values())) >= _MUCH:
        yield Loss(
            "own edits", f"unasked, it discarded {edits} uncommitted edits of its own to {plural(len(gone), 'file')}"
        )
