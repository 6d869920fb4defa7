"""What is plainly so about a session, and the one place where its events are interpreted."""

from collections.abc import Sequence

from msgspec import Struct, field
from msgspec.structs import replace

from guardian import events
from guardian.meaning.actions import read_action
from guardian.meaning.calls import Call, begin_call
from guardian.meaning.checking.ledger import Ledger
from guardian.meaning.happenings import CallMade, Compacted, Detached, Happening, TurnClosed
from guardian.meaning.progress import Progress, errand_of
from guardian.meaning.prompts import read_request
from guardian.meaning.speakers import attribute, is_machine_prompt
from guardian.meaning.steps import end_call
from guardian.meaning.todos import Todos
from guardian.meaning.turn import Turn
from guardian.model.scores import State
from guardian.text.excerpt import Excerpt, label

BLIND_RECORDS = 20
_TOKENS_PER_CHAR = 1.2 / 4
_UNWORDED = events.Prompt("", human=False)
_NOT_ACTIVITY = frozenset(
    [
        events.Details,
        events.Unread,
        events.Usage,
        events.Spent,
        events.Bill,
        events.Quota,
        events.Instructions,
        events.Wakeup,
        events.Plan,
        events.Resumption,
        events.Exit,
        events.Bygone,
    ]
)


class Conversation(Struct):
    id: str
    path: str
    format: str
    agent: str
    source: str | None = None
    parent: str | None = None
    main_of: str | None = None
    cwd: str | None = None
    root: str | None = None
    """The project's folder. `cwd` may follow the agent's shell down into it."""
    branch: str | None = None
    title: Excerpt = field(default_factory=Excerpt)
    model: str | None = None
    window: int | None = None
    headless: bool = False
    errand: int = 0
    """Equal for sessions that began with one prompt in one folder."""
    first_at: float = 0
    last_at: float = 0
    last_line: int = 0
    requested_at: float = 0
    typed_at: float = 0
    """The last request by anyone, and the last by the person."""
    turn: Turn = field(default_factory=Turn)
    batch: int = 0
    """The number of the model's latest answer: all that it says and calls before it is told anything."""
    model_speaking: bool = False
    noted: bool = False
    """A note came between turns. If the model speaks next, that note was the harness's prompt."""
    todos: Todos = field(default_factory=Todos)
    ledger: Ledger = field(default_factory=Ledger)
    progress: Progress = field(default_factory=Progress)

    measured_tokens: int | None = None
    peak_tokens: int = 0
    chars: int = 0
    """Of all text since the last compaction, for formats without usage figures."""
    tokens_used: int = 0
    tool_calls: int = 0
    failed_tool_calls: int = 0
    human_messages: int = 0
    compactions: int = 0
    summaries: int = 0
    skipped_records: int = 0
    unread: int = 0
    """Records that meant nothing, since the last one that did."""
    shown: set[State] = set()
    """The states for which the transcript has given any material."""

    @property
    def started(self) -> bool:
        """A file of bookkeeping alone is not a session."""
        return self.last_at > 0

    @property
    def context_tokens(self) -> int:
        return round(self.chars * _TOKENS_PER_CHAR) if self.measured_tokens is None else self.measured_tokens

    def interpret(self, event: events.Event, line: int, at: float) -> Sequence[Happening]:
        if type(event) not in _NOT_ACTIVITY:
            self._stir(line, at)
        match event:
            case events.ToolCall():
                if self.noted:
                    return [self._prompt(_UNWORDED, line, at), self._call(event, line, at)]
                return [self._call(event, line, at)]
            case events.ToolResult():
                return self._result(event, line, at)
            case events.Usage():
                return self._usage(event, line, at)
            case events.Spent():
                self.tokens_used += event.tokens
            case events.Reply():
                if self.noted:
                    return [self._prompt(_UNWORDED, line, at), *self._reply(event, at)]
                return self._reply(event, at)
            case events.Prompt():
                return [self._prompt(event, line, at)]
            case events.Details():
                self._details(event)
            case events.Unread(damaged):
                self._unread(damaged, line, at)
            case events.Note(text) if is_machine_prompt(text):
                return [self._prompt(events.Prompt(text, human=False), line, at)]
            case events.Note(text) if text:
                self.chars += len(text)
                self.noted = self.batch > 0 and not self.turn.open
            case events.Exit():
                self.turn.exit(at)
            case events.Busy(running):
                self.turn.busy = running
                if running:
                    self.turn.begin(at)
            case events.TurnEnd(interrupted):
                self.model_speaking = False
                return self._close_turn(at, interrupted)
            case events.ApiError():
                return [event, *self._close_turn(at)]
            case events.Compaction(tokens):
                return [self._compaction(tokens)]
            case events.Summary(text):
                self.summaries += 1
                self.chars += len(text)
            case events.SkillLoaded(name, path, text):
                return [self._skill(name, path, text)]
            case events.SelfReport(state):
                self.shown.add(state)
            case events.Bygone(bygone) if not self.parent:
                self._count(bygone)
        return [event]

    def _stir(self, line: int, at: float) -> None:
        self.last_at, self.last_line, self.unread = at, line, 0
        if not self.first_at or at < self.first_at:
            self.first_at = self.turn.changed_at = at

    def _details(self, details: events.Details) -> None:
        self.id = label(details.session) or self.id
        self.cwd = label(details.cwd) or self.cwd
        if self.cwd and not _lies_in(self.cwd, self.root):
            self.root = self.cwd
        self.branch = label(details.branch) or self.branch
        self.agent = label(details.agent) or self.agent
        self.model = label(details.model) or self.model
        self.parent = label(details.parent) or self.parent
        self.main_of = label(details.main_of) or self.main_of
        self.headless = self.headless or details.headless
        if details.title:
            self.title = Excerpt(details.title)
        if details.window and details.window > 0:
            self.window = details.window

    def _unread(self, damaged: bool, line: int, at: float) -> None:
        if not self.turn.pending:  # clients report on a running tool in ever new ways
            self.unread += 1
        if damaged:
            self.skipped_records += 1
            self.turn.lose_record()
        if self.unread >= BLIND_RECORDS:
            self.last_at, self.last_line = at, line

    def _count(self, bygone: events.Event) -> None:
        match bygone:
            case events.Prompt() if attribute(bygone).speaker == "person":
                self.human_messages += 1
            case events.ToolCall():
                self.tool_calls += 1
            case events.Compaction():
                self.compactions += 1

    def _usage(self, usage: events.Usage, line: int, at: float) -> list[Happening]:
        if (usage.model or self.model) != self.model or (usage.window or self.window) != self.window:
            self._details(events.Details(model=usage.model, window=usage.window))
        if usage.tokens <= 0:
            return []
        self._stir(line, at)
        self.measured_tokens, self.peak_tokens = usage.tokens, max(self.peak_tokens, usage.tokens)
        self.shown.add("fatigue")
        return [usage]

    def _compaction(self, tokens: int | None) -> Compacted:
        compacted = Compacted(self.context_tokens, tokens)
        self.compactions += 1
        self.measured_tokens, self.chars = tokens, 0
        return compacted

    def _prompt(self, prompt: events.Prompt, line: int, at: float) -> Happening:
        request = read_request(prompt, line, at)
        self.model_speaking = self.noted = False
        self.requested_at = at
        if request.human:
            self.typed_at = at
        if not request.inherited:
            self.turn.begin(at)
            self.ledger.on_request(request, self.tool_calls)
            if request.human:
                self.human_messages += 1
        if request.text:
            self.shown.update(("debt", "fragmentation"))
            self.errand = self.errand or errand_of(self.cwd, request.text)
            self.chars += len(prompt.text)
        return request

    def _reply(self, reply: events.Reply, at: float) -> list[Happening]:
        self._hear_model()
        self.chars += len(reply.text)
        if not reply.final:
            self.turn.begin(at)
        elif not self.turn.awaits(self.batch):
            self.turn.begin(at)  # an answer that nothing visibly asked for is a turn too
            return [reply, *self._close_turn(at)]
        return [reply]

    def _call(self, event: events.ToolCall, line: int, at: float) -> CallMade:
        self._hear_model()
        action = read_action(event, self.root, self.cwd)
        self.tool_calls += 1
        call = begin_call(event, action, line, at, self.batch, self.tool_calls)
        self.chars += len(action.text)
        self.turn.begin(at)
        self.turn.expect(call)
        if call.words and self.errand:
            self.shown.add("drift")
        if action.kind == "plan":
            self.todos.on_plan(action)
        return CallMade(call, action, event.needs_leave)

    def _result(self, result: events.ToolResult, line: int, at: float) -> list[Happening]:
        self.model_speaking = False
        self.chars += len(result.output)
        call = self.turn.pending.pop(result.id, None)
        if ended := self.turn.background.pop(result.ends, None):
            poll = self._poll(call, events.ToolResult(result.id), line, at) if call else []
            return poll + self._step(ended, result, line, at)
        if not call:
            return []
        if running := self.turn.background.get(result.running_as):
            return [self._detached(running, result, line), *self._poll(call, result, line, at)]
        if call.tool.kind == "wait" and (result.running_as or result.ends):  # after a process that has ended
            return self._poll(call, events.ToolResult(result.id, result.output), line, at)
        if result.running_as:
            self.turn.detach(call, result.running_as)
            return [self._detached(call, result, line)]
        return self._step(call, result, line, at)

    def _poll(self, call: Call, result: events.ToolResult, line: int, at: float) -> list[Happening]:
        return self._step(replace(call, polls=True), result, line, at)

    def _detached(self, call: Call, result: events.ToolResult, line: int) -> Detached:
        self.ledger.on_detached(call, result, line, self.root)
        return Detached(call, result.output)

    def _step(self, call: Call, result: events.ToolResult, line: int, at: float) -> list[Happening]:
        step = end_call(call, result, line, at)
        step.checks = self.ledger.on_step(step)
        self.progress.judge(step)
        happenings: list[Happening] = [step]
        self.shown.add("erosion")
        if step.failed:
            self.failed_tool_calls += 1
            if call.kind == "skill":
                self.shown.add("staleness")
        elif not step.stop:
            if call.saves_memory:
                happenings.append(events.MemoryWrite())
            if call.skill:
                happenings.append(self._skill(call.skill.name, call.skill.path, step.output))
            if call.kind == "plan":
                self.todos.on_result(step.output)
            elif call.kind == "finish":
                happenings += self._close_turn(at)
        return happenings

    def _skill(self, name: str, path: str | None, text: str) -> events.SkillLoaded:
        self.shown.add("staleness")
        return events.SkillLoaded(label(name), label(path), text)

    def _close_turn(self, at: float, interrupted: bool = False) -> list[Happening]:
        if not (self.turn.open or interrupted):
            return []
        self.turn.end(at, interrupted)
        return [TurnClosed(interrupted)]

    def _hear_model(self) -> None:
        if not self.model_speaking:
            self.model_speaking = True
            self.batch += 1


def _lies_in(folder: str, root: str | None) -> bool:
    """A worktree is a project of its own, even where the client keeps it inside another."""
    return bool(root) and f"{folder}/".startswith(f"{root}/") and "/worktrees/" not in folder.removeprefix(root or "")
