"""What the phone is offered for an alert, and what each choice does."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from dataclasses import replace as changed
from functools import partial
from pathlib import PurePath
from typing import NamedTuple, Protocol

from msgspec.structs import replace

from guardian.answering import agents
from guardian.answering.agents import Client, Decision, Dialog, Outcome
from guardian.model.answers import Act
from guardian.model.asks import Ask
from guardian.model.kinds import Kind
from guardian.model.reports import Alert
from guardian.store.mutes import can_mute
from guardian.text.times import HOUR, local

SNOOZE_SECONDS = HOUR
_MOVED_ON = Outcome("too_late", "Too late: the session has moved on. Nothing was done.")
_BRAKED = Outcome("done", "The brake is on: it stops at its next call. A command that is running goes on.")
_NOT_STOPPED = Outcome("failed", "Not stopped: its turn has ended already, or it cannot be reached.")
_NOT_WHOLE = "It is not shown whole here, so it can be allowed only at the desk."
_OPEN_TOPIC = "This topic can be read without a login, so nothing can be allowed from it."


class Office(Protocol):
    """What needs the daemon's store. Each call waits for the worker."""

    def stands(self, alert: Alert) -> bool:
        """Whether its incident is still open."""

    def was_prompted(self, alert: Alert, since: float) -> bool: ...

    def can_brake(self, alert: Alert) -> bool: ...

    def pull_brake(self, alert: Alert) -> bool: ...

    def release_brake(self, alert: Alert) -> None: ...

    def snooze(self, alert: Alert, seconds: float) -> float:
        """Returns until when."""

    def mute(self, alert: Alert) -> None: ...


class Reach(NamedTuple):
    """What one channel can carry, and be trusted with."""

    max_buttons: int
    takes_words: bool
    is_private: bool
    quotes: bool
    """Transcript text may leave the machine at all."""
    shows_whole: Callable[[Alert], bool]


class Done(NamedTuple):
    outcome: Outcome
    then: "Menu | None" = None
    """What the same message offers next."""


class Choice(NamedTuple):
    label: str
    act: Act
    make: Callable[[], Done]


@dataclass(frozen=True)
class Menu:
    alert: Alert
    choices: list[Choice] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    on_words: Callable[[str], Done] | None = None
    outlives_incident: bool = False


class Menus:
    """For one alert on one channel. Making a menu may wait for the agent."""

    def __init__(self, alert: Alert, reach: Reach, clients: Mapping[str, Client], office: Office) -> None:
        self._alert, self._reach, self._office = alert, reach, office
        self._client = clients.get(alert.agent) or Client()

    def first(self) -> Menu:
        alert = self._alert
        waits = alert.cause in ("approval", "question")
        if waits and (dialog := self._dialog()):
            return self._for_dialog(dialog)
        if alert.cause == "approval":
            return self._menu([self._snooze()], [self._client.why_no_dialog])
        if waits or alert.cause == "unfinished" or alert.state in ("blocked", "finished"):
            return self._for_words()
        can_stop = alert.kind != Kind.DIED and (self._office.can_brake(alert) or self._client.can_interrupt(alert))
        stop = [Choice("Stop", "stop", self._stop)] if can_stop else []
        return self._menu([*stop, self._snooze(), *self._mute()])

    def afterwards(self) -> Menu | None:
        """When the trouble is over, it can still be worth muting."""
        return Menu(self._alert, mute, outlives_incident=True) if (mute := self._mute()) else None

    def _menu(self, choices: list[Choice], notes: list[str] | None = None) -> Menu:
        return Menu(self._alert, choices[: self._reach.max_buttons], notes or [])

    def _dialog(self) -> Dialog | None:
        told, dialogs = self._alert.ask, self._client.dialogs(self._alert)
        same = [dialog for dialog in dialogs if told and dialog.ask.gist == told.gist]
        return next(iter(same or [dialog for dialog in dialogs if _resembles(dialog.ask, told)]), None)

    def _for_dialog(self, dialog: Dialog) -> Menu:
        """The message shows the dialog's own call, whatever the transcript made of it."""
        told = self._alert.ask
        ask = replace(dialog.ask, breaks=told.breaks if told else "")
        self._alert = replace(self._alert, ask=ask if self._reach.quotes else None)
        stop = Choice("Stop", "stop", partial(self._decide, dialog, "stop"))
        deny = [] if dialog.ask.questions else [Choice("Deny", "deny", partial(self._decide, dialog, "deny"))]
        if not self._reach.is_private:
            return self._menu([*deny, stop, self._snooze()], [_OPEN_TOPIC])
        if not (dialog.ask.whole and self._reach.shows_whole(self._alert)):
            return self._menu([*deny, stop, self._snooze()], [_NOT_WHOLE])
        if dialog.ask.questions:
            return self._for_question(dialog, (), stop)
        return self._menu([Choice("Allow", "allow", partial(self._decide, dialog, "allow")), *deny, stop])

    def _for_question(self, dialog: Dialog, answers: tuple[str, ...], stop: Choice) -> Menu:
        """Several questions are put one after the other, and the agent gets all the answers together."""
        questions = dialog.ask.questions
        question = questions[len(answers)]

        def pick(answer: str) -> Done:
            if len(answers) + 1 == len(questions):
                return self._decide(dialog, (*answers, answer))
            return Done(Outcome("done", "Noted."), self._for_question(dialog, (*answers, answer), stop))

        choices = [Choice(option.label, "choose", partial(pick, option.label)) for option in question.options]
        notes = [f"The buttons answer question {len(answers) + 1} of {len(questions)}."] if len(questions) > 1 else []
        if len(choices) > self._reach.max_buttons:
            notes.append("Not all its options fit as buttons.")
        if self._reach.takes_words:
            notes.append(f"Reply to this message to {'name several' if question.multiple else 'answer in words'}.")
        buttons = [*choices, stop][: self._reach.max_buttons]
        return Menu(self._alert, buttons, notes, pick if self._reach.takes_words else None)

    def _decide(self, dialog: Dialog, decision: Decision) -> Done:
        outcome = dialog.answer(decision)
        return Done(outcome, self._after_stop() if outcome == agents.STOPPED else None)

    def _for_words(self) -> Menu:
        rest = [self._snooze(), *self._mute()]
        if why := self._why_no_words():
            return self._menu(rest, [why] if self._reach.takes_words else [])

        def reply(text: str) -> Done:
            return self._tell(text) if self._office.stands(self._alert) else Done(_MOVED_ON)

        is_stuck = self._alert.state == "blocked" or self._alert.cause == "unfinished"
        return self._with_words(reply, is_stuck, rest)

    def _after_stop(self) -> Menu | None:
        stopped_at = time.time()

        def reply(text: str) -> Done:
            return Done(_MOVED_ON) if self._office.was_prompted(self._alert, stopped_at) else self._tell(text)

        return None if self._why_no_words() else changed(self._with_words(reply, True, []), outlives_incident=True)

    def _with_words(self, reply: Callable[[str], Done], can_go_on: bool, rest: list[Choice]) -> Menu:
        go_on = [Choice("Go on", "reply", partial(reply, "Go on."))] if can_go_on else []
        choices = [*go_on, *rest][: self._reach.max_buttons]
        if not self._reach.takes_words:
            return self._menu(choices, [self._client.caveat] if go_on and self._client.caveat else [])
        return Menu(
            self._alert, choices, [f"Reply to this message to write to the agent. {self._client.caveat}".strip()], reply
        )

    def _why_no_words(self) -> str:
        if not self._reach.is_private:
            return _OPEN_TOPIC
        return "A reply cannot reach a subagent." if self._alert.parent else self._client.why_no_words(self._alert)

    def _tell(self, text: str) -> Done:
        if why := self._why_no_words():
            return Done(Outcome("too_late", why))
        self._office.release_brake(self._alert)  # first, or it would stop the turn that the reply begins
        return Done(self._client.tell(self._alert, text))

    def _stop(self) -> Done:
        if not self._office.stands(self._alert):
            return Done(_MOVED_ON)
        is_braked = self._office.can_brake(self._alert) and self._office.pull_brake(self._alert)
        if self._client.interrupt(self._alert):
            return Done(agents.STOPPED, self._after_stop())
        return Done(_BRAKED, self._after_stop()) if is_braked else Done(_NOT_STOPPED)

    def _snooze(self) -> Choice:
        def snooze() -> Done:
            until = self._office.snooze(self._alert, SNOOZE_SECONDS)
            return Done(Outcome("done", f"This session is snoozed until {local(until, '%H:%M')}."))

        return Choice("Snooze", "snooze", snooze)

    def _mute(self) -> list[Choice]:
        def mute() -> Done:
            self._office.mute(self._alert)
            return Done(Outcome("done", "Muted in this project. `guardian mute --list` shows how to undo it."))

        return [Choice("Mute", "mute", mute)] if self._reach.is_private and can_mute(self._alert) else []


def _resembles(ask: Ask, told: Ask | None) -> bool:
    """A hook may have rewritten the command, and the client a path. Another call's dialog must not take its place."""
    if told is None:
        return True
    if told.command or ask.command:
        return bool(told.command) and told.command in ask.command
    if told.file or ask.file:
        return PurePath(told.file).name == PurePath(ask.file).name
    return told.tool == ask.tool
