"""Puts what holds checksums of transcript text under a key, which is not in the store.

A checksum is short and quick, so a guess at a password can be checked against it. Keying each one
would slow all reading and miss the next that somebody adds. So they are keyed together, as they are
stored: a value's keyed BLAKE2 digest is its tag, and with the key seeds the SHAKE stream that hides it.
"""

import os
from contextlib import suppress
from hashlib import blake2b, shake_256
from pathlib import Path
from typing import Self

from guardian.hook import own

_KEY_BYTES, _TAG_BYTES = 32, 16


class Seal:
    """Only caches are sealed, so a lost key costs a second reading and nothing else."""

    def __init__(self, key: bytes) -> None:
        self._key = key

    @classmethod
    def found(cls, folder: Path) -> Self:
        """For a command, which makes no key. If there is none, nothing will open."""
        return cls(_stored_key(folder) or os.urandom(_KEY_BYTES))

    @classmethod
    def made(cls, folder: Path) -> Self:
        """For the daemon, which holds the folder's lock."""
        if not (key := _stored_key(folder)):
            key = os.urandom(_KEY_BYTES)
            own.make_folder(own.path(str(folder)))
            own.write(str(key_file(folder)), key)
        return cls(key)

    def close(self, value: bytes) -> bytes:
        tag = self._tag(value)
        return tag + self._masked(value, tag)

    def open(self, sealed: bytes) -> bytes | None:
        """None if it is damaged, or was not closed with this key."""
        tag = sealed[:_TAG_BYTES]
        value = self._masked(sealed[_TAG_BYTES:], tag)
        return value if self._tag(value) == tag else None

    def mark(self, checksum: int) -> int:
        """What stands for a checksum in a column that is searched."""
        return int.from_bytes(blake2b(b"%d" % checksum, key=self._key, person=b"mark", digest_size=7).digest())

    def _tag(self, value: bytes) -> bytes:
        return blake2b(value, key=self._key, digest_size=_TAG_BYTES).digest()

    def _masked(self, value: bytes, tag: bytes) -> bytes:
        stream = shake_256(self._key + tag).digest(len(value))
        return (int.from_bytes(value) ^ int.from_bytes(stream)).to_bytes(len(value))


def key_file(folder: Path) -> Path:
    return Path(own.path(str(folder), "key"))


def _stored_key(folder: Path) -> bytes | None:
    with suppress(OSError):
        if len(key := key_file(folder).read_bytes()) == _KEY_BYTES:
            return key
    return None
