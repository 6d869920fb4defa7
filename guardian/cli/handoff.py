from argparse import ArgumentParser, Namespace

from guardian.cli.inputs import SESSION_HELP, Inputs, add_reading_options
from guardian.cli.options import settings_of
from guardian.engine.digest import account_with_subagents
from guardian.engine.replay import recount
from guardian.errors import UserError
from guardian.follow.discovery import subagents_of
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
    stories = recount([transcript, *subagents_of(transcript)], settings, inputs.on_error)
    if not (account := account_with_subagents(stories, present)):
        raise UserError(f"{transcript.path} changed while it was read; try again.")
    print(handoff(present, account))
    return 0
