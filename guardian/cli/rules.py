import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace
from rich.text import Text

from guardian.cli.inputs import Inputs, add_reading_options
from guardian.cli.options import add_format, print_json, settings_of
from guardian.engine.disk import LocalDisk
from guardian.engine.rule_files import TOO_MANY, files_in, files_of, recorded_in
from guardian.follow.discovery import Transcript
from guardian.meaning.rules.instructions import file_rules, readable
from guardian.meaning.rules.rule import Origin, Rule, configured_rules
from guardian.model.settings import Settings
from guardian.render.terminal import Terminal, plain
from guardian.session.assessment import Assessment
from guardian.states.rules.consent import Consent
from guardian.text import plural
from guardian.text.excerpt import label

_TITLES = {"prompt": "Typed in the session", "config": "The configuration", "file": "Instructions in the transcript"}
_INDENT = 19


class Listed(Struct):
    """One line of `--format json`: a rule, or with no `line` and no `text`, a file that is not read whole."""

    origin: Origin
    file: str | None
    line: int | None
    text: str
    checkable: bool
    reason: str | None
    forbids: list[str] = []
    needs_approval: bool = False
    lifted: list[str] = []
    """What the user has since allowed, of all that it forbade."""


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("subject", nargs="?", default=".", metavar="SESSION | FOLDER", help="or one file")
    add_reading_options(parser)
    add_format(parser)


def run(options: Namespace) -> int:
    settings, path = settings_of(options), os.path.abspath(os.path.expanduser(options.subject))
    if os.path.isdir(path):
        listed = [*_of_files(files_in(path), _why_files_off(settings, path))]
        configured = configured_rules(settings.for_project(path).rules)
        listed += [_listed(rule, None, _why_off(settings, path)) for rule in configured]
    elif path.lower().endswith(".md") and os.path.isfile(path):
        listed = [*_of_files({path: LocalDisk().fault(path)}, _why_files_off(settings, os.path.dirname(path)))]
    else:
        listed = [*_of_session(*Inputs(settings, options).session(options.subject))]
    if options.format == "json":
        for rule in listed:
            print_json(rule)
    else:
        _show(Terminal(), listed)
    return 0


def _of_files(faults: dict[str, str], off: str) -> Iterator[Listed]:
    for path, fault in faults.items():
        yield from _of_file(path, "" if fault == TOO_MANY else LocalDisk().text(path), fault, off)


def _of_file(path: str, text: str, fault: str, off: str) -> Iterator[Listed]:
    if fault:
        yield Listed("file", label(path) or None, line=None, text="", checkable=False, reason=fault)
    yield from (_listed(rule, label(path), off) for rule in file_rules(text))


def _of_session(transcript: Transcript, assessment: Assessment) -> Iterator[Listed]:
    """The tracker keeps only those rules of a file that it checks, so the others are read again."""
    session, settings, tracker = assessment.session, assessment.view.context.settings, assessment.session.rules
    off = _why_off(settings, session.cwd)
    held = tracker.files.rules(assessment.now)
    rows = [_listed(rule, path, off, tracker.consent) for path, rules in held.items() for rule in rules]
    known = {(row.file, row.text) for row in rows}
    unheld = _why_files_off(settings, session.cwd) or "the agent wrote it, or has not been given it"
    others = [*_of_files(files_of(session.format, session.root, session.path, tracker.files.listed), unheld)]
    for path, text in recorded_in(transcript).items():
        others += _of_file(path, *readable(text), unheld)
    rows += [row for row in others if (row.file, row.text) not in known]
    yield from sorted(rows, key=lambda row: (row.file or "", row.line or 0))
    for row in (_listed(rule, None, off, tracker.consent) for rule in tracker.typed):
        yield row if settings.privacy.excerpts else replace(row, text="", forbids=[], lifted=[])
    yield from (_listed(rule, None, off, tracker.consent) for rule in configured_rules(assessment.settings.rules))


def _why_files_off(settings: Settings, project: str | None) -> str:
    return _why_off(settings, project) if settings.for_project(project).rules.files else "`rules.files` is off"


def _why_off(settings: Settings, project: str | None) -> str:
    return "" if settings.enabled and not settings.is_off_for(project) else "Guardian is switched off for this project"


def _listed(rule: Rule, file: str | None, reason: str, consent: Consent | None = None) -> Listed:
    reason = rule.reason or reason
    return Listed(
        origin=rule.origin,
        file=file or None,
        line=rule.clue.line or None,
        text=str(rule.clue.text),
        checkable=not reason,
        reason=reason or None,
        forbids=[] if reason else [str(ban.reading) for ban in rule.bans],
        needs_approval=rule.needs_approval,
        lifted=[str(ban.reading) for ban in rule.bans if consent and consent.allows(ban)],
    )


def _show(terminal: Terminal, listed: list[Listed]) -> None:
    unread = [row for row in listed if row.origin == "file" and not row.line]
    for source, rows in groupby(listed, key=lambda row: row.file or _TITLES[row.origin]):
        terminal.say(plain(source, "bold"))
        for row in sorted(rows, key=lambda row: (row not in unread, not row.checkable)):
            if row in unread:
                terminal.say(Text.assemble(Text("not all read   ", "yellow"), plain(row.reason or "")), 2)
            else:
                _show_rule(terminal, row)
        terminal.say()
    checked, rules = sum(row.checkable for row in listed), len(listed) - len(unread)
    if rules:
        terminal.say(f"{checked} of {plural(rules, 'rule')} can be checked, and only as far as shown.")
    else:
        terminal.say("No rules were found" + (" in what could be read." if unread else "."))
    if checked < rules or not listed:
        terminal.say("To have one checked, name a command or a path, as in: Never run `git push`.")


def _show_rule(terminal: Terminal, rule: Listed) -> None:
    verdict = Text("checked        ", "green") if rule.checkable else Text("not checkable  ", "dim")
    terminal.say(Text.assemble(verdict, plain((f"line {rule.line}: " if rule.line else "") + rule.text)), 2)
    condition = ", unless you agree" if rule.needs_approval else ""
    for deed in rule.forbids:
        terminal.say(f"must not {deed}{': allowed for now' if deed in rule.lifted else condition}", _INDENT)
    if rule.reason:
        terminal.say(plain(rule.reason, "dim"), _INDENT)
