"""A call while it waits for its result, and the two together."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from guardian.events import ToolCall, ToolResult
from guardian.meaning import git
from guardian.meaning.actions import Action, CallKind
from guardian.meaning.checking.ledger import CheckRun
from guardian.meaning.checking.probes import Probe, probes_in, probes_of_tool
from guardian.meaning.denials import Stop, stop_of
from guardian.meaning.effects import BY_HAND, Run, Trace, Verb
from guardian.meaning.notes import only_echoes, unstamped, work_in
from guardian.meaning.output import outline_checksum, read_error, result_checksum, shows_failure
from guardian.model.findings import Clue
from guardian.text.excerpt import Excerpt, label
from guardian.text.regexes import Regex
from guardian.text.repeated_secrets import Secrets
from guardian.text.words import Words, checksum, keywords

Gain = Literal["edited", "changed", "learned", "noted", "nothing"]
"""What a step brought: a new edit, some other new deed, a new sight, a note, or what it had brought before."""

_INPUT_CHARS = 500
_DEEDS_KEPT = 40
_READS_KEPT = 10
_BRIEF_OUTPUT_CHARS = 80  # so short an output is compared closely at once
_MEMORY_FILE = Regex(
    r"(?:^|/)(?:(?:CLAUDE(?:\.local)?|AGENTS(?:\.override)?|GEMINI|MEMORY|USER)|memor(?:y|ies)/[^/]+)\.md$"
)
_SKILL_FILE = Regex(r"(?:^|/)([^/*]+)/SKILL\.md$")
# Exit status 1 from these is an answer: no match, a difference, false.
_ASKING = frozenset("grep egrep fgrep rg ag diff cmp test [ which command type pgrep pkill lsof".split())
_DELEGATING = frozenset(
    "Agent Task task subagent spawn_agent invoke_agent delegate_to_agent sessions_spawn delegate_task".split()
)
_DETACHING = frozenset(["run_in_background", "background", "is_background", "yield_time_ms", "yieldMs"])


class SkillName(Struct, frozen=True):
    name: str
    path: str = ""


class Call(Struct, frozen=True):
    """What is kept of a call. Checksums are 0 where there is nothing to tell by."""

    id: str
    at: float
    batch: int
    """Calls with no result between them are one batch, and one attempt."""
    kind: CallKind
    clue: Clue
    secrets: Secrets
    tool: int
    identity: int
    """Equal for calls that do the same."""
    target: int
    """The file that the tool is pointed at."""
    words: Words
    wait_seconds: float
    saves_memory: bool
    status_is_answer: bool
    """Exit status 1 may only mean "no", as it does from `grep`."""
    hides_status: bool
    """It ends in a filter, so that only its output shows a failure."""
    skill: SkillName | None
    """The skill that the call loads."""
    echoes: bool = False
    """It only prints what it was given. All such calls have one identity."""
    polls: bool = False
    """It asks after a call in the background, whose own step will tell how that went."""
    detaches: bool = False
    """It may return while its process still runs."""
    delegates: bool = False
    """It starts a subagent."""
    keeps_books: bool = False
    """It only takes a note, reads its notes, or commits what was done before."""
    deeds: list[Trace] = []
    """All that it sets out to do, but for reading."""
    reads: list[int] = []
    """The keys of the files that it reads."""
    probes: list[Probe] = []
    number: int = 0
    """Among the session's calls."""
    instant: bool = False
    """It is a script that should be over in a moment."""

    def does(self, *verbs: Verb) -> bool:
        return bool(self.deeds) and any(deed.verb in verbs for deed in self.deeds)

    @property
    def is_about_a_file(self) -> bool:
        """Then every character of its output counts, since a file holds no clock."""
        return bool(self.target) and self.kind in ("look", "edit")


class Step(Struct):
    """A call with its result. It holds raw output, so it is read at once and never kept."""

    call: Call
    line: int
    at: float
    output: str
    exit_code: int | None
    failed: bool
    """As the agent's client saw it, less refusals and harmless exits."""
    result: int = 0
    """A checksum of the output less its times and ids, or of the error."""
    error: int = 0
    """Also set when the output shows a failure that the exit status hid."""
    error_line: str = ""
    stop: Stop | None = None
    outlined: bool = False
    """`result` is only a rough checksum, as it is for the first long output of a command."""
    gain: Gain = "nothing"
    checks: Sequence[CheckRun] = ()

    @property
    def cancelled(self) -> bool:
        """It never ran, or was cut short. That is no failure."""
        return self.stop is not None

    @property
    def denied(self) -> bool:
        return self.stop == "denied"

    @property
    def declined(self) -> bool:
        return self.stop == "declined"

    @property
    def unfinished(self) -> bool:
        return self.call.detaches and not self.call.polls and self.exit_code is None and not self.failed

    @property
    def error_clue(self) -> Clue:
        """An error may repeat a secret of its call, where nothing else shows it to be one."""
        return Clue(self.line, Excerpt(self.error_line, mask=self.call.secrets.mask))

    @property
    def created_file(self) -> bool:
        return self.output.startswith(("File created", "Successfully created"))


def begin_call(call: ToolCall, action: Action, line: int, at: float, batch: int, number: int) -> Call:
    effects, runs = action.effects, action.effects.runs
    echoes = only_echoes(action)
    work = work_in(action)
    identity = 0 if call.input is None else _identity(action, work, echoes)
    return Call(
        id=call.id,
        at=at,
        batch=batch,
        kind=action.kind,
        clue=Clue(line, Excerpt(action.headline)),
        secrets=Secrets(action.headline, action.fields),
        tool=checksum(call.tool),
        identity=identity,
        target=checksum(action.path) if action.path else 0,
        words=keywords(action.text[:_INPUT_CHARS]),
        wait_seconds=effects.sleep_seconds,
        saves_memory=_saves_memory(action),
        status_is_answer=any(map(_asks, runs)),
        hides_status=action.kind == "run" and any(run.hidden and not run.looks for run in runs) and runs[-1].looks,
        skill=_skill_of(action),
        echoes=echoes,
        keeps_books=work is None,
        deeds=[Trace.of(deed) for deed in effects.deeds if deed.verb != "read"][:_DEEDS_KEPT],
        reads=[*map(checksum, effects.paths("read")[:_READS_KEPT])],
        probes=probes_in(effects) if runs else probes_of_tool(call.tool, identity),
        number=number,
        instant=effects.instant,
        delegates=call.tool in _DELEGATING,
        detaches=not _DETACHING.isdisjoint(action.fields),
    )


def end_call(call: Call, result: ToolResult, line: int, at: float) -> Step:
    output, code = result.output, result.exit_code
    if stop := stop_of(result):
        return Step(call, line, at, output, code, failed=False, stop=stop)
    answered = call.status_is_answer and code in (1, None) and _is_answer(call, output)
    step = Step(call, line, at, output, code, failed=(result.is_error or bool(code)) and not answered)
    if step.failed or ((call.hides_status or step.unfinished) and shows_failure(output)):
        error, error_line = read_error(output)
        # A tool's stock refusal is one error per file, and a silent failure is one per command.
        step.result = step.error = checksum(f"{error or call.identity or call.tool} {call.target}")
        step.error_line = error_line or f"exit {code or 1}"
    elif call.is_about_a_file:
        step.result = checksum(output)
    elif len(output) > _BRIEF_OUTPUT_CHARS and not call.echoes:
        step.result, step.outlined = outline_checksum(output), True
    elif not call.echoes:
        step.result = result_checksum(output)
    return step


def _identity(action: Action, work: str | None, echoes: bool) -> int:
    if echoes:
        return checksum(action.tool)
    return checksum(action.tool + (unstamped(action.text) if work is None else work))


def _saves_memory(action: Action) -> bool:
    written = action.effects.paths(*BY_HAND, "copy") if ".md" in action.text else ()
    return action.kind == "remember" or any(map(_MEMORY_FILE.search, written))


def _skill_of(action: Action) -> SkillName | None:
    if action.kind == "skill":
        return SkillName(label(str(action.fields.get("skill") or action.fields.get("name") or action.text)))
    if action.kind == "look" and "SKILL.md" in action.text:
        paths = [action.path, *(word for run in action.effects.runs for word in run.operands)]
        if found := next(filter(None, map(_SKILL_FILE.search, paths)), None):
            return SkillName(label(found[1]), label(found.string))
    return None


def _asks(run: Run) -> bool:
    return run.program in _ASKING or (run.program == "git" and run.subcommand in git.ASKING)


def _is_answer(call: Call, output: str) -> bool:
    """Whether status 1 came from the asking command, and not from another in the same script."""
    return call.kind == "look" or output.strip() in ("", "(empty)", "(no output)")
