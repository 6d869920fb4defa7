"""Whether each agent's hook is installed, up to date and heard from."""

from collections.abc import Iterator
from contextlib import suppress

from guardian.errors import UserError, reason
from guardian.install.hook_targets import HookTarget
from guardian.install.hooks import AgentSettings, present_agents
from guardian.install.result import Result
from guardian.live.signs import heard_at
from guardian.model.paths import state_folder
from guardian.model.settings import Settings
from guardian.text.times import span


def outdated_hooks(settings: Settings) -> Iterator[str]:
    """By their agents' names."""
    for agent in present_agents():
        with suppress(UserError, OSError):
            if agent.has_hook() and not agent.is_current(state_folder(settings)):
                yield agent.client.name


def examine_hooks(settings: Settings, now: float) -> Iterator[Result]:
    """The hook is optional, unless something that is switched on needs it."""
    for agent in present_agents():
        subject = f"hook {agent.client.name}"
        try:
            yield _examine(agent, subject, settings, now)
        except (UserError, OSError) as error:
            yield Result("FAIL" if _needed_by(agent.client, settings) else "note", subject, reason(error))


def _examine(agent: AgentSettings, subject: str, settings: Settings, now: float) -> Result:
    client, folder = agent.client, state_folder(settings)
    install, needed_by = f"`guardian hook install {client.name}`", _needed_by(client, settings)
    if not agent.has_hook():
        if needed_by:
            return Result("FAIL", subject, f"missing, so {needed_by} cannot work there", f"Run {install}.")
        return Result("note", subject, "missing", f"{install} adds {client.adds}.")
    if not agent.is_current(folder):
        finding = "outdated: it is of an earlier release, or its program or state folder has moved"
        return Result("FAIL", subject, finding, f"Run `guardian setup`, or {install}.")
    if switch := agent.switched_off_by():
        return Result("FAIL", subject, f"switched off by {switch}", "Remove that setting.")
    if last := heard_at(str(folder), agent.path.parent if client.names_transcript else None):
        return Result("ok", subject, f"installed, last heard from {span(now - last)} ago")
    return Result("note", subject, "installed, but never heard from", client.afterwards)


def _needed_by(client: HookTarget, settings: Settings) -> str | None:
    if client.carries_answers and any(channel.enabled and channel.answers for channel in settings.alerts.channels):
        return "Allow and Deny"
    return "the brake" if client.before_call and settings.brakes_anywhere else None
