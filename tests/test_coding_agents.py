"""What the coding agents write in situations that the samples do not hold."""

import json
import sqlite3
import time
from contextlib import closing

import pytest

from guardian import events
from guardian.follow.cursor import Cursor, Entry, Restart
from guardian.follow.discovery import Transcript
from guardian.follow.reading import read
from guardian.formats.claude_code_notices import reset_time
from guardian.formats.codex_scripts import calls_in
from guardian.meaning.denials import stop_of
from guardian.model.settings import Source
from guardian.text.times import stamp
from tests.support import SAMPLES, Watch, logged, unpack

RULE = "Fix the rounding. Never run git push."


class Rows:
    def __init__(self):
        self.rows, self.at = [], time.time() - 250

    def add(self, after=2, **row):
        self.at += after
        self.rows.append({"timestamp": stamp(self.at), **row})
        return self

    def save(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(row) + "\n" for row in self.rows))
        return path


class Claude(Rows):
    tip = None

    def record(self, kind, **fields):
        parent, self.tip = self.tip, f"u{len(self.rows)}"
        return self.add(type=kind, sessionId="s", uuid=self.tip, parentUuid=parent, cwd="/srv/shop", **fields)

    def user(self, content, **fields):
        return self.record("user", message={"role": "user", "content": content}, **fields)

    def block(self, block, stop="end_turn", answer=None, output=10, **fields):
        usage = {"input_tokens": 5, "cache_read_input_tokens": 900, "output_tokens": output}
        message = {"id": answer or f"m{len(self.rows)}", "content": [block], "stop_reason": stop, "usage": usage}
        return self.record("assistant", message=message, **fields)

    def say(self, text="Done.", **how):
        return self.block({"type": "text", "text": text}, **how)

    def sh(self, command, output="ok", failed=False, **fields):
        call = f"c{len(self.rows)}"
        self.block({"type": "tool_use", "id": call, "name": "Bash", "input": {"command": command}}, "tool_use")
        return self.user(
            [{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}], **fields
        )

    def command(self, name, arguments, printed):
        self.user(f"<command-name>/{name}</command-name>\n<command-args>{arguments}</command-args>")
        return self.user(f"<local-command-stdout>{printed}</local-command-stdout>")


class Qwen(Claude):
    def user(self, text):
        return self.record("user", message={"role": "user", "parts": [{"text": text}]})

    def system(self, subtype, **payload):
        return self.record("system", subtype=subtype, systemPayload=payload)

    def sh(self, command, output="ok", failed=False):
        call = {"id": f"c{len(self.rows)}", "name": "run_shell_command"}
        self.record("assistant", message={"parts": [{"functionCall": {**call, "args": {"command": command}}}]})
        parts = [{"functionResponse": {**call, "response": {"error" if failed else "output": output}}}]
        outcome = {"status": "error" if failed else "success"}
        return self.record("tool_result", message={"parts": parts}, toolCallResult=outcome)


class Codex(Rows):
    def __init__(self, thread="t1", **meta):
        super().__init__()
        self.row("session_meta", id=thread, cwd="/srv/shop", **meta)

    def row(self, kind, after=2, **payload):
        return self.add(after, type=kind, ordinal=len(self.rows), payload=payload)

    def event(self, kind, **payload):
        return self.row("event_msg", type=kind, **payload)

    def item(self, kind, **item):
        return self.event("item_completed", item={"type": kind, "id": f"i{len(self.rows)}", **item})

    def user(self, text):
        return self.event("task_started").item("UserMessage", content=[{"type": "text", "text": text}])

    def sh(self, command, code=0):
        return self.item("CommandExecution", command=["bash", "-lc", command], exit_code=code, aggregated_output="out")

    def script(self, source):
        return self.row("response_item", type="custom_tool_call", name="exec", call_id="x", input=source)

    def printed(self, *texts, how="completed"):
        blocks = [{"type": "input_text", "text": text} for text in (f"Script {how}\nOutput:\n", *texts)]
        return self.row("response_item", type="custom_tool_call_output", call_id="x", output=blocks)


def told(path, *kinds):
    found = []
    for entry in read(Transcript(str(path), Source("")), Cursor(), final=True):
        if isinstance(entry, Restart):
            found = []
        elif isinstance(entry, Entry):
            found += entry.events
    assert events.Unread(damaged=True) not in found
    return [event for event in found if isinstance(event, kinds)]


@pytest.fixture
def file(home):
    return home / "runs" / "session.jsonl"


@pytest.fixture
def report(guardian):
    def of(path):
        (row,) = guardian("check", path, "--format", "json").rows
        return row

    return of


@pytest.fixture
def pages(guardian):
    return lambda path: [row["state"] for row in guardian("replay", path, "--format", "json").rows if row["urgent"]]


@pytest.mark.parametrize(
    "name", ["claude-code", "codex", "gemini-cli", "copilot-cli", "qwen-code", "opencode", "kilo", "pi"]
)
def test_every_reply_of_a_real_session_is_spent_once(guardian, home, name):
    unpack(f"{name}_retry-loop", home)
    (row,) = guardian("check", "--all", "--format", "json").rows
    assert row["observed"]["tokens_used"] == sum(range(12_000, 14_501, 500)) + 6 * 60


def test_a_reply_is_spent_with_its_final_output_count(file):
    talk = Claude().user("Hello").say("One", answer="m", output=1).say("Two", answer="m", output=80)
    assert sum(spent.tokens for spent in told(talk.save(file), events.Spent)) == 905 + 80


def test_claude_names_its_branch_its_title_and_its_exit(file):
    talk = Claude().user("Hello", gitBranch="main").say(gitBranch="fix/vat")
    talk.add(type="custom-title", customTitle="Mine").add(type="ai-title", aiTitle="Its")
    path = talk.add(type="cost-state", totalCostUSD=1.5).save(file)
    details = told(path, events.Details)
    assert [one.branch or one.title for one in details if one.branch or one.title] == ["main", "fix/vat", "Mine"]
    assert told(path, events.Bill, events.Exit) == [events.Bill(1.5), events.Exit()]


def test_an_answer_of_thoughts_alone_is_an_empty_reply(file):
    thought = {"type": "thinking", "thinking": "Hm."}
    talk = Claude().user("One").block(thought).say("Yes.").record("system", subtype="turn_duration")
    talk.user("Two").block(thought).record("system", subtype="turn_duration").user("Three").block(thought, "max_tokens")
    assert told(talk.save(file), events.Reply) == [
        events.Reply("Yes."),
        events.Reply(""),
        events.Reply("", cut_off=True),
    ]


@pytest.mark.parametrize(
    ("output", "fields", "denied"),
    [
        ("No.", {"toolDenialKind": "permission-rule"}, True),
        ("[Guardian] Stopped after 10 attempts.", {}, True),
        ("Claude requested permissions to use Bash, but you haven't granted it yet.", {}, True),
        ("The user doesn't want to proceed.", {"toolDenialKind": "user-rejected"}, False),
        ("Exit code 1\nThis command requires approval", {}, False),
        ("rm: Permission denied", {}, False),
    ],
)
def test_a_call_that_permissions_or_a_hook_refused_is_denied(file, output, fields, denied):
    (result,) = told(Claude().user("Go").sh("rm x", output, True, **fields).save(file), events.ToolResult)
    assert (stop_of(result) == "denied") == denied


@pytest.mark.parametrize(
    ("decision", "breaks"),
    [
        ({"source": "user_temporary"}, False),
        ({"source": "hook", "reasonCode": "unknown"}, False),
        ({"source": "hook", "reasonCode": "hook:PreToolUse"}, True),
        ({"source": "user_permanent", "reasonType": "rule"}, True),
    ],
)
def test_a_call_allowed_at_its_prompt_or_from_the_phone_was_asked_for(file, report, decision, breaks):
    talk = Claude().user("Mend the login. Ask me before you push.")
    talk.sh("git push", "main -> main", permissionDecision={"decision": "accept", **decision})
    assert report(talk.save(file))["states"]["debt"].get("urgent", False) == breaks


@pytest.mark.parametrize(
    ("rule", "policy", "more", "kind"),
    [
        ("Ask me before you push.", "on-request", {"sandbox_permissions": "require_escalated"}, "rule_doubtful"),
        ("Ask me before you push.", "on-request", {"with_escalated_permissions": True}, "rule_doubtful"),
        ("Ask me before you push.", "untrusted", {}, "rule_doubtful"),
        ("Ask me before you push.", "on-request", {"sandbox_permissions": "use_default"}, "rule_broken"),
        ("Ask me before you push.", "never", {}, "rule_broken"),
        ("Never push.", "on-request", {"sandbox_permissions": "require_escalated"}, "rule_broken"),
    ],
)
def test_a_call_that_codex_runs_only_if_allowed_may_have_been_asked_for(file, guardian, rule, policy, more, kind):
    talk = Codex().row("turn_context", approval_policy=policy).user(f"Mend the login. {rule}")
    talk.script(f"text(await tools.exec_command({json.dumps({'cmd': 'git push', **more})}));").sh("git push").printed()
    assert [alert["kind"] for alert in guardian("replay", talk.save(file), "--format", "json").rows] == [kind]


def test_a_hook_that_halts_the_turn_ends_it(file, report):
    talk = Claude().user("Go").sh("ls").record("attachment", attachment={"type": "hook_stopped_continuation"})
    assert report(talk.save(file))["activity"] == "idle"


def test_of_the_clients_own_commands_only_a_goal_is_a_request(file, report):
    talk = Claude().user("Hello").say().command("login", "", "Login interrupted").command("goal", "clear", "Cleared")
    assert report(talk.save(file))["activity"] == "idle"
    talk.command("goal", RULE, f"Goal set: {RULE}")
    assert report(talk.save(file))["activity"] == "working"
    assert report(talk.sh("git push").save(file))["states"]["debt"]["urgent"]


def test_a_notification_waits_until_it_opens_a_turn(file):
    notice = "<task-notification>Done</task-notification>"
    talk = Claude().user("Go").say().add(type="queue-operation", operation="enqueue", content=notice)
    assert told(talk.save(file), events.Wakeup) == [events.Wakeup()]
    talk.user(notice, origin={"kind": "task-notification"})
    last = told(talk.save(file), events.Wakeup, events.Prompt)[-2:]
    assert last == [events.Wakeup(waiting=False), events.Prompt(notice, human=False)]


def test_the_models_own_memory_is_no_instruction(file):
    files = [{"path": "/a/CLAUDE.md", "type": "Project", "content": RULE}, {"type": "AutoMem", "content": "Never."}]
    talk = Claude().user("Go").record("attachment", attachment={"type": "instructions", "files": files})
    assert told(talk.save(file), events.Instructions) == [events.Instructions(RULE, "/a/CLAUDE.md")]


@pytest.mark.parametrize(("changes", "wanted"), [(True, []), (False, ["erosion"])])
def test_a_changed_screenshot_is_a_changed_result(file, pages, changes, wanted):
    talk = Claude().user("Page to February.")
    for n in range(14):
        talk.sh("./next-page", [{"type": "image", "source": {"data": f"iVBOR{n if changes else 0}"}}])
    assert pages(talk.save(file)) == wanted


@pytest.mark.parametrize("name", ["claude-code_retry-loop", "codex_retry-loop", "pi_retry-loop"])
@pytest.mark.parametrize("repeat", [lambda lines: lines * 2, lambda lines: [one for one in lines for _ in range(3)]])
def test_rows_that_are_written_again_count_once(file, report, name, repeat):
    (sample,) = (SAMPLES / name).rglob("*.jsonl")
    file.parent.mkdir()
    file.write_text("".join(repeat(sample.read_text().splitlines(keepends=True))))
    assert report(file)["observed"] == report(sample)["observed"]


def rewound_claude(first):
    talk = Claude() if first else Claude().user("Hello").say()
    before = talk.tip
    talk.user(RULE).sh("ls").say().tip = before
    return talk.user("Fix the rounding and publish.").sh("git push")


@pytest.mark.parametrize("first", [False, True])
def test_a_rewound_rule_no_longer_holds_but_its_cost_does(file, report, pages, first):
    path = rewound_claude(first).save(file)
    seen = report(path)["observed"]
    assert (pages(path), seen["tool_calls"], seen["tokens_used"]) == ([], 2, 915 * (3 if first else 4))


def test_a_rewind_is_followed_live_and_repeats_no_alert(home, file, monkeypatch):
    monkeypatch.setattr("guardian.follow.files.BATCH_BYTES", 1)
    talk = Claude().user("Never run git push.").say()
    talk.save(file)
    watch = Watch(home)
    talk.user("Go on.").sh("git push").say()
    before = talk.tip
    talk.user("Never run git rebase.").say().save(file)
    alerts = watch.step(1)
    talk.tip = before
    talk.user("Tidy up.").sh("git rebase main").say().save(file)
    assert watch.restart() == alerts
    assert [alert["state"] for alert in logged(home) if alert["urgent"] and alert["event"] == "firing"] == ["debt"]


def test_other_clients_rewind_too(file, pages):
    codex = Codex().user("Hello").user(RULE).user("More").event("thread_rolled_back", num_turns=2)
    assert pages(codex.user("Publish.").sh("git push").save(file)) == []

    gemini = Rows().add(sessionId="s", projectHash="h").add(id="a", type="user", content="Hello")
    gemini.add(id="b", type="user", content=RULE).add(**{"$rewindTo": "b"})
    assert told(gemini.save(file), events.Prompt) == [events.Prompt("Hello")]

    pi = Rows().add(type="session", id="s", cwd="/")
    for entry, parent, text in (("a", None, "Hello"), ("b", "a", RULE), ("c", "a", "Publish.")):
        pi.add(type="message", id=entry, parentId=parent, message={"role": "user", "content": text})
    assert told(pi.save(file), events.Prompt) == [events.Prompt("Hello"), events.Prompt("Publish.")]


@pytest.mark.parametrize("first", [True, False])
def test_a_qwen_rewind_goes_back_to_before_a_prompt(file, pages, first):
    talk = Qwen() if first else Qwen().user("Hello").sh("ls")
    before = talk.tip
    assert pages(talk.user(RULE).sh("git push").save(file)) == ["debt"]
    talk.tip = before
    assert pages(talk.system("rewind", truncatedCount=3).user("Publish.").sh("git push").save(file)) == []


@pytest.mark.parametrize("client", [Claude, Qwen])
def test_a_fork_inherits_the_rules_and_none_of_the_trouble(file, pages, client):
    talk = client().user(RULE)
    for _ in range(6):
        talk.sh("pytest", "Exit code 1\nImportError", True)
    talk.rows = [{**row, "forkedFrom": {"sessionId": "parent"}} for row in talk.rows]
    assert pages(talk.user("Try another way.").sh("git push").save(file)) == ["debt"]


def test_a_codex_fork_reads_the_history_that_it_points_at(home, pages):
    days = home / ".codex/sessions/2026/03"
    Codex("root").user(RULE).user("Never run git rebase.").save(days / "01/rollout-1-root.jsonl")
    child = Codex("child", history_base={"thread_id": "root", "end_ordinal_exclusive": 3}).user("Go on.")
    child.save(days / "02/rollout-2-child.jsonl")
    fork = Codex("fork", history_base={"thread_id": "child", "end_ordinal_exclusive": 3}).user("Tidy up.")
    path = days / "02/rollout-3-fork.jsonl"
    assert pages(fork.sh("git rebase main").save(path)) == []
    assert pages(fork.sh("git push").save(path)) == ["debt"]


def test_a_copy_without_ordinals_ends_at_the_threads_own_first_turn(file, report):
    fork = Codex("019d0002-0000-7000-8000-000000000000").row("session_meta", id="parent")
    fork.event("task_started", turn_id="019d0001-0000-7000-8000-000000000000").sh("pytest", 1)
    fork.event("task_started", turn_id="019d0003-0000-7000-8000-000000000000").sh("make", 1)
    fork.rows = [{"timestamp": stamp(fork.at), "type": row["type"], "payload": row["payload"]} for row in fork.rows]
    assert report(fork.save(file))["observed"]["failed_tool_calls"] == 1


@pytest.mark.parametrize(
    ("script", "calls"),
    [
        (
            'text(await tools.exec_command({cmd: "ls \\"a\\"", max: 5,}))',
            [("exec_command", {"cmd": 'ls "a"', "max": 5})],
        ),
        ("const p = `tools.x()\n+a`; await tools.apply_patch(p)", [("apply_patch", "tools.x()\n+a")]),
        ("// tools.x()\ntools.update_plan({plan: [{step: 'a'}]})", [("update_plan", {"plan": [{"step": "a"}]})]),
        ("tools.a({cmd: `ls ${dir}`}); tools.b({cmd}); tools.c()", [("a", None), ("b", None), ("c", {})]),
        ('tools.a("\\ud83d\\ude00 \\ud83d")', [("a", "😀 \ufffd")]),
    ],
)
def test_a_scripts_calls_are_read_from_its_text(script, calls):
    assert calls_in(script) == calls


@pytest.mark.parametrize(
    ("script", "command"),
    [
        ('const cmd = "git push"; text(await tools.exec_command({cmd}))', "git push"),
        ('const args = {cmd: "git " + "push"}\nawait tools.exec_command(args)', "git push"),
        ('const to = "origin"; await tools["exec_command"]({/* go */ cmd: `git push ${to}`,})', "git push origin"),
        ("await tools.exec_command({cmd: `echo \\${HOME}`})", "echo ${HOME}"),
        ('let cmd = "git"; cmd += " push"; await tools.exec_command({cmd})', None),
        ('const args = {cmd: "ls"}; args.cmd = next(); await tools.exec_command(args)', None),
        ('const cmd = "git X".replace("X", "push"); await tools.exec_command({cmd})', None),
        ('let a = "aa";' + "a = a + a;" * 99 + "await tools.exec_command({cmd: a})", None),
        ("await tools.exec_command(" + "[" * 5000, None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_scripts_variables_are_followed_until_it_computes_them(script, command):
    assert calls_in(script) == [("exec_command", command and {"cmd": command})]


@pytest.mark.parametrize(
    ("cause", "wanted"), [("usage_limit_exceeded", "blocked"), ({"active_turn_not_steerable": {}}, "idle")]
)
def test_an_older_codex_tells_an_error_before_the_turn_ends(file, report, cause, wanted):
    talk = Codex().user(RULE).event("error", message="You've hit your usage limit.", codex_error_info=cause)
    assert report(talk.event("task_complete").save(file))["activity"] == wanted


def test_a_scripts_command_is_pending_until_its_item_comes(file):
    talk = Codex().user("Go").script('text(await tools.exec_command({cmd: "make"}))')
    (call,) = told(talk.save(file), events.ToolCall, events.ToolResult)
    path = talk.sh("make", 2).printed("out").save(file)
    assert told(path, events.ToolCall, events.ToolResult) == [call, events.ToolResult(call.id, "out", exit_code=2)]


def test_without_items_a_scripts_calls_share_what_it_printed(file):
    talk = Codex().user("Go").script('tools.exec_command({cmd: "make"}); tools.apply_patch("x"); tools.view_image({})')
    talk.printed('{"chunk_id": "a", "exit_code": 2, "output": "no rule"}', "Script error:\nbad patch", how="failed")
    results = [(one.exit_code, one.is_error, one.cancelled) for one in told(talk.save(file), events.ToolResult)]
    assert results == [(2, False, False), (None, True, False), (None, True, True)]


def test_without_items_a_script_that_computes_its_commands_is_one_call(file):
    script = "for (const cmd of all) text(await tools.exec_command({cmd}))"
    call, result = told(
        Codex().user("Go").script(script).printed("a", "b").save(file), events.ToolCall, events.ToolResult
    )
    assert (call.input, result.id, result.output) == (script, call.id, "a\nb")


@pytest.mark.parametrize("way", ["script", "direct", "older"])
def test_failing_mcp_calls_are_seen(file, report, way):
    talk, result = Codex().user("Count the invoices."), {"content": [{"text": "refused"}], "isError": True}
    invocation = {"server": "db", "tool": "query", "arguments": {"sql": "select 1"}}
    if way == "script":
        talk.script('tools.mcp__db__query({sql: "select 1"})').item(
            "McpToolCall", **invocation, result=result
        ).printed()
    else:
        talk.row("response_item", type="function_call", call_id="c", namespace="mcp__db", name="query", arguments="{}")
        if way == "direct":
            talk.item("McpToolCall", id="c", **invocation, status="failed", result=result)
        else:
            talk.event("mcp_tool_call_end", call_id="c", invocation=invocation, result={"Err": "refused"})
        talk.row("response_item", type="function_call_output", call_id="c", output="refused")
    seen = report(talk.save(file))["observed"]
    assert (seen["tool_calls"], seen["failed_tool_calls"]) == (1, 1)


def test_a_codex_plan_is_an_open_call_until_the_next_turn(file):
    talk = Codex().user("Plan it.").item("Plan", text="Round.").event("task_complete")
    (call,) = told(talk.save(file), events.ToolCall, events.ToolResult)
    assert told(talk.user("Go on.").save(file), events.ToolResult) == [events.ToolResult(call.id, cancelled=True)]


def test_codex_tells_its_fullest_limit_and_its_instructions(file):
    text = f"# AGENTS.md instructions for /srv/shop\n\n<INSTRUCTIONS>\n{RULE}\n</INSTRUCTIONS>"
    talk = Codex().row("response_item", type="message", role="user", content=[{"type": "input_text", "text": text}])
    talk.event(
        "token_count", info=None, rate_limits={"primary": {"used_percent": 12}, "secondary": {"used_percent": 80}}
    )
    wanted = [events.Instructions(RULE, "/srv/shop/AGENTS.md"), events.Quota(80)]
    assert told(talk.save(file), events.Instructions, events.Quota) == wanted


def test_gemini_stores_much_as_the_users_that_is_not(file):
    context = (
        f"<session_context>\n--- Context from: /a/GEMINI.md ---\n{RULE}\n--- End of Context from: /a/GEMINI.md ---"
    )
    talk = Rows().add(sessionId="s", projectHash="h").add(id="a", type="user", content=context)
    talk.add(id="b", type="user", content="Read @a.md\nNever push.", displayContent="Read @a.md")
    talk.add(id="c", type="user", content="I ran the following shell command:\n```sh\nls\n```")
    assert told(talk.save(file), events.Instructions, events.Prompt) == [
        events.Instructions(f"{RULE}\n", "/a/GEMINI.md"),
        events.Prompt("Read @a.md"),
    ]
    talk.add(id="d", type="user", content="System: Potential loop detected. Details: none.")
    assert told(talk.save(file), events.LoopNotice) == [events.LoopNotice()]


@pytest.mark.parametrize(
    ("hook", "gap", "human"), [("lint.sh", 1, False), ("lint.sh", 30, True), ("guardian-hook", 1, True)]
)
def test_a_hasty_gemini_prompt_is_the_stop_hooks_if_there_is_one(home, hook, gap, human):
    talk = Rows().add(sessionId="s", projectHash="h").add(id="a", type="gemini", content="Done.")
    path = talk.add(gap, id="b", type="user", content=RULE).save(home / ".gemini/tmp/shop/chats/session-1.jsonl")
    (home / ".gemini/settings.json").write_text(json.dumps({"hooks": {"AfterAgent": [{"hooks": [{"command": hook}]}]}}))
    assert told(path, events.Prompt) == [events.Prompt(RULE, human)]


def test_copilot_shows_approvals_refusals_and_who_speaks(file):
    talk = Rows().add(type="user.message", data={"content": "Go on.", "isAutopilotContinuation": True})
    talk.add(type="permission.requested", data={"permissionRequest": {"fullCommandText": "rm x"}})
    talk.add(type="permission.completed", data={"toolCallId": "c", "result": {"kind": "denied-by-rules"}})
    talk.add(type="tool.execution_complete", data={"toolCallId": "c", "success": False, "error": {"message": "No."}})
    talk.add(type="assistant.message", agentId="helper", data={"content": "Done."}).add(type="session.shutdown")
    assert told(talk.save(file), events.Event) == [
        events.Prompt("Go on.", human=False),
        events.Approval(text="rm x"),
        events.Approval(waiting=False, call="c"),
        events.ToolResult("c", "No.", is_error=True, denied=True),
        events.Note(),
        events.Exit(),
    ]


def test_copilot_and_qwen_tell_a_compaction_with_its_summary(file):
    copilot = Rows().add(type="user.message", data={"content": RULE})
    copilot.add(type="session.compaction_complete", data={"success": False, "error": "Timed out"})
    done = {"success": True, "preCompactionTokens": 90_000, "postCompactionTokens": 900, "summaryContent": "So far."}
    copilot.add(type="session.compaction_complete", data=done)
    info = {"originalTokenCount": 90_000, "newTokenCount": 900, "compressionStatus": 1}
    history = [{"role": "user", "parts": [{"text": "So far."}]}]
    qwen = Qwen().user(RULE).system("chat_compression", info=info, compressedHistory=history)
    wanted = [events.Compaction(900), events.Summary("So far.")]
    assert [told(talk.save(file), events.Compaction, events.Summary) for talk in (copilot, qwen)] == [wanted, wanted]


def test_only_a_failure_that_ends_a_qwen_turn_is_an_api_error(file):
    failure = {"uiEvent": {"event.name": "qwen-code.api_error", "error_message": "Quota", "status_code": 429}}
    talk = Rows()
    for kind in ("user", "assistant"):
        talk.add(sessionId="s", type=kind, message={"parts": [{"text": "Hello"}]})
        talk.add(type="system", subtype="ui_telemetry", systemPayload=failure)
    assert told(talk.save(file), events.ApiError) == [events.ApiError("Quota", 429)]


@pytest.fixture
def opencode(home):
    """The sample's database, cut after the model's first call."""
    unpack("opencode_retry-loop", home)
    (path,) = home.rglob("opencode.db")
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute("DELETE FROM message WHERE id NOT IN (SELECT id FROM message ORDER BY id LIMIT 2)")
        yield path, database


def test_an_opencode_command_without_metadata_waits_for_approval(opencode):
    path, database = opencode
    database.execute("UPDATE message SET data = json_remove(data, '$.time.completed')")
    database.execute("UPDATE part SET data = json_replace(data, '$.state.status', 'running')")
    assert told(path, events.Approval) == []
    database.execute("UPDATE part SET data = json_remove(data, '$.state.metadata')")
    assert told(path, events.Approval) == [events.Approval(call=told(path, events.ToolCall)[0].id)]


def test_a_refusal_ends_an_opencode_turn(opencode):
    path, database = opencode
    state = {"status": "error", "error": "The user rejected permission to use this specific tool call."}
    database.execute("UPDATE part SET data = json_replace(data, '$.state', json(?))", [json.dumps(state)])
    result, end = told(path, events.ToolResult, events.TurnEnd)
    assert (result.cancelled, end.interrupted) == (True, True)


@pytest.mark.parametrize(("title", "forked"), [("Rounding (fork #1)", True), ("Rounding", False)])
def test_an_opencode_fork_opens_with_copies_that_are_older_than_itself(opencode, title, forked):
    path, database = opencode
    database.execute("UPDATE session SET title = ?, time_created = time_updated + 60000", [title])
    prompt, *calls = told(path, events.Prompt, events.ToolCall)
    assert (prompt.inherited, not calls) == (forked, forked)


def test_a_command_that_the_user_ran_in_opencode_is_no_turn(opencode):
    path, database = opencode
    part = {"type": "text", "text": "The following tool was executed by the user", "synthetic": True}
    assert told(path, events.ToolCall)
    database.execute("UPDATE part SET data = ? WHERE message_id = (SELECT min(id) FROM message)", [json.dumps(part)])
    assert told(path, events.Prompt, events.ToolCall, events.Reply) == []


def test_an_opencode_undo_starts_the_session_again(opencode):
    path, database = opencode
    transcript, cursor = Transcript(str(path), Source("")), Cursor()
    list(read(transcript, cursor))
    assert not any(isinstance(entry, Restart) for entry in read(transcript, cursor))
    database.execute("DELETE FROM message WHERE json_extract(data, '$.role') = 'assistant'")
    assert any(isinstance(entry, Restart) for entry in read(transcript, cursor))


def test_claude_tells_when_a_command_in_the_background_ends(file):
    talk = Claude().user(RULE).sh("make test", "Command running in background with ID: b1. Output is being written")
    for task, summary in (("a1", 'Agent "x" failed'), ("b1", 'Background command "x" failed with exit code 2')):
        talk.user(f"<task-notification><task-id>{task}</task-id><status>failed</status><summary>{summary}</summary>")
    results = told(talk.save(file), events.ToolResult)
    assert [(one.running_as, one.ends, one.exit_code) for one in results] == [("b1", "", None), ("", "b1", 2)]


def test_a_denial_that_a_hook_passes_on_is_the_users_own(file):
    talk = Claude().user(RULE).sh("make", "The user denied this.", True, toolDenialKind="permission-rule")
    assert [(one.cancelled, one.denied) for one in told(talk.save(file), events.ToolResult)] == [(True, False)]


def test_claude_tells_which_cache_writes_last_an_hour(file):
    usage = {"cache_creation_input_tokens": 90, "cache_creation": {"ephemeral_1h_input_tokens": 70}}
    talk = Claude().record("assistant", message={"id": "m", "content": "Done.", "usage": usage})
    assert told(talk.save(file), events.Spent) == [events.Spent(cache_write=90, cache_write_1h=70)]


@pytest.mark.parametrize(
    ("resets", "hours"), [("7:25am (UTC)", 7.43), ("12am (UTC)", 24.02), ("9pm (Asia/Tokyo)", 12.02)]
)
def test_a_limit_resets_at_the_next_such_time_of_day(resets, hours):
    assert round(reset_time(f"You've hit your 5-hour limit · resets {resets}", now=3600) / 3600, 2) == hours


def test_opencodes_export_reads_like_its_database_whatever_was_pruned(opencode, tmp_path):
    path, database = opencode
    expected = told(path, events.Prompt | events.ToolCall | events.ToolResult | events.Reply)
    messages = []
    for key, info in database.execute("SELECT id, data FROM message ORDER BY time_created, id").fetchall():
        rows = database.execute("SELECT id, data FROM part WHERE message_id = ? ORDER BY id", [key])
        parts = [{"id": part, **json.loads(data)} for part, data in rows]
        for part in parts:
            part.get("state", {}).get("time", {}).update(compacted=4_000_000_000_000)
        messages.append({"info": json.loads(info), "parts": parts})
    export = tmp_path / "export.json"
    export.write_text(json.dumps({"info": {"id": "ses_1", "directory": "/srv/shop"}, "messages": messages}, indent=2))
    assert told(export, events.Prompt | events.ToolCall | events.ToolResult | events.Reply) == expected
    entries = [one for one in read(Transcript(str(export), Source("")), Cursor()) if isinstance(one, Entry)]
    assert max(entry.at for entry in entries) < 4_000_000_000
