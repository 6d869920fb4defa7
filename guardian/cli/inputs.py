"""From a command line to transcripts: named paths, the sources, or one session."""

import os
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from guardian.cli.options import say, typed
from guardian.config.values import parse_choice
from guardian.engine.survey import survey
from guardian.errors import UserError, reason
from guardian.follow import discovery
from guardian.follow.cursor import Signature
from guardian.follow.detection import UnknownFormatError
from guardian.follow.discovery import SearchPath, Transcript
from guardian.formats import KNOWN
from guardian.model.settings import Settings, Source
from guardian.session.assessment import Assessment
from guardian.text.quantities import parse_count
from guardian.text.wildcards import has_wildcard

_PROGRESS_FROM_FILES = 30


def add_reading_options(parser: ArgumentParser) -> None:
    formats = partial(parse_choice, choices=[format.name for format in KNOWN])
    parser.add_argument("--window", type=typed(parse_count), metavar="N", help="the tokens that the agent can use")
    parser.add_argument("--input-format", type=typed(formats), metavar="NAME", help="instead of detecting it")


class Inputs:
    """A file that was named and cannot be read is `failed`; one that was merely found is only mentioned."""

    def __init__(self, settings: Settings, options: Namespace) -> None:
        self._settings, self._search_paths = settings, discovery.search_paths(settings)
        self._window, self._format = getattr(options, "window", None), getattr(options, "input_format", None)
        self._named: set[str] = set()
        self.failed = False

    def named(self, paths: Iterable[str]) -> list[Transcript]:
        files: list[str] = []
        for given in paths:
            path = os.path.abspath(os.path.expanduser(given))
            if os.path.isdir(path) or (has_wildcard(path) and not os.path.exists(path)):
                found = sorted(SearchPath.of(Source("", format=self._format or "auto"), path).files())
                files += found
                if not found:
                    self.failed = True
                    say(f"guardian: {given}: no transcript is there")
            else:
                self._named.add(path)
                files.append(path)
        known = (
            discovery.transcript_at(path, self._search_paths) or Transcript(path, Source(""))
            for path in dict.fromkeys(files)
        )
        return [self._adjusted(transcript) for transcript in discovery.named_apart(known, self._search_paths)]

    def discovered(self, since: float = 0, quietly: bool = False) -> list[Transcript]:
        found = list(discovery.transcripts(self._search_paths))
        if not found and not quietly:
            say(discovery.nothing_found(self._search_paths))
        return [self._adjusted(transcript) for transcript in found if not since or _written_at(transcript) >= since]

    def on_error(self, transcript: Transcript, error: Exception) -> None:
        named = transcript.path in self._named
        self.failed |= named
        why = (
            "skipped, as its format is unknown"
            if isinstance(error, UnknownFormatError) and not named
            else reason(error)
        )
        say(f"guardian: {transcript.path}: {why}")

    def session(self, wanted: str) -> tuple[Transcript, Assessment]:
        """By path, id or the start of an id. Of a file with several sessions, the latest."""
        if os.path.isfile(os.path.expanduser(wanted)):
            found = self._matching(self.named([wanted]), "")
            found = sorted(found, key=lambda pair: (not pair[1].session.parent, pair[1].session.last_at))[-1:]
        else:
            everything = self.discovered(quietly=True)
            likely = [
                transcript for transcript in everything if wanted.lower() in os.path.basename(transcript.path).lower()
            ]
            found = self._matching(likely, wanted) or self._matching(everything, wanted)
            found = [pair for pair in found if pair[1].session.id == wanted][-1:] or found
        if not found:
            raise UserError(f"no session `{wanted}` was found. Give a path, or an id from `guardian status`.")
        if len(found) > 1:
            ids = ", ".join(seen.session.id for _, seen in found[:5])
            raise UserError(f"`{wanted}` fits {len(found)} sessions ({ids}); give more of the id.")
        return found[0]

    def _matching(self, transcripts: list[Transcript], prefix: str) -> list[tuple[Transcript, Assessment]]:
        by_path = {transcript.path: transcript for transcript in transcripts}
        seen = survey(with_progress(transcripts), self._settings, time.time(), self.on_error)
        return [(by_path[one.session.path], one) for one in seen if one.session.id.lower().startswith(prefix.lower())]

    def _adjusted(self, transcript: Transcript) -> Transcript:
        if not (self._window or self._format):
            return transcript
        source = transcript.source
        source = replace(source, window=self._window or source.window, format=self._format or source.format)
        return transcript._replace(source=source)


def with_progress(transcripts: list[Transcript], wanted: bool = True) -> Iterator[Transcript]:
    if not (wanted and len(transcripts) >= _PROGRESS_FROM_FILES and sys.stderr.isatty()):
        yield from transcripts
        return
    from rich.console import Console  # slow to import, and seldom needed
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        yield from progress.track(transcripts, description="Reading transcripts")


def _written_at(transcript: Transcript) -> float:
    with suppress(OSError):
        return Signature.of(transcript.path).modified
    return 0
