"""Scores bare counters, with the formulas that score transcripts."""

import time

from guardian.model.findings import Finding
from guardian.model.kinds import Kind
from guardian.model.reports import Observed, Report, StateReport
from guardian.model.scores import State
from guardian.states.debt import Debt
from guardian.states.drift import Drift
from guardian.states.erosion import Erosion
from guardian.states.fatigue import Fatigue
from guardian.states.fragmentation import Fragmentation
from guardian.states.staleness import Staleness
from guardian.states.window import GUESS, Window
from guardian.text.times import stamp

CALM: dict[State, Finding] = {
    "fatigue": Finding(Kind.CONTEXT_FULL, Fatigue().signal(), grave=False),
    "drift": Finding(Kind.OFF_TASK, Drift().signal(), grave=False),
    "debt": Finding(Kind.UNSAVED_FACTS, Debt().signal(), grave=False),
    "erosion": Finding(Kind.LOOP, Erosion().signal(), grave=False),
    "fragmentation": Finding(Kind.MANY_TOPICS, Fragmentation().signal(), grave=False),
    "staleness": Finding(Kind.STALE_SKILL, Staleness().signal(), grave=False),
}
"""How each state reads while no tracker has anything to say of it."""


def run_full_check(
    *,
    context_tokens: int = 0,
    window_size: int | None = None,
    turns_since_user: int = 0,
    unsaved_facts: int = 0,
    consecutive_failures: int = 0,
    active_topics: int = 0,
    skill_errors: int = 0,
    reread_recently: bool = False,
    replies_growing: bool = False,
    spans_days: bool = False,
    recent_reset: bool = False,
    off_goal_calls: bool = False,
    todos_changed: bool = False,
    other_project: bool = False,
    exploration_requested: bool = False,
    confirmations: int = 0,
    memory_contradicts: bool = False,
    days_unsaved: int = 0,
    memory_written: bool = False,
    same_tool: bool = False,
    similar_errors: bool = False,
    replies_hedging: bool = False,
    similar_retries: bool = False,
    recent_success: bool = False,
    different_approach: bool = False,
    interleaved: bool = False,
    unresolved_topics: int = 0,
    finished_topics: int = 0,
    path_missing: bool = False,
    version_mismatch: bool = False,
    tool_missing: bool = False,
    skill_old: bool = False,
    skill_patched: bool = False,
) -> Report:
    """Score the six states. No adjustment applies unless its keyword asks for it.

    Raises ValueError for a negative counter or an empty window.
    """
    if negative := [name for name, value in locals().items() if value is not None and value < 0]:
        raise ValueError(f"{negative[0]} cannot be negative")
    if window_size == 0:
        raise ValueError("window_size must be above zero")
    window = Window(window_size, "config") if window_size else Window(GUESS, "guess")
    counters: dict[State, Fatigue | Drift | Debt | Erosion | Fragmentation | Staleness] = {
        "fatigue": Fatigue(context_tokens, window.tokens, reread_recently, replies_growing, spans_days, recent_reset),
        "drift": Drift(
            turns_since_user, off_goal_calls, todos_changed, other_project, exploration_requested, confirmations
        ),
        "debt": Debt(unsaved_facts, memory_contradicts, days_unsaved, memory_written),
        "erosion": Erosion(
            consecutive_failures,
            same_tool,
            similar_errors,
            replies_hedging,
            similar_retries,
            recent_success,
            different_approach,
        ),
        "fragmentation": Fragmentation(active_topics, interleaved, unresolved_topics, finished_topics),
        "staleness": Staleness(
            skill_errors > 0,
            path_missing,
            version_mismatch,
            tool_missing,
            max(0, skill_errors - 1),
            skill_old,
            skill_patched,
        ),
    }
    return Report(
        ts=stamp(time.time()),
        observed=Observed(context_tokens, False, window.tokens, window.source),
        states={
            state: StateReport.of(Finding(Kind.usual(state), of.signal(), of.score(), grave=False))
            for state, of in counters.items()
        },
    )
