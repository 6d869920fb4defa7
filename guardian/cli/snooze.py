import time
from argparse import ArgumentParser, Namespace

from guardian.cli.inputs import SESSION_HELP, Inputs
from guardian.cli.options import settings_of, typed
from guardian.daemon import holds
from guardian.store import folder, snoozes
from guardian.store.database import Store
from guardian.text.quantities import parse_duration
from guardian.text.times import local


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("session", nargs="?", metavar="SESSION", help=f"only this one: {SESSION_HELP}")
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("--for", dest="seconds", type=typed(parse_duration), metavar="TIME", help="such as 30m or 2h")
    action.add_argument("--clear", action="store_true", help="end it; what still fires is then sent")


def run(options: Namespace) -> int:
    settings = settings_of(options)
    session = Inputs(settings, options).session(options.session)[1].session.id if options.session else None
    with Store(folder.claim(settings)) as store:
        if options.clear:
            snoozes.clear(store, session)
            print(f"Session {session} is no longer snoozed." if session else "Nothing is snoozed now.")
        else:
            until = time.time() + options.seconds
            holds.snooze(store, settings.alerts, session or snoozes.ALL, until, time.time())
            print(f"{f'Session {session} is' if session else 'All channels are'} snoozed until {local(until)}.")
    return 0
