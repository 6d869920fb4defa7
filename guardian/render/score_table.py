"""The six scores and the load index of each live session, in whatever width there is."""

from rich.table import Table
from rich.text import Text

from guardian.model.reports import Report, StateReport
from guardian.model.scores import STATES
from guardian.render import work_name
from guardian.render.terminal import STYLES, plain
from guardian.text import clip

_WIDE, _NARROW = 150, 78
_LEAST_NAME_CHARS = 8
_LEFT = ("Project", "Session", "Agent")


def score_table(reports: list[Report], ids: dict[str | None, str], width: int) -> Table:
    """The project's column takes the width that the others leave."""
    gap = 2 if width >= _WIDE else 1
    rows = [_cells(report, ids[report.session], width) for report in reports]
    taken = sum(max(len(heading), *(row[heading].cell_len for row in rows)) + gap for heading in rows[0])
    name_chars = max(_LEAST_NAME_CHARS, width - taken)
    table = Table(box=None, padding=(0, gap, 0, 0), pad_edge=False, header_style="bold")
    for heading in ("Project", *rows[0]):
        table.add_column(heading, no_wrap=heading != "Project", justify="left" if heading in _LEFT else "right")
    for report, row in zip(reports, rows, strict=True):
        table.add_row(plain(work_name(report, name_chars)), *row.values())
    return table


def _cells(report: Report, id: str, width: int) -> dict[str, Text]:
    """By heading."""
    scores = {state.title()[: None if width >= _WIDE else 3]: _score(report.states[state]) for state in STATES}
    scores["Load"] = Text(str(report.load_index))
    if width < _NARROW:
        return scores
    named = {"Session": plain(id), "Agent": plain(clip(report.agent or "", 12))}
    return named | {"Context" if width >= _WIDE else "Ctx": _context(report, exact=width >= _WIDE)} | scores


def _context(report: Report, exact: bool) -> Text:
    seen = report.observed
    if report.states["fatigue"].unobserved:
        return Text("-", "dim")
    about = "~" if seen.context_estimated or seen.window_source == "guess" else ""
    percent = f"{about}{min(100, 100 * seen.context_tokens // seen.window)}%"
    return Text(f"{percent} of {seen.window // 1000}k" if exact else percent)


def _score(state: StateReport) -> Text:
    return Text("-", "dim") if state.unobserved else Text(str(state.score), STYLES[state.severity])
