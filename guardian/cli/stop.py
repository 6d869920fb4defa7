import json
from argparse import ArgumentParser, Namespace

from guardian.cli.inputs import Inputs
from guardian.cli.options import settings_of
from guardian.errors import UserError
from guardian.hook import line
from guardian.hook.mailbox import Mailbox
from guardian.model.paths import state_folder

_AGENTS = ("claude-code", "codex", "gemini-cli")


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("session", metavar="SESSION", help="a path, an id or its start, a project or a branch")
    parser.add_argument("--clear", action="store_true", help="release the brake")


def run(options: Namespace) -> int:
    settings = settings_of(options)
    folder = str(state_folder(settings))
    session = Inputs(settings, options).session(options.session)[1].session
    name = session.parent or session.id
    if session.format not in _AGENTS:
        raise UserError(f"the brake works with {', '.join(_AGENTS)}, and this session is of {session.agent}.")
    is_hooked = Mailbox(folder, name).has_listener()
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
    print(f"Session {name} stops at its next call; a command that is running goes on. Your next prompt releases it.")
    if not is_hooked:
        print(
            f"Its hook has not been heard from, and nothing stops without it: `guardian hook install {session.format}`."
        )
    return 0
