"""The ntfy channel, and Apprise's way to it, against the real server."""

from dataclasses import replace

import pytest

from guardian import channels
from guardian.channels import ntfy
from guardian.channels.base import DeliveryError
from guardian.channels.message import Message
from guardian.channels.topics import made_up_topic
from guardian.model.answers import Button
from guardian.model.kinds import Kind
from guardian.model.settings import Channel, Secret
from tests.alerts import alert_of, approval_of
from tests.ntfy import TOKEN, Ntfy

pytestmark = pytest.mark.system
BUTTONS = (Button("Allow", "yes-token"), Button("Deny", "no-token"), Button("Stop", "stop-token"))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Ntfy(tmp_path_factory.mktemp("ntfy")) as running:
        yield running


def native(server, topic, token=None, **fields):
    return Channel("ntfy", url=Secret(f"{server.url}/{topic}"), token=token and Secret(token), **fields)


def through_apprise(server, topic, token=None, **fields):
    url = f"{server.url.replace('http', 'ntfy')}/{topic}?mode=private{f'&token={token}' if token else ''}"
    return Channel("apprise", url=Secret(url), **fields)


def test_a_tap_comes_back_and_the_message_is_replaced(server):
    channel = native(server, "locked", TOKEN)
    heard = ntfy.listen(channel)
    assert next(heard) is None
    sent = channels.deliver(channel, replace(Message.of([approval_of({"command": "make deploy"})]), buttons=BUTTONS))
    first = server.messages("locked")[-1]
    assert (first["title"], first["priority"], TOKEN in str(first)) == ("shop: waiting for approval", 4, False)
    server.tap(first, "Deny")
    assert next(filter(None, heard)).token == "no-token"
    heard.close()
    ntfy.edit(channel, sent, "Denied.")
    second = server.messages("locked")[-1]
    assert (second["sequence_id"], second["priority"], "actions" in second) == (first["sequence_id"], 2, False)
    assert second["message"] == f"{first['message']}\n\nDenied."


def test_a_tap_between_two_connections_is_heard_once(server):
    channel = native(server, topic := made_up_topic())
    channels.send(channel, Message("test", text="test", buttons=BUTTONS))
    assert next(ntfy.listen(channel)) is None
    for label, token in (("Deny", "no-token"), ("Stop", "stop-token")):
        server.tap(server.messages(topic)[0], label)
        assert next(filter(None, ntfy.listen(channel))).token == token


def test_a_topic_is_private_only_if_the_server_refuses_strangers(server):
    cases = [("locked", TOKEN), ("locked", None), ("alerts", TOKEN), (made_up_topic(), None)]
    assert [ntfy.is_private(native(server, *case)) for case in cases] == [True, False, False, False]


def test_buttons_that_could_not_work_and_a_missing_login_are_named(server):
    assert ntfy.answer_fault(native(server, "locked", TOKEN)) is None
    assert "let everyone write" in ntfy.answer_fault(native(server, "sealed", TOKEN))
    assert "needs a login" in str(channels.send(native(server, "locked"), Message("test")))
    with pytest.raises(DeliveryError, match="needs a login"):
        next(ntfy.listen(native(server, "locked")))


@pytest.mark.parametrize("channel_for", [native, through_apprise])
@pytest.mark.parametrize(
    ("topic", "fields", "quoted"),
    [
        ("alerts", {}, False),
        ("alerts", {"token": TOKEN}, False),
        ("alerts", {"excerpts": True}, True),
        ("locked", {"token": TOKEN}, True),
        ("guardian-7c1e94b0d25f83a6c4e7", {}, True),
        ("guardian-7c1e94b0d25f83a6c4e7", {"excerpts": False}, False),
    ],
)
def test_a_topic_that_strangers_can_guess_and_read_gets_no_text(server, channel_for, topic, fields, quoted):
    digest = Message("zebra done", text="a zebra", bare=("1 done", "shop"))
    for message in (Message.of([alert_of()]), Message.of([approval_of({"command": "feed zebra"})]), digest):
        assert channels.send(channel_for(server, topic, **fields), message) is None
        assert ("zebra" in str(server.messages(topic)[-1])) is quoted


@pytest.mark.parametrize("channel_for", [native, through_apprise])
@pytest.mark.parametrize("text", ["ошибка 错误 🙂 " * 400, '"\\\t' * 2000])
def test_a_long_message_stays_a_message(server, channel_for, text):
    topic = made_up_topic()
    assert channels.send(channel_for(server, topic), Message("digest", text=text)) is None
    (message,) = server.messages(topic)
    assert (message["message"][:3], "…" in message["message"], "attachment" in message) == (text[:3], True, False)


def test_work_that_passed_is_told_quietly(server):
    for proof in ("passed", "failing"):
        channels.send(native(server, "done"), Message.of([alert_of(Kind.FINISHED, proof=proof)]))
    assert [message["priority"] for message in server.messages("done")] == [2, 4]
