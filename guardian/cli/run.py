from argparse import ArgumentParser, Namespace
from contextlib import suppress

from guardian.config import config_path
from guardian.daemon.process import Daemon
from guardian.model.reports import Alert
from guardian.render.terminal import Terminal


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--once", action="store_true", help="score, log, alert and deliver once, then exit")


def run(options: Namespace) -> int:
    terminal = Terminal()

    def show(alert: Alert) -> None:
        with suppress(OSError):  # a closed terminal or pipe must not end the watch
            terminal.alert(alert)

    daemon = Daemon(config_path(options.config), show)
    if options.once:
        daemon.run_once()
    else:
        daemon.run()
    return 0
