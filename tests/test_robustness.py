import json
import random
import sqlite3
from contextlib import closing
from itertools import islice, product

import pytest

from guardian.engine.fold import fold
from guardian.follow.cursor import Cursor
from guardian.follow.discovery import Transcript
from guardian.follow.reading import read
from guardian.model.settings import Source
from tests.exercise import database_seeds, exercise, exercise_database, seeds
from tests.hostile import HOSTILE, everywhere
from tests.support import bare_context, unpack

TRANSCRIPTS = [seed for seed in seeds() if seed.startswith(b"{")]
ODD_VALUES = [None, True, -1, 1e300, 10**30, "", "\ud83d", "x\0", [], [[]], [None], {}, {"type": []}, float("nan")]


def places(value, path=()):
    yield path
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield from places(value[key], (*path, key))


def with_odd_fields(transcript, chance):
    records = [json.loads(line) for line in transcript.splitlines()]
    for _ in range(3):
        *path, last = chance.choice([place for place in places(records) if place])
        holder = records
        for key in path:
            holder = holder[key]
        holder[last] = json.loads(json.dumps(chance.choice(ODD_VALUES)))
    return "".join(json.dumps(record) + "\n" for record in records).encode()


@pytest.mark.parametrize("seed", range(3))
def test_no_field_of_a_wrong_type_gets_past_a_reader(home, seed):
    chance = random.Random(seed)
    for transcript in chance.choices(TRANSCRIPTS, k=200):
        for report in exercise(with_odd_fields(transcript, chance), home):
            assert all(0 <= state.score <= 100 for state in report.states.values())
            assert report.observed.window > 0


@pytest.mark.parametrize("unit", HOSTILE, ids=ascii)
def test_long_awkward_text_is_read_like_any_other(guardian, home, unit):
    talk = everywhere(unit * (20_000 // len(unit)))
    (report,) = guardian("check", talk.save(home / "s.jsonl"), "--format", "json").rows
    assert (report["observed"]["tool_calls"], report["observed"]["skipped_records"]) == (talk.calls, 0)
    assert len(json.dumps(report)) < 40_000
    (home / "job.log").write_text(f"{unit * 2000}\nERROR at last\n")
    assert guardian("check", home / "job.log", "--format", "json").rows[0]["observed"]["failed_tool_calls"] >= 1


@pytest.mark.parametrize("sample", ["hermes_compaction", "openclaw_retry-loop", "opencode_compaction"])
def test_no_cell_of_a_wrong_type_stops_a_database_from_being_read(guardian, home, sample):
    unpack(sample, home)
    (whole,) = guardian("check", "--all", "--format", "json").rows
    with closing(sqlite3.connect(whole["path"], isolation_level=None)) as writer:
        writer.execute("PRAGMA synchronous = OFF")
        cells = writer.execute(
            "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
            " WHERE t.type = 'table' AND NOT c.pk"
        ).fetchall()
        for (table, column), odd in product(cells, [None, "odd", b"\xff", '{"a": [1]}']):
            where = f"WHERE rowid = (SELECT (min(rowid) + max(rowid)) / 2 FROM {table})"
            (before,) = writer.execute(f"SELECT {column} FROM {table} {where}").fetchone()
            writer.execute(f"UPDATE {table} SET {column} = ? {where}", [odd])
            sessions = list(fold(Transcript(whole["path"], Source("")), bare_context()))
            if column in ("content", "data", "event_json", "event_zstd", "timestamp", "tool_calls"):
                assert sessions[0].tool_calls >= whole["observed"]["tool_calls"] - 1, (table, column, odd)
            writer.execute(f"UPDATE {table} SET {column} = ? {where}", [before])


def test_a_row_that_comes_back_with_every_page_is_read_once(guardian, home):
    unpack("opencode_compaction", home)
    (whole,) = guardian("check", "--all", "--format", "json").rows
    with closing(sqlite3.connect(whole["path"], isolation_level=None)) as writer:
        writer.execute("UPDATE message SET id = CAST(x'ff' AS TEXT) WHERE rowid = (SELECT max(rowid) FROM message)")
    reading = read(Transcript(whole["path"], Source("")), Cursor())
    assert len(list(islice(reading, 2000))) < 2000
    (damaged,) = guardian("check", "--all", "--format", "json").rows
    assert (damaged["observed"]["tool_calls"], damaged["observed"]["skipped_records"]) == (
        whole["observed"]["tool_calls"],
        1,
    )


def test_no_damage_to_a_database_gets_past_its_reader(home):
    chance, cells = random.Random(1), list(database_seeds())
    inputs = [chance.randbytes(chance.choice([6, 14, 200])) for _ in range(200)]
    for seed in chance.choices(cells, k=100):
        cut = chance.randrange(5, len(seed))
        inputs.append(seed[:cut] + chance.choice([b"", b"null", b'"', b"[]", b"-1e999"]) + seed[cut + 3 :])
    reports = [report for data in inputs for report in exercise_database(data, home)]
    assert len(reports) > len(inputs) / 2, "most damage costs a row, not the database"
