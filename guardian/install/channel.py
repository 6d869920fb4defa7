"""Adding a channel to the configuration file, with all else in it kept, comments included."""

import io
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.representer import RoundTripRepresenter, SafeRepresenter
from ruamel.yaml.scalarstring import DoubleQuotedScalarString
from ruamel.yaml.util import load_yaml_guess_indent

from guardian import config
from guardian.errors import UserError
from guardian.install.files import write_whole
from guardian.model.settings import Channel, Secret, Settings

_NEW_FILE = "# Guardian's configuration. `guardian config show` prints every key with its value.\n"


def channel_for(address: str) -> Channel:
    """An error does not quote the address, which may hold a credential."""
    address = address.strip().strip("\"'")
    if address.lower() == "desktop":
        return Channel("desktop")
    from guardian.channels import apprise  # heavy

    if len(address.split()) == 1 and address.isprintable():
        if apprise.understands(address):
            return Channel("apprise", url=Secret(address))
        if address.lower().startswith(("http://", "https://")):
            return Channel("webhook", url=Secret(address))
    raise UserError(
        "that is no address to which Guardian can send. Write `desktop`, a URL that Apprise knows,"
        " such as ntfy://ntfy.sh/a-topic-of-your-own, or a webhook's https:// address."
    )


class Addition:
    """The file as it will be. Making one checks it, and changes nothing."""

    def __init__(self, path: Path, settings: Settings, channel: Channel) -> None:
        self._path = path
        old = path.read_bytes() if path.exists() else _NEW_FILE.encode()
        try:
            text = _with_channel(old.decode("utf-8-sig").replace("\r\n", "\n"), channel)
            self._content = text.replace("\n", "\r\n" if b"\r\n" in old else "\n").encode()
            changed = self._as_read()
        except (YAMLError, UnicodeError):
            changed = settings
        others = replace(changed.alerts, channels=changed.alerts.channels[:-1])
        if replace(changed, alerts=others) != settings or changed == settings:
            raise UserError(f"{path} cannot be edited safely; add the channel to `alerts.channels` by hand.")

    def write(self) -> None:
        write_whole(self._path, self._content)
        self._path.chmod(0o600)  # the address is as good as a password

    def _as_read(self) -> Settings:
        """From the file's own folder, at which its relative paths start."""
        folder = self._path.parent if self._path.exists() else None
        with tempfile.NamedTemporaryFile(dir=folder) as draft:
            draft.write(self._content)
            draft.flush()
            try:
                return config.load(Path(draft.name))
            except UserError as error:
                raise UserError(f"the channel will not do: {str(error).split(': ', 1)[-1]}.") from None


def _with_channel(text: str, channel: Channel) -> str:
    yaml = _styled_like(text)
    root = yaml.load(text)
    kept = ""
    if root is None:  # ruamel has nothing to hang the comments on
        root, kept = CommentedMap(), text.rstrip("\n") + "\n"
    entry = CommentedMap(type=channel.type)
    if channel.url:
        entry["url"] = DoubleQuotedScalarString(channel.url.value or "")
    entry.fa.set_flow_style()

    section = _key_in(root, "alerts")
    if root.get(section) is None:
        root[section] = CommentedMap()
    alerts = root[section]
    key = _key_in(alerts, "channels")
    if not isinstance(listed := alerts.get(key), list):  # a single channel may stand without a list
        alerts[key] = CommentedSeq([listed] if listed else [])
    elif not listed:
        listed.fa.set_block_style()  # type: ignore[attr-defined]
    alerts[key].append(entry)
    written = io.StringIO()
    yaml.dump(root, written)
    return kept + written.getvalue()


class _SpeltNulls(RoundTripRepresenter):
    """ruamel would turn each `key: null` into `key:`."""


_SpeltNulls.add_representer(type(None), SafeRepresenter.represent_none)


def _styled_like(text: str) -> YAML:
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
    yaml.Representer = _SpeltNulls
    _, indent, offset = load_yaml_guess_indent(text)
    offset = 2 if offset is None else offset
    yaml.indent(mapping=offset or indent or 2, sequence=offset + 2, offset=offset)
    return yaml


def _key_in(section: Any, name: str) -> str:
    """As the user spelt it."""
    return next((key for key in section if str(key).lower() == name), name)
