import sys
import time
from argparse import ArgumentParser, Namespace
from contextlib import nullcontext

from rich.live import Live

from guardian.cli.options import add_format, print_json, say, settings_of
from guardian.cli.present import present
from guardian.render import worst_first
from guardian.render.needs import needs_in, status_line
from guardian.render.status import status_view
from guardian.render.terminal import Terminal
from guardian.store.overview import Overview

_REFRESH_SECONDS = 2


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--watch", action="store_true", help="keep it up to date until Ctrl-C")
    add_format(parser, "line")


def run(options: Namespace) -> int:
    settings, out = settings_of(options), Terminal()
    in_place = options.watch and options.format == "human" and out.is_terminal
    with Live(console=out, auto_refresh=False, screen=True) if in_place else nullcontext() as live:
        while True:
            started = time.monotonic()
            view, notes = present(settings, options, repeated=options.watch or options.format == "line")
            needs = needs_in(view, settings)
            if live:
                live.update(status_view(view, needs, notes, out.width), refresh=True)
            elif options.format == "human":
                out.print(status_view(view, needs, notes, out.width))
            elif options.format == "line":
                print(status_line(view, needs), flush=True)
            else:
                _print_reports(view)
            if not options.watch:
                return 0
            # Without the daemon each look reads transcripts, so its cost must set its pace.
            time.sleep(max(_REFRESH_SECONDS, 10 * (time.monotonic() - started)))


def _print_reports(view: Overview) -> None:
    if not view.running:
        say("The daemon is stopped; scored from the transcripts just now.")
    if view.fault:
        say(f"Guardian cannot work: {view.fault}")
    for report in sorted(view.reports, key=worst_first):
        print_json(report)
    sys.stdout.flush()
