import sys
from argparse import ArgumentParser, Namespace

from rich.text import Text

from guardian.cli.inputs import Inputs, add_reading_options, with_progress
from guardian.cli.options import add_format, parse_moment, print_json, settings_of, typed
from guardian.engine.replay import replay
from guardian.model.reports import Alert, Report
from guardian.render import digests
from guardian.render.terminal import Terminal
from guardian.store.digest import Digest
from guardian.text import plural
from guardian.text.times import parse_time


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="files, databases or folders")
    parser.add_argument("--until", type=typed(parse_moment), default=0, metavar="TIME", help="run the clock on to this")
    add_reading_options(parser)
    add_format(parser)


def run(options: Namespace) -> int:
    settings = settings_of(options)
    inputs = Inputs(settings, options)
    streaming = options.format == "json"
    found = with_progress(inputs.named(options.paths), not (streaming and sys.stdout.isatty()))
    reports: list[Report] = []
    alerts: list[Alert] = []
    for story in replay(found, settings, inputs.on_error, options.until):
        if streaming:
            for alert in story.alerts:
                print_json(alert)
        else:
            reports.append(story.report)
            alerts += story.alerts
    if reports or not (streaming or inputs.failed):
        _tell(reports, alerts)
    return 2 if inputs.failed else 0


def _tell(reports: list[Report], alerts: list[Alert]) -> None:
    out = Terminal()
    for alert in sorted(alerts, key=lambda alert: alert.ts):
        out.alert(alert)
        out.say()
    digest = Digest.of(0, max((parse_time(report.ts) or 0 for report in reports), default=0), reports, alerts)
    out.say(Text(f"Replayed {digests.summary(digest)}", "bold"))
    for line in digests.totals(digest):
        out.say(line, 2)
    urgent = sum(alert.urgent and alert.event != "resolved" for alert in alerts)
    out.say(
        f"A channel would get {plural(urgent, 'urgent alert')}, or {len(alerts):,} with `send: all`.",
        2,
    )
