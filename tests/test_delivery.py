"""The outbox against a real HTTP server, on a clock that the test moves."""

import json
import time

import pytest

from guardian.daemon.digester import queue_digest, write_digest
from guardian.daemon.dispatcher import Dispatcher
from guardian.model.schedule import Interval
from guardian.model.settings import Alerts, DigestJob
from guardian.store import outbox, snoozes
from guardian.store.health import ChannelHealth
from guardian.text.times import DAY, HOUR, MINUTE, local, parse_time
from tests.support import Receiver, Watch, configure, free_port, logged, stored_bytes, story_of, until
from tests.talk import Talk


class Post(Watch):
    def __init__(self, home, *channels, **alerts):
        super().__init__(home, alerts={"channels": [{"type": "webhook", **c} for c in channels], **alerts})

    def restart(self, awake_at=0):
        self.dispatcher = None
        super().restart(awake_at)

    def step(self, seconds=0):
        super().step(seconds)
        self.dispatcher = self.dispatcher or Dispatcher(self.settings.alerts, self.store, lambda: None)
        self.dispatcher.step(self.now)
        self.dispatcher.settle(5, self.now)

    def loop(self, name="s"):
        talk = Talk(at=self.now - 20, cwd=f"/srv/{name}").fail().say()
        talk.save(self.home / "runs" / f"{name}.jsonl")
        self.step()
        return talk


def test_ten_sessions_on_one_limit_are_one_message(home, receiver):
    post = Post(home, {"url": receiver.url})
    for n in range(10):
        Talk(at=post.now - 2).add("api_error", status=429, text="Limit").wait(n / 5).save(home / "runs" / f"{n}.jsonl")
    for seconds in (0, 61, 1, 3):
        post.step(seconds)
    assert (len(receiver.taken), story_of(receiver.alerts)) == (1, [("blocked", "firing")] * 10)


@pytest.mark.parametrize(
    ("channel", "expected"),
    [
        ({}, ["worse", "resolved"]),
        ({"send": "all"}, ["firing", "worse", "resolved"]),
        ({"states": ["drift"]}, []),
        ({"sources": ["codex"]}, []),
        ({"enabled": False}, []),
    ],
)
def test_a_channel_gets_what_it_asks_for(home, receiver, channel, expected):
    post = Post(home, {"url": receiver.url, **channel})
    post.loop().recover().say().save(home / "runs" / "s.jsonl")
    post.step(5)
    assert [alert["event"] for alert in receiver.alerts] == expected


def test_failures_back_off_honour_retry_after_and_keep_the_id(home, receiver, guardian):
    post, receiver.script = Post(home, {"url": f"{receiver.url}/hunter2"}), [500, 302, 429]
    post.loop()
    tries = []
    for seconds in (4, 0.5, 1, 1, 1.5, 100, 30):
        receiver.extra_headers = {"Retry-After": "120"} if len(receiver.tries) == 2 else {"Location": "/elsewhere"}
        post.step(seconds)
        tries.append(len(receiver.tries))
        if seconds == 100:
            assert "webhook has failed" in guardian("status").out
            assert "HTTP 429; 1 waiting" in guardian("doctor").out
    assert tries == [1, 1, 2, 2, 3, 3, 4]
    assert len({json.loads(request.body)["alerts"][0]["id"] for request in receiver.tries}) == 1
    assert b"hunter2" not in stored_bytes(home)


def test_a_start_tries_afresh_and_a_day_of_failure_gives_up(home, receiver):
    post, receiver.script, receiver.extra_headers = Post(home, {"url": receiver.url}), [503] * 3, {"Retry-After": "900"}
    post.loop()
    post.step(5)
    post.restart()
    assert len(receiver.tries) == 2
    post.dispatcher.step(post.now + DAY + HOUR)
    post.dispatcher.settle(5, post.now + DAY + HOUR)
    assert (outbox.counts(post.store), len(receiver.tries)) == ({}, 3)


def test_downtime_ends_no_delivery_without_one_more_try(home, receiver):
    post, receiver.script = Post(home, {"url": receiver.url}, give_up_after="1m"), [503]
    post.loop()
    post.step(5)
    post.now += 30 * MINUTE
    post.restart()
    assert story_of(receiver.alerts) == [("erosion", "worse")]


def test_alerts_wait_a_while_for_a_channel_that_left_the_configuration(home, receiver):
    post = Post(home, {"url": receiver.url})
    post.loop()
    without = Dispatcher(Alerts(), post.store, lambda: None)
    without.step(post.now + HOUR)
    assert outbox.counts(post.store) == {"webhook": 1}
    without.step(post.now + DAY + HOUR)
    assert outbox.counts(post.store) == {}


def test_a_refusal_is_shown_seldom_tried_and_in_no_other_alerts_way(home, receiver, guardian):
    post, receiver.script = Post(home, {"url": receiver.url}, repeat_after="7d", live_for="7d"), [400]
    post.loop("refused")
    post.step(5), post.step(MINUTE)
    assert len(receiver.tries) == 1
    assert "HTTP 400; 1 waiting" in guardian("doctor").out
    post.loop("other")
    post.step(5)
    assert [alert["project"] for alert in receiver.alerts] == ["/srv/other"]
    receiver.script = [400] * 300
    for _ in range(2 * 24 * 12):
        post.step(5 * MINUTE)
    assert (outbox.counts(post.store), len(receiver.tries) <= 10) == ({}, True)


def test_a_refused_alert_never_arrives_after_its_resolution(home, receiver):
    post, receiver.script = Post(home, {"url": receiver.url}), [401]
    talk = post.loop()
    post.step(5)
    talk.recover().say().save(home / "runs" / "s.jsonl")
    post.step(5), post.step(5), post.step(HOUR)
    assert story_of(receiver.alerts) == [("erosion", "resolved")]


def test_held_alerts_block_no_other_however_many(home, receiver):
    post = Post(home, {"url": receiver.url})
    post.loop("noisy")
    (row,) = outbox.waiting(post.store, "webhook")
    snoozes.snooze(post.store, row.item.alert.session, post.now + HOUR)
    with post.store.transaction():
        for _ in range(1500):
            outbox.add(post.store, "webhook", row.item, post.now)
    post.loop("other")
    post.step(5)
    assert [alert["project"] for alert in receiver.alerts] == ["/srv/other"]


def test_a_channel_without_excerpts_gets_no_text_while_the_others_do(home, receiver):
    with Receiver() as public:
        post = Post(home, {"url": receiver.url}, {"url": public.url, "excerpts": False})
        Talk("Mind the zebra.", post.now - 20).fail(5, "error: zebra").say("A zebra!").save(home / "runs" / "s.jsonl")
        post.step()
        job = DigestJob("morning", Interval(DAY))
        queue_digest(
            write_digest(job, post.settings, post.now - DAY, post.now), job, post.settings, post.store, post.now
        )
        post.step(5), post.step(5)
    assert [b"zebra" in request.body for request in receiver.taken] == [True, True]
    assert [b"zebra" in request.body for request in public.taken] == [False, False]
    assert "zebra" in logged(home)[-1]["signal"]


def test_alertmanager_gets_a_start_a_near_end_and_open_incidents_again(home, receiver):
    post = Post(home, {"type": "alertmanager", "url": receiver.url, "max_per_hour": 3})
    talk = post.loop()
    for seconds in (5, 5, MINUTE, MINUTE):
        post.step(seconds)
    (first,), *again = (json.loads(request.body) for request in receiver.taken)
    assert parse_time(first["startsAt"]) <= time.time() < parse_time(first["endsAt"]) < time.time() + HOUR
    assert [alert["labels"] for (alert,) in again] == [first["labels"]] * 2
    talk.recover().say().save(home / "runs" / "s.jsonl")
    post.step(5), post.step(5), post.step(5 * MINUTE)
    ((ended,),) = (json.loads(request.body) for request in receiver.taken[3:])
    assert parse_time(ended["endsAt"]) <= time.time()


def test_the_rate_cap_holds_across_a_restart_and_then_sends_all_at_once(home, receiver):
    post = Post(home, {"url": receiver.url, "max_per_hour": 2})
    for name in "abcd":
        post.loop(name)
        post.step(MINUTE)
        post.restart()
    assert len(receiver.taken) == 2
    post.step(HOUR)
    assert [len(json.loads(request.body)["alerts"]) for request in receiver.taken] == [1, 1, 2]


def test_after_a_snooze_only_what_still_fires_is_sent(home, receiver, guardian):
    post = Post(home, {"url": receiver.url})
    assert guardian("snooze", "--for", "2h").status == 0
    post.loop("lasting")
    post.loop("passing").recover().say().save(home / "runs" / "passing.jsonl")
    post.step(HOUR)
    post.restart()
    assert (receiver.alerts, len(logged(home))) == ([], 5)
    post.step(HOUR + MINUTE)
    post.step(5)
    assert [(alert["session"], alert["event"]) for alert in receiver.alerts] == [("lasting", "worse")]


def test_one_session_can_be_snoozed_and_woken(home, receiver, guardian):
    post = Post(home, {"url": receiver.url})
    post.loop("noisy"), post.loop("other")
    guardian("snooze", "noi", "--for", "1d")
    post.step(5)
    assert [alert["session"] for alert in receiver.alerts] == ["other"]
    guardian("snooze", "--clear")
    post.step(5), post.step(5)
    assert [alert["session"] for alert in receiver.alerts] == ["other", "noisy"]


@pytest.mark.parametrize(("recovers", "last"), [(False, "looping (reminder)"), (True, "all clear (was: looping)")])
def test_a_person_hears_again_of_a_snoozed_session(home, receiver, guardian, recovers, last):
    post = Post(home, {"type": "apprise", "url": receiver.url.replace("http", "json")})
    talk = post.loop()
    post.step(5)
    guardian("snooze", "s", "--for", "30m")
    if recovers:
        talk.recover().say().save(home / "runs" / "s.jsonl")
    post.step(MINUTE), post.step(5)
    assert len(receiver.taken) == 1
    post.step(30 * MINUTE), post.step(5)
    assert [json.loads(request.body)["title"] for request in receiver.taken] == ["s: looping", f"s: {last}"]


def test_quiet_hours_hold_messages_until_they_end(home, receiver):
    now = time.time()
    post = Post(home, {"url": receiver.url}, quiet_hours=f"{local(now - HOUR, '%H:%M')}-{local(now + HOUR, '%H:%M')}")
    post.loop()
    post.step(30 * MINUTE)
    assert receiver.alerts == []
    post.step(2 * HOUR), post.step(5)
    assert len(receiver.alerts) == 1


def test_a_hanging_channel_delays_no_other_and_recovers(home, receiver):
    with Receiver() as slow:
        slow.script = [0]
        post = Post(home, {"url": slow.url, "timeout": "60s"}, {"url": receiver.url})
        post.loop()
        post.dispatcher.step(post.now + 5)
        until(lambda: receiver.alerts and slow.tries)
        post.dispatcher.step(post.now + 5 * MINUTE)
        assert (slow.alerts, ChannelHealth.load(post.store, "webhook").error) == ([], "the answer never ended")
        post.step(6 * MINUTE)
        assert slow.alerts == receiver.alerts


def test_a_silent_server_is_given_up_after_the_timeout(home, receiver):
    post, receiver.script = Post(home, {"url": receiver.url, "timeout": "50ms"}), [0]
    post.loop()
    post.step(5)
    assert ChannelHealth.load(post.store, "webhook").error == "no answer within 0.05s"


def test_with_the_receiver_down_and_the_daemon_killed_the_alert_still_arrives(home, daemon, receiver):
    address = home / "url"
    address.write_text(f"http://127.0.0.1:{free_port()}/hunter2\n")
    configure(home, alerts={"channels": [{"type": "webhook", "url": {"file": str(address)}}], "group_wait": "0s"})
    daemon.start()
    Talk().fail().save(home / "runs" / "s.jsonl")
    until(lambda: "delivery_failed" in daemon.output)
    daemon.kill()
    address.write_text(receiver.url)
    daemon.start()
    assert [alert["id"] for alert in until(lambda: receiver.alerts)] == [logged(home)[1]["id"]]
    assert "hunter2" not in daemon.output


def test_a_scheduled_digest_and_the_heartbeat_go_out(home, daemon, receiver):
    channel = {"type": "webhook", "url": receiver.url, "states": ["drift"]}
    digests, heartbeat = [{"name": "morning", "schedule": "every 1s"}], {"url": receiver.url, "every": "1s"}
    configure(home, alerts={"channels": [channel], "group_wait": "0s"}, digests=digests, heartbeat=heartbeat)
    Talk().fail().save(home / "runs" / "s.jsonl")
    daemon.start()
    digest = json.loads(until(lambda: [r for r in receiver.taken if r.body])[0].body)["digest"]
    assert "1 failing or flagged" in digest["title"]
    assert "looping" in digest["text"]
    until(lambda: sum(request.command == "GET" for request in receiver.taken) >= 2)
