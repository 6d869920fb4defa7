"""A resolved alert says how its trouble ended, and nothing is told of what was over before it was asked for."""

import time

import pytest
from msgspec.structs import replace

from guardian.store.cases import Cases
from guardian.text.times import DAY, MINUTE
from tests.support import Watch, configure, logged
from tests.talk import Talk


@pytest.fixture
def path(home):
    return home / "runs/session.jsonl"


def endings(home):
    return [alert["ending"] or alert["kind"] for alert in logged(home) if alert["event"] != "worse"]


def loop(talk):
    return talk.fail()


def block(talk):
    return talk.add("api_error", status=529, text="Overloaded")


def wait(talk):
    return talk.sh("make lint", None).sh("make deploy", None).add("approval", text="make deploy")


@pytest.mark.parametrize(
    ("trouble", "then", "told"),
    [
        (loop, Talk.recover, ["loop", "cleared"]),
        (loop, lambda talk: talk.user("Start the database first.").recover(), ["loop", "user"]),
        (block, lambda talk: talk.say(), ["api_error", "cleared"]),
        (block, lambda talk: talk.user("Try again.").say(), ["api_error", "user"]),
        (block, lambda talk: talk.add("exit"), ["api_error", "closed"]),
        (wait, lambda talk: talk.add("tool_result", id="c1"), ["approval"]),
        (wait, lambda talk: talk.add("tool_result", id="c2"), ["approval", "user"]),
        (wait, lambda talk: talk.add("approval", answered=True), ["approval", "user"]),
        (wait, lambda talk: talk.add("exit"), ["approval", "closed"]),
    ],
)
def test_only_trouble_that_ended_by_itself_is_cleared(home, path, trouble, then, told):
    watch, talk = Watch(home), trouble(Talk(at=time.time() - 30))
    talk.save(path)
    watch.step(3 * MINUTE)
    talk.at = watch.now + 1
    then(talk).save(path)
    watch.step(10)
    assert endings(home) == told


def test_a_wait_with_no_process_in_sight_is_left_unresolved(home, path):
    wait(Talk()).save(path)
    watch = Watch(home)
    watch.step(3 * MINUTE)
    watch.step(DAY)
    assert endings(home) == ["approval", "expired"]


@pytest.mark.parametrize(("trouble", "key"), [(wait, ""), (loop, "an older release's")])
def test_an_incident_goes_on_when_its_key_has_changed(home, path, trouble, key):
    trouble(Talk()).save(path)
    watch = Watch(home)
    watch.step(3 * MINUTE)
    cases = Cases(watch.store, excerpts=True)
    (incident,) = cases.open_incidents()
    incident.alert = replace(incident.alert, key=key)
    cases.save_incidents(str(path), "session", {(incident.alert.state, key): incident})
    assert len(watch.restart()) == len(watch.step(MINUTE)) == 1


def test_switching_on_finished_after_tells_only_of_later_turns(home, path):
    talk = Talk().begin().wait(60).recover().say()
    talk.save(path)
    watch = Watch(home)
    watch.settings = configure(home, alerts={"finished_after": "30s"})
    assert watch.restart() == []
    talk.at = watch.now + 1
    talk.user("Now the tax.").edit("tax.py").wait(60).recover().say().save(path)
    watch.now += 20 * MINUTE
    assert watch.restart() == [("finished", "firing")]
