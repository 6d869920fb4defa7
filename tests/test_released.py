"""What each release stored must open whole. Add a folder for each release, and never change one."""

import json
import os
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

from guardian import config
from guardian.errors import UserError
from guardian.hook import lock
from guardian.model.answers import Answered
from guardian.model.reports import Alert, Nudge, Report
from guardian.store.database import OutdatedDaemonError, Store
from guardian.store.logs import Log
from guardian.store.mutes import Mutes
from guardian.store.overview import Overview
from guardian.store.turns import Turns
from tests.support import ROOT, SCRIPTS, logged

RELEASES = sorted((ROOT / "tests" / "released").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def release(request, home, monkeypatch):
    shutil.copytree(request.param / "state", home / ".local/state/guardian")
    monkeypatch.setenv("GUARDIAN_CONFIG", str(request.param / "guardian.yaml"))
    return request.param


def test_its_configuration_and_every_line_of_its_logs_can_be_read(release):
    assert config.load(release / "defaults.yaml").enabled
    kinds = {"alerts": Alert, "checks": Report, "nudges": Nudge, "answers": Answered}
    for path in release.glob("state/*.jsonl"):
        log, kind = Log(path.parent, path.stem), kinds[path.stem]
        assert len(list(log.records(kind))) == len(log.path.read_text().splitlines()) > 0


def test_its_store_shows_its_sessions_incidents_snooze_and_outbox(release):
    view = Overview.read(config.load(release / "guardian.yaml"), time.time())
    assert {report.session for report in view.reports} == {alert.session for alert in view.alerts} == {"loop", "full"}
    assert (list(view.snoozes), view.waiting) == (["full"], {"phone": 1})


def test_the_daemon_takes_up_where_it_left_off(release, home, receiver, monkeypatch):
    """The transcripts are gone, so it sends what was waiting and closes what was open."""
    monkeypatch.setenv("PHONE_URL", receiver.url)
    before = [json.loads(line) for line in (release / "state" / "alerts.jsonl").read_text().splitlines()]
    subprocess.run([SCRIPTS / "guardian", "run", "--once"], check=True)
    old, new = logged(home)[: len(before)], logged(home)[len(before) :]
    assert old == before
    assert {(alert["incident"], alert["event"]) for alert in new} == {(alert["incident"], "resolved") for alert in old}
    assert new[0]["seq"] > old[-1]["seq"]
    assert [alert["event"] for alert in receiver.alerts] == ["firing", "resolved"]


@pytest.mark.parametrize("release", RELEASES[2:], ids=lambda release: release.name, indirect=True)
def test_its_mutes_and_turn_records_can_be_read(release, home):
    folder = home / ".local/state/guardian"
    assert [(mute.kind, mute.project) for mute in Mutes(folder).all()] == [("context_full", "/srv/shop")]
    with Store(folder) as store:
        assert [record.outcome for record in Turns(store, excerpts=True).of("/srv/home/runs/full.jsonl")] == ["done"]


def shape_of(folder):
    with closing(sqlite3.connect(folder / "store.sqlite")) as store:
        return store.execute("PRAGMA user_version").fetchone()[0], set(store.execute("SELECT name FROM sqlite_master"))


def test_its_store_is_raised_to_the_shape_of_a_new_one(release, home):
    for folder in (home / ".local/state/guardian", home):
        Store(folder).close()
    assert shape_of(home / ".local/state/guardian") == shape_of(home)


def test_a_store_is_left_alone_while_an_earlier_daemon_works_on_it(home):
    folder = shutil.copytree(RELEASES[1] / "state", home / "state")
    before, held = shape_of(folder), lock.acquire(str(folder))
    with pytest.raises(OutdatedDaemonError, match="guardian setup"):
        Store(folder)
    os.close(held)
    assert shape_of(folder) == before


def test_another_programs_database_is_not_taken_for_an_old_store(home):
    with closing(sqlite3.connect(home / "store.sqlite")) as theirs:
        theirs.executescript("CREATE TABLE sessions (cart); PRAGMA user_version = 1;")
    before = (home / "store.sqlite").read_bytes()
    with pytest.raises(UserError, match="not Guardian's"):
        Store(home)
    assert (home / "store.sqlite").read_bytes() == before
