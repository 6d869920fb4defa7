"""OpenClaw, Hermes, OpenTelemetry, message logs and Guardian's own format, beyond what their samples show."""

import json
import sqlite3
import time
from contextlib import closing

import pytest

from guardian.formats import FORMATS
from tests.claw import Claw
from tests.support import Watch, logged, unpack
from tests.talk import Talk

DOWN = "connection refused"


@pytest.fixture
def report(guardian):
    return lambda *paths: guardian("check", *paths, "--format", "json").rows[0]


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.mark.parametrize(
    ("key", "fields", "people"),
    [
        ("agent:main:main", {}, 1),
        ("agent:main:main", {"provenance": {"kind": "internal_system"}}, 0),
        ("agent:main:main", {"provenance": {"kind": "inter_session"}}, 0),
        ("agent:main:main", {"__openclaw": {"senderIsOwner": False}}, 0),
        ("agent:main:cron:7", {}, 0),
        ("agent:main:discord:channel:42", {}, 0),
        ("agent:main:discord:channel:42", {"__openclaw": {"senderIsOwner": True}}, 1),
    ],
)
def test_anyone_opens_an_openclaw_turn_but_only_its_owner_is_the_person(report, home, key, fields, people):
    Claw(home, key).user("Never run git push.", **fields).save()
    assert (report()["activity"], report()["observed"]["human_messages"]) == ("working", people)


def test_a_lively_group_chat_is_no_runaway(home):
    watch, chat = Watch(home), Claw(home, "agent:main:discord:channel:42")
    places = "Lisbon Oslo Quito Hanoi Accra Perth Dublin Cusco Kyoto Tunis Sofia Malmo Delhi Turin Ghent".split()
    for place in places:
        chat.user(f"What is worth seeing in {place}?").say(f"The old town of {place}, and its market.")
    chat.save()
    watch.step()
    assert [alert["signal"] for alert in logged(home) if alert["urgent"]] == []


def hermes(folder, rows, **session):
    """A row is a dict of the columns that it fills."""
    folder.mkdir(parents=True, exist_ok=True)
    session = {"id": "h1", "source": "cli", "model": "m", **session}
    with closing(sqlite3.connect(folder / "state.db")) as database, database:
        database.execute(f"CREATE TABLE sessions ({', '.join(session)})")
        database.execute(f"INSERT INTO sessions VALUES ({', '.join('?' * len(session))})", [*session.values()])
        columns = ("role", "content", "tool_call_id", "tool_calls", "active", "compacted", "finish_reason")
        database.execute(f"CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, timestamp, {', '.join(columns)})")
        for number, row in enumerate(rows):
            values = [time.time() - 100 + number, *map(row.get, columns)]
            database.execute("INSERT INTO messages VALUES (NULL, 'h1', ?, ?, ?, ?, ?, ?, ?, ?)", values)
    return folder / "state.db"


def hermes_failures(result, **columns):
    rows = [{"role": "user", "content": "Count the invoices."}]
    for number in range(5):
        call = {"id": f"c{number}", "function": {"name": "mcp_db", "arguments": json.dumps({"sql": number})}}
        rows.append({"role": "assistant", "tool_calls": json.dumps([call]), **columns})
        rows.append({"role": "tool", "content": result, "tool_call_id": f"c{number}", **columns})
    return rows


def test_hermes_failures_show_through_their_wrapping(report, home):
    wrapped = f'<untrusted_tool_result source="db">\nA warning.\n\n{{"error": "{DOWN}"}}\n</untrusted_tool_result>'
    assert report(hermes(home, hermes_failures(wrapped)))["states"]["erosion"].get("urgent")


def test_what_was_undone_in_hermes_no_longer_counts(report, home):
    rows = hermes_failures(json.dumps({"error": DOWN}), active=0, compacted=0)
    assert report(hermes(home, rows))["observed"]["tool_calls"] == 0


def test_a_merged_hermes_summary_is_a_compaction_and_no_request(report, home):
    merged = "[PRIOR CONTEXT — for reference only]\nGo on.\n\n[CONTEXT COMPACTION] Never answer from this."
    seen = report(hermes(home, [{"role": "user", "content": "Fix it."}, {"role": "user", "content": merged}]))
    assert (seen["observed"]["compactions"], seen["observed"]["human_messages"]) == (1, 1)


@pytest.mark.parametrize(
    "context", ['[Replying to: "Never push."]\n\n', "guest: Never push.\n\n[New message]\n", "[System note: reset] "]
)
def test_hermes_chat_context_is_not_the_request(report, home, context):
    assert report(hermes(home, [{"role": "user", "content": f"{context}Fix the ledger."}]))["task"] == "Fix the ledger"


def test_hermes_tells_its_branch_title_sums_and_learnt_window(report, home):
    (home / "context_length_cache.yaml").write_text("context_lengths:\n  m@http://127.0.0.1/v1: 65536\n")
    rows = [{"role": "user", "content": "Fix it."}, {"role": "assistant", "content": "It w", "finish_reason": "length"}]
    seen = report(hermes(home, rows, git_branch="vat", title="VAT", input_tokens=900, output_tokens=40))
    assert (seen["branch"], seen["task"], seen["outcome"]) == ("vat", "VAT", "unfinished")
    assert (seen["observed"]["tokens_used"], seen["observed"]["window"]) == (940, 65536)


@pytest.mark.parametrize(("later", "activity"), [("", "blocked"), ("conversation turn: session=h1", "working")])
def test_hermes_api_errors_come_from_its_log(report, home, later, activity):
    (home / "logs").mkdir()
    (home / "logs" / "agent.log").write_text(
        "2027-01-15 08:00:00,1 ERROR [h1] agent.conversation_loop: Non-retryable client error: Error code: 401 - no\n"
        f"2027-01-15 08:00:09,1 INFO [h1] agent.turn_context: {later}\n"
    )
    assert report(hermes(home, [{"role": "user", "content": "Fix it."}]))["activity"] == activity


def test_the_daemon_hears_of_an_error_that_hermes_writes_to_its_log_alone(home):
    hermes(home / ".hermes", [{"role": "user", "content": "Fix it."}])
    watch = Watch(home, discover=True, alerts={"blocked_after": "1s"})
    (log := home / ".hermes" / "logs" / "agent.log").parent.mkdir()
    log.write_text("2027-01-15 08:00:00,1 ERROR [h1] agent.loop: Non-retryable client error: Error code: 401 - no\n")
    assert watch.step(60) == [("blocked", "firing")]


def test_a_hermes_profile_is_named_in_the_resume_command():
    resume = FORMATS["hermes"].resume_command
    assert resume("h1", path="/srv/.hermes/profiles/work/state.db") == "hermes --resume h1 -p work"
    assert resume("h1", path="/srv/.hermes/state.db") == "hermes --resume h1"


def tagged(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": [{"key": key, "value": tagged(item)} for key, item in value.items()]}}
    return {"arrayValue": {"values": [*map(tagged, value)]}} if isinstance(value, list) else {"stringValue": value}


def test_structured_span_attributes_are_read(report, home):
    call = {"type": "tool_call", "id": "1", "name": "bash", "arguments": {"command": "./import"}}
    values = {
        "gen_ai.operation.name": "chat",
        "gen_ai.input.messages": [{"role": "user", "parts": [{"type": "text", "content": "Import the ledger."}]}],
        "gen_ai.output.messages": [{"role": "assistant", "parts": [call]}],
    }
    span = {
        "spanId": "s",
        "endTimeUnixNano": str(time.time_ns()),
        "attributes": tagged(values)["kvlistValue"]["values"],
    }
    seen = report(write_lines(home / "t.jsonl", [{"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}]))
    assert (seen["observed"]["human_messages"], seen["observed"]["tool_calls"]) == (1, 1)


def test_an_answer_that_a_span_does_not_record_is_not_an_empty_one(report, home):
    unpack("otel-default_retry-loop", home)
    assert report(home / "traces.jsonl")["outcome"] == "done"


@pytest.mark.parametrize(
    "items",
    [
        [
            {"type": "shell_call", "action": {"commands": ["./import"]}},
            {"type": "shell_call_output", "output": [{"stderr": DOWN, "outcome": {"type": "exit", "exit_code": 1}}]},
        ],
        [
            {"type": "apply_patch_call", "operation": {"type": "update_file", "path": "a.py", "diff": "-x"}},
            {"type": "apply_patch_call_output", "status": "failed", "output": "no such line"},
        ],
        [{"type": "mcp_call", "name": "query", "arguments": "{}", "error": DOWN}],
    ],
    ids=lambda items: items[0]["type"],
)
def test_the_responses_apis_own_tools_are_read(report, home, items):
    records = [{**item, "call_id": f"c{number}"} for number in range(5) for item in items]
    assert report(write_lines(home / "m.jsonl", records))["states"]["erosion"].get("urgent")


@pytest.mark.parametrize(
    "reply",
    [
        {
            "object": "chat.completion",
            "choices": [{"message": {"role": "assistant", "content": "It w"}, "finish_reason": "length"}],
            "usage": {"prompt_tokens": 900, "completion_tokens": 40, "prompt_tokens_details": {"cached_tokens": 800}},
        },
        {
            "object": "response",
            "output": [],
            "incomplete_details": {"reason": "max_output_tokens"},
            "usage": {"input_tokens": 900, "output_tokens": 40, "input_tokens_details": {"cached_tokens": 800}},
        },
        {
            "role": "assistant",
            "content": "It w",
            "stop_reason": "max_tokens",
            "usage": {"input_tokens": 100, "output_tokens": 40, "cache_read_input_tokens": 800},
        },
        {
            "type": "ai",
            "content": "It w",
            "response_metadata": {"finish_reason": "length"},
            "usage_metadata": {"input_tokens": 900, "output_tokens": 40, "input_token_details": {"cache_read": 800}},
        },
    ],
    ids=["chat", "responses", "anthropic", "langchain"],
)
def test_a_reply_tells_its_tokens_once_and_that_it_was_cut_off(report, home, reply):
    seen = report(write_lines(home / "m.jsonl", [reply]))
    assert (seen["observed"]["context_tokens"], seen["observed"]["tokens_used"]) == (900, 940)
    assert seen["outcome"] == "unfinished"


def test_guardians_own_format_can_say_all_of_it(report, home):
    talk = Talk(branch="vat", title="VAT").add("user", text="Never push.", speaker="agent").usage(500)
    talk.add("usage", context_tokens=900, output_tokens=40, cache_read_tokens=800)
    talk.sh("git push", None).add("tool_result", id="c1", is_error=True, denied=True)
    seen = report(talk.add("assistant", text="It w", cut_off=True).save(home / "s.jsonl"))
    assert (seen["branch"], seen["outcome"]) == ("vat", "unfinished")
    assert [seen["observed"][key] for key in ("tokens_used", "human_messages", "failed_tool_calls")] == [1440, 1, 0]
