"""What heads `status`, what it and `doctor` admit to, and which session a word names."""

import json
import os
import time
from argparse import Namespace
from contextlib import contextmanager

import pytest

from guardian import __version__, config
from guardian.cli.inputs import Inputs
from guardian.hook import lock
from guardian.model.paths import default_config, variables_file
from guardian.store.database import Store
from guardian.store.folder import claim
from guardian.store.health import ChannelHealth, Health
from guardian.text.times import DAY, HOUR, stamp
from tests.clients import Claude
from tests.homes import put
from tests.support import configure
from tests.talk import Talk

CHANNEL = "discover: false\nalerts: {channels: [{type: command, command: [cat]}]}\n"


@pytest.fixture
def runs(home):
    configure(home)
    return home / "runs"


def line(guardian):
    return guardian("status", "--format", "line").out.strip().removesuffix(", not watching")


def test_work_is_told_with_its_task_and_its_proof_before_the_scores(guardian, runs):
    Talk(cwd="/srv/api").begin().sh("pytest", "1 failed, 4 passed", 1).save(runs / "a.jsonl")
    Talk(cwd="/srv/docs").begin().sh("pytest", "5 passed").say().save(runs / "b.jsonl")
    out = guardian("status").out
    parts = (
        "No agent needs you",
        "api: working",
        "Task: Repair",
        "checks failing",
        "docs: done",
        "checks passed",
        "Load",
    )
    assert [out.index(part) for part in parts] == sorted(out.index(part) for part in parts)


def test_trouble_in_a_finished_turn_heads_nothing_but_a_question_does(guardian, runs):
    Talk(cwd="/srv/old").fail().say("I have written down what I found.").save(runs / "old.jsonl")
    assert (line(guardian), guardian("jump").out) == ("1 idle", "No agent needs you.\n")
    assert "old: looping" in guardian("status").out.partition("Open alerts")[2]
    Talk(cwd="/srv/docs", at=time.time() - 300).begin().say("Done. Shall I push it?").save(runs / "offers.jsonl")
    assert line(guardian) == "2 idle"
    Talk(cwd="/srv/billing").say("Should I round half even, or half up?").save(runs / "asks.jsonl")
    assert line(guardian).startswith("billing: asking you a question")


def test_snoozed_and_muted_trouble_heads_nothing_and_is_still_listed(guardian, runs):
    Talk(cwd="/srv/shop", at=time.time() - 200).fail().save(runs / "one.jsonl")
    Talk(cwd="/srv/api").fail().save(runs / "two.jsonl")
    guardian("run", "--once")
    guardian("snooze", "shop", "--for", "1h")
    assert (line(guardian).startswith("api: looping"), "more" in line(guardian)) == (True, False)
    alert = next(row for row in guardian("tail", "--format", "json").rows if row["session"] == "two")
    guardian("mute", alert["id"])
    assert (line(guardian), guardian("jump").out) == ("2 working", "No agent needs you.\n")
    out = guardian("status").out
    assert ("shop: looping · snoozed" in out, "api: looping · muted" in out) == (True, True)


def test_an_agent_that_has_waited_for_days_shows_without_the_daemon(guardian, home):
    claude = Claude(home)
    claude.ago = 3 * DAY
    claude.begin().says("waiting", "permission prompt")
    shown = line(guardian)
    claude.kill()
    assert shown == "shop, fix/login: waiting for approval 3d"


@contextmanager
def as_daemon(health, channel):
    """Holds the lock, over a store that says this."""
    folder = claim(config.load(put(default_config(), CHANNEL)))
    with Store(folder) as store:
        health.save(store), channel.save(store, "command")
    descriptor = lock.acquire(str(folder))
    yield
    os.close(descriptor)


@pytest.mark.parametrize(
    ("health", "channel", "brief", "failure"),
    [
        ({}, {}, "no agents", None),
        ({}, {"error": "HTTP 500"}, "channel failing", "channel command: HTTP 500"),
        ({}, {"held_until": time.time() + DAY}, "alert held", "channel command: an urgent alert is held"),
        ({}, {"held_until": time.time() - HOUR}, "no agents", None),
        ({}, {"deaf": "another program polls"}, "not listening", "channel command: not listening"),
        ({"version": "0.0.1"}, {}, "old daemon", "daemon: outdated"),
        ({"config_error": "line 3"}, {}, "edit refused", "daemon: it refused an edit"),
        ({"problems": {"metrics": "port taken"}}, {}, "see guardian doctor", "daemon: metrics"),
    ],
)
def test_the_line_and_doctor_name_what_does_not_work(guardian, health, channel, brief, failure):
    with as_daemon(Health(**{"version": __version__, **health}), ChannelHealth(**channel)):
        assert line(guardian) == brief
        failures = [row[5:] for row in guardian("doctor").out.splitlines() if row.startswith("FAIL")]
    assert [row[: len(failure or "")] for row in failures if not row.startswith("sources")] == [failure] * bool(failure)


def test_the_line_tells_of_a_blind_session_and_of_a_broken_configuration(guardian, runs):
    talk = Talk()
    for number in range(30):
        talk.add(f"novel{number}")
    talk.save(runs / "new.jsonl")
    assert "1 blind" in line(guardian)
    default_config().write_text("alerts: [")
    assert line(guardian) == "bad configuration"


def test_a_rule_file_that_cannot_be_read_is_named(guardian, home):
    put(home / "shop" / "CLAUDE.md").write_bytes("- Never run `git push`.".encode("utf-16"))
    row = {"type": "user", "uuid": "u1", "sessionId": "s1", "cwd": str(home / "shop"), "timestamp": stamp(time.time())}
    put(
        home / ".claude/projects/-shop/s1.jsonl",
        json.dumps(row | {"message": {"role": "user", "content": "Go."}}) + "\n",
    )
    assert "rules unread" in line(guardian)
    assert f"FAIL rules: {home}/shop/CLAUDE.md: it is not in UTF-8" in guardian("doctor").out


@pytest.mark.parametrize(
    ("text", "failure"),
    [
        ("watch: off\nchecks: []", "neither watches"),
        ("digests: [{name: morning, schedule: '@daily'}]", "no channel takes it"),
        ("heartbeat: {url: 'http://ping.example.org/x'}", "no TLS"),
        ("heartbeat: {url: {env: UNSET_URL}}", "UNSET_URL"),
        ("alerts: {channels: [{type: ntfy, url: 'http://127.0.0.1:1/x', answers: true}]}", "Allow and Deny cannot"),
    ],
)
def test_doctor_fails_settings_that_are_valid_and_do_not_work(guardian, home, text, failure):
    put(default_config(), text), (home / ".claude").mkdir()
    assert any(row.startswith("FAIL") and failure in row for row in guardian("doctor").out.splitlines())


def test_doctor_finds_the_variables_that_the_service_would(guardian, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    put(default_config(), "alerts: {channels: [{type: webhook, url: {env: HOOK_URL}}]}")
    put(variables_file(), '# mine\r\nHOOK_URL="http://hooks.example.org/x"\r\n')
    assert "FAIL channel webhook: its address is public and has no TLS" in guardian("doctor").out


def named(word):
    return Inputs(config.load(default_config()), Namespace()).session(word)[1].session.id


def test_a_name_means_a_project_before_the_start_of_an_id_or_a_file(runs, home):
    old = Talk(cwd="/srv/db", at=time.time() - 3 * DAY).save(runs / "7f3c2a10.jsonl")
    os.utime(old, (time.time() - 3 * DAY,) * 2)
    Talk(cwd=str(home / "shop"), branch="7f").save(runs / "db41e9c2.jsonl")
    put(home / "db", "a program")
    words = {"db": "7f3c2a10", "DB": "7f3c2a10", "db4": "db41e9c2", "7f": "db41e9c2", "~/shop/": "db41e9c2"}
    assert {word: named(word) for word in words} == words


@pytest.mark.parametrize("width", [45, 80, 160])
def test_the_ids_that_status_shows_are_accepted(guardian, runs, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    ids = {"shop": "01a2ca7d-219c-7de0-a908-312d8d04009c", "api": "01a2ca7d-219c-7ff0-a908-312d8d04009c"}
    for project, session in ids.items():
        Talk(cwd=f"/srv/{project}").save(runs / f"{session}.jsonl")
    rows = [row.split() for row in guardian("status").out.splitlines() if ": working" in row]
    assert {row[0].rstrip(":"): named(row[-1]) for row in rows} == ids
