"""What each condition is called, what it costs, and how to recover from it; and what each proof means."""

from typing import NamedTuple

from guardian.model.scores import Condition, Proof

TAG = "[Guardian]"
"""Opens every nudge."""


class Advice(NamedTuple):
    title: str
    impact: str
    recovery: str = ""
    """For the six states, as reports give it, also to an agent that checks itself."""


ADVICE: dict[Condition, Advice] = {
    "fatigue": Advice(
        "Context fatigue",
        "Early instructions and details are lost when the window overflows or is compacted.",
        "Save facts, decisions and open work; summarise; go on in a fresh session.",
    ),
    "drift": Advice(
        "Attention drift",
        "Time and tokens go to work that nobody asked for, while the goal waits.",
        "Restate the goal beside the current work; if they differ, ask which to follow.",
    ),
    "debt": Advice(
        "Memory debt",
        "What the user said is forgotten at a compaction or when the session ends.",
        "Write the unsaved facts and standing rules to memory in one go and say which. Save no credential.",
    ),
    "erosion": Advice(
        "Confidence erosion",
        "Each further attempt spends time and tokens on a result already seen.",
        "Stop varying one attempt; name the common cause; try one different route; then report the blocker.",
    ),
    "fragmentation": Advice(
        "Context fragmentation",
        "Unfinished topics share one window, and their details get mixed up.",
        "Name the topics; finish or park one; move the others to subagents or new sessions.",
    ),
    "staleness": Advice(
        "Skill staleness",
        "Every session that follows this skill meets the same fault.",
        "Set what the skill says beside what happened; patch the skill; carry on.",
    ),
    "stalled": Advice("Stalled", "No work is being done."),
    "blocked": Advice("Blocked", "No work is done until the error is gone and the session is prompted again."),
    "blind": Advice("Blind", "Guardian cannot see trouble here, so its silence means nothing."),
    "finished": Advice("Finished", "The agent does nothing more until it is prompted."),
    "budget": Advice("Budget", "Further work spends more than you allowed."),
    "flagged": Advice("Flagged", "The work may not be what it seems, until somebody has looked."),
}


class ProofWords(NamedTuple):
    label: str
    meaning: str


PROOF_WORDS: dict[Proof, ProofWords] = {
    "failing": ProofWords("checks failing", "a check failed, and no run that covers it has passed since"),
    "passed": ProofWords("checks passed", "a check passed after the last change"),
    "stale": ProofWords("checks stale", "checks ran, but only before the last change"),
    "unchecked": ProofWords("unchecked", "code has changed, and no check has run"),
}
