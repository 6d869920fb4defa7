from argparse import ArgumentParser, Namespace

from guardian.cli.inputs import SESSION_HELP, Inputs, add_reading_options
from guardian.cli.options import settings_of
from guardian.errors import UserError
from guardian.render.handoff import handoff


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("session", metavar="SESSION", help=SESSION_HELP)
    add_reading_options(parser)


def run(options: Namespace) -> int:
    settings = settings_of(options)
    if not settings.privacy.excerpts:
        raise UserError("a hand-off is made of transcript text, which `privacy.excerpts: false` forbids.")
    print(handoff(Inputs(settings, options).session(options.session)[1]))
    return 0
