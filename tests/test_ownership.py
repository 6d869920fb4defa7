"""Guardian deletes or replaces only what it can show that it made, and what it writes is private."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from guardian import config
from guardian.hook import own, signals
from guardian.install import service
from guardian.live.signs import hook_signal
from guardian.model.paths import default_config, recordings_folder
from guardian.recorders import Recorder
from guardian.store.folder import claim
from tests.homes import contents, put
from tests.support import ROOT, configure

SESSION = "7f3c2a10-5b1e-4c7a-9d2f-0a1b2c3d4e5f"


@pytest.fixture
def shared(home):
    put(default_config(), "state_dir: ~/shared\ndiscover: false\n")
    (home / "shared").mkdir(0o755)
    return home / "shared"


def test_upkeep_and_purge_leave_a_shared_state_folder_as_it_was(guardian, shared):
    names = ("mailbox/planner/1.json", "signals/prices.json", "alerts.jsonl.1", "checks.jsonl.bak", "store.sqlite.old")
    for name in names:
        put(shared / name, days_old=40)
    (shared / "mailbox" / SESSION).mkdir()
    put(shared / "alerts.jsonl.1798697585", days_old=40)
    before = contents(shared)
    assert guardian("run", "--once").status == 0
    assert (shared / "store.sqlite").exists()
    assert guardian("purge").status == 0
    assert (contents(shared), shared.stat().st_mode & 0o777) == (before, 0o755)


@pytest.mark.parametrize("name", ["alerts.jsonl", "daemon.lock", "store.sqlite", "nudges.jsonl.202612310"])
def test_a_file_of_the_users_with_one_of_our_names_is_neither_written_nor_purged(guardian, shared, name):
    if name == "store.sqlite":
        with closing(sqlite3.connect(shared / name)) as database:
            database.execute("CREATE TABLE orders (id)")
    else:
        put(shared / name, '{"price": 3}\n')
    before = contents(shared)
    outcome = guardian("run", "--once")
    assert (outcome.status, f"{name} is not Guardian's" in outcome.err) == (2, True)
    guardian("status"), guardian("doctor"), guardian("purge")
    assert contents(shared) == before


def test_an_earlier_releases_folder_is_taken_over_with_its_brake_and_prompt_and_made_private(guardian, shared):
    shutil.copytree(ROOT / "tests" / "released" / "0.2.0" / "state", shared, dirs_exist_ok=True)
    put(shared / "mailbox" / SESSION / "brake.json", "{}")
    put(shared / "signals" / f"{SESSION}.json", json.dumps({"status": "approval", "agent": [7, 1], "ancestors": []}))
    claim(config.load(default_config()))
    assert (shared / own.FOLDER / "mailbox" / SESSION / "brake.json").read_text() == "{}"
    signal = hook_signal(signals.path_of(str(shared), SESSION))
    assert (signal.agent, len(signal.dialogs)) == (7, 1)
    assert [path.name for path in shared.iterdir() if path.is_dir()] == [own.FOLDER]
    assert {path.stat().st_mode & 0o077 for path in shared.iterdir()} == {0}
    guardian("purge")
    assert contents(shared) == {}


def test_only_the_recorders_own_files_expire_or_are_purged(guardian, home):
    configure(home)
    old, new = Recorder(), Recorder()
    old.user("Add it up."), new.user("Add it up.")
    put(old.path, old.path.read_text(), days_old=40)
    theirs = {put(recordings_folder() / name, days_old=40) for name in ("mine.jsonl", f"{SESSION}.jsonl")}
    guardian("run", "--once")
    assert set(recordings_folder().iterdir()) == {new.path, *theirs}
    guardian("purge")
    assert set(recordings_folder().iterdir()) == theirs


def test_another_programs_unit_is_neither_replaced_nor_removed(guardian):
    unit = put(service.manager().path, "[Service]\nExecStart=/opt/ggshield/guardian run\n")
    assert "is not Guardian's" in guardian("service", "install").err
    guardian("uninstall", "--yes")
    assert unit.read_text() == "[Service]\nExecStart=/opt/ggshield/guardian run\n"


def test_config_init_writes_through_no_link_and_over_no_file(guardian, home):
    default_config().parent.mkdir(parents=True)
    default_config().symlink_to(home / "unmounted.yaml")
    assert (guardian("config", "init").status, (home / "unmounted.yaml").exists()) == (2, False)


def test_a_write_is_private_even_over_an_open_file(home):
    put(home / "file").chmod(0o666)
    own.write(str(home / "file"), b"new")
    assert (contents(home), (home / "file").stat().st_mode & 0o777) == ({home / "file": b"new"}, 0o600)
