"""What each release stored must open whole. Add a folder for each release, and never change one."""

import json
import shutil
import subprocess
import time

import pytest

from guardian import config
from guardian.model.reports import Alert, Nudge, Report
from guardian.store.logs import NAMES, Log
from guardian.store.overview import Overview
from tests.support import ROOT, SCRIPTS, logged

RELEASES = sorted((ROOT / "tests" / "released").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def release(request, home, monkeypatch):
    shutil.copytree(request.param / "state", home / ".local/state/guardian")
    monkeypatch.setenv("GUARDIAN_CONFIG", str(request.param / "guardian.yaml"))
    return request.param


def test_its_configuration_and_every_line_of_its_logs_can_be_read(release):
    assert config.load(release / "defaults.yaml").enabled
    for name, kind in zip(NAMES, (Alert, Report, Nudge), strict=True):
        log = Log(release / "state", name)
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
