from argparse import ArgumentParser, Namespace

from guardian.cli.options import settings_of
from guardian.hook import lock
from guardian.install.hook_targets import TARGETS
from guardian.install.hooks import AgentSettings
from guardian.model.paths import state_folder

_OPENCLAW = """\
OpenClaw has no hook that Guardian could install, but it has a wake webhook. Nothing was changed.
In openclaw.json, set `hooks: {enabled: true, token: "<a secret>"}`, and in Guardian's configuration:

  nudges:
    openclaw: {url: "http://127.0.0.1:18789/hooks/wake", token: {env: OPENCLAW_HOOK_TOKEN}}

A nudge then arrives with the main session's next turn, never in the middle of a running one.
To undo it, remove those lines."""


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=("install", "uninstall"))
    parser.add_argument("agent", type=str.lower, choices=(*TARGETS, "openclaw"))


def run(options: Namespace) -> int:
    if options.agent == "openclaw":
        print(_OPENCLAW)
        return 0
    agent = AgentSettings(options.agent)
    if options.action == "uninstall":
        change, warning = agent.uninstall()
        print(f"{change}\n\nRemoved the hook.{warning}" if change else f"{agent.path} has no hook of Guardian's.")
        return 0
    folder = state_folder(settings_of(options))
    if change := agent.install(folder):
        kept = f" The old settings are in {backup}." if (backup := agent.backup()) else ""
        print(f"{change}\n\nInstalled the hook.{kept}")
    else:
        print(f"{agent.path} has the hook already.")
    print(TARGETS[options.agent].afterwards)
    if not lock.is_held(str(folder)):
        print("The hook is silent while the daemon is not running; see `guardian service install`.")
    return 0
