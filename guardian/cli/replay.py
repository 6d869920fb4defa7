import sys
from argparse import ArgumentParser, Namespace

from rich.text import Text

from guardian.cli.inputs import Inputs, add_reading_options, with_progress
from guardian.cli.options import add_format, parse_moment, print_json, settings_of, typed
from guardian.engine.accounts import Account
from guardian.engine.digest import digest_of_stories
from guardian.engine.replay import Story, replay
from guardian.model.settings import Settings
from guardian.render import queue, totals, work_name
from guardian.render.terminal import Terminal
from guardian.text import plural
from guardian.text.times import local

_MAX_NAMED = 10


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="files, databases or folders")
    parser.add_argument("--until", type=typed(parse_moment), default=0, metavar="TIME", help="run the clock on to this")
    add_reading_options(parser)
    add_format(parser)


def run(options: Namespace) -> int:
    settings = settings_of(options)
    inputs = Inputs(settings, options)
    streaming = options.format == "json"
    found = with_progress(inputs.named(options.paths), not (streaming and sys.stdout.isatty()))
    stories = replay(found, settings, inputs.on_error, options.until)
    if streaming:
        for story in stories:
            for alert in story.alerts:
                print_json(alert)
    elif (told := list(stories)) or not inputs.failed:
        _tell(told, settings, ran_on=bool(options.until))
    return 2 if inputs.failed else 0


def _tell(stories: list[Story], settings: Settings, ran_on: bool) -> None:
    out, digest = Terminal(), digest_of_stories(stories, settings)
    alerts = sorted((alert for story in stories for alert in story.alerts), key=lambda alert: alert.ts)
    for alert in alerts:
        out.alert(alert)
        out.say()
    out.say(Text(f"Replayed {totals.counts(digest)}", "bold"))
    for line in totals.expenses(digest) + totals.tallies(digest):
        out.say(line, 2)
    urgent = sum(alert.urgent and alert.event != "resolved" for alert in alerts)
    out.say(f"A channel would get {plural(urgent, 'urgent alert')}, or {len(alerts):,} with `send: all`.", 2)
    if unended := [one for one in digest.accounts if one.situation.stage == "works" or _is_untold(one)]:
        out.say()
        out.say(Text(f"{plural(len(unended), 'session')} left in mid-turn", "bold"))
        for account in unended[:_MAX_NAMED]:
            out.say(
                f"{work_name(account.report)} ({queue.origin(account.report)}), {local(account.situation.since)}", 2
            )
        if len(unended) > _MAX_NAMED:
            out.say(f"and {len(unended) - _MAX_NAMED} more", 2)
        if not ran_on:
            out.say("The clock stopped at each one's last event; `--until TIME` shows what its silence would raise.", 2)


def _is_untold(account: Account) -> bool:
    """It has stopped in mid-turn, and its alert had not yet fallen due."""
    open_states = (episode.peak.state for episode in account.urgent if not episode.ended_at)
    return account.report.activity == "stalled" and not account.report.outcome and "stalled" not in open_states
