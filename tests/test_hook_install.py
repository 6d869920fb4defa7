import json
import os
import shlex
import subprocess

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from guardian.install.hooks import why_it_cannot_stop
from guardian.install.json_text import JsonText
from guardian.model.paths import default_config
from tests.homes import contents, put
from tests.support import SCRIPTS

THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}
JSON = json.dumps({"env": {"API_TOKEN": "hunter2"}, "hooks": {"PostToolUse": [THEIRS]}}, indent=4)
FILES = {
    "claude-code": (".claude/settings.json", JSON),
    "codex": (".codex/hooks.json", "\ufeff" + JSON.replace("\n", "\r\n")),
    "gemini-cli": (".gemini/settings.json", '{"theme":"dark","hooks":{}}'),
    "hermes": (".hermes/config.yaml", "# my model\nmodel:\n  default: 'big'  # keep\nhooks: {}\n"),
}


@pytest.fixture(params=FILES)
def agent(request, home):
    name, text = FILES[request.param]
    (path := home / name).parent.mkdir()
    path.write_bytes(text.encode())
    return request.param, path, text.encode()


def test_install_is_shown_and_repeatable_and_uninstall_gives_every_byte_back(guardian, agent):
    name, path, original = agent
    shown = guardian("hook", "install", name).out
    installed = path.read_bytes()
    assert "guardian-hook" in shown
    assert "hunter2" not in shown
    assert all(
        word.encode() in installed for word in ("hunter2", "lint", "dark", "# keep") if word.encode() in original
    )
    assert "already" in guardian("hook", "install", name).out
    assert (path.read_bytes(), path.with_name(f"{path.name}.before-guardian").read_bytes()) == (installed, original)
    assert guardian("hook", "uninstall", name).status == 0
    assert (path.read_bytes(), list(path.parent.iterdir())) == (original, [path])


def test_a_file_that_was_not_there_is_not_left(guardian, agent):
    name, path, _ = agent
    path.unlink()
    guardian("hook", "install", name)
    entry = next(iter(yaml.safe_load(path.read_text())["hooks"].values()))[0]
    command = entry.get("hooks", [entry])[0]["command"]
    assert subprocess.run(shlex.split(command), input=b"{}").returncode == 0
    guardian("hook", "uninstall", name)
    assert not path.exists()


@pytest.mark.parametrize("text", ['{"hooks": [,', '{"hooks": []}', '{"hooks": false}', "[1]"])
def test_a_file_that_cannot_be_parsed_is_left_alone(guardian, agent, text):
    name, path, _ = agent
    path.write_text(text)
    outcome = guardian("hook", "install", name)
    assert (outcome.status, path.read_text()) == (2, text)
    assert "cannot be parsed" in outcome.err


def test_later_edits_and_a_symbolic_link_survive(guardian, home):
    (dotfile := home / "settings.json").write_text(JSON)
    (home / ".claude").mkdir()
    (link := home / ".claude/settings.json").symlink_to(dotfile)
    guardian("hook", "install", "claude-code")
    dotfile.write_text(json.dumps({**json.loads(dotfile.read_text()), "model": "new"}))
    guardian("hook", "uninstall", "claude-code")
    assert link.is_symlink()
    assert json.loads(dotfile.read_text()) == {**json.loads(JSON), "model": "new"}


def test_the_user_is_told_what_is_left_to_do(guardian):
    assert "trust" in guardian("hook", "install", "codex").out
    assert "next turn" in guardian("hook", "install", "openclaw").out


LOOKALIKES = [
    "~/.claude/hooks/gitguardian-hook.sh",
    "~/bin/guardian-hook /srv/policy",
    "/usr/local/bin/my-guardian-hook /srv",
    f"{SCRIPTS}/guardian-hook /state && notify-send done",
    "echo guardian-hook",
    "python -m guardian.hooks",
]


@pytest.mark.parametrize("command", LOOKALIKES)
def test_a_hook_with_a_similar_name_stays(guardian, home, command):
    put(home / "bin" / "guardian-hook", "#!/bin/sh\n").chmod(0o755)
    entry = {"hooks": [{"type": "command", "command": command}]}
    path = put(home / ".claude/settings.json", before := json.dumps({"hooks": {"PreToolUse": [entry]}}))
    guardian("setup", "--yes", "--no-service"), guardian("hook", "uninstall", "claude-code")
    assert path.read_text() == before
    guardian("hook", "install", "claude-code")
    assert json.loads(path.read_text())["hooks"]["PreToolUse"][0] == entry


STYLES = {
    "comments": '// top\n{\n  /* a "b" */ "url": "http://x//y", // why\n  "ui": {"a": 1} // last\n}\n',
    "tabs, BOM and CRLF": '\ufeff{\r\n\t"hooks": {\r\n\t\t"BeforeTool": [\r\n\t\t\t{"hooks": []}\r\n\t\t]\r\n\t}\r\n}',
    "escapes and numbers": '{\n    "name": "caf\\u00e9",\n    "rate": 1.50\n}\n',
    "a comment in empty hooks": '{\n  "hooks": {\n    // none yet\n  }\n}\n',
    "a comment in the hooks": '{\n  "hooks": {\n    "AfterTool": [\n      {"command": "x"} // mine\n    ]\n  }\n}\n',
}


@pytest.mark.parametrize("text", STYLES.values(), ids=STYLES)
def test_the_files_style_stays_and_so_does_a_later_comment(guardian, home, text):
    path = put(home / ".gemini/settings.json")
    path.write_bytes(text.encode())
    assert guardian("hook", "install", "gemini-cli").status == 0
    installed = path.read_bytes()
    assert installed.count(b"\r\n") in (0, installed.count(b"\n"))
    assert (b"\t" in installed) == (b"\n " not in installed)
    path.write_bytes(installed + b" // later")
    guardian("hook", "uninstall", "gemini-cli")
    assert (path.read_bytes(), os.listdir(path.parent)) == (text.encode() + b" // later", ["settings.json"])


def test_hermes_keeps_every_line_outside_its_hooks(guardian, home):
    text = "model:\n    about: it is\n        folded\ntools:\n- a\nhooks:\n  post_tool_call:\n  - command: x\n"
    path = put(home / ".hermes/config.yaml", text + "\n# the rest\nlast:   null\n")
    guardian("hook", "install", "hermes")
    assert path.read_text().startswith(text + "  pre_llm_call:\n  - command: ")
    path.write_text(path.read_text() + "new: 1\n")
    guardian("hook", "uninstall", "hermes")
    assert path.read_text() == text + "\n# the rest\nlast:   null\nnew: 1\n"


def test_codex_hooks_of_the_users_keep_the_places_by_which_they_are_trusted(guardian, home):
    path, state = home / ".codex/hooks.json", put(default_config(), "state_dir: ~/one\n")
    guardian("hook", "install", "codex")
    settings = json.loads(path.read_text())
    settings["hooks"]["PreToolUse"].append(THEIRS)
    path.write_text(json.dumps(settings))
    state.write_text("state_dir: ~/two\n")
    for action in ("install", "uninstall", "install"):
        guardian("hook", action, "codex")
        first, second = json.loads(path.read_text())["hooks"]["PreToolUse"]
        assert (second, "/two" in str(first)) == (THEIRS, action == "install")

    settings = json.loads(path.read_text())
    settings["hooks"]["Stop"][0]["hooks"] += THEIRS["hooks"]
    path.write_text(json.dumps(settings))
    assert "trust them again" in guardian("hook", "uninstall", "codex").out


def test_a_file_with_the_backups_name_is_not_replaced_and_the_backup_is_private(guardian, home):
    path = put(home / ".claude/settings.json", JSON)
    path.chmod(0o644)
    put(path.with_name("settings.json.before-guardian"), '{"mine": 1}')
    before = contents(home)
    guardian("hook", "install", "claude-code")
    assert path.with_name("settings.json.before-guardian.2").stat().st_mode & 0o777 == 0o600
    guardian("hook", "uninstall", "claude-code")
    assert contents(home) == before


def test_only_claude_codes_prompt_waits_long_and_an_old_timeout_is_outdated(guardian, home):
    guardian("hook", "install", "claude-code"), guardian("hook", "install", "codex")
    path = home / ".claude/settings.json"
    assert (path.read_text().count("604800"), "604800" in (home / ".codex/hooks.json").read_text()) == (1, False)
    path.write_text(path.read_text().replace("604800", "10"))
    assert "FAIL hook claude-code: outdated" in guardian("doctor").out
    assert "old hook" in guardian("status", "--format", "line").out
    guardian("setup", "--yes", "--no-service")
    assert "old hook" not in guardian("status", "--format", "line").out


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (lambda settings: None, None),
        (lambda settings: settings.update(disableAllHooks=True), "switched off"),
        (lambda settings: settings["hooks"].pop("PreToolUse"), "outdated"),
        (lambda settings: settings["hooks"]["PreToolUse"][0].update(matcher="Edit"), "outdated"),
        (lambda settings: settings.clear(), "not installed"),
    ],
)
def test_whether_the_hook_can_stop_its_agent(guardian, home, change, why):
    guardian("hook", "install", "claude-code")
    settings = json.loads((path := home / ".claude/settings.json").read_text())
    change(settings)
    path.write_text(json.dumps(settings))
    told = why_it_cannot_stop("claude-code", home / ".local/state/guardian")
    assert why in told if why else told is None


VALUES = st.recursive(st.integers() | st.text(max_size=4), lambda inner: st.lists(inner, max_size=3), max_leaves=5)


@given(
    st.dictionaries(st.text(max_size=4), VALUES, min_size=1, max_size=4), st.sampled_from([None, 2, "\t"]), st.data()
)
def test_an_edit_in_the_text_is_the_same_edit_in_the_value(value, indent, data):
    text = JsonText(json.dumps(value, indent=indent).replace("\n", ' // "x", ]\n'))
    comments, key = text.comments, data.draw(st.sampled_from(sorted(value)))
    text.append(("added", "list"), key)
    assert (text.value, text.comments) == ({**value, "added": {"list": [key]}}, comments)
    text.remove(("added",)), text.remove((key,))
    assert text.value == {name: item for name, item in value.items() if name != key}
