"""From a tap or a reply to the agent, and back to the phone with what really happened.

The worker only asks for postings and tells of ended incidents. Whatever waits for an agent or a service has a
thread of its own.
"""

import math
import time
from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from functools import partial
from threading import Thread
from typing import TypeVar

import structlog

from guardian import channels
from guardian.answering.agents import Client, Outcome
from guardian.answering.listener import service_of
from guardian.answering.menus import Done, Menu, Menus, Office, Reach
from guardian.answering.tickets import Ticket, Tickets, is_token
from guardian.channels.base import DeliveryError
from guardian.errors import reason
from guardian.model.answers import Act, Answered, Offer, Posting, Sent, Tap, Words
from guardian.model.kinds import Kind
from guardian.model.reports import Alert, Ending
from guardian.model.settings import Channel
from guardian.text.excerpt import Excerpt
from guardian.text.redaction import printable_with_indent
from guardian.text.times import HOUR, MINUTE, stamp

T = TypeVar("T")
MAX_REPLY_CHARS = 2000
MAX_PER_MINUTE = 10
"""Of replies on a channel, and of taps that fit no open message. Live buttons limit themselves."""
_RETRY_SECONDS = (1, 5, 30, 120, 600)
_SPENT = Outcome("too_late", "Too late: this was answered already, or has expired. Nothing was done.")
_ALTERED = Outcome("refused", "Refused: this is not the message that Guardian sent. Nothing was done.")
_UNADDRESSED = Outcome("refused", "Not delivered: send it as a reply to the message of the agent that it is for.")
_NO_WORDS = Outcome("refused", "Not delivered: that message takes no reply in words.")
_UNFIT = Outcome("refused", f"Not delivered: a reply is text of at most {MAX_REPLY_CHARS:,} characters.")
_TOO_MANY = Outcome("refused", "Not delivered: too many answers. All but live buttons are ignored for a minute.")
_ENDINGS: dict[Ending, str] = {
    "cleared": "All clear.",
    "user": "Answered at the desk.",
    "closed": "Closed: its session has ended.",
    "replaced": "Overtaken by newer trouble in this session.",
    "expired": "Expired: the session has been silent for a day.",
}
log = structlog.get_logger()


class Switchboard:
    def __init__(
        self, clients: Mapping[str, Client], office: Office, record: Callable[[Answered], None], excerpts: bool = True
    ) -> None:
        self._clients, self._office, self._record, self._excerpts = clients, office, record, excerpts
        self._tickets = Tickets()
        self._under_way: set[Future[None]] = set()
        self._strays, self._warnings, self._remarks = _Rate(MAX_PER_MINUTE, MINUTE), _Rate(1, MINUTE), _Rate(1, HOUR)

    def posting_for(self, channel: Channel, alert: Alert) -> Posting | None:
        is_a_sessions = alert.state != "blind" and bool(alert.path)
        is_news = alert.event != "resolved" and (alert.urgent or alert.state == "finished")
        if not (channel.answers and is_a_sessions and is_news):
            return None
        return _Posting(alert, partial(self._issue, channel, alert), self._tickets)

    def hear(self, channel: Channel, heard: Tap | Words) -> None:
        """For a channel's listener, which must not be kept waiting."""
        if isinstance(heard, Tap) and not is_token(heard.token):  # anyone may write to ntfy's topic for answers
            return
        if isinstance(heard, Tap) and (ticket := self._tickets.with_token(channel, heard.token)):
            self._spawn(self._on_tap, channel, heard, ticket)
        elif self._strays.admits(channel.name):
            self._spawn(self._on_words if isinstance(heard, Words) else self._on_spent, channel, heard)
        elif self._warnings.admits(channel.name):
            self._spawn(self._turn_away, channel, heard, _TOO_MANY)

    def notice(self, alert: Alert) -> None:
        """An incident that ends takes its buttons with it, and so does a wait whose agent dies."""
        if alert.event == "resolved" or (alert.event == "worse" and alert.kind is Kind.DIED):
            for ticket in self._tickets.withdraw(partial(_ends_with, alert)):
                self._spawn(self._rewrite, ticket, _ending(alert), ticket.afterwards)

    def expire(self, now: float) -> None:
        for ticket in self._tickets.withdraw(lambda ticket: now >= ticket.expires_at):
            if not ticket.menu.outlives_incident:  # those messages say what happened, and must go on saying it
                self._spawn(self._rewrite, ticket, "Expired: this can no longer be answered from here.")

    def close(self, patience_seconds: float) -> None:
        for ticket in self._tickets.withdraw(lambda ticket: True):
            if not ticket.menu.outlives_incident:
                self._spawn(self._rewrite, ticket, "Guardian was stopped or restarted, so answer this at the desk.")
        self.settle(patience_seconds)

    def settle(self, patience_seconds: float) -> None:
        deadline = time.monotonic() + patience_seconds
        while self._under_way and time.monotonic() < deadline:
            wait(self._under_way.copy(), deadline - time.monotonic())

    def _issue(self, channel: Channel, alert: Alert) -> Ticket | None:
        service, shows_whole = service_of(channel), partial(channels.shows_whole, channel)
        is_private = bool(_attempt(lambda: service.is_private(channel)))
        reach = Reach(service.MAX_BUTTONS, service.TAKES_WORDS, is_private, self._excerpts, shows_whole)
        menus = Menus(alert, reach, self._clients, self._office)
        self._tickets.add(ticket := Ticket(channel, menus.first(), time.time(), menus.afterwards()))
        # Asked last, so that the incident cannot end unnoticed.
        if _attempt(lambda: self._office.stands(alert)):
            return ticket
        self._tickets.withdraw(lambda one: one is ticket)
        ticket.sending.set_result(None)
        return None

    def _on_tap(self, channel: Channel, tap: Tap, ticket: Ticket) -> None:
        if tap.message and tap.message != ticket.message():
            self._turn_away(channel, tap, _ALTERED, ticket)
        else:
            choice = ticket.choices[tap.token]
            self._answer(ticket, tap, choice.act, choice.make, choice.label if choice.act == "choose" else "")

    def _on_spent(self, channel: Channel, tap: Tap) -> None:
        self._turn_away(channel, tap, _SPENT)
        # Where taps cannot be acknowledged, a button from before a restart would fail without a word.
        if not tap.receipt and not self._tickets.knew(tap.token) and self._remarks.admits(channel.name):
            service_of(channel).say(channel, _SPENT.told)

    def _on_words(self, channel: Channel, words: Words) -> None:
        text = "\n".join(map(printable_with_indent, words.text.splitlines())).strip()
        if not words.replies_to:
            self._turn_away(channel, words, _UNADDRESSED)
        elif not (ticket := self._tickets.under(channel, words.replies_to.id)):
            self._turn_away(channel, words, _SPENT)
        elif words.replies_to != ticket.message():
            self._turn_away(channel, words, _ALTERED, ticket)
        elif not ticket.menu.on_words:
            self._turn_away(channel, words, _NO_WORDS, ticket)
        elif not 0 < len(text) <= MAX_REPLY_CHARS:
            self._turn_away(channel, words, _UNFIT, ticket)
        else:
            self._answer(ticket, words, "reply", partial(ticket.menu.on_words, text), text)

    def _answer(self, ticket: Ticket, heard: Tap | Words, act: Act, make: Callable[[], Done], text: str) -> None:
        spent = self._tickets.spend(ticket)
        if not spent or time.time() >= ticket.expires_at:
            self._turn_away(ticket.channel, heard, _SPENT, ticket)
            return
        try:
            outcome, then = make()
        except Exception as error:  # noqa: BLE001 (whatever went wrong, the phone must hear of it)
            outcome, then = Outcome("failed", f"It may not have reached the agent: {reason(error)}."), None
        self._log(ticket.channel, outcome, ticket, act, text)
        for one in spent:
            self._spawn(self._rewrite, one, outcome.told, then if one is ticket else None)
        if isinstance(heard, Tap) or outcome.result != "done":  # a rewritten message makes no sound
            self._acknowledge(ticket.channel, heard, outcome)

    def _turn_away(self, channel: Channel, heard: Tap | Words, outcome: Outcome, ticket: Ticket | None = None) -> None:
        self._log(channel, outcome, ticket, "reply" if isinstance(heard, Words) else None)
        self._acknowledge(channel, heard, outcome)

    def _acknowledge(self, channel: Channel, heard: Tap | Words, outcome: Outcome) -> None:
        if isinstance(heard, Tap):
            service_of(channel).acknowledge(channel, heard, outcome.told)
        else:
            service_of(channel).say(channel, outcome.told, heard.id)

    def _rewrite(self, ticket: Ticket, told: str, then: Menu | None = None) -> None:
        channel, original = ticket.channel, ticket.original or ticket.message()
        if not original:
            return
        ticket.message()  # an edit that is still on its way must not overwrite this one
        sequel = Ticket(channel, then or Menu(ticket.menu.alert), time.time())
        sequel.original, note = original, "\n".join([told, *sequel.menu.notes])
        if then:
            self._tickets.add(sequel)
        edited = _persist(lambda: service_of(channel).edit(channel, original, note, sequel.buttons))
        sequel.sending.set_result(edited)

    def _log(self, channel: Channel, outcome: Outcome, ticket: Ticket | None, act: Act | None, text: str = "") -> None:
        line = Answered(ts=stamp(time.time()), channel=channel.name, act=act, result=outcome.result, told=outcome.told)
        line.text = str(Excerpt(text)) if self._excerpts else ""
        if ticket:
            alert = ticket.menu.alert
            line.alert, line.session, line.agent, line.project = alert.id, alert.session, alert.agent, alert.project
        self._record(line)

    def _spawn(self, work: Callable[..., None], *arguments: object) -> None:
        def run() -> None:
            _attempt(partial(work, *arguments))
            done.set_result(None)

        done: Future[None] = Future()
        self._under_way.add(done)
        done.add_done_callback(self._under_way.discard)
        Thread(target=run, daemon=True).start()  # not a pool's, which would hold up the exit


class _Rate:
    """So many in any period, for each channel."""

    def __init__(self, count: int, period_seconds: float) -> None:
        self._period_seconds = period_seconds
        self._moments: dict[str, deque[float]] = defaultdict(lambda: deque([-math.inf] * count, count))

    def admits(self, channel: str) -> bool:
        now, moments = time.monotonic(), self._moments[channel]
        if now - moments[0] < self._period_seconds:
            return False
        moments.append(now)
        return True


class _Posting:
    def __init__(self, alert: Alert, issue: Callable[[], Ticket | None], tickets: Tickets) -> None:
        self._alert, self._issue, self._tickets = alert, issue, tickets
        self._ticket: Ticket | None = None

    def offer(self) -> Offer:
        """If anything fails, the alert still goes out, with nothing to press."""
        self._ticket = ticket = _attempt(self._issue)
        return Offer(ticket.menu.alert, ticket.buttons, tuple(ticket.menu.notes)) if ticket else Offer(self._alert)

    def posted(self, message: Sent | None) -> None:
        if self._ticket:
            if not message:
                self._tickets.withdraw(lambda ticket: ticket is self._ticket)
            self._ticket.sending.set_result(message)


def _ends_with(alert: Alert, ticket: Ticket) -> bool:
    return ticket.menu.alert.incident == alert.incident and not ticket.menu.outlives_incident


def _ending(alert: Alert) -> str:
    if alert.event != "resolved":
        return _ENDINGS["closed"]
    is_answered = alert.cause in ("approval", "question") and alert.ending not in ("closed", "expired")
    return _ENDINGS["user" if is_answered else alert.ending or "cleared"]


def _attempt(work: Callable[[], T]) -> T | None:
    try:
        return work()
    except Exception as error:  # noqa: BLE001 (one agent or service must not stop the others)
        log.warning("answering_failed", reason=reason(error))
        return None


def _persist(edit: Callable[[], Sent]) -> Sent | None:
    for pause in _RETRY_SECONDS:
        try:
            return edit()
        except DeliveryError as error:
            log.warning("rewrite_failed", reason=str(error))
            if error.refused:
                break
            time.sleep(max(pause, error.retry_after))
    return None
