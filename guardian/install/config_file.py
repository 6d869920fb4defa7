"""Changing the configuration file, with all else in it kept, comments included."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from guardian import config
from guardian.config.reader import settings_in
from guardian.errors import UserError
from guardian.install import files
from guardian.install.yaml_text import YamlText
from guardian.model.settings import Channel, Secret, Settings

_NEW_FILE = "# Guardian's configuration. `guardian config show` prints every key with its value.\n"


class ConfigFile:
    """The file as it will be. Each change is checked at once, and only `write` touches the disk."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.settings = config.load(path) if os.path.lexists(path) else Settings()
        self._text: str | None = None

    def add_channel(self, channel: Channel) -> Channel:
        """Returns it as it will be read, with its name."""
        keys = {name: getattr(channel, name) for name in ("type", "url", "token", "user", "api", "answers")}

        def undone(changed: Settings) -> Settings:
            return replace(changed, alerts=replace(changed.alerts, channels=changed.alerts.channels[:-1]))

        self._change("alerts.channels", lambda text: text.append(("alerts", "channels"), _on_one_line(keys)), undone)
        return self.settings.alerts.channels[-1]

    def take_answers(self, channel: Channel) -> None:
        channels = self.settings.alerts.channels
        number = channels.index(channel)

        def undone(changed: Settings) -> Settings:
            now = list(changed.alerts.channels)
            now[number] = replace(now[number], answers=False)
            return replace(changed, alerts=replace(changed.alerts, channels=tuple(now)))

        key = f"alerts.channels[{number}].answers"
        self._change(key, lambda text: text.put(("alerts", "channels", number, "answers"), True), undone)

    def tell_finished(self, after: str) -> None:
        def undone(changed: Settings) -> Settings:
            return replace(changed, alerts=replace(changed.alerts, finished_after=None))

        self._change("alerts.finished_after", lambda text: text.put(("alerts", "finished_after"), after), undone)

    def add_digest(self, keys: dict[str, object]) -> None:
        def undone(changed: Settings) -> Settings:
            return replace(changed, digests=changed.digests[:-1])

        self._change("digests", lambda text: text.append(("digests",), _on_one_line(keys)), undone)

    def write(self) -> bool:
        """Whether there was a change. The file is private, since an address is as good as a password."""
        if self._text is not None:
            files.write_private(self.path, files.styled_like(self.path, self._text))
        return self._text is not None

    def _change(self, key: str, edit: Callable[[YamlText], None], undone: Callable[[Settings], Settings]) -> None:
        """`undone` proves that the edit changed what it should, and nothing else."""
        refusal = UserError(f"{self.path} cannot be edited safely; set `{key}` by hand.")
        try:
            text = YamlText(self._text or files.read_text(self.path) or _NEW_FILE)
            edit(text)
        except (ValueError, LookupError, TypeError):
            raise refusal from None
        try:
            changed = settings_in(text.text.encode(), self.path) or Settings()
        except UserError as error:
            raise UserError(str(error).split(": ", 1)[-1] + ".") from None
        if changed == self.settings or undone(changed) != self.settings:
            raise refusal
        self._text, self.settings = text.text, changed


def _on_one_line(keys: dict[str, object]) -> CommentedMap:
    entry = CommentedMap({name: _plain(value) for name, value in keys.items() if value})
    entry.fa.set_flow_style()
    return entry


def _plain(value: object) -> object:
    text = value.value if isinstance(value, Secret) else value
    return DoubleQuotedScalarString(text) if isinstance(text, str) and not text.isalpha() else text
