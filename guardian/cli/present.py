"""How things stand now: from the daemon's store, or else from the transcripts."""

import time
from argparse import Namespace

from guardian.alerts import policy
from guardian.cli.inputs import Inputs
from guardian.engine.survey import survey
from guardian.errors import reason
from guardian.model.settings import Settings
from guardian.session.assessment import Assessment
from guardian.states.stops.whereabouts import presence_of
from guardian.store.overview import Overview
from guardian.text.times import is_within


def present(settings: Settings, options: Namespace, repeated: bool) -> tuple[Overview, list[str]]:
    """Beside it, notes for the user. What is `repeated` must be cheap, so it reads only the live transcripts."""
    now = time.time()
    view, notes = Overview.read(settings, now), list[str]()
    if is_within(settings.alerts.quiet_hours, now):
        notes.append("It is within the quiet hours, so messages are held.")
    if view.fault or not (view.running and view.health.enabled):
        since = now - max(settings.alerts.live_for, 0 if repeated else policy.EXPIRY)
        found = Inputs(settings, options).discovered(since, quietly=repeated)
        seen = survey(found, settings, now, lambda file, error: notes.append(f"{file.path}: {reason(error)}"), since)
        assessments = list(filter(_is_live, seen))
        view.reports = [assessment.report() for assessment in assessments]
        view.alerts = [alert for assessment in assessments for alert in policy.review({}, assessment)]
    return view, notes


def _is_live(assessment: Assessment) -> bool:
    still_stands = assessment.outage and presence_of(assessment.view).terminal
    return assessment.silence <= assessment.settings.alerts.live_for or bool(still_stands)
