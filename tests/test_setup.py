"""`guardian setup`, against a real receiver on loopback."""

import io
import json
import re
import time

import pytest

from guardian import channels, config
from guardian.channels import telegram
from guardian.model.paths import default_config
from guardian.text.times import DAY
from tests.homes import put
from tests.support import ROOT, configure
from tests.talk import Talk
from tests.telegram import OWNER, STRANGER, TOKEN, Telegram

FILES = {
    "as config init writes it": (ROOT / "config" / "guardian.yaml").read_text(),
    "as 0.1.0 wrote it": (ROOT / "tests" / "released" / "0.1.0" / "defaults.yaml").read_text(),
    "only comments": "# mine\n",
    "no alerts, no last newline": "# mine\nstate_dir: state  # near",
    "empty alerts": "alerts:  # soon\nretention: {max_age: 3d}\n",
    "empty channels": "alerts:\n  channels:\n  quiet_hours: 22:30-07:00  # night\n",
    "flush list": "alerts:\n  channels:\n  - type: desktop  # here\n    send: all\n# end\n",
    "wide indent": "alerts:\n    channels:\n        - {type: desktop}  # here\nwatch: off\n",
    "flow": "alerts: {channels: [{type: desktop}]}  # short\n",
    "one channel without a list": "alerts:\n  channels: {type: desktop}\n",
    "pasted twice": "alerts:\n  channels: [{type: desktop}]\n# more\nalerts:\n  quiet_hours: 23:00-06:00\n",
    "an anchor": "brake: &on {enabled: true}\nwatch: *on\n",
    "document marks": "---\nwatch: off\n...\n",
    "other case, BOM and CRLF": "\ufeff# mine\r\nAlerts:\r\n  Channels: []\r\n  live_for: 2h\r\n",
}


@pytest.fixture
def ntfy(receiver):
    return receiver.url.replace("http", "ntfy") + "/topic"


@pytest.fixture
def answer(monkeypatch):
    return lambda *lines: monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))


@pytest.fixture
def unsent(monkeypatch):
    """For channels that would leave this machine, or need a desktop."""
    monkeypatch.setattr(channels, "send", lambda channel, message: None)


def files_in(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}


def test_from_nothing_to_a_test_alert_and_again_without_a_change(guardian, home, receiver, ntfy):
    assert guardian("setup", "--notify", ntfy, "--no-service", "--yes").status == 0
    assert json.loads(receiver.taken[0].body)["title"] == "Guardian: test alert"
    (channel,) = config.load(default_config()).alerts.channels
    assert (channel.type, channel.url.value, default_config().stat().st_mode & 0o077) == ("apprise", ntfy, 0)
    before = files_in(home)
    assert guardian("setup", "--notify", ntfy, "--no-service", "--yes").status == 0
    assert guardian("setup", "--no-service", "--yes").status == 0
    assert (files_in(home), len(receiver.taken)) == (before, 3)


@pytest.mark.parametrize("text", FILES.values(), ids=FILES)
def test_the_users_file_keeps_its_settings_and_comments(guardian, receiver, text):
    path = default_config()
    path.parent.mkdir(parents=True)
    path.write_bytes(text.encode())
    before = config.load(path)
    assert guardian("setup", "--notify", receiver.url, "--no-service", "--yes").status == 0
    after, written = config.load(path), path.read_bytes().decode()
    assert after.alerts.channels[:-1] == before.alerts.channels
    assert after.alerts.channels[-1].url.value == receiver.url
    kept = [line for line in text.lstrip("\ufeff").splitlines(keepends=True) if "channels" not in line.lower()]
    assert [line for line in kept if line not in written] == []
    assert written.count("#") == text.count("#")


@pytest.mark.parametrize("address", ["", "hunter2", "nfty://ntfy.sh/hunter2", "http://", "ntfy://a/hunter2 b", "$URL"])
def test_a_bad_address_is_named_as_the_cause_and_changes_nothing(guardian, home, address):
    outcome = guardian("setup", "--notify", address, "--hooks", "--yes")
    assert (outcome.status, list(home.iterdir())) == (2, [])
    assert "address" in outcome.err
    assert "hunter2" not in outcome.err


def test_a_failed_test_or_a_broken_file_changes_nothing(guardian, home, receiver, ntfy):
    (home / ".claude").mkdir()
    receiver.script = [403]
    outcome = guardian("setup", "--notify", ntfy, "--hooks", "--yes")
    assert (outcome.status, "HTTP 403" in outcome.err, files_in(home)) == (2, True, {})
    configure(home)
    default_config().write_text("alerts: {stalled_after: soon}\n")
    before = files_in(home)
    outcome = guardian("setup", "--notify", ntfy, "--hooks", "--yes")
    assert (outcome.status, "stalled_after" in outcome.err, files_in(home)) == (2, True, before)


def test_it_asks_where_alerts_go_and_before_each_hook(guardian, home, receiver, answer):
    (home / ".claude").mkdir(), (home / ".codex").mkdir()
    assert guardian("setup", "--no-service", "--yes").status == 0
    assert files_in(home) == {}
    answer(receiver.url, "", "maybe", "Y", "")
    assert guardian("setup", "--no-service").status == 0
    hooked = (home / ".claude" / "settings.json").exists(), (home / ".codex" / "hooks.json").exists()
    assert (len(receiver.taken), hooked) == (1, (True, False))
    settings = config.load(default_config())
    assert (settings.digests, settings.alerts.finished_after) == ((), None), "silence agrees to nothing"
    assert guardian("setup", "--no-service", "--hooks", "--yes").status == 0
    assert "guardian" in (home / ".codex" / "hooks.json").read_text()


def test_telegram_is_paired_with_whoever_sends_the_code_and_enter_accepts_the_rest(guardian, home, answer, monkeypatch):
    (home / ".claude").mkdir()
    monkeypatch.setattr(telegram, "pairing_code", lambda: "ABCD2345")
    with Telegram() as bot:
        bot.write("/start WRONG234", sender=STRANGER), bot.write("/start ABCD2345")
        answer("telegram", TOKEN, "", "", "", "")
        outcome = guardian("setup", "--no-service", "--server", bot.url)
        assert (outcome.status, bot.texts[0].startswith("Guardian: test alert")) == (0, True)
        before = files_in(home)
        answer(TOKEN)
        assert guardian("setup", "--no-service", "--yes", "--notify", "telegram").status == 0
    settings = config.load(default_config())
    (channel,), (digest,) = settings.alerts.channels, settings.digests
    assert (channel.user, channel.answers, files_in(home)) == (OWNER, True, before)
    assert (settings.alerts.finished_after, str(digest.schedule)) == (600, "0 7 * * *")
    assert ("t.me/demo_bot?start=ABCD2345" in outcome.out, "█" in outcome.out, TOKEN in outcome.out) == (
        True,
        True,
        False,
    )
    summary = outcome.out.partition("What will reach you")[2]
    assert [part for part in ("10m or more", "daily at 07:00", "buttons to allow") if part not in summary] == []


def test_a_topic_is_made_up_once_and_an_open_one_promises_no_allow(guardian, home, receiver):
    words = ("setup", "--no-service", "--yes", "--notify", "ntfy", "--server", receiver.url, "--answers")
    out = guardian(*words).out
    assert guardian(*words).status == 0
    (channel,) = config.load(default_config()).alerts.channels
    assert re.fullmatch(rf"{receiver.url}/guardian-[0-9a-f]{{32}}", channel.url.value)
    assert (channel.answers, channel.url.value in out, "buttons to deny" in out) == (True, True, True)


def test_a_topic_that_strangers_can_guess_is_replaced_if_the_user_agrees(guardian, ntfy, answer):
    answer(ntfy, "y")
    assert guardian("setup", "--no-service").status == 0
    assert [channel.type for channel in config.load(default_config()).alerts.channels] == ["ntfy"]
    assert "no text from the transcripts" in guardian("setup", "--no-service", "--yes", "--notify", ntfy).out


def test_the_address_that_earlier_releases_suggested_gets_tls(guardian, unsent):
    put(default_config(), 'alerts:\n  channels:\n    - {type: apprise, url: "ntfy://ntfy.sh/mine"}  # phone\n')
    assert "FAIL channel apprise: its address is public and has no TLS" in guardian("doctor").out
    guardian("setup", "--no-service", "--yes")
    assert '"ntfys://ntfy.sh/mine"} # phone' in default_config().read_text()
    assert "FAIL channel" not in guardian("doctor").out


@pytest.mark.parametrize("text", FILES.values(), ids=FILES)
def test_finished_turns_and_the_digest_can_be_set_and_moved_in_any_file(guardian, unsent, text):
    put(default_config(), text)
    for after, at in (("5 min", "6:30"), ("1h", "08")):
        assert guardian("setup", "--no-service", "--yes", "--finished-after", after, "--digest", at).status == 0
    settings = config.load(default_config())
    assert (settings.alerts.finished_after, str(settings.digests[-1].schedule)) == (3600, "0 8 * * *")
    assert default_config().read_text().count("#") == text.count("#")


@pytest.mark.parametrize("first", ["[{type: desktop}]", "{type: desktop}", "[]"])
@pytest.mark.parametrize("second", ["[{type: ntfy, url: URL}]", "{type: ntfy, url: URL}"])
def test_answers_are_switched_on_where_channels_were_pasted_twice(guardian, unsent, receiver, first, second):
    second = second.replace("URL", f"'{receiver.url}/topic'")
    put(default_config(), f"alerts:\n  channels: {first}\nalerts:\n  channels: {second}\nalerts:\n  live_for: 2h\n")
    assert guardian("setup", "--no-service", "--yes", "--answers").status == 0
    assert [channel.type for channel in config.load(default_config()).alerts.channels if channel.answers] == ["ntfy"]


def test_answers_need_a_channel_that_takes_them(guardian, home, receiver):
    outcome = guardian("setup", "--no-service", "--yes", "--answers", "--notify", receiver.url)
    assert (outcome.status, "--notify telegram" in outcome.err, files_in(home)) == (2, True, {})


def test_it_shows_the_agents_and_what_the_last_week_would_have_sent(guardian, home):
    configure(home)
    Talk(at=time.time() - 2 * DAY).fail().say().save(home / "runs" / "recent.jsonl")
    Talk(at=time.time() - 20 * DAY, cwd="/srv/old").fail().say().save(home / "runs" / "old.jsonl")
    out = guardian("setup", "--no-service", "--yes").out
    assert "runs: 2 transcripts" in out
    assert "1 session would have sent you 1 alert." in out
    assert ("shop: looping" in out, "old:" in out) == (True, False)


def test_without_a_service_manager_the_rest_is_done_and_the_fault_is_told(guardian, ntfy):
    outcome = guardian("setup", "--notify", ntfy, "--yes")
    assert (outcome.status, "guardian run" in outcome.out, default_config().exists()) == (1, True, True)
