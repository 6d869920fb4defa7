"""YAML that is edited one top-level section at a time, so that the rest of the file stays as it is."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, NamedTuple

import yaml
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.representer import RoundTripRepresenter, SafeRepresenter
from ruamel.yaml.util import load_yaml_guess_indent

from guardian.install.json_text import Place

_COMMENT_LINES_AT_END = re.compile(r"(?:^[ \t]*(?:#.*)?\n)*\Z", re.MULTILINE)


class _Section(NamedTuple):
    node: yaml.Node | None
    start: int
    end: int


class YamlText:
    """Raises ValueError if the text is not YAML. A section may stand twice, as after a paste."""

    def __init__(self, text: str) -> None:
        self._take(text)

    @property
    def comments(self) -> list[str]:
        return re.findall(r"(?<!\S)#.*", self.text)

    def put(self, place: Place, value: object) -> None:
        with self._editing(place) as (parent, key):
            parent[key] = value

    def append(self, place: Place, value: object) -> None:
        with self._editing(place) as (parent, key):
            listed = parent.get(key)
            if not isinstance(listed, list):  # a single item may stand without a list
                parent[key] = CommentedSeq([listed] if listed else [])
            _opened(parent[key]).append(value)

    def remove(self, place: Place) -> None:
        with self._editing(place) as (parent, key):
            del parent[key]

    def _take(self, text: str) -> None:
        try:
            self._root, self.value = yaml.compose(text, yaml.SafeLoader), yaml.safe_load(text) or {}
        except yaml.YAMLError as error:
            raise ValueError from error
        self.text = text

    @contextmanager
    def _editing(self, place: Place) -> Iterator[tuple[Any, Any]]:
        """The container of `place`, made if need be, and its key there."""
        (_, start, end), place = self._locate(place)
        try:
            editor, root = _loaded(self.text[start:end])
        except ValueError:  # it may refer to an anchor in another section
            start, end = 0, len(self.text)
            editor, root = _loaded(self.text)
        parent = root
        for key in place[:-1]:
            key = _as_spelt(key, parent)
            if isinstance(key, str) and parent.get(key) is None:
                parent[key] = CommentedMap()
            parent = _opened(parent[key])
        yield parent, _as_spelt(place[-1], parent)
        written = io.StringIO()
        if root:
            editor.dump(root, written)
        before = self.text[:start].removesuffix("\n") + "\n" if start else ""
        self._take(before + written.getvalue() + self.text[end:])

    def _locate(self, place: Place) -> tuple[_Section, Place]:
        """The section to edit, and the place within it. The lists of sections that stand twice count as one."""
        sections = self._sections(place[0])
        depth, index = next(((depth, key) for depth, key in enumerate(place) if isinstance(key, int)), (0, None))
        if index is None:
            having_key = [section for section in sections if _node_at(section.node, place[1:2])]
            return (having_key or sections)[-1], place
        for section in sections:
            listed = _node_at(section.node, place[1:depth])
            if isinstance(listed, yaml.SequenceNode):
                if index < len(listed.value):
                    return section, (*place[:depth], index, *place[depth + 1 :])
                index -= len(listed.value)
            elif isinstance(listed, yaml.MappingNode):  # a single item, without a list
                if index == 0:
                    return section, (*place[:depth], *place[depth + 1 :])
                index -= 1
        raise IndexError

    def _sections(self, name: str | int) -> list[_Section]:
        """Of that name, each without the comments that lead to the next. Failing any, an empty one at the end."""
        root, size = self._root, len(self.text)
        if not isinstance(root, yaml.MappingNode):
            return [_Section(None, size, size)]
        if root.flow_style:
            return [_Section(_node_at(root, (name,)), root.start_mark.index, size)]
        spans = pairwise([*(key.start_mark.index for key, _ in root.value), root.end_mark.index])
        found = [
            _Section(node, start, start + len(_COMMENT_LINES_AT_END.sub("", self.text[start:end])))
            for (key, node), (start, end) in zip(root.value, spans, strict=True)
            if _spelling(key.value) == _spelling(name)
        ]
        return found or [_Section(None, root.end_mark.index, root.end_mark.index)]


class _SpeltNulls(RoundTripRepresenter):
    """ruamel would turn each `key: null` into `key:`."""


_SpeltNulls.add_representer(type(None), SafeRepresenter.represent_none)


def _loaded(text: str) -> tuple[YAML, Any]:
    """With an editor that writes in the same style."""
    editor = YAML()
    editor.preserve_quotes, editor.width = True, 4096
    editor.Representer = _SpeltNulls
    try:
        _, indent, offset = load_yaml_guess_indent(text)
        offset = 2 if offset is None else offset
        editor.indent(mapping=offset or indent or 2, sequence=offset + 2, offset=offset)
        return editor, editor.load(text) or CommentedMap()
    except YAMLError as error:
        raise ValueError from error


def _opened(container: Any) -> Any:
    """`{}` and `[]` are only how emptiness is written, and no wish to have what is added on one line."""
    if not container and hasattr(container, "fa"):
        container.fa.set_block_style()
    return container


def _node_at(node: yaml.Node | None, keys: Place) -> yaml.Node | None:
    for wanted in keys:
        pairs = node.value if isinstance(node, yaml.MappingNode) else []
        node = next((inner for key, inner in pairs if _spelling(key.value) == _spelling(wanted)), None)
    return node


def _as_spelt(key: str | int, container: Any) -> Any:
    return next((own for own in container if _spelling(own) == _spelling(key)), key) if isinstance(key, str) else key


def _spelling(key: object) -> str:
    return re.sub(r"[-_ ]", "", str(key).lower())
