"""From a command line to transcripts: named paths, the sources, or one session."""

import os
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from guardian.cli import naming
from guardian.cli.naming import Found
from guardian.cli.options import say, typed
from guardian.config.values import parse_choice
from guardian.engine.survey import OnError, survey
from guardian.errors import UserError, reason
from guardian.follow import discovery
from guardian.follow.cursor import Signature
from guardian.follow.detection import UnknownFormatError
from guardian.follow.discovery import SearchPath, Transcript
from guardian.follow.globs import Scan
from guardian.follow.recent import written_since
from guardian.formats import KNOWN
from guardian.live.signs import may_run
from guardian.model.settings import Settings, Source
from guardian.session.assessment import Assessment
from guardian.text.quantities import parse_count
from guardian.text.times import DAY
from guardian.text.wildcards import has_wildcard

SESSION_HELP = "a project, a branch, an id or its start, or a path"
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
                found = sorted(SearchPath.of(Source("", format=self._format or "auto"), path).files(scan := Scan()))
                _mention_unreadable(scan)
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
        found = discovery.transcripts(self._search_paths, scan := Scan())
        if not quietly:
            _mention_unreadable(scan)
        if not found and not quietly:
            say(discovery.nothing_found(self._search_paths))
        return [self._adjusted(transcript) for transcript in written_since(found, since)]

    def on_error(self, transcript: Transcript, error: Exception) -> None:
        named = transcript.path in self._named
        self.failed |= named
        why = (
            "skipped, as its format is unknown"
            if isinstance(error, UnknownFormatError) and not named
            else reason(error)
        )
        say(f"guardian: {transcript.path}: {why}")

    def session(self, wanted: str) -> Found:
        """Of a file with several sessions, the latest."""
        if not (word := wanted.strip()):  # as from an unset variable; it would be the start of every id
            raise UserError(f"SESSION is empty. Give {SESSION_HELP}.")
        is_file = os.path.isfile(os.path.expanduser(wanted))
        is_bare_word = "/" not in wanted and "." not in wanted  # a project's program often has the project's name
        found = self._search(word) if is_bare_word or not is_file else []
        if is_file and not found:
            found = sorted(self._assess(self.named([wanted])), key=_main_and_latest_last)[-1:]
        if not found:
            raise UserError(f"no session `{wanted}` was found. Give {SESSION_HELP}; `guardian status` shows them.")
        if len(found) > 1:
            raise naming.ambiguity(wanted, found)
        return found[0]

    def lately(self, since: float, on_error: OnError, quietly: bool) -> Iterator[Assessment]:
        """The sessions that have had an event since then, and the older ones whose agents may still be running."""
        now, everything = time.time(), self.discovered(quietly=quietly)
        recent, lingering = [], []
        for transcript in everything:
            with suppress(OSError):
                if (written_at := Signature.of(transcript.path).modified) >= since:
                    recent.append(transcript)
                elif may_run(transcript.source.format, transcript.path, written_at):
                    lingering.append(transcript)
        yield from survey(recent, self._settings, now, on_error, since)
        yield from survey(lingering, self._settings, now, on_error)

    def running(self, agents: Collection[str]) -> list[Assessment]:
        """Their sessions that are open, as far as can be seen."""
        found = self.lately(time.time() - DAY, self.on_error, quietly=True)
        return [
            seen for seen in found if seen.session.format in agents and not seen.session.parent and naming.is_open(seen)
        ]

    def _search(self, word: str) -> list[Found]:
        """A whole id is mostly in its file's name. All files are read only as a last resort."""
        everything = self.discovered(quietly=True)
        namesakes = [transcript for transcript in everything if word in os.path.basename(transcript.path)]
        if found := naming.with_id(word, self._assess(namesakes)):
            return found
        likely = {one.path: one for one in [*namesakes, *written_since(everything, time.time() - DAY)]}
        return naming.meant_by(word, map(self._assess, [list(likely.values()), everything]))

    def _assess(self, transcripts: list[Transcript]) -> list[Found]:
        by_path = {transcript.path: transcript for transcript in transcripts}
        seen = survey(with_progress(transcripts), self._settings, time.time(), self.on_error)
        return [Found(by_path[one.session.path], one) for one in seen]

    def _adjusted(self, transcript: Transcript) -> Transcript:
        if not (self._window or self._format):
            return transcript
        source = transcript.source
        source = replace(source, window=self._window or source.window, format=self._format or source.format)
        return transcript._replace(source=source)


def _main_and_latest_last(found: Found) -> tuple[bool, float]:
    session = found.assessment.session
    return not session.parent, session.last_at


def _mention_unreadable(scan: Scan) -> None:
    for folder, why in scan.unreadable.items():
        say(f"guardian: {folder}: {why}")


def with_progress(transcripts: list[Transcript], wanted: bool = True) -> Iterator[Transcript]:
    if not (wanted and len(transcripts) >= _PROGRESS_FROM_FILES and sys.stderr.isatty()):
        yield from transcripts
        return
    from rich.console import Console  # slow to import, and seldom needed
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        yield from progress.track(transcripts, description="Reading transcripts")
