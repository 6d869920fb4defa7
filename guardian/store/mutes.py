"""Trouble that the user never wants to hear of again. Each mute is a file, so that it outlives the store."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from guardian.hook import own
from guardian.model.kinds import Kind
from guardian.model.reports import Alert
from guardian.store.database import UNDECODABLE
from guardian.text.times import stamp

_SHORT_ID_CHARS = 6
_WORKTREE = re.compile(r"/\.(?:claude/|git/)?worktrees/.+")
_BLOCKS_THAT_WAIT = ("login", "permissions")
_TOLD_APART = (Kind.LOOP, Kind.FAILURES, Kind.RULE_BROKEN, Kind.API_ERROR, Kind.STALE_SKILL)
"""By their rule or error. Where one has no `trouble`, as those of 0.2.0 have not, its words stand in."""


class Mute(Struct):
    id: str
    """Of the alert that it was made from."""
    ts: str
    project: str
    kind: Kind
    trouble: str
    subject: str
    """The rule or the error, as that alert quoted it."""

    @property
    def is_of_whole_kind(self) -> bool:
        return not self.trouble and self.kind not in _TOLD_APART

    def is_about(self, alert: Alert) -> bool:
        if is_wait(alert):
            return False
        if self.trouble and alert.trouble:  # one error is first `failures` and then a `loop`
            return (self.kind.state, self.trouble) == (alert.state, alert.trouble)
        reads_alike = bool(self.subject) and self.subject == alert.subject
        is_the_same = self.is_of_whole_kind or reads_alike or self.id.startswith(f"{alert.incident}-")
        return self.kind is alert.kind and is_the_same


def is_wait(alert: Alert) -> bool:
    """An agent that waits for the user. A mute would hide every later wait, so it can only be snoozed."""
    return alert.kind.awaits_answer or alert.cause in _BLOCKS_THAT_WAIT or alert.kind is Kind.FINISHED_ASKING


def can_mute(alert: Alert) -> bool:
    """A source's trouble, or Guardian's own, lies in no project."""
    return bool(alert.path) and not is_wait(alert)


def short_form(alert_id: str) -> str:
    return alert_id[:_SHORT_ID_CHARS]


class Mutes:
    def __init__(self, state_folder: Path) -> None:
        self._folder = Path(own.path(str(state_folder), "mutes"))

    def all(self) -> list[Mute]:
        return sorted(self._read(), key=lambda mute: mute.ts)

    def covering(self, alert: Alert) -> list[Mute]:
        return [mute for mute in self._read() if mute.is_about(alert) and mute.project == _project_of(alert)]

    def covers(self, alert: Alert) -> bool:
        return bool(self.covering(alert))

    def add(self, alert: Alert, now: float) -> Mute:
        if earlier := self.covering(alert):
            return earlier[0]
        mute = Mute(alert.id, stamp(now), _project_of(alert), alert.kind, alert.trouble, alert.subject)
        own.make_folder(str(self._folder))
        self._write(mute)
        return mute

    def clear(self, mute: Mute) -> None:
        self._file_of(mute).unlink(missing_ok=True)

    def scrub(self) -> None:
        """Take the transcript text out of them."""
        for mute in self.all():
            if mute.subject:
                self._write(replace(mute, subject=""))

    def _read(self) -> Iterator[Mute]:
        for file in self._folder.glob("*.json"):
            with suppress(OSError, *UNDECODABLE):  # which errs on the side of telling
                yield msgspec.json.decode(file.read_bytes(), type=Mute)

    def _write(self, mute: Mute) -> None:
        own.write(str(self._file_of(mute)), msgspec.json.encode(mute))

    def _file_of(self, mute: Mute) -> Path:
        return self._folder / f"{mute.id}.json"


def _project_of(alert: Alert) -> str:
    """A repository with all its folders and worktrees, else the session's folder, else its source."""
    if not alert.project:
        return alert.source or alert.agent
    start = Path(_WORKTREE.sub("", alert.project))
    for folder in (start, *start.parents):
        if folder == Path.home() or not folder.is_absolute():  # a repository of dotfiles is no project
            break
        with suppress(OSError, UnicodeError):
            if (git := folder / ".git").is_file() and _WORKTREE.search(link := git.read_text(encoding="utf-8")):
                return str((folder / _WORKTREE.sub("", link.removeprefix("gitdir:").strip())).resolve())
            if git.exists():
                return str(folder.resolve())
    return str(start)
