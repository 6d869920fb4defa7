import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import nullcontext

from guardian.cli.options import add_format, print_json, say, settings_of
from guardian.cli.present import present
from guardian.errors import UserError
from guardian.model.settings import Settings
from guardian.render import worst_first
from guardian.render.faults import Fault
from guardian.render.needs import needs_in, status_line
from guardian.store.overview import Overview

_REFRESH_SECONDS = 2


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--watch", action="store_true", help="keep it up to date until Ctrl-C")
    add_format(parser, "line")


def run(options: Namespace) -> int:
    settings = _settings(options)
    looks = _looks(settings, options)
    if options.format == "human":
        _show(looks, settings, options.watch)
        return 0
    for view, faults in looks:
        if options.format == "line":
            print(status_line(view, needs_in(view, settings), faults), flush=True)
        else:
            _print_reports(view)
    return 0


def _settings(options: Namespace) -> Settings:
    try:
        return settings_of(options)
    except UserError:
        if options.format == "line":  # a status bar shows no stderr
            print("bad configuration")
        raise


def _looks(settings: Settings, options: Namespace) -> Iterator[tuple[Overview, list[Fault]]]:
    while True:
        started = time.monotonic()
        yield present(settings, options, repeated=options.watch or options.format == "line")
        if not options.watch:
            return
        # Without the daemon each look reads transcripts, so its cost must set its pace.
        time.sleep(max(_REFRESH_SECONDS, 10 * (time.monotonic() - started)))


def _show(looks: Iterator[tuple[Overview, list[Fault]]], settings: Settings, watch: bool) -> None:
    from rich.live import Live  # slow to import, and a status bar runs this command every few seconds

    from guardian.render.status import StatusView
    from guardian.render.terminal import Terminal

    out = Terminal()
    with Live(console=out, auto_refresh=False, screen=True) if watch and out.is_terminal else nullcontext() as live:
        for view, faults in looks:
            shown = StatusView(view, needs_in(view, settings), faults, out.width)
            if live:
                live.update(shown, refresh=True)
            else:
                out.print(shown)


def _print_reports(view: Overview) -> None:
    if not view.running:
        say("The daemon is stopped; scored from the transcripts just now.")
    if view.outdated:
        say("The daemon is of another release of Guardian. Run `guardian setup`.")
    elif view.fault:
        say(f"Guardian cannot work: {view.fault}")
    for report in sorted(view.reports, key=worst_first):
        print_json(report)
    sys.stdout.flush()
