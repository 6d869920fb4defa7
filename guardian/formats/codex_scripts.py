"""The tool calls in a Codex script, as far as they can be read without running its JavaScript."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from guardian.text.regexes import Regex

_MAX_CHARS = 200_000
_MAX_COPIED_CHARS = 5 * _MAX_CHARS
_MAX_CALLS = 30
_TOKEN = Regex(
    r"//.*|/\*[\s\S]*?(?:\*/|\Z)|"
    r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|(?:String\.raw)?`(?:[^`\\]|\\[\s\S])*+`|\\.|-?[\w$.]+|\S"""
)
_ESCAPE = Regex(r"\\(u[0-9a-fA-F]{4}|[\s\S])")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_SLOT = Regex(r"(?<!\\)\$\{([^}]*)\}?")
_CONSTANT = Regex(r"-?\d+(?:\.\d+)?|true|false|null")
_AFTER_A_VALUE = Regex(r"[,;)\]}\w]|$")
_NOT_KNOWN = (LookupError, ValueError, RecursionError)


class ScriptCall(NamedTuple):
    tool: str
    input: object
    """None where the script computes it."""


def calls_in(script: str) -> list[ScriptCall]:
    tokens = [token for token in _TOKEN.findall(script[:_MAX_CHARS]) if not token.startswith(("//", "/*"))]
    literals = _Literals([*tokens, ""])
    calls: list[ScriptCall] = []
    for n, token in enumerate(tokens[:-2]):
        if tokens[n + 1] == "=":
            literals.assign(token, literals.at(n + 2))
        elif tokens[n + 1 : n + 3] == ["+", "="] or token.endswith(".push"):
            literals.assign(token, None)
        elif token.startswith("tools.") and tokens[n + 1] == "(":
            calls.append(ScriptCall(token.removeprefix("tools."), literals.argument_at(n + 2)))
        elif token == "tools" and tokens[n + 3 : n + 5] == ["]", "("] and isinstance(tool := literals.at(n + 2), str):
            calls.append(ScriptCall(tool, literals.argument_at(n + 5)))
    return calls[:_MAX_CALLS]


class _Literals:
    """Reads strings, numbers, arrays and objects, with sums of strings and the variables that hold any of these."""

    def __init__(self, tokens: list[str]) -> None:
        self.tokens, self.next = tokens, 0
        self.variables: dict[str, object] = {}
        self.sizes: dict[str, int] = {}
        self.allowance = _MAX_COPIED_CHARS

    def assign(self, name: str, value: object) -> None:
        """Once a part of a variable changes, as in `args.cmd = …`, the whole is unknown."""
        self.variables.pop(name.partition(".")[0], None)
        if value is not None:
            self.variables[name] = value
            self.sizes[name] = len(str(value))

    def at(self, start: int) -> object:
        """None for what only running the script would tell."""
        self.next = start
        try:
            return self._sum()
        except _NOT_KNOWN:
            return None

    def argument_at(self, start: int) -> object:
        return {} if self.tokens[start] == ")" else self.at(start)

    def _take(self, token: str) -> bool:
        if found := self.tokens[self.next] == token:
            self.next += 1
        return found

    def _sum(self) -> object:
        value = self._term()
        while self._take("+"):
            value = _joined([value, self._term()])
        if not _AFTER_A_VALUE.match(self.tokens[self.next]):
            raise ValueError("an operator or a call follows")
        return value

    def _term(self) -> object:
        token = self.tokens[self.next]
        self.next += 1
        if token == "[":
            return [self._sum() for _ in self._items("]")]
        if token == "{":
            return dict(self._field() for _ in self._items("}"))
        if _CONSTANT.fullmatch(token):
            return json.loads(token)
        if len(token) > 1 and token[-1] in "\"'`":
            return self._string(token)
        return self._variable(token)

    def _variable(self, name: str) -> object:
        self.allowance -= self.sizes[name]
        if self.allowance < 0:
            raise ValueError("variables that hold each other can double with every line")
        return self.variables[name]

    def _items(self, closer: str) -> Iterator[None]:
        while not self._take(closer):
            yield
            self._take(",")

    def _field(self) -> tuple[str, object]:
        name = self.tokens[self.next].strip("\"'")
        self.next += 1
        return name, self._sum() if self._take(":") else self._variable(name)

    def _string(self, token: str) -> str:
        is_raw, body = token.startswith("String.raw"), token.removeprefix("String.raw")[1:-1]
        pieces: list[object] = []
        for n, piece in enumerate(_SLOT.split(body) if token.endswith("`") else [body]):
            if n % 2:
                pieces.append(self._variable(piece.strip()))
            else:
                pieces.append(piece if is_raw else _ESCAPE.sub(_unescaped, piece))
        text = _joined(pieces)
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins the halves of an emoji


def _joined(pieces: list[object]) -> str:
    texts = [piece for piece in pieces if isinstance(piece, str)]
    if len(texts) < len(pieces):
        raise ValueError("only strings are joined")
    return "".join(texts)


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)
