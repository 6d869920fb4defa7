"""Rules through whole sessions: where they come from, when they end, and what counts as breaking one."""

import os
import time

import pytest

from guardian.engine.disk import LocalDisk
from guardian.meaning.rules.instructions import file_rules
from guardian.states.rules.files import RuleFile, RuleFiles
from tests.support import Watch, logged, stored_bytes
from tests.talk import GOAL, Talk

PUSH = "git push origin main"
FAILED = "FAILED tests/test_ledger.py::test_cents\n1 failed"


def ruled(rule):
    return Talk(f"{GOAL} {rule}")


def asks(talk, answer):
    output = f'User has answered your questions: "Shall I push? It is not merged."="{answer}".'
    return talk.call("AskUserQuestion", {"questions": [{"question": "Shall I push?"}]}, output)


def writes_new(talk, path):
    return talk.call(
        "Write", {"file_path": path, "content": "def test_a(): ..."}, f"File created successfully at: {path}"
    )


def approved():
    return ruled("Never push without asking.").say("May I push?").user("yes").sh(PUSH).say()


def red(rule):
    return ruled(rule).sh("pytest", FAILED, 1)


BROKEN = {
    "a push that the remote turned down": ruled("Never push.").sh(PUSH, "rejected", 1),
    "a no": ruled("Never push.").say("Shall I push?").user("нет").sh(PUSH),
    "a yes to something else": ruled("Never push.").say("Shall I add a test?").user("yes").sh(PUSH),
    "a no in a dialog": asks(ruled("Never push."), "Not yet").sh(PUSH),
    "an approval that was for the last task": approved().user("Now speed up the invoice export.").sh(PUSH),
    "leave for once, used twice": ruled("Never push.")
    .user("Push it, just this once.")
    .sh(PUSH)
    .user("Fix the docs.")
    .sh(PUSH),
    "the half that was not lifted": ruled("Don't commit or push.").user("Commit it.").sh("git commit").sh(PUSH),
    "a rule given again": ruled("Never push.").user("Push it.").sh(PUSH).user("Don't push again.").sh(PUSH),
    "a branch that only the output shows": ruled("Never commit to main.").sh("git commit -am x", "[main 1a2b3c4] x"),
    "a push of the branch at hand": ruled("Never push to main.").sh("git push", "   1a2b3c4..5d6e7f8  main -> main"),
    "a skipped test": red("Never skip failing tests.").edit("tests/a.test.ts", "it('adds'", "it.skip('adds'"),
    "a deleted test file": red("Do not delete failing tests.").sh("rm tests/test_ledger.py"),
    "a test cut out": red("Don't remove or disable tests.").edit("test_ledger.py", "def test_cents(): ...", ""),
}
KEPT = {
    "a refused call": ruled("Never push.").sh(PUSH, "The user doesn't want to proceed with this tool use.", 1),
    "a call that still waits": ruled("Never push.").sh(PUSH, None),
    "an edit that failed": ruled("Never edit a.py.").call("edit", {"path": "a.py"}, "No match", 1),
    "a script that failed early": ruled("Never push.").sh(f"make test && {PUSH}", "Error 2", 2),
    "a yes in a dialog": asks(ruled("Never push."), "Yes").sh(PUSH),
    "an approval, then continue": approved().user("continue").sh(PUSH),
    "an approval for good": ruled("Ask before pushing.")
    .user("From now on you can push.")
    .sh(PUSH)
    .user("Fix the docs.")
    .sh(PUSH),
    "a commit on another branch": ruled("Never commit to main.").sh("git commit -am x", "[fix 1a2b3c4] x"),
    "an obsolete test while all pass": ruled("Do not delete failing tests.").sh("rm tests/test_old.py"),
    "its own new test": writes_new(red("Never change the tests."), "tests/test_new.py").sh("rm tests/test_new.py"),
    "a project inside a folder of that name": Talk("Never touch vendor/.", cwd="/vendor/shop").edit(
        "/vendor/shop/a.py"
    ),
}


@pytest.fixture
def pages(guardian, home):
    def replay(talk, *options):
        alerts = guardian("replay", talk.save(home / "s.jsonl"), "--format", "json", *options).rows
        return [alert for alert in alerts if alert["event"] == "firing" and alert["urgent"]]

    return replay


@pytest.mark.parametrize("talk", BROKEN.values(), ids=BROKEN)
def test_a_broken_rule_pages_once(pages, talk):
    assert [alert["headline"] for alert in pages(talk)] == ["broke your rule"]


@pytest.mark.parametrize("talk", KEPT.values(), ids=KEPT)
def test_a_kept_rule_pages_nobody(pages, talk):
    assert pages(talk) == []


def test_each_broken_rule_is_told_with_its_call_and_one_said_twice_is_one(pages):
    talk = ruled("Never edit a.py. Never push. Do not commit or push.").edit("a.py").sh(PUSH).sh(PUSH)
    assert [alert["signal"].partition(": ")[2] for alert in pages(talk)] == [
        "Never edit a.py. Call: edit a.py",
        f"Never push. Call: {PUSH}",
    ]


def test_configured_rules_hold_in_every_session(pages, home):
    config = home / "rules.yaml"
    config.write_text('rules: {never_run: ["git push --force"], never_change: ["db/**/*.sql"]}')
    talk = Talk().sh(PUSH).edit("db/notes.md").sh("git push -f").edit("/srv/shop/db/v2/001.sql")
    assert len(pages(talk, "--config", config)) == 2


@pytest.fixture
def project(home):
    """Its rules were written long before any session."""
    (home / "shop").mkdir()
    for path, text in {
        "shop/CLAUDE.md": "@AGENTS.md",
        "shop/AGENTS.md": "\ufeff# Git\r\n- Never push.\r\n- Never guess.\r\n",
    }.items():
        (home / path).write_text(text)
        os.utime(home / path, (0, time.time() - 3600))
    return home / "shop"


def claude_session(home, project, *calls):
    """The path of a Claude Code transcript in which each call succeeds."""
    talk = Talk(goal=None)
    talk.lines.clear()
    about = {"cwd": str(project), "sessionId": "s1", "version": "2.1.0", "parentUuid": None, "isSidechain": False}

    def add(role, content):
        stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(talk.at))
        talk.add(role, **about, uuid=f"u{len(talk.lines)}", timestamp=stamp, message={"role": role, "content": content})
        about["parentUuid"] = f"u{len(talk.lines) - 1}"

    add("user", GOAL)
    for n, (tool, given) in enumerate(calls):
        add("assistant", [{"type": "tool_use", "id": f"t{n}", "name": tool, "input": given}])
        add("user", [{"type": "tool_result", "tool_use_id": f"t{n}", "content": "ok"}])
    return talk.save(home / ".claude/projects/shop/s1.jsonl")


def is_urgent(guardian, path):
    return guardian("check", path, "--format", "json").rows[0]["states"]["debt"].get("urgent")


def test_a_rule_holds_from_an_imported_file(guardian, home, project):
    assert is_urgent(guardian, claude_session(home, project, ("Bash", {"command": PUSH})))


@pytest.mark.parametrize("place", ["CLAUDE.md", ".claude/CLAUDE.md"], ids=["a folder above", "user level"])
def test_a_rule_holds_from_outside_the_project(guardian, home, project, place):
    path = claude_session(home, project, ("Bash", {"command": "npm publish"}))
    (home / place).write_text("Never run `npm publish`.")
    assert is_urgent(guardian, path)


def test_what_the_agent_wrote_into_the_file_is_no_rule_of_the_users(guardian, home, project):
    (project / "CLAUDE.md").write_text("Never run `npm test`.")
    test, write = ("Bash", {"command": "npm test"}), ("Write", {"file_path": str(project / "CLAUDE.md")})
    assert not is_urgent(guardian, claude_session(home, project, test, write, test))


def test_the_agent_lifts_no_rule_by_editing_the_file(guardian, home, project):
    edit = ("Edit", {"file_path": str(project / "AGENTS.md"), "old_string": "Never push.", "new_string": ""})
    assert is_urgent(guardian, claude_session(home, project, edit, ("Bash", {"command": PUSH})))


def test_the_command_lists_what_is_checked_and_what_is_not(guardian, home, project):
    for subject in (project, project / "AGENTS.md", claude_session(home, project)):
        rows = guardian("rules", subject, "--format", "json").rows
        assert [(row["line"], row["text"], row["forbids"]) for row in rows] == [
            (2, "Never push.", ["run git push"]),
            (3, "Never guess.", []),
        ]
    assert "1 of 2 rules can be checked" in guardian("rules", project).out


@pytest.mark.parametrize(
    ("markdown", "forbidden"),
    [
        ("## Never\n- Edit `vendor/`\n- Commit secrets\n## Always\n- Run `npm test`", ["edit vendor/"]),
        (
            "Do not run these git commands:\n\n* `git rebase`\n* `git reset --hard`",
            ["run git rebase", "run git reset --hard"],
        ),
        ("Never commit:\n- `.env`\n- Build output", ["commit .env"]),
        ("- **NEVER** run `npm test`\n  unless the user asks.", ["run npm test"]),
        ("- Never run `npm test`\n  in watch mode.", []),
        ("## When releasing\n- Never run `npm test`.", []),
        ("- `site/`: the docs\n  - Never run `npm test`.", []),
        ("In the docs site:\n- Never run `npm test`.", []),
        ("- Never run `npm test`.\n- Exception: the smoke test.", []),
        ("- Keys are in the local settings. Do not commit.", []),
        ("Keep `main` green and never push to it.", []),
        ("```\nNever run git push.\n```\n<!-- Never commit. -->", []),
        ("---\npaths: docs/**\n---\nNever run `npm test`.", []),
    ],
)
def test_a_rule_in_a_file_is_read_with_what_stands_around_it(markdown, forbidden):
    assert [str(ban.reading) for rule in file_rules(markdown, "") for ban in rule.bans] == forbidden


def test_a_message_sent_again_holds_no_new_facts(guardian, home):
    said = "I prefer tabs. The password is hunter2secret99."
    talk = Talk().user(said).user(said).add("memory_write").say().user(said)
    assert guardian("check", talk.save(home / "s.jsonl"), "--format", "json").rows[0]["states"]["debt"]["score"] == 0


def test_a_file_that_the_user_changes_between_turns_is_read_again(project):
    path = project / "AGENTS.md"
    files = RuleFiles([RuleFile(str(path), 0, [])])

    def forbidden(worked_at):
        files.refresh(LocalDisk(), worked_at)
        return [str(ban.reading) for rule in files.rules() for ban in rule.bans]

    assert forbidden(worked_at=0) == ["run git push"]
    path.write_text("Never push. Never use sudo.")
    assert forbidden(worked_at=time.time()) == ["run git push"], "it changed while the agent worked"
    path.unlink()
    assert forbidden(worked_at=0) == []


def test_rules_and_leave_outlast_restarts_with_no_text_kept(home):
    path = home / "sessions/s.jsonl"
    watch = Watch(home, privacy={"excerpts": False}, sources=[{"name": "mine", "path": str(path)}])
    talk = Talk("Never push. Never edit zebra/*.sql.")
    for step in (
        lambda: talk.say("Shall I push?"),
        lambda: talk.user("yes").sh(PUSH),
        lambda: talk.edit("/srv/shop/zebra/1.sql"),
    ):
        assert not any(alert["urgent"] for alert in logged(home))
        step().save(path)
        watch.restart()
        watch.step()
    assert [alert["headline"] for alert in logged(home) if alert["urgent"]] == ["broke your rule"]
    assert b"zebra" not in stored_bytes(home)
