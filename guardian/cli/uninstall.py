"""Undoing all that `setup` did. Each step is tried, whatever became of the others."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from guardian import config
from guardian.cli.inputs import Inputs
from guardian.cli.interview import Interview
from guardian.errors import UserError
from guardian.hook import lock
from guardian.install import ledger, removal, service, skill
from guardian.install.hooks import all_agents
from guardian.model.paths import state_folder
from guardian.model.reports import Report
from guardian.model.settings import Settings
from guardian.render import short_id, work_name
from guardian.text import plural


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--purge", action="store_true", help="also delete the logs, the store and the configuration")
    parser.add_argument("--yes", action="store_true", help="do not ask first")


def run(options: Namespace) -> int:
    talk, path = Interview(asks=not options.yes), config.config_path(options.config)
    settings, purges = Settings(), False
    with talk.step("The configuration cannot be read, so it stays, and so does the data: "):
        settings, purges = config.load_if_any(path) or settings, options.purge
    if not options.yes and not talk.agrees(_question(path, settings, purges), usually=False):
        raise UserError("nothing was changed. --yes uninstalls without asking.")

    with talk.step("The service was not removed: "):
        if service.uninstall():
            talk.say("Stopped and removed the service.")
    stopped = _stop_daemon(settings, talk)
    unhooked = list(_remove_hooks(talk))
    _remove_skills(talk)
    running = [seen.report() for seen in Inputs(settings, options).running(unhooked)] if unhooked else []
    if purges and stopped:
        with talk.step("Not all the data was deleted: "):
            _purge(path, settings, talk)
    elif not options.purge and (path.exists() or state_folder(settings).exists()):
        talk.say("The configuration and the logs stay; --purge deletes them.")

    if unhooked:
        _name_running_agents(running, talk)
    talk.out.say()
    talk.out.say(
        "Not everything was removed; see above. `guardian uninstall` is safe to repeat."
        if talk.failed
        else "Done. `uv tool uninstall cognitive-guardian`, or the same with pipx, removes the program itself."
    )
    return int(talk.failed)


def _name_running_agents(running: list[Report], talk: Interview) -> None:
    if not running:
        talk.say("Guardian sees no running agent that needs a restart.")
        return
    talk.heading("Restart these agents, which may still call the hook")
    for report in running:
        talk.say(f"{work_name(report)} ({report.agent}, {report.terminal or short_id(report.session)})")


def _question(path: Path, settings: Settings, purges: bool) -> str:
    lines = ["This stops Guardian, and removes its service, its hooks and its skill."]
    if purges:
        lines += ["It also deletes, for good:", f"  Guardian's files in {state_folder(settings)}", "  its recordings"]
        lines += [f"  {file}" for file in removal.configuration_files(path, settings)]
    return "\n".join([*lines, "Go ahead?"])


def _stop_daemon(settings: Settings, talk: Interview) -> bool:
    if not lock.is_held(str(state_folder(settings))):
        return True
    if stopped := removal.stop_daemon(settings):
        talk.say("Stopped the daemon.")
    else:
        talk.fail("The daemon is still running, so its data stays. Stop it where you started it.")
    return stopped


def _remove_hooks(talk: Interview) -> Iterator[str]:
    """Yields the agents that had one."""
    for agent in all_agents():
        with talk.step():
            if (removed := agent.uninstall()).diff:
                talk.say(f"Removed the hook from {agent.path}.{removed.warning}")
                yield agent.client.name


def _remove_skills(talk: Interview) -> None:
    for copy in skill.copies():
        with talk.step():
            if not skill.is_unchanged(copy):
                talk.say(f"Left {copy}, which is not as Guardian printed it.")
                continue
            copy.unlink()
            with suppress(OSError):
                copy.parent.rmdir()
            talk.say(f"Removed the skill {copy}.")


def _purge(path: Path, settings: Settings, talk: Interview) -> None:
    if deleted := removal.delete_data(settings):
        talk.say(f"Deleted {plural(deleted, 'file')} of logs and state.")
    for file in removal.configuration_files(path, settings):
        kept = f" It was a link to {file.resolve()}, which stays." if file.is_symlink() else ""
        file.unlink()
        talk.say(f"Deleted {file}.{kept}")
    ledger.tidy()
    if not talk.failed:
        ledger.delete()
