"""From a command line to transcripts: named paths, the sources, or one session."""

import os
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from guardian.cli.options import say, typed
from guardian.config.values import parse_choice
from guardian.engine.survey import survey
from guardian.errors import UserError, reason
from guardian.follow import discovery
from guardian.follow.detection import UnknownFormatError
from guardian.follow.discovery import SearchPath, Transcript
from guardian.follow.globs import Scan
from guardian.follow.recent import written_since
from guardian.formats import KNOWN
from guardian.model.settings import Settings, Source
from guardian.render import folder_name, work_name
from guardian.session.assessment import Assessment
from guardian.states.stops.whereabouts import branch_of, closed_at, terminal_of
from guardian.text import clip
from guardian.text.quantities import parse_count
from guardian.text.times import DAY, span
from guardian.text.wildcards import has_wildcard

Found = tuple[Transcript, Assessment]
SESSION_HELP = "a path, an id or its start, a project or a branch"
_CANDIDATES = 8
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
        """By path, id, the start of an id, project or branch. Of a file with several sessions, the latest."""
        if not wanted.strip():  # as from an unset variable; it would be the start of every id
            raise UserError(f"SESSION is empty. Give {SESSION_HELP}.")
        if os.path.isfile(os.path.expanduser(wanted)):
            found = self._assess(self.named([wanted]))
            found = sorted(found, key=lambda pair: (not pair[1].session.parent, pair[1].session.last_at))[-1:]
        else:
            found = self._search(wanted)
        if not found:
            raise UserError(f"no session `{wanted}` was found. Give {SESSION_HELP}; `guardian status` shows them.")
        if len(found) > 1:
            latest = sorted((seen for _, seen in found), key=lambda seen: seen.silence)[:_CANDIDATES]
            listed = "".join(f"\n  {_candidate(seen)}" for seen in latest)
            raise UserError(f"`{wanted}` fits {len(found)} sessions; give one's id, or more of it:{listed}")
        return found[0]

    def _search(self, wanted: str) -> list[Found]:
        """The likely files are read first, and all of them only as a last resort."""
        everything, word = self.discovered(quietly=True), wanted.lower()
        likely = [transcript for transcript in everything if word in os.path.basename(transcript.path).lower()]
        recent = self.discovered(time.time() - DAY, quietly=True)
        for transcripts in (likely, recent, everything):
            found = self._assess(transcripts)
            exact = [pair for pair in found if pair[1].session.id == wanted][-1:]
            begun = [pair for pair in found if pair[1].session.id.lower().startswith(word)]
            named = [] if transcripts is likely else _at_hand([pair for pair in found if word in _names(pair[1])])
            if chosen := exact or named or begun:
                return chosen
        return []

    def _assess(self, transcripts: list[Transcript]) -> list[Found]:
        by_path = {transcript.path: transcript for transcript in transcripts}
        seen = survey(with_progress(transcripts), self._settings, time.time(), self.on_error)
        return [(by_path[one.session.path], one) for one in seen]

    def _adjusted(self, transcript: Transcript) -> Transcript:
        if not (self._window or self._format):
            return transcript
        source = transcript.source
        source = replace(source, window=self._window or source.window, format=self._format or source.format)
        return transcript._replace(source=source)


def _names(assessment: Assessment) -> list[str]:
    """A subagent goes only by its id."""
    session = assessment.session
    cwd, branch = session.cwd or "", branch_of(assessment.view)
    names = [os.path.basename(cwd), folder_name(cwd), branch, branch and f"{folder_name(cwd)}, {branch}"]
    return [] if session.parent else [name.lower() for name in names if name]


def _at_hand(found: list[Found]) -> list[Found]:
    """A project has many past sessions, and its name means those that are still going, if any are."""

    def is_going(assessment: Assessment) -> bool:
        is_live = assessment.silence <= assessment.settings.alerts.live_for
        return not closed_at(assessment.view) and (is_live or terminal_of(assessment.view) is not None)

    return [pair for pair in found if is_going(pair[1])] or found


def _candidate(assessment: Assessment) -> str:
    report = assessment.report()
    about = [report.session, work_name(report, 30), f"{span(assessment.silence)} ago", report.terminal, report.task]
    return clip("  ".join(filter(None, about)), 120)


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
