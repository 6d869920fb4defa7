"""The Telegram channel against a stand-in for the Bot API."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from guardian import channels
from guardian.channels import telegram
from guardian.channels.base import DeliveryError
from guardian.channels.message import Message
from guardian.model.answers import Button, Sent, Tap, Words
from guardian.model.asks import Ask
from guardian.model.kinds import Kind
from guardian.model.settings import Channel, Secret
from tests.alerts import alert_of, approval_of
from tests.support import free_port, until
from tests.telegram import OWNER, STRANGER, TOKEN, Telegram

BUTTONS = (Button("Allow", "yes-token", grants=True), Button("Deny", "no-token"))


@pytest.fixture
def bot():
    with Telegram() as server:
        yield server


@pytest.fixture
def channel(bot):
    return Channel("telegram", token=Secret(TOKEN), user=OWNER, api=bot.url)


def plan_of(text):
    return alert_of(Kind.APPROVAL, ask=Ask("ExitPlanMode", whole=True, plan=text))


def asked(channel, command="make deploy"):
    return channels.deliver(channel, replace(Message.of([approval_of({"command": command})]), buttons=BUTTONS))


def test_a_message_has_its_buttons_until_it_is_edited(bot, channel):
    sent = asked(channel)
    assert (bot.texts, bot.buttons()) == ([sent.text], {"Allow": "yes-token", "Deny": "no-token"})
    for _ in range(2):  # an edit that changes nothing is no failure
        assert telegram.edit(channel, sent, "Allowed.") == Sent(sent.id, f"{sent.text}\n\nAllowed.")
    assert (bot.texts, bot.buttons()) == ([f"{sent.text}\n\nAllowed."], {})


def test_the_edit_of_a_deleted_message_comes_as_a_silent_new_one(bot, channel):
    sent = asked(channel)
    bot.messages.clear()
    telegram.edit(channel, sent, "Denied.")
    assert (bot.texts[0].endswith("Denied."), bot.calls[-1][1]["disable_notification"]) == (True, True)


def test_transcript_text_becomes_no_markup_and_no_link(bot, channel):
    live = ["https://example.org/x", "@everyone", "/start", "example.com"]
    asked(channel, f"echo 🙂 <b>*bold*</b> {' '.join(live)}")
    fields = bot.calls[0][1]
    units = fields["text"].encode("utf-16-le")
    code = [units[2 * e["offset"] : 2 * (e["offset"] + e["length"])].decode("utf-16-le") for e in fields["entities"]]
    assert set(live) <= set(code)
    assert ("<b>*bold*</b>" in fields["text"], "parse_mode" in fields) == (True, False)


def test_a_long_message_fits_even_after_an_edit(bot, channel):
    sent = channels.deliver(channel, Message("digest", text="🙂" * 5000))
    assert telegram.edit(channel, sent, "é" * 300).text.startswith(sent.text)


def test_an_ask_is_whole_only_where_all_of_it_is_shown(channel):
    long = approval_of({"command": "echo ab " * 300})
    assert channels.shows_whole(channel, long)
    assert not channels.shows_whole(replace(channel, excerpts=False), long)
    assert not channels.shows_whole(channel, plan_of("a\n" * 4200))


@pytest.mark.parametrize("plan", ["Step 🙂 by step.\n" * 800, "🙂" * 8200], ids=["lines", "one line"])
def test_a_long_plan_comes_whole_in_parts_with_the_buttons_under_the_last(bot, channel, monkeypatch, plan):
    monkeypatch.setattr(telegram, "_GAP_SECONDS", 0)
    message = Message.of([plan_of(plan)])
    assert channels.shows_whole(channel, message.alerts[0])
    sent = channels.deliver(channel, replace(message, buttons=BUTTONS))
    assert [bool(bot.buttons(one)) for one in bot.messages.values()] == [False] * 4 + [True]
    assert (sent.text, sent.text.startswith("shop: waiting for approval (5/5)")) == (bot.texts[-1], True)
    shown = "".join(text.partition("\n\n")[2].removesuffix("…") for text in bot.texts)
    assert plan.strip().replace("\n", "\n  ") in shown
    channels.deliver(channel, replace(message, buttons=BUTTONS[1:]))
    assert "[… cut …]" in bot.texts[5]


def test_no_buttons_follow_a_part_that_was_not_taken(bot, channel):
    bot.script = [(502, "Bad Gateway")]
    error = channels.deliver(channel, replace(Message.of([plan_of("word " * 1000)]), buttons=BUTTONS))
    assert (str(error), bot.texts) == ("HTTP 502", [])


def test_only_the_paired_person_in_their_private_chat_is_heard_and_only_once(bot, channel):
    sent, heard = asked(channel), filter(None, telegram.listen(channel))
    message = bot.message_with("Allow")
    bot.tap("Allow", sender=STRANGER)
    bot.tap("Allow", {**message, "chat": {"id": -5, "type": "group"}})
    bot.write("yes", message, sender=STRANGER)
    bot.write("yes", message, chat={"id": -5, "type": "group"})
    bot.write("yes", message, forward_origin={"type": "user"})
    bot.push(message="no message at all")
    bot.tap("Deny")
    tap = next(heard)
    assert (type(tap), tap.token, tap.message) == (Tap, "no-token", sent)
    telegram.acknowledge(channel, tap, "Denied" * 100)
    bot.write("Use seven percent", message)
    words = next(heard)
    assert (type(words), words.text, words.replies_to) == (Words, "Use seven percent", sent)
    assert len(bot.toasts[0]) <= 200


def test_a_second_listener_is_named(bot, channel):
    first = telegram.listen(channel)
    next(first)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(next, first)
        until(lambda: len(bot.calls) == 2)
        next(telegram.listen(channel))
        with pytest.raises(DeliveryError, match="another program polls this bot"):
            waiting.result()


@pytest.mark.parametrize(
    ("refusal", "words", "refused", "retry_after"),
    [
        ((429, "Too Many Requests", 17), "HTTP 429", False, 17),
        ((403, "Forbidden: bot was blocked by the user"), "has blocked the bot", True, 0),
        ((401, "Unauthorized"), "does not know the bot's token", True, 0),
        ((502, f"Bad Gateway for /bot{TOKEN}"), "HTTP 502", False, 0),
    ],
)
def test_a_failure_is_put_into_words_without_the_token(bot, channel, refusal, words, refused, retry_after):
    bot.script = [refusal]
    error = channels.send(channel, Message.of([alert_of()]))
    assert (words in str(error), error.refused, error.retry_after) == (True, refused, retry_after)
    assert "hunter2" not in str(error)


def test_no_connection_and_another_kind_of_server_are_failures_too(channel, receiver):
    down = channels.send(replace(channel, api=f"http://127.0.0.1:{free_port()}"), Message("test"))
    assert (str(down), down.reached) == ("no connection could be made", False)
    assert "not Telegram's" in str(channels.send(replace(channel, api=receiver.url), Message("test")))


def test_pairing_takes_whoever_sends_the_code_in_private(bot, channel):
    code, unpaired = telegram.pairing_code(), replace(channel, user=None)
    bot.write("/start", sender=STRANGER)
    bot.write(code, sender=STRANGER, chat={"id": -5, "type": "group"})
    assert telegram.pair(unpaired, code, 0) is None
    bot.write(f"/start {code.lower()}")
    assert (telegram.pair(unpaired, code, 10), bot.updates, telegram.bot_name(unpaired)) == (OWNER, [], "demo_bot")
