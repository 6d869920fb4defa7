"""What can be done with an agent, whichever client runs it, and the words for how it went."""

import time
from collections.abc import Callable
from typing import Literal, NamedTuple, Protocol, TypeVar

from guardian.model.answers import Result
from guardian.model.asks import Ask
from guardian.model.reports import Alert

T = TypeVar("T")
Decision = Literal["allow", "deny", "stop"] | tuple[str, ...]
"""A tuple holds an answer to each of a dialog's questions."""
Fate = Literal["ran", "refused"]
CONFIRM_SECONDS = 5.0
"""How long an agent has to show what became of an answer."""
ECHO_SECONDS = 1.0
"""How long it has for what it does at once."""


class Upshot(NamedTuple):
    result: Result
    told: str


GONE = Upshot("too_late", "Too late: it was answered at the desk, or the agent has gone. Nothing was done.")
UNCONFIRMED = Upshot("unconfirmed", "Passed on, but the agent has not confirmed it. Look at the desk.")
DELIVERED = Upshot("done", "Delivered: the agent has your reply.")
STOPPED = Upshot("done", "Stopped: its turn has ended.")
ANSWERED = Upshot("done", "Answered: the agent goes on.")
LOST_TO_DESK: dict[Fate | None, Upshot] = {
    "ran": Upshot("too_late", "Too late: it was allowed at the desk, so the call ran."),
    "refused": Upshot("too_late", "Too late: it was denied at the desk, so the call did not run."),
    None: GONE,
}
_AS_DECIDED: dict[tuple[Decision, Fate], Upshot] = {
    ("allow", "ran"): Upshot("done", "Allowed."),
    ("deny", "refused"): Upshot("done", "Denied."),
    ("stop", "refused"): STOPPED,
}


def upshot_of(decision: Decision, fate: Fate) -> Upshot:
    """Of a decision that was passed on. The desk may still have been a moment quicker."""
    return _AS_DECIDED.get((decision, fate), LOST_TO_DESK[fate])


class Dialog(Protocol):
    """One open prompt, for one exact call."""

    ask: Ask

    def answer(self, decision: Decision) -> Upshot:
        """It looks first whether the prompt still stands, and afterwards at what the agent did."""

    def fate(self) -> Fate | None:
        """What became of the call, as far as the agent shows."""


class Route:
    """The way to one kind of agent. This one has none. Any call may take seconds, and raise if the agent has gone."""

    why_no_dialog = "This agent can be answered only at the desk."
    caveat = ""
    """What the user must know before replying in words."""

    def dialogs(self, alert: Alert) -> list[Dialog]:
        """Those that are open in the alert's session, newest first."""
        return []

    def why_no_words(self, alert: Alert) -> str:
        """Empty if a reply in words can reach it."""
        return self.why_no_dialog

    def tell(self, alert: Alert, text: str) -> Upshot:
        return GONE

    def can_interrupt(self, alert: Alert) -> bool:
        return False

    def interrupt(self, alert: Alert) -> bool:
        """Whether a turn was running, and has ended."""
        return False


def wait_for(sign: Callable[[], T], seconds: float) -> T:
    """The first true value that it gives, or the last."""
    deadline, pause = time.monotonic() + seconds, 0.005
    while not (value := sign()) and time.monotonic() < deadline:
        time.sleep(pause := min(2 * pause, 0.2))
    return value
