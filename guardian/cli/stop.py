import json
from argparse import ArgumentParser, Namespace

from guardian.cli.inputs import Inputs
from guardian.cli.options import settings_of
from guardian.errors import UserError
from guardian.hook import line
from guardian.hook.mailbox import BRAKES, Mailbox
from guardian.install.hooks import why_it_cannot_stop
from guardian.model.paths import state_folder
from guardian.model.restraint import BRAKED_AGENTS


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("session", metavar="SESSION", help="a path, an id or its start, a project or a branch")
    parser.add_argument("--clear", action="store_true", help="release the brake")


def run(options: Namespace) -> int:
    settings = settings_of(options)
    folder = str(state_folder(settings))
    session = Inputs(settings, options).session(options.session)[1].session
    name = session.parent or session.id
    if session.format not in BRAKED_AGENTS:
        raise UserError(f"the brake works with {', '.join(BRAKED_AGENTS)}, and this session is of {session.agent}.")
    question = {"hook_event_name": "GuardianRelease" if options.clear else "GuardianPull", "session_id": name}
    try:
        answer = line.ask(folder, json.dumps(question).encode())
    except OSError:
        raise UserError("the daemon does not answer, and the brake needs it. See `guardian doctor`.") from None
    if not answer:
        raise UserError(f"the daemon is not following session {name}, so it cannot brake it.")
    if options.clear:
        print(f"Released session {name}." if json.loads(answer)["was_on"] else f"Session {name} was not stopped.")
        return 0
    if Mailbox(folder, name).holds(BRAKES):
        print(f"Session {name} stops at its next call; a running command goes on. Your next prompt releases it.")
    elif why := why_it_cannot_stop(session.format, state_folder(settings)):
        print(f"Session {name} will not stop: {why}. Interrupt it in its terminal.")
    else:
        print(f"The brake is on, but session {name} may not stop: its hook has yet to be run before a call.")
    return 0
