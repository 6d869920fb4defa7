"""What an agent says of its own states."""

from collections.abc import Iterator

from msgspec import Struct

from guardian.events import SelfReport
from guardian.model.findings import Clue, Finding
from guardian.model.kinds import Kind
from guardian.model.scores import Score, Severity, State, Term
from guardian.states.tracker import Tracker, View, hears
from guardian.text.excerpt import Excerpt


class Claim(Struct, frozen=True):
    severity: Severity
    clue: Clue
    at: float


class ClaimTracker(Tracker):
    latest: dict[State, Claim] = {}

    @hears(SelfReport)
    def on_report(self, report: SelfReport, view: View) -> None:
        self.latest[report.state] = Claim(report.severity, Clue(view.line, Excerpt(report.text)), view.now)

    def findings(self, view: View) -> Iterator[Finding]:
        for state, claim in self.latest.items():
            if claim.severity.floor and view.session.last_at - claim.at <= view.settings.alerts.live_for:
                score = Score.of(Term("the agent's own report", claim.severity.floor))
                signal = f"the agent reported {claim.severity} {state} itself"
                yield Finding(
                    Kind.usual(state), signal, score, (claim.clue.text,), (claim.clue,), grave=False, self_reported=True
                )
