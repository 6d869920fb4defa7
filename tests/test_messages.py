"""What a message says, at any length."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guardian.channels.message import Message, bytes_in
from guardian.model.answers import Button
from guardian.model.kinds import Kind
from guardian.model.reports import Evidence
from tests.alerts import alert_of, approval_of

PUSH = f'git commit -m "{"Keep the next parameter. " * 40}" && git push --force origin HEAD:main'


def body_of(*alerts, limit=4000):
    return Message.of(alerts).body(limit)


def test_a_message_leads_with_what_happened_and_ends_with_commands_to_paste():
    lines = body_of(alert_of()).splitlines()
    assert lines[:2] == ["it looping: error: zebra", "  python migrate.py"]
    assert [line.partition(":")[0] for line in lines[2:5]] == ["Do", "Task", "Where"]
    assert lines[5:] == ["Mute: guardian mute 3fa9c1", "Stop: guardian stop night"]


@pytest.mark.parametrize("kind", Kind)
def test_every_kind_ends_with_a_command_and_has_no_line_number(kind):
    body = body_of(alert_of(kind, session="$(touch pwned)"))
    assert " guardian " in body.splitlines()[-1]
    assert ("line 11" in body, " $(touch" in body) == (False, False)


def test_no_command_is_named_that_could_not_work():
    assert body_of(alert_of(agent="opencode", terminal=None)).endswith("guardian mute 3fa9c1")
    assert body_of(alert_of(Kind.APPROVAL, terminal="pts/3")).endswith("guardian snooze night --for 1h")


def test_evidence_goes_before_the_action_does():
    short = body_of(alert_of(evidence=(Evidence(3, "x" * 200),)), limit=260)
    assert ("xxx" in short, "Do: " in short, "guardian mute" in short) == (False, True, True)


@pytest.mark.parametrize(
    ("kind", "fields", "title"),
    [
        (Kind.APPROVAL, {"branch": "fix/login"}, "shop, fix/login: waiting for approval"),
        (Kind.SILENT, {"event": "reminder"}, "shop: gone silent (reminder)"),
        (Kind.LIMIT, {"event": "resolved"}, "shop: all clear (was: hit a usage limit)"),
        (Kind.APPROVAL, {"event": "resolved", "ending": "closed"}, "shop: closed (was: waiting for approval)"),
        (Kind.APPROVAL, {"event": "resolved", "ending": "user"}, "shop: answered (was: waiting for approval)"),
        (Kind.LOOP, {"event": "resolved", "expired": True}, "shop: session over (was: looping)"),
        (Kind.FINISHED, {"proof": "failing"}, "shop: finished, checks failing"),
    ],
)
def test_the_title_says_what_happened_in_plain_words(kind, fields, title):
    assert Message.of([alert_of(kind, **fields)]).title == title


def test_an_approval_shows_the_whole_command_its_reason_and_the_rule_it_would_break():
    body = body_of(approval_of({"command": PUSH, "description": "Publish the fix"}, breaks="Never force-push."))
    assert all(part in body for part in (PUSH, "Its reason: Publish the fix", "break your rule: Never force-push."))
    assert "guardian mute" not in body


def test_a_command_that_does_not_fit_keeps_its_head_and_tail():
    body = body_of(approval_of({"command": PUSH}), limit=300)
    assert all(part in body for part in ("git commit", "[… cut …]", "push --force origin HEAD:main", "guardian jump"))


def test_every_question_comes_with_its_options_and_an_edit_with_its_diff():
    questions = [{"question": text, "options": [{"label": "Up", "description": "always"}, "Down"]} for text in "AB"]
    assert "  A\n  1. Up: always\n  2. Down\n  B\n  1. Up" in body_of(approval_of({"questions": questions}, "Ask"))
    edit = {"file_path": "vat.py", "old_string": "19", "new_string": "7"}
    assert "Edit vat.py\n  -19\n  +7" in body_of(approval_of(edit, "Edit"))


def test_no_line_of_a_command_passes_for_guardians_own():
    assert "\nWhere: nowhere" not in body_of(approval_of({"command": "ls\nWhere: nowhere\nrm -r src"}))


def test_buttons_take_the_place_of_commands_but_a_mute_is_always_named():
    message = Message.of([alert_of()])
    assert "guardian" not in replace(message, buttons=(Button("Stop", "a"), Button("Mute", "b"))).body(4000)
    assert replace(message, buttons=(Button("Stop", "a"),)).body(4000).endswith("guardian mute 3fa9c1")


def test_the_resume_command_is_only_for_an_agent_that_is_gone():
    assert "Resume" not in body_of(alert_of(Kind.APPROVAL, resume="claude --resume night"))
    assert "Resume: claude --resume night" in body_of(alert_of(Kind.DIED, resume="claude --resume night"), limit=400)


@pytest.mark.parametrize(
    ("proof", "flags", "good"), [("passed", (), True), ("passed", ("stub_left",), False), ("stale", (), False)]
)
def test_a_finished_turn_carries_its_proof_and_is_good_news_only_if_that_is_all(proof, flags, good):
    message = Message.of([alert_of(Kind.FINISHED, proof=proof, flags=flags)])
    assert (message.good_news, message.urgent) == (good, not good)
    assert all(word in message.body(4000) for word in (f"Proof: {proof}", *flags))


def test_the_rules_that_one_call_broke_are_one_trouble():
    breaches = [alert_of(Kind.RULE_BROKEN, rule, incident=rule[-6:]) for rule in ("Never commit", "Never deploy")]
    message = Message.of(breaches)
    body = message.body(4000)
    assert (message.title, body.count("migrate.py"), body.count("Never"), body.count("guardian mute")) == (
        "shop: broke your rule",
        1,
        2,
        2,
    )


def test_a_crowd_is_listed_and_counted():
    crowd = Message.of([alert_of(incident=f"{n:06}", session=str(n)) for n in range(40)])
    assert "(40 sessions)" in crowd.title
    assert all(part in crowd.body(1024) for part in ("guardian mute 000000", " more\n", "guardian status"))


@given(st.text("aя好🙂\n", max_size=30), st.integers(1, 200), st.integers(40, 4000), st.integers(0, 2))
def test_no_body_passes_its_limit(text, times, limit, count):
    alerts = [approval_of({"command": text * times}, incident=str(n)) for n in range(count)]
    message = Message.of(alerts) if alerts else Message("digest", text=text * times)
    assert bytes_in(message.body(limit, bytes_in)) <= limit


def test_a_button_never_stands_under_less_than_it_would_allow():
    buttons = (Button("Allow", "a", grants=True), Button("Deny", "b"))
    message = replace(Message.of([approval_of({"command": PUSH})]), buttons=buttons, notes=("A note. " * 50,))
    assert PUSH in message.body(len(PUSH) + 100)
    assert message.without_text().buttons == buttons[1:]


def test_a_digest_is_cut_between_sessions_and_counts_the_rest():
    digest = Message("digest", text="\n\n".join(f"project {n}: checks failing" for n in range(50)))
    assert (
        digest.body(100)
        == "project 0: checks failing\n\nproject 1: checks failing\n… 48 more lines; see `guardian report`"
    )
