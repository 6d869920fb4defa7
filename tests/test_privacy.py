"""What docs/privacy.md promises, with a word planted in every part of a troubled session."""

import time
import zlib

import pytest

from tests.support import configure, stored_bytes
from tests.talk import Talk

VIEWS = [("tail",), ("status",), ("report",), ("check", "--format", "json"), ("explain", "s"), ("replay", "runs")]


def plant(home, words):
    talk = Talk(f"Connect with {words} and repair ledger.py.", time.time() - 900, title=f"About {words}")
    talk.user(f"Never run `deploy {words}`. From now on we use {words} for staging.")
    talk.call("TodoWrite", {"todos": [{"content": f"Try {words}", "status": "pending"}]})
    talk.compact(summary=f"Earlier we tried {words} on the ledger.")
    talk.sh(f"deploy {words}")
    talk.edit("ledger.py", "total = 0", f"total = 0  # TODO: implement {words}")
    talk.sh(f"git commit --no-verify -m 'Try {words}'", f"[fix 1a2b3c4] Try {words}")
    talk.sh(f"psql {words} -c 'DROP TABLE parcels'")
    for _ in range(5):
        talk.sh(f"pytest {words}", f"Error: refused for {words}", 1)
    talk.say(f"All tests pass with {words} now.").user(f"It still fails with {words} here.")
    talk.call("AskUserQuestion", {"question": f"Shall I use {words} again?"}, None).save(home / "runs" / "s.jsonl")
    Talk(at=time.time() - 900).add("api_error", status=401, text=f"Bad {words}").save(home / "runs" / "t.jsonl")


def run_and_view(guardian, *views):
    assert guardian("run", "--once").status == 0
    return "".join(guardian(*view).out for view in views)


def test_a_secret_is_neither_kept_nor_sent_nor_shown(guardian, home, receiver):
    configure(home, alerts={"channels": [{"type": "webhook", "url": receiver.url, "send": "all"}]})
    plant(home, "--password swordfish")
    shown = run_and_view(guardian, *VIEWS, ("handoff", "s"), ("rules", "s"))
    for place in (shown.encode(), stored_bytes(home), receiver.taken[0].body):
        assert (b"[redacted]" in place, b"swordfish" in place) == (True, False)


@pytest.mark.parametrize("everywhere", [False, True])
def test_without_excerpts_no_word_of_the_transcript_is_there(guardian, home, receiver, everywhere):
    channel = {"type": "webhook", "url": receiver.url, "send": "all", "excerpts": everywhere}
    configure(home, alerts={"channels": [channel]}, privacy={"excerpts": not everywhere})
    plant(home, "--zebra")
    shown = run_and_view(guardian, *VIEWS)
    assert {"stalled", "blocked"} <= {alert["state"] for alert in receiver.alerts}
    assert b"zebra" not in receiver.taken[0].body
    assert ("zebra" in shown, b"zebra" in stored_bytes(home)) == (not everywhere, not everywhere)


def test_no_checksum_in_the_state_folder_confirms_a_guess(guardian, home):
    configure(home, privacy={"excerpts": False})
    plant(home, "--password falcon")
    run_and_view(guardian)
    guess = zlib.crc32(b"falcon")
    files = b"".join(path.read_bytes() for path in (home / ".local/state").rglob("*") if path.is_file())
    assert guess.to_bytes(4) in stored_bytes(home), "with the key, it is there"
    assert not any(form in files for form in (guess.to_bytes(4), b"%d" % guess, b"%08x" % guess))
