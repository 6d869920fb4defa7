"""Puts what holds checksums of transcript text under a key, which is not in the store.

A checksum is short and quick, so a guess at a password can be checked against it. Keying each one
would slow all reading and miss the next that somebody adds. So they are encrypted together, as they are stored.
"""

import os
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import Self

from nacl.exceptions import CryptoError
from nacl.secret import SecretBox

from guardian.hook import own


class Seal:
    """Only caches are sealed, so a lost key costs a second reading and nothing else."""

    def __init__(self, key: bytes) -> None:
        self._key, self._box = key, SecretBox(key)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """For a command, which makes no key. If there is none, nothing will open."""
        return cls(_stored_key(folder) or os.urandom(SecretBox.KEY_SIZE))

    @classmethod
    def load_or_create(cls, folder: Path) -> Self:
        """For the daemon, which holds the folder's lock."""
        if not (key := _stored_key(folder)):
            key = os.urandom(SecretBox.KEY_SIZE)
            own.make_folder(own.path(str(folder)))
            own.write(str(key_file(folder)), key)
        return cls(key)

    def close(self, value: bytes) -> bytes:
        return bytes(self._box.encrypt(value))

    def open(self, sealed: bytes) -> bytes | None:
        """None if it is damaged, or was not closed with this key."""
        try:
            return self._box.decrypt(sealed)
        except CryptoError:
            return None

    def mark(self, checksum: int) -> int:
        """What stands for a checksum in a column that is searched."""
        return int.from_bytes(blake2b(b"%d" % checksum, key=self._key, person=b"mark", digest_size=7).digest())


def key_file(folder: Path) -> Path:
    return Path(own.path(str(folder), "key"))


def _stored_key(folder: Path) -> bytes | None:
    with suppress(OSError):
        if len(key := key_file(folder).read_bytes()) == SecretBox.KEY_SIZE:
            return key
    return None
