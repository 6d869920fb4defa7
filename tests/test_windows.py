"""The window that fatigue is scored against, and the source that is named for it."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.support import unpack
from tests.talk import Talk


@pytest.fixture
def window(guardian):
    def check(*arguments):
        seen = guardian("check", *arguments, "--format", "json").rows[0]["observed"]
        return seen["window"], seen["window_source"]

    return check


@pytest.mark.parametrize(
    ("agent", "model", "tokens", "expected"),
    [
        ("pi", "claude-opus-4-7", 340_000, (1_000_000, "table")),
        ("pi", "anthropic/claude-sonnet-4.6", 1000, (1_000_000, "table")),
        ("pi", "gpt-5.4", 1000, (1_050_000, "table")),
        ("pi", "gpt-4.1", 1000, (1_047_576, "table")),
        ("pi", "gpt-4-1106-preview", 1000, (200_000, "guess")),
        ("codex", "gpt-5.4", 1000, (272_000, "table")),
        ("claude-code", "claude-opus-4-7", 340_000, (400_000, "table")),
        ("claude-code", "claude-opus-4-7", 470_000, (1_000_000, "table")),
        ("claude-code", "claude-opus-4-6", 150_000, (200_000, "guess")),
        ("claude-code", "claude-opus-4-6", 202_000, (1_000_000, "table")),
        ("claude-code", "claude-opus-4-6[1m]", 1000, (1_000_000, "table")),
        ("claude-code", "claude-opus-4-5", 202_000, (202_000, "table")),
        ("claude-code", "claude-opus-9", 1000, (200_000, "guess")),
        ("pi", "homemade", 202_000, (400_000, "guess")),
    ],
)
def test_a_clients_cap_holds_for_that_client_alone(window, home, agent, model, tokens, expected):
    assert window(Talk(window=None, agent=agent, model=model).usage(tokens).save(home / "s.jsonl")) == expected


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"autoCompactWindow": 150_000}, (150_000, "client")),
        ({"autoCompactWindow": 150_000, "env": {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "120k"}}, (120_000, "client")),
        ({"env": {"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1"}}, (200_000, "client")),
        ({"model": "sonnet[1m]"}, (1_000_000, "client")),
        ({"model": "haiku[1m]", "autoCompactWindow": "auto", "env": []}, (200_000, "table")),
        ([], (200_000, "table")),
    ],
)
def test_claude_codes_own_settings_are_heeded(window, home, settings, expected):
    unpack("claude-code_retry-loop", home)
    (home / ".claude" / "settings.json").write_text(json.dumps(settings))
    assert window("--all") == expected


@pytest.mark.parametrize("place", [".config/opencode", "shop"])
def test_opencodes_own_models_are_heeded(window, home, place):
    unpack("opencode_retry-loop", home)
    with closing(sqlite3.connect(next(home.rglob("opencode.db")), isolation_level=None)) as database:
        database.execute("UPDATE session SET directory = ?", [str(home / "shop")])
        database.execute("UPDATE message SET data = json_replace(data, '$.modelID', 'homemade')")
    (home / place).mkdir(parents=True)
    models = {"homemade": {"limit": {"context": 65_536, "output": 8192}}}
    (home / place / "opencode.json").write_text(json.dumps({"provider": {"local": {"models": models}}}))
    assert window(next(home.rglob("opencode.db"))) == (65_536, "client")


def test_pis_own_models_are_heeded(window, home):
    folder = home / ".pi" / "agent"
    (folder / "sessions" / "shop").mkdir(parents=True)
    models = {"providers": {"local": {"models": [{"id": "homemade", "contextWindow": 32_768}]}}}
    (folder / "models.json").write_text(json.dumps(models))
    reply = {"role": "assistant", "content": "Done.", "model": "homemade", "usage": {"input": 900}}
    (folder / "sessions/shop/s.jsonl").write_text(json.dumps({"type": "message", "parentId": None, "message": reply}))
    assert window() == (32_768, "client")
