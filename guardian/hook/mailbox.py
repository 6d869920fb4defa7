"""Where nudges wait for an agent's hook: a folder for each session, a file for each nudge.

The hook makes the folder, which shows that someone listens. A file's modification time is when it
expires. `guardian-hook` imports this module, so it must stay light.
"""

import os
import time

FOLDER = "mailbox"
_WAITING, _TAKEN = ".waiting", ".taken"


class Mailbox:
    def __init__(self, state_folder: str, session: str) -> None:
        name = "".join(char if char.isalnum() or char in "-_" else "_" for char in session[:100])
        self._folder = os.path.join(state_folder, FOLDER, name or "_")

    def has_listener(self) -> bool:
        return os.path.isdir(self._folder)

    def post(self, name: str, text: str, expires_at: float) -> None:
        draft = os.path.join(self._folder, name)
        with open(draft, "w", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(text)
        os.utime(draft, (expires_at, expires_at))
        os.replace(draft, draft + _WAITING)

    def withdraw(self, name: str) -> bool:
        return self._remove(name + _WAITING)

    def take_receipt(self, name: str) -> bool:
        return self._remove(name + _TAKEN)

    def collect(self) -> list[str]:
        """For the hook. Of several that run at once, the one whose rename succeeds gets the nudge."""
        for folder in (os.path.dirname(self._folder), self._folder):
            os.makedirs(folder, 0o700, exist_ok=True)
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
