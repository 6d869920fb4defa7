from argparse import ArgumentParser, Namespace

from guardian.cli.options import say, settings_of
from guardian.hook import lock
from guardian.install.removal import delete_data
from guardian.model.paths import state_folder
from guardian.text import plural


def arguments(parser: ArgumentParser) -> None:
    """It takes none."""


def run(options: Namespace) -> int:
    settings = settings_of(options)
    if lock.is_held(str(state_folder(settings))):
        say("guardian: the daemon is running. Stop it first, as with `systemctl --user stop guardian`.")
        return 1
    deleted = plural(delete_data(settings), "file")
    print(f"Deleted {deleted}. The configuration and the agents' own transcripts are untouched.")
    return 0
