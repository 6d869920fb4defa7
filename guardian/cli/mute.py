import shlex
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

from guardian.cli.options import add_format, print_json, settings_of
from guardian.errors import UserError, reason
from guardian.model.paths import state_folder
from guardian.model.reports import Alert
from guardian.model.settings import Settings
from guardian.render import short_id
from guardian.store import folder
from guardian.store.logs import Log
from guardian.store.mutes import Mute, Mutes, can_mute, is_wait, short_form
from guardian.store.overview import Overview
from guardian.text import clip
from guardian.text.redaction import printable

_MIN_ID_CHARS = 4


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("alert", nargs="?", metavar="ALERT", help="an alert's id, or the short form in its message")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--list", action="store_true", help="show what is muted")
    action.add_argument("--clear", action="store_true", help="send this trouble again")
    add_format(parser)


def run(options: Namespace) -> int:
    settings = settings_of(options)
    mutes, given = Mutes(state_folder(settings)), (options.alert or "").strip().lower()
    if options.list:
        _list(mutes.all(), options.format)
        return 0
    if len(given) < _MIN_ID_CHARS:
        raise UserError(
            "name an alert, as in `guardian mute 3fa9c1`. Each message and `guardian mute --list` give ids."
        )
    try:
        if options.clear:
            for mute in _named_mutes(given, mutes, settings):
                mutes.clear(mute)
                _show(mute, options.format, f"No longer muted: {_described(mute)}")
        else:
            mute = _add(_named_alert(given, settings), mutes, settings)
            undo = f"It is still logged. To hear of it again: guardian mute {short_form(mute.id)} --clear"
            _show(mute, options.format, f"Muted for good: {_described(mute)}\n{undo}")
    except OSError as error:
        raise UserError(f"{state_folder(settings)}: {reason(error)}") from None
    return 0


def _add(alert: Alert, mutes: Mutes, settings: Settings) -> Mute:
    if is_wait(alert):
        snooze = f"guardian snooze {shlex.quote(short_id(alert.parent or alert.session))} --for 1h"
        raise UserError(f"that agent waits for you, and a mute would hide every later wait. Snooze it: {snooze}")
    if not can_mute(alert):
        raise UserError("that alert is about a whole source. Mend it, or change the source in the configuration.")
    folder.claim(settings)
    return mutes.add(alert, time.time())


def _named_mutes(given: str, mutes: Mutes, settings: Settings) -> list[Mute]:
    """A mute outlives the alert that it was made from, and any later alert that it covers names it too."""
    named = [mute for mute in mutes.all() if mute.id.startswith(given)]
    if len(named) != 1:
        named = mutes.covering(_named_alert(given, settings))
    if not named:
        raise UserError(f"`{given}` is not muted. See `guardian mute --list`.")
    return named


def _named_alert(given: str, settings: Settings) -> Alert:
    """Retention may have taken an open incident's alerts from the log."""
    known = [*Log(state_folder(settings), "alerts").records(Alert), *Overview.read(settings, time.time()).alerts]
    named = [alert for alert in known if alert.id == given] or [alert for alert in known if alert.id.startswith(given)]
    if not named:
        raise UserError(
            f"no alert has the id `{clip(printable(given), 40)}`. `guardian tail --format json` shows them."
        )
    if len({alert.incident for alert in named}) > 1:
        raise UserError(f"`{given}` starts the ids of several alerts: {', '.join(sorted({a.id for a in named}))}.")
    return named[-1]


def _list(mutes: list[Mute], format: str) -> None:
    for mute in mutes:
        _show(mute, format, f"{short_form(mute.id)}  {mute.ts[:10]}  {_described(mute)}")
    if not mutes and format == "human":
        print("Nothing is muted.")


def _show(mute: Mute, format: str, words: str) -> None:
    if format == "json":
        print_json(mute)
    else:
        print(words)


def _described(mute: Mute) -> str:
    project = Path(mute.project)
    where = f"~/{project.relative_to(Path.home())}" if Path.home() in project.parents else mute.project
    subject = f": {mute.subject}" if mute.subject and not mute.is_of_whole_kind else ""
    return printable(f"{mute.kind.headline} ({mute.kind}) in {where}{subject}")
