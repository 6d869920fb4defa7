"""Text as sets of hashed keywords: quick to compare, and nothing to leak from a checkpoint."""

import re
from collections.abc import Set
from itertools import pairwise, product
from pathlib import Path
from string import ascii_lowercase
from zlib import crc32

Words = set[int]

_STEM_CHARS = 6  # a crude stem that needs no language: `migrate` meets `migration`
_CACHED_WORDS, _CACHED_WORD_BYTES = 20_000, 30
_ASCII = bytes(range(128))
_NO_LETTERS = bytes(byte for byte in _ASCII if not chr(byte).isalpha())
_LETTERS_ONLY = bytes.maketrans(_NO_LETTERS, b" " * len(_NO_LETTERS)).lower()
"""Puts ASCII letters in lower case and a space for all other ASCII, and leaves other scripts as they are."""
_LISTED = Path(__file__).with_name("common_words.txt").read_bytes().split()
_COMMON = frozenset(
    [word + ending for word in _LISTED for ending in (b"", b"s", b"d", b"ed", b"ing")]
    + ["".join(pair).strip().encode() for pair in product(" " + ascii_lowercase, repeat=2)]
)
# Han without its commonest grammar words, Thai, Katakana, Hangul and other letters. Hiragana is nearly all grammar.
_SCRIPTS = (  # slow to compile, so it waits until it is needed
    r"(?P<unspaced>(?:(?![的了是在和把请我你这那个吗吧呢])[\u3400-\u9fff\u0e00-\u0e7f])+)|(?P<korean>[가-힣]{2})[가-힣]*"
    r"|[\u30a1-\u30fa][\u30a1-\u30faー]+|(?:[^\W\d_\u0e00-\u0e7f\u3000-\ud7ff]|[\u0900-\u0dff]){3,}"
)


class _Stems(dict[bytes, int]):
    """Of words in ASCII; a common one is 0. It is a cache that `map` can read without leaving C."""

    def __missing__(self, word: bytes) -> int:
        if len(self) >= _CACHED_WORDS:
            self.clear()
        stem = 0 if word in _COMMON else crc32(word[:_STEM_CHARS].removesuffix(b"s"))
        if len(word) <= _CACHED_WORD_BYTES:
            self[word] = stem
        return stem


_stem_of = _Stems().__getitem__


def checksum(text: str) -> int:
    """A hash that is the same in every process, and never zero."""
    return crc32(text.encode("utf-8", "replace")) or 1


def keywords(text: str) -> Words:
    """The words that tell what a text is about, leaving out those of any prose or program."""
    if text.isascii() or not _has_other_letters(text):
        words = set(map(_stem_of, text.encode("ascii", "replace").translate(_LETTERS_ONLY).split()))
    else:
        runs = text.encode("utf-8", "replace").translate(_LETTERS_ONLY).split()
        words = set(map(_stem_of, filter(bytes.isascii, runs)))
        words.update(_stems_in(b" ".join(run for run in runs if not run.isascii()).decode()))
    words.discard(0)
    return words


def share(part: Set[int], whole: Set[int]) -> float:
    """How much of `part` is found in `whole`."""
    return len(part & whole) / len(part) if part else 0.0


def likeness(one: Set[int], other: Set[int]) -> float:
    return len(one & other) / len(one | other) if one or other else 1.0


def _has_other_letters(text: str) -> bool:
    """Mostly what is not ASCII is only arrows, dashes and boxes."""
    return any(map(str.isalpha, set(text.encode("utf-8", "replace").translate(None, _ASCII).decode())))


def _stems_in(text: str) -> list[int]:
    """Where a script puts no space between words, each two neighbouring characters count as one."""
    stems: list[int] = []
    for found in re.finditer(_SCRIPTS, text.lower()):
        word = found["korean"] or found[0]
        if found["unspaced"]:
            stems += [checksum(one + other) for one, other in pairwise(word)]
        elif word.isascii():
            stems.append(_stem_of(word.encode()))
        elif word.encode() not in _COMMON:
            stems.append(checksum(word[:_STEM_CHARS]))
    return stems
