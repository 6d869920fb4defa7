"""One input put through everything that reads untrusted bytes. Only the stated refusals may come out."""

import sqlite3
from contextlib import closing, suppress
from functools import cache

import msgspec

from guardian import config
from guardian.alerts.policy import review
from guardian.engine.accounts import account_of
from guardian.engine.fold import feed, new_session
from guardian.engine.replay import replay
from guardian.errors import UserError
from guardian.follow.cursor import Cursor, Entry
from guardian.follow.discovery import Transcript
from guardian.follow.reading import UNREADABLE, read
from guardian.formats import FORMATS
from guardian.model.reports import Report
from guardian.model.schedule import parse_schedule
from guardian.model.settings import Settings, Source
from guardian.render.handoff import handoff
from guardian.session.assessment import assess
from guardian.session.session import Session
from guardian.store import codec
from guardian.text.quantities import parse_count, parse_duration, parse_size
from tests.support import ROOT, SAMPLES, bare_context
from tests.talk import Talk

_RESTORE = codec.decoder(Session)


def seeds():
    yield from (b"every 1h30m", b"*/5 9-17 * jan mon-fri", b"1.5 GiB", (ROOT / "config" / "guardian.yaml").read_bytes())
    yield b"2027-01-15 08:00:00 ERROR exit code 2\ntokens used: 5\n"
    yield b"Traceback (most recent call last):\n  x\nKeyError: 1\n"
    yield b'{"state":"fatigue","severity":"medium","ts":"2027-01-15T10:30Z"}\n'
    yield "".join(Talk("Never run git push. I prefer tabs.").begin().fail(3).compact().sh("git push").lines).encode()
    for path in sorted(SAMPLES.glob("*/**/*.jsonl")):
        lines = [line for line in path.read_bytes().splitlines(keepends=True) if len(line) < 1800]
        yield from (b"".join([lines[0], *lines[n : n + 3]]) for n in range(1, min(len(lines), 60), 3))


def exercise(data, folder):
    """Returns the reports of the sessions that it found."""
    for parse in (parse_count, parse_duration, parse_size, parse_schedule):
        with suppress(ValueError):
            parse(data[:200].decode(errors="replace"))
    (path := folder / "input.log").write_bytes(data)
    if not data.startswith(b"{"):
        with suppress(UserError):
            config.load(path)
    with suppress(UserError):
        _recount(Transcript(str(path), Source("")))
        return list(_fold_and_keep(Transcript(str(path), Source(""))))
    return []


def exercise_database(data, folder):
    """The input picks a sample database, and either bytes of its file to overwrite or one cell's new value."""
    if len(data) < 6:
        return []
    image, cells = _databases()[data[0] % len(_databases())]
    (path := folder / "input.db").write_bytes(image if data[1] % 2 else _overwritten(image, data[2:]))
    if data[1] % 2:
        table, column, row = cells[int.from_bytes(data[2:4]) % len(cells)]
        value = [data[5:], data[5:].decode(errors="replace"), int.from_bytes(data[5:13], signed=True), None][
            data[4] % 4
        ]
        with closing(sqlite3.connect(path, isolation_level=None)) as writer, suppress(sqlite3.IntegrityError):
            writer.execute("PRAGMA synchronous = OFF")
            writer.execute(f'UPDATE "{table}" SET "{column}" = ? WHERE rowid = ?', [value, row])
    with suppress(*UNREADABLE):
        return list(_fold_and_keep(Transcript(str(path), Source(""))))
    return []


def database_seeds():
    """One for each cell that holds JSON, with the value that it has."""
    for number, (image, cells) in enumerate(_databases()):
        yield bytes([number, 0, 0, 0, 0, 0])
        with closing(sqlite3.connect(":memory:")) as database:
            database.deserialize(image)
            for place, (table, column, row) in enumerate(cells):
                (value,) = database.execute(f'SELECT "{column}" FROM "{table}" WHERE rowid = ?', [row]).fetchone()
                if isinstance(value, str) and value.startswith(("{", "[")) and len(value) < 3000:
                    yield bytes([number, 1, *place.to_bytes(2), 1]) + value.encode()


@cache
def _databases():
    found = []
    for script in sorted(SAMPLES.rglob("*.sql")):
        with closing(sqlite3.connect(":memory:")) as database:
            database.executescript(f"PRAGMA page_size = 1024; {script.read_text()}")
            columns = database.execute(
                "SELECT t.name, c.name FROM pragma_table_list t, pragma_table_info(t.name) c"
                " WHERE t.type = 'table' AND NOT t.wr AND t.name NOT LIKE 'sqlite%'"
            ).fetchall()
            cells = [(*pair, row) for pair in columns for (row,) in database.execute(f'SELECT rowid FROM "{pair[0]}"')]
            found.append((database.serialize(), cells))
    return found


def _overwritten(image, edits):
    """Each four bytes of `edits` are a place and what to put there."""
    image = bytearray(image)
    for start in range(0, len(edits) - 3, 4):
        image[int.from_bytes(edits[start : start + 3]) % len(image)] = edits[start + 3]
    return image


def _recount(transcript):
    def refuse(transcript, error):
        raise error

    for story in replay([transcript], Settings(), refuse):
        account = account_of(story.records, story.assessment, [], since=0)
        msgspec.json.encode([story.records, handoff(story.assessment, account)], enc_hook=str)


def _fold_and_keep(transcript):
    cursor, sessions, context = Cursor(), {}, bare_context()
    for entry in read(transcript, cursor, final=True):
        if isinstance(entry, Entry):
            session = sessions.setdefault(entry.part, new_session(transcript, cursor, entry.part))
            feed(session, entry, transcript.source, context)
    kept = msgspec.json.decode(msgspec.json.encode(cursor), type=Cursor)
    if kept.parsers and kept.layout == "lines":
        kept.parser("", FORMATS[kept.format].parser)
    for session in sessions.values():
        restored = _RESTORE(codec.encoder(excerpts=True)(session))
        seen = assess(restored, transcript.source, context, session.last_at + 100)
        assert not restored.faults
        msgspec.json.encode(review({}, seen))
        yield msgspec.json.decode(msgspec.json.encode(seen.report()), type=Report)
