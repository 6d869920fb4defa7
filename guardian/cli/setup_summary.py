"""For `setup`: what will now reach the user, read from the settings as they stand."""

from collections.abc import Iterator
from contextlib import suppress

from guardian.channels import exposure, ntfy
from guardian.channels.base import DeliveryError
from guardian.errors import UserError
from guardian.install.hooks import present_agents
from guardian.model.kinds import Kind
from guardian.model.settings import Channel, Settings
from guardian.text.quantities import show_duration


def what_reaches(channel: Channel, settings: Settings) -> Iterator[str]:
    alerts = settings.alerts
    if channel.kinds or channel.states:
        yield f"alerts of these kinds only: {', '.join(channel.kinds or channel.states)}"
    else:
        yield f"an agent that has waited {show_duration(alerts.waiting_after)} for you, is blocked, hangs or dies"
        yield "loops, broken rules and other urgent trouble" if channel.send == "urgent" else "all other alerts"
    if alerts.finished_after is not None and channel.takes(Kind.FINISHED):
        yield f"the end of a turn that took {show_duration(alerts.finished_after)} or more, and what its checks say"
    for digest in settings.digests:
        if digest.enabled and channel.name in (digest.channels or [channel.name]):
            yield f"the {digest.name} digest, {_in_words(str(digest.schedule))}"
    if channel.answers:
        yield from _answers(channel)
    with suppress(DeliveryError):
        if not (settings.privacy.excerpts and exposure.takes_text(channel)):
            yield "no text from the transcripts"


def _in_words(schedule: str) -> str:
    match schedule.split():
        case [minute, hour, "*", "*", "*"] if minute.isdecimal() and hour.isdecimal():
            return f"daily at {int(hour):02}:{int(minute):02}"
    return f"by the schedule `{schedule}`"


def _answers(channel: Channel) -> Iterator[str]:
    if channel.type == "telegram":
        yield "buttons to allow, deny, choose, stop and snooze; you can also reply in words"
    elif ntfy.is_private(channel):
        yield "buttons to allow, deny, choose, stop and snooze"
    else:
        yield "buttons to deny, stop and snooze; Allow needs a topic with a login, or Telegram"
    for agent in present_agents():
        with suppress(UserError, OSError):
            if agent.client.carries_answers and not agent.has_hook():
                yield f"no buttons for {agent.client.name} until you run `guardian hook install {agent.client.name}`"
