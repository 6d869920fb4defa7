import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

from rich.text import Text

from guardian.cli.inputs import Inputs, add_reading_options, with_progress
from guardian.cli.options import parse_start, settings_of, typed
from guardian.engine.accounts import Account, Group
from guardian.engine.digest import Digest, digest_of_period, digest_of_stories
from guardian.engine.replay import replay
from guardian.render import digest as words
from guardian.render import work_name
from guardian.render.terminal import Terminal, plain
from guardian.store.history import Episode
from guardian.text import clip
from guardian.text.times import DAY, local

_MAX_LISTED, _MAX_INCIDENTS = 15, 3
_STYLES: dict[Group, str] = {"needs you": "red", "went wrong": "yellow", "still working": "cyan", "done": "green"}


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="these transcripts, instead of the sources")
    parser.add_argument("--since", type=typed(parse_start), metavar="WHEN", help="a time, or how long ago (24h)")
    parser.add_argument("--html", type=Path, metavar="FILE", help="write one self-contained page")
    add_reading_options(parser)


def run(options: Namespace) -> int:
    settings, now = settings_of(options), time.time()
    inputs = Inputs(settings, options)
    if options.paths:
        since, found = options.since or 0, with_progress(inputs.named(options.paths))
        digest = digest_of_stories(replay(found, settings, inputs.on_error, since=since), since)
    else:
        since = options.since or now - DAY
        digest = digest_of_period(with_progress(inputs.discovered(since)), settings, inputs.on_error, since, now)
    if options.html:
        from guardian.render.page import write_page  # Jinja is slow to import

        write_page(digest, options.html)
        print(f"Wrote {options.html}: {words.summary(digest)}.")
    else:
        _tell(Terminal(), digest)
    return 2 if inputs.failed else 0


def _tell(out: Terminal, digest: Digest) -> None:
    period = f"{local(digest.since)} to {local(digest.until)}: " if digest.until else ""
    out.say(Text(period + words.summary(digest), "bold"))
    for group, accounts in digest.groups().items():
        out.say()
        out.say(Text(group.capitalize(), f"bold {_STYLES[group]}"))
        for account in accounts[:_MAX_LISTED]:
            _tell_account(out, account, digest)
        if len(accounts) > _MAX_LISTED:
            out.say(f"and {len(accounts) - _MAX_LISTED} more; --html FILE shows all", 2)
    if digest.elsewhere:
        out.say()
        out.say(Text("Other incidents", "bold"))
        for episode in digest.elsewhere[:_MAX_LISTED]:
            out.say(plain(f"{work_name(episode.peak)}: ") + _incident(episode, digest), 2)
    out.say()
    out.say(Text(words.counts(digest), "bold"))
    for line in words.totals(digest):
        out.say(line, 2)


def _tell_account(out: Terminal, account: Account, digest: Digest) -> None:
    report, standing = account.report, account.standing
    name, state = plain(work_name(report), "bold"), plain(words.standing(account, digest), _STYLES[account.group])
    out.say(Text.assemble(name, ": ", state, "  ", plain(f"({words.origin(report)})", "dim")), 2)
    if report.task:
        out.say(f"Task: {report.task}", 4)
    if standing.words:
        out.say(f"Last: {words.last_words(account, 150 if account.group == 'done' else 300)}", 4)
    for episode in account.harms[-_MAX_INCIDENTS:]:
        out.say(_incident(episode, digest), 4)
    if facts := words.facts(account):
        out.say(plain(facts, "dim"), 4)


def _incident(episode: Episode, digest: Digest) -> Text:
    told = f"{words.trouble(episode)}, {words.course(episode, digest)}: {clip(episode.peak.signal, 300)}"
    return plain(f"! {told}" if episode.peak.urgent else told)
