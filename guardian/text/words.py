"""Text as sets of hashed keywords: quick to compare, and nothing to leak from a checkpoint."""

from collections.abc import Set
from itertools import product
from pathlib import Path
from string import ascii_lowercase
from zlib import crc32

Words = set[int]

_STEM_BYTES = 6  # a crude stem that needs no language: `migrate` meets `migration`
_CACHED_WORDS, _CACHED_WORD_BYTES = 20_000, 30
_LETTERS_ONLY = bytes(
    ord(chr(byte).lower()) if chr(byte).isalpha() and byte < 128 else byte if byte >= 128 else ord(" ")
    for byte in range(256)
)
_LISTED = Path(__file__).with_name("common_words.txt").read_bytes().split()
_COMMON = frozenset(
    [word + ending for word in _LISTED for ending in (b"", b"s", b"d", b"ed", b"ing")]
    + ["".join(pair).strip().encode() for pair in product(" " + ascii_lowercase, repeat=2)]
)


class _Stems(dict[bytes, int]):
    """A cache that `map` can read without leaving C. Common words are 0."""

    def __missing__(self, word: bytes) -> int:
        if len(self) >= _CACHED_WORDS:
            self.clear()
        stem = 0 if word in _COMMON else crc32(word[:_STEM_BYTES].removesuffix(b"s"))
        if len(word) <= _CACHED_WORD_BYTES:
            self[word] = stem
        return stem


_stem_of = _Stems().__getitem__


def checksum(text: str) -> int:
    """A hash that is the same in every process, and never zero."""
    return crc32(text.encode("utf-8", "replace")) or 1


def keywords(text: str) -> Words:
    """The words that tell what a text is about, leaving out those of any prose or program."""
    words = set(map(_stem_of, text.encode("utf-8", "replace").translate(_LETTERS_ONLY).split()))
    words.discard(0)
    return words


def share(part: Set[int], whole: Set[int]) -> float:
    """How much of `part` is found in `whole`."""
    return len(part & whole) / len(part) if part else 0.0


def likeness(one: Set[int], other: Set[int]) -> float:
    return len(one & other) / len(one | other) if one or other else 1.0
