import json
import shlex
import subprocess

import pytest
import yaml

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


def test_a_file_that_cannot_be_parsed_is_left_alone(guardian, agent):
    name, path, _ = agent
    path.write_text('{"hooks": [,')
    outcome = guardian("hook", "install", name)
    assert (outcome.status, path.read_text()) == (2, '{"hooks": [,')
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
