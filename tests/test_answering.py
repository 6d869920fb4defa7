"""What the phone is offered, what each answer does to the agent, and what the phone is told of it."""

import json
import random
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest
from msgspec.structs import replace

from guardian.answering import agents, switchboard
from guardian.answering.tickets import LIFE_SECONDS
from guardian.model.answers import Sent, Tap
from guardian.model.asks import ask_of
from guardian.model.kinds import Kind
from guardian.model.settings import Channel, Secret
from tests.answerable import CHANNEL, ClaudeSession, CodexDaemon, HookedClaude, Phone, alert_of
from tests.support import configure, logged, stored_bytes, until
from tests.telegram import STRANGER, TOKEN, RefusalError, Telegram

DEPLOY = {"command": "make deploy"}
ROUNDING = {"id": "r", "question": "Which rounding?", "options": [{"label": "Half up"}, {"label": "Half even"}]}
FILES = {"id": "f", "question": "Which files?", "multiSelect": True, "options": [{"label": "src"}, {"label": "docs"}]}
SECOND = Channel("telegram", "tablet", token=Secret("43:x"), user=7001, answers=True)


@pytest.fixture
def phone(monkeypatch):
    monkeypatch.setattr(agents, "ECHO_SECONDS", 0.05)
    yield (phone := Phone(monkeypatch))
    phone.close()


@pytest.fixture
def sockets():
    """A socket's path must be short."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@pytest.fixture
def claude(home):
    return ClaudeSession(home)


@pytest.fixture
def codex(home, sockets):
    yield (daemon := CodexDaemon(home, sockets / "codex"))
    daemon.server.shutdown()


def ended(alert, ending="user"):
    return replace(alert, event="resolved", ending=ending)


@pytest.mark.parametrize(
    ("label", "decision", "told"),
    [
        ("Allow", {"behavior": "allow"}, "Allowed."),
        ("Deny", {"behavior": "deny", "interrupt": False}, "Denied."),
        ("Stop", {"behavior": "deny", "interrupt": True}, "Stopped: its turn has ended."),
    ],
)
def test_a_tap_answers_claude_codes_hook_once(phone, claude, label, decision, told):
    screen = phone.receives(claude.asks(phone.claude, DEPLOY))
    assert list(screen.buttons) == ["Allow", "Deny", "Stop"]
    assert phone.tap(screen, label) == "done"
    assert [phone.tap(screen, again) for again in screen.buttons] == ["too_late"] * 3
    assert [{key: heard[key] for key in decision} for heard in claude.heard] == [decision]
    assert (phone.now(screen).sent.text.endswith(told), phone.now(screen).buttons) == (True, {})


def test_a_plan_is_approved_with_its_input(phone, claude):
    plan = {"plan": "Round to cents."}
    phone.tap(phone.receives(claude.asks(phone.claude, plan, "ExitPlanMode")), "Allow")
    assert claude.heard == [{"behavior": "allow", "updatedInput": plan}]


@pytest.mark.parametrize(("steps", "can_allow"), [(250, True), (500, False)])
def test_a_plan_can_be_approved_if_five_messages_hold_it(phone, claude, steps, can_allow):
    plan = "\n".join(f"{n}. Round the total of invoice {n} to cents." for n in range(steps))
    screen = phone.receives(claude.asks(phone.claude, {"plan": plan}, "ExitPlanMode"))
    assert (screen.ask.plan == plan, "Allow" in screen.buttons) == (can_allow, can_allow)


def test_several_questions_are_answered_in_turn_by_button_or_in_words(phone, claude):
    screen = phone.receives(claude.asks(phone.claude, {"questions": [ROUNDING, FILES]}, "AskUserQuestion"))
    phone.tap(screen, "Half even")
    assert (list(phone.now(screen).buttons), claude.heard) == (["src", "docs", "Stop"], [])
    assert phone.reply(phone.now(screen), "src, docs") == "done"
    assert claude.heard[0]["updatedInput"]["answers"] == {"Which rounding?": "Half even", "Which files?": "src, docs"}


@pytest.mark.parametrize(
    "command",
    ["echo " + "long " * 900, "curl -H 'Authorization: Bearer " + "a1B2" * 9 + "' x", "ls \u202e fr- mr", "ls\rrm x"],
    ids=["cut", "redacted", "reversed", "overwritten"],
)
def test_what_is_not_shown_whole_cannot_be_allowed(phone, claude, command):
    assert list(phone.receives(claude.asks(phone.claude, {"command": command})).buttons) == ["Deny", "Stop", "Snooze"]


def test_without_excerpts_nothing_of_the_call_is_sent_or_allowed(monkeypatch, claude):
    phone = Phone(monkeypatch, excerpts=False)
    screen = phone.receives(claude.asks(phone.claude, {"questions": [ROUNDING]}, "AskUserQuestion").without_text())
    assert (list(screen.buttons), screen.ask) == (["Stop", "Snooze"], None)
    phone.close()


def test_an_open_topic_gets_only_deny_stop_and_snooze(phone, home, sockets):
    phone.private = False
    asking, idle = ClaudeSession(home), ClaudeSession(home).open_inbox(sockets / "inbox")
    alerts = [asking.asks(phone.claude, DEPLOY), *(alert_of(idle, kind) for kind in Kind if kind.state != "blind")]
    assert {label for alert in alerts for label in phone.receives(alert).buttons} == {"Deny", "Stop", "Snooze"}


def test_the_message_shows_the_call_that_would_run_and_no_other_calls_dialog(phone, claude):
    alert = claude.asks(phone.claude, {"command": "sudo make deploy"})
    assert phone.receives(replace(alert, ask=ask_of("Bash", DEPLOY))).ask.command == "sudo make deploy"
    assert list(phone.receives(alert_of(claude, ask=ask_of("Bash", {"command": "ls"}))).buttons) == ["Snooze"]


@pytest.mark.parametrize(("entrypoint", "fields"), [("sdk-cli", {}), ("cli", {"agent_id": "a1"})], ids=str)
def test_a_hook_is_not_held_where_it_would_hide_the_dialog_or_delay_a_denial(phone, home, entrypoint, fields):
    claude = ClaudeSession(home, entrypoint)
    screen = phone.receives(claude.asks(phone.claude, DEPLOY, **fields))
    assert (claude.is_held, list(screen.buttons)) == (False, ["Snooze"])
    assert "at the desk" in screen.sent.text


@pytest.mark.parametrize(("allows", "label", "told"), [(True, "Deny", "the call ran"), (False, "Allow", "did not run")])
def test_a_tap_that_lost_to_the_desk_says_what_happened(phone, claude, allows, label, told):
    screen = phone.receives(claude.asks(phone.claude, DEPLOY))
    claude.desk(allows)
    assert phone.tap(screen, label) == "too_late"
    assert (told in phone.now(screen).sent.text, claude.heard) == (True, [])


@pytest.mark.parametrize(("allows", "told"), [(True, "the call ran"), (False, "did not run")])
def test_the_desks_answer_is_told_in_the_message_and_to_a_late_tap(phone, claude, codex, allows, told):
    alerts = [claude.asks(phone.claude, DEPLOY), codex.asks(command="make deploy")]
    screens = [phone.receives(alert) for alert in alerts]
    claude.desk(allows, keeps_running=allows)
    codex.items = [] if allows else [{"id": codex.request["params"]["itemId"], "status": "declined"}]
    codex.request = None
    for alert, screen in zip(alerts, screens, strict=True):
        phone.postings.notice(ended(alert))
        assert told in phone.now(screen).sent.text
        assert (phone.tap(screen, "Deny"), told in phone.told[-1]) == ("too_late", True)


def test_an_option_that_lost_to_the_desks_other_option_is_not_called_answered(phone, claude):
    screen = phone.receives(claude.asks(phone.claude, {"questions": [ROUNDING]}, "AskUserQuestion"))
    result, claude.call = {"type": "tool_result", "tool_use_id": claude.call["id"]}, None
    answers = {"answers": {"Which rounding?": "Half up"}}
    claude.on_hook = lambda: claude.write("user", [result], toolUseResult=answers)
    assert phone.tap(screen, "Half even") == "too_late"


def test_an_earlier_equal_call_is_not_taken_for_one_that_is_not_written_yet(phone, claude):
    phone.tap(phone.receives(claude.asks(phone.claude, DEPLOY)), "Allow")
    before = claude.path.read_text()
    alert = claude.asks(phone.claude, DEPLOY)
    after = claude.path.read_text()
    claude.path.write_text(before)
    screen = phone.receives(alert)
    claude.path.write_text(after)
    assert (phone.tap(screen, "Allow"), claude.ran) == ("done", [DEPLOY, DEPLOY])


def test_of_two_dialogs_none_is_offered_for_an_alert_that_names_no_call(phone, claude):
    claude.asks(phone.claude, {"command": "make clean"})
    assert list(phone.receives(claude.asks(phone.claude, DEPLOY).without_text()).buttons) == ["Snooze"]


def test_after_a_snooze_the_call_can_still_be_denied(phone, claude):
    phone.private = False
    screen = phone.receives(claude.asks(phone.claude, DEPLOY))
    phone.tap(screen, "Snooze")
    assert (list(phone.now(screen).buttons), phone.office.did) == (["Deny", "Stop"], ["snooze"])
    assert [phone.tap(screen, "Deny"), phone.tap(phone.now(screen), "Deny")] == ["too_late", "done"]


def test_a_button_from_before_a_crash_is_taken_away_with_a_word(phone, claude):
    screen = phone.receives(claude.asks(phone.claude, DEPLOY))
    phone.postings.tickets.__init__()
    assert phone.tap(screen, "Allow") == "too_late"
    assert ("restarted" in phone.now(screen).sent.text, phone.now(screen).buttons) == (True, {})


def test_a_denial_that_the_desk_overtook_unseen_says_that_the_call_runs(phone, claude, monkeypatch):
    monkeypatch.setattr(agents, "CONFIRM_SECONDS", 0.3)
    screen = phone.receives(claude.asks(phone.claude, DEPLOY))
    claude.desk(allows=True, keeps_running=True)
    claude.says("waiting")  # the file lags
    claude.on_hook = lambda: claude.says("busy")
    phone.tap(screen, "Deny")
    assert "the call ran" in phone.now(screen).sent.text


@pytest.mark.parametrize(
    ("end", "told"),
    [
        (lambda phone, alert: phone.postings.notice(ended(alert)), "Answered at the desk"),
        (lambda phone, alert: phone.postings.notice(ended(alert, "closed")), "Closed"),
        (lambda phone, alert: phone.postings.notice(replace(alert, event="worse", kind=Kind.DIED)), "Closed"),
        (lambda phone, alert: phone.postings.expire(time.time() + LIFE_SECONDS), "Expired"),
        (lambda phone, alert: phone.restart(), "restarted"),
    ],
)
def test_buttons_are_spent_by_the_desk_an_exit_their_expiry_and_a_restart(phone, claude, end, told):
    screen = phone.receives(alert := claude.asks(phone.claude, DEPLOY))
    end(phone, alert)
    assert (told in phone.now(screen).sent.text, phone.now(screen).buttons) == (True, {})
    assert (phone.tap(screen, "Allow"), claude.heard) == ("too_late", [])


def test_a_message_that_was_not_taken_or_came_too_late_has_no_live_buttons(phone, claude):
    alert = claude.asks(phone.claude, DEPLOY)
    assert phone.tap(phone.receives(alert, arrives=False), "Allow") == "too_late"
    phone.office.over.add(alert.incident)
    assert phone.receives(alert).buttons == {}


def test_a_token_works_only_on_its_channel_and_under_its_own_text(phone, claude):
    screen = phone.receives(claude.asks(phone.claude, DEPLOY))
    assert phone.tap(screen, "Allow", SECOND) == "too_late"
    assert phone.hears(Tap(screen.buttons["Allow"], Sent(screen.sent.id, "ls"), "receipt")) == "refused"
    assert (claude.ran, phone.tap(screen, "Allow"), claude.ran) == ([DEPLOY], "done", [DEPLOY])


def test_one_answer_settles_the_message_on_every_channel(phone, claude):
    alert = claude.asks(phone.claude, DEPLOY)
    first, second = phone.receives(alert), phone.receives(alert, SECOND)
    phone.tap(first, "Deny")
    assert phone.now(second).sent.text.endswith("Denied.")
    assert phone.tap(second, "Allow", SECOND) == "too_late"


def test_words_never_allow_a_call(phone, claude):
    screen = phone.receives(claude.asks(phone.claude, DEPLOY))
    assert (phone.reply(screen, "yes"), phone.reply(None, "yes"), claude.heard) == ("refused", "refused", [])
    assert (phone.reply(None, "/start"), len(phone.told)) == (None, 2)
    assert phone.tap(screen, "Allow") == "done"


@pytest.mark.parametrize("kind", [Kind.QUESTION, Kind.FINISHED, Kind.BRAKED])
def test_words_reach_claude_codes_inbox_and_count_as_no_approval(phone, claude, sockets, kind):
    screen = phone.receives(alert_of(claude.open_inbox(sockets / "inbox"), kind))
    assert "not as your approval" in screen.sent.text
    assert [phone.reply(screen, text) for text in (" ", "x" * 2001)] == ["refused"] * 2
    assert phone.reply(screen, "Seven\x1b percent.\nFor  books.") == "done"
    assert (claude.heard, phone.office.did) == (["From my phone: Seven percent.\nFor  books."], ["release"])


def test_words_are_not_offered_where_claude_code_would_hold_them(phone, claude, sockets):
    claude.open_inbox(sockets / "inbox").write("user", "Go.", permissionMode="bypassPermissions")
    screen = phone.receives(alert_of(claude, Kind.FINISHED))
    assert ("permissions bypassed" in screen.sent.text, phone.reply(screen, "More.")) == (True, "refused")


def test_words_for_a_session_that_has_moved_on_are_not_delivered(phone, claude, sockets):
    screen = phone.receives(alert := alert_of(claude.open_inbox(sockets / "inbox"), Kind.FINISHED))
    phone.office.over.add(alert.incident)
    assert (phone.reply(screen, "Push it."), claude.heard) == ("too_late", [])


def test_an_agent_that_cannot_be_reached_is_told_as_a_failure(phone, claude, sockets):
    screen = phone.receives(alert_of(claude.open_inbox(sockets / "inbox"), Kind.FINISHED))
    (sockets / "inbox").unlink()
    assert (phone.reply(screen, "More."), len(phone.told)) == ("failed", 1)
    claude.open_inbox(sockets / "inbox")
    assert phone.reply(phone.now(screen), "More.") == "done"


def test_a_flood_is_bounded_and_keeps_no_live_button_from_working(phone, claude):
    screen = phone.receives(claude.asks(phone.claude, DEPLOY))
    for n in range(50):
        phone.hears(Tap(f"{n:022}"))
        phone.hears(Tap("no token"))
    assert (len(phone.log), len(phone.told)) == (switchboard.MAX_PER_MINUTE + 1, 1)
    assert phone.tap(screen, "Allow") == "done"


def test_a_loop_can_be_stopped_and_then_told_how_to_go_on(phone, claude, sockets):
    screen = phone.receives(alert := alert_of(claude.open_inbox(sockets / "inbox"), Kind.LOOP))
    assert list(screen.buttons) == ["Stop", "Snooze", "Mute"]
    phone.tap(screen, "Stop")
    phone.postings.notice(ended(alert))
    assert phone.reply(phone.now(screen), "Use the other branch.") == "done"
    assert phone.office.did == ["pull", "release"]


def test_stop_is_offered_only_where_it_can_work_and_mute_outlasts_the_trouble(phone, claude):
    phone.office.has_hook = False
    screen = phone.receives(alert := alert_of(claude, Kind.LOOP))
    assert list(screen.buttons) == ["Snooze", "Mute"]
    phone.postings.notice(ended(alert, "cleared"))
    assert (phone.now(screen).sent.text.endswith("All clear."), phone.tap(phone.now(screen), "Mute")) == (True, "done")
    assert phone.office.did == ["mute"]


@pytest.mark.parametrize(("label", "decision"), [("Allow", "accept"), ("Deny", "decline"), ("Stop", "cancel")])
def test_a_tap_answers_codexs_request(phone, codex, label, decision):
    screen = phone.receives(codex.asks(command="/bin/bash -lc 'make deploy'", cwd="/srv/shop", reason="May I?"))
    assert (screen.ask.command, screen.ask.reason, screen.ask.arguments) == ("make deploy", "May I?", "")
    assert (phone.tap(screen, label), codex.heard) == ("done", [{"decision": decision}])


def test_codexs_next_request_is_not_answered_though_it_has_the_same_number_and_command(phone, codex):
    screen = phone.receives(codex.asks(command="make deploy"))
    codex.asks(command="make deploy")
    assert (phone.tap(screen, "Allow"), codex.heard) == ("too_late", [])


def test_codexs_subagent_is_answered_and_no_other_sessions_thread(phone, codex):
    assert list(phone.receives(codex.asks(command="make deploy", threadId="stranger")).buttons) == ["Snooze"]
    assert phone.tap(phone.receives(codex.asks(command="make deploy", threadId="child")), "Allow") == "done"


def test_all_that_codex_asks_for_is_shown(phone, codex):
    screen = phone.receives(codex.asks(command="rm -r build", cwd="/etc", additionalPermissions={"network": True}))
    assert json.loads(screen.ask.arguments) == {"cwd": "/etc", "additionalPermissions": {"network": True}}
    alert = codex.asks("item/fileChange/requestApproval")
    change = {"path": "/srv/a.py", "kind": {"type": "delete"}, "diff": "one\ntwo\n"}
    codex.items = [{"id": codex.request["params"]["itemId"], "changes": [change]}]
    assert phone.receives(alert).ask.diff == "delete /srv/a.py\n-one\n-two"


def test_codexs_question_is_answered_unless_it_asks_for_a_secret(phone, codex):
    def asks(**more):
        return phone.receives(codex.asks("item/tool/requestUserInput", Kind.QUESTION, questions=[ROUNDING | more]))

    secret = asks(isSecret=True)
    assert (list(secret.buttons), phone.reply(secret, "hunter2")) == (["Snooze"], "refused")
    phone.tap(asks(), "Half even")
    assert codex.heard == [{"answers": {"r": {"answers": ["Half even"]}}}]


def test_codex_is_stopped_without_a_hook_and_takes_words_as_its_users(phone, codex):
    phone.office.has_hook = False
    screen = phone.receives(alert_of(codex, Kind.LOOP))
    assert (phone.tap(screen, "Stop"), codex.status) == ("done", "idle")
    assert (phone.tap(phone.now(screen), "Go on"), codex.heard) == ("done", ["Go on."])


def test_a_thread_that_codexs_daemon_does_not_run_is_never_loaded(phone, codex):
    codex.status = "notLoaded"
    assert list(phone.receives(alert_of(codex)).buttons) == ["Snooze"]
    assert "thread/resume" not in codex.methods


@pytest.mark.parametrize("seed", range(12))
def test_no_call_runs_that_the_user_did_not_allow_and_no_answer_acts_twice(phone, home, seed):
    """Taps on any message ever seen, in bursts, among desk answers, new prompts, late notices and restarts."""
    chance, sessions = random.Random(seed), [ClaudeSession(home), ClaudeSession(home)]
    prompts, screens, unnoticed = {}, [], []
    allowed = {session: [] for session in sessions}
    for number in range(60):
        session = chance.choice(sessions)
        move = chance.choices(["prompt", "send", "tap", "desk", "notice", "restart"], [4, 5, 6, 1, 1, 0.3])[0]
        if move == "prompt" and not session.call:
            # Equal commands are the hard case, so only a field that is not shown tells the calls apart.
            given = {"command": chance.choice(["make deploy", "make clean"]), "timeout": number}
            unnoticed += [prompts[session]] if session in prompts else []
            prompts[session] = session.asks(phone.claude, given)
        elif move == "send" and session.call:
            screens.append((session, session.call["input"], phone.receives(prompts[session])))
        elif move == "tap" and screens:
            session, given, screen = chance.choice(screens[-4:])
            labels = chance.choices(list(screen.buttons), k=chance.randint(1, 3))
            if "Allow" in labels:
                assert screen.ask.command == given["command"]
                allowed[session].append(given)
            for label in labels:
                phone.board.hear(*_tap(screen, label))
            phone.postings.background.settle(10)
        elif move == "desk" and session.call:
            allowed[session] += [session.call["input"]] if (allows := chance.random() < 0.5) else []
            session.desk(allows)
        elif move == "notice" and unnoticed:
            phone.postings.notice(ended(unnoticed.pop()))
        elif move == "restart":
            phone.restart()
    for session in sessions:
        assert all(given in allowed[session] for given in session.ran)
        assert len({given["timeout"] for given in session.ran}) == len(session.ran)
    acted = [line for line in phone.log if line.result == "done" and line.act != "snooze"]
    assert 0 < len(acted) == len({line.alert for line in acted}) == sum(len(session.heard) for session in sessions)


def _tap(screen, label):
    return CHANNEL, Tap(screen.buttons[label], screen.sent, "receipt")


@pytest.fixture
def telegram(home):
    with Telegram() as server:
        channel = server.channel | {"answers": True}
        configure(home, alerts={"waiting_after": "0s", "group_wait": "0s", "channels": [channel]})
        yield server


@pytest.fixture
def hooked(home):
    yield (agent := HookedClaude(home))
    agent.kill()


def test_through_the_daemon_only_the_paired_person_answers_and_no_token_is_kept(home, telegram, daemon, hooked):
    hooked.begin().says("busy")
    daemon.start()
    hook = hooked.asks("make release")
    message = telegram.message_with("Allow")
    telegram.tap("Allow", message, STRANGER)
    telegram.tap("Deny", message)
    decision = json.loads(hook.stdout.read())["hookSpecificOutput"]["decision"]
    assert (decision["behavior"], hook.wait()) == ("deny", 0)
    hooked.goes_on(decision["message"], is_error=True)
    until(lambda: telegram.texts[-1].endswith("Denied."))
    (line,) = until(lambda: logged(home, "answers"))
    assert (line["act"], line["result"], line["session"]) == ("deny", "done", hooked.id)
    kept = stored_bytes(home) + daemon.output.encode()
    assert not any(token.encode() in kept for token in telegram.buttons(message).values())


def test_a_waiting_hook_ends_in_silence_when_its_agent_or_the_daemon_dies(telegram, daemon, hooked):
    hooked.begin().says("busy")
    daemon.start()
    orphan, hook = hooked.asks("make one"), hooked.asks("make two")
    orphan.stdout.close()
    assert (orphan.wait(30), hook.poll()) == (0, None)
    daemon.kill()
    assert (hook.stdout.read(), hook.wait()) == (b"", 0)


def test_status_says_that_another_program_takes_the_bots_updates(telegram, daemon, guardian):
    def complaint():
        with suppress(RefusalError):
            telegram.answer(f"/bot{TOKEN}/getUpdates", {"timeout": 0})
        said = "".join(guardian("status")[1:])
        return "not listening" in said and said

    daemon.start()
    assert "polls" in until(complaint, pause=0.2)
