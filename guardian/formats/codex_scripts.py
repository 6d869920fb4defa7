"""The tool calls in a Codex script, as far as they can be read without running its JavaScript."""

import json
import re
from contextlib import suppress
from typing import NamedTuple

_MAX_CHARS = 200_000
_MAX_CALLS = 30
_TOKEN = re.compile(
    r"""//.*|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|(?:String\.raw)?`(?:[^`\\]|\\[\s\S])*+`|\\.|[\w$.]+|\S"""
)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|[\s\S])")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_CONSTANT = re.compile(r"[-{}\[\]:,]|[\d.]+|true|false|null")


class ScriptCall(NamedTuple):
    tool: str
    input: object
    """None where the script computes it."""


def calls_in(script: str) -> list[ScriptCall]:
    tokens = [token for token in _TOKEN.findall(script[:_MAX_CHARS]) if not token.startswith("//")]
    strings: dict[str, str] = {}
    calls: list[ScriptCall] = []
    for n, token in enumerate(tokens[:-2]):
        if tokens[n + 1] == "=" and tokens[n + 3 : n + 4] != ["+"] and (value := _string(tokens[n + 2])):
            strings[token] = value
        elif token.startswith("tools.") and tokens[n + 1] == "(" and len(calls) < _MAX_CALLS:
            calls.append(ScriptCall(token.removeprefix("tools."), _argument(tokens[n + 2 :], strings)))
    return calls


def _argument(tokens: list[str], strings: dict[str, str]) -> object:
    """The literal that ends at the first closing parenthesis, by way of JSON."""
    pieces: list[str] = []
    for token, following in zip(tokens, [*tokens[1:], ""], strict=True):
        if token == ")":
            break
        if token == "," and following in ("}", "]", ")"):
            continue
        if _CONSTANT.fullmatch(token):
            pieces.append(token)
        elif (text := _string(token)) is not None:
            pieces.append(json.dumps(text))
        elif following == ":":
            pieces.append(json.dumps(token))
        elif token in strings:
            pieces.append(json.dumps(strings[token]))
        else:
            return None
    with suppress(ValueError):
        return json.loads("".join(pieces) or "{}")
    return None


def _string(token: str) -> str | None:
    if token.startswith("String.raw`"):
        return token.removeprefix("String.raw")[1:-1]
    if len(token) < 2 or token[0] not in "\"'`" or (token[0] == "`" and "${" in token):
        return None
    text = _ESCAPE.sub(_unescaped, token[1:-1])
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins the halves of an emoji


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)
