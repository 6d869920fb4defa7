"""Every setting and its default. config/guardian.yaml explains each, and a test holds the two equal."""

import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any, Literal

from guardian.model.kinds import Kind
from guardian.model.schedule import Interval, Schedule
from guardian.model.scores import STATES, Condition, Severity, State
from guardian.text.times import DAY, HOUR, MINUTE
from guardian.text.wildcards import matches

_MAX_CACHED_FOLDERS = 1000

# The label says how a value is written in YAML; see config/values.py.
Seconds = Annotated[float, "duration"]
Delay = Annotated[float, "delay"]
"""A duration that may be zero."""
FilePath = Annotated[str, "path"]
"""A relative one starts from the configuration file's folder."""
FolderPattern = Annotated[str, "folders"]
Phrase = Annotated[str, "phrase"]
"""Text that is not blank."""
Percent = Annotated[int, "percent"]
Bytes = Annotated[int, "size"]
Count = Annotated[int, "count"]
Pattern = Annotated[str, "pattern"]
When = Annotated[Schedule, "schedule"]
Address = Annotated[tuple[str, int], "address"]
DailyHours = Annotated[tuple[int, int], "hours"]
"""From and until, in minutes after local midnight."""
Changes = dict[str, Any]
"""Only some of a section's keys. Its label is the section."""


@dataclass(frozen=True)
class Secret:
    """A credential: written in place, or the name of a variable or file that holds it."""

    value: str | None = field(default=None, repr=False)
    env: str | None = None
    file: FilePath | None = None


@dataclass(frozen=True)
class Patterns:
    """Regular expressions for a plain text log. Each replaces the built-in one of its name."""

    error: Pattern | None = None
    success: Pattern | None = None
    tokens: Pattern | None = None
    user: Pattern | None = None
    assistant: Pattern | None = None
    tool_call: Pattern | None = None
    compaction: Pattern | None = None
    memory_write: Pattern | None = None
    api_error: Pattern | None = None
    turn_end: Pattern | None = None
    ignore: Pattern | None = None


@dataclass(frozen=True)
class Source:
    """Transcripts to watch. Without a `path`, it adjusts the discovered source of its name."""

    name: str
    path: FilePath | None = None
    format: str = "auto"
    window: Count | None = None
    enabled: bool = True
    expect_activity: Seconds | None = None
    nudges: bool = True
    patterns: Patterns = Patterns()


@dataclass(frozen=True)
class Switch:
    enabled: bool = True


@dataclass(frozen=True)
class Check:
    name: str
    schedule: When
    enabled: bool = True
    sources: tuple[str, ...] = ()
    states: tuple[State, ...] = ()


@dataclass(frozen=True)
class DigestJob:
    name: str
    schedule: When
    enabled: bool = True
    since: Seconds = DAY
    channels: tuple[str, ...] = ()


@dataclass(frozen=True)
class FatigueSettings(Switch):
    urgent_percent: Count = 95
    urgent_compactions: Count = 2
    windows: dict[str, Count] = field(default_factory=dict)


@dataclass(frozen=True)
class DriftSettings(Switch):
    urgent_turns: Count = 14


@dataclass(frozen=True)
class ErosionSettings(Switch):
    urgent_attempts: Count = 5
    polling_budget: Seconds = 2 * HOUR


@dataclass(frozen=True)
class States:
    fatigue: FatigueSettings = field(default_factory=FatigueSettings)
    drift: DriftSettings = DriftSettings()
    debt: Switch = Switch()
    erosion: ErosionSettings = ErosionSettings()
    fragmentation: Switch = Switch()
    staleness: Switch = Switch()

    @cached_property
    def enabled(self) -> tuple[State, ...]:
        return tuple(state for state in STATES if getattr(self, state).enabled)


@dataclass(frozen=True)
class Retention:
    max_age: Seconds = 14 * DAY
    max_size: Bytes = 50_000_000


@dataclass(frozen=True)
class Privacy:
    excerpts: bool = True


@dataclass(frozen=True)
class Channel:
    type: Literal["desktop", "webhook", "command", "apprise", "alertmanager", "telegram", "ntfy"]
    name: str = ""
    enabled: bool = True
    send: Literal["urgent", "all"] = "urgent"
    states: tuple[Condition, ...] = ()
    kinds: tuple[Kind, ...] = ()
    sources: tuple[str, ...] = ()
    url: Secret | None = None
    token: Secret | None = None
    user: Annotated[int, "user id"] | None = None
    """The numeric id of the one person whom a Telegram bot writes and listens to."""
    api: str | None = None
    answers: bool = False
    headers: dict[str, Secret] = field(default_factory=dict)
    command: tuple[str, ...] = ()
    timeout: Seconds = 10
    max_per_hour: Count = 20
    excerpts: bool | None = None
    """Unless it is set, a channel gets transcript text only where strangers cannot read it."""

    def takes(self, kind: Kind) -> bool:
        return self.enabled and kind in (self.kinds or [kind]) and kind.state in (self.states or [kind.state])

    @property
    def takes_blindness(self) -> bool:
        """Then it also hears when Guardian itself cannot work."""
        return any(self.takes(kind) for kind in Kind if kind.state == "blind")


@dataclass(frozen=True)
class Thresholds:
    """The part of `alerts` that a project may change."""

    min_severity: Severity = Severity.MEDIUM
    stalled_after: Seconds = 10 * MINUTE
    blocked_after: Delay = MINUTE
    waiting_after: Delay = 2 * MINUTE
    finished_after: Delay | None = None
    repeat_after: Seconds = 4 * HOUR


@dataclass(frozen=True)
class Alerts(Thresholds):
    live_for: Seconds = HOUR
    group_wait: Delay = 3
    give_up_after: Seconds = DAY
    quiet_hours: DailyHours | None = None
    channels: tuple[Channel, ...] = ()


@dataclass(frozen=True)
class Heartbeat:
    url: Secret | None = None
    every: Seconds = 5 * MINUTE


@dataclass(frozen=True)
class Metrics:
    listen: Address | None = None


@dataclass(frozen=True)
class Wake:
    url: Secret | None = None
    token: Secret | None = None


@dataclass(frozen=True)
class Nudges(Switch):
    max_per_session: Count = 5
    expire_after: Seconds = 10 * MINUTE
    fatigue: bool = False
    openclaw: Wake = Wake()


@dataclass(frozen=True)
class Rules:
    files: bool = True
    never_run: tuple[Phrase, ...] = ()
    never_change: tuple[Phrase, ...] = ()


@dataclass(frozen=True)
class Budget:
    session_tokens: Count | None = None
    quota_percent: Percent | None = None


@dataclass(frozen=True)
class Brake(Switch):
    enabled: bool = False
    after_attempts: Count = 10
    hold_rules: bool = True
    second_look: bool = True


@dataclass(frozen=True)
class Project:
    """What holds for the sessions in some folders, where it differs from the rest."""

    path: FolderPattern
    enabled: bool = True
    alerts: Annotated[Changes, Thresholds] = field(default_factory=dict)
    states: Annotated[Changes, States] = field(default_factory=dict)
    rules: Annotated[Changes, Rules] = field(default_factory=dict)
    budget: Annotated[Changes, Budget] = field(default_factory=dict)
    brake: Annotated[Changes, Brake] = field(default_factory=dict)

    def holds(self, folder: str) -> bool:
        """Agents record their folder with links resolved, while people write it with links."""
        names = os.path.normpath(folder).rstrip("/").split("/")
        return any(matches(names, path.rstrip("/").split("/")) for path in (self.path, os.path.realpath(self.path)))

    def applied_to(self, general: "Settings") -> "Settings":
        changes = {name: getattr(self, name) for name in ("alerts", "states", "rules", "budget", "brake")}
        if not self.enabled:
            changes |= {"brake": {"enabled": False}, "nudges": {"enabled": False}}
        own: Settings = _changed(replace(general, projects=()), changes)
        return own


@dataclass(frozen=True)
class Settings:
    enabled: bool = True
    state_dir: FilePath | None = None
    discover: bool = True
    sources: tuple[Source, ...] = ()
    watch: Switch = Switch()
    checks: tuple[Check, ...] = (Check("routine", Interval(10 * MINUTE)),)
    digests: tuple[DigestJob, ...] = ()
    states: States = field(default_factory=States)
    retention: Retention = Retention()
    privacy: Privacy = Privacy()
    alerts: Alerts = Alerts()
    heartbeat: Heartbeat = Heartbeat()
    metrics: Metrics = Metrics()
    nudges: Nudges = Nudges()
    rules: Rules = Rules()
    budget: Budget = Budget()
    brake: Brake = Brake()
    projects: tuple[Project, ...] = ()
    written_at: float = field(default=0, compare=False)
    """When the file was last changed. It is no key of the file."""

    def for_project(self, cwd: str | None) -> "Settings":
        """The settings of a session that works in this folder."""
        return self._in_folder(cwd)[1] if self.projects and cwd else self

    def is_off_for(self, cwd: str | None) -> bool:
        project = self._in_folder(cwd)[0] if self.projects and cwd else None
        return project is not None and not project.enabled

    @property
    def brakes_anywhere(self) -> bool:
        return self.brake.enabled or any(settings.brake.enabled for _, settings in self._by_project)

    @property
    def rules_everywhere(self) -> list[tuple[str, bool]]:
        """Where rule files are read, which shapes what a session remembers."""
        differ = any(settings.rules.files != self.rules.files for _, settings in self._by_project)
        projects = [(project.path, settings.rules.files) for project, settings in self._by_project]
        return [("", self.rules.files), *(projects if differ else [])]

    def _in_folder(self, cwd: str) -> tuple[Project | None, "Settings"]:
        if not (found := self._by_folder.get(cwd)):
            if len(self._by_folder) >= _MAX_CACHED_FOLDERS:
                self._by_folder.clear()
            matching = ((project, settings) for project, settings in self._by_project if project.holds(cwd))
            found = self._by_folder[cwd] = next(matching, (None, self))
        return found

    @cached_property
    def _by_project(self) -> list[tuple[Project, "Settings"]]:
        return [(project, project.applied_to(self)) for project in self.projects]

    @cached_property
    def _by_folder(self) -> dict[str, tuple[Project | None, "Settings"]]:
        return {}


def _changed(value: Any, change: Any) -> Any:
    """Sections and tables change key by key; anything else, a list too, is replaced."""
    if not isinstance(change, dict):
        return change
    if isinstance(value, dict):
        return value | change
    return replace(value, **{name: _changed(getattr(value, name), inner) for name, inner in change.items()})
