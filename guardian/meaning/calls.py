"""What is kept of a call while it waits for its result."""

from msgspec import Struct

from guardian.events import ToolCall
from guardian.meaning import git
from guardian.meaning.actions import Action
from guardian.meaning.checking.probes import Probe, probe_of_tool, probes_in
from guardian.meaning.detours import Approach, aims_of
from guardian.meaning.effects import BY_HAND, Effects, Trace, Verb, trace_of
from guardian.meaning.footprint import NO_FOOTPRINT, Footprint, footprint_of
from guardian.meaning.notes import only_echoes, unstamped, work_in
from guardian.meaning.tools import CallKind, Tool
from guardian.model.findings import Clue
from guardian.text.deferred import Deferred
from guardian.text.excerpt import Excerpt, label
from guardian.text.regexes import Regex
from guardian.text.repeated_secrets import Secrets
from guardian.text.words import Words, checksum, keywords

_INPUT_CHARS = 500
_DEEDS_KEPT, _READS_KEPT = 40, 20
_MEMORY_FILE = Regex(
    r"(?:^|/)(?:(?:CLAUDE(?:\.local)?|AGENTS(?:\.override)?|GEMINI|MEMORY|USER)|memor(?:y|ies)/[^/]+)\.md$"
)
_SKILL_FILE = Regex(r"(?:^|/)([^/*]+)/SKILL\.md$")
_DETACHING = frozenset(["run_in_background", "background", "is_background", "yield_time_ms", "yieldMs"])
_ANSWERING = frozenset("grep egrep fgrep rg ag diff cmp test [ which command type pgrep pkill lsof".split())


class SkillName(Struct, frozen=True):
    name: str
    path: str = ""


class Script(Struct, frozen=True, omit_defaults=True):
    """What only a call that runs a shell script has."""

    wait_seconds: float = 0
    instant: bool = False
    """It should be over in a moment."""
    status_is_answer: bool = False
    """Exit status 1 may only mean "no", as it does from `grep`."""
    hides_status: bool = False
    """It ends in a filter, so that only its output shows a failure."""
    leaves_running: bool = False
    footprint: Footprint = NO_FOOTPRINT


class Call(Struct):
    """Checksums are 0 where there is nothing to tell by."""

    id: str
    at: float
    number: int
    batch: int
    """Calls with no result between them are one batch, and one attempt."""
    tool: Tool
    kind: CallKind
    clue: Clue
    secrets: Secrets
    words: Words
    aims: Deferred[dict[int, Approach]]
    target: int
    """The file that the tool is pointed at."""
    detaches: bool
    """It may return while its process still runs."""
    identity: int = 0
    """Equal for calls that do the same."""
    deeds: list[Trace] = []
    """All that it sets out to do, but for reading."""
    reads: list[Trace] = []
    probes: list[Probe] = []
    script: Script | None = None
    skill: SkillName | None = None
    """The one that it loads."""
    saves_memory: bool = False
    echoes: bool = False
    """It only prints what it was given. All such calls have one identity."""
    keeps_books: bool = False
    """It only takes a note, reads its notes, or commits what was done before."""
    polls: bool = False
    """It asks after a call in the background, whose own step will tell how that went."""

    def does(self, *verbs: Verb) -> bool:
        return bool(self.deeds) and any(deed.verb in verbs for deed in self.deeds)

    @property
    def wait_seconds(self) -> float:
        return self.script.wait_seconds if self.script else 0


def begin_call(event: ToolCall, action: Action, line: int, at: float, batch: int, number: int) -> Call:
    effects, text = action.effects, action.text
    call = Call(
        event.id,
        at,
        number,
        batch,
        action.tool,
        action.kind,
        Clue(line, Excerpt(action.headline)),
        Secrets(action.headline, action.fields),
        words=keywords(text[:_INPUT_CHARS]),
        aims=Deferred(aims_of, action),
        target=checksum(action.path) if action.path else 0,
        detaches=not _DETACHING.isdisjoint(action.fields),
    )
    for deed in effects.deeds:
        if deed.verb != "read" and len(call.deeds) < _DEEDS_KEPT:
            call.deeds.append(trace_of(deed))
        elif deed.verb == "read" and deed.target and len(call.reads) < _READS_KEPT:
            call.reads.append(trace_of(deed))

    work = work_in(action)
    call.keeps_books, call.echoes = work is None, bool(effects.runs) and only_echoes(action)
    if event.input is not None:
        call.identity = checksum(action.name + ("" if call.echoes else work or unstamped(text)))

    if effects.runs:
        call.probes = probes_in(effects)
        call.script = _script_of(effects, call)
    elif action.tool.runs_tests:
        call.probes = [probe_of_tool(call.identity)]
    call.saves_memory = action.kind == "remember" or (bool(call.deeds) and _writes_memory(effects))
    call.skill = _skill_of(action) if action.kind == "skill" or "SKILL.md" in text else None
    return call


def _script_of(effects: Effects, call: Call) -> Script:
    runs = effects.runs
    return Script(
        effects.sleep_seconds,
        effects.instant,
        status_is_answer=any(run.program in _ANSWERING or git.answers_by_status(run) for run in runs),
        hides_status=call.kind == "run" and runs[-1].looks and any(run.hidden and not run.looks for run in runs),
        leaves_running=any(run.background for run in runs),
        footprint=footprint_of(effects, checks={probe.order for probe in call.probes if probe.kind}),
    )


def _writes_memory(effects: Effects) -> bool:
    return any(path.endswith(".md") and _MEMORY_FILE.search(path) for path in effects.paths(*BY_HAND, "copy"))


def _skill_of(action: Action) -> SkillName | None:
    if action.kind == "skill":
        return SkillName(label(str(action.fields.get("skill") or action.fields.get("name") or action.text)))
    if action.kind == "look":
        paths = [action.path, *(word for run in action.effects.runs for word in run.operands)]
        if found := next(filter(None, map(_SKILL_FILE.search, paths)), None):
            return SkillName(label(found[1]), label(found.string))
    return None
