"""One input put through everything that reads untrusted bytes. Only the stated refusals may come out."""

from contextlib import suppress

import msgspec

from guardian import config
from guardian.alerts.policy import review
from guardian.engine.fold import feed, new_session
from guardian.errors import UserError
from guardian.follow.cursor import Cursor, Entry
from guardian.follow.discovery import Transcript
from guardian.follow.reading import read
from guardian.formats import FORMATS
from guardian.model.reports import Report
from guardian.model.schedule import parse_schedule
from guardian.model.settings import Source
from guardian.render.handoff import handoff
from guardian.session.assessment import assess
from guardian.session.session import Session
from guardian.text.excerpt import Excerpt
from guardian.text.quantities import parse_count, parse_duration, parse_size
from tests.support import ROOT, SAMPLES, bare_context
from tests.talk import Talk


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
        return list(_fold_and_keep(Transcript(str(path), Source(""))))
    return []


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
        saved = msgspec.msgpack.encode(session, enc_hook=str)
        restored = msgspec.msgpack.decode(saved, type=Session, dec_hook=lambda _, text: Excerpt.restored(text))
        seen = assess(restored, transcript.source, context, session.last_at + 100)
        assert not restored.faults
        msgspec.json.encode([review({}, seen), handoff(seen)])
        yield msgspec.json.decode(msgspec.json.encode(seen.report()), type=Report)
