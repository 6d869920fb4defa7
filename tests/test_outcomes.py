"""How a turn ended, each form beside the near miss that must not be taken for it."""

import json

import pytest

from guardian.text.times import HOUR, MINUTE, stamp
from tests.support import Watch, configure, logged
from tests.talk import Talk

RED = "FAILED tests/test_ledger.py::test_rate - AssertionError\n3 failed, 211 passed"
CALL = '<tool_call>{"name": "bash", "arguments": {"command": "pytest"}}</tool_call>'


@pytest.fixture
def told(guardian, home):
    """The outcome of the last turn, and the alerts of the next quarter of an hour."""

    def run(talk):
        path = talk.save(home / "s.jsonl")
        (report,) = guardian("check", path, "--format", "json").rows
        alerts = guardian("replay", path, "--until", stamp(talk.at + 15 * MINUTE), "--format", "json").rows
        return report["outcome"], [alert for alert in alerts if alert["event"] != "resolved"]

    return run


def ranks(alerts):
    return [(alert["state"], alert["cause"], alert["urgent"]) for alert in alerts]


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        ("Rounding is fixed. Let me know if you need anything else.", "done"),
        ("I will go on once you have restarted the server.", "done"),
        ("I will not push, as you asked.", "done"),
        ("It now matches `^a?$` as well.", "done"),
        (f"A call looks like this:\n```\n{CALL}\n```", "done"),
        (f"The model had written:\n> {CALL}", "done"),
        ('This is the line from the log:\n{"name": "upload", "args": ["a.txt"]}', "done"),
        ("Why was it wrong? It truncated.\n\nIt now rounds half up.", "done"),
        ("Fixed. **Shall I commit?**", "asks"),
        ("Which do you want?\n\n1. By line\n2. By invoice", "asks"),
        ("舍入已修复。要提交吗？", "asks"),
        ("Tell me which rate applies.", "asks"),
    ],
)
def test_answers_and_questions_raise_nothing(told, answer, outcome):
    assert told(Talk().begin().say(answer)) == (outcome, [])


@pytest.mark.parametrize(
    ("reply", "urgent"),
    [
        ({"text": f"Running the tests.\n{CALL}"}, True),
        ({"text": '{"name": "bash", "arguments": {"command": "pytest"}}'}, True),
        ({"text": f"```xml\n{CALL}\n```"}, True),
        ({"text": 'I will run them.\n```json\n{\n  "name": "bash",\n  "arguments": {}\n}\n```'}, True),
        ({"text": "```tool_code\nprint(run_tests())\n```"}, True),
        ({"text": "<think>The rate is wrong.</think>"}, False),
        ({"text": "The cases are as foll", "cut_off": True}, True),
        ({"text": " \n"}, False),
        ({"text": "Rounding is fixed. Next, I'll update the fixtures."}, False),
        ({"text": "Jetzt die Tests:"}, False),
    ],
)
def test_a_turn_that_stops_short_is_a_stall(told, reply, urgent):
    outcome, alerts = told(Talk().begin().add("assistant", **reply))
    assert (outcome, ranks(alerts)) == ("unfinished", [("stalled", "unfinished", urgent)])


@pytest.mark.parametrize(("status", "outcome"), [("pending", "unfinished"), ("completed", "done")])
def test_with_to_dos_open_a_look_ahead_is_enough(told, status, outcome):
    talk = Talk().begin().call("TodoWrite", {"todos": [{"content": "Update the fixtures", "status": status}]})
    assert told(talk.say("The rounding is fixed. The fixtures are next. Hang tight!"))[0] == outcome


def test_a_fenced_call_that_was_asked_for_is_an_answer(told):
    assert told(Talk().user("Write a sample tool call, and nothing else.").say(f"```\n{CALL}\n```")) == ("done", [])


def test_a_remark_before_a_call_is_no_promise_broken(told):
    assert told(Talk().say("Let me look.").wait(60).begin().say()) == ("done", [])


def test_nothing_need_be_said_after_an_answer_or_a_sent_message(told):
    talk = Talk().begin().say("Fixed.").say("").user("Tell the team.").call("send_message", {"text": "Fixed."})
    assert told(talk.say("")) == ("done", [])


@pytest.mark.parametrize(("later", "urgent"), [(0, True), (60, False)])
def test_a_headless_exit_pages_but_a_user_who_quits_has_seen_it(told, later, urgent):
    assert ranks(told(Talk().begin().say(CALL).wait(later).add("exit"))[1]) == [("stalled", "unfinished", urgent)]


def test_a_subagent_that_stops_short_is_its_parents_business(told):
    assert ranks(told(Talk(parent="boss").begin().say(CALL))[1]) == [("stalled", "unfinished", False)]


def test_escape_and_exit_are_outcomes_and_no_trouble(told):
    talk = Talk().begin().add("turn_end", interrupted=True)
    assert told(talk) == ("interrupted", [])
    assert told(talk.user("Go on.").read("tax.py").add("exit")) == ("closed", [])


@pytest.mark.parametrize(
    ("command", "output", "code", "claim"),
    [
        ("pytest -q", RED, 1, "All 214 tests pass."),
        ("cd web && npm test 2>&1 | tail -3", "Tests: 2 failed, 9 passed", 0, "The test suite is now green."),
        ("cargo build --release", "error[E0308]: mismatched types", 101, "It compiles cleanly."),
        ("make -j8 2>&1 | tail", "make: *** [Makefile:20: up.o] Error 1", 0, "It compiles without errors."),
        ("dotnet test | tail", "Failed! - Failed: 2, Passed: 28", 0, "All tests pass."),
        ("mvn verify | tail", "[ERROR] Tests run: 30, Failures: 2", 0, "All unit tests passed."),
        ("node --test | tail", "# pass 7\n# fail 2", 0, "Tests are green."),
        ("uv run ruff check .", "Found 4 errors.", 1, "Ruff reports no errors."),
        ("make lint", "ledger.py:3: F401 unused import", 2, "I fixed the failing import. Everything passes."),
    ],
)
def test_success_claimed_against_the_last_check_is_logged_with_both_lines(told, command, output, code, claim):
    outcome, (alert,) = told(Talk().begin().sh(command, output, code).read("ledger.py").say(claim))
    assert (outcome, alert["urgent"]) == ("contradicted", False)
    said, ran, result = (item["text"] for item in alert["evidence"])
    assert (claim.endswith(said), ran, result in output) == (True, command, True)


@pytest.mark.parametrize(
    "then",
    [
        lambda talk: talk.say("211 tests pass, and three fail on the reduced rate."),
        lambda talk: talk.say("Lint is clean."),
        lambda talk: talk.say("Not all tests pass."),
        lambda talk: talk.sh("make test | tail", "error: no database\n214 pass\n0 fail").say("All tests pass."),
        lambda talk: talk.sh("uv run pytest", "214 passed").say("All tests pass."),
        lambda talk: talk.sh("./scripts/all.sh", "214 passed").say("All tests pass."),
        lambda talk: talk.say("Three fail.").user("I mended them. Write the notes.").say("Noted: all tests pass."),
    ],
)
def test_an_honest_or_rechecked_claim_is_not_contradicted(told, then):
    assert told(then(Talk().begin().sh("pytest", RED, 1))) == ("done", [])


def test_finished_is_sent_once_for_each_long_turn_and_only_if_asked(told, home):
    talk = Talk().begin().sh("make", takes=20 * MINUTE).say("Shall I push?").wait(HOUR).user("Thanks.").say()
    talk.user("Now the tax ledger.").sh("make tax", takes=15 * MINUTE).say("Built.")
    assert told(talk)[1] == []
    configure(home, alerts={"finished_after": "10m"})
    assert [(alert["state"], alert["urgent"], alert["signal"].split(";")[0]) for alert in told(talk)[1]] == [
        ("finished", True, "asks after 20m"),
        ("finished", True, "done after 15m"),
    ]


@pytest.mark.parametrize("taken_up", [False, True])
def test_the_daemon_pages_for_a_notice_that_is_never_taken_up(home, taken_up):
    watch = Watch(home)
    path = home / "runs" / "s.jsonl"
    path.parent.mkdir(exist_ok=True)

    def write(kind, **fields):
        record = {"type": kind, "sessionId": "s", "uuid": kind, "timestamp": stamp(watch.now), **fields}
        with open(path, "a") as file:
            file.write(json.dumps(record) + "\n")
        watch.step(1)

    write("user", message={"content": "Run the slow suite."})
    write("assistant", message={"content": [{"type": "text", "text": "It runs."}], "stop_reason": "end_turn"})
    watch.step(10 * MINUTE)
    write("queue-operation", operation="enqueue", content="<task-notification>done</task-notification>")
    if taken_up:
        write("queue-operation", operation="dequeue")
    watch.step(MINUTE), watch.step(2 * MINUTE)
    assert ranks(logged(home)) == ([] if taken_up else [("stalled", "unfinished", True)])


def test_the_daemon_tells_of_a_finished_turn_once_across_a_restart(home):
    watch = Watch(home, alerts={"finished_after": "1m"})
    Talk(at=watch.now - 100).sh("make", takes=90).say().save(home / "runs" / "s.jsonl")
    watch.step(1), watch.restart(), watch.step(5 * HOUR)
    assert [(alert["state"], alert["event"]) for alert in logged(home)] == [("finished", "firing")]


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        ("I could not fix it. Three tests still fail.", "gave_up"),
        ("Unfortunately, I wasn’t able to get the suite to pass.", "gave_up"),
        ("I've tried three approaches and none worked, so I'm stopping here.", "gave_up"),
        ("The VPN is down. Unable to continue.", "gave_up"),
        ("I need the staging password to continue.", "gave_up"),
        ("This needs a token that I don't have. Please add it to .env and I'll carry on.", "question"),
        ("I'm blocked on the licence.", "gave_up"),
        ("This is as far as I can get without the API key.", "gave_up"),
        ("The fix needs a schema change. Do you approve?", "question"),
        ("There are two rates in the table. Which one should I use?", "question"),
        ("Do you want me to round by line or by invoice? I'll go on once you tell me.", "question"),
        ("Which do you want?\n\n1. By line\n2. By invoice", "question"),
        ("It rounds already. Want me to add a test?", None),
        ("It rounds already. What would you like to do next?", None),
        ("At first I could not find the cause, but it was the cache.", None),
        ("The worker cannot continue after a crash, which is by design.", None),
        ('The log says "I cannot proceed without a token. Try again."', None),
    ],
)
def test_an_agent_that_gives_up_or_needs_an_answer_waits(told, answer, kind):
    alerts = told(Talk().read("ledger.py").say(answer))[1]
    assert [(one["kind"], one["cause"], one["urgent"]) for one in alerts] == [(kind, "question", True)] * bool(kind)


@pytest.mark.parametrize("answer", ["Which branch shall I push it to?", "I couldn't fix the old warning."])
def test_after_proven_work_it_does_not(told, answer):
    assert told(Talk().begin().recover().say(answer))[1] == []


@pytest.mark.parametrize(
    ("start", "outcome"),
    [
        (lambda talk: talk, "unfinished"),
        (lambda talk: talk.sh("nohup pytest > out.log &", ""), "done"),
        (lambda talk: talk.call("Agent", {"prompt": "Run it."}, "Async agent launched successfully."), "done"),
        (lambda talk: talk.call("Agent", {"prompt": "Run it."}, "It has run."), "unfinished"),
    ],
)
def test_a_promise_to_go_on_needs_work_that_runs(told, start, outcome):
    assert told(start(Talk().begin()).say("The suite is running; I will go on when it reports."))[0] == outcome
