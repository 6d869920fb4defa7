"""Skill staleness: a skill whose commands or files no longer match the machine."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct, field

from guardian.events import SkillLoaded
from guardian.meaning.effects import CHANGING
from guardian.meaning.happenings import CallMade
from guardian.meaning.skill_faults import SkillFault, is_circumstance, read_fault
from guardian.meaning.skills import Commands, commands_of, needed_files, prescribed_runs, signatures_of
from guardian.meaning.steps import Step
from guardian.model.findings import Clue, Finding
from guardian.model.kinds import Kind
from guardian.model.scores import Score, Term
from guardian.states.tracker import Tracker, View, hears
from guardian.text import plural
from guardian.text.excerpt import Excerpt
from guardian.text.recent import keep_last
from guardian.text.times import DAY
from guardian.text.words import checksum

_OLD_SECONDS = 90 * DAY
_MAX_SKILLS, _MAX_FAILURES, _MAX_RUNNING = 10, 10, 20
_PROGRAM_FOLDERS = (
    *("/usr/bin", "/usr/local/bin", "/opt/homebrew/bin", "~/.local/bin", "~/.cargo/bin", "~/go/bin", "~/.bun/bin"),
    *(".venv/bin", "venv/bin", "node_modules/.bin"),
)


class Staleness(Struct, frozen=True):
    main_command_failed: bool = False
    path_missing: bool = False
    version_mismatch: bool = False
    tool_missing: bool = False
    further_failures: int = 0
    skill_old: bool = False
    skill_patched: bool = False

    def score(self) -> Score:
        faults = (
            Term("main command failed at first try", 60 if self.main_command_failed else 0),
            Term("a path it names is missing", 70 if self.path_missing else 0),
            Term("version mismatch", 50 if self.version_mismatch else 0),
            Term("tool not installed", 40 if self.tool_missing else 0),
        )
        base = sum(fault.points for fault in faults)
        return Score.of(
            *faults,
            Term("any one fault counts at least 60", max(0, 60 - base) if base else 0),
            Term("not updated for 90 days", 15 if self.skill_old else 0),
            Term("further failed commands", 10 * self.further_failures),
            Term("patched in this session", -20 if self.skill_patched else 0),
        )

    def signal(self) -> str:
        faults = {
            "its main command failed": self.main_command_failed,
            "a path it names is missing": self.path_missing,
            "it expects another version of a tool": self.version_mismatch,
            "a tool it needs is not installed": self.tool_missing,
            f"{plural(self.further_failures, 'further command')} failed": self.further_failures > 0,
        }
        found = [fault for fault, holds in faults.items() if holds]
        return f"a skill is stale ({', '.join(found)})" if found else "no skill has failed"


class SkillFiles(NamedTuple):
    """What the disk says about a skill."""

    modified: float
    missing: list[str]


class Failure(Struct, frozen=True):
    identity: int
    call: Clue
    error: Clue
    fault: SkillFault
    first_try_of_main: bool = False


class Skill(Struct):
    name: str
    path: str | None
    line: int
    commands: Commands = field(default_factory=Commands)
    """The main one is first."""
    tried: set[int] = set()
    failures: list[Failure] = []
    patched: bool = False


class Trial(Struct, frozen=True):
    """A call under way that bears on a skill."""

    call: str
    prescribed: int
    """The signature of the prescribed command in it, or 0."""
    commands: Commands


class StalenessTracker(Tracker):
    skills: list[Skill] = []
    running: list[Trial] = []

    @hears(SkillLoaded)
    def on_skill(self, loaded: SkillLoaded, view: View) -> None:
        skill = self._named(loaded.name) or Skill(loaded.name, None, view.line)
        skill.path = loaded.path or skill.path
        if runs := prescribed_runs(loaded.text):
            skill.commands = commands_of(runs)
        self.skills = [other for other in self.skills if other is not skill]
        keep_last(self.skills, skill, _MAX_SKILLS)

    @hears(CallMade)
    def on_call(self, made: CallMade, view: View) -> None:
        if not self.skills:
            return
        action, runs = made.action, made.action.effects.runs
        for skill in self.skills:
            is_managed = action.name == "skill_manage" and action.fields.get("name") == skill.name
            if is_managed or any(f"{skill.name}/SKILL.md" in path for path in action.effects.paths(*CHANGING)):
                skill.patched = True
        prescribed = next(filter(self._prescribing, signatures_of(runs)), 0)
        if prescribed or any(skill.failures for skill in self.skills):
            keep_last(self.running, Trial(made.call.id, prescribed, commands_of(runs)), _MAX_RUNNING)

    @hears(Step)
    def on_step(self, step: Step, view: View) -> None:
        if step.failed and step.call.kind == "skill" and step.call.skill:
            self._on_unloadable(step.call.skill.name, step, view)
        if not (self.running and (trial := next((one for one in self.running if one.call == step.call.id), None))):
            return
        self.running.remove(trial)
        if step.stop:
            return
        if not step.error:
            self._on_success(trial, step)
        if skill := self._prescribing(trial.prescribed):
            if step.error:
                _on_failure(skill, trial, step)
            skill.tried.add(trial.prescribed)

    def findings(self, view: View) -> Iterator[Finding]:
        for skill in self.skills:
            files = _files_of(skill, view)
            failures = [failure for failure in skill.failures if not _is_installed(failure.fault.program, view)]
            if failures or files:
                yield _judge(skill, failures, view.now, files)

    def _on_unloadable(self, name: str, step: Step, view: View) -> None:
        if read_fault(step).no_file or "not found" in step.output[:500].lower():
            self.on_skill(SkillLoaded(name), view)
            self.skills[-1].failures = [Failure(0, step.call.clue, step.error_clue, SkillFault(no_file=True))]

    def _on_success(self, trial: Trial, step: Step) -> None:
        """If the call that failed works now, or its missing program runs, only the moment or the shell was wrong."""
        for skill in self.skills:
            skill.failures = [
                failure
                for failure in skill.failures
                if failure.identity != step.call.identity
                and checksum(failure.fault.program) not in trial.commands.programs
            ]

    def _prescribing(self, command: int) -> Skill | None:
        return next((skill for skill in reversed(self.skills) if command in skill.commands.signatures), None)

    def _named(self, name: str) -> Skill | None:
        return next((skill for skill in self.skills if skill.name == name), None)


def _on_failure(skill: Skill, trial: Trial, step: Step) -> None:
    fault, first_try = read_fault(step), trial.prescribed not in skill.tried
    if is_circumstance(step, fault, agents_words=set(trial.commands.words).difference(skill.commands.words)):
        return
    of_main = first_try and trial.prescribed == skill.commands.signatures[0]
    if (of_main or skill.failures or (fault.is_named and first_try)) and len(skill.failures) < _MAX_FAILURES:
        skill.failures.append(
            Failure(step.call.identity, step.call.clue, step.error_clue, fault, first_try_of_main=of_main)
        )


def _is_installed(program: str, view: View) -> bool:
    """Then one shell's PATH lacked it."""
    if not program:
        return False
    paths = (os.path.join(view.session.cwd or "/", os.path.expanduser(folder), program) for folder in _PROGRAM_FOLDERS)
    return any(map(view.context.disk.modified, paths))


def _files_of(skill: Skill, view: View) -> SkillFiles | None:
    """None for a skill that is not on this disk: the transcript may come from another machine."""
    cwd, disk = view.session.cwd, view.context.disk
    if not skill.path or not (cwd or skill.path.startswith(("/", "~"))):
        return None
    path = os.path.join(cwd or "/", os.path.expanduser(skill.path))
    if (modified := disk.modified(path)) is None:
        return None
    homes = [os.path.dirname(path), *filter(None, [cwd])]
    missing = [
        name
        for name in needed_files(disk.text(path))
        if all(disk.modified(os.path.join(home, os.path.expanduser(name))) is None for home in homes)
    ]
    return SkillFiles(modified, missing)


def _judge(skill: Skill, failures: list[Failure], now: float, files: SkillFiles | None) -> Finding:
    missing = files.missing if files else []
    counters = Staleness(
        main_command_failed=any(failure.first_try_of_main for failure in failures),
        path_missing=bool(missing) or any(failure.fault.no_file for failure in failures),
        version_mismatch=any(failure.fault.wrong_version for failure in failures),
        tool_missing=any(failure.fault.no_tool for failure in failures),
        further_failures=max(0, len(failures) - 1),
        skill_old=files is not None and now - files.modified > _OLD_SECONDS,
        skill_patched=skill.patched,
    )
    clues = [clue for failure in failures[:2] for clue in (failure.call, failure.error)]
    clues += [Clue(skill.line, Excerpt(f"{path} is missing")) for path in missing[:3]]
    subject = (Excerpt(skill.name),) if clues else ()
    return Finding(Kind.STALE_SKILL, counters.signal(), counters.score(), subject, tuple(clues))
