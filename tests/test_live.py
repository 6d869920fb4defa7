"""Waits, deaths and closes, as clients' files, their processes and the hook show them."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

from guardian.hook import signals
from guardian.hook.signals import parent_and_start
from guardian.live import processes, signs
from guardian.text.times import DAY, HOUR, MINUTE
from tests.clients import Claude, Codex, Copilot, Gemini
from tests.support import Watch, logged, program, require, stored_bytes, until

WAIT = ("waiting", "permission prompt")
TIMES = "#{client_created} #{client_activity}"


@pytest.fixture
def start(home):
    require(sys.platform == "linux", "/proc")
    started = []

    def start(kind=Claude, **options):
        started.append(kind(home, **options))
        return started[-1]

    yield start
    for client in started:
        client.kill()


@pytest.fixture
def watch(home):
    return Watch(home)


@pytest.fixture
def tmux(tmp_path_factory):
    socket = str(tmp_path_factory.mktemp("t") / "s")

    def run(*words):
        command = [program("tmux"), "-S", socket, "-f", os.devnull, *words]
        return subprocess.run(command, capture_output=True, text=True).stdout.strip()

    run("new-session", "-d", "-s", "main", "cat")
    yield run
    run("kill-server")


def step(watch, seconds=0):
    watch.now = max(watch.now, time.time())
    watch.step(seconds)
    return [(alert["event"], alert["cause"]) for alert in logged(watch.home)]


def told(watch, seconds=0):
    """Each alert with what it is about, or with how it ended."""
    step(watch, seconds)
    return [alert["ending"] or alert["subject"] for alert in logged(watch.home)]


def shown(watch):
    report = logged(watch.home, "checks")[-1]
    return report["activity"], report["cause"]


def test_a_wait_is_shown_at_once_told_later_and_ends_with_its_answer(start, watch):
    claude = start().begin().says("busy")
    assert (step(watch), shown(watch)) == ([], ("working", None))
    claude.says(*WAIT)
    assert (step(watch), shown(watch)) == ([], ("stalled", "approval"))
    assert step(watch, 2 * MINUTE + 1) == [("firing", "approval")]
    assert logged(watch.home)[0]["subject"] == "make deploy"
    claude.says("busy")
    assert (step(watch)[-1], shown(watch)) == (("resolved", "approval"), ("working", None))


def test_the_next_prompt_is_another_incident_even_if_no_look_fell_between(start, watch):
    claude = start().begin().says(*WAIT)
    step(watch, 3 * MINUTE)
    claude.says(*WAIT, statusUpdatedAt=(watch.now + 1) * 1000)
    assert step(watch, 2) == [("firing", "approval"), ("resolved", "approval")]
    assert len(step(watch, 2 * MINUTE)) == 3


def hooked_codex(start, *commands, **options):
    codex = start(Codex, **options).lock().begin(*commands)
    codex.hook("PreToolUse")
    return codex


@pytest.mark.parametrize("answer", ["its command starts", "its result", "the hook", "Escape"])
def test_a_wait_outlasts_a_parallel_command_and_ends_on_evidence(start, watch, answer):
    codex = hooked_codex(start, "make lint", "make deps", "make docs")
    codex.asks("make deps")
    codex.start("make lint")
    assert told(watch, 3 * MINUTE) == ["make deps"]
    codex.ago = -10
    codex.ends("make docs")
    codex.hook("PostToolUse", tool_name="Bash", tool_input={"command": "make docs"})
    assert told(watch, MINUTE) == ["make deps"]
    if answer == "its command starts":
        codex.start("make deps")
    elif answer == "its result":
        codex.ends("make deps")
    elif answer == "the hook":
        codex.hook("PostToolUse", tool_name="Bash", tool_input={"command": "make deps"})
    else:
        codex.write({"type": "event_msg", "payload": {"type": "turn_aborted"}})
    assert told(watch, 30) == ["make deps", "user"]


def test_each_prompt_is_a_wait_of_its_own(start, watch):
    codex = hooked_codex(start, "make deps", "make push")
    codex.asks("make deps", turn_id="1")
    codex.asks("make push", turn_id="1")
    assert told(watch, 3 * MINUTE) == ["make deps", "make push"]
    codex.start("make push")
    assert told(watch, 30)[2:] == ["user"]
    assert logged(watch.home)[-1]["subject"] == "make push"
    assert shown(watch) == ("stalled", "approval")


@pytest.mark.parametrize("hooked", [False, True])
def test_a_command_that_shows_no_words_answers_one_prompt_even_once_its_call_has_returned(start, watch, hooked):
    codex = hooked_codex(start, "make serve", "make push")
    codex.asks("make serve")
    codex.asks("make push")
    step(watch, 3 * MINUTE)
    codex.start()
    assert told(watch, 30) == ["make serve", "make push", "user"]
    codex.ends("make serve")
    if hooked:
        codex.hook("PostToolUse", tool_name="Bash", tool_input={"command": "make serve"})
    assert told(watch, 30)[3:] == []


def test_two_prompts_for_one_command_end_one_by_one(start, watch):
    codex = hooked_codex(start, "make deps")
    codex.item(type="function_call", call_id="again", name="shell", arguments='{"command": "make deps"}')
    codex.asks("make deps")
    codex.asks("make deps")
    assert told(watch, 3 * MINUTE) == ["make deps"] * 2
    codex.ends("make deps")
    codex.hook("PostToolUse", tool_name="Bash", tool_input={"command": "make deps"})
    assert told(watch, 30)[2:] == ["user"]


def test_no_command_answers_a_prompt_for_another_kind_of_tool(start, watch):
    codex = hooked_codex(start, "make lint")
    codex.item(type="function_call", call_id="m", name="mcp__db__drop", arguments='{"table": "t"}')
    codex.hook("PermissionRequest", tool_name="mcp__db__drop", tool_input={"table": "t"})
    codex.start()
    assert told(watch, 3 * MINUTE) == ['mcp__db__drop {"table": "t"}']


@pytest.mark.parametrize(("words", "lag"), [("", 10), ("These need installing.", 0)])
def test_a_prompt_counts_before_the_transcript_has_its_call(start, watch, words, lag):
    gemini = start(Gemini).begin()
    gemini.hook("BeforeAgent")
    gemini.write({"id": "2", "type": "gemini", "content": words})
    step(watch)
    gemini.asks(type="exec", command="make deps")
    assert step(watch, 3 * MINUTE) == [("firing", "approval")]
    gemini.ago = -lag
    call = {"id": "c", "name": "run_shell_command", "args": {"command": "make deps"}}
    gemini.write({"id": "2", "type": "gemini", "toolCalls": [call]})
    assert step(watch, 2) == [("firing", "approval")]


def test_a_hook_that_first_speaks_after_the_last_record_is_heard(start, watch):
    gemini = start(Gemini).begin(("run_shell_command", {"command": "make deps"}))
    step(watch)
    gemini.asks(type="exec", command="make deps")
    assert told(watch, 3 * MINUTE) == ["make deps"]


def test_a_loop_ends_with_its_terminal(start, watch):
    claude = start().says("busy")
    claude.message("user", "Fix the rounding.")
    for _ in range(6):
        claude.message("assistant", [{"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "make"}}])
        claude.message("user", [{"type": "tool_result", "tool_use_id": "t", "is_error": True, "content": "No rule."}])
    step(watch)
    claude.marker.unlink()
    step(watch, MINUTE)
    assert told(watch, MINUTE)[-1] == "closed"
    assert {alert["kind"] for alert in logged(watch.home)} == {"loop"}


def test_what_a_shared_server_runs_for_others_answers_nothing(start, watch):
    codex = hooked_codex(start, shared=True)
    codex.asks("make deploy")
    codex.start("git status")
    codex.start("make deploy", CODEX_THREAD_ID="another")
    assert told(watch, 3 * MINUTE) == ["make deploy"]
    codex.start(CODEX_THREAD_ID=codex.id)
    assert told(watch, 30) == ["make deploy", "user"]


def test_a_subagent_waits_while_its_parent_works_on_and_finishes(start, watch):
    codex = hooked_codex(start, "make lint")
    child = start(Codex).begin("make deps", parent=codex.id)
    codex.asks("make deps", agent_id=child.id)
    step(watch)
    codex.start(CODEX_THREAD_ID=codex.id)
    codex.ends("make lint")
    codex.write({"type": "event_msg", "payload": {"type": "task_complete"}})
    codex.hook("Stop")
    assert told(watch, 3 * MINUTE) == ["a subagent's call, make deps"]
    assert logged(watch.home)[0]["ask"]["command"] == "make deps"
    assert len(told(watch, 40 * MINUTE)) == 1
    child.ends("make deps")
    assert told(watch, 2)[1:] == ["user"]


def test_a_wait_names_the_call_of_a_batch_that_asks(start, watch):
    edit = {"file_path": "src/a.py", "old_string": "a", "new_string": "b"}
    calls = ("read_file", {"file_path": "b.py"}), ("run_shell_command", {"command": "make deps"}), ("replace", edit)
    gemini = start(Gemini).begin(*calls)
    gemini.hook("BeforeTool")
    gemini.asks(type="edit", filePath="/srv/shop/src/a.py")
    assert told(watch, 3 * MINUTE) == ["replace src/a.py"]
    assert logged(watch.home)[0]["ask"]["diff"] == "-a\n+b"
    gemini.asks(type="exec", command="make deps")
    assert told(watch, 2)[1:] == ["user", "make deps"]


@pytest.mark.parametrize("hooked", [False, True])
def test_prompts_that_follow_each_other_under_one_status_are_each_told(start, watch, hooked):
    claude = start().begin("Read", {"file_path": "/etc/a"})
    claude.message("assistant", [{"type": "tool_use", "id": "t2", "name": "Read", "input": {"file_path": "/etc/b"}}])
    claude.says(*WAIT)
    for file in ("/etc/a", "/etc/b") * hooked:
        claude.hook("PermissionRequest", tool_name="Read", tool_input={"file_path": file})
    assert told(watch, 3 * MINUTE) == ["Read /etc/a"]
    claude.message("user", [{"type": "tool_result", "tool_use_id": "t1", "content": "ok"}])
    assert told(watch, 3 * MINUTE) == ["Read /etc/a", "user", "Read /etc/b"]


def test_a_held_hook_is_a_wait_though_the_client_says_busy(start, watch, home):
    claude = start().begin().says("busy")
    step(watch)
    payload = {"hook_event_name": "PermissionRequest", "session_id": claude.id, "agent_id": "a1"}
    signals.note(str(home / ".local/state/guardian"), payload)  # this process is the hook, and stays
    assert told(watch, 3 * MINUTE) == ["a subagent's call"]


def test_a_hook_that_has_ended_yields_to_the_clients_word(start, watch):
    claude = start().begin().says("busy")
    step(watch)
    claude.hook("PermissionRequest", tool_name="Bash", tool_input={"command": "make deploy"})
    assert told(watch, 3 * MINUTE) == []


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_a_wait_is_told_however_old_and_lasts_as_long_as_its_process(start, home, kind):
    client = start(kind)
    client.ago = 3 * DAY
    client.begin().says(*WAIT) if kind is Claude else client.lock().begin()
    watch = Watch(home)
    for _ in range(3):
        step(watch, 2 * DAY)
        watch.monitor.keep_limits(watch.now)
    assert [alert["event"] for alert in logged(home)] == ["firing", "reminder", "reminder", "reminder"]
    client.marker.unlink()
    assert told(watch, 2)[-1] == "closed"


@pytest.mark.parametrize(("reason", "waits"), [("sandbox request", True), ("dialog open", False)])
def test_any_wait_of_claudes_but_a_menu_is_an_approval(start, watch, reason, waits):
    start().begin().says("waiting", reason)
    assert told(watch, 3 * MINUTE) == ["make deploy"] * waits


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_processes_are_read_where_there_is_no_proc(start, watch, monkeypatch, kind):
    monkeypatch.setattr(processes, "has_proc", lambda: False)
    client = start(kind).begin()
    if kind is Claude:
        client.says(*WAIT, procStart="Thu Jul  2 04:26:55 2026", pidDomain=None)
    else:
        client.hook("PreToolUse")
        client.asks("make deploy")
    assert told(watch, 3 * MINUTE) == ["make deploy"]
    client.kill()
    step(watch)
    assert step(watch, 4)[-1] == ("worse", "died")


def test_a_hook_out_of_sight_tells_only_of_a_probable_wait(start, watch, monkeypatch):
    hooked_codex(start).asks("make deploy")
    monkeypatch.setattr(signals, "pid_namespace", lambda: "pid:[1]")
    monkeypatch.setattr(signs, "lock_holder", lambda *_: None)
    assert told(watch, 3 * MINUTE) == []
    assert told(watch, 3 * MINUTE) == ["make deploy"]
    assert logged(watch.home)[0]["kind"] == "probable_approval"


def test_a_wait_is_held_while_its_user_types_in_the_pane(start, watch, tmux):
    claude = start().begin()
    tmux("select-window", "-t", in_pane(tmux, claude))
    keyboard, screen = os.openpty()
    attach = [program("tmux"), "-S", tmux("display-message", "-p", "#{socket_path}"), "attach"]
    with subprocess.Popen(attach, stdin=screen, stdout=screen, env=os.environ | {"TERM": "xterm"}) as client:
        until(lambda: os.write(keyboard, b"x") and len(set(tmux("list-clients", "-F", TIMES).split())) == 2, pause=0.1)
        claude.ago = 10 * MINUTE
        claude.says(*WAIT)
        held, later = told(watch), told(watch, 31)
        client.kill()
    assert (held, later) == ([], ["make deploy"])


def test_a_session_that_moves_is_the_same_session(start, watch):
    claude = start().begin().says(*WAIT)
    assert told(watch, 3 * MINUTE) == ["make deploy"]
    for folder, go_on in (("worktree", watch.step), ("back", watch.restart)):
        claude.path.parent.with_name(folder).mkdir()
        claude.path = claude.path.rename(claude.path.parent.with_name(folder) / claude.path.name)
        claude.write({"type": "relocated", "sessionId": claude.id, "relocatedCwd": f"/srv/{folder}"})
        watch.monitor.listing.notice(str(claude.path), watch.now)
        go_on()
        assert told(watch, 2) == ["make deploy"]
    claude.says("busy")
    assert told(watch, 2) == ["make deploy", "user"]
    assert logged(watch.home, "checks")[-1]["project"] == "/srv/back"


@pytest.mark.parametrize("cancelled", [False, True])
def test_a_limit_that_ends_by_itself_pages_only_if_it_does_not(start, watch, cancelled):
    claude = start().begin()
    about = {"sessionId": claude.id, "type": "system", "subtype": "informational"}
    refusal = {"isApiErrorMessage": True, "error": "rate_limit", "quotaLimits": {"resetsAt": watch.now + 2 * HOUR}}
    claude.write({**about, **refusal, "type": "assistant", "message": {"content": "You've hit your limit"}})
    claude.write({**about, "content": "Usage limit reached · set to continue automatically at 7:25am"})
    step(watch, 2 * MINUTE)
    if cancelled:
        claude.write({**about, "content": "Automatic continue cancelled · /rate-limit-options to wait again"})
    for seconds, pages in ((HOUR, cancelled), (HOUR + 5 * MINUTE, True)):
        step(watch, seconds)
        assert [alert["kind"] for alert in logged(watch.home)] == ["limit_pause", *["limit"] * pages]


def test_a_call_that_the_client_says_is_running_is_no_wait(start, watch):
    start().begin(given={"command": "git status"}).says("busy")
    assert step(watch, 20 * MINUTE) == []
    assert step(watch, 11 * MINUTE) == [("firing", "silent")]


def test_a_death_is_told_once_and_ends_when_the_session_is_resumed(start, watch, guardian):
    claude = start().begin().says("busy")
    step(watch)
    claude.kill()
    assert (step(watch), shown(watch)) == ([], ("stalled", "died"))
    assert step(watch, 4) == [("firing", "died")]
    assert guardian("check", "--format", "json").rows[0]["cause"] == "died"
    watch.restart()
    assert step(watch, 40 * MINUTE) == [("firing", "died")]
    start(session=claude.id).says("busy").message("user", "Go on.")
    watch.now = 0
    assert step(watch)[-1][0] == "resolved"


def test_a_status_file_caught_half_written_ends_no_wait(start, watch):
    claude = start().begin().says(*WAIT)
    step(watch, 3 * MINUTE)
    claude.marker.write_text('{"pid"')
    assert told(watch, 2) == ["make deploy"]


def test_a_reboot_is_no_all_clear(start, watch):
    claude = start().begin().says(*WAIT)
    step(watch, 3 * MINUTE)
    claude.marker.unlink()
    (watch.home / ".local/state/guardian/guardian.d/signals/roster").unlink()
    watch.restart()
    assert told(watch, MINUTE) == told(watch, 40 * MINUTE) == ["make deploy"]
    assert told(watch, DAY)[1:] == ["expired"]


def test_a_death_during_a_wait_is_news(start, watch):
    claude = start().begin().says(*WAIT)
    step(watch, 3 * MINUTE)
    claude.kill()
    step(watch)
    assert step(watch, 4) == [("firing", "approval"), ("worse", "died")]


def test_a_process_that_nobody_has_reaped_is_dead(start, watch):
    claude = start().begin().says("busy")
    step(watch)
    claude.process.kill()
    until(lambda: not parent_and_start(claude.pid))
    step(watch)
    assert shown(watch) == ("stalled", "died")


def test_a_reused_pid_is_not_the_agent(start, watch):
    start().begin().says("busy", procStart="1")
    assert step(watch, 4) == [("firing", "died")]


@pytest.mark.parametrize("why", ["namespace", "machine", "reboot", "no start", "damaged"])
def test_unknown_is_never_died(start, watch, why):
    claude = start().begin()
    changes = {
        "namespace": {"pidDomain": "linux:0:pid:[1]"},
        "machine": {"pidDomain": f"linux:another:{os.readlink('/proc/self/ns/pid')}"},
        "no start": {"procStart": None},
        "damaged": {"pid": [1]},
    }
    require(why != "machine" or os.path.exists("/etc/machine-id"), "a machine id")
    claude.says("busy", **changes.get(why, {})).kill()
    if why == "reboot":
        os.utime(claude.marker, (1, 1))
    assert step(watch, MINUTE) == []
    assert step(watch, 30 * MINUTE) == [("firing", "silent")]


@pytest.mark.parametrize("how", ["exit", "clear", "killed while idle"])
def test_an_end_in_good_order_is_quiet_also_after_a_restart(start, watch, how):
    claude = start().begin().says("idle" if how == "killed while idle" else "busy")
    step(watch)
    if how == "clear":
        claude.says("idle", sessionId="another")
    else:
        claude.kill()
    if how == "exit":
        claude.marker.unlink()
    step(watch)
    watch.restart()
    assert (step(watch, 40 * MINUTE), shown(watch)) == ([], ("idle", None))


def test_an_exit_while_the_daemon_was_down_is_quiet_and_forgotten_after_a_day(start, watch):
    claude = start().begin().says("busy")
    step(watch)
    claude.marker.unlink()
    claude.kill()
    watch.restart()
    watch.monitor.keep_limits(watch.now)
    assert step(watch, 40 * MINUTE) == []
    watch.monitor.keep_limits(watch.now + 25 * HOUR)
    step(watch)
    assert claude.id not in (watch.home / ".local/state/guardian/guardian.d/signals/roster").read_text()


@pytest.mark.parametrize(("unlocks", "alerts"), [(True, []), (False, [("firing", "died")])])
@pytest.mark.parametrize("kind", [Codex, Copilot])
def test_a_client_has_died_if_it_leaves_its_lock_behind(start, watch, kind, unlocks, alerts):
    client = start(kind).lock().begin()
    step(watch)
    if unlocks:
        client.marker.unlink()
    client.kill()
    step(watch)
    assert step(watch, 40 * MINUTE) == alerts


def test_a_lock_whose_holder_was_never_seen_proves_nothing(start, watch):
    start(Codex).lock().begin().kill()
    assert step(watch, MINUTE) == []


@pytest.mark.parametrize(("runs", "alerts"), [(False, [("firing", "approval")]), (True, [])])
def test_a_command_that_was_never_started_probably_waits(start, watch, runs, alerts):
    codex = start(Codex).lock().begin()
    if runs:
        codex.start()
    step(watch)
    assert step(watch, 6 * MINUTE) == alerts


def test_the_hook_speaks_for_a_claude_that_has_no_terminal_interface(start, watch):
    claude = start().begin().says("busy", entrypoint="sdk-ts")
    step(watch)
    claude.hook("PermissionRequest")
    assert step(watch, 3 * MINUTE) == [("firing", "approval")]
    claude.start()
    assert step(watch, 30)[-1] == ("resolved", "approval")


def test_the_hook_tells_of_a_wait_which_ends_when_the_command_starts(start, watch):
    codex = start(Codex).begin()
    codex.hook("PreToolUse")
    codex.hook("PermissionRequest", tool_input={"command": "echo private"})
    assert step(watch, 3 * MINUTE) == [("firing", "approval")]
    assert b"private" not in stored_bytes(watch.home)
    codex.start(CODEX_SESSION_ID="another session's")
    assert step(watch, 30) == [("firing", "approval")]
    codex.start(CODEX_SESSION_ID=codex.id)
    assert (step(watch, 30)[-1], shown(watch)) == (("resolved", "approval"), ("working", None))


def test_the_answer_to_a_long_wait_is_seen_at_the_next_poll(start, watch):
    require(os.path.exists("/proc/thread-self/children"), "a kernel that lists children")
    codex = start(Codex).begin()
    codex.hook("PreToolUse")
    codex.hook("PermissionRequest")
    step(watch)
    assert step(watch, 20 * MINUTE) == step(watch, 2) == [("firing", "approval")]
    codex.start()
    assert step(watch, 2)[-1] == ("resolved", "approval")


@pytest.mark.parametrize("excerpts", [True, False])
def test_a_wait_quotes_the_subagent_that_asks(start, home, excerpts):
    claude = start().begin("Agent", {"description": "Ship it"})
    main = claude.path
    for name, command in (("a1", "make docs"), ("a2", "make release")):
        claude.path = main.with_suffix("") / f"subagents/agent-{name}.jsonl"
        call = {"type": "tool_use", "id": name, "name": "Bash", "input": {"command": command}}
        about = {"sessionId": claude.id, "agentId": name, "isSidechain": True, "uuid": name}
        claude.write({"type": "assistant", **about, "message": {"role": "assistant", "content": [call]}})
        time.sleep(0.01)
    claude.says(*WAIT)
    watch = Watch(home, privacy={"excerpts": excerpts})
    step(watch)
    assert step(watch, 3 * MINUTE) == [("firing", "approval")]
    assert logged(home)[0]["signal"].endswith("a subagent's call, make release") == excerpts
    assert (b"make release" in stored_bytes(home)) == excerpts


@pytest.mark.parametrize(
    ("events", "alerts"),
    [
        (["SessionStart", "PreToolUse"], [("firing", "died")]),
        (["SessionStart", "PreToolUse", "SessionEnd"], []),
    ],
)
def test_a_missing_farewell_is_a_death(start, watch, events, alerts):
    codex = start(Codex)
    for event in events:
        codex.hook(event)
    codex.begin()
    assert step(watch, 10) == []
    codex.kill()
    step(watch)
    assert step(watch, 10) == alerts


def test_a_client_without_marks_is_matched_by_its_folder(start, home, tmux, guardian):
    (home / "bin").mkdir()
    (home / "bin/codex").symlink_to(program("bash"))
    pane = tmux("new-window", "-d", "-P", "-F", "#{pane_id}", "-c", str(home), str(home / "bin/codex"), "--norc")
    until(lambda: tmux("capture-pane", "-p", "-t", pane))
    start(Codex).begin(cwd=home)
    assert until(lambda: guardian("check", "--format", "json").rows[0]["terminal"]) == f"main:1.0 {pane}"


def in_pane(tmux, claude):
    """Moves it into a new window, where an interactive shell starts it."""
    pane = tmux("new-window", "-d", "-P", "-F", "#{pane_id}", program("bash"), "--norc")
    tmux("send-keys", "-t", pane, "sh -c 'echo pid=$$.; exec cat'", "Enter")
    line = until(lambda: [word for word in tmux("capture-pane", "-p", "-t", pane).split() if word[4:-1].isdigit()])
    claude.pid = int(line[0][4:-1])
    return pane


@pytest.mark.parametrize(("closes", "alerts"), [(True, []), (False, [("firing", "died")])])
def test_a_closed_pane_is_no_death(start, watch, tmux, closes, alerts):
    claude = start().begin()
    pane = in_pane(tmux, claude)
    shell = parent_and_start(claude.pid)[0]
    claude.says("busy")
    step(watch)
    if closes:
        tmux("kill-pane", "-t", pane)
        until(lambda: not parent_and_start(shell))
    else:
        os.kill(claude.pid, 9)
    until(lambda: not parent_and_start(claude.pid))
    step(watch)
    assert step(watch, 40 * MINUTE) == alerts


@pytest.mark.parametrize(("closes", "alerts"), [(True, []), (False, [("firing", "died")])])
def test_the_exit_status_decides_for_the_only_program_of_a_pane(start, watch, tmux, closes, alerts):
    require(tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) >= (6, 15), "Linux 6.15")
    claude = start().begin()
    pane, pid = tmux("new-window", "-d", "-P", "-F", "#{pane_id} #{pane_pid}", "exec sleep 600").split()
    claude.pid = int(pid)
    until(lambda: Path(f"/proc/{pid}/comm").read_text() == "sleep\n")
    claude.says("busy")
    step(watch)
    if closes:
        tmux("kill-pane", "-t", pane)
    else:
        os.kill(claude.pid, 9)
    until(lambda: not parent_and_start(claude.pid))
    tmux("run-shell", "true")  # it may reap one child only when the next ends
    until(lambda: not os.path.exists(f"/proc/{pid}"))
    step(watch)
    watch.restart()
    assert step(watch, 40 * MINUTE) == alerts


def test_status_says_who_needs_you_and_jump_goes_there(start, tmux, guardian, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    panes = {}
    for branch, waited in (("fix/login", MINUTE), ("#[fg=red]#(id)", HOUR), ("main", None)):
        claude = start(branch=branch).begin()
        panes[branch] = in_pane(tmux, claude)
        claude.says(*WAIT, statusUpdatedAt=(time.time() - waited) * 1000) if waited else claude.says("busy")
    out = guardian("status").out
    assert out.index("Needs you") < out.index("#(id): waiting") < out.index("shop, fix/login: waiting for approval")
    assert f"main:1.0 {panes['fix/login']}" in out
    assert "make deploy" in out
    assert max(map(len, out.splitlines())) <= 80
    line = guardian("status", "--format", "line").out
    assert line == "shop, __fg_red___id_: waiting for approval 1h, +1 more, not watching\n"
    for words, branch in ((["FIX/login"], "fix/login"), ([], "#[fg=red]#(id)"), (["shop, main"], "main")):
        assert guardian("jump", *words).status == 0
        assert tmux("display-message", "-p", "#{pane_id}") == panes[branch]
    refusal = guardian("jump", "shop")
    assert (refusal.status, "fits 3 sessions" in refusal.err, "fix/login" in refusal.err) == (2, True, True)


def test_jump_says_when_there_is_nowhere_to_go(start, guardian):
    start().begin()
    assert guardian("jump").out == "No agent needs you.\n"
    assert guardian("jump", "shop")[::2] == (1, "guardian: shop, fix/login is in no terminal that Guardian knows of.\n")


def test_a_worktree_inside_its_project_goes_by_either_name(start, guardian):
    start(cwd="/srv/shop/.claude/worktrees/vat", branch="fix/vat").begin()
    for name in ("shop", "vat", "shop, fix/vat"):
        assert "shop, fix/vat is in no terminal" in guardian("jump", name).err


@pytest.mark.parametrize("command", ["stop", "jump", "handoff"])
def test_an_empty_name_is_not_the_only_session(start, guardian, command):
    start().begin()
    refusal = guardian(command, "")
    assert (refusal.status, "SESSION is empty" in refusal.err) == (2, True)


def test_the_branch_comes_from_git_if_the_transcript_has_none(start, home, guardian):
    (home / "shop/.git/worktrees/two").mkdir(parents=True)
    (home / "shop/.git/HEAD").write_text("ref: refs/heads/main\n")
    (home / "shop/.git/worktrees/two/HEAD").write_text("ref: refs/heads/fix/two\n")
    (home / "two").mkdir()
    (home / "two/.git").write_text("gitdir: ../shop/.git/worktrees/two\n")
    for folder in ("shop/src", "two"):
        start(cwd=home / folder, branch=None).begin()
    assert {row["branch"] for row in guardian("check", "--format", "json").rows} == {"main", "fix/two"}


def test_doctor_tells_a_missing_an_outdated_and_an_unheard_hook(start, home, guardian, watch):
    def finding():
        return next(line for line in guardian("doctor").out.splitlines() if "hook codex" in line)

    codex = start(Codex).begin()
    assert "missing" in finding()
    guardian("hook", "install", "codex")
    settings = home / ".codex/hooks.json"
    hooks = json.loads(settings.read_text())["hooks"]
    released = {event: hooks[event] for event in ("SessionStart", "UserPromptSubmit", "PostToolUse")}
    settings.write_text(json.dumps({"hooks": released}))
    assert "outdated" in finding()
    guardian("hook", "install", "codex")
    assert json.loads(settings.read_text())["hooks"] == hooks
    assert "never heard from" in finding()
    codex.hook("SessionStart")
    assert "last heard from" in finding()
    settings.write_text(json.dumps({"hooks": released}))
    guardian("hook", "uninstall", "codex")
    assert not settings.exists()
