"""Takes credentials and terminal controls out of text, and credentials out of structured values."""

from itertools import pairwise

from guardian.text.credentials import credentials, is_secret
from guardian.text.regexes import Regex
from guardian.text.secret_names import Secrecy, last_word, secrecy_of
from guardian.text.suspects import suspects, told_secrets

MASK = "[redacted]"

_ESCAPES = Regex(r"\x1b(?:\[[0-?]{0,40}[ -/]{0,4}[@-~]|\][^\x07\x1b]{0,500}(?:\x07|\x1b\\))")
_INVISIBLE = Regex("[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")

# In {"name": "DB_PASSWORD", "value": …} or {"selector": "#password", "text": …}, one field names the other.
_NAMING = frozenset("element field header id key label locator name placeholder selector type var variable".split())
_NAMED = frozenset("content data default input string text val value values".split())
_MAX_NAME_CHARS = 80
_MAX_DEPTH = 8


def printable(text: str) -> str:
    """One line, without escape sequences, control characters or changes of writing direction."""
    return " ".join(_INVISIBLE.sub("", _ESCAPES.sub("", text)).split())


def printable_with_indent(text: str) -> str:
    return text[: len(text) - len(text.lstrip(" "))] + printable(text)


def holds_credential(text: str) -> bool:
    return any(credentials(text)) or any(told_secrets(text))


def redact(text: str, keep_ids: bool = False) -> str:
    pieces: list[str] = []
    done = 0
    for start, end in sorted([*credentials(text), *(() if keep_ids else suspects(text))]):
        if start > done or not pieces:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join(pieces) + text[done:]


def mask_fields(value: object, secrecy: Secrecy = Secrecy.NONE, depth: int = _MAX_DEPTH) -> object:
    """A copy of a structured value, without what its keys show to be secret. Its texts still need `redact`."""
    if isinstance(value, dict | list) and not depth:
        return MASK
    if isinstance(value, dict):
        return {
            key: mask_fields(item, max(secrecy, _secrecy_of_field(str(key), value)), depth - 1)
            for key, item in value.items()
        }
    if isinstance(value, list):  # in a pair, or among a command's arguments, the name comes first
        return [
            mask_fields(item, max(secrecy, _secrecy_of_label(before)), depth - 1)
            for before, item in pairwise([None, *value])
        ]
    return MASK if secrecy and is_secret(str(value), secrecy) else value


def _secrecy_of_field(key: str, fields: dict[object, object]) -> Secrecy:
    if last_word(key) not in _NAMED:
        return secrecy_of(key)
    labels = [label for other, label in fields.items() if last_word(str(other)) in _NAMING]
    return max([secrecy_of(key), *map(_secrecy_of_label, labels)])


def _secrecy_of_label(label: object) -> Secrecy:
    if not isinstance(label, str) or len(label) > _MAX_NAME_CHARS:
        return Secrecy.NONE
    return max(map(secrecy_of, label.split()), default=Secrecy.NONE)
