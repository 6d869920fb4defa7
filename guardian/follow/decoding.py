"""From bytes to records, and from records to events, so that no bad one stops the rest."""

import codecs
import json
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from guardian.errors import UserError
from guardian.events import Event, Unread
from guardian.formats.base import Parser, Record

MAX_RECORD_BYTES = 16 << 20
MAX_DOCUMENT_BYTES = 64 << 20
BAD_RECORD = (ValueError, TypeError, KeyError, IndexError, AttributeError, RecursionError, OverflowError)
_SURROGATE_ESCAPE = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)", re.IGNORECASE)


def decode(data: bytes, shape: Any = Any) -> Any:
    """Raises one of BAD_RECORD."""
    if shape is str:
        return {"line": data.decode("utf-8-sig", "replace").rstrip()}
    try:
        return _decoder(shape)(data)
    except (msgspec.DecodeError, UnicodeError):
        # msgspec refuses a whole record for a BOM, a NaN, a stray byte or half an emoji.
        text = data.removeprefix(codecs.BOM_UTF8).decode(errors="replace")
        return json.loads(_SURROGATE_ESCAPE.sub(lambda found: "\ufffd" if found[1] else found[0], text))


def parse(parser: Parser, record: Record | None) -> list[Event]:
    """None stands for a record that could not be decoded."""
    parser.at = None
    try:
        return [Unread(damaged=True)] if record is None else list(parser.read(record))
    except BAD_RECORD:
        return [Unread(damaged=True)]


def document_records(path: str) -> list[Record]:
    """A list of records, or an object with a list of `messages`, whose other fields come first."""
    if os.path.getsize(path) > MAX_DOCUMENT_BYTES:
        raise UserError(f"it is one JSON document of over {MAX_DOCUMENT_BYTES >> 20} MiB; write JSON Lines instead")
    try:
        document = decode(Path(path).read_bytes())
    except BAD_RECORD:
        raise UserError("it is not whole, valid JSON") from None
    if isinstance(document, dict) and isinstance(messages := document.get("messages"), list):
        header = {key: value for key, value in document.items() if key != "messages"}
        return [header, *messages] if header else messages
    return document if isinstance(document, list) else [document]


@cache
def _decoder(shape: Any) -> Callable[[bytes], Any]:
    return msgspec.json.Decoder(shape).decode
