import gc
import json
import os
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from guardian import cli
from guardian.formats import KNOWN
from guardian.session.session import Session
from tests.support import Daemon, Receiver

settings.register_profile(
    "quick", max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each process that a test starts compiles all of Guardian anew


def pytest_xdist_auto_num_workers():
    """Tests of real processes spend much of their time waiting."""
    return min(2 * os.cpu_count(), 8)


def pytest_collection_finish():
    """Thousands of tests stay in memory, and the collector would go through them again and again."""
    gc.freeze()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test may see the real agents, settings, desktop or proxies of whoever runs it."""
    overrides = {name for format in KNOWN for place in format.homes for name, _ in place.overrides}
    for name in list(os.environ):
        personal = name.startswith(("XDG_", "DBUS_", "NOTIFY_")) or name.lower().endswith("_proxy")
        if personal or name in {*overrides, "GUARDIAN_CONFIG", "FORCE_COLOR", "NO_COLOR", "COLUMNS"}:
            monkeypatch.delenv(name)
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture(autouse=True)
def faults_raise(request, monkeypatch):
    """Guardian outlives a fault in a tracker, but a test must not."""

    def fail(session, error):
        pytest.fail(f"a tracker failed: {error!r}")

    if "tolerant" not in request.keywords:
        monkeypatch.setattr(Session, "note_fault", fail)


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.split("\n") if line]


@pytest.fixture
def guardian(capfd):
    def run(*words):
        try:
            status = cli.main([str(word) for word in words])
        except SystemExit as refusal:
            status = refusal.code
        return Outcome(status, *capfd.readouterr())

    return run


@pytest.fixture
def daemon(home):
    process = Daemon(home)
    yield process
    process.kill()
    assert "Traceback" not in process.output


@pytest.fixture
def receiver():
    with Receiver() as server:
        yield server
