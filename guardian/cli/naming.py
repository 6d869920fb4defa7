"""Which session a word means: a whole id, or else a project or branch, or else the start of an id."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from guardian.errors import UserError
from guardian.follow.discovery import Transcript
from guardian.render import folder_name, project_name, work_name
from guardian.session.assessment import Assessment
from guardian.states.stops.whereabouts import branch_of, closed_at, presence_of
from guardian.text import clip
from guardian.text.times import span

_CANDIDATES = 8
_LIKE_AN_ID = re.compile(r"(?=.*\d).{8,}")


class Found(NamedTuple):
    transcript: Transcript
    assessment: Assessment


def with_id(wanted: str, found: list[Found]) -> list[Found]:
    return [one for one in found if one.assessment.session.id == wanted][-1:]


def meant_by(wanted: str, widening: Iterable[list[Found]]) -> list[Found]:
    """`widening` gives more sessions each time, and is read only as far as need be."""
    begun: list[Found] = []
    for found in widening:
        if chosen := with_id(wanted, found) or _with_name(wanted, found):
            return chosen
        begun = _with_id_start(wanted, found)
        if begun and _LIKE_AN_ID.fullmatch(wanted):  # then an old project of that name is not worth the search
            break
    return begun


def ambiguity(wanted: str, found: list[Found]) -> UserError:
    latest = sorted((one.assessment for one in found), key=lambda assessment: assessment.silence)[:_CANDIDATES]
    listed = "".join(f"\n  {_described(assessment)}" for assessment in latest)
    return UserError(f"`{wanted}` fits {len(found)} sessions; give one's id, or more of it:{listed}")


def is_open(assessment: Assessment) -> bool:
    """Whether its agent is still there, as far as can be seen."""
    is_live = assessment.silence <= assessment.settings.alerts.live_for
    return not closed_at(assessment.view) and (is_live or bool(presence_of(assessment.view).alive))


def _with_name(wanted: str, found: list[Found]) -> list[Found]:
    """A project has many past sessions, so its name means the open ones, if there are any."""
    named = [one for one in found if _goes_by(wanted, one.assessment)]
    return [one for one in named if is_open(one.assessment)] or named


def _with_id_start(wanted: str, found: list[Found]) -> list[Found]:
    """A subagent's id may begin like its parent's, which is then the one that is meant."""
    by_id = {one.assessment.session.id: one for one in found}
    begun = {id: one for id, one in by_id.items() if id.lower().startswith(wanted.lower())}
    return [one for one in begun.values() if one.assessment.session.parent not in begun]


def _goes_by(wanted: str, assessment: Assessment) -> bool:
    """A subagent goes only by its id."""
    session = assessment.session
    if session.parent:
        return False
    cwd, branch = session.cwd or "", branch_of(assessment.view)
    project = folder_name(cwd) or project_name(assessment.report())
    names = [os.path.basename(cwd), project, branch, branch and f"{project}, {branch}"]
    is_its_folder = ("/" in wanted or wanted == ".") and os.path.realpath(os.path.expanduser(wanted)) == cwd
    return is_its_folder or wanted.lower() in [name.lower() for name in names if name]


def _described(assessment: Assessment) -> str:
    report = assessment.report()
    about = [report.session, work_name(report, 30), f"{span(assessment.silence)} ago", report.terminal, report.task]
    return clip("  ".join(filter(None, about)), 120)
