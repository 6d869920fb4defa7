"""One conversation, folded event by event. The struct is its own checkpoint."""

from msgspec import Struct, field

from guardian import events
from guardian.meaning.actions import read_action
from guardian.meaning.calls import Step, begin_call, end_call
from guardian.meaning.facts import read_facts
from guardian.meaning.prompts import read_request
from guardian.meaning.todos import Todos
from guardian.model.scores import Clue, Severity, State
from guardian.states.activity import ActivityTracker
from guardian.states.debt import DebtTracker
from guardian.states.drift import DriftTracker
from guardian.states.erosion import ErosionTracker
from guardian.states.fatigue import FatigueTracker
from guardian.states.fragmentation import FragmentationTracker
from guardian.states.staleness import StalenessTracker
from guardian.text.excerpt import Excerpt, label

_NOT_ACTIVITY = frozenset([events.Details, events.Unread, events.Usage])
_MAX_FILES = 50
_OFFER_CHARS = 600


class Claim(Struct, frozen=True):
    """What the agent last said about one of its own states."""

    severity: Severity
    clue: Clue
    at: float


class Session(Struct):
    id: str
    path: str
    format: str
    agent: str
    source: str | None = None
    parent: str | None = None
    cwd: str | None = None
    model: str | None = None
    window: int | None = None

    tool_calls: int = 0
    failed_tool_calls: int = 0
    human_messages: int = 0
    compactions: int = 0
    summaries: int = 0
    skipped_records: int = 0

    activity: ActivityTracker = field(default_factory=ActivityTracker)
    fatigue: FatigueTracker = field(default_factory=FatigueTracker)
    drift: DriftTracker = field(default_factory=DriftTracker)
    debt: DebtTracker = field(default_factory=DebtTracker)
    erosion: ErosionTracker = field(default_factory=ErosionTracker)
    fragmentation: FragmentationTracker = field(default_factory=FragmentationTracker)
    staleness: StalenessTracker = field(default_factory=StalenessTracker)
    claims: dict[State, Claim] = {}
    shown: set[State] = set()
    """The states for which the transcript has given any material."""

    first_goal: Excerpt = field(default_factory=Excerpt)
    offer: Excerpt = field(default_factory=Excerpt)
    """The end of the last answer, where an agent asks whether it may do something."""
    todos: Todos = field(default_factory=Todos)
    files_changed: list[Excerpt] = []
    model_speaking: bool = False

    @property
    def started(self) -> bool:
        """A file of bookkeeping alone is not a session."""
        return self.activity.last_at > 0

    def feed(self, event: events.Event, line: int, at: float) -> None:
        if type(event) not in _NOT_ACTIVITY:
            self.activity.on_event(line, at)
        match event:
            case events.ToolCall():
                self._on_call(event, line, at)
            case events.ToolResult():
                self._on_result(event, line, at)
            case events.Usage():
                self._on_usage(event, line, at)
            case events.Reply():
                self._on_reply(event)
            case events.Prompt():
                self._on_prompt(event, line, at)
            case events.Details():
                self._on_details(event)
            case events.Unread(damaged):
                self.skipped_records += damaged
                self.activity.on_unread(line, at, damaged)
            case events.Note(text):
                self.fatigue.chars += len(text)
            case events.Busy(running):
                self.activity.on_busy(running)
            case events.TurnEnd(interrupted):
                self._on_turn_end(interrupted)
            case events.ApiError():
                self.activity.on_api_error(event)
            case events.Compaction(tokens):
                self.compactions += 1
                self.fatigue.on_compaction(tokens, line)
                self.erosion.attempts.on_compaction()
                self.debt.on_compaction()
            case events.Summary(text):
                self.summaries += 1
                self.fatigue.chars += len(text)
                self.debt.on_summary(text)
            case events.SkillLoaded():
                self._on_skill(event, line)
            case events.MemoryWrite():
                self.debt.on_memory_write()
            case events.SelfReport(state, severity, text):
                self.claims[state] = Claim(severity, Clue(line, Excerpt(text)), at)
                self.shown.add(state)

    def _on_details(self, details: events.Details) -> None:
        self.id = label(details.session) or self.id
        self.cwd = label(details.cwd) or self.cwd
        self.agent = label(details.agent) or self.agent
        self.model = label(details.model) or self.model
        self.parent = label(details.parent) or self.parent
        if details.window and details.window > 0:
            self.window = details.window

    def _on_usage(self, usage: events.Usage, line: int, at: float) -> None:
        if (usage.model or self.model) != self.model or (usage.window or self.window) != self.window:
            self._on_details(events.Details(model=usage.model, window=usage.window))
        if usage.tokens > 0:
            self.activity.on_event(line, at)
            self.fatigue.on_usage(usage.tokens, line)
            self.shown.add("fatigue")

    def _on_prompt(self, prompt: events.Prompt, line: int, at: float) -> None:
        request = read_request(prompt, line, at)
        offer = str(self.offer) if request.assent else ""
        self.model_speaking = False
        self.human_messages += request.human
        self.activity.open_turn()
        if request.text:
            self.shown.update(("debt", "fragmentation"))
            self.first_goal = self.first_goal or Excerpt(request.text, 1000)
            self.fatigue.chars += len(prompt.text)
            self.drift.on_request(request, offer)
            facts = read_facts(request)
            self.debt.on_request(request, facts, offer)
            self.fragmentation.on_request(request, bool(facts))
        self.erosion.on_request(request)

    def _on_reply(self, reply: events.Reply) -> None:
        self._on_model_output()
        self.fatigue.chars += len(reply.text)
        self.erosion.on_reply(reply.text)
        if not reply.final:
            self.activity.open_turn()
            return
        self.offer = Excerpt(reply.text[-_OFFER_CHARS:], _OFFER_CHARS)
        self.fatigue.on_answer(reply.text)
        self.fragmentation.on_answer(reply.text)
        if not self.activity.awaits(self.fatigue.turn):
            self.activity.close_turn()

    def _on_call(self, event: events.ToolCall, line: int, at: float) -> None:
        self._on_model_output()
        action = read_action(event)
        call = begin_call(event, action, line, at, batch=self.fatigue.turn)
        self.tool_calls += 1
        self.fatigue.chars += len(action.text)
        self.activity.on_call(call)
        self.drift.on_call(action, call, self.cwd)
        self.debt.on_call(action, call.clue, self.cwd)
        self.fragmentation.on_work(call.words)
        self.staleness.on_call(action, call)
        if call.words and self.drift.goal:
            self.shown.add("drift")
        if action.kind == "plan":
            self.todos.on_plan(action)

    def _on_result(self, result: events.ToolResult, line: int, at: float) -> None:
        self.model_speaking = False
        self.fatigue.chars += len(result.output)
        if not (call := self.activity.pending.pop(result.id, None)):
            return
        step = end_call(call, result, line, at)
        self.failed_tool_calls += step.failed
        self.shown.add("erosion")
        self.fatigue.on_step(step)
        self.drift.on_step(step)
        self.erosion.on_step(step)
        self.staleness.on_step(step)
        if step.failed and call.kind == "skill" and call.skill:
            self.shown.add("staleness")
            self.staleness.on_unloadable(call.skill.name, step)
        elif not step.failed and not step.cancelled:
            self._on_success(step)

    def _on_success(self, step: Step) -> None:
        call = step.call
        if call.written:
            self.files_changed = [*self.files_changed, *call.written][-_MAX_FILES:]
        if call.saves_memory:
            self.debt.on_memory_write()
        if call.skill:
            self._on_skill(events.SkillLoaded(call.skill.name, call.skill.path, step.output), step.line)
        if call.kind == "finish":
            self.activity.close_turn()

    def _on_skill(self, skill: events.SkillLoaded, line: int) -> None:
        self.shown.add("staleness")
        self.staleness.on_skill(events.SkillLoaded(label(skill.name), label(skill.path), skill.text), line)
        self.drift.learn(skill.text[:10_000])

    def _on_turn_end(self, interrupted: bool) -> None:
        self.model_speaking = False
        if self.activity.turn_open or interrupted:
            self.activity.close_turn(interrupted)
        if interrupted:
            self.fragmentation.on_turn_cut_short()

    def _on_model_output(self) -> None:
        """A turn is one answer of the model: all that it says and calls before it is told anything."""
        if not self.model_speaking:
            self.model_speaking = True
            self.fatigue.on_turn()
            self.debt.on_turn()
