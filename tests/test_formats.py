"""Every format, held to what its real client did."""

import codecs
import json
import re
import sqlite3
from contextlib import closing

import msgspec
import pytest

from guardian.engine.fold import feed, fold, new_session
from guardian.follow import discovery
from guardian.follow.cursor import Cursor, Entry, Pause
from guardian.follow.discovery import Transcript
from guardian.follow.reading import read
from guardian.formats import KNOWN
from guardian.model.settings import Settings, Source
from guardian.session.assessment import assess
from guardian.store.cases import Cases
from guardian.store.database import Store
from guardian.text.times import parse_time, stamp
from tests.support import SAMPLES, Watch, bare_context, logged, unpack
from tests.talk import Talk

EXPECTED = json.loads((SAMPLES / "expected.json").read_text())


@pytest.fixture
def check(guardian):
    def reports(*words):
        outcome = guardian("check", *words, "--format", "json")
        assert (outcome.status, outcome.err) == (0, "")
        return outcome.rows

    return reports


@pytest.mark.parametrize("name", EXPECTED)
def test_a_sample_is_found_counted_and_judged(guardian, check, home, name):
    expected = EXPECTED[name]
    unpack(name, home)
    (report,) = [report for report in check(expected["file"] or "--all") if not report["parent"]]
    seen = report["observed"]
    assert {key: seen[key] for key in expected["observed"]} == expected["observed"]
    assert seen["skipped_records"] == 0
    if "context_tokens" in expected:
        assert 0 <= seen["context_tokens"] - expected["context_tokens"] <= 100
    alerts = guardian("replay", report["path"], "--format", "json").rows
    assert [alert["state"] for alert in alerts if alert["urgent"]] == ["erosion"] * expected["loops"]


def test_every_format_has_a_sample():
    tested_below = {"guardian", "self-reports", "text"}
    assert {sample["format"] for sample in EXPECTED.values()} | tested_below == {format.name for format in KNOWN}


@pytest.mark.parametrize("name", EXPECTED)
def test_stopping_after_any_record_and_resuming_gives_the_same_report(home, tmp_path, monkeypatch, name):
    monkeypatch.setattr("guardian.follow.files.BATCH_BYTES", 1)
    unpack(name, home)
    file, settings, context = EXPECTED[name]["file"], Settings(), bare_context()
    found = (
        [Transcript(str(home / file), Source(""))] if file else discovery.transcripts(discovery.search_paths(settings))
    )

    def reports(sessions):
        return {s.id: assess(s, Source(""), context, 1.8e9).report() for s in sessions if s.started}

    with Store(tmp_path) as store:
        cases = Cases(store, excerpts=True)
        for transcript in found:
            saved, parts, paused = msgspec.json.encode(Cursor()), set(), True
            while paused:
                cursor, paused = msgspec.json.decode(saved, type=Cursor), False
                with closing(read(transcript, cursor)) as reading:
                    for entry in reading:
                        if isinstance(entry, Entry):
                            case = cases.open(new_session(transcript, cursor, entry.part), entry.part)
                            feed(case.session, entry, transcript.source, context)
                            cases.save(case)
                            parts.add(entry.part)
                            number = entry.line
                        # A database opens each reading with the session's own row, numbered 0.
                        elif paused := isinstance(entry, Pause) and (cursor.layout == "lines" or number > 0):
                            break
                saved = msgspec.json.encode(cursor)
            assert reports(cases.load(transcript.path, part).session for part in parts) == reports(
                fold(transcript, context)
            )


@pytest.mark.parametrize("name", ["claude-code_features", "codex_features"])
def test_subagents_are_scored_apart_and_a_stale_skill_is_named(check, home, name):
    unpack(name, home)
    main, subagent = sorted(check("--all"), key=lambda report: bool(report["parent"]))
    assert subagent["parent"] == main["session"]
    assert (subagent["observed"]["human_messages"], subagent["observed"]["failed_tool_calls"]) == (0, 1)
    assert main["states"]["staleness"]["signal"].endswith(": deploy")
    assert main["states"]["debt"]["score"] == 0


@pytest.mark.parametrize(
    ("name", "folder", "variable", "moved"),
    [
        ("claude-code_retry-loop", ".claude", "CLAUDE_CONFIG_DIR", "other"),
        ("codex_retry-loop", ".codex", "CODEX_HOME", "other"),
        ("gemini-cli_retry-loop", ".gemini", "GEMINI_CLI_HOME", "other/.gemini"),
        ("opencode_retry-loop", ".local/share/opencode", "XDG_DATA_HOME", "other/opencode"),
        ("openclaw_retry-loop", ".openclaw", "OPENCLAW_STATE_DIR", "other"),
        ("openclaw_retry-loop", ".openclaw", "UNUSED", ".openclaw-work"),
        ("hermes_retry-loop", ".hermes", "HERMES_HOME", "other"),
        ("hermes_retry-loop", ".hermes", "HERMES_HOME", "other/profiles/work"),
        ("gemini-cli_retry-loop", ".gemini", "UNUSED", ".cache/.gemini"),
        ("pi_retry-loop", ".pi/agent/sessions/--tmp-demo-app--", "PI_CODING_AGENT_SESSION_DIR", "other"),
        ("copilot-cli_retry-loop", ".copilot", "COPILOT_HOME", "other"),
        ("qwen-code_retry-loop", ".qwen", "QWEN_HOME", "other"),
        ("kilo_retry-loop", ".local/share/kilo", "XDG_DATA_HOME", "other/kilo"),
    ],
)
def test_overrides_and_profiles_are_honoured(check, home, monkeypatch, name, folder, variable, moved):
    unpack(name, home)
    (home / moved).parent.mkdir(parents=True, exist_ok=True)
    (home / folder).rename(home / moved)
    monkeypatch.setenv(variable, str(home / "other"))
    assert [report["agent"] for report in check("--all")] == [EXPECTED[name]["format"]]


def test_side_files_are_no_sessions_and_pi_shares_the_format(check, home):
    unpack("openclaw-2026.7.35_retry-loop", home)
    (path,) = home.rglob("*.jsonl")
    for suffix in (".trajectory.jsonl", ".checkpoint.1.jsonl"):
        path.with_suffix(suffix).write_bytes(path.read_bytes())
    (home / ".pi/agent/sessions/shop").mkdir(parents=True)
    (home / ".pi/agent/sessions/shop/s.jsonl").write_bytes(path.read_bytes())
    assert [(r["agent"], r["observed"]["failed_tool_calls"]) for r in check("--all")] == [("openclaw", 5), ("pi", 5)]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("wrap", [lambda messages: messages, lambda messages: {"model": "m", "messages": messages}])
def test_one_json_document_reads_like_its_lines(check, home, wrap, indent):
    lines = SAMPLES / "anthropic_retry-loop" / "messages.jsonl"
    messages = [json.loads(line) for line in lines.read_text().splitlines()]
    (home / "log.json").write_text(json.dumps(wrap(messages), indent=indent))
    assert check(home / "log.json")[0]["observed"] == check(lines)[0]["observed"]


@pytest.mark.parametrize(
    "resave",
    [
        lambda data: codecs.BOM_UTF8 + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\n" + data.replace(b"\n", b"\n\n  \n"),
        lambda data: data.rstrip(),
        lambda data: data.replace(b"Money", b"Mon\\ud83d \xff"),
        lambda data: data.replace(b'"exit_code": 1', b'"exit_code": "1", "cost": NaN'),
    ],
)
def test_a_file_as_it_is_really_saved_gives_the_clean_result(check, home, resave):
    path = Talk().fail().save(home / "s.jsonl")
    path.write_bytes(resave(path.read_bytes()))
    (report,) = check(path)
    assert report["states"]["erosion"]["urgent"]
    assert (report["observed"]["failed_tool_calls"], report["observed"]["skipped_records"]) == (5, 0)


@pytest.mark.parametrize(
    "bad",
    [
        lambda: json.dumps({"type": "tool_result", "id": "c1", "output": "x" * 25_000_000}),
        lambda: '{"type": "tool_result", "output": ' + "[" * 1_000_000 + "]" * 1_000_000 + "}",
        lambda: '{"type": "usage", "context_tokens": {"a": 1}}',
        lambda: '{"type": "tool_result", "id": "c1", "out',
        lambda: "[1, 2]",
    ],
)
def test_a_bad_record_is_skipped_and_counted_and_is_no_hung_tool(guardian, home, bad):
    talk = Talk().sh("make", None)
    talk.lines.append(bad() + "\n")
    path = talk.say().save(home / "s.jsonl")
    outcome = guardian("check", path, "--format", "json")
    assert outcome.rows[0]["observed"]["skipped_records"] == 1
    assert "1 unreadable record skipped" in outcome.err
    assert guardian("replay", path, "--until", stamp(talk.at + 7200), "--format", "json").rows == []


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b'{"hello": 1}\n', "--input-format"),
        (b"\x89PNG\r\n\x00\x01", "claude-code, codex"),
        (b'[\n{"role": "user", "content": "hi"}', "not whole, valid JSON"),
        ('{"type": "user", "text": "hi"}\n'.encode("utf-16"), "UTF-16"),
        (b"SQLite format 3\0" + b"x" * 200, "SQLITE_NOTADB"),
    ],
)
def test_an_unreadable_file_is_named_and_stops_no_other(guardian, home, content, complaint):
    (home / "bad.jsonl").write_bytes(content)
    outcome = guardian("check", home / "bad.jsonl", home / "gone", Talk().save(home / "s.jsonl"), "--format", "json")
    assert (outcome.status, len(outcome.rows)) == (2, 1)
    assert complaint in outcome.err
    assert "gone: No such file" in outcome.err


def test_what_a_format_cannot_show_is_unobserved(check):
    states = check(SAMPLES / "otel-default_retry-loop" / "traces.jsonl")[0]["states"]
    assert [name for name in states if states[name].get("unobserved")] == [
        "drift",
        "debt",
        "fragmentation",
        "staleness",
    ]


def test_one_file_may_hold_several_sessions(check, home):
    lines = [{"type": "user", "session": name, "text": "Hello"} for name in "aba"]
    (home / "s.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    assert [(r["session"], r["observed"]["human_messages"]) for r in check(home / "s.jsonl")] == [("a", 2), ("b", 1)]


def test_claude_codes_inflated_usage_is_read_from_its_last_call(check, home):
    calls = [{"type": kind, "input_tokens": size} for kind, size in (("message", 90), ("advisor", 80), ("message", 95))]
    message = {"id": "m", "content": [], "usage": {"input_tokens": 185, "iterations": calls}}
    (home / "s.jsonl").write_text(json.dumps({"type": "assistant", "uuid": "u", "sessionId": "s", "message": message}))
    assert check(home / "s.jsonl")[0]["observed"]["context_tokens"] == 95


@pytest.mark.parametrize(
    ("name", "table"),
    [("hermes_retry-loop", "messages"), ("openclaw_retry-loop", "transcript_events"), ("opencode_retry-loop", "part")],
)
def test_a_database_is_followed_row_by_row_while_its_writer_holds_it(home, check, name, table):
    unpack(name, home)
    (whole,) = check("--all")
    with closing(sqlite3.connect(whole["path"], isolation_level=None)) as writer:
        rows = writer.execute(f"SELECT * FROM {table}").fetchall()
        writer.execute(f"DELETE FROM {table}")
        messages = writer.execute("SELECT * FROM message").fetchall() if table == "part" else []
        writer.execute("DELETE FROM message" if messages else "SELECT 1")
        watch = Watch(home, now=parse_time(whole["last_event"]))
        for row in rows:
            for message in (message for message in messages if message[0] in row):
                unfinished = json.loads(message[-1])
                last = row == [other for other in rows if message[0] in other][-1]
                unfinished["time"] = unfinished["time"] if last else {"created": unfinished["time"]["created"]}
                writer.execute("REPLACE INTO message VALUES (?, ?, ?, ?, ?)", (*message[:-1], json.dumps(unfinished)))
            writer.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
            watch.step()
    assert logged(home, "checks")[-1]["observed"] == whole["observed"]
    assert [alert["state"] for alert in logged(home) if alert["urgent"]] == ["erosion"]


def test_self_reports_become_alerts_marked_as_such(home):
    watch = Watch(home)
    for severity in ("Medium", "none"):
        with open(home / ".agent-cognitive-states.log", "a") as log:
            print(json.dumps({"state": "fatigue", "severity": severity, "ts": stamp(watch.now)[:16] + "Z"}), file=log)
        story = watch.step()
    assert story == [("fatigue", "firing"), ("fatigue", "resolved")]
    assert [logged(home)[0][key] for key in ("self_reported", "urgent", "severity")] == [True, False, "medium"]


def test_an_id_that_looks_random_is_kept(check, home):
    unpack("opencode_retry-loop", home)
    assert re.fullmatch(r"ses_\w{26}", check("--all")[0]["session"])


def test_an_opencode_answer_that_fails_without_a_part_is_seen(home, check):
    unpack("opencode_retry-loop", home)
    (report,) = check("--all")
    watch = Watch(home, now=parse_time(report["last_event"]) + 5)
    error = {"name": "APIError", "data": {"message": "Slow down", "statusCode": 429}}
    with closing(sqlite3.connect(report["path"], isolation_level=None)) as writer:
        for n, data in enumerate([{"role": "user"}, {"role": "assistant", "error": error}]):
            at = int(watch.now * 1000) + n
            row = (f"m{n}", report["session"], at, at, json.dumps({**data, "time": {"created": at, "completed": at}}))
            writer.execute("INSERT INTO message VALUES (?, ?, ?, ?, ?)", row)
            if not n:
                writer.execute(
                    "INSERT INTO part VALUES ('p', ?, ?, ?, ?, ?)", (*row[:4], '{"type": "text", "text": "Go on"}')
                )
            watch.step()
    assert ("blocked", "firing") in watch.step(90)


def test_a_hermes_session_that_is_ended_in_mid_turn_is_not_stalled(home, check):
    unpack("hermes_retry-loop", home)
    with closing(sqlite3.connect(home / ".hermes/state.db", isolation_level=None)) as writer:
        writer.execute("DELETE FROM messages WHERE id = (SELECT max(id) FROM messages)")
        watch = Watch(home, now=parse_time(check("--all")[0]["last_event"]))
        writer.execute("UPDATE sessions SET ended_at = ?, end_reason = 'compression'", [watch.now + 1])
        assert watch.step(3000) == [("erosion", "firing")]
