"""YAML to Settings, led by the settings' own type hints.

It walks YAML's nodes, not its values: only they keep line numbers and repeated keys, and leave
`22:30`, `010` and `off` as the user typed them.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import MISSING, fields, is_dataclass, replace
from enum import Enum
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from guardian.config.consistency import Mistake, completed
from guardian.config.values import KINDS, parse_choice, parse_switch
from guardian.errors import UserError, reason
from guardian.model.settings import Alerts, Project, Secret, Settings, Switch, Thresholds
from guardian.text.excerpt import Excerpt

MAX_BYTES = 1_000_000
_MAX_NODES = 50_000
"""Counted as they are visited, since a few aliases of aliases stand for billions."""
_GENERAL: dict[type, type] = {Project: Settings, Thresholds: Alerts}
"""For the parts of a project, the sections of which they have only some keys."""
_GIVEN_TWICE = "this key is given twice; keep one"
_VARIABLE = re.compile(r"\$\{(\w+)\}|\$([A-Z_][A-Z\d_]*)")


def read_settings(path: Path) -> Settings | None:
    try:
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            raise UserError(f"{path}: a configuration must be a plain file of at most 1 MB.")
        settings = settings_in(path.read_bytes(), path)
        return settings and replace(settings, written_at=path.stat().st_mtime)
    except OSError as error:
        raise UserError(f"{path}: {reason(error)}.") from None


def settings_in(content: bytes, path: Path) -> Settings | None:
    reader = _Reader(path.parent)
    try:
        root = yaml.compose(content, yaml.SafeLoader)
        return completed(reader.value(root, Settings, "")) if root and not _is_null(root) else None
    except Mistake as mistake:
        raise UserError(f"{path}:{reader.line_of(mistake.key)}: {mistake.key or 'the file'}: {mistake.fix}") from None
    except yaml.MarkedYAMLError as error:
        raise UserError(_syntax_message(path, content, error)) from None
    except yaml.YAMLError:
        raise UserError(f"{path}: it is not UTF-8 text; save it as UTF-8.") from None
    except RecursionError:
        raise UserError(f"{path}: it is nested too deeply.") from None


def keys_of(section: Any) -> dict[str, Any]:
    """With their type hints. A field that is not compared tells of the file, and is not in it."""
    hints = get_type_hints(section, include_extras=True)
    return {field.name: hints[field.name] for field in fields(section) if field.compare}


def without_none(hint: Any) -> Any:
    options = get_args(hint)
    return options[0] if type(None) in options else hint


def changed_section(hint: Any) -> Any:
    """The section, if the hint is that of changes to one."""
    return get_args(hint)[1] if get_origin(hint) is Annotated and is_dataclass(get_args(hint)[1]) else None


class _Reader:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lines: dict[str, int] = {}
        self._visited = 0

    def line_of(self, key: str) -> int:
        while key and key not in self._lines:
            key = key.rpartition(".")[0]
        return self._lines.get(key, 1)

    def value(self, node: Node, hint: Any, key: str) -> Any:
        self._lines.setdefault(key, node.start_mark.line + 1)
        self._visit(key)
        if _is_null(node) and without_none(hint) is not hint:
            return None
        hint = without_none(hint)
        if hint is Secret:
            return self._secret(node, key)
        if is_dataclass(hint):
            return self._section(node, hint, key)
        if section := changed_section(hint):
            return self._given(node, section, key, partly=True)
        if get_origin(hint) is dict:
            return self._table(node, get_args(hint)[1], key)
        if get_origin(hint) is tuple:
            return self._list(node, get_args(hint)[0], key)
        if not isinstance(node, ScalarNode):
            raise Mistake(key, "write a single value here, not a list or keys; quote it if it holds [ or {")
        if _is_null(node):
            raise Mistake(key, "it has no value; give one, or remove the key")
        if not node.value.strip() and get_args(hint)[1:] in (("phrase",), ("folders",)):
            raise Mistake(key, "it is empty; give a value, or remove it")
        try:
            return self._scalar(node.value, hint)
        except ValueError as error:
            raise Mistake(key, f"`{Excerpt(node.value, 40)}` will not do: {error}") from None

    def _scalar(self, text: str, hint: Any) -> Any:
        if get_origin(hint) is Annotated:
            kind = get_args(hint)[1]
            if kind in ("path", "folders"):
                return self._path(text.strip(), is_pattern=kind == "folders")
            return KINDS[kind].parse(text if kind == "pattern" else text.strip())
        if get_origin(hint) is Literal:
            return parse_choice(text, get_args(hint))
        if issubclass(hint, Enum):
            return hint(parse_choice(text, [member.value for member in hint]))
        return parse_switch(text.strip()) if hint is bool else text

    def _path(self, text: str, is_pattern: bool) -> str:
        if "\0" in text:
            raise ValueError("a path cannot hold a NUL character")
        path = os.path.expanduser(os.path.expandvars(text))
        if is_pattern and (variable := _VARIABLE.match(path)):
            raise ValueError(f"the variable {variable[0]} is not set")
        return os.path.normpath(os.path.join("/" if is_pattern and path.startswith("*") else self._folder, path))

    def _section(self, node: Node, section: Any, key: str) -> Any:
        given = self._given(node, section, key, partly=False)
        for field in fields(section):
            if field.name not in given and field.default is MISSING and field.default_factory is MISSING:
                raise Mistake(key, f"it needs a `{field.name}`")
        return section(**given)

    def _given(self, node: Node, section: Any, key: str, partly: bool) -> dict[str, Any]:
        """The keys of a section that are written. `partly` leaves out the defaults of its inner sections too."""
        if issubclass(section, Switch) and isinstance(node, ScalarNode) and not _is_null(node):
            return {"enabled": self.value(node, bool, key)}
        given: dict[str, Any] = {}
        for name, item, hint in self._keys(node, section, key):
            if name in given:  # only a section or a list at the top gets this far
                given[name] = self._joined(given[name], item, hint, getattr(Settings(), name), name)
            elif partly and is_dataclass(hint):
                given[name] = self._given(item, hint, _below(key, name), partly)
            else:
                given[name] = self.value(item, hint, _below(key, name))
        return given

    def _keys(self, node: Node, section: Any, key: str) -> Iterator[tuple[str, Node, Any]]:
        """The name, value and type hint of each key that is written."""
        hints, seen = keys_of(section), set()
        for typed, item in self._pairs(node, key):
            try:
                name = parse_choice(typed, hints)
            except ValueError as error:
                raise Mistake(_below(key, typed), _unknown_key(typed, section, error)) from None
            if name in seen and (section is not Settings or isinstance(item, ScalarNode)):
                raise Mistake(_below(key, typed), _GIVEN_TWICE)
            seen.add(name)
            yield name, item, hints[name]

    def _joined(self, first: Any, node: Node, hint: Any, default: Any, key: str) -> Any:
        """People paste examples at the end of the file. These replace defaults and add to lists, but undo no choice."""
        if is_dataclass(hint) and isinstance(node, MappingNode):
            changes = {
                name: self._joined(getattr(first, name), item, inner, getattr(default, name), _below(key, name))
                for name, item, inner in self._keys(node, hint, key)
            }
            return replace(first, **changes)
        second = self.value(node, hint, key)
        if first in (default, second):
            return second
        if get_origin(hint) is tuple and second:
            return first + second
        raise Mistake(key, _GIVEN_TWICE)

    def _table(self, node: Node, kind: Any, key: str) -> dict[str, Any]:
        table = {}
        for name, item in self._pairs(node, key):
            if name in table:
                raise Mistake(_below(key, name), _GIVEN_TWICE)
            table[name] = self.value(item, kind, f"{key}.{name}")
        return table

    def _list(self, node: Node, kind: Any, key: str) -> tuple[Any, ...]:
        if key.endswith(".command") and isinstance(node, ScalarNode) and " " in node.value.strip():
            raise Mistake(key, "no shell is run, so write a list: [program, argument, ...]")
        if _is_null(node):
            return ()
        items = node.value if isinstance(node, SequenceNode) else [node]
        return tuple(self.value(item, kind, f"{key}[{number}]") for number, item in enumerate(items))

    def _secret(self, node: Node, key: str) -> Secret:
        if isinstance(node, ScalarNode):
            variable = _VARIABLE.fullmatch(text := node.value.strip())
            return Secret(env=variable[1] or variable[2]) if variable else Secret(text)
        secret: Secret = self._section(node, Secret, key)
        if sum(map(bool, (secret.value, secret.env, secret.file))) != 1:
            raise Mistake(key, "write the value itself, {env: NAME} or {file: PATH}")
        return secret

    def _pairs(self, node: Node, key: str) -> Iterator[tuple[str, Node]]:
        if _is_null(node):
            return
        if not isinstance(node, MappingNode):
            raise Mistake(key, "write keys and values here, each as `key: value` with a space after the colon")
        own: set[str] = set()
        merged: list[Node] = []
        for name, item in node.value:
            self._visit(key)
            if not isinstance(name, ScalarNode):
                raise Mistake(key, "a key must be a plain word")
            self._lines[_below(key, name.value)] = name.start_mark.line + 1
            if name.value == "<<":
                merged += item.value if isinstance(item, SequenceNode) else [item]
            else:
                own.add(name.value)
                yield name.value, item
        for other in merged:
            self._visit(key)
            for typed, item in self._pairs(other, key):
                if typed not in own:
                    own.add(typed)
                    yield typed, item

    def _visit(self, key: str) -> None:
        self._visited += 1
        if self._visited > _MAX_NODES:
            raise Mistake(key, f"with its aliases written out, the file has over {_MAX_NODES:,} values; use fewer")


def _unknown_key(typed: str, section: type, error: ValueError) -> str:
    if general := _GENERAL.get(section):
        with suppress(ValueError):
            name = parse_choice(typed, keys_of(general))
            return f"`{name}` is the same for all projects; set it outside `projects`"
    return f"there is no such key; {error}"


def _below(key: str, name: str) -> str:
    name = str(Excerpt(name, 60))
    return f"{key}.{name}" if key else name


def _is_null(node: Node) -> bool:
    return node.tag == "tag:yaml.org,2002:null"


def _syntax_message(path: Path, content: bytes, error: yaml.MarkedYAMLError) -> str:
    """Without PyYAML's quotation of the line, which may hold a credential."""
    problem, mark = f"{error.context or ''} {error.problem}".strip(), error.problem_mark
    if "'\\t'" in problem:
        problem = "YAML allows no tab here; use spaces"
    elif "\N{NO-BREAK SPACE}".encode() in content:
        problem += "; the file has a no-break space, as text pasted from a web page may"
    elif "'`'" in problem and mark and not mark.column:
        problem = "remove the ``` lines around it"
    elif "alias" in problem or "cannot start any token" in problem:
        problem = "a value that starts with *, @ or ` needs quotes around it"
    return f"{path}:{mark.line + 1 if mark else 1}: this is not valid YAML: {problem}."
