"""Where a session is: its process, its terminal and its branch."""

from pathlib import PurePath

from guardian.states.context import Disk, Presence
from guardian.states.tracker import View
from guardian.text.excerpt import label
from guardian.text.times import DAY

_HEADLESS_EXIT_SECONDS = 10
_BRANCH = "ref: refs/heads/"


def presence_of(view: View) -> Presence:
    """A subagent runs in its parent's process."""
    return view.context.agents.presence(view.session.parent or view.session.id)


def closed_at(view: View) -> float | None:
    """When its client exited in good order or its terminal was closed. A death is neither."""
    presence = presence_of(view)
    if presence.status == "closed":
        return presence.since
    return None if presence.status else view.session.turn.exited_at or None


def closed_by_user(view: View, after: float) -> bool:
    """A headless run exits as soon as its work stops. Whoever closes an agent later has seen how it stood."""
    return (closed_at(view) or 0) > after + _HEADLESS_EXIT_SECONDS


def terminal_of(view: View) -> str | None:
    terminal = presence_of(view).terminal
    return terminal.name if terminal else None


def branch_of(view: View) -> str | None:
    """What is checked out today says nothing of an old session."""
    session = view.session
    if session.branch or not session.cwd or view.now - session.last_at > DAY:
        return session.branch
    head = _git_head(PurePath(session.cwd), view.context.disk)
    return label(head.removeprefix(_BRANCH).strip()) if head.startswith(_BRANCH) else None


def _git_head(cwd: PurePath, disk: Disk) -> str:
    for folder in (cwd, *cwd.parents) if cwd.is_absolute() else ():
        if disk.modified(str(folder / ".git")) is not None:
            elsewhere = disk.text(str(folder / ".git")).removeprefix("gitdir:").strip()  # as in a worktree
            return disk.text(str(folder / (elsewhere or ".git") / "HEAD"))
    return ""
