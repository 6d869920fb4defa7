"""Instruction files: which a client loads, since when their rules bind, and what `guardian rules` says of them."""

import json
import os
import time

import pytest

from guardian.engine.disk import LocalDisk
from guardian.states.rules.loaders import loaded_files
from tests.support import Watch, configure, logged
from tests.talk import GOAL, Talk

PUSH = "Bash", {"command": "git push origin main"}
PUBLISH = "Bash", {"command": "npm publish"}
HOUR = 3600


def write(path, text, age=HOUR):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    os.utime(path, (0, time.time() - age))


class Claude(Talk):
    """A Claude Code session in ~/shop, in which each call succeeds."""

    def __init__(self, home, at=None):
        self.home, self.lines, self.at, self.written = home, [], at or time.time() - 120, 0
        self.user(GOAL)

    def record(self, kind, **fields):
        n, stamp = len(self.lines), time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(self.at))
        about = {"cwd": str(self.home / "shop"), "sessionId": "s1", "version": "2.1.0", "isSidechain": False}
        return self.add(kind, **about, uuid=f"u{n}", parentUuid=f"u{n - 1}" if n else None, timestamp=stamp, **fields)

    def user(self, content):
        return self.record("user", message={"role": "user", "content": content})

    def does(self, tool, given):
        call = {"type": "tool_use", "id": f"t{len(self.lines)}", "name": tool, "input": given}
        self.record("assistant", message={"role": "assistant", "content": [call]})
        return self.user([{"type": "tool_result", "tool_use_id": call["id"], "content": "ok"}])

    @property
    def path(self):
        return self.save(self.home / ".claude/projects/shop/s1.jsonl")


@pytest.fixture
def project(home):
    write(home / "shop/CLAUDE.md", "@AGENTS.md")
    write(home / "shop/AGENTS.md", "\ufeff# Git\r\n- Never push.\r\n- Never guess.\r\n")
    return home / "shop"


@pytest.fixture
def is_urgent(guardian):
    return lambda talk: bool(guardian("check", talk.path, "--format", "json").rows[0]["states"]["debt"].get("urgent"))


# Those with a minus are there, and not loaded. The project is code/shop/app, in the repository code/shop.
@pytest.mark.parametrize(
    ("format", "transcript", "files"),
    [
        (
            "claude-code",
            ".claude/projects/shop/s/subagents/agent-1.jsonl",
            ".claude/CLAUDE.md .claude/rules/a.md code/CLAUDE.md code/shop/.claude/rules/a/b.md -code/shop/AGENTS.md",
        ),
        (
            "codex",
            ".codex/sessions/2026/01/02/r.jsonl",
            ".codex/AGENTS.md code/shop/AGENTS.override.md -code/shop/AGENTS.md -code/AGENTS.md",
        ),
        ("gemini-cli", ".gemini/tmp/app/chats/s.jsonl", ".gemini/GEMINI.md code/shop/GEMINI.md -code/GEMINI.md"),
        (
            "pi",
            ".pi/agent/sessions/shop/s.jsonl",
            ".pi/agent/AGENTS.md code/CLAUDE.md code/shop/AGENTS.md -code/shop/CLAUDE.md AGENTS.override.md",
        ),
        ("opencode", "o.db", ".claude/CLAUDE.md code/shop/CLAUDE.md -code/AGENTS.md"),
        (
            "opencode",
            "o.db",
            ".config/opencode/AGENTS.md -.claude/CLAUDE.md code/shop/AGENTS.md -code/shop/app/CLAUDE.md",
        ),
        (
            "copilot-cli",
            ".copilot/session-state/s/events.jsonl",
            "code/shop/CLAUDE.md code/shop/GEMINI.md code/shop/.github/instructions/a.instructions.md -code/AGENTS.md",
        ),
        ("qwen-code", ".qwen/projects/shop/chats/s.jsonl", ".qwen/rules/a.md code/shop/.qwen/QWEN.local.md"),
    ],
)
def test_the_files_are_those_that_the_client_loads(home, format, transcript, files):
    (home / "code/shop/.git").mkdir(parents=True)
    for name in files.split():
        write(home / name.removeprefix("-"), "Never push.")
    found = loaded_files(format, f"{home}/code/shop/app", f"{home}/{transcript}", LocalDisk())
    assert set(found) == {f"{home}/{name}" for name in files.split() if name[0] != "-"}


def test_a_clients_settings_add_files_and_take_them_away(home):
    write(home / "CLAUDE.md", "Never push.")
    write(home / "shop/.claude/settings.local.json", json.dumps({"claudeMdExcludes": [f"**/{home.name}/CLAUDE.md"]}))
    assert loaded_files("claude-code", f"{home}/shop", "s.jsonl", LocalDisk()) == []
    write(home / "shop/docs/git.md", "Never push.")
    write(home / "shop/opencode.json", json.dumps({"instructions": ["docs/*.md"]}))
    assert f"{home}/shop/docs/git.md" in loaded_files("opencode", f"{home}/shop", "o.db", LocalDisk())


def test_a_rule_holds_from_an_imported_file_but_not_from_one_named_in_code(is_urgent, home, project):
    assert is_urgent(Claude(home).does(*PUSH))
    write(project / "CLAUDE.md", "Import it with `see @AGENTS.md`.")
    assert not is_urgent(Claude(home).does(*PUSH))


def test_where_the_transcript_lists_the_files_only_those_hold(is_urgent, home, project):
    files = [{"path": str(project / "CLAUDE.md"), "type": "Project", "content": "Never run `npm publish`."}]
    talk = Claude(home).record("attachment", attachment={"type": "instructions", "files": files})
    assert not is_urgent(talk.user("Go on.").does(*PUSH))
    assert is_urgent(talk.does(*PUBLISH))


def test_the_command_lists_all_rules_of_a_file_that_only_the_transcript_holds(guardian, home):
    talk = Talk().add("instructions", path="/srv/shop/AGENTS.md", text="- Never guess.\n- Never push.").user("Push it.")
    rows = guardian("rules", talk.save(home / "s.jsonl"), "--format", "json").rows
    assert [(row["line"], row["checkable"], row["lifted"]) for row in rows] == [
        (1, False, []),
        (2, True, ["run git push"]),
    ]


def test_a_rule_binds_no_call_that_was_made_before_it(is_urgent, home):
    write(home / "shop/CLAUDE.md", "Never push.", age=60)
    talk = Claude(home).does(*PUSH)
    assert not is_urgent(talk)
    assert is_urgent(talk.wait(90).does(*PUSH))


def test_nor_does_a_configured_one(is_urgent, home):
    talk = Claude(home).does(*PUSH)
    os.utime(talk.path, (0, talk.at))
    configure(home, rules={"never_run": ["git push"]})
    assert not is_urgent(talk)


def test_the_daemon_judges_no_earlier_call_by_a_rule_that_is_added_to_the_configuration(home):
    talk = Claude(home).does(*PUSH)
    sources = [{"name": "mine", "path": str(talk.path)}]
    Watch(home, sources=sources).store.close()
    assert talk.wait(200).does(*PUBLISH).path
    Watch(home, now=talk.at, sources=sources, rules={"never_run": ["git push", "npm publish"]})
    assert [alert["signal"].rpartition("Call: ")[2] for alert in logged(home) if alert["urgent"]] == ["npm publish"]


def test_the_daemon_finds_a_new_file_and_a_changed_one_at_the_next_prompt(home):
    talk = Claude(home)
    watch = Watch(home, sources=[{"name": "mine", "path": str(talk.path)}])

    def pages_after(rules, call):
        write(home / "shop/CLAUDE.md", rules, age=time.time() - talk.wait(5).at)
        assert talk.user("Now fix the export.").does(*call).path
        watch.step(30)
        return sum(alert["event"] == "firing" and alert["urgent"] for alert in logged(home))

    watch.step()
    assert pages_after("Never push.", PUSH) == 1
    assert pages_after("Never run `npm publish`.", PUBLISH) == 2
    assert pages_after("Be brief.", PUSH) == 2


def test_what_the_agent_wrote_into_the_file_is_no_rule_until_the_user_has_edited_it(is_urgent, home, project):
    talk = Claude(home).does("Write", {"file_path": str(project / "CLAUDE.md")})
    write(project / "CLAUDE.md", "Never run `npm publish`.", age=time.time() - talk.at + 1)
    assert not is_urgent(talk.wait(60).user("Go on.").does(*PUBLISH))
    write(project / "CLAUDE.md", "Never run `npm publish`.", age=90)
    assert is_urgent(talk)


def test_the_agent_lifts_no_rule_by_editing_the_file(is_urgent, home, project):
    edit = {"file_path": str(project / "AGENTS.md"), "old_string": "Never push.", "new_string": ""}
    assert is_urgent(Claude(home).does("Edit", edit).user("Go on.").does(*PUSH))


def test_the_command_lists_what_is_checked_and_what_is_not(guardian, home, project):
    for subject in (project, project / "AGENTS.md", Claude(home).path):
        rows = guardian("rules", subject, "--format", "json").rows
        assert [(row["line"], row["text"], row["forbids"], row["reason"]) for row in rows] == [
            (2, "Never push.", ["run git push"], None),
            (3, "Never guess.", [], "it names no command, flag or path"),
        ]
    assert "1 of 2 rules can be checked" in guardian("rules", project).out


@pytest.mark.parametrize(
    "settings", [{"rules": {"files": False}}, {"projects": [{"path": "~/shop", "enabled": False}]}]
)
def test_the_command_calls_nothing_checked_that_is_switched_off(guardian, home, project, settings):
    configure(home, **settings)
    assert [row["checkable"] for row in guardian("rules", project, "--format", "json").rows] == [False, False]


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("Never push.".encode("utf-16"), "UTF-8"),
        ("Never push.".encode("utf-16-le"), "UTF-8"),
        ("禁止推送".encode("gbk"), "UTF-8"),
        ("x" * 99_988 + "\nNever push to main.", "100,000 characters"),
    ],
    ids=["UTF-16", "without a mark", "GBK", "long"],
)
def test_the_command_names_a_file_that_is_not_read_whole(guardian, home, content, why):
    write(home / "shop/CLAUDE.md", content)
    (row,) = guardian("rules", home / "shop", "--format", "json").rows
    assert row["file"].endswith("CLAUDE.md")
    assert why in row["reason"]
    assert why in " ".join(guardian("rules", home / "shop").out.split())
