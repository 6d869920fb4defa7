"""From a tap or a reply to the agent, and back to the phone with what really happened."""

import math
import time
import unicodedata
from collections import defaultdict, deque
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from guardian.answering import services
from guardian.answering.agents import Upshot
from guardian.answering.menus import Reaction
from guardian.answering.postings import Postings
from guardian.answering.tickets import Ticket, is_token
from guardian.errors import reason
from guardian.model.answers import Act, Answered, Tap, Words
from guardian.model.reports import Alert
from guardian.model.settings import Channel
from guardian.text.excerpt import Excerpt
from guardian.text.times import HOUR, MINUTE, stamp

MAX_REPLY_CHARS = 2000
MAX_PER_MINUTE = 10
"""Of replies on a channel, and of taps that fit no open message. Live buttons limit themselves."""
_SPENT = Upshot("too_late", "Too late: this was answered already, or has expired. Nothing was done.")
_FORGOTTEN = Upshot("too_late", "Nothing was done: Guardian has been restarted since. Answer at the desk if need be.")
_ALTERED = Upshot("refused", "Refused: this is not the message that Guardian sent. Nothing was done.")
_UNADDRESSED = Upshot("refused", "Not delivered: send it as a reply to the message of the agent that it is for.")
_NO_WORDS = Upshot("refused", "Not delivered: that message takes no reply in words.")
_UNFIT = Upshot("refused", f"Not delivered: a reply is text of at most {MAX_REPLY_CHARS:,} characters.")
_TOO_MANY = Upshot("refused", "Not delivered: too many answers. All but live buttons are ignored for a minute.")


class Switchboard:
    def __init__(self, postings: Postings, record: Callable[[Answered], None]) -> None:
        self._postings, self._tickets, self._record = postings, postings.tickets, record
        self._intake, self._warnings = _Rate(MAX_PER_MINUTE, MINUTE), _Rate(1, MINUTE)
        self._restart_notices = _Rate(1, HOUR)

    def hear(self, channel: Channel, heard: Tap | Words) -> None:
        """For a channel's listener, which it does not keep waiting."""
        run = self._postings.background.run
        if isinstance(heard, Tap) and not is_token(heard.token):  # anyone may write to ntfy's topic for answers
            return
        if isinstance(heard, Words) and heard.text.startswith("/start"):  # Telegram sends it when the chat is opened
            return
        if isinstance(heard, Tap) and (ticket := self._tickets.with_token(channel, heard.token)):
            run(self._on_tap, ticket, heard)
        elif not self._intake.admits(channel):
            if self._warnings.admits(channel):
                run(self._turn_away, channel, heard, _TOO_MANY)
        elif isinstance(heard, Tap):
            run(self._on_late_tap, channel, heard)
        else:
            run(self._on_words, channel, heard)

    def _on_tap(self, ticket: Ticket, tap: Tap) -> None:
        if tap.message and tap.message != ticket.message():
            self._turn_away(ticket.channel, tap, _ALTERED, ticket.alert)
        else:
            choice = ticket.choices[tap.token]
            self._answer(ticket, tap, choice.act, choice.make, choice.label if choice.act == "choose" else "")

    def _on_late_tap(self, channel: Channel, tap: Tap) -> None:
        if stub := self._tickets.stub_of(tap.token):
            upshot = Upshot("too_late", f"Too late. {stub.last_word}") if stub.last_word else _SPENT
            self._turn_away(channel, tap, upshot, stub.alert)
            return
        self._turn_away(channel, tap, _FORGOTTEN)
        if tap.message:
            services.service_of(channel).edit(channel, tap.message, _FORGOTTEN.told)
        elif self._restart_notices.admits(channel):  # ntfy tells neither of the message, nor the phone of its tap
            services.service_of(channel).say(channel, _FORGOTTEN.told)

    def _on_words(self, channel: Channel, words: Words) -> None:
        text = "".join(char for char in words.text if char in "\n\t" or unicodedata.category(char) != "Cc").strip()
        if not words.replies_to:
            self._turn_away(channel, words, _UNADDRESSED)
        elif not (ticket := self._tickets.of_message(channel, words.replies_to.id)):
            self._turn_away(channel, words, _SPENT)
        elif words.replies_to != ticket.message():
            self._turn_away(channel, words, _ALTERED, ticket.alert)
        elif not ticket.menu.on_words:
            self._turn_away(channel, words, _NO_WORDS, ticket.alert)
        elif not 0 < len(text) <= MAX_REPLY_CHARS:
            self._turn_away(channel, words, _UNFIT, ticket.alert)
        else:
            self._answer(ticket, words, "reply", partial(ticket.menu.on_words, text), text)

    def _answer(self, ticket: Ticket, heard: Tap | Words, act: Act, make: Callable[[], Reaction], text: str) -> None:
        spent = self._tickets.spend(ticket) if time.time() < ticket.expires_at else []
        if not spent:
            self._turn_away(ticket.channel, heard, _SPENT, ticket.alert)
            return
        try:
            upshot, next_menu = make()
        except Exception as error:  # noqa: BLE001 (whatever went wrong, the phone must hear of it, and may try again)
            upshot, next_menu = Upshot("failed", f"It may not have reached the agent: {reason(error)}."), ticket.menu
        if act == "snooze" and upshot.result == "done":  # which leaves the agent as it was
            next_menu = replace(ticket.menu, choices=[choice for choice in ticket.menu.choices if choice.act != act])
        self._log(ticket.channel, upshot, ticket.alert, act, text)
        for other in spent:
            self._postings.rewrite(other, upshot.told, next_menu if other is ticket else None)
        if isinstance(heard, Tap) or upshot.result != "done":  # a rewritten message makes no sound
            _acknowledge(ticket.channel, heard, upshot)

    def _turn_away(self, channel: Channel, heard: Tap | Words, upshot: Upshot, alert: Alert | None = None) -> None:
        self._log(channel, upshot, alert, "reply" if isinstance(heard, Words) else None)
        _acknowledge(channel, heard, upshot)

    def _log(self, channel: Channel, upshot: Upshot, alert: Alert | None, act: Act | None, text: str = "") -> None:
        line = Answered(ts=stamp(time.time()), channel=channel.name, act=act, result=upshot.result, told=upshot.told)
        if self._postings.excerpts:
            line.text = str(Excerpt(text))
        if alert:
            line.alert, line.session, line.agent, line.project = alert.id, alert.session, alert.agent, alert.project
        self._record(line)


class _Rate:
    """So many in any period, for each channel."""

    def __init__(self, count: int, period_seconds: float) -> None:
        self._period_seconds = period_seconds
        self._moments: dict[str, deque[float]] = defaultdict(lambda: deque([-math.inf] * count, count))

    def admits(self, channel: Channel) -> bool:
        now, moments = time.monotonic(), self._moments[channel.name]
        if now - moments[0] < self._period_seconds:
            return False
        moments.append(now)
        return True


def _acknowledge(channel: Channel, heard: Tap | Words, upshot: Upshot) -> None:
    if isinstance(heard, Tap):
        services.service_of(channel).acknowledge(channel, heard, upshot.told)
    else:
        services.service_of(channel).say(channel, upshot.told, heard.id)
