import sys
import time
from argparse import ArgumentParser, Namespace
from contextlib import nullcontext

from rich.live import Live

from guardian.alerts import policy
from guardian.cli.inputs import Inputs
from guardian.cli.options import add_format, print_json, say, settings_of
from guardian.engine.survey import survey
from guardian.errors import reason
from guardian.model.settings import Settings
from guardian.render import worst_first
from guardian.render.status import status_view
from guardian.render.terminal import Terminal
from guardian.store.database import StoreError
from guardian.store.overview import Overview
from guardian.text.times import is_within

_REFRESH_SECONDS = 2


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--watch", action="store_true", help="keep it up to date until Ctrl-C")
    add_format(parser)


def run(options: Namespace) -> int:
    settings, out = settings_of(options), Terminal()
    in_place = options.watch and options.format == "human" and out.is_terminal
    with Live(console=out, auto_refresh=False, screen=True) if in_place else nullcontext() as live:
        while True:
            started = time.monotonic()
            view, notes = _look(settings, options)
            if live:
                live.update(status_view(view, notes, out.width), refresh=True)
            elif options.format == "human":
                out.print(status_view(view, notes, out.width))
            else:
                _print_reports(view)
            if not options.watch:
                return 0
            # Without the daemon each look reads transcripts, so its cost must set its pace.
            time.sleep(max(_REFRESH_SECONDS, 10 * (time.monotonic() - started)))


def _look(settings: Settings, options: Namespace) -> tuple[Overview, list[str]]:
    now, notes = time.time(), []
    try:
        view = Overview.read(settings, now)
    except StoreError as error:
        view, notes = Overview(now), [str(error)]
    if is_within(settings.alerts.quiet_hours, now):
        notes.append("It is within the quiet hours, so messages are held.")
    if not (view.running and view.health.enabled):
        since = now - settings.alerts.live_for
        found = Inputs(settings, options).discovered(since, quietly=options.watch)
        assessments = list(
            survey(found, settings, now, lambda file, error: notes.append(f"{file.path}: {reason(error)}"), since)
        )
        view.reports = [assessment.report() for assessment in assessments]
        view.alerts = [alert for assessment in assessments for alert in policy.review({}, assessment)]
    return view, notes


def _print_reports(view: Overview) -> None:
    if not view.running:
        say("The daemon is stopped; scored from the transcripts just now.")
    for report in sorted(view.reports, key=worst_first):
        print_json(report)
    sys.stdout.flush()
