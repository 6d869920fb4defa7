"""What the phone is offered for an alert, and what each choice does."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import PurePath
from typing import NamedTuple, Protocol

from msgspec import Struct
from msgspec.structs import replace

from guardian.answering import agents
from guardian.answering.agents import Decision, Dialog, Route, Upshot
from guardian.model.answers import Act
from guardian.model.asks import Ask
from guardian.model.kinds import Kind
from guardian.model.reports import Alert
from guardian.store.mutes import can_mute
from guardian.text.times import HOUR, local

SNOOZE_SECONDS = HOUR
_MOVED_ON = Upshot("too_late", "Too late: the session has moved on. Nothing was done.")
_BRAKED = Upshot("done", "The brake is on: it stops at its next call. A command that is running goes on.")
_NOT_STOPPED = Upshot("too_late", "Not stopped: its turn has ended already, or it cannot be reached.")
_MUTED = Upshot("done", "Muted in this project. `guardian mute --list` shows how to undo it.")
_NOT_WHOLE = "It is not shown whole here, so it can be allowed only at the desk."
_OPEN_TOPIC = "This topic can be read without a login, so nothing can be allowed from it."
_ENDINGS = {
    "cleared": "All clear.",
    "user": "Answered at the desk.",
    "closed": "Closed: its session has ended.",
    "replaced": "Overtaken by newer trouble in this session.",
    "expired": "Expired: the session has been silent for a day.",
}
_AT_THE_DESK = {
    "ran": "Answered at the desk: it was allowed, so the call ran.",
    "refused": "Answered at the desk: it was denied, so the call did not run.",
}


class Office(Protocol):
    """What needs the daemon's store. Each call waits for the worker."""

    def is_open(self, alert: Alert) -> bool:
        """Whether its incident is."""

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


class Choice(NamedTuple):
    label: str
    act: Act
    make: Callable[[], "Reaction"]


class Menu(Struct, frozen=True):
    """All that can be done with one message. The choices come in order of importance, since not all may fit."""

    choices: list[Choice] = []
    notes: list[str] = []
    on_words: Callable[[str], "Reaction"] | None = None
    outlives_incident: bool = False


Reaction = tuple[Upshot, Menu | None]
"""How it went, and what the same message offers next."""


class Menus:
    """Those of one alert on one channel. Making one may wait for the agent."""

    def __init__(self, alert: Alert, reach: Reach, routes: Mapping[str, Route], office: Office) -> None:
        self.reach, self._office = reach, office
        self._route = routes.get(alert.agent) or Route()
        self._dialog = _dialog_of(alert.ask, self._route.dialogs(alert)) if alert.kind.awaits_answer else None
        if self._dialog and reach.quotes:
            alert = replace(alert, ask=replace(self._dialog.ask, breaks=alert.ask.breaks if alert.ask else ""))
        self.alert = alert
        """It shows the dialog's own call, whatever the transcript made of that."""

    def opening_menu(self) -> Menu:
        alert = self.alert
        if self._dialog:
            return self._for_dialog(self._dialog)
        if alert.cause == "approval":
            return Menu([self._snooze()], [self._route.why_no_dialog])
        if alert.cause in ("question", "unfinished") or alert.state in ("blocked", "finished"):
            return self._for_idle_agent()
        can_stop = alert.kind != Kind.DIED and (self._office.can_brake(alert) or self._route.can_interrupt(alert))
        stop = [Choice("Stop", "stop", self._stop)] if can_stop else []
        return Menu([*stop, self._snooze(), *self._mute()])

    def closing_words(self, ending: str) -> tuple[str, Menu | None]:
        """What to say when the incident has ended without the phone. Its trouble can still be worth muting."""
        told = _ENDINGS[ending]
        if self.alert.kind.awaits_answer and ending not in ("closed", "expired"):
            fate = self._dialog.fate() if self._dialog and not self._dialog.ask.questions else None
            told = _AT_THE_DESK[fate] if fate else _ENDINGS["user"]
        if mute := self._mute():
            return told, Menu(mute, outlives_incident=True)
        return told, None

    def _for_dialog(self, dialog: Dialog) -> Menu:
        allow = Choice("Allow", "allow", partial(self._decide, dialog, "allow"))
        deny = Choice("Deny", "deny", partial(self._decide, dialog, "deny"))
        stop = Choice("Stop", "stop", partial(self._decide, dialog, "stop"))
        refusals = [stop] if dialog.ask.questions else [deny, stop]
        if not self.reach.is_private:
            return Menu([*refusals, self._snooze()], [_OPEN_TOPIC])
        if not (self.reach.quotes and dialog.ask.whole and self.reach.shows_whole(self.alert)):
            return Menu([*refusals, self._snooze()], [_NOT_WHOLE])
        return self._for_question(dialog, (), stop) if dialog.ask.questions else Menu([allow, deny, stop])

    def _for_question(self, dialog: Dialog, answers: tuple[str, ...], stop: Choice) -> Menu:
        """Several questions are put one after the other, and the agent gets all the answers together."""
        questions, number = dialog.ask.questions, len(answers) + 1
        question = questions[number - 1]

        def pick(answer: str) -> Reaction:
            if number == len(questions):
                return self._decide(dialog, (*answers, answer))
            return Upshot("done", "Noted."), self._for_question(dialog, (*answers, answer), stop)

        choices = [Choice(option.label, "choose", partial(pick, option.label)) for option in question.options]
        notes = [f"The buttons answer question {number} of {len(questions)}."] if len(questions) > 1 else []
        if len(choices) > self.reach.max_buttons:
            notes.append("Not all its options fit as buttons.")
        if all(choice.label != stop.label for choice in choices):
            choices.append(stop)
        if not self.reach.takes_words:
            return Menu(choices, notes)
        notes.append(f"Reply to this message to {'name several' if question.multiple else 'answer in words'}.")
        return Menu(choices, notes, pick)

    def _decide(self, dialog: Dialog, decision: Decision) -> Reaction:
        upshot = dialog.answer(decision)
        return upshot, self._after_stop() if upshot == agents.STOPPED else None

    def _for_idle_agent(self) -> Menu:
        rest = [self._snooze(), *self._mute()]
        if why := self._why_no_words():
            return Menu(rest, [why] if self.reach.takes_words else [])

        def reply(text: str) -> Reaction:
            return self._tell(text) if self._office.is_open(self.alert) else (_MOVED_ON, None)

        is_stuck = self.alert.state == "blocked" or self.alert.cause == "unfinished"
        return self._with_words(reply, rest, can_go_on=is_stuck)

    def _after_stop(self) -> Menu:
        stopped_at = time.time()

        def reply(text: str) -> Reaction:
            return (_MOVED_ON, None) if self._office.was_prompted(self.alert, stopped_at) else self._tell(text)

        menu = Menu(self._mute()) if self._why_no_words() else self._with_words(reply, self._mute(), can_go_on=True)
        return replace(menu, outlives_incident=True)

    def _with_words(self, reply: Callable[[str], Reaction], rest: list[Choice], can_go_on: bool) -> Menu:
        go_on = [Choice("Go on", "reply", partial(reply, "Go on."))] if can_go_on else []
        caveat = [self._route.caveat] if self._route.caveat else []
        if self.reach.takes_words:
            return Menu([*go_on, *rest], ["Reply to this message to write to the agent.", *caveat], reply)
        return Menu([*go_on, *rest], caveat if go_on else [])

    def _why_no_words(self) -> str:
        if not self.reach.is_private:
            return _OPEN_TOPIC
        return "A reply cannot reach a subagent." if self.alert.parent else self._route.why_no_words(self.alert)

    def _tell(self, text: str) -> Reaction:
        if why := self._why_no_words():
            return Upshot("too_late", why), None
        self._office.release_brake(self.alert)  # first, or it would stop the turn that the reply begins
        return self._route.tell(self.alert, text), None

    def _stop(self) -> Reaction:
        if not self._office.is_open(self.alert):
            return _MOVED_ON, None
        is_braked = self._office.can_brake(self.alert) and self._office.pull_brake(self.alert)
        if self._route.interrupt(self.alert):
            return agents.STOPPED, self._after_stop()
        return (_BRAKED, self._after_stop()) if is_braked else (_NOT_STOPPED, None)

    def _snooze(self) -> Choice:
        def snooze() -> Reaction:
            until = self._office.snooze(self.alert, SNOOZE_SECONDS)
            return Upshot("done", f"This session is snoozed until {local(until, '%H:%M')}."), None

        return Choice("Snooze", "snooze", snooze)

    def _mute(self) -> list[Choice]:
        def mute() -> Reaction:
            self._office.mute(self.alert)
            return _MUTED, None

        return [Choice("Mute", "mute", mute)] if self.reach.is_private and can_mute(self.alert) else []


def _dialog_of(told: Ask | None, dialogs: list[Dialog]) -> Dialog | None:
    """The one for the call that an alert tells of. Another call's must not take its place, and hide that wait."""
    if not told:
        return dialogs[0] if len(dialogs) == 1 else None
    same = [dialog for dialog in dialogs if dialog.ask.gist == told.gist]
    alike = [dialog for dialog in dialogs if _resembles(dialog.ask, told)]
    return next(iter(same or alike), None)


def _resembles(ask: Ask, told: Ask) -> bool:
    """A hook may have wrapped the command, and the client may have spelt out a path or a plan."""
    if told.command or ask.command:
        return bool(told.command) and told.command in ask.command
    if told.file or ask.file:
        return PurePath(told.file).name == PurePath(ask.file).name
    return told.tool == ask.tool
