"""The brake's memory lies in each session's mailbox, where the hook can see cheaply that there is any."""

import shutil
from contextlib import suppress
from pathlib import Path

import msgspec

from guardian.hook.mailbox import FOLDER, RESTRAINT, Mailbox
from guardian.model.paths import state_folder
from guardian.model.restraint import Restraint
from guardian.model.settings import Settings


class Restraints:
    def __init__(self, settings: Settings) -> None:
        self._folder = str(state_folder(settings))

    def load(self, session: str) -> Restraint | None:
        try:
            return msgspec.json.decode(Mailbox(self._folder, session).read(RESTRAINT), type=Restraint)
        except (OSError, msgspec.DecodeError):
            return None

    def save(self, session: str, restraint: Restraint) -> None:
        Mailbox(self._folder, session).write(RESTRAINT, msgspec.json.encode(restraint))

    def prune_mailboxes(self, before: float) -> None:
        """Those that have not changed since then, unless their brake is on: only a person releases that."""
        for box in Path(self._folder, FOLDER).glob("*"):
            restraint = self.load(box.name)
            with suppress(FileNotFoundError):
                if box.stat().st_mtime < before and not (restraint and restraint.pull):
                    shutil.rmtree(box, ignore_errors=True)
