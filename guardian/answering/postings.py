"""The life of a message that can be answered: it goes out with buttons, and is rewritten with what happened."""

import time
from collections.abc import Callable, Mapping
from functools import partial

import structlog

from guardian import channels
from guardian.answering import services
from guardian.answering.agents import Route
from guardian.answering.background import Background, attempt
from guardian.answering.menus import Menu, Menus, Office, Reach
from guardian.answering.tickets import Ticket, Tickets
from guardian.channels.base import DeliveryError
from guardian.model.answers import Offer, Posting, Sent
from guardian.model.kinds import Kind
from guardian.model.reports import Alert
from guardian.model.settings import Channel

_RETRY_SECONDS = (1, 5, 30, 120, 600)
log = structlog.get_logger()


class Postings:
    """No method waits, but `close`."""

    def __init__(self, routes: Mapping[str, Route], office: Office, excerpts: bool) -> None:
        self._routes, self._office, self.excerpts = routes, office, excerpts
        self.tickets, self.background = Tickets(), Background()

    def posting_for(self, channel: Channel, alert: Alert) -> Posting | None:
        is_about_a_session = alert.state != "blind" and bool(alert.path)
        is_news = alert.event != "resolved" and (alert.urgent or alert.state == "finished")
        if not (channel.answers and is_about_a_session and is_news):
            return None
        return _Posting(alert, partial(self._issue, channel, alert), self.tickets)

    def notice(self, alert: Alert) -> None:
        """An incident that ends takes its buttons with it, and so does a wait whose agent dies."""
        has_died = alert.event == "worse" and alert.kind is Kind.DIED
        if alert.event == "resolved" or has_died:
            for ticket in self.tickets.withdraw(partial(_ends_with, alert)):
                self.background.run(self._conclude, ticket, "closed" if has_died else alert.ending or "cleared")

    def expire(self, now: float) -> None:
        self._void(lambda ticket: now >= ticket.expires_at, "Expired: this can no longer be answered from here.")

    def close(self, patience_seconds: float) -> None:
        self._void(lambda ticket: True, "Guardian was stopped or restarted, so answer this at the desk.")
        self.background.settle(patience_seconds)

    def rewrite(self, ticket: Ticket, told: str, next_menu: Menu | None = None) -> None:
        ticket.stub.last_word = told
        self.background.run(self._edit, ticket, told, next_menu)

    def _issue(self, channel: Channel, alert: Alert) -> Ticket | None:
        service, shows_whole = services.service_of(channel), partial(channels.shows_whole, channel)
        is_private = bool(attempt(service.is_private, channel))
        reach = Reach(service.MAX_BUTTONS, service.TAKES_WORDS, is_private, self.excerpts, shows_whole)
        menus = Menus(alert, reach, self._routes, self._office)
        ticket = Ticket(channel, menus, menus.opening_menu(), time.time())
        self.tickets.add(ticket)
        if attempt(self._office.is_open, alert):  # asked last, so that the incident cannot end unnoticed
            return ticket
        _drop(ticket, self.tickets)
        return None

    def _conclude(self, ticket: Ticket, ending: str) -> None:
        told, next_menu = attempt(ticket.menus.closing_words, ending) or ("This no longer waits for you.", None)
        self.rewrite(ticket, told, next_menu)

    def _void(self, which: Callable[[Ticket], bool], told: str) -> None:
        for ticket in self.tickets.withdraw(which):
            if not ticket.menu.outlives_incident:  # such a message says what happened, and must go on saying it
                self.rewrite(ticket, told)

    def _edit(self, ticket: Ticket, told: str, next_menu: Menu | None) -> None:
        current = ticket.message()  # an edit that is still on its way must not overwrite this one
        if not (original := ticket.original or current):
            return
        sequel = Ticket(ticket.channel, ticket.menus, next_menu or Menu(), time.time(), original)
        if next_menu:
            self.tickets.add(sequel)
        note = "\n".join([told, *sequel.menu.notes])
        sequel.sending.set_result(attempt(_edit_with_retries, sequel, original, note))


class _Posting:
    def __init__(self, alert: Alert, issue: Callable[[], Ticket | None], tickets: Tickets) -> None:
        self._alert, self._issue, self._tickets = alert, issue, tickets
        self._ticket: Ticket | None = None

    def offer(self) -> Offer:
        """If anything fails, the alert still goes out, with nothing to press."""
        self._ticket = ticket = attempt(self._issue)
        return Offer(ticket.alert, ticket.buttons, tuple(ticket.menu.notes)) if ticket else Offer(self._alert)

    def posted(self, message: Sent | None) -> None:
        if self._ticket and message:
            self._ticket.sending.set_result(message)
        elif self._ticket:
            _drop(self._ticket, self._tickets)


def _drop(unsent: Ticket, tickets: Tickets) -> None:
    tickets.withdraw(lambda ticket: ticket is unsent)
    unsent.sending.set_result(None)


def _ends_with(alert: Alert, ticket: Ticket) -> bool:
    return ticket.alert.incident == alert.incident and not ticket.menu.outlives_incident


def _edit_with_retries(ticket: Ticket, original: Sent, note: str) -> Sent | None:
    for pause in _RETRY_SECONDS:
        try:
            return services.service_of(ticket.channel).edit(ticket.channel, original, note, ticket.buttons)
        except DeliveryError as error:
            log.warning("rewrite_failed", channel=ticket.channel.name, reason=str(error))
            if error.refused:
                break
            time.sleep(max(pause, error.retry_after))
    return None
