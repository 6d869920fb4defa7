"""What reaches a person, and when: caps, edits and messages that can be answered."""

import json
import time

import pytest

from guardian.daemon import outage
from guardian.daemon.dispatcher import Dispatcher
from guardian.model.answers import Button, Offer
from guardian.model.kinds import Kind
from guardian.store import folder, outbox
from guardian.store.database import Store
from guardian.store.health import ChannelHealth
from guardian.text.times import HOUR, MINUTE
from tests.alerts import alert_of, approval_of
from tests.support import configure, free_port, until
from tests.telegram import Telegram


class Office:
    """A dispatcher with one channel, on a clock that the test moves."""

    def __init__(self, home, channel, posting_for=lambda *_: None):
        self.settings = configure(home, alerts={"channels": [{"name": "one", **channel}], "group_wait": "0s"})
        self.store, self.now, self.sends = Store(folder.claim(self.settings)), time.time(), {}
        self.posting_for = posting_for
        self.reload()

    @property
    def health(self):
        return ChannelHealth.load(self.store, "one")

    def reload(self):
        self.dispatcher = Dispatcher(self.settings.alerts, self.store, lambda: None, self.posting_for, self.sends)

    def queue(self, *alerts):
        for alert in alerts:
            outbox.post(self.store, self.settings.alerts.channels, alert, self.now)

    def tell(self, *alerts, seconds=3):
        self.queue(*alerts)
        self.now += seconds
        self.dispatcher.step(self.now)
        self.dispatcher.settle(5, self.now)


class Posting:
    def __init__(self, alert, posted):
        self.offer = lambda: Offer(alert, (Button("Allow", f"token-{alert.incident}"),), ("A note.",))
        self.posted = posted.append


@pytest.fixture
def bot():
    with Telegram() as server:
        yield server


def chat(receiver, **fields):
    return {"type": "apprise", "url": receiver.url.replace("http", "json"), **fields}


def titles(receiver):
    return [json.loads(request.body)["title"] for request in receiver.taken]


def test_a_channel_can_filter_by_kinds(home, receiver):
    office = Office(home, {"type": "webhook", "url": receiver.url, "kinds": ["approval"]})
    office.tell(alert_of(), alert_of(Kind.APPROVAL, incident="b"))
    assert [alert["kind"] for alert in receiver.alerts] == ["approval"]


def test_a_reload_makes_no_send_again(home, receiver):
    office, receiver.script = Office(home, {"type": "webhook", "url": receiver.url}), [0]
    office.queue(alert_of())
    office.dispatcher.step(office.now)
    (send,) = office.sends.values()
    until(lambda: receiver.tries)
    office.reload()
    office.dispatcher.step(office.now + 1)
    assert (list(office.sends.values()), len(receiver.tries)) == ([send], 1)


def test_failed_tries_count_against_the_cap_across_reloads(home, receiver):
    office, receiver.script = Office(home, {"type": "webhook", "url": receiver.url, "max_per_hour": 2}), [500] * 9
    office.queue(alert_of())
    for _ in range(9):
        office.tell(seconds=5 * MINUTE)
        office.reload()
    assert len(receiver.tries) == 2


@pytest.mark.parametrize("channel", [{"type": "webhook", "url": "http"}, {"type": "apprise", "url": "json"}])
def test_tries_that_made_no_connection_do_not(home, channel):
    office = Office(home, {**channel, "url": f"{channel['url']}://127.0.0.1:{free_port()}"})
    office.tell(alert_of())
    assert (office.health.error, office.health.failed_at) == ("no connection could be made", [])


@pytest.mark.parametrize(("earlier", "minutes"), [(0, 10), (0, 90), (10, 15), (10, 40)])
def test_the_end_of_an_outage_is_noticed_within_minutes(home, receiver, earlier, minutes):
    office = Office(home, {"type": "webhook", "url": receiver.url})
    for n in range(earlier):
        office.tell(alert_of(incident=str(n)))
    receiver.script = [503] * 99
    office.queue(alert_of())
    for _ in range(4 * minutes):
        office.tell(seconds=15)
    receiver.script = []
    for _ in range(4 * 11):
        office.tell(seconds=15)
    assert outbox.counts(office.store) == {}


def test_all_clears_leave_room_for_urgent_alerts_and_a_held_one_is_seen(home, receiver):
    office = Office(home, chat(receiver, max_per_hour=4))
    for name in "ab":
        office.tell(alert_of(incident=name))
        office.tell(alert_of(incident=name, event="resolved"))
    assert (len(receiver.taken), office.health.trouble(office.now)) == (3, None)
    office.tell(alert_of(incident="c"))
    assert "has reached `max_per_hour`" in json.loads(receiver.taken[3].body)["message"]
    office.tell(alert_of(incident="d"))
    assert "an urgent alert is held" in office.health.trouble(office.now)
    office.tell(seconds=HOUR)
    assert (len(receiver.taken), office.health.trouble(office.now)) == (5, None)


def test_an_answered_message_counts_against_no_cap(home, receiver):
    office = Office(home, chat(receiver, max_per_hour=2))
    for name in "abcd":
        office.tell(alert_of(Kind.APPROVAL, incident=name))
        (health := office.health).note_answer()
        health.save(office.store, "one")
    assert len(receiver.taken) == 4


@pytest.mark.parametrize(("ending", "told"), [("user", 1), ("closed", 1), ("replaced", 1), ("cleared", 2), (None, 2)])
def test_people_get_no_all_clear_for_what_they_ended(home, receiver, ending, told):
    office = Office(home, chat(receiver))
    office.tell(alert_of(Kind.APPROVAL))
    office.tell(alert_of(Kind.APPROVAL, event="resolved", ending=ending))
    assert (len(receiver.taken), outbox.counts(office.store)) == (told, {})


def test_a_wait_that_was_answered_before_it_could_be_sent_reaches_only_programs(home, receiver):
    story = alert_of(Kind.APPROVAL), alert_of(Kind.APPROVAL, event="resolved", ending="user")
    Office(home, chat(receiver)).tell(*story)
    Office(home, {"type": "webhook", "url": receiver.url}).tell(*story)
    assert [alert["event"] for alert in receiver.alerts] == ["firing", "resolved"]


def test_a_message_that_can_be_edited_is_even_after_a_restart_and_at_the_cap(home, bot):
    office = Office(home, {**bot.channel, "max_per_hour": 2})
    office.tell(alert_of(), alert_of(Kind.APPROVAL, incident="b"))
    office.tell()
    office.reload()
    office.tell(alert_of(event="resolved"), alert_of(Kind.APPROVAL, incident="b", event="resolved", ending="user"))
    office.tell()
    expected = ["shop: all clear (was: looping)", "shop: answered (was: waiting for approval)"]
    assert [text.splitlines()[0] for text in bot.texts] == expected


def test_breaches_by_one_call_are_one_message_and_so_is_a_crowd(home, bot):
    office = Office(home, bot.channel)
    office.tell(*(alert_of(Kind.RULE_BROKEN, rule, incident=rule) for rule in "ab"))
    office.tell(*(alert_of(Kind.LIMIT, incident=f"l{n}", session=str(n)) for n in range(10)))
    office.tell()
    expected = ["shop: broke your rule", "shop (10 sessions): hit a usage limit"]
    assert [text.splitlines()[0] for text in bot.texts] == expected


def test_each_wait_is_offered_by_itself_and_its_end_is_left_to_the_offer(home, bot):
    posted, bot.script = [], [(502, "Bad Gateway")]
    office = Office(home, bot.channel, lambda channel, alert: Posting(alert, posted))
    office.queue(*(approval_of({"command": "make"}, incident=name) for name in "abcd"))
    for _ in range(5):
        office.tell()
    office.tell(alert_of(Kind.APPROVAL, incident="a", event="resolved", ending="user"))
    assert [sent and sent.text for sent in posted] == [None, *bot.texts]
    assert [bot.buttons(message)["Allow"] for message in bot.messages.values()] == [f"token-{n}" for n in "abcd"]
    assert (bot.texts[0].endswith("\nA note."), outbox.counts(office.store)) == (True, {})


def test_an_urgent_alert_passes_a_digest_and_an_old_digest_keeps_its_text_to_itself(home, receiver):
    office = Office(home, chat(receiver, excerpts=False))
    outbox.add(office.store, "one", outbox.Item(digest=("zebra", "zebra")), office.now)
    office.tell(alert_of()), office.tell()
    assert titles(receiver) == ["shop: looping", "Guardian's digest"]
    assert not any(b"zebra" in request.body for request in receiver.taken)


def test_a_message_about_several_breaches_is_rewritten_when_the_last_is_over(home, bot):
    office = Office(home, bot.channel)
    office.tell(*(alert_of(Kind.RULE_BROKEN, rule, incident=rule) for rule in "ab"))
    for rule, title in (("a", "shop: broke your rule"), ("b", "shop: all clear (was: broke your rule)")):
        office.tell(alert_of(Kind.RULE_BROKEN, rule, incident=rule, event="resolved"))
        assert [text.splitlines()[0] for text in bot.texts] == [title]


def test_no_backlog_hides_an_urgent_alert(home, receiver):
    office = Office(home, {"type": "webhook", "url": receiver.url, "max_per_hour": 2, "send": "all"})
    office.tell(alert_of(urgent=False))
    office.tell(*(alert_of(incident=str(n), urgent=False) for n in range(150)))
    office.tell(alert_of(incident="grave"))
    assert receiver.alerts[-1]["incident"] == "grave"


def test_word_of_guardians_own_breakdown_keeps_to_the_cap_too(home, receiver, monkeypatch):
    settings = configure(home, alerts={"channels": [{"type": "webhook", "url": receiver.url, "max_per_hour": 2}]})
    receiver.script, pauses = [500] * 9, []
    monkeypatch.setattr(outage.time, "sleep", pauses.append)
    assert not outage._send(settings.alerts.channels[0], alert_of(), settings, give_up=lambda: len(pauses) > 5)
    assert len(receiver.tries) == 2
