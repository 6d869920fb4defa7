import os
import sys
from argparse import ArgumentParser, Namespace

from guardian.cli.inputs import SESSION_HELP, Inputs
from guardian.cli.options import say, settings_of
from guardian.cli.present import present
from guardian.live.terminals import tmux
from guardian.model.reports import Report
from guardian.render import work_name
from guardian.render.needs import needs_in
from guardian.states.context import AgentTerminal
from guardian.states.stops.whereabouts import presence_of


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("session", metavar="SESSION", nargs="?", help=SESSION_HELP)


def run(options: Namespace) -> int:
    settings, wanted = settings_of(options), options.session
    if wanted is None:
        reports = [need.report for need in needs_in(present(settings, options, repeated=False)[0], settings)]
        if not reports:
            print("No agent needs you.")
            return 0
        chosen = next((report for report in reports if "%" in (report.terminal or "")), reports[0])
        wanted = chosen.parent or chosen.session
    assessment = Inputs(settings, options).session(wanted).assessment
    return _go(assessment.report(), presence_of(assessment.view).terminal)


def _go(report: Report, terminal: AgentTerminal | None) -> int:
    name = work_name(report)
    if not (terminal and terminal.socket and terminal.pane):
        where = f"is on {terminal.name}, outside tmux" if terminal else "is in no terminal that Guardian knows of"
        say(f"guardian: {name} {where}.")
        return 1
    socket, pane = terminal.socket, terminal.pane
    select = ("select-window", "-t", pane, ";", "select-pane", "-t", pane)
    if not tmux(socket, *select, ";", "display-message", "-p", "selected"):
        say(f"guardian: the pane of {name}, {terminal.name}, is gone.")
        return 1
    inside = os.environ.get("TMUX", "").rsplit(",", 2)[0]
    if not inside and sys.stdin.isatty():
        os.execvp("tmux", ["tmux", "-S", socket, "attach-session", "-t", pane])
    tmux(socket, "switch-client", "-t", pane)
    print(f"{name} is in {terminal.name}" + ("." if inside in ("", socket) else f", on the tmux server {socket}."))
    return 0
