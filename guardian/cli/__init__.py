"""The `guardian` command. Each subcommand is a module with `arguments` and `run`, imported on use."""

import gc
import io
import os
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from importlib import import_module

from guardian import __version__
from guardian.errors import UserError, reason

COMMANDS = {
    "setup": ("Choose a channel, send a test alert and install the service.", "setup --notify desktop"),
    "run": ("Run the daemon in the foreground.", "run --once"),
    "status": ("Show who needs you, and who is working on what.", "status --watch"),
    "jump": ("Go to a session's tmux pane, or to the one that has needed you longest.", "jump shop"),
    "check": ("Score transcripts or bare counters now, changing nothing.", "check --failures 3 --topics 2"),
    "explain": ("Show why one session scores as it does.", "explain 16bc3214"),
    "tail": ("Print the alert log.", "tail -f"),
    "report": ("Show which work of a period to review first.", "report --since 12h --html night.html"),
    "replay": ("Print the alerts that past transcripts would have raised.", "replay ~/.claude/projects"),
    "snooze": ("Silence the channels for a while; the logs go on.", "snooze --for 2h"),
    "mute": ("Never send this trouble in this project again.", "mute 3f9a1c"),
    "stop": ("Stop an agent at its next call, or release it.", "stop shop"),
    "handoff": ("Write a brief from which a fresh session can take over.", "handoff 16bc3214 > brief.md"),
    "rules": ("Show the rules in force, and which of them can be checked.", "rules ~/shop"),
    "doctor": ("Check the set-up, and name the fix for each fault.", "doctor --send-test"),
    "demo": ("Watch the real daemon catch a session that degrades.", "demo"),
    "config": ("Create, check or show the configuration.", "config init"),
    "service": ("Install, remove or query the service (systemd or launchd).", "service install"),
    "hook": ("Let Guardian nudge an agent, or undo that.", "hook install claude-code"),
    "skill": ("Print the skill that teaches an agent to check itself.", "skill > SKILL.md"),
    "purge": ("Delete the logs, the store and the recordings.", "purge"),
    "uninstall": ("Remove the service, the hooks and the skill; with --purge, all data too.", "uninstall --purge"),
}


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    gc.disable()  # what the imports make lives for good, so collecting it is time wasted
    parser = _parser(argv[0] if argv else "")
    gc.freeze()
    gc.set_threshold(20_000)  # reading makes many short-lived objects, and next to no cycles
    gc.enable()
    options = parser.parse_args(argv)
    if not options.command:
        parser.print_help()
        return 2
    try:
        status: int = import_module(f"guardian.cli.{options.command}").run(options)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it exits
        return 0
    except (UserError, OSError) as error:
        named = f"{error.filename}: " if isinstance(error, OSError) and error.filename else ""
        print(f"guardian: {named}{reason(error)}", file=sys.stderr)
        return error.status if isinstance(error, UserError) else 2
    except KeyboardInterrupt:
        return 130
    return status


def _parser(chosen: str) -> ArgumentParser:
    parser = ArgumentParser(
        prog="guardian",
        description="Watches unattended AI agents, and alerts when they wait, loop, break a rule or die.",
        epilog="Start with `guardian setup`, or `guardian demo`. Each command has its own --help.",
    )
    parser.add_argument("--version", action="version", version=f"guardian {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name in [chosen] if chosen in COMMANDS else COMMANDS:
        summary, example = COMMANDS[name]
        command = commands.add_parser(
            name,
            help=summary,
            description=summary,
            epilog=f"example:\n  guardian {example}",
            formatter_class=RawDescriptionHelpFormatter,
        )
        if name == chosen:
            import_module(f"guardian.cli.{name}").arguments(command)
            command.add_argument("--config", metavar="FILE", help="the configuration file to use")
    return parser
