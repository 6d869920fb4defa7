"""Each way in which Guardian itself may be doing less than the user relies on."""

from collections.abc import Iterator
from typing import NamedTuple

from guardian.model.settings import Settings
from guardian.render import work_name
from guardian.store.overview import Overview
from guardian.store.snoozes import ALL
from guardian.text import plural
from guardian.text.times import is_within, local, span

_FROM_TRANSCRIPTS = "Scored from the transcripts just now."


class Fault(NamedTuple):
    brief: str
    """For a status bar. Empty if it is not worth the room there."""
    text: str
    grave: bool = True


def faults_in(view: Overview, settings: Settings) -> Iterator[Fault]:
    yield from _of_daemon(view)
    yield from _of_watching(view)
    yield from _of_channels(view, settings)


def _of_daemon(view: Overview) -> Iterator[Fault]:
    health = view.health
    if not view.running:
        yield Fault("not watching", f"The daemon is stopped: no alert is logged or sent. {_FROM_TRANSCRIPTS}")
    elif view.outdated:
        yield Fault("old daemon", "The daemon is of another release of Guardian. Run `guardian setup`.")
    elif view.fault:
        yield Fault("not watching", f"The daemon cannot work, so no session is watched. {_FROM_TRANSCRIPTS}")
    elif view.hung:
        yield Fault("not watching", f"The daemon (pid {health.pid}) has made no step for minutes. Restart it.")
    elif not health.enabled:
        yield Fault("not watching", f"The daemon is disabled (`enabled: false`). {_FROM_TRANSCRIPTS}")
    if view.fault and not view.outdated:
        yield Fault("", f"Problem: {view.fault}")
    if view.rebuilding:
        yield Fault("", f"{local(view.rebuilding.at)}: {view.rebuilding}", grave=False)
    if health.config_error:
        yield Fault("edit refused", f"The last edit was refused, so the old settings hold: {health.config_error}")


def _of_watching(view: Overview) -> Iterator[Fault]:
    if view.health.sees_nothing:
        text = "It has found no agent's transcripts; `guardian doctor` says where it looked."
        yield Fault("no transcripts", text, grave=False)
    blind = {alert.path: work_name(alert) for alert in view.alerts if alert.state == "blind"}
    blind |= {report.path or "": work_name(report) for report in view.reports if report.activity == "blind"}
    if blind:
        text = f"Blind: {plural(len(blind), 'transcript')} cannot be watched in full ({'; '.join(blind.values())})."
        yield Fault(f"{len(blind)} blind", text)
    for what, why in view.health.problems.items():
        yield Fault("see guardian doctor", f"Problem: {what}: {why}")


def _of_channels(view: Overview, settings: Settings) -> Iterator[Fault]:
    for name, channel in view.channels.items():
        if channel.error:
            failing = f"Channel {name} has failed for {span(view.now - (channel.failing_since or view.now))}"
            yield Fault("channel failing", f"{failing} ({channel.error}); {view.waiting.get(name, 0)} waiting.")
        elif view.running and (trouble := channel.trouble(view.now)):
            is_held = view.now < (channel.held_until or 0)
            yield Fault("alert held" if is_held else "not listening", f"Channel {name}: {trouble}.")
    if not view.channels:
        yield Fault("", "No channel is set up, so alerts reach only the log. Run `guardian setup`.", grave=False)
    elif is_within(settings.alerts.quiet_hours, view.now):
        yield Fault("quiet hours", "It is within the quiet hours, so messages are held.", grave=False)
    for session, until in view.snoozes.items():
        text = f"Snoozed until {local(until)}: {'all channels' if session == ALL else session}."
        yield Fault("all snoozed" if session == ALL else "", text, grave=False)
