"""Every part of the set-up, checked in turn, each fault with its fix."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from guardian import channels
from guardian.channels import exposure, ntfy
from guardian.channels.base import DeliveryError, reveal
from guardian.channels.message import Message
from guardian.config import secrets_in
from guardian.engine.survey import survey
from guardian.errors import UserError, reason
from guardian.follow.cursor import Signature
from guardian.follow.discovery import WHERE_TO_START, SearchPath, looked_in, search_paths, transcripts
from guardian.follow.globs import Scan
from guardian.install import service
from guardian.install.hook_check import examine_hooks
from guardian.install.manager import RUNNING
from guardian.install.rule_check import unread_rule_files
from guardian.model.paths import state_folder
from guardian.model.reports import Report
from guardian.model.settings import Channel, Project, Settings, Source
from guardian.store.overview import Overview
from guardian.text import plural
from guardian.text.times import is_within, local, span
from guardian.text.wildcards import has_wildcard

_SAMPLED_FILES = 3
_SHOWN_FOLDERS = 5
_WATCH_LIMIT = Path("/proc/sys/fs/inotify/max_user_watches")
_CLEARTEXT = "its address is public and has no TLS, so all that is sent can be read on the way"
_PROVIDE_IT = "Provide it, for the service in ~/.config/guardian/env."
_TEST = Message("Guardian: test message", text="`guardian doctor --send-test` sent this. The channel works.")


class Result(NamedTuple):
    verdict: Literal["ok", "note", "FAIL"]
    subject: str
    finding: str
    fix: str = ""


def examine(settings: Settings, config: Path, now: float, send_test: bool) -> Iterator[Result]:
    yield Result("ok", "configuration", str(config) if config.exists() else "no file; the defaults hold")
    if not settings.enabled:
        yield Result("FAIL", "configuration", "Guardian is disabled", f"Set `enabled: true` in {config}.")
    yield from _idle_settings(settings)
    enabled = [search_path for search_path in search_paths(settings) if search_path.source.enabled]
    view, sampled = Overview.read(settings, now), list[Report]()
    yield from _sources(settings, enabled, now, sampled)
    yield from _projects(settings.projects)
    for path, why in unread_rule_files([*view.reports, *sampled], settings).items():
        yield Result("FAIL", "rules", f"{path}: {why}", "`guardian rules` in that project shows what is read.")
    yield from _store(view)
    yield from _daemon(view)
    yield from _service()
    yield from map(Result._make, examine_hooks(settings, now))
    yield from _watch_limit(enabled)
    yield from _permissions(settings, config)
    yield from _channels(settings, view, send_test)


def _idle_settings(settings: Settings) -> Iterator[Result]:
    """Valid, and yet under them nothing happens."""
    if not settings.watch.enabled and not any(check.enabled for check in settings.checks):
        fix = "Set `watch: true`, or add one under `checks`."
        yield Result("FAIL", "configuration", "it neither watches nor has a scheduled check", fix)
    receivers = {channel.name for channel in settings.alerts.channels if channel.enabled}
    for digest in settings.digests:
        if digest.enabled and not receivers.intersection(digest.channels or receivers):
            yield Result("FAIL", f"digest {digest.name}", "no channel takes it", "Add or enable one.")
    for name, url in (("heartbeat", settings.heartbeat.url), ("OpenClaw's nudges", settings.nudges.openclaw.url)):
        try:
            if exposure.is_cleartext_url(reveal(url)):
                yield Result("FAIL", name, _CLEARTEXT, "Write its address with https://.")
        except DeliveryError as missing:
            yield Result("FAIL", name, str(missing), _PROVIDE_IT)


def _sources(settings: Settings, search_paths: list[SearchPath], now: float, sampled: list[Report]) -> Iterator[Result]:
    """The newest sessions of each are read, and added to `sampled`."""
    found = False
    for source in dict.fromkeys(search_path.source for search_path in search_paths):
        own = [search_path for search_path in search_paths if search_path.source == source]
        results = list(_source(source, own, settings, now, sampled))
        found |= any(result.verdict == "ok" for result in results)
        yield from results
    if not found:
        yield Result("FAIL", "sources", looked_in(search_paths), WHERE_TO_START)


def _source(
    source: Source, search_paths: list[SearchPath], settings: Settings, now: float, sampled: list[Report]
) -> Iterator[Result]:
    subject, written, scan = f"source {source.name}", {}, Scan()
    for transcript in transcripts(search_paths, scan):
        with suppress(OSError):
            written[transcript] = Signature.of(transcript.path).modified
    for folder, why in list(scan.unreadable.items())[:_SHOWN_FOLDERS]:
        fix = "Give your user access to it, or narrow the source's `path`."
        yield Result("FAIL", subject, f"{folder} cannot be read ({why})", fix)
    if not written:
        if source.path:
            yield Result("FAIL", subject, f"no file matches {source.path}", "Mend its `path`, or start the agent.")
        return
    faults: list[str] = []
    newest = sorted(written, key=written.__getitem__)[-_SAMPLED_FILES:]
    seen = list(survey(newest, settings, now, lambda file, error: faults.append(f"{file.path}: {reason(error)}")))
    sampled += [one.report() for one in seen]
    faults += [f"{one.session.path}: its records are not understood" for one in seen if one.activity == "blind"]
    for fault in faults:
        yield Result("FAIL", subject, fault, "Check the file's permissions and the source's `format`; update Guardian.")
    for one in seen:
        if own := one.findings.get(("blind", "fault")):
            yield Result("FAIL", subject, f"{one.session.path}: {own.signal}", own.kind.action)
    silence = now - max((one.session.last_at for one in seen), default=max(written.values()))
    summary = f"{plural(len(written), 'file')}, last event {span(silence)} ago"
    if source.expect_activity and silence > source.expect_activity:
        yield Result("FAIL", subject, summary, "It is past `expect_activity`; see whether its job still runs.")
    else:
        yield Result("ok", subject, summary)


def _projects(projects: tuple[Project, ...]) -> Iterator[Result]:
    for number, project in enumerate(projects):
        subject, folder = f"project {project.path}", project.path.removesuffix("/**")
        wider = (other for other in projects[:number] if other.path.endswith("/**") or other.path == project.path)
        if first := next((other for other in wider if other.holds(folder)), None):
            yield Result("note", subject, f"never applies, since {first.path} matches first", "Move it further up.")
        elif not has_wildcard(folder) and not os.path.isdir(folder):
            yield Result("note", subject, "there is no such folder", "Check its `path`.")


def _store(view: Overview) -> Iterator[Result]:
    if view.fault and not view.outdated:
        fix = "No session is watched until that is mended; the daemon keeps trying."
        yield Result("FAIL", "state", view.fault, fix if view.running else "Mend that, or run `guardian purge`.")
    if view.rebuilding:
        yield Result("note", "state", f"{span(view.now - view.rebuilding.at)} ago: {view.rebuilding}")


def _daemon(view: Overview) -> Iterator[Result]:
    if not view.running:
        yield Result("FAIL", "daemon", "not running", "Run `guardian service install`, or `guardian run`.")
    elif view.outdated:
        yield Result("FAIL", "daemon", "outdated: it is of another release", "Run `guardian setup`, or restart it.")
    elif view.hung:
        yield Result("FAIL", "daemon", "running, but it has made no step for minutes", "Restart it.")
    elif not view.fault:
        yield Result("ok", "daemon", f"running for {span(view.now - view.health.started_at)}, pid {view.health.pid}")
    if view.health.config_error:
        yield Result("FAIL", "daemon", f"it refused an edit: {view.health.config_error}", "Mend that file.")
    for what, why in view.health.problems.items():
        yield Result("FAIL", "daemon", f"{what}: {why}", "Mend that; this line goes when it next works.")
    for alert in view.alerts:
        if alert.state == "blind":
            yield Result("FAIL", "daemon", f"{alert.path}: {alert.signal}", alert.action)


def _service() -> Iterator[Result]:
    manager = service.manager()
    try:
        state = service.state()
    except UserError:
        state = f"installed, but {manager.program[0]} does not answer"
    if state == "not installed":
        yield Result("note", "service", state, "`guardian service install` starts Guardian at every login.")
    elif state != RUNNING:
        yield Result("FAIL", "service", state, f"See {manager.log_hint}, then `guardian service install`.")
    elif not service.is_current():
        yield Result("FAIL", "service", "outdated: it lacks your PATH", "Run `guardian setup`.")
    else:
        yield Result("ok", "service", state)
        hint = manager.logout_hint()
        yield Result("note", "lingering", "off", hint) if hint else Result("ok", "lingering", "on")


def _watch_limit(search_paths: list[SearchPath]) -> Iterator[Result]:
    if not _WATCH_LIMIT.exists():
        return
    limit, roots = int(_WATCH_LIMIT.read_text()), {(place.root, place.recursive) for place in search_paths}
    needed = sum(sum(1 for _ in os.walk(root)) if deep else os.path.isdir(root) for root, deep in roots)
    finding = f"{needed:,} of {limit:,} needed"
    if needed > limit / 2:  # editors and other programs draw on the same limit
        yield Result("FAIL", "file watches", finding, f"Run `sudo sysctl fs.inotify.max_user_watches={4 * needed}`.")
    else:
        yield Result("ok", "file watches", finding)


def _permissions(settings: Settings, config: Path) -> Iterator[Result]:
    folder = state_folder(settings)
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if not os.access(nearest, os.W_OK):
        yield Result("FAIL", "state folder", f"{nearest} cannot be written", "Set `state_dir` to another folder.")
    elif not settings.state_dir and folder.exists() and folder.stat().st_mode & 0o077:  # another may be shared
        yield Result("FAIL", "state folder", "others can read it", f"Run `chmod 700 {folder}`.")
    else:
        yield Result("ok", "state folder", str(folder))
    if any(secret.value for secret in secrets_in(settings)) and config.stat().st_mode & 0o044:
        yield Result("note", "configuration", "others can read its channels' addresses", f"Run `chmod 600 {config}`.")


def _channels(settings: Settings, view: Overview, send_test: bool) -> Iterator[Result]:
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


def _channel_faults(channel: Channel, view: Overview, send_test: bool) -> Iterator[tuple[str, str]]:
    """Each with its fix."""
    health, retry = (
        view.channels[channel.name],
        "Check its settings and its receiver, then `guardian doctor --send-test`.",
    )
    if fault := exposure.fault_of(channel):
        yield fault, _PROVIDE_IT if any(secret and secret.env for secret in (channel.url, channel.token)) else retry
        return
    if channel.command and not shutil.which(os.path.expanduser(channel.command[0])):
        yield "its program was not found", "Give the program's whole path."
        return
    if exposure.is_cleartext(channel):
        yield _CLEARTEXT, "Write https://, or for Apprise the scheme with an `s`, such as ntfys://."
    if send_test and (error := channels.send(channel, _TEST)):
        yield str(error), retry
    elif send_test and channel.type == "ntfy" and channel.answers and (fault := ntfy.answer_fault(channel)):
        yield fault, ""
    elif health.error and not send_test:
        yield f"{health.error}; {view.waiting.get(channel.name, 0)} waiting", retry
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
