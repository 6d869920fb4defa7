from argparse import ArgumentParser, Namespace

from guardian.cli.inputs import SESSION_HELP, Inputs, add_reading_options
from guardian.cli.options import settings_of
from guardian.engine.accounts import account_of
from guardian.engine.replay import recount
from guardian.errors import UserError
from guardian.render.handoff import handoff


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("session", metavar="SESSION", help=SESSION_HELP)
    add_reading_options(parser)


def run(options: Namespace) -> int:
    settings = settings_of(options)
    if not settings.privacy.excerpts:
        raise UserError("a hand-off is made of transcript text, which `privacy.excerpts: false` forbids.")
    inputs = Inputs(settings, options)
    transcript, present = inputs.session(options.session)
    for story in recount([transcript], settings, inputs.on_error):
        if story.assessment.session.id == present.session.id:
            print(handoff(present, account_of(story.records, present, [], since=0)))
            return 0
    raise UserError(f"{transcript.path} changed while it was read; try again.")
