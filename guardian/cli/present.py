"""How things stand now: from the daemon's store, or else from the transcripts."""

import time
from argparse import Namespace

from msgspec.structs import replace

from guardian.alerts import policy
from guardian.cli.inputs import Inputs
from guardian.errors import reason
from guardian.follow.discovery import Transcript
from guardian.install.hook_check import outdated_hooks
from guardian.install.rule_check import unread_rule_files
from guardian.model.paths import state_folder
from guardian.model.settings import Settings
from guardian.render.faults import Fault, faults_in
from guardian.session.assessment import Assessment
from guardian.states.stops.whereabouts import presence_of
from guardian.store.mutes import Mutes
from guardian.store.overview import Overview


def present(settings: Settings, options: Namespace, repeated: bool) -> tuple[Overview, list[Fault]]:
    """What is `repeated` must be cheap, so it reads only the live transcripts."""
    now = time.time()
    view, faults = Overview.read(settings, now), list[Fault]()

    def note(transcript: Transcript, error: Exception) -> None:
        faults.append(Fault("", f"{transcript.path}: {reason(error)}", grave=False))

    if not view.is_watching:
        since = now - max(settings.alerts.live_for, 0 if repeated else policy.EXPIRY)
        assessments = list(filter(_is_live, Inputs(settings, options).lately(since, note, quietly=repeated)))
        view.reports = [assessment.report() for assessment in assessments]
        view.alerts = [alert for assessment in assessments for alert in policy.review({}, assessment)]
    mutes = Mutes(state_folder(settings))
    view.alerts = [replace(alert, muted=mutes.covers(alert)) for alert in view.alerts]  # as they are now
    if agents := ", ".join(outdated_hooks(settings)):
        faults.append(Fault("old hook", f"The hook is outdated in {agents}. Run `guardian setup`."))
    for path, why in unread_rule_files(view.reports, settings).items():
        faults.append(Fault("rules unread", f"{path}: {why}."))
    return view, [*faults_in(view, settings), *faults]


def _is_live(assessment: Assessment) -> bool:
    presence = presence_of(assessment.view)
    still_stands = assessment.outage and (presence.alive or presence.terminal)
    return assessment.silence <= assessment.settings.alerts.live_for or bool(still_stands)
