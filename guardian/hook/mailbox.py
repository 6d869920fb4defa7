"""Where nudges wait for an agent's hook: a folder for each session, a file for each nudge, and the brake's memory.

The hook makes the folder, which shows that someone listens. A file's modification time is when it
expires. `guardian-hook` imports this module, so it must stay light.
"""

import os
import time

from guardian.hook import own

FOLDER = f"{own.FOLDER}/mailbox"
RESTRAINT = "brake.json"
BRAKES = "brakes"
"""An empty file, which shows that the hook runs before this session's calls, and so can stop them."""
_WAITING, _TAKEN = ".waiting", ".taken"


class Mailbox:
    def __init__(self, state_folder: str, session: str) -> None:
        name = session[:100]
        if not name.replace("-", "").isalnum():
            name = "".join(char if char.isalnum() or char in "-_" else "_" for char in name)
        self._folder = os.path.join(state_folder, FOLDER, name or "_")

    def has_listener(self) -> bool:
        return os.path.isdir(self._folder)

    def holds(self, name: str) -> bool:
        return os.path.exists(os.path.join(self._folder, name))

    def read(self, name: str) -> bytes:
        with open(os.path.join(self._folder, name), "rb") as file:
            return file.read()

    def write(self, name: str, content: bytes, modified: float | None = None) -> None:
        own.make_folder(self._folder)
        own.write(os.path.join(self._folder, name), content, modified)

    def post(self, name: str, text: str, expires_at: float) -> None:
        self.write(name + _WAITING, text.encode(), expires_at)

    def withdraw(self, name: str) -> bool:
        return self._remove(name + _WAITING)

    def take_receipt(self, name: str) -> bool:
        return self._remove(name + _TAKEN)

    def collect(self) -> list[str]:
        """For the hook. Of several that run at once, the one whose rename succeeds gets the nudge."""
        own.make_folder(self._folder)
        texts = []
        for name in sorted(os.listdir(self._folder)):
            path = os.path.join(self._folder, name)
            try:
                if name.endswith(_WAITING) and os.path.getmtime(path) > time.time():
                    with open(path, encoding="utf-8") as file:
                        os.rename(path, path.removesuffix(_WAITING) + _TAKEN)
                        texts.append(file.read())
            except FileNotFoundError:
                continue
        return texts

    def _remove(self, name: str) -> bool:
        try:
            os.unlink(os.path.join(self._folder, name))
        except FileNotFoundError:
            return False
        return True
