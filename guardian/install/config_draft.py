"""Changing the configuration file, with all else in it kept, comments included."""

import os
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Self

from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from guardian import config
from guardian.config.reader import settings_in
from guardian.errors import UserError
from guardian.install import files
from guardian.install.yaml_text import YamlText
from guardian.model.settings import Channel, Secret, Settings

_NEW_FILE = "# Guardian's configuration. `guardian config show` prints every key with its value.\n"


class ConfigDraft:
    """The file as it will be. Each change is checked at once, and only `write` touches the disk."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.settings = config.load(path) if os.path.lexists(path) else Settings()
        self._text: str | None = None

    def copy(self) -> Self:
        return copy(self)

    def add_channel(self, channel: Channel) -> Channel:
        """Returns it as it will be read, with its name."""
        keys = {name: getattr(channel, name) for name in ("type", "url", "token", "user", "api")}

        def without_the_edit(changed: Settings) -> Settings:
            return replace(changed, alerts=replace(changed.alerts, channels=changed.alerts.channels[:-1]))

        self._change(
            "alerts.channels", lambda text: text.append(("alerts", "channels"), _on_one_line(keys)), without_the_edit
        )
        return self.settings.alerts.channels[-1]

    def change_channel(self, channel: Channel, name: str, value: object) -> None:
        number = self.settings.alerts.channels.index(channel)

        def without_the_edit(changed: Settings) -> Settings:
            channels = list(changed.alerts.channels)
            channels[number] = replace(channels[number], **{name: getattr(channel, name)})
            return replace(changed, alerts=replace(changed.alerts, channels=tuple(channels)))

        place = ("alerts", "channels", number, name)
        self._change(f"alerts.channels[{number}].{name}", lambda text: text.put(place, _plain(value)), without_the_edit)

    def set_finished_after(self, after: str) -> None:
        def without_the_edit(changed: Settings) -> Settings:
            return replace(changed, alerts=replace(changed.alerts, finished_after=self.settings.alerts.finished_after))

        self._change(
            "alerts.finished_after", lambda text: text.put(("alerts", "finished_after"), after), without_the_edit
        )

    def set_digest(self, name: str, schedule: str) -> None:
        """One of that name is moved to the new time."""
        digests = self.settings.digests
        number = next((number for number, digest in enumerate(digests) if digest.name == name), None)
        if number is None:
            entry = _on_one_line({"name": name, "schedule": schedule})
            self._change(
                "digests",
                lambda text: text.append(("digests",), entry),
                lambda changed: replace(changed, digests=changed.digests[:-1]),
            )
        elif str(digests[number].schedule) != schedule:
            self._change(
                f"digests[{number}].schedule",
                lambda text: text.put(("digests", number, "schedule"), _plain(schedule)),
                lambda changed: replace(changed, digests=digests),
            )

    def write(self) -> bool:
        """Whether there was a change. The file is private, since an address is as good as a password."""
        if self._text is not None:
            files.write_private(self.path, files.styled_like(self.path, self._text))
        return self._text is not None

    def _change(
        self, key: str, edit: Callable[[YamlText], None], without_the_edit: Callable[[Settings], Settings]
    ) -> None:
        """`without_the_edit` proves that the edit changed what it should, and nothing else."""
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
        if changed == self.settings or without_the_edit(changed) != self.settings:
            raise refusal
        self._text, self.settings = text.text, changed


def _on_one_line(keys: dict[str, object]) -> CommentedMap:
    entry = CommentedMap({name: _plain(value) for name, value in keys.items() if value})
    entry.fa.set_flow_style()
    return entry


def _plain(value: object) -> object:
    text = value.value if isinstance(value, Secret) else value
    return DoubleQuotedScalarString(text) if isinstance(text, str) and not text.isalpha() else text
