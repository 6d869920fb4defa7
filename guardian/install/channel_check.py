"""Whether each channel, and each other address, can be sent to, and safely."""

import os
import shutil
from collections.abc import Iterator

from guardian import channels
from guardian.channels import exposure, ntfy
from guardian.channels.base import DeliveryError, reveal
from guardian.channels.message import Message
from guardian.install.result import Result
from guardian.model.settings import Channel, Settings
from guardian.store.overview import Overview
from guardian.text.times import is_within, local, span

_RETRY = "Check its settings and its receiver, then run `guardian doctor --send-test`."
_CLEARTEXT = "its address is public and has no TLS, so all that is sent can be read on the way"
_PROVIDE_IT = "Provide it, for the service in ~/.config/guardian/env."
_TEST = Message("Guardian: test message", text="`guardian doctor --send-test` sent this. The channel works.")


def examine_channels(settings: Settings, view: Overview, send_test: bool) -> Iterator[Result]:
    if not view.channels:
        yield Result("note", "channels", "none, so alerts reach only the log", "`guardian setup` adds one.")
    if view.snoozes:
        yield Result("note", "channels", "snoozed", "End it with `guardian snooze --clear`.")
    if is_within(settings.alerts.quiet_hours, view.now):
        yield Result("note", "channels", "it is within the quiet hours, so messages are held")
    for channel in settings.alerts.channels:
        if channel.enabled:
            subject = f"channel {channel.name}"
            faults = [Result("FAIL", subject, *fault) for fault in _channel_faults(channel, view, send_test)]
            yield from faults or _sound_channel(channel, subject, view, send_test)
    for name, url in (("heartbeat", settings.heartbeat.url), ("OpenClaw's nudges", settings.nudges.openclaw.url)):
        try:
            if exposure.is_cleartext_url(reveal(url)):
                yield Result("FAIL", name, _CLEARTEXT, "Write its address with https://.")
        except DeliveryError as missing:
            yield Result("FAIL", name, str(missing), _PROVIDE_IT)


def _channel_faults(channel: Channel, view: Overview, send_test: bool) -> Iterator[tuple[str, str]]:
    """Each with its fix."""
    health = view.channels[channel.name]
    if fault := exposure.fault_of(channel):
        yield fault, _PROVIDE_IT if any(secret and secret.env for secret in (channel.url, channel.token)) else _RETRY
        return
    if channel.command and not shutil.which(os.path.expanduser(channel.command[0])):
        yield "its program was not found", "Give the program's whole path."
        return
    if exposure.is_cleartext(channel):
        yield _CLEARTEXT, "Write https://, or for Apprise the scheme with an `s`, such as ntfys://."
    if send_test and (error := channels.send(channel, _TEST)):
        yield str(error), _RETRY
    elif send_test and channel.type == "ntfy" and channel.answers and (fault := ntfy.answer_fault(channel)):
        yield fault, ""
    elif health.error and not send_test:
        yield f"{health.error}; {view.waiting.get(channel.name, 0)} waiting", _RETRY
    if view.now < (health.held_until or 0):
        yield f"an urgent alert is held until {local(health.held_until or 0)}", "Raise its `max_per_hour`."
    if view.running and health.deaf:
        yield f"not listening for answers: {health.deaf}", "Taps are lost until that is mended."


def _sound_channel(channel: Channel, subject: str, view: Overview, send_test: bool) -> Iterator[Result]:
    if send_test:
        yield Result("ok", subject, "a test message was sent")
    elif sent_at := view.channels[channel.name].sent_at:
        yield Result("ok", subject, f"last delivery {span(view.now - sent_at[-1])} ago")
    else:
        yield Result("ok", subject, "nothing sent yet; try it with --send-test")
    if channel.excerpts is None and exposure.has_guessable_topic(channel) and not exposure.takes_text(channel):
        finding = "strangers could guess and read its topic, so it gets no text from the transcripts"
        yield Result("note", subject, finding, "`guardian setup --notify ntfy` makes up one that nobody can guess.")
