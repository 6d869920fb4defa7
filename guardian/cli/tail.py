import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from guardian.cli.options import add_format, say, settings_of
from guardian.model.answers import Answered
from guardian.model.paths import state_folder
from guardian.model.reports import Alert, Nudge, Report
from guardian.store.logs import Log, LogName, decoded


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-f", "--follow", action="store_true", help="keep printing, across rotations")
    parser.add_argument("-n", "--lines", type=int, default=10, metavar="N", help="how many to start with (10)")
    logs = parser.add_mutually_exclusive_group()
    logs.add_argument("--checks", dest="log", action="store_const", const="checks", help="the check log instead")
    logs.add_argument("--nudges", dest="log", action="store_const", const="nudges", help="the nudge log instead")
    logs.add_argument("--answers", dest="log", action="store_const", const="answers", help="answers from the phone")
    add_format(parser)


def run(options: Namespace) -> int:
    name: LogName = options.log or "alerts"
    log = Log(state_folder(settings_of(options)), name)
    if options.format == "human" and not any(log.tail(1, follow=False)):
        say(f"Nothing in {log.path} yet.")
    show = sys.stdout.buffer.write if options.format == "json" else _human(name)
    for line in log.tail(abs(options.lines), options.follow):
        if decoded(line, dict) is not None:
            show(line)
            sys.stdout.flush()
    return 0


def _human(name: LogName) -> Callable[[bytes], object]:
    from guardian.render.terminal import Terminal  # slow to import, and not needed for JSON

    out = Terminal()

    def show(line: bytes) -> None:
        if name == "alerts" and (alert := decoded(line, Alert)):
            out.alert(alert)
        elif name == "checks" and (report := decoded(line, Report)):
            out.check(report)
        elif name == "nudges" and (nudge := decoded(line, Nudge)):
            out.nudge(nudge)
        elif name == "answers" and (answer := decoded(line, Answered)):
            out.answer(answer)

    return show
