import io
import json
import os
from datetime import UTC, datetime

import pytest

from guardian.install import skill
from guardian.install.hooks import AgentSettings
from guardian.model.paths import default_config
from tests.homes import contents, put
from tests.support import SCRIPTS, configure


def test_after_setup_and_uninstall_the_home_is_as_it_was(guardian, home, receiver):
    put(home / ".claude" / "settings.json", '{"model":"big"}').chmod(0o644)
    put(home / ".gemini" / "settings.json", '// mine\r\n{\r\n\t"ui": {}\r\n}')
    (home / ".codex").mkdir()
    before = contents(home)
    assert guardian("setup", "--hooks", "--yes", "--no-service", "--notify", receiver.url).status == 0
    assert guardian("hook", "install", "hermes").status == 0
    assert guardian("uninstall", "--purge", "--yes").status == 0
    assert contents(home) == before
    assert (home / ".claude" / "settings.json").stat().st_mode & 0o777 == 0o644


def test_the_hooks_of_an_earlier_release_go_as_cleanly(guardian, home):
    hook = {"type": "command", "command": f"/gone/bin/guardian-hook {home}/.local/state/guardian", "timeout": 10}
    hooked = json.dumps({"model": "big", "hooks": {"PermissionRequest": [{"hooks": [hook]}]}}, indent=2)
    settings = put(home / ".claude" / "settings.json", hooked)
    put(home / ".claude" / "settings.json.before-guardian", '{ "model": "big" }')
    put(home / ".codex" / "hooks.json", json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}}))
    guardian("setup", "--yes", "--no-service")
    assert str(SCRIPTS) in settings.read_text()
    guardian("uninstall", "--purge", "--yes")
    assert contents(home) == {home / ".claude": False, home / ".codex": False, settings: b'{ "model": "big" }'}


@pytest.mark.parametrize("typed", ["", "\n", "n\n"])
def test_without_a_yes_nothing_changes(guardian, home, monkeypatch, typed):
    guardian("hook", "install", "codex"), guardian("config", "init")
    before = contents(home)
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    outcome = guardian("uninstall", "--purge")
    assert (outcome.status, str(default_config()) in outcome.out, contents(home)) == (2, True, before)


def test_the_daemon_is_stopped_and_only_purge_deletes_data(guardian, home, daemon):
    configure(home)
    daemon.start()
    assert "Stopped the daemon" in guardian("uninstall", "--yes").out
    assert (default_config().exists(), (home / ".local/state/guardian/store.sqlite").exists()) == (True, True)
    theirs = put(default_config().with_name("notes.txt"))
    put(default_config().with_name("env"))
    assert guardian("uninstall", "--yes", "--purge").status == 0
    assert [path for path in home.rglob("*") if path.is_file() and "daemon" not in path.name] == [theirs]


def test_a_skill_goes_unless_it_was_edited(guardian, home):
    ours = put(home / ".claude/skills/guardian/SKILL.md", skill.content().decode())
    edited = put(home / ".hermes/skills/guardian/SKILL.md", skill.content().decode() + "Also: be brief.\n")
    assert str(edited) in guardian("uninstall", "--yes").out
    assert (ours.parent.exists(), edited.exists()) == (False, True)


def test_one_broken_file_does_not_keep_the_other_hooks_in(guardian, home):
    guardian("hook", "install", "codex")
    put(home / ".claude" / "settings.json", "{"), put(default_config(), "alerts: [")
    outcome = guardian("uninstall", "--purge", "--yes")
    assert (outcome.status, (home / ".codex").exists(), default_config().exists()) == (1, False, True)


def test_it_names_the_running_agents_that_had_the_hook(guardian, home):
    row = {"type": "user", "uuid": "u1", "sessionId": "s1", "cwd": "/srv/shop", "parentUuid": None}
    row |= {"timestamp": datetime.now(UTC).isoformat(), "message": {"role": "user", "content": "Add invoices."}}
    put(home / ".claude/projects/-srv-shop/s1.jsonl", json.dumps(row) + "\n")
    assert "shop" not in guardian("uninstall", "--yes").out
    guardian("hook", "install", "claude-code")
    assert (
        "Restart these agents, which may still call the hook\n  shop (claude-code" in guardian("uninstall", "--yes").out
    )
    assert os.listdir(home / ".claude") == ["projects"]


def test_a_hook_goes_even_if_the_variable_that_placed_it_is_no_longer_set(guardian, home, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(home / "work" / "codex"))
    guardian("hook", "install", "codex")
    monkeypatch.delenv("CODEX_HOME")
    assert (guardian("uninstall", "--yes").status, contents(home)) == (0, {})


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n",
        "{}",
        '{"hooks": null}',
        '{"hooks": {"Stop": null, "Other": []}}',
        "{\r}\r",
        "// nothing yet",
        '{"hooks": { /* none */ } // end\n}',
    ],
)
def test_an_odd_but_valid_file_takes_the_hook_and_comes_back(guardian, home, text):
    put(home / ".claude" / "settings.json", text)
    before = contents(home)
    guardian("hook", "install", "claude-code")
    assert AgentSettings("claude-code").is_current(home / ".local/state/guardian")
    guardian("uninstall", "--yes")
    assert contents(home) == before
