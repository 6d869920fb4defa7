"""A session that has spent what the user allowed."""

from collections.abc import Iterator

from guardian.events import Quota
from guardian.model.findings import Clue, Finding
from guardian.model.kinds import Kind
from guardian.states.relatives import descendants
from guardian.states.tracker import Tracker, View, hears
from guardian.text.excerpt import Excerpt

TOKENS, QUOTA = "tokens", "quota"
"""The keys of its findings."""


class BudgetTracker(Tracker):
    quota_percent: float = 0
    quota_line: int = 0

    @hears(Quota)
    def on_quota(self, quota: Quota, view: View) -> None:
        self.quota_percent, self.quota_line = quota.percent, view.line

    def findings(self, view: View) -> Iterator[Finding]:
        session, budget = view.session, view.settings.budget
        if session.parent:  # its parent answers for it
            return
        if budget.session_tokens and (spent := family_tokens(view)) >= budget.session_tokens:
            signal = f"the session has used {spent:,} tokens, and its budget is {budget.session_tokens:,}"
            yield _overspent(TOKENS, signal, session.last_line, spent)
        if budget.quota_percent and self.quota_percent >= budget.quota_percent:
            signal = f"the plan's limit is {self.quota_percent:.0f}% used, and the budget is {budget.quota_percent}%"
            yield _overspent(QUOTA, signal, self.quota_line, 0)


def family_tokens(view: View) -> int:
    subagents = descendants(view.context.relatives, view.session.id, view.now)
    return view.session.tokens_used + sum(subagent.tokens_used for subagent in subagents)


def _overspent(key: str, signal: str, line: int, size: int) -> Finding:
    clues = (Clue(line, Excerpt()),)
    return Finding(Kind.OVER_BUDGET, signal, clues=clues, key=key, size=size)
