"""`guardian mute`, from the message that names it to the next day's session."""

import json
import re
import shutil
import subprocess

import pytest

from guardian.model.kinds import Kind
from guardian.model.paths import state_folder
from guardian.store import outbox
from guardian.store.mutes import Mutes, can_mute
from guardian.text.times import HOUR, MINUTE
from tests.alerts import alert_of
from tests.support import configure, logged
from tests.talk import Talk
from tests.test_delivery import Post


@pytest.fixture
def post(home, receiver):
    return Post(home, {"url": receiver.url})


def loop(post, name, error="OperationalError: connection refused", cwd="/srv/shop"):
    Talk(at=post.now - 20, cwd=cwd).fail(5, error).say().save(post.home / "runs" / f"{name}.jsonl")
    post.step(), post.step(5)


def told(receiver):
    return [alert["session"] for alert in receiver.alerts]


def test_a_muted_loop_is_logged_and_not_sent_until_the_mute_is_cleared(post, receiver, guardian, home):
    loop(post, "first")
    assert guardian("mute", receiver.alerts[0]["id"]).status == 0
    loop(post, "again")
    loop(post, "another-error", "KeyError: 'invoice'")
    loop(post, "elsewhere", cwd="/srv/blog")
    assert told(receiver) == ["first", "another-error", "elsewhere"]
    muted = [alert for alert in logged(home) if alert["muted"]]
    assert {alert["session"] for alert in muted} == {"again"}
    assert "looping (loop) in /srv/shop: OperationalError" in guardian("mute", "--list").out
    assert guardian("mute", muted[-1]["id"], "--clear").status == 0
    loop(post, "later")
    assert (told(receiver)[-1], guardian("mute", "--list").out) == ("later", "Nothing is muted.\n")


def test_the_command_in_a_message_works_as_pasted(home, receiver, guardian):
    post = Post(home, {"type": "apprise", "url": receiver.url.replace("http", "json")})
    loop(post, "first")
    words = re.search(r"guardian (mute \w+)", json.loads(receiver.taken[0].body)["message"])[1].split()
    assert "Muted for good: looping" in guardian(*words).out
    assert guardian(*words).status == 0
    assert len(guardian("mute", "--list", "--format", "json").rows) == 1


def test_a_mute_holds_for_what_is_open_or_queued_already(post, receiver, guardian, home):
    receiver.script = [503]
    loop(post, "first")
    guardian("mute", logged(home)[-1]["id"][:6].upper())
    post.step(MINUTE), post.step(5 * HOUR), post.step(25 * HOUR), post.step(5)
    assert (receiver.alerts, outbox.counts(post.store), logged(home)[-1]["muted"]) == ([], {}, True)


def test_a_program_that_heard_an_incident_begin_hears_it_end_though_it_is_muted(post, receiver, guardian):
    loop(post, "first")
    guardian("mute", receiver.alerts[0]["id"])
    loop(post, "again")
    post.step(25 * HOUR), post.step(5)
    assert [(alert["session"], alert["event"]) for alert in receiver.alerts][1:] == [("first", "resolved")]


def test_a_mute_outlives_the_store_and_the_logs(post, receiver, guardian, home):
    loop(post, "first")
    guardian("mute", name := receiver.alerts[0]["id"])
    (home / "runs" / "first.jsonl").unlink()
    for file in state_folder(post.settings).glob("*.[js][sq]*"):
        file.unlink()
    post.restart()
    loop(post, "again")
    assert told(receiver) == ["first"]
    assert "No longer muted" in guardian("mute", name, "--clear").out


def test_a_wait_can_only_be_snoozed(post, guardian, home):
    Talk(at=post.now - 10 * MINUTE).add("approval", text="git push").save(home / "runs" / "s.jsonl")
    post.step()
    refusal = guardian("mute", logged(home)[-1]["id"])
    assert (refusal.status, "guardian snooze s --for 1h" in refusal.err) == (2, True)
    assert not any(can_mute(alert_of(kind)) for kind in (Kind.QUESTION, Kind.GAVE_UP, Kind.LOGIN, Kind.BRAKED))


@pytest.mark.parametrize("words", [[], ["--clear"], ["a"], ["abcdef"], ["abcdef", "--clear"]])
def test_a_mistake_mutes_nothing(home, guardian, words):
    configure(home)
    assert (guardian("mute", *words).status, (home / ".local").exists()) == (2, False)


def test_a_project_is_a_repository_with_its_folders_and_worktrees(home):
    shop, git = home / "shop", [shutil.which("git"), "-c", "user.name=A", "-c", "user.email=a@example.org"]
    for words in (["init", home], ["init", shop], ["-C", shop, "commit", "--allow-empty", "-m", "Start"]):
        subprocess.run([*git, *words], check=True, capture_output=True)
    subprocess.run([*git, "-C", shop, "worktree", "add", home / "fix"], check=True, capture_output=True)
    mutes = Mutes(home)
    for folder in ("shop/api", "notes"):
        mutes.add(alert_of(project=str(home / folder), incident=folder[:4]), 0)
    folders = ["shop", "fix", "shop/.claude/worktrees/a", "notes", "blog", "shop-two"]
    assert [name for name in folders if mutes.covers(alert_of(project=str(home / name)))] == folders[:4]


def test_a_damaged_mute_costs_no_other_and_scrubbing_leaves_no_text(home):
    mutes = Mutes(home)
    mutes.add(alert_of(trouble="a"), 0)
    (home / "guardian.d" / "mutes" / "torn.json").write_bytes(b"\xff{")
    mutes.scrub()
    assert ([mute.subject for mute in mutes.all()], mutes.covers(alert_of(trouble="a"))) == ([""], True)


def test_an_alert_of_an_earlier_release_is_muted_by_its_words(home):
    mutes = Mutes(home)
    mutes.add(alert_of(subject="error: one"), 0)
    later = [("error: one", "a"), ("error: two", "b"), ("error: two", "")]
    covered = [mutes.covers(alert_of(subject=words, incident="later", trouble=trouble)) for words, trouble in later]
    assert covered == [True, False, False]
