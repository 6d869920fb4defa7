"""Skill staleness: a skill whose commands or files no longer match the machine."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from msgspec import Struct

from guardian.events import SkillLoaded
from guardian.meaning.calls import Step
from guardian.meaning.happenings import CallMade
from guardian.meaning.skills import needed_files, prescribed_commands, signature
from guardian.model.scores import Clue, Finding, Score, Term
from guardian.states.tracker import Tracker, View, hears
from guardian.text import plural
from guardian.text.excerpt import Excerpt
from guardian.text.times import DAY

_OLD_SECONDS = 90 * DAY
_MAX_SKILLS = 10
_NOT_INSTALLED = re.compile(r"command not found|: not found|not recognized as an|is not installed|no module named")
_NO_FILE = re.compile(r"no such file|can't open file|file not found|does not exist|cannot find module")
_WRONG_VERSION = re.compile(
    r"(?:unknown|unrecognized|unexpected|invalid|no such) (?:option|flag|argument|(?:sub)?command|choice)"
    r"|(?:was|been) (?:removed|renamed)|no longer supported|requires? .{0,40}(?:version|>=)|version mismatch"
    r"|unsupported .{0,20}version|incompatible|missing script|no rule to make target"
)
# A test, a linter or a hook that finds fault with the work did just what the skill wanted.
_VERDICT = re.compile(r"assert|\d+ (?:failed|failing|errors?|issues?|problems?)|^(?:--- )?fail|\w:\d+|conflict", re.M)


@dataclass(frozen=True, slots=True)
class Staleness:
    main_command_failed: bool = False
    path_missing: bool = False
    version_mismatch: bool = False
    tool_missing: bool = False
    further_failures: int = 0
    skill_old: bool = False
    skill_patched: bool = False

    def score(self) -> Score:
        faults = (
            Term("main command failed at first try", 60 * self.main_command_failed),
            Term("a path it names is missing", 70 * self.path_missing),
            Term("version mismatch", 50 * self.version_mismatch),
            Term("tool not installed", 40 * self.tool_missing),
        )
        base = sum(fault.points for fault in faults)
        return Score.of(
            *faults,
            Term("any one fault counts at least 60", max(0, 60 - base) if base else 0),
            Term("not updated for 90 days", 15 * self.skill_old),
            Term("further failed commands", 10 * self.further_failures),
            Term("patched in this session", -20 * self.skill_patched),
        )

    def signal(self) -> str:
        faults = [
            "its main command failed" * self.main_command_failed,
            "a path it names is missing" * self.path_missing,
            "it expects another version of a tool" * self.version_mismatch,
            "a tool it needs is not installed" * self.tool_missing,
            f"{plural(self.further_failures, 'further command')} failed" * bool(self.further_failures),
        ]
        return f"a skill is stale ({', '.join(filter(None, faults))})" if any(faults) else "no skill has failed"


class SkillFiles(NamedTuple):
    """What the disk says about a skill."""

    modified: float
    missing: list[str]


class Failure(Struct, frozen=True):
    identity: int
    call: Clue
    error: Clue
    first_try_of_main: bool = False
    no_file: bool = False
    wrong_version: bool = False
    no_tool: bool = False


class Skill(Struct):
    name: str
    path: str | None
    line: int
    commands: list[int]
    """Signatures, the main command's first."""
    tried: set[int] = set()
    failures: list[Failure] = []
    patched: bool = False


class StalenessTracker(Tracker):
    skills: list[Skill] = []
    running: dict[str, int] = {}
    """Calls under way that a skill prescribed, with the command's signature."""

    @hears(SkillLoaded)
    def on_skill(self, loaded: SkillLoaded, view: View) -> None:
        commands = [signature(command) for command in prescribed_commands(loaded.text)]
        skill = self._named(loaded.name) or Skill(loaded.name, None, view.line, [])
        skill.path, skill.commands = loaded.path or skill.path, commands or skill.commands
        self.skills = [*(other for other in self.skills[1 - _MAX_SKILLS :] if other is not skill), skill]

    def _on_unloadable(self, name: str, step: Step, view: View) -> None:
        if _NO_FILE.search(output := step.output[:500].lower()) or "not found" in output:
            self.on_skill(SkillLoaded(name), view)
            error = Clue(step.line, Excerpt(step.error_line))
            self.skills[-1].failures = [Failure(0, step.call.clue, error, no_file=True)]

    @hears(CallMade)
    def on_call(self, made: CallMade, view: View) -> None:
        if not self.skills:
            return
        call, action = made.call, made.action
        signatures = [signature(command) for command in action.commands]
        for skill in self.skills:
            skill.patched |= any(f"{skill.name}/SKILL.md" in path for path in action.written) or (
                action.tool == "skill_manage" and action.fields.get("name") == skill.name
            )
            if prescribed := [command for command in signatures if command in skill.commands]:
                self.running = {**dict(list(self.running.items())[-20:]), call.id: prescribed[0]}

    @hears(Step)
    def on_step(self, step: Step, view: View) -> None:
        if step.failed and step.call.kind == "skill" and step.call.skill:
            self._on_unloadable(step.call.skill.name, step, view)
        if not (command := self.running.pop(step.call.id, 0)):
            return
        skill = next((skill for skill in reversed(self.skills) if command in skill.commands), None)
        if not skill or step.cancelled:
            return
        first_try = command not in skill.tried
        skill.tried.add(command)
        if not step.error:
            # The very call that failed works now, so the skill was right and the moment was wrong.
            skill.failures = [old for old in skill.failures if old.identity != step.call.identity]
            return
        output = step.output[-2000:].lower()
        judged = _VERDICT.search(output) and step.exit_code not in (126, 127)
        no_file = bool(_NO_FILE.search(output))
        failure = Failure(
            step.call.identity,
            step.call.clue,
            Clue(step.line, Excerpt(step.error_line)),
            first_try_of_main=first_try and command == skill.commands[0],
            no_file=no_file,
            wrong_version=bool(_WRONG_VERSION.search(output)),
            no_tool=not no_file and (step.exit_code == 127 or bool(_NOT_INSTALLED.search(output))),
        )
        named_fault = failure.no_file or failure.wrong_version or failure.no_tool
        if not judged and (failure.first_try_of_main or skill.failures or (named_fault and first_try)):
            skill.failures = [*skill.failures[:9], failure]

    def findings(self, view: View) -> Iterator[Finding]:
        for skill in self.skills:
            files = _files_of(skill, view)
            if skill.failures or files:
                yield _judge(skill, view.now, files)

    def _named(self, name: str) -> Skill | None:
        return next((skill for skill in self.skills if skill.name == name), None)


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


def _judge(skill: Skill, now: float, files: SkillFiles | None) -> Finding:
    failures, missing = skill.failures, files.missing if files else []
    counters = Staleness(
        main_command_failed=any(failure.first_try_of_main for failure in failures),
        path_missing=bool(missing) or any(failure.no_file for failure in failures),
        version_mismatch=any(failure.wrong_version for failure in failures),
        tool_missing=any(failure.no_tool for failure in failures),
        further_failures=max(0, len(failures) - 1),
        skill_old=files is not None and now - files.modified > _OLD_SECONDS,
        skill_patched=skill.patched,
    )
    clues = [clue for failure in failures[:2] for clue in (failure.call, failure.error)]
    clues += [Clue(skill.line, Excerpt(f"{path} is missing")) for path in missing[:3]]
    return Finding(
        "staleness", counters.signal(), counters.score(), (Excerpt(skill.name),) if clues else (), tuple(clues)
    )
