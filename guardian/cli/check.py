import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from typing import Any

from guardian.cli.inputs import Inputs, add_reading_options, with_progress
from guardian.cli.options import add_format, print_json, say, settings_of, typed
from guardian.engine.survey import survey
from guardian.errors import UserError
from guardian.model.reports import Report
from guardian.model.scores import OUTAGES, Severity
from guardian.model.settings import Settings
from guardian.render import worst_first
from guardian.render.reports import format_report_human, format_report_markdown
from guardian.session.counters import run_full_check
from guardian.text import plural
from guardian.text.quantities import parse_count
from guardian.text.times import DAY

_COUNTERS = {
    "--context-tokens": ("context_tokens", "tokens in the context"),
    "--turns-since-user": ("turns_since_user", "turns since the user last steered"),
    "--unsaved-facts": ("unsaved_facts", "facts not yet saved to memory"),
    "--failures": ("consecutive_failures", "failures in a row"),
    "--topics": ("active_topics", "topics open at once"),
    "--skill-errors": ("skill_errors", "commands of a skill that failed"),
}


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files or folders; default: the last day's sessions")
    parser.add_argument("--all", action="store_true", help="the sources' sessions of any age")
    add_reading_options(parser)
    add_format(parser, "markdown")
    parser.add_argument("--quiet", action="store_true", help="print only what is medium or worse")
    parser.add_argument(
        "--fail-on", type=str.lower, choices=("low", "medium", "high"), help="exit 1 from this severity"
    )
    counters = parser.add_argument_group("bare counters, instead of transcripts")
    for flag, (keyword, meaning) in _COUNTERS.items():
        counters.add_argument(flag, dest=keyword, type=typed(_counter), metavar="N", help=meaning)
    counters.add_argument("--interactive", action="store_true", help="ask for each")


def run(options: Namespace) -> int:
    given = {keyword: getattr(options, keyword) for keyword, _ in _COUNTERS.values()}
    counters: dict[str, Any] = {keyword: value for keyword, value in given.items() if value is not None}
    if counters or options.interactive:
        if options.paths or options.all:
            raise UserError("give either transcripts or counters, not both.")
        counters["window_size"] = options.window
        return _show([run_full_check(**(_asked(counters) if options.interactive else counters))], options)
    settings = settings_of(options)
    inputs = Inputs(settings, options)
    status = _show(_reports(inputs, settings, options), options)
    return 2 if inputs.failed else status


def _reports(inputs: Inputs, settings: Settings, options: Namespace) -> Iterable[Report]:
    now = time.time()
    since = 0 if options.all or options.paths else now - DAY
    found = inputs.named(options.paths) if options.paths else inputs.discovered(since, options.quiet)
    streaming = options.format == "json"
    assessments = survey(
        with_progress(found, not (streaming and sys.stdout.isatty())), settings, now, inputs.on_error, since
    )
    reports = (assessment.report() for assessment in assessments)
    if streaming:
        return reports
    if not (listed := sorted(reports, key=worst_first)) and not (options.quiet or inputs.failed):
        say("No session in the last day; --all takes any age." if since else "There is no conversation to score.")
    return listed


def _show(reports: Iterable[Report], options: Namespace) -> int:
    worst, gap = 0, ""
    for report in reports:
        level = Severity.HIGH.floor if report.activity in OUTAGES else report.severity.floor
        worst = max(worst, level)
        if options.quiet and level < Severity.MEDIUM.floor:
            continue
        if report.observed.skipped_records and options.format == "json":
            say(f"guardian: {report.path}: {plural(report.observed.skipped_records, 'unreadable record')} skipped")
        if report.observed.faults:
            say(f"guardian: {report.path}: Guardian's own code failed on it; `guardian explain` says where")
        if options.format == "json":
            print_json(report)
        else:
            print(gap + (format_report_markdown if options.format == "markdown" else format_report_human)(report))
            gap = "\n"
    return int(bool(options.fail_on) and worst >= Severity(options.fail_on).floor)


def _counter(text: str) -> int:
    try:
        return 0 if text.strip() == "0" else parse_count(text)
    except ValueError:
        raise ValueError("write a whole number that is not negative, such as 0, 12 or 94k") from None


def _asked(counters: dict[str, Any]) -> dict[str, Any]:
    tokens, *others = _COUNTERS.values()
    for keyword, meaning in (tokens, ("window_size", "tokens that the window holds"), *others):
        while counters.get(keyword) is None:
            print(f"{meaning.capitalize()} [skip]: ", end="", file=sys.stderr, flush=True)
            if not (answer := sys.stdin.readline().strip()):
                break
            try:
                counters[keyword] = parse_count(answer) if keyword == "window_size" else _counter(answer)
            except ValueError as error:
                say(str(error).capitalize())
    return counters
