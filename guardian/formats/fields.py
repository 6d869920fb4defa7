"""Reading the loosely typed values that records hold."""

import re
from typing import Any
from zlib import crc32

import msgspec

from guardian.formats.base import Record
from guardian.text.recent import keep_last
from guardian.text.regexes import Regex

_NAME_CHARS = 1000
_LARGEST = 10**12
_LETTERS = str.maketrans("0123456789", "ghjkmnpqrs")
_EXIT = Regex(r"(?:Error: )?exit(?: code| status|ed with code)?:? (-?\d{1,4})\b", re.IGNORECASE)


def text_of(content: object) -> str:
    """The words in a string, a content block or a list of either."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "\n".join(filter(None, (text_of(part) for part in content if not isinstance(part, list))))
    text = content.get("text") if isinstance(content, dict) else None
    return text if isinstance(text, str) else ""


def output_of(value: object) -> str:
    """A tool's result as text, also when it is structured data or holds pictures."""
    if isinstance(value, str):
        return value
    return "" if value is None else shown_of(value) or msgspec.json.encode(value).decode()


def shown_of(content: object) -> str:
    """The words in content blocks, after a mark for each picture, so that another picture is another result."""
    if isinstance(content, str):
        return content
    pictures = [_mark(block) for block in blocks_of(content) if _is_picture(block)]
    return "".join(pictures) + text_of(content)


def _is_picture(block: Record) -> bool:
    return block.get("type") in ("image", "input_image", "image_url") or "inlineData" in block


def _mark(picture: Record) -> str:
    """It is spelt in letters, since results are compared without their numbers."""
    return f"[picture {str(crc32(msgspec.json.encode(picture))).translate(_LETTERS)}]\n"


def name_of(value: object) -> str:
    """An id, a name or a path. Parsers keep some, so its length is bounded."""
    return value[:_NAME_CHARS] if isinstance(value, str) else str(value) if isinstance(value, int) else ""


def branch_of(value: object) -> str | None:
    """Clients write HEAD where there is no branch."""
    return None if value == "HEAD" else name_of(value)


def code_of(value: object) -> int | None:
    """A whole number, also when it was written as a float or a string."""
    if type(value) is not int:
        if value is None or value == "":
            return None
        value = int(float(str(value)))
    return value if -_LARGEST < value < _LARGEST else None


def amount_of(value: object) -> float | None:
    """Dollars or a percentage."""
    return float(value) if isinstance(value, int | float) and 0 <= value < _LARGEST else None


def total(record: Record | None, *keys: str) -> int:
    return sum(filter(None, map(code_of, map(record.get, keys)))) if record else 0


def count(record: Record, key: str) -> int:
    """The same as `total` of one key, and quicker."""
    value = record.get(key, 0)
    return value if type(value) is int and 0 <= value < _LARGEST else max(0, code_of(value) or 0)


def blocks_of(content: object) -> list[dict[str, Any]]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []


def embedded(value: object) -> Any:
    """JSON that a record holds as a string. Anything else is returned as it is."""
    if isinstance(value, str | bytes) and value[:1] in ("{", "[", b"{", b"["):
        try:
            return msgspec.json.decode(value)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            pass
    return value


def opening_exit_code(output: str) -> int | None:
    found = _EXIT.match(output)
    return int(found[1]) if found else None


def remember(recent: list[Any], item: object, limit: int = 200) -> bool:
    """Note an item among the latest, and say whether it is new."""
    if item in recent:
        return False
    keep_last(recent, item, limit)
    return True
