"""What is known of an address without sending to it."""

import pytest

from guardian.channels.exposure import fault_of, has_guessable_topic, is_cleartext
from guardian.channels.topics import is_guessable, made_up_topic
from guardian.model.settings import Channel, Secret


@pytest.mark.parametrize(
    "name",
    """alerts a-topic-of-your-own guardian-alerts-for-my-laptop MyGuardianAlerts2026 GUARDIAN_ALERTS_PRODUCTION
    nightshiftstrengthsalerts abcdefghijklmnopqrstuvwxyz 12345678901234567890 qwertyuiopasdfghjkl guardian-a7f3
    a1a1a1a1a1a1a1a1a1a1a1a1 guardian-2026-12-31-alerts k8s-prod-eu-west-1-alerts""".split(),
)
def test_words_dates_and_patterns_can_be_guessed_at_any_length(name):
    assert is_guessable(name)


def test_random_names_cannot():
    names = ["x7Kq9ZpL2mWv4Hd8", "guardian-3f2b8c1e-9a4d-4e7b-b6c5-1d2e3f4a5b6c", made_up_topic()]
    assert not any(map(is_guessable, names))


@pytest.mark.parametrize(
    ("type", "url", "cleartext", "guessable"),
    [
        ("apprise", "ntfy://ntfy.example.org/alerts", True, True),
        ("apprise", "ntfys://ntfy.example.org/x7Kq9ZpL2mWv4Hd8/alerts", False, True),
        ("apprise", "ntfy://alerts", False, True),
        ("apprise", "ntfy://192.168.1.5/x7Kq9ZpL2mWv4Hd8", False, False),
        ("apprise", "gotify://push.example.org/token", True, False),
        ("apprise", "slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7F", False, False),
        ("ntfy", "HTTP://me:secret@ntfy.example.org:8080/path/alerts/", True, True),
        ("ntfy", "http://nas.local/x7Kq9ZpL2mWv4Hd8", False, False),
        ("webhook", "https://ntfy.sh/alerts", False, True),
        ("webhook", "http://example.org/alerts", True, False),
        ("alertmanager", "http://[::1]:9093", False, False),
    ],
)
def test_an_address_shows_who_else_could_read_it(type, url, cleartext, guessable):
    channel = Channel(type, url=Secret(url))
    assert (is_cleartext(channel), has_guessable_topic(channel), fault_of(channel)) == (cleartext, guessable, None)


@pytest.mark.parametrize(
    ("type", "url", "words"),
    [
        ("apprise", f"tgram://123456789:hunter2{'a' * 28}", "chat's id"),
        ("apprise", "nonsense://hunter2", "does not understand"),
        ("ntfy", "https://hunter2.example.org", "https://SERVER/TOPIC"),
        ("ntfy", "https://example.org/hunter2 and more", "https://SERVER/TOPIC"),
    ],
)
def test_what_is_wrong_with_an_address_is_said_without_quoting_it(type, url, words):
    fault = fault_of(Channel(type, url=Secret(url)))
    assert (words in fault, "hunter2" in fault) == (True, False)
