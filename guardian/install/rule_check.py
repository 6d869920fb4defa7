"""Which rule files the agents load and Guardian cannot read whole, so that a breach would go untold."""

from collections.abc import Iterable

from guardian.engine.rule_files import files_of
from guardian.model.reports import Report
from guardian.model.settings import Settings


def unread_rule_files(reports: Iterable[Report], settings: Settings) -> dict[str, str]:
    """Of these sessions' projects, each with why."""
    places = {(one.agent or "", one.project): one.path or "" for one in reports if not one.parent}
    return {
        path: why
        for (agent, project), transcript in places.items()
        if settings.for_project(project).rules.files and not settings.is_off_for(project)
        for path, why in files_of(agent, project, transcript).items()
        if why
    }
