import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

from rich.text import Text

from guardian.cli.inputs import Inputs, add_reading_options, with_progress
from guardian.cli.options import parse_start, settings_of, typed
from guardian.engine.accounts import Account, Group
from guardian.engine.digest import Digest, digest_of_period, digest_of_stories
from guardian.engine.replay import recount
from guardian.render import queue, totals, work_name
from guardian.render.page import require_replaceable, write_page
from guardian.render.queue import joined
from guardian.render.terminal import Terminal, plain
from guardian.text import clip, plural
from guardian.text.times import DAY, local

_MAX_LISTED, _MAX_DETAILS = 15, 8
_STYLES: dict[Group, str] = {
    "needs you": "magenta",
    "failing or flagged": "red",
    "not proven": "yellow",
    "proven": "green",
    "still working": "cyan",
    "no code changed": "",
}
_PROOF_STYLES = {"failing": "red", "stale": "yellow", "unchecked": "yellow", "passed": "green", None: ""}


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="these transcripts, instead of the sources")
    parser.add_argument("--since", type=typed(parse_start), metavar="WHEN", help="a time, or how long ago (24h)")
    parser.add_argument("--html", type=Path, metavar="FILE", help="write one self-contained page")
    add_reading_options(parser)


def run(options: Namespace) -> int:
    if options.html:
        require_replaceable(options.html)
    settings, now = settings_of(options), time.time()
    inputs = Inputs(settings, options)
    if options.paths:
        since, found = options.since or 0, with_progress(inputs.named(options.paths))
        digest = digest_of_stories(recount(found, settings, inputs.on_error, since=since), settings, since)
    else:
        since = options.since or now - DAY
        digest = digest_of_period(with_progress(inputs.discovered(since)), settings, inputs.on_error, since, now)
    if options.html:
        write_page(digest, options.html)
        print(f"Wrote {options.html}: {totals.summary(digest)}.")
    else:
        _tell(Terminal(), digest)
    return 2 if inputs.failed else 0


def _tell(out: Terminal, digest: Digest) -> None:
    period = f"{local(digest.since)} to {local(digest.until)}: " if digest.until else ""
    out.say(Text(period + totals.summary(digest), "bold"))
    for group, accounts in digest.groups.items():
        _heading(out, group.capitalize(), _STYLES[group])
        for account in accounts[:_MAX_LISTED]:
            _tell_account(out, account, digest)
        _count_rest(out, len(accounts) - _MAX_LISTED, 2)
    if digest.elsewhere:
        _heading(out, "Other incidents")
        for episode in digest.elsewhere[:_MAX_LISTED]:
            alert = episode.peak
            out.say(
                f"{work_name(alert)}: {alert.kind.headline}, {queue.how_it_went(episode, digest)}: {alert.signal}", 2
            )
        _count_rest(out, len(digest.elsewhere) - _MAX_LISTED, 2)
    if len(projects := totals.by_project(digest)) > 1 or len(digest.accounts) > 1:
        _heading(out, "By project")
        for project in projects[:_MAX_LISTED]:
            out.say(f"{project.name}: {joined('; ', project.sessions, project.results)}", 2)
        _count_rest(out, len(projects) - _MAX_LISTED, 2)
    _heading(out, totals.counts(digest))
    for line in totals.expenses(digest) + totals.tallies(digest):
        out.say(line, 2)


def _tell_account(out: Terminal, account: Account, digest: Digest) -> None:
    report = account.report
    name, state = plain(work_name(report), "bold"), plain(queue.situation(account, digest), _STYLES[account.group])
    out.say(Text.assemble(name, ": ", state, "  ", plain(f"({queue.origin(report)})", "dim")), 2)
    if report.task:
        out.say(f"Task: {report.task}", 4)
    proof = plain(queue.proof(account.verdict), _PROOF_STYLES[account.verdict.proof])
    if facts := Text("; ").join(filter(None, (proof, plain(queue.results(account.contribution))))):
        out.say(facts, 4)
    if account.situation.words:
        out.say(f"Last: {queue.last_words(account, 150 if account.situation.stage == 'finished' else 300)}", 4)
    concerns = queue.concerns(account)
    for concern in concerns[:_MAX_DETAILS]:
        when, signal = queue.clock(concern.at, digest), clip(concern.signal, 300)
        out.say(plain(f"! {concern.headline}, {when}: {signal}", "red"), 4)
        for line, text in concern.lines:
            out.say(plain(f"line {line}: {clip(text, 150)}".rstrip(": "), "dim"), 6)
    _count_rest(out, len(concerns) - _MAX_DETAILS, 4)
    _tell_tasks(out, account, digest)
    if account.resume:
        out.print(plain(f"    Resume: {account.resume}", "dim"), soft_wrap=True)  # whole, so that it can be pasted
    if footnote := queue.footnote(account):
        out.say(plain(f"({footnote})", "dim"), 4)


def _tell_tasks(out: Terminal, account: Account, digest: Digest) -> None:
    tasks, slight = queue.listed_tasks(account)
    if (earlier := len(tasks) - _MAX_LISTED) > 0:
        out.say(plain(f"- {plural(earlier, 'earlier task')}; --html FILE shows all", "dim"), 4)
    for task in tasks[-_MAX_LISTED:]:
        when = plain(queue.clock(task.began_at, digest), "dim")
        facts = joined("; ", queue.task_ending(task), queue.proof(task.verdict), queue.results(task.contribution))
        out.say(Text.assemble("- ", when, plain(f" {task.title}"), plain(facts and f" · {facts}", "dim")), 4)
    if slight:
        out.say(plain(f"- {slight}", "dim"), 4)


def _heading(out: Terminal, text: str, style: str = "") -> None:
    out.say()
    out.say(Text(text, f"bold {style}"))


def _count_rest(out: Terminal, count: int, indent: int) -> None:
    if count > 0:
        out.say(f"and {count} more; --html FILE shows all", indent)
