"""JSON that is edited where it stands, so that its comments and its layout stay."""

import json
import re
from typing import Any, NamedTuple

Place = tuple[str | int, ...]
"""The keys and indexes that lead to a value."""

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|(//[^\n]*|/\*.*?\*/)', re.DOTALL)
_BETWEEN_VALUES = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str | int
    start: int
    value_start: int
    end: int


class JsonText:
    """Raises ValueError if the text is not JSON, comments aside."""

    def __init__(self, text: str) -> None:
        self._take(text if _without_comments(text).strip() else f"{text.rstrip()}\n{{}}\n".lstrip())

    @property
    def comments(self) -> list[str]:
        return [found[1] for found in _STRING_OR_COMMENT.finditer(self.text) if found[1]]

    def put(self, place: Place, value: object) -> None:
        if self._at(place[:-1]) is None:
            self.put(place[:-1], {place[-1]: value} if isinstance(place[-1], str) else [value])
            return
        opening = self._start_of(place[:-1])
        present = {member.key: member for member in self._members(opening)}
        if member := present.get(place[-1]):
            written = self._written(value, self._margin_at(member.start))
            self._take(self.text[: member.value_start] + written + self.text[member.end :])
        else:
            self._add(opening, place[-1], value)

    def append(self, place: Place, value: object) -> None:
        self.put((*place, len(self._at(place) or [])), value)

    def remove(self, place: Place) -> None:
        members = self._members(self._start_of(place[:-1]))
        number = max(number for number, member in enumerate(members) if member.key == place[-1])
        gone, is_last = members[number], number == len(members) - 1
        before, after = self.text[: gone.start], self.text[gone.end :]
        if not is_last:
            comma = self._bare.index(",", gone.end)
            after = self.text[gone.end : comma] + self.text[comma + 1 :]
        elif number:
            comma = self._bare.index(",", members[number - 1].end)
            before = self.text[:comma] + self.text[comma + 1 : gone.start]
        # Its line goes with it, unless what follows would then join a comment above.
        if after.startswith("\n") or self._bare[: gone.start].rstrip() == self.text[: gone.start].rstrip():
            before = before.rstrip()
        self._take(before + after)

    def _add(self, opening: int, key: str | int, value: object) -> None:
        """On a line of its own, after the last member and after any comment that follows that."""
        members, outer_margin = self._members(opening), self._margin_at(opening)
        closing = _DECODER.raw_decode(self._bare, opening)[1] - 1
        before = self.text[:closing].rstrip()
        after = self.text[len(before) :]
        margin = outer_margin + self._indent()
        if members:
            last = members[-1]
            before = f"{before[: last.end]},{before[last.end :]}"
            if "\n" in self.text[opening : last.start]:
                margin = self._margin_at(last.start)
        elif "\n" not in self.text[len(before) : closing]:
            after = f"\n{outer_margin}{self.text[closing:]}"
        label = f"{json.dumps(key)}: " if isinstance(key, str) else ""
        self._take(f"{before}\n{margin}{label}{self._written(value, margin)}{after}")

    def _take(self, text: str) -> None:
        self.text = text
        self._bare = _without_comments(text)
        self.value: Any = json.loads(self._bare)

    def _at(self, place: Place) -> Any:
        value = self.value
        for key in place:
            value = value[key] if isinstance(key, int) else (value or {}).get(key)
        return value

    def _start_of(self, place: Place) -> int:
        """Of a key that is given twice, the last counts."""
        start = self._next_value(0)
        for key in place:
            start = {member.key: member.value_start for member in self._members(start)}[key]
        return start

    def _members(self, opening: int) -> list[_Member]:
        members: list[_Member] = []
        start = self._next_value(opening + 1)
        while self._bare[start] not in "]}":
            key, value_start = len(members), start
            if self._bare[opening] == "{":
                key, key_end = _DECODER.raw_decode(self._bare, start)
                value_start = self._next_value(key_end)
            members.append(_Member(key, start, value_start, _DECODER.raw_decode(self._bare, value_start)[1]))
            start = self._next_value(members[-1].end)
        return members

    def _next_value(self, at: int) -> int:
        between = _BETWEEN_VALUES.match(self._bare, at)
        return between.end() if between else at

    def _margin_at(self, at: int) -> str:
        line = self.text[:at].rpartition("\n")[2]
        return line.removesuffix(line.lstrip())

    def _indent(self) -> str:
        found = re.search(r'^([ \t]+)"', self._bare, re.MULTILINE)
        return found[1] if found else "  "

    def _written(self, value: object, margin: str) -> str:
        return json.dumps(value, indent=self._indent(), ensure_ascii=False).replace("\n", f"\n{margin}")


def _without_comments(text: str) -> str:
    """Spaces take their place, so that all else stays where it is."""
    return _STRING_OR_COMMENT.sub(lambda found: re.sub(".", " ", found[0]) if found[1] else found[0], text)
