"""Settings as YAML again, with every default filled in and no credential shown."""

from dataclasses import is_dataclass
from typing import Annotated, Any, get_args, get_origin

import yaml

from guardian.config.reader import changed_section, keys_of, without_none
from guardian.config.values import KINDS
from guardian.model.settings import Changes, Secret, Settings
from guardian.text.redaction import MASK, redact


def as_yaml(settings: Settings) -> str:
    return yaml.safe_dump(_plain(settings, Settings), sort_keys=False, allow_unicode=True)


def _plain(value: Any, hint: Any) -> object:
    hint = without_none(hint)
    if value is None or hint is bool:
        return value
    if isinstance(value, Secret):
        if value.env:
            return {"env": value.env}
        return {"file": value.file} if value.file else MASK
    if section := changed_section(hint):
        return _plain_changes(value, section)
    if get_origin(hint) is Annotated:
        kind = KINDS.get(get_args(hint)[1])
        return kind.show(value) if kind else value
    if is_dataclass(value):
        hints = keys_of(type(value))
        plain = {name: _plain(getattr(value, name), kind) for name, kind in hints.items()}
        if command := getattr(value, "command", ()):  # any argument may be a credential
            plain["command"] = [redact(command[0]), *[MASK] * (len(command) - 1)]
        return plain
    if isinstance(value, dict):
        return {name: _plain(item, get_args(hint)[1]) for name, item in value.items()}
    if isinstance(value, tuple):
        return [_plain(item, get_args(hint)[0]) for item in value]
    return str(value)


def _plain_changes(changes: Changes, section: type) -> dict[str, object]:
    hints = keys_of(section)
    return {
        name: _plain_changes(value, hints[name]) if is_dataclass(hints[name]) else _plain(value, hints[name])
        for name, value in changes.items()
    }
