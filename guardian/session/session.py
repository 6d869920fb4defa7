"""One conversation and its trackers, folded event by event. The struct is its own checkpoint."""

from collections import defaultdict
from functools import cached_property

from msgspec import field

from guardian.errors import place_of
from guardian.events import Event
from guardian.meaning.conversation import Conversation
from guardian.states.blindness import BlindnessTracker
from guardian.states.budget import BudgetTracker
from guardian.states.claims import ClaimTracker
from guardian.states.debt import DebtTracker
from guardian.states.drift import DriftTracker
from guardian.states.erosion import ErosionTracker
from guardian.states.fatigue import FatigueTracker
from guardian.states.fragmentation import FragmentationTracker
from guardian.states.proof.tracker import ProofTracker
from guardian.states.recap import RecapTracker
from guardian.states.rules.breaches import RuleTracker
from guardian.states.runaways.babble import BabbleTracker
from guardian.states.runaways.complaints import ComplaintTracker
from guardian.states.runaways.reprompts import RepromptTracker
from guardian.states.runaways.restarts import RestartTracker
from guardian.states.runaways.storms import StormTracker
from guardian.states.runaways.treadmill import TreadmillTracker
from guardian.states.staleness import StalenessTracker
from guardian.states.stops.blocks import BlockTracker
from guardian.states.stops.brake import BrakeTracker
from guardian.states.stops.outcome import OutcomeTracker
from guardian.states.stops.stalls import StallTracker
from guardian.states.tracker import Listener, Tracker, View, listeners_of


class Session(Conversation, dict=True):
    """Each field that is a tracker hears every happening that it asks for. Of equal findings, the first one stands."""

    fatigue: FatigueTracker = field(default_factory=FatigueTracker)
    drift: DriftTracker = field(default_factory=DriftTracker)
    debt: DebtTracker = field(default_factory=DebtTracker)
    rules: RuleTracker = field(default_factory=RuleTracker)
    erosion: ErosionTracker = field(default_factory=ErosionTracker)
    reprompts: RepromptTracker = field(default_factory=RepromptTracker)
    restarts: RestartTracker = field(default_factory=RestartTracker)
    babble: BabbleTracker = field(default_factory=BabbleTracker)
    complaints: ComplaintTracker = field(default_factory=ComplaintTracker)
    treadmill: TreadmillTracker = field(default_factory=TreadmillTracker)
    storms: StormTracker = field(default_factory=StormTracker)
    fragmentation: FragmentationTracker = field(default_factory=FragmentationTracker)
    staleness: StalenessTracker = field(default_factory=StalenessTracker)
    claims: ClaimTracker = field(default_factory=ClaimTracker)
    blindness: BlindnessTracker = field(default_factory=BlindnessTracker)
    brake: BrakeTracker = field(default_factory=BrakeTracker)
    blocks: BlockTracker = field(default_factory=BlockTracker)
    stalls: StallTracker = field(default_factory=StallTracker)
    budget: BudgetTracker = field(default_factory=BudgetTracker)
    outcome: OutcomeTracker = field(default_factory=OutcomeTracker)
    proof: ProofTracker = field(default_factory=ProofTracker)
    recap: RecapTracker = field(default_factory=RecapTracker)

    faults: dict[str, int] = {}
    """Where Guardian's own code failed on this session, and how often."""

    @cached_property
    def trackers(self) -> list[Tracker]:
        return [getattr(self, name) for name in _TRACKERS]

    @cached_property
    def timed_trackers(self) -> list[Tracker]:
        """Those whose findings may change in silence."""
        return [tracker for tracker in self.trackers if type(tracker).next_change is not Tracker.next_change]

    @cached_property
    def _listeners(self) -> dict[type, list[Listener]]:
        """By kind of happening, so that no tracker pays for those that it ignores."""
        table = defaultdict(list)
        for tracker in self.trackers:
            for kind, name in listeners_of(type(tracker)):
                table[kind].append(getattr(tracker, name))
        return table

    def feed(self, events: list[Event], view: View) -> None:
        listeners = self._listeners
        for event in events:
            try:
                happenings = self.interpret(event, view.line, view.now)
            except Exception as error:  # noqa: BLE001 (a fault of ours costs one event, and is counted)
                self.note_fault(error)
                continue
            for happening in happenings:
                for listener in listeners[type(happening)]:
                    try:
                        listener(happening, view)
                    except Exception as error:  # noqa: BLE001 (or one tracker's share of it)
                        self.note_fault(error)

    def note_fault(self, error: Exception) -> None:
        fault = place_of(error)
        self.faults[fault] = self.faults.get(fault, 0) + 1


_TRACKERS = [name for name, kind in Session.__annotations__.items() if getattr(kind, "__base__", None) is Tracker]
