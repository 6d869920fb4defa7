import shutil
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from guardian.cli.options import say, settings_of
from guardian.hook import line, lock, mailbox, signals
from guardian.model.paths import recordings_folder, state_folder
from guardian.store import database, logs
from guardian.text import plural


def arguments(parser: ArgumentParser) -> None:
    """It takes none."""


def run(options: Namespace) -> int:
    folder = state_folder(settings_of(options))
    if lock.is_held(str(folder)):
        say("guardian: the daemon is running. Stop it first, as with `systemctl --user stop guardian`.")
        return 1
    # By name, since `state_dir` may be a folder that holds other things too.
    patterns = [lock.NAME, line.SOCKET, line.ARMED, f"{database.NAME}*", *(f"{name}.jsonl*" for name in logs.NAMES)]
    files = [*(file for pattern in patterns for file in folder.glob(pattern)), *recordings_folder().glob("*.jsonl")]
    for file in files:
        file.unlink()
    for name in (mailbox.FOLDER, signals.FOLDER):
        shutil.rmtree(folder / name, ignore_errors=True)
    for emptied in (folder, recordings_folder(), recordings_folder().parent):
        with suppress(OSError):
            emptied.rmdir()
    print(f"Deleted {plural(len(files), 'file')}. The configuration and the agents' own transcripts are untouched.")
    return 0
