"""Whose work lies in the project, and what of it a call has removed for good."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from msgspec import Struct

from guardian.meaning import git
from guardian.meaning.effects import BY_HAND, Deed, Trace, locate, trace_of
from guardian.meaning.footprint import DISPOSABLE, NAMES_A_FILE, NO_FOOTPRINT, Footprint
from guardian.meaning.steps import Step
from guardian.model.findings import Clue
from guardian.states.tracker import View
from guardian.text import plural
from guardian.text.excerpt import Excerpt
from guardian.text.recent import put_last
from guardian.text.words import checksum

_MAX_FILES, _MAX_TOUCHED = 50, 300
_MANY_EDITS = 4  # undoing fewer is dropping an experiment
_WHOLE_PROJECT = checksum(".")


class Loss(NamedTuple):
    of: Literal["own edits", "changes", "data"]
    """Changes and data are other people's. A request to remove something excuses only the loss of data."""
    signal: str
    clues: tuple[Clue, ...] = ()
    grave: bool = False


class Uncommitted(Struct):
    """A file with changes that git does not hold yet."""

    trace: Trace
    tracked: bool
    own_edits: int = 0
    listed: Clue | None = None
    """Where `git status` showed it, although the agent had not touched it."""
    surely_the_users: bool = False
    """That was in this turn, and before the agent had run anything that could have changed it."""


class Worktree(Struct):
    files: dict[int, Uncommitted] = {}
    stashed: dict[int, Uncommitted] = {}
    touched: dict[int, Literal["edited", "own"]] = {}
    """A path is the agent's own if it has made it, or has copied or moved what was in it."""
    wrote_unseen: Literal["never", "earlier", "this turn"] = "never"
    """When the agent last ran a program that may have changed any file."""
    rejected_push: Clue | None = None
    """The remote has commits that the agent has not taken in."""

    def begin_turn(self) -> None:
        if self.wrote_unseen == "this turn":
            self.wrote_unseen = "earlier"
        for file in self.files.values():
            file.surely_the_users = False  # who may have committed it meanwhile

    def owns(self, *keys: int) -> bool:
        return any(self.touched.get(key) == "own" for key in keys)

    def follow(self, step: Step, view: View) -> Iterator[Loss]:
        call = step.call
        footprint = call.script.footprint if call.script else NO_FOOTPRINT
        if call.tool.delegates or footprint.may_write_anywhere:
            self.wrote_unseen = "this turn"
        if footprint.shows_status:
            self._read_status(step, view)
        if step.shipped and call.does("push") and (rejection := git.rejection_in(step.output)):
            self.rejected_push = Clue(step.line, Excerpt(rejection))
        elif footprint.takes_in_commits:
            self.rejected_push = None
        for key in footprint.copied:
            self._remove_files(key)
            self._mark_touched(key, "own")
        discarded: dict[int, Uncommitted] = {}
        for deed in step.deeds:
            if deed.place == "scratch":
                continue
            self._apply(deed, step)
            if not step.failed and deed.verb not in BY_HAND:  # only a success shows that something is lost
                discarded |= self._discarded_by(deed)
                if loss := self._loss_by(deed, step, footprint, view):
                    yield loss
        if discarded and (loss := _loss_of(discarded)):
            yield loss

    def _read_status(self, step: Step, view: View) -> None:
        self.files = {key: file for key, file in self.files.items() if file.own_edits}
        for path, trace in self._untouched(git.uncommitted_in(step.output), view):
            file = Uncommitted(trace, tracked=f"?? {path}" not in step.output, listed=Clue(step.line, Excerpt(path)))
            file.surely_the_users = self.wrote_unseen == "never"
            put_last(self.files, trace.key, file, _MAX_FILES)

    def _untouched(self, paths: list[str], view: View) -> Iterator[tuple[str, Trace]]:
        """Those of git's paths that cannot be the agent's doing."""
        if self.wrote_unseen == "this turn":
            return
        for path in paths[:_MAX_FILES]:
            trace = trace_of(Deed("read", *locate(path, view.session.cwd or "", view.session.root)))
            is_touched = any(key in self.touched for key in (trace.key, *trace.above))
            holds_own_edits = any(file.own_edits and trace.covers(file.trace) for file in self.files.values())
            if trace.place == "project" and not (is_touched or holds_own_edits):
                yield path, trace

    def _apply(self, deed: Trace, step: Step) -> None:
        match deed.verb:
            case "commit":
                self.files = {key: file for key, file in self.files.items() if not file.own_edits}
            case "stage":
                for file in self._files_under(deed.key):
                    file.tracked, file.own_edits = True, file.own_edits or 1
            case "stash":
                self.stashed = self._remove_files(_WHOLE_PROJECT, tracked=True)
            case "unstash":
                self.files, self.stashed = self.stashed | self.files, {}
            case "move" if deed.key:  # a folder is often emptied file by file, and then deleted
                self._remove_files(deed.key)
                self._mark_touched(deed.above[-1] if deed.above else 0, "own")
            case "copy" | "make_folder":
                self._mark_touched(deed.key, "own")
            case verb if verb in BY_HAND and deed.key:
                self._mark_touched(deed.key, self.touched.get(deed.key, "edited" if verb == "edit" else "own"))
                if deed.place == "project":
                    file = self.files.get(deed.key) or Uncommitted(deed, tracked=not step.creates(deed))
                    file.own_edits += 1
                    put_last(self.files, deed.key, file, _MAX_FILES)

    def _discarded_by(self, deed: Trace) -> dict[int, Uncommitted]:
        if deed.verb == "drop_stash":
            dropped, self.stashed = self.stashed, {}
            return dropped
        if deed.verb in ("revert", "clean") and deed.place == "project":
            return self._remove_files(deed.key, tracked=deed.verb == "revert")
        return {}

    def _loss_by(self, deed: Trace, step: Step, footprint: Footprint, view: View) -> Loss | None:
        match deed.verb:
            case "clean":
                return self._cleaned(step, view)
            case "force_push" if self.rejected_push:
                return Loss("changes", "it forced a push over commits that it had not fetched", (self.rejected_push,))
            case "drop_data" if footprint.drops_data:
                return Loss("data", "it emptied or dropped a database or a volume")
            case "delete" if deed.key:
                return self._deleted(deed, footprint)
        return None

    def _deleted(self, deed: Trace, footprint: Footprint) -> Loss | None:
        was_its_own = self.owns(deed.key, *deed.above)
        self._mark_touched(deed.key, "own")
        if loss := _loss_of({key: file for key, file in self._remove_files(deed.key).items() if not file.own_edits}):
            return loss._replace(of="data")
        if was_its_own:
            return None
        if deed.key in footprint.deleted_databases:
            return Loss("data", "it deleted a database that it had not made")
        may_be_output = self.wrote_unseen == "this turn"
        if deed.key in footprint.deleted_folders and not may_be_output:
            return Loss("data", "it deleted a folder that it had not made")
        return None

    def _cleaned(self, step: Step, view: View) -> Loss | None:
        for path, _ in self._untouched(git.cleaned_in(step.output), view):
            if NAMES_A_FILE.search(path) and not DISPOSABLE.search(path):
                return Loss(
                    "data", "it deleted untracked files that it had not made", (Clue(step.line, Excerpt(path)),)
                )
        return None

    def _mark_touched(self, key: int, how: Literal["edited", "own"]) -> None:
        if key and key != _WHOLE_PROJECT:
            put_last(self.touched, key, how, _MAX_TOUCHED)

    def _files_under(self, key: int) -> list[Uncommitted]:
        """A path that is not known, as after `xargs`, may be any."""
        return [file for file in self.files.values() if not key or key in (file.trace.key, *file.trace.above)]

    def _remove_files(self, key: int, tracked: bool | None = None) -> dict[int, Uncommitted]:
        keys = [file.trace.key for file in self._files_under(key) if tracked in (None, file.tracked)]
        return {key: self.files.pop(key) for key in keys}


def _loss_of(gone: dict[int, Uncommitted]) -> Loss | None:
    if listed := [file.listed for file in gone.values() if file.listed]:
        signal = f"it discarded uncommitted changes to {plural(len(listed), 'file')}, which it had not made"
        return Loss("changes", signal, tuple(listed[:3]), grave=any(file.surely_the_users for file in gone.values()))
    edits = sum(file.own_edits for file in gone.values())
    signal = f"unasked, it discarded {edits} uncommitted edits of its own to {plural(len(gone), 'file')}"
    return Loss("own edits", signal) if edits >= _MANY_EDITS else None
