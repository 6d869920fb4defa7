from argparse import ArgumentParser, Namespace

from guardian.config import config_path
from guardian.daemon.output import patient_output
from guardian.daemon.process import Daemon
from guardian.render.terminal import Terminal


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--once", action="store_true", help="score, log, alert and deliver once, then exit")


def run(options: Namespace) -> int:
    with patient_output(None if options.once else 1):
        daemon = Daemon(config_path(options.config), Terminal().alert)
        if options.once:
            daemon.run_once()
        else:
            daemon.run()
    return 0
