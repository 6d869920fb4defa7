"""The launchd agent, against a stand-in for launchctl. No real Mac is involved."""

import os
import plistlib

import pytest

from guardian.install import service
from guardian.install.launchd import Launchd

LAUNCHCTL = """#!/bin/sh
here=$(dirname "$0")
[ "$1" = print ] || echo "$@" >> "$here/calls"
case "$1 $2" in
    "print "*/local.guardian) [ -e "$here/loaded" ] && echo "state = running" ;;
    "print "*) [ ! -e "$here/no-session" ] ;;
    "bootstrap "*) [ ! -e "$here/loaded" ] && [ -e "$3" ] && touch "$here/loaded" ;;
    "bootout "*) (sleep 0.3; rm "$here/loaded") >/dev/null 2>&1 & ;;
esac
"""


@pytest.fixture
def mac(tmp_path, monkeypatch):
    (tmp_path / "launchctl").write_text(LAUNCHCTL)
    (tmp_path / "launchctl").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setattr(service, "manager", Launchd)
    return tmp_path


def test_the_agent_is_installed_replaced_and_removed(mac, guardian, home, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", "/data/my <codex> & co")
    assert "enabled, active" in guardian("service", "install").out
    path = home / "Library" / "LaunchAgents" / "local.guardian.plist"
    agent = plistlib.loads(path.read_bytes())
    assert (agent["Label"], agent["ProgramArguments"][-1], agent["RunAtLoad"]) == ("local.guardian", "run", True)
    assert os.access(agent["ProgramArguments"][0], os.X_OK)
    assert agent["EnvironmentVariables"]["CODEX_HOME"] == "/data/my <codex> & co"
    assert agent["KeepAlive"] == {"SuccessfulExit": False}

    assert guardian("setup", "--yes").status == 0
    assert guardian("uninstall", "--purge", "--yes").status == 0
    domain = f"gui/{os.getuid()}"
    one_life = [f"enable {domain}/local.guardian", f"bootstrap {domain} {path}", f"bootout {domain}/local.guardian"]
    assert (mac / "calls").read_text().splitlines() == one_life * 2
    assert os.listdir(home) == []


def test_without_a_desktop_session_nothing_is_written(mac, guardian, home):
    (mac / "no-session").touch()
    outcome = guardian("service", "install")
    assert (outcome.status, "guardian run" in outcome.err, os.listdir(home)) == (2, True, [])
