"""Which transcripts can hold anything of a period, told without reading them."""

from collections.abc import Iterable
from contextlib import suppress

from guardian.follow.cursor import Signature
from guardian.follow.discovery import Transcript


def written_since(transcripts: Iterable[Transcript], since: float) -> list[Transcript]:
    return [transcript for transcript in transcripts if not since or _written_at(transcript) >= since]


def _written_at(transcript: Transcript) -> float:
    with suppress(OSError):
        return Signature.of(transcript.path).modified
    return 0
