"""Every part of the set-up, checked in turn, each fault with its fix."""

import os
from collections.abc import Iterator
from pathlib import Path

from guardian.config import secrets_in
from guardian.errors import UserError
from guardian.follow.discovery import SearchPath, search_paths
from guardian.install import service
from guardian.install.channel_check import examine_channels
from guardian.install.hook_check import examine_hooks
from guardian.install.manager import RUNNING
from guardian.install.result import Result
from guardian.install.rule_check import unread_rule_files
from guardian.install.source_check import examine_sources
from guardian.model.paths import state_folder, variables_file
from guardian.model.reports import Report
from guardian.model.settings import Project, Settings
from guardian.store.overview import Overview
from guardian.text.times import span
from guardian.text.wildcards import has_wildcard

_PROXIES = ("HTTPS_PROXY", "https_proxy")
_WATCH_LIMIT = Path("/proc/sys/fs/inotify/max_user_watches")


def examine(settings: Settings, config: Path, now: float, send_test: bool) -> Iterator[Result]:
    yield Result("ok", "configuration", str(config) if config.exists() else "no file; the defaults hold")
    if not settings.enabled:
        yield Result("FAIL", "configuration", "Guardian is disabled", f"Set `enabled: true` in {config}.")
    yield from _idle_settings(settings)
    enabled = [search_path for search_path in search_paths(settings) if search_path.source.enabled]
    view, sampled = Overview.read(settings, now), list[Report]()
    yield from examine_sources(settings, enabled, now, sampled)
    yield from _projects(settings.projects)
    for path, why in unread_rule_files([*view.reports, *sampled], settings).items():
        yield Result("FAIL", "rules", f"{path}: {why}", "`guardian rules` in that project shows what is read.")
    yield from _store(view)
    yield from _daemon(view)
    yield from _service()
    yield from _variables(settings)
    yield from examine_hooks(settings, now)
    yield from _watch_limit(enabled)
    yield from _permissions(settings, config)
    yield from examine_channels(settings, view, send_test)


def _idle_settings(settings: Settings) -> Iterator[Result]:
    """Valid, and yet under them nothing happens."""
    if not settings.watch.enabled and not any(check.enabled for check in settings.checks):
        fix = "Set `watch: true`, or add one under `checks`."
        yield Result("FAIL", "configuration", "it neither watches nor has a scheduled check", fix)
    receivers = {channel.name for channel in settings.alerts.channels if channel.enabled}
    for digest in settings.digests:
        if digest.enabled and not receivers.intersection(digest.channels or receivers):
            yield Result("FAIL", f"digest {digest.name}", "no channel takes it", "Add or enable one.")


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


def _variables(settings: Settings) -> Iterator[Result]:
    """A variable that only the shell has passes every test here, and is then missing in the service."""
    if service.is_installed():
        wanted = {secret.env for secret in secrets_in(settings) if secret.env}.union(_PROXIES)
        for name in sorted(wanted.intersection(os.environ) - service.own_variables().keys()):
            yield Result("note", "service", f"it does not get this shell's {name}", f"Add it to {variables_file()}.")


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
