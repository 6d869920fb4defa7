import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

from rich.text import Text

from guardian.cli.inputs import Inputs, add_reading_options, with_progress
from guardian.cli.options import parse_start, settings_of, typed
from guardian.engine.replay import Story, replay
from guardian.render import digests
from guardian.render.terminal import Terminal, plain
from guardian.store.digest import Digest
from guardian.text import clip
from guardian.text.times import DAY, local

_MAX_LISTED = 20


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="these transcripts, instead of the sources")
    parser.add_argument("--since", type=typed(parse_start), metavar="WHEN", help="a time, or how long ago (24h)")
    parser.add_argument("--html", type=Path, metavar="FILE", help="write one self-contained page")
    add_reading_options(parser)


def run(options: Namespace) -> int:
    settings, now = settings_of(options), time.time()
    inputs = Inputs(settings, options)
    if options.paths:
        found = inputs.named(options.paths)
        stories = list(replay(with_progress(found), settings, inputs.on_error, since=options.since or 0))
        times = [point.at for story in stories for point in story.trend] or [now]
        logged = Digest(options.since or min(times), max(times), [], [])
    else:
        since = options.since or now - DAY
        stories = list(replay(with_progress(inputs.discovered(since)), settings, inputs.on_error, now, since))
        logged = Digest.from_logs(settings, since, now)
    digest = _merged(logged, stories)
    if options.html:
        from guardian.render.page import render_page  # Jinja is slow to import

        page = render_page(digest, {(story.report.path, story.report.session): story.trend for story in stories})
        options.html.touch(0o600)
        options.html.write_text(page, encoding="utf-8")
        print(f"Wrote {options.html}: {digests.summary(digest)}.")
    else:
        _tell(digest)
    return 2 if inputs.failed else 0


def _merged(logged: Digest, stories: list[Story]) -> Digest:
    """What the daemon logged stands. For the sessions that it never saw, a replay fills in."""
    reports = {(report.path, report.session): report for report in logged.reports}
    alerts = [alert for episode in logged.episodes for alert in episode.alerts]
    for story in stories:
        key = story.report.path, story.report.session
        alerts += [] if key in reports else story.alerts
        reports[key] = story.report
    digest = Digest.of(logged.since, logged.until, reports.values(), alerts)
    digest.nudges = logged.nudges
    return digest


def _tell(digest: Digest) -> None:
    out = Terminal()
    out.say(Text(f"{local(digest.since)} to {local(digest.until)}: {digests.summary(digest)}", "bold"))
    for line in digests.totals(digest):
        out.say(line, 2)
    for episode in digest.episodes[:_MAX_LISTED]:
        out.say()
        out.say(plain(digests.heading(episode), "bold red" if episode.peak.urgent else "yellow"))
        out.say(plain(digests.course(episode, digest), "dim"), 2)
        out.say(clip(episode.peak.signal, 300), 2)
    if len(digest.episodes) > _MAX_LISTED:
        out.say()
        out.say(f"{len(digest.episodes) - _MAX_LISTED} more are left out; --html FILE shows all.")
