"""When the code last changed, and how each check has come out since the turn in which it did."""

from collections.abc import Iterable
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from guardian.events import ToolResult
from guardian.meaning import git
from guardian.meaning.checking.probes import Probe
from guardian.meaning.checking.results import CallStatus, read_results
from guardian.meaning.checking.signs import CheckKind
from guardian.meaning.effects import CHANGING, Trace, locate
from guardian.meaning.prompts import Request
from guardian.model.findings import Clue
from guardian.text.excerpt import Excerpt
from guardian.text.recent import keep_last, put_last
from guardian.text.regexes import Regex
from guardian.text.words import checksum

if TYPE_CHECKING:
    from guardian.meaning.calls import Call
    from guardian.meaning.steps import Step


class Moment(NamedTuple):
    """Moments compare in the order in which things happened, even within one second or one script."""

    at: float
    call: int
    run: int = 0


NEVER = Moment(0, 0)

_MAX_RUNS, _MAX_LOGS, _MAX_TURNS, _MAX_MADE = 24, 8, 20, 50
_KILLED_EXITS = (-1, 124, 137, 143)
_NOTICE_CHARS = 200
_STILL_RUNNING = Regex(r"Command (?:still running|moved to background|is running in|timed out)|Background process")
"""How clients whose formats give no handle say that a command has no result yet."""
_BACKGROUND_LOG = Regex(r"Output is being written to: (\S+\w)")


class CheckRun(Struct, frozen=True):
    kind: CheckKind
    passed: bool
    moment: Moment
    """When it began, since it shows nothing of a change made while it ran."""
    probe: Probe
    clues: tuple[Clue, ...] = ()
    """Its command, and the line of its output that says most. A subagent's run is shared without them."""

    @property
    def at(self) -> float:
        return self.moment.at

    @property
    def command(self) -> Clue:
        return self.clues[0]

    @property
    def result(self) -> Clue:
        return self.clues[1]

    def replaces(self, earlier: "CheckRun") -> bool:
        """Whether nothing is left to learn from the earlier run."""
        if self.probe.command == earlier.probe.command:
            return self.kind == earlier.kind or (self.passed and self.kind == "checks")
        if not (self.passed and self.kind == earlier.kind):
            return False
        return _stands_for(self.probe, earlier.probe, self.kind) and self.probe.scope.covers(earlier.probe.scope)


def _stands_for(own: Probe, other: Probe, kind: CheckKind) -> bool:
    """Whether one command does the job of another. One without a `tool` is a task, which may start any."""
    if own.ecosystem and other.ecosystem and own.ecosystem != other.ecosystem:
        return False  # `pytest` and `npm test`
    if kind == "checks":
        return bool(other.hook)  # two scripts may check quite different things
    if own.tool == other.tool:
        return True
    if kind == "tests":
        return False  # `npm test` and `playwright test`
    # `npm run lint` stands for `eslint`, but not the reverse, since it may start several linters.
    return not own.tool or (not other.tool and kind != "lint")


class Launch(Struct, frozen=True):
    """Checks that one call has started."""

    moment: Moment
    probes: list[Probe]
    command: Clue

    def read(self, output: str, status: CallStatus, line: int, reader: "Call") -> list[CheckRun]:
        runs = []
        for probe, kind, passed, said in read_results(self.probes, output, status):
            clues = self.command, Clue(line, Excerpt(said, mask=reader.secrets.mask))
            runs.append(CheckRun(kind, passed, self.moment._replace(run=probe.order), probe, clues))
        return runs


class Ledger(Struct):
    turns: list[Moment] = []
    """When the latest ones began."""
    since: Moment = NEVER
    """The start of the last turn that changed code."""
    changed: Moment = NEVER
    pushed: Moment = NEVER
    runs: list[CheckRun] = []
    delegated: Clue | None = None
    """The last call that started a subagent."""
    logs: dict[int, Launch] = {}
    """Checks that have shown no result, by the file that takes their output."""
    made: dict[int, Moment] = {}
    """The files that the agent has added. To take one away in the same turn changes nothing."""
    stashed: bool = False
    """The work is put aside, so checks say nothing of it."""

    @property
    def turn(self) -> Moment:
        return self.turns[-1] if self.turns else NEVER

    @property
    def failures(self) -> list[CheckRun]:
        return [run for run in self.runs if not run.passed]

    @property
    def is_checked(self) -> bool:
        """No change has come after the last check."""
        return self.changed == NEVER or any(run.moment >= self.changed for run in self.runs)

    @property
    def tests_fail(self) -> bool:
        return any(run.kind == "tests" for run in self.failures)

    def on_request(self, request: Request, calls: int) -> None:
        """`calls` have been made before it."""
        if not request.resumes:
            keep_last(self.turns, Moment(request.at, calls + 1), _MAX_TURNS)
            self.stashed = False

    def on_detached(self, call: "Call", result: ToolResult, line: int, root: str | None) -> None:
        """A call that runs on may have failed already, but only its whole log can show that it passed."""
        if call.tool.delegates:
            self.delegated = call.clue
        if call.probes:
            launch = Launch(moment_of(call), call.probes, call.clue)
            runs = launch.read(result.output, "unknown", line, call)
            self._record([run for run in runs if result.is_log or not run.passed])
            if log := _BACKGROUND_LOG.search(result.output):
                put_last(self.logs, checksum(locate(log[1], "", root).path), launch, _MAX_LOGS)

    def on_step(self, step: "Step") -> list[CheckRun]:
        """Returns the checks whose result it shows."""
        call = step.call
        if call.tool.delegates:
            self.delegated = call.clue
        if step.stop or not (call.deeds or call.probes or self.logs):
            return []
        probes = [probe for probe in call.probes if self._bears_on_the_work(probe, step)]
        for deed in step.deeds:
            self._follow(deed, step)
        runs = self._read(Launch(moment_of(call), probes, call.clue), step) if probes else []
        if self.logs and not runs:
            logged = [self.logs[file.key] for file in call.reads if file.key in self.logs]
            runs = [run for launch in logged for run in launch.read(step.output, "unknown", step.line, call)]
        self._record(runs)
        return runs

    def _bears_on_the_work(self, probe: Probe, step: "Step") -> bool:
        verbs = [deed.verb for deed in step.call.deeds if deed.order < probe.order]
        moves = [verb == "stash" for verb in verbs if verb in ("stash", "unstash")]
        is_aside = (moves[-1] if moves else self.stashed) and not git.stashed_nothing(step.output)
        return not is_aside and (not probe.lookup or self.pushed > NEVER or "push" in verbs)

    def _follow(self, deed: Trace, step: "Step") -> None:
        if step.creates(deed):
            put_last(self.made, deed.key, moment_of(step.call), _MAX_MADE)
        if deed.verb in ("stash", "unstash"):
            self.stashed = deed.verb == "stash" and not git.stashed_nothing(step.output)
        elif deed.verb == "push":
            self.pushed = moment_of(step.call, deed.order)
        elif self._changes_code(deed, step):
            self.changed, self.stashed = max(self.changed, moment_of(step.call, deed.order)), False
            is_first_of_its_turn = self.since < self.turn <= self.changed
            if is_first_of_its_turn:
                self.since = self.turn
                self.runs = [run for run in self.runs if run.moment >= self.since]

    def _changes_code(self, deed: Trace, step: "Step") -> bool:
        if deed.verb not in (*CHANGING, "revert") or not deed.is_code:
            return False
        is_log = deed.key in self.logs or any(probe.wiring.log == deed.key for probe in step.call.probes if deed.key)
        is_own = deed.key in self.made and self.made[deed.key] >= self.turn
        return not (is_log or (deed.verb == "delete" and is_own))

    def _read(self, launch: Launch, step: "Step") -> list[CheckRun]:
        status = _status_of(step)
        runs = launch.read(step.output, status, step.line, step.call)
        if runs:
            self.logs = {key: one for key, one in self.logs.items() if one.moment != launch.moment}
        for probe in launch.probes:
            if probe.wiring.log and all(run.probe != probe for run in runs):
                logged = replace(probe, wiring=replace(probe.wiring, echoed=False, counted=False))
                put_last(self.logs, probe.wiring.log, Launch(launch.moment, [logged], launch.command), _MAX_LOGS)
            if probe.hook and not probe.wiring.hidden and status == "succeeded" and not step.call.does("skip_hooks"):
                # Many hooks pass without a word.
                self.runs = [run for run in self.runs if run.passed or run.probe.hook != probe.hook]
        return runs

    def _record(self, runs: list[CheckRun]) -> None:
        if not runs:
            return
        self.runs = unreplaced([*self.runs, *runs])
        if NEVER < self.pushed < self.changed:  # CI has not seen the last change
            self.runs = [
                run for run in self.runs if not (run.kind == "ci" and run.passed and run.moment > self.changed)
            ]
        while len(self.runs) > _MAX_RUNS:
            self.runs.remove(next((run for run in self.runs[:-1] if run.passed), self.runs[0]))


def _status_of(step: "Step") -> CallStatus:
    if step.exit_code in _KILLED_EXITS or _STILL_RUNNING.search(step.output, 0, _NOTICE_CHARS):
        return "unknown"
    return "failed" if step.failed else "succeeded"


def moment_of(call: "Call", order: int = 0) -> Moment:
    return Moment(call.at, call.number, order)


def unreplaced(runs: Iterable[CheckRun]) -> list[CheckRun]:
    """Those that no later one has replaced, oldest first."""
    ordered = sorted(runs, key=attrgetter("moment"))
    return [run for n, run in enumerate(ordered, 1) if not any(later.replaces(run) for later in ordered[n:])]
