"""The console, and alerts on it. Only `Text` is printed, which rich never reads as markup."""

import errno

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from guardian.model.advice import ADVICE
from guardian.model.answers import Answered
from guardian.model.reports import Alert, Nudge, Report
from guardian.model.scores import Severity
from guardian.render import folder_name, short_id, work_name
from guardian.text.redaction import printable_with_indent
from guardian.text.times import local, parse_time

STYLES = {Severity.NONE: "dim", Severity.LOW: "", Severity.MEDIUM: "yellow", Severity.HIGH: "bold red"}


class Terminal(Console):
    def __init__(self) -> None:
        super().__init__(markup=False, emoji=False, highlight=False)

    def on_broken_pipe(self) -> None:
        raise BrokenPipeError(errno.EPIPE, "Broken pipe")

    def say(self, text: Text | str = "", indent: int = 0) -> None:
        """Wrapped with its indent on a terminal, and left whole in a pipe, for grep."""
        text = plain(text) if isinstance(text, str) else text
        if self.is_terminal and text:
            self.print(Padding(text, (0, 0, 0, indent), expand=False))
        else:
            print(" " * indent + text.plain, file=self.file, flush=True)

    def alert(self, alert: Alert) -> None:
        over = alert.event == "resolved"
        score = "" if alert.score is None else f" {alert.score}"
        rank = "" if over else f" {alert.severity}{score}"
        label = alert.event if over or not alert.urgent else f"URGENT {alert.event}"
        label += ", muted" if alert.muted else ""
        style = "green" if over else "bold red" if alert.urgent else "yellow"
        self.say(Text.assemble(_when(alert.ts), (f"{label}: {ADVICE[alert.state].title}{rank}", style), _who(alert)))
        self.say(alert.signal, 2)
        if not over:
            for item in alert.evidence:
                self.say(plain(f"line {item.line}: {item.text}".rstrip(": "), "dim"), 4)
            self.say(f"Do: {alert.action}", 2)

    def check(self, report: Report) -> None:
        scores = " ".join(f"{name} {'-' if state.unobserved else state.score}" for name, state in report.states.items())
        head = (f"{report.check or 'change'}: {report.activity}, {report.severity}", STYLES[report.severity])
        self.say(Text.assemble(_when(report.ts), head, _who(report), "  ", scores))

    def nudge(self, nudge: Nudge) -> None:
        who = plain(f"  {nudge.agent} {short_id(nudge.session)}")
        self.say(Text.assemble(_when(nudge.ts), (f"{nudge.event}: {nudge.state}", "bold"), who))
        if nudge.text:
            self.say(nudge.text, 2)

    def answer(self, answer: Answered) -> None:
        about = (folder_name(answer.project or ""), short_id(answer.session), f"by {answer.channel}")
        who = plain(f"  {', '.join(filter(None, about))}")
        self.say(Text.assemble(_when(answer.ts), (f"{answer.act or 'answer'}: {answer.result}", "bold"), who))
        for text in filter(None, (answer.text, answer.told)):
            self.say(text, 2)


def plain(text: str, style: str = "") -> Text:
    return Text(printable_with_indent(text), style)


def _when(ts: str) -> Text:
    return Text(local(parse_time(ts) or 0, "%Y-%m-%d %H:%M:%S  "), "dim")


def _who(about: Alert | Report) -> Text:
    where = f", {about.terminal}" if about.terminal else ""
    return plain(f"  {work_name(about)} ({about.agent} {short_id(about.session)}{where})")
