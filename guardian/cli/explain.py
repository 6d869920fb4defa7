from argparse import ArgumentParser, Namespace

from guardian.cli.inputs import SESSION_HELP, Inputs, add_reading_options
from guardian.cli.options import settings_of
from guardian.engine.replay import replay
from guardian.render.explanation import explain
from guardian.render.terminal import Terminal


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("session", metavar="SESSION", help=SESSION_HELP)
    add_reading_options(parser)


def run(options: Namespace) -> int:
    settings = settings_of(options)
    inputs = Inputs(settings, options)
    transcript, assessment = inputs.session(options.session)
    stories = replay([transcript], settings, inputs.on_error, since=assessment.session.last_at)
    story = next((story for story in stories if story.report.session == assessment.session.id), None)
    trend = [point for record in story.records for point in record.course.trend] if story else []
    explain(Terminal(), assessment, trend, story.alerts if story else [])
    return 0
