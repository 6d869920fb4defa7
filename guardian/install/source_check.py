"""Whether each source has transcripts, and whether they are understood."""

from collections.abc import Iterator
from contextlib import suppress

from guardian.engine.survey import survey
from guardian.errors import reason
from guardian.follow.cursor import Signature
from guardian.follow.discovery import WHERE_TO_START, SearchPath, looked_in, transcripts
from guardian.follow.globs import Scan
from guardian.install.result import Result
from guardian.model.reports import Report
from guardian.model.settings import Settings, Source
from guardian.text import plural
from guardian.text.times import span

_SAMPLED_FILES = 3
_SHOWN_FOLDERS = 5


def examine_sources(
    settings: Settings, search_paths: list[SearchPath], now: float, sampled: list[Report]
) -> Iterator[Result]:
    """The newest sessions of each are read, and added to `sampled`."""
    found = False
    for source in dict.fromkeys(search_path.source for search_path in search_paths):
        own = [search_path for search_path in search_paths if search_path.source == source]
        results = list(_source(source, own, settings, now, sampled))
        found |= any(result.verdict == "ok" for result in results)
        yield from results
    if not found:
        yield Result("FAIL", "sources", looked_in(search_paths), WHERE_TO_START)


def _source(
    source: Source, search_paths: list[SearchPath], settings: Settings, now: float, sampled: list[Report]
) -> Iterator[Result]:
    subject, written, scan = f"source {source.name}", {}, Scan()
    for transcript in transcripts(search_paths, scan):
        with suppress(OSError):
            written[transcript] = Signature.of(transcript.path).modified
    for folder, why in list(scan.unreadable.items())[:_SHOWN_FOLDERS]:
        fix = "Give your user access to it, or narrow the source's `path`."
        yield Result("FAIL", subject, f"{folder} cannot be read ({why})", fix)
    if not written:
        if source.path:
            yield Result("FAIL", subject, f"no file matches {source.path}", "Mend its `path`, or start the agent.")
        return
    faults: list[str] = []
    newest = sorted(written, key=written.__getitem__)[-_SAMPLED_FILES:]
    seen = list(survey(newest, settings, now, lambda file, error: faults.append(f"{file.path}: {reason(error)}")))
    sampled += [one.report() for one in seen]
    faults += [f"{one.session.path}: its records are not understood" for one in seen if one.activity == "blind"]
    for fault in faults:
        yield Result("FAIL", subject, fault, "Check the file's permissions and the source's `format`; update Guardian.")
    for one in seen:
        if own := one.findings.get(("blind", "fault")):
            yield Result("FAIL", subject, f"{one.session.path}: {own.signal}", own.kind.action)
    silence = now - max((one.session.last_at for one in seen), default=max(written.values()))
    summary = f"{plural(len(written), 'file')}, last event {span(silence)} ago"
    if source.expect_activity and silence > source.expect_activity:
        yield Result("FAIL", subject, summary, "It is past `expect_activity`; see whether its job still runs.")
    else:
        yield Result("ok", subject, summary)
