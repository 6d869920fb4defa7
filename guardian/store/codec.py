"""How structs that hold transcript text are stored: redacted, or without it."""

from collections.abc import Callable
from typing import Any, TypeVar, get_args, get_origin

import msgspec

from guardian.text.deferred import Deferred, known

T = TypeVar("T")


def encoder(excerpts: bool) -> Callable[[object], bytes]:
    return msgspec.msgpack.Encoder(enc_hook=_redacted if excerpts else _blank).encode


def decoder(kind: type[T]) -> Callable[[bytes], T]:
    return msgspec.msgpack.Decoder(kind, dec_hook=_restored).decode


def without_text(value: T) -> T:
    """Of any struct that holds transcript text only as excerpts."""
    return msgspec.convert(msgspec.to_builtins(value, enc_hook=_blank), type(value), dec_hook=_restored)


def _redacted(value: object) -> object:
    return value.get() if isinstance(value, Deferred) else str(value)


def _blank(value: object) -> object:
    return value.get() if isinstance(value, Deferred) else ""


def _restored(kind: Any, stored: Any) -> object:
    """`kind` is a class of text, such as Excerpt, or else a `Deferred[...]`."""
    if get_origin(kind) is not Deferred:
        return kind.restored(stored)
    return known(msgspec.convert(stored, get_args(kind)[0], dec_hook=_restored))
