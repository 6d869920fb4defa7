"""Reports, alerts and digests for people. Whatever came from a transcript stays plain text in each."""

import re
from pathlib import PurePath

from guardian.model.reports import Alert, Report
from guardian.model.scores import OUTAGES
from guardian.text import clip
from guardian.text.redaction import printable

_UUID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-(?P<version>\d)[0-9a-f-]{21}")
_WORKTREE = re.compile(r"/\.(?:claude/)?worktrees/.+")


def folder_name(folder: str) -> str:
    """A worktree that is kept inside its project goes by the project's name."""
    return PurePath(_WORKTREE.sub("", folder)).name


def project_name(about: Alert | Report) -> str:
    folder = folder_name(about.project or "")
    file = PurePath(about.path).stem[:24] if about.path and about.source in (None, about.agent) else ""
    return printable(folder or file or about.source or "")


def work_name(about: Alert | Report, limit: int = 60) -> str:
    """The project and its branch. Of worktrees only the branch differs, and of branches mostly the end."""
    project, branch = project_name(about), printable(about.branch or "")
    if about.parent:
        return clip(f"↳{project}", limit)
    if not branch:
        return clip(project, limit)
    project = clip(project, max(limit - len(branch) - 2, limit // 3))
    return f"{project}, {clip(branch[::-1], limit - len(project) - 2)[::-1]}"


def short_id(session: str | None) -> str:
    """Only a UUID is cut: other ids may differ at their very end. One of version 7 begins with a time."""
    if uuid := _UUID.fullmatch(session or ""):
        return uuid[0][: 8 if uuid["version"] == "4" else 13]
    return session or ""


def worst_first(report: Report) -> tuple[bool, int, bool, int, str]:
    in_trouble = report.activity in OUTAGES or any(s.urgent for s in report.states.values())
    worst = max(state.score for state in report.states.values())
    return not in_trouble, -report.severity.floor, report.activity != "working", -worst, report.session or ""
