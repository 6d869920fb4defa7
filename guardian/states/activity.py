"""Whether a session is working, idle, stalled, blocked or blind. Only conversation events count."""

import re

from msgspec import Struct

from guardian.events import ApiError
from guardian.meaning.calls import Call
from guardian.model.scores import Activity, Clue, Finding, Outage, Score
from guardian.model.settings import Alerts
from guardian.text import plural
from guardian.text.excerpt import Excerpt
from guardian.text.times import span

TOOL_PATIENCE = 3
BLIND_RECORDS = 20
_MAX_PENDING = 200
_LIMIT = re.compile(r"limit|quota|credit|billing", re.IGNORECASE)
_LOGIN = re.compile(r"log ?in|authenticat|unauthori[sz]ed|expired|api.key", re.IGNORECASE)
_RESET = re.compile(r"\b(?:resets?|try again) [^.·\n\"]{2,60}", re.IGNORECASE)


class Refusal(Struct, frozen=True):
    cause: str
    clue: Clue
    reset: Excerpt


class ActivityTracker(Struct):
    first_at: float | None = None
    last_at: float = 0
    last_line: int = 0
    changed_at: float = 0
    """When the turn last opened or closed."""
    turn_open: bool = False
    interrupted: bool = False
    pending: dict[str, Call] = {}
    busy: bool = False
    refusal: Refusal | None = None
    unread: int = 0
    """Records that meant nothing, since the last one that did."""

    def on_event(self, line: int, at: float) -> None:
        self.last_at, self.last_line, self.unread = at, line, 0
        if self.first_at is None or at < self.first_at:
            self.first_at = self.changed_at = at

    def on_unread(self, line: int, at: float, damaged: bool) -> None:
        self.unread += not self.pending  # clients report on a running tool in ever new ways
        if damaged:  # it may have been the awaited result, or else the last answer; neither is a hang
            self.turn_open &= bool(self.pending)
            self.pending.clear()
        if self.unread >= BLIND_RECORDS:
            self.last_at, self.last_line = at, line

    def open_turn(self) -> None:
        if not self.turn_open:
            self.turn_open, self.interrupted, self.refusal, self.changed_at = True, False, None, self.last_at

    def close_turn(self, interrupted: bool = False) -> None:
        self.turn_open, self.interrupted, self.changed_at = False, interrupted, self.last_at
        self.pending.clear()
        self.busy = False

    def on_busy(self, running: bool) -> None:
        self.busy = running
        if running:
            self.open_turn()

    def on_call(self, call: Call) -> None:
        self.open_turn()
        self.pending[call.id] = call
        if len(self.pending) > _MAX_PENDING:
            del self.pending[next(iter(self.pending))]

    def awaits(self, batch: int) -> bool:
        return any(call.batch == batch for call in self.pending.values())

    def on_api_error(self, error: ApiError) -> None:
        self.close_turn()
        text = error.text[:1000]
        if error.status in (401, 403) or (error.status != 429 and _LOGIN.search(text)):
            cause = "an expired or refused login"
        elif error.status in (402, 429) or (_LIMIT.search(text) and "context" not in text):
            cause = "a usage limit"
        else:
            cause = "an API error"
        reset = _RESET.search(text)
        self.refusal = Refusal(cause, Clue(self.last_line, Excerpt(text)), Excerpt(reset[0] if reset else ""))

    def deadline(self, rules: Alerts, alive_at: float) -> float | None:
        """When this session will count as stalled or blocked, if nothing more is written.

        `alive_at` is the last sign of life from outside: a subagent's event, or the machine waking.
        """
        if self.refusal:
            return self.last_at + rules.blocked_after
        if not self.turn_open:
            return None
        patience = rules.stalled_after
        if self.pending or self.busy:
            sleep = max((call.wait_seconds for call in self.pending.values()), default=0)
            patience = max(TOOL_PATIENCE * patience, sleep + patience)
        return max(self.last_at, alive_at) + patience

    def activity(self, now: float, rules: Alerts, alive_at: float) -> Activity:
        if self.unread >= BLIND_RECORDS:
            return "blind"
        deadline = self.deadline(rules, alive_at)
        if deadline is None:
            return "idle"
        if self.refusal:
            return "blocked"
        return "stalled" if now >= deadline else "working"

    def outage(self, now: float, rules: Alerts, alive_at: float) -> tuple[Outage, Finding] | None:
        match self.activity(now, rules, alive_at):
            case "blind":
                signal = f"the transcript grew by {plural(self.unread, 'record')} that could not be understood"
                return "blind", Finding(Score(), signal, clues=(Clue(self.last_line, Excerpt()),), urgent=True)
            case "blocked" if self.refusal and now >= self.last_at + rules.blocked_after:
                subject = (self.refusal.reset or self.refusal.clue.text,)
                signal = f"{self.refusal.cause} ended the turn"
                return "blocked", Finding(Score(), signal, subject, (self.refusal.clue,), urgent=True)
            case "stalled":
                return "stalled", self._stall(span(now - self.last_at))
        return None

    def _stall(self, silence: str) -> Finding:
        if not self.pending:
            clue = Clue(self.last_line, Excerpt("the last event"))
            return Finding(Score(), f"the turn is open, with no event for {silence}", (), (clue,), urgent=True)
        clues = tuple(call.clue for call in self.pending.values())[-3:]
        signal = f"a tool call has run, or waited for approval, for {silence}"
        return Finding(Score(), signal, (clues[-1].text,), clues, urgent=True)
