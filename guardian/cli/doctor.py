import time
from argparse import ArgumentParser, Namespace

from rich.text import Text

from guardian import config
from guardian.errors import UserError
from guardian.install import service
from guardian.install.diagnosis import examine
from guardian.install.result import Result
from guardian.render.terminal import Terminal, plain

_STYLES = {"ok": "green", "note": "yellow", "FAIL": "bold red"}


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--send-test", action="store_true", help="send a real message through each channel")


def run(options: Namespace) -> int:
    service.adopt_variables()
    out, path = Terminal(), config.config_path(options.config)
    try:
        settings = config.load(path)
    except UserError as error:
        _show(out, Result("FAIL", "configuration", str(error)))
        return 1
    failed = False
    for result in examine(settings, path, time.time(), options.send_test):
        _show(out, result)
        failed |= result.verdict == "FAIL"
    return int(failed)


def _show(out: Terminal, result: Result) -> None:
    first, *rest = result.finding.split("\n")
    out.say(Text(f"{result.verdict:5}", _STYLES[result.verdict]) + plain(f"{result.subject}: {first}"))
    for line in filter(None, [*rest, result.fix]):
        out.say(line, 5)
