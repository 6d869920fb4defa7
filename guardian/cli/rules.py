import os
import re
from argparse import ArgumentParser, Namespace
from itertools import groupby

from msgspec import Struct
from rich.text import Text

from guardian.cli.inputs import Inputs, add_reading_options
from guardian.cli.options import add_format, print_json, settings_of
from guardian.engine.disk import LocalDisk
from guardian.follow.discovery import search_paths
from guardian.formats import FORMATS
from guardian.meaning.rules.instructions import file_rules
from guardian.meaning.rules.rule import Origin, Rule, configured_rules
from guardian.model.settings import Settings
from guardian.render.terminal import Terminal, plain
from guardian.session.assessment import Assessment
from guardian.states.rules.files import instruction_files
from guardian.text import plural
from guardian.text.excerpt import label

_UP_FROM_A_TRANSCRIPT = re.compile(r"^\{folder\}(?:/\.\.)+")


class Listed(Struct):
    """One line of `--format json`."""

    origin: Origin
    file: str | None
    line: int | None
    text: str
    checkable: bool
    forbids: list[str]
    needs_approval: bool
    lifted: list[str]
    """What the user has since allowed, of all that it forbade."""


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("subject", nargs="?", default=".", metavar="SESSION | FOLDER", help="or one file")
    add_reading_options(parser)
    add_format(parser)


def run(options: Namespace) -> int:
    settings, path = settings_of(options), os.path.abspath(os.path.expanduser(options.subject))
    if os.path.isdir(path):
        listed = _of_folder(path, settings.for_project(path))
    elif path.lower().endswith(".md") and os.path.isfile(path):
        listed = [_listed(rule) for rule in _in_files([path])]
    else:
        listed = _of_session(Inputs(settings, options).session(options.subject)[1])
    if options.format == "json":
        for rule in listed:
            print_json(rule)
    else:
        _show(Terminal(), listed)
    return 0


def _of_folder(folder: str, settings: Settings) -> list[Listed]:
    """What any agent would load there. Its own folder lies one above that of all its transcripts."""
    paths: list[str] = []
    for place in search_paths(Settings()) if settings.rules.files else []:
        patterns = FORMATS[place.source.format].instruction_files
        from_the_top = [_UP_FROM_A_TRANSCRIPT.sub("{folder}/..", pattern) for pattern in patterns]
        paths += instruction_files(from_the_top, folder, f"{place.root}/", LocalDisk())
    return [_listed(rule) for rule in _in_files(paths) + configured_rules(settings.rules)]


def _of_session(assessment: Assessment) -> list[Listed]:
    """The tracker keeps only those rules of a file that it can check, so the others are read again."""
    session, view = assessment.session, assessment.view
    paths = instruction_files(view.format.instruction_files, session.cwd, session.path, LocalDisk())
    unchecked = [rule for rule in _in_files(paths) if not rule.bans and view.settings.rules.files]
    rules = {(rule.file, rule.key): rule for rule in session.rules.rules(view) + unchecked}
    listed = []
    for rule in sorted(rules.values(), key=lambda rule: (rule.origin, rule.file, rule.clue.line)):
        listed.append(_listed(rule, [str(ban.reading) for ban in rule.bans if session.rules.leave.covers(ban)]))
        if rule.origin == "prompt" and not view.settings.privacy.excerpts:
            listed[-1].text, listed[-1].forbids, listed[-1].lifted = "", [], []
    return listed


def _in_files(paths: list[str]) -> list[Rule]:
    distinct = {os.path.realpath(path): path for path in paths}  # CLAUDE.md is often a link to AGENTS.md
    return [rule for path in distinct.values() for rule in file_rules(LocalDisk().text(path), label(path))]


def _listed(rule: Rule, lifted: list[str] | None = None) -> Listed:
    return Listed(
        origin=rule.origin,
        file=rule.file or None,
        line=rule.clue.line or None,
        text=str(rule.clue.text),
        checkable=bool(rule.bans),
        forbids=[str(ban.reading) for ban in rule.bans],
        needs_approval=rule.needs_approval,
        lifted=lifted or [],
    )


def _show(terminal: Terminal, listed: list[Listed]) -> None:
    titles = {"prompt": "Typed in the session", "config": "The configuration", "file": "Instructions in the transcript"}
    for source, rules in groupby(listed, key=lambda rule: rule.file or titles[rule.origin]):
        terminal.say(plain(source, "bold"))
        for rule in sorted(rules, key=lambda rule: not rule.checkable):
            where = f"line {rule.line}: " if rule.line else ""
            verdict = Text("checked        ", "green") if rule.checkable else Text("not checkable  ", "dim")
            terminal.say(Text.assemble(verdict, plain(where + rule.text)), 2)
            condition = ", unless you agree" if rule.needs_approval else ""
            for deed in rule.forbids:
                remark = ": allowed for now" if deed in rule.lifted else condition
                terminal.say(f"must not {deed}{remark}", 19)
        terminal.say()
    if listed:
        checked = sum(rule.checkable for rule in listed)
        terminal.say(f"{checked} of {plural(len(listed), 'rule')} can be checked, and only as far as shown.")
    else:
        terminal.say("No rules were found.")
    if not all(rule.checkable for rule in listed) or not listed:
        terminal.say("To have one checked, name a command or a path, as in: Never run `git push`.")
